"""A report as one HTML file, which holds no script and fetches nothing."""

from bneditor.drawing.colours import LIGHT
from bneditor.drawing.picture import Picture, to_svg
from bneditor.drawing.report.contents import Report, report_of
from bneditor.drawing.report.markup import STYLE, anchor, escaped, link
from bneditor.drawing.text import FONT_FAMILIES
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network

_WIDTH = 960
_SCREEN_STYLE = f"""
body {{ font: 14px/1.45 {", ".join(f"'{name}'" for name in FONT_FAMILIES)}, sans-serif;
  color: {LIGHT.text}; background: {LIGHT.surface}; max-width: {_WIDTH}px; margin: 32px auto;
  padding: 0 16px; overflow-wrap: break-word; font-variant-numeric: tabular-nums; }}
nav p {{ display: flex; flex-wrap: wrap; gap: 0 16px; }}
h2 {{ border-bottom: 1px solid {LIGHT.border}; }}
table {{ border-collapse: collapse; }}
th, td {{ border: 1px solid {LIGHT.border}; }}
section {{ overflow-x: auto; break-inside: avoid; }}
figure {{ margin: 12px 0; overflow: auto; }}
svg {{ display: block; max-width: 100%; max-height: 800px; height: auto; }}
label:has(:checked) + figure {{ max-height: 85vh; }}
label:has(:checked) + figure svg {{ max-width: none; max-height: none; }}
@media print {{ nav, input, label {{ display: none; }} }}
"""


def report_html(model: Network | Engine, title: str = "", job: Job | None = None) -> str:
    """Write the question, the answer, the chosen analyses and every input as one web page."""
    return to_html(report_of(model, title, job))


def to_html(report: Report) -> str:
    blocks = (block for section in report.sections.values() for block in section)
    lines = [
        '<!DOCTYPE html>\n<html lang="en-GB">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escaped(' '.join(report.title.split()))}</title>",
        f"<style>{STYLE}{_SCREEN_STYLE}</style>\n</head>\n<body>",
        report.opening,
        f"<nav><p>{''.join(link(name, anchor(name)) for name in report.sections)}</p></nav>",
        *(f"<section>{''.join(map(_piece, block))}</section>" for block in blocks),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _piece(piece: str | Picture) -> str:
    if isinstance(piece, str):
        return piece
    zoom = '<label><input type="checkbox"> Actual size</label>' * bool(piece.box.width > _WIDTH)
    return f"{zoom}<figure>{to_svg(piece)}</figure>"
