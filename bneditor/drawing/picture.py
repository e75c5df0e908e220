"""A finished picture, and its SVG."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from bneditor.drawing.shapes import Box, Ellipse, Group, Path, Rectangle, Shape, Style, Text
from bneditor.drawing.text import BASELINE, FONT_FAMILIES

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    """Shapes on a background, ready to be painted or saved."""

    shapes: tuple[Shape, ...]
    """From back to front."""
    box: Box
    """The part of the plane that is shown."""
    background: str = ""
    title: str = ""

    @classmethod
    def around(
        cls, shapes: Iterable[Shape], background: str = "", title: str = "", margin: float = 24
    ) -> "Picture":
        shapes = tuple(shapes)
        box = Box.union(shape.box for shape in shapes).grown(margin)
        return cls(shapes, box, background, title)

    def _repr_svg_(self) -> str:
        """A notebook shows this."""
        return to_svg(self)


def to_svg(picture: Picture) -> str:
    """Return the picture as the text of an SVG file."""
    box = picture.box
    parts = [f"<title>{_value(picture.title)}</title>"] if picture.title else []
    if picture.background:
        parts.append(svg_element(Rectangle(box, fill=picture.background)))
    parts.extend(map(svg_element, picture.shapes))
    return _tag(
        "svg",
        "\n".join(["", *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=box.width,
        height=box.height,
        viewBox=" ".join(map(_value, box)),
        font_family=", ".join([*(f"'{family}'" for family in FONT_FAMILIES), "sans-serif"]),
        stroke_linejoin="round",
        stroke_linecap="round",
    )


def svg_element(shape: Shape) -> str:
    """Return one shape as SVG."""
    match shape:
        case Rectangle((x, y, width, height), radius):
            radius = min(radius, width / 2, height / 2)
            return _styled("rect", shape, x=x, y=y, width=width, height=height, rx=radius or None)
        case Ellipse(box):
            x, y = box.centre
            return _styled("ellipse", shape, cx=x, cy=y, rx=box.width / 2, ry=box.height / 2)
        case Path(points, closed):
            listed = " ".join(f"{_value(x)},{_value(y)}" for x, y in points)
            return _styled("polygon" if closed else "polyline", shape, points=listed)
        case Group(shapes, (x, y), scale):
            transform = f"translate({_value(x)} {_value(y)}) scale({scale:g})"
            return _tag("g", "".join(map(svg_element, shapes)), transform=transform)
        case _:
            assert isinstance(shape, Text)
            return _text(shape)


def _text(text: Text) -> str:
    return _tag(
        "text",
        _value(text.text),
        x=text.at[0],
        y=text.at[1] + text.size * BASELINE,
        fill=text.colour,
        font_size=text.size,
        font_weight=600 if text.bold else None,
        text_anchor=None if text.anchor == "start" else text.anchor,
        opacity=None if text.opacity == 1 else text.opacity,
    )


def _styled(name: str, style: Style, **geometry: str | float | None) -> str:
    width = style.stroke_width
    return _tag(
        name,
        "",
        **geometry,
        fill=style.fill or "none",
        stroke=style.stroke or None,
        stroke_width=width if style.stroke else None,
        stroke_dasharray=f"{3 * width:g} {3 * width:g}" if style.dashed else None,
        opacity=None if style.opacity == 1 else style.opacity,
    )


def _tag(name: str, content: str, /, **attributes: str | float | None) -> str:
    listed = "".join(
        f' {key.replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{listed}>{content}</{name}>" if content else f"<{name}{listed}/>"


def _value(value: str | float) -> str:
    if isinstance(value, str):
        return html.escape(_NOT_IN_XML.sub("\ufffd", value))
    return f"{value:.2f}".rstrip("0").rstrip(".")
