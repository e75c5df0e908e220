"""One HTML file that holds all it needs, follows the light or dark look, and can fetch nothing."""

import base64
import hashlib
import html
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from bneditor.drawing.colours import DARK, LIGHT, Colours
from bneditor.drawing.shapes import Box, mix
from bneditor.drawing.text import FONT_FAMILIES
from bneditor.errors import FileError, TooLarge

MAX_BYTES = 10_000_000

_COLOUR = re.compile(r'(?<= fill=")#\w{6}(?=")|(?<= stroke=")#\w{6}(?=")')
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def escaped(text: str) -> str:
    """Make text safe as an element's content and as an attribute's value."""
    return html.escape(_UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n")))


def html_path(given: str | os.PathLike[str]) -> Path:
    path = Path(given)
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"The name “{path.name}” must end in .html.")
    return path


def viewer(svg: str, box: Box, label: str) -> str:
    """Wrap SVG elements in the view that `view.js` pans and zooms."""
    return (
        f'<div id="viewer"><svg id="view" viewBox="{" ".join(f"{each:.1f}" for each in box)}" '
        f'tabindex="0" role="group" aria-label="{escaped(label)}">{svg}</svg><div id="zoom">'
        '<button id="zoom-in" aria-label="Zoom in">+</button>'
        '<button id="zoom-out" aria-label="Zoom out">−</button>'
        '<button id="zoom-fit">Fit</button></div></div>'
    )


class Shell:
    """Collects the colours of a page's drawings, and then writes the page."""

    def __init__(self) -> None:
        self._pairs: dict[tuple[str, str], int] = {}

    def themed(self, draw: Callable[[Colours], str]) -> str:
        """Draw SVG in both looks, and give one copy whose colours follow the reader's."""
        dark = iter(_COLOUR.findall(draw(DARK)))

        def variable(light: re.Match[str]) -> str:
            return f"var(--c{self._pairs.setdefault((light[0], next(dark)), len(self._pairs))})"

        return _COLOUR.sub(variable, draw(LIGHT))

    def html(
        self,
        title: str,
        body: str,
        data: object,
        scripts: Sequence[str],
        styles: Sequence[str] = (),
    ) -> str:
        """Write the page. `scripts` and `styles` are in `resources/page`. `data` goes in #data."""
        folder = files("bneditor.resources") / "page"
        script = "\n".join((folder / name).read_text("utf-8") for name in scripts)
        fonts = ", ".join(f"'{name}'" for name in FONT_FAMILIES)
        style = (
            f":root {{ font-family: {fonts}, sans-serif; {self._variables(LIGHT)} }}\n"
            "@media screen and (prefers-color-scheme: dark) "
            f"{{ :root {{ {self._variables(DARK)} }} }}\n"
        ) + "".join((folder / name).read_text("utf-8") for name in ("page.css", *styles))
        policy = (
            f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        )
        # With no "<" in it, no text can end the element that holds the data.
        listed = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
        page = (
            '<!DOCTYPE html>\n<html lang="en-GB">\n<head>\n<meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<title>{escaped(title)}</title>\n<link rel="icon" href="data:,">\n'
            f"<style>{style}</style>\n</head>\n<body>\n"
            "<noscript>This page needs JavaScript. Open it in a web browser.</noscript>\n"
            f'{body}\n<script id="data" type="application/json">{listed}</script>\n'
            f"<script>{script}</script>\n</body>\n</html>\n"
        )
        if (size := len(page.encode())) > MAX_BYTES:
            raise TooLarge(
                f"The page would take {size / 1e6:.1f} MB, and the limit is {MAX_BYTES / 1e6:g} MB."
            )
        return page

    def _variables(self, colours: Colours) -> str:
        named = {name: each for name, each in asdict(colours).items() if isinstance(each, str)}
        named["forced"] = mix(colours.surface, colours.success, 0.35)
        named["option"] = mix(colours.surface, colours.decision, 0.3)
        named |= {f"c{number}": pair[colours.dark] for pair, number in self._pairs.items()}
        listed = " ".join(f"--{name.replace('_', '-')}: {each};" for name, each in named.items())
        return f"color-scheme: {'dark' if colours.dark else 'light'}; {listed}"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
