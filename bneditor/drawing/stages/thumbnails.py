"""The compiled graphs, as dots and lines small enough for a panel."""

import math
from typing import NamedTuple

from bneditor.drawing.colours import Colours
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Ellipse, Path, Rectangle, Shape
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.stages.layout import Layout, Layouts
from bneditor.drawing.stages.links import link_colour
from bneditor.model.node import Point
from bneditor.teaching.chapters.chapter import filled_links, moral_links
from bneditor.teaching.steps import Added, Link, Scene, Stage
from bneditor.text import counted

_MARGIN = 7.0


class Thumbnail(NamedTuple):
    stage: Stage
    picture: Picture
    fact: str


def thumbnails(layouts: Layouts, size: Point, colours: Colours) -> list[Thumbnail]:
    material = layouts.material
    tree = Scene([Link(*edge) for edge in material.tree_edges], of_cliques=True)
    marriages, fill_ins = len(material.compilation.marriages), sum(map(len, material.fill_ins))
    return [
        Thumbnail(stage, _miniature(scene, layouts.of(scene), size, colours), fact)
        for stage, scene, fact in (
            (Stage.MORAL, Scene(moral_links(material)), counted(marriages, "marriage")),
            (Stage.TRIANGULATED, Scene(filled_links(material)), counted(fill_ins, "fill-in")),
            (Stage.TREE, tree, counted(len(material.cliques), "clique")),
        )
    ]


def _miniature(scene: Scene, layout: Layout, size: Point, colours: Colours) -> Picture:
    frame = Box(0, 0, *size)
    centres = [box.centre for box in layout.boxes.values()]
    extent = Box.around(centres)
    scale = min(fitting_scale(extent, frame.grown(-_MARGIN)[2:]), 0.25)
    (x0, y0), (x1, y1) = extent.centre, frame.centre
    dots = [(x1 + (x - x0) * scale, y1 + (y - y0) * scale) for x, y in centres]
    radius = min(max(9 / math.sqrt(len(dots)), 0.4), 3.0)
    shapes: list[Shape] = [
        Path(
            (dots[link.start], dots[link.end]),
            stroke=link_colour(link, colours),
            stroke_width=radius * (0.7 if link.added is Added.FILL_IN else 0.38),
            dashed=link.added is Added.MARRIAGE and radius > 1,
        )
        for link in scene.links
    ]
    for x, y in dots:
        if scene.of_cliques:
            box = Box(x - 1.7 * radius, y - radius, 3.4 * radius, 2 * radius)
            shapes.append(Rectangle(box, radius / 2, fill=colours.accent))
        else:
            shapes.append(Ellipse(Box(x, y, 0, 0).grown(radius), fill=colours.accent))
    return Picture(tuple(shapes), frame)
