"""The little HTML that a report needs. Qt lays out the same markup for a PDF."""

import html
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from bneditor.drawing.colours import LIGHT
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import mix

Block = list[str | Picture]
"""HTML and pictures that a page break had better not part."""

MOST_COLUMNS = 9
_ROWS_AT_ONCE = 250
"""While Qt lays out one table, the window waits."""
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")

STYLE = f"""
h1 {{ font-size: 26px; margin: 0 0 6px 0; }}
h2 {{ font-size: 19px; margin: 26px 0 8px 0; }}
h3 {{ font-size: 15px; margin: 20px 0 2px 0; }}
p {{ margin: 4px 0; }}
table {{ margin: 8px 0 2px 0; }}
th, td {{ padding: 2px 7px; }}
th {{ background-color: {LIGHT.track}; font-weight: 600; }}
a {{ color: {LIGHT.accent}; text-decoration: none; }}
.question {{ font-size: 16px; font-style: italic; margin: 6px 0; }}
.answer {{ font-size: 15px; font-weight: 600; margin: 6px 0; }}
.caption {{ font-weight: 600; margin: 10px 0 0 0; }}
.muted {{ color: {LIGHT.muted}; }}
.error {{ color: {LIGHT.error}; }}
.success {{ color: {LIGHT.success}; }}
"""


def escaped(text: str) -> str:
    return html.escape(_UNPRINTABLE.sub("\ufffd", text)).replace("\n", "<br>")


def anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def heading(level: int, text: str, anchor: str) -> str:
    return f'<h{level} id="{anchor}">{escaped(text)}</h{level}>'


def paragraph(text: str, look: str = "") -> str:
    return f"<p{_class(look)}>{escaped(text)}</p>" if text else ""


def link(text: str, anchor: str) -> str:
    return f'<a href="#{anchor}">{escaped(text)}</a>'


@lru_cache(maxsize=4096)
def cell(text: str, look: str = "") -> str:
    return f"<td{_class(look)}>{escaped(text)}</td>"


@lru_cache(maxsize=4096)
def figure(text: str, share: float = 0.0) -> str:
    """A cell for a number, shaded by its `share` of 1."""
    shade = f' bgcolor="{mix(LIGHT.surface, LIGHT.bar, 0.8 * share)}"' if 0.01 < share <= 1 else ""
    return f'<td align="right"{shade}>{escaped(text)}</td>'


def table(
    titles: Sequence[str], rows: Iterable[Iterable[str]], first_figure: float = math.inf
) -> str:
    """`rows` hold cells. The columns from `first_figure` on hold numbers."""
    head = "".join(
        f'<th align="{"left" if index < first_figure else "right"}">{escaped(title)}</th>'
        for index, title in enumerate(titles)
    )
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table cellspacing="1"><thead><tr>{head}</tr></thead>\n{body}</table>'


def wide_table(titles: Sequence[str], rows: Sequence[Sequence[str]], keys: int) -> list[Block]:
    """Cut a table of figures into as many as fit a page. Each repeats the first `keys` columns."""
    parts = math.ceil((len(titles) - keys) / max(MOST_COLUMNS - keys, 4))
    across = math.ceil((len(titles) - keys) / parts)
    blocks: list[Block] = []
    for first, top in product(range(keys, len(titles), across), range(0, len(rows), _ROWS_AT_ONCE)):
        head, *body = (
            [*row[:keys], *row[first : first + across]]
            for row in (titles, *rows[top : top + _ROWS_AT_ONCE])
        )
        further = "Its further columns:" * (first > keys and not top)
        blocks.append([paragraph(further, "muted") + table(head, body, keys)])
    return blocks


def headed(start: str, blocks: Sequence[Block]) -> list[Block]:
    """Put some HTML before the first of the blocks, on its page."""
    return [[start, *blocks[0]], *blocks[1:]] if blocks else [[start]]


def _class(look: str) -> str:
    return f' class="{look}"' if look else ""
