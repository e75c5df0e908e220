"""Users' text on its way to a spreadsheet."""


def inert(label: str) -> str:
    """On one line, and marked as text if a spreadsheet might take it for a formula."""
    label = " ".join(label.split())
    return f"'{label}" if label.lstrip('"').startswith(tuple("=+-@")) else label
