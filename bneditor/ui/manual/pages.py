"""The manual's pages, which are Markdown files."""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(import_module("bneditor.manual").__path__[0])

_READING_ORDER = (
    *("first-network", "window", "canvas", "tables", "checking", "findings", "analyses"),
    *("scenarios", "compilation", "data", "learning", "structure", "decisions", "time"),
    *("formats", "command-line", "python", "limits", "install", "bif"),
)
"""Any other pages come after these."""


class Page(NamedTuple):
    path: Path
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ")


def pages() -> list[Page]:
    paths = [*(FOLDER / f"{name}.md" for name in _READING_ORDER), *sorted(FOLDER.glob("*.md"))]
    return [Page(path, path.read_text("utf-8")) for path in dict.fromkeys(paths)]


def anchor_of(heading: str) -> str:
    """What a link calls a heading, here as on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
