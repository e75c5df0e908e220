"""A scene as a TikZ picture, with named nodes and styles that are easy to edit."""

from collections.abc import Iterator

from bneditor.drawing.colours import LIGHT
from bneditor.drawing.stages.hulls import hull_polygons, hull_rings, name_points
from bneditor.drawing.stages.labels import MOST_TABLES
from bneditor.drawing.stages.layout import Layouts
from bneditor.model.node import Point
from bneditor.teaching.material import clique_name
from bneditor.teaching.steps import Link, Mark, Scene
from bneditor.text import shortened

_POINTS_PER_PIXEL = 0.6
"""Makes the names' size that of 10 pt text."""
_MOST_POINTS = (345.0, 500.0)
"""The text block of LaTeX's article class."""
_SPECIALS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "π": r"$\pi$",
    "λ": r"$\lambda$",
    "·": r"$\cdot$",
    "≠": r"$\neq$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "…": r"\dots{}",
    **dict.fromkeys(map(chr, [*range(32), 127]), " "),
}
_STYLES = r"""  chance/.style={draw, rounded corners=8pt, fill=white, minimum height=18pt,
    inner xsep=6pt},
  clique/.style={draw, rounded corners=5pt, fill=white, align=center},
  tag/.style={draw, thin, solid, black, fill=white, inner sep=2pt, font=\footnotesize},
  faint/.style={draw=black!25, text=black!45},
  involved/.style={draw=bnaccent, thick},
  current/.style={draw=bnaccent, very thick},
  arc/.style={-latex},
  marriage/.style={draw=bnmarriage, thick, dashed},
  fill in/.style={draw=bnfillin, ultra thick},
  hull/.style={draw=bnaccent, fill=bnaccent, fill opacity=0.1, even odd rule},
  message/.style={pos=0.2, auto=right, font=\footnotesize}]"""


def to_tikz(scene: Scene, layouts: Layouts) -> str:
    """To be input into a document that loads the tikz package."""
    return "".join(f"{line}\n" for line in _Writer(scene, layouts).lines())


def tex_text(text: str) -> str:
    return "".join(_SPECIALS.get(character, character) for character in text)


class _Writer:
    def __init__(self, scene: Scene, layouts: Layouts) -> None:
        self._scene, self._material, self._layout = scene, layouts.material, layouts.of(scene)
        _, _, width, height = self._layout.bounds
        self._unit = min(_POINTS_PER_PIXEL, _MOST_POINTS[0] / width, _MOST_POINTS[1] / height)

    def lines(self) -> Iterator[str]:
        scene, scale = self._scene, self._unit / _POINTS_PER_PIXEL
        yield r"% Needs \usepackage{tikz}."
        colours = {"accent": LIGHT.accent, "marriage": LIGHT.finding, "fillin": LIGHT.success}
        for name, colour in colours.items():
            yield rf"\definecolor{{bn{name}}}{{HTML}}{{{colour[1:].upper()}}}%"
        yield rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, every node/.style={{scale={scale:.3f}}},"
        yield _STYLES
        for each in scene.hulls:
            for rings in map(hull_rings, hull_polygons(each, self._layout)):
                outlines = (" -- ".join([*map(self._point, ring[1:]), "cycle"]) for ring in rings)
                yield rf"\path[hull] {' '.join(outlines)};"
        for node in self._layout.boxes:
            yield from self._node(node)
        yield from map(self._link, scene.links)
        for _, name, at in name_points(scene.hulls, self._layout):
            yield rf"\node[tag, draw=bnaccent] at {self._point(at)} {{{name}}};"
        for sender, receiver, label, _ in scene.messages:
            arrow = rf"node[message] {{{tex_text(label)}}} (n{receiver})"
            yield rf"\path (n{sender}) -- {arrow};"
        yield r"\end{tikzpicture}"

    def _node(self, node: int) -> Iterator[str]:
        scene, material, label = self._scene, self._material, self._layout.labels[node]
        if scene.of_cliques:
            rows: dict[float, list[str]] = {}
            for word in label.words:
                rows.setdefault(word.box.y, []).append(word.text)
            small = [clique_name(node), *shortened(scene.tables.get(node, ()), MOST_TABLES)]
            heading, *tables = (rf"{{\footnotesize {tex_text(text)}}}" for text in small)
            text = r"\\".join(
                [heading, *(tex_text(" ".join(row)) for row in rows.values()), *tables]
            )
        else:
            text = tex_text(scene.vertices[node].label if scene.vertices else material.names[node])
        styles = ["clique" if scene.of_cliques else "chance"]
        styles += _mark_styles(scene.marks.get(node, Mark.PLAIN))
        centre = self._point(self._layout.boxes[node].centre)
        yield rf"\node[{', '.join(styles)}] (n{node}) at {centre} {{{text}}};"
        for side, tags in ("north east", scene.scores), ("south", scene.findings):
            if node in tags:
                anchor = ", anchor=north" * (side == "south")
                yield rf"\node[tag{anchor}] at (n{node}.{side}) {{{tex_text(tags[node])}}};"

    def _link(self, link: Link) -> str:
        styles = ["arc"] * link.directed + _mark_styles(link.mark)
        if link.added is not None:
            styles.append(link.added.name.lower().replace("_", " "))
        bends = map(self._point, self._layout.route(link.start, link.end)[1:-1])
        points = [f"(n{link.start})", *bends, f"(n{link.end})"]
        if link.label:
            middle = len(points) // 2
            points[middle] = f"node[tag] {{{tex_text(link.label)}}} {points[middle]}"
        return rf"\draw[{', '.join(styles)}] {' -- '.join(points)};"

    def _point(self, point: Point) -> str:
        x, y, _, _ = self._layout.bounds
        return f"({(point[0] - x) * self._unit:.1f}, {(point[1] - y) * self._unit:.1f})"


def _mark_styles(mark: Mark) -> list[str]:
    return [] if mark is Mark.PLAIN else [mark.name.lower()]
