"""Beliefs over time as line charts, one for each node."""

from collections.abc import Iterable

import numpy as np

from bneditor.analysis.courses import Figures
from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Group, Shape, Text
from bneditor.drawing.text import wrap
from bneditor.model.node import Node

MOST_PLOTS, MOST_STATES = 24, 8
_WIDTH, _HEIGHT, _PITCH = 760, 156, 168


def time_plot(figures: Figures, node: Node) -> Plot:
    """Plot a node's beliefs, or its most probable path, with the predicted steps shaded.

    Of very many states, only those that are likeliest over all the steps are plotted.
    """
    lines, count, known = figures.lines(node), figures.course.steps, figures.course.last_finding
    steps = np.arange(count, dtype=float)
    if figures.path is None:
        kept = sorted(np.argsort(-lines.sum(axis=0), kind="stable")[:MOST_STATES].tolist())
        labels = figures.labels(node)
        curves = [Curve(labels[s], steps, lines[:, s], i) for i, s in enumerate(kept)]
        y = Axis(short=True) if node.variable.is_quantity else Axis(span=(0, 1), percent=True)
    else:
        curves = [Curve("", steps, lines[:, 0])]
        y = Axis(span=(0, 1), ticks=[(at, state) for state, at in figures.heights(node).items()])
    x = Axis(span=(-0.5, count - 0.5), whole=True)
    predicted = [(known + 0.5, count - 0.5)] if 0 <= known < count - 1 else []
    return Plot(node.label, curves, x, y, points=True, shaded=predicted)


def course_picture(
    figures: Figures, names: Iterable[str] = (), colours: Colours = LIGHT
) -> Picture:
    """Draw the plots of the named nodes, or else of all, one under another."""
    nodes = figures.nodes(names)
    lines = wrap(figures.sentence, _WIDTH, 12)
    shapes: list[Shape] = [
        Text(line, (4, 18 * row), colours.muted) for row, line in enumerate(lines, -len(lines))
    ]
    for index, node in enumerate(nodes[:MOST_PLOTS]):
        chart = line_chart(time_plot(figures, node), _WIDTH, _HEIGHT, colours)
        shapes.append(Group(tuple(chart.shapes), (0, index * _PITCH)))
    if len(nodes) > MOST_PLOTS:
        more = f"And {len(nodes) - MOST_PLOTS:,} more nodes."
        shapes.append(Text(more, (4, MOST_PLOTS * _PITCH + 6), colours.muted))
    return Picture.around(shapes, colours.surface, f"{figures.network.name} over time".strip())
