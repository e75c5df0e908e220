"""Lays out a `Table` as shapes: for each row a line of text, and under it the bars."""

from collections.abc import Iterator

from bneditor.analysis.plots import REFERENCE, Axis
from bneditor.analysis.results import Result, Row, Table
from bneditor.drawing.charts import (
    LINE,
    MARGIN,
    TEXT_SIZE,
    Chart,
    Key,
    Scale,
    legend,
    series_colour,
    span_of,
    ticks,
)
from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Group, Path, Rectangle, Shape, Text
from bneditor.drawing.text import elide, text_width, wrap, wrap_within
from bneditor.drawing.tree_chart import tree_chart

MOST_ROWS = 50
"""A chart shows a table's first rows only."""
_BAR, _GAP = 6, 5
_SMALL, _FIGURE_LANE, _MOST_LINES = 11.0, 14, 3
_PLOT_HEIGHT = 340


def bar_chart(table: Table, width: float, colours: Colours, most: int = MOST_ROWS) -> Chart:
    """Lay out the first `most` rows of `table` to the given width."""
    rows = table.rows[:most]
    ends = [end for row in rows for b in row.bars for end in (b.start, b.end, *(b.interval or ()))]
    span = table.span or span_of(ends if table.baseline is None else [*ends, table.baseline])
    figures = max((text_width(b.figure, _SMALL) for row in rows for b in row.bars), default=0)
    x = Scale(*span, MARGIN, max(width - MARGIN - figures - 8 * bool(figures), MARGIN + 1))
    keys = [Key(name, series_colour(series, colours)) for series, name in enumerate(table.legend)]
    shapes, top = legend(keys, width, colours)
    if table.axis is not None and rows:
        shapes += _axis(table.axis, x, top, width, colours)
        top += 2 * LINE + 3
    boxes, lane = [], _FIGURE_LANE if figures else _BAR + 1
    for row in rows:
        labels = _labels(row, width, top + 1 + LINE / 2, colours)
        text, lanes = LINE * (len(labels) - 1), len(row.bars) if table.grouped else 1
        boxes.append(Box(0, top, width, text + lanes * lane + _GAP))
        shapes += labels
        shapes += _bars(table, row, x, Box(0, top + 1 + text, width, lane), colours)
        top = boxes[-1].bottom
    return Chart(shapes, top, x, boxes)


def result_picture(result: Result, colours: Colours = LIGHT, width: float = 640) -> Picture:
    """Draw a result's title, its sentence and all its charts, one under another."""
    shapes: list[Shape] = []
    top = 0.0

    def write(words: str, size: float, bold: bool = False) -> None:
        nonlocal top
        for line in wrap(words, width - 2 * MARGIN, size, bold):
            shapes.append(Text(line, (MARGIN, top + size * 0.75), colours.text, size, bold))
            top += size * 1.5

    write(result.title, 16, bold=True)
    write(result.sentence, TEXT_SIZE)
    if result.tree is not None:
        shapes.append(
            Group(tuple(tree_chart(result.tree, result.accuracy, colours).shapes), (0, top + LINE))
        )
    for table in (table for table in result.tables if table.charted):
        top += LINE
        cut = f" (the first {MOST_ROWS})" if len(table.rows) > MOST_ROWS else ""
        write(table.title + cut, TEXT_SIZE, bold=True)
        chart = bar_chart(table, width, colours)
        shapes.append(Group(tuple(chart.shapes), (0, top)))
        top += chart.height
    for index, plot in enumerate(result.plots):
        each = width / len(result.plots)
        chart = line_chart(plot, each, _PLOT_HEIGHT, colours)
        shapes.append(Group(tuple(chart.shapes), (index * each, top + LINE)))
    return Picture.around(shapes, colours.surface, result.title)


def _axis(axis: Axis, x: Scale, top: float, width: float, colours: Colours) -> Iterator[Shape]:
    """It lies above the bars, where it is in view however many rows follow."""
    title, level = elide(axis.title, width - 2 * MARGIN, _SMALL), top + 2 * LINE - 1
    yield Text(title, (x.start, top + LINE / 2), colours.muted, _SMALL)
    yield Path(((x.start, level), (x.end, level)), stroke=colours.border)
    for value, text in ticks(axis, (x.low, x.high), max((x.end - x.start) / 64, 2)):
        at, half = x.pixel(value), text_width(text, _SMALL) / 2
        yield Path(((at, level - 3), (at, level)), stroke=colours.muted)
        middle = min(max(at, MARGIN + half), width - MARGIN - half)
        yield Text(text, (middle, level - 10), colours.muted, _SMALL, anchor="middle")


def _labels(row: Row, width: float, middle: float, colours: Colours) -> list[Text]:
    """The lines of the label, and then the figure."""
    figure = elide(row.figure, (width - 2 * MARGIN) * 0.6, TEXT_SIZE)
    room = width - 2 * MARGIN - text_width(figure, TEXT_SIZE) - 12
    lines = wrap_within(row.label, room, TEXT_SIZE, _MOST_LINES, row.heading)
    texts = [
        Text(line, (MARGIN, middle + index * LINE), colours.text, TEXT_SIZE, row.heading)
        for index, line in enumerate(lines)
    ]
    at = width - MARGIN, texts[-1].at[1]
    return [*texts, Text(figure, at, colours.muted, TEXT_SIZE, anchor="end")]


def _bars(table: Table, row: Row, x: Scale, lane: Box, colours: Colours) -> Iterator[Shape]:
    y = top = lane.y + (lane.height - _BAR - 1) / 2
    for index, bar in enumerate(row.bars):
        thin = bar.series == REFERENCE
        if table.grouped or not index:
            y = top + index * lane.height
            if not thin:
                yield Rectangle(Box(x.start, y, x.end - x.start, _BAR), fill=colours.track)
        if bar.figure:
            beside = lane.right - MARGIN, y + _BAR / 2
            yield Text(bar.figure, beside, colours.text, _SMALL, anchor="end")
        left, right = sorted(x.pixel(x.clamp(end)) for end in (bar.start, bar.end))
        box = Box(left, y, right - left, _BAR / 2 if thin else _BAR)
        yield Rectangle(box, fill=series_colour(bar.series, colours))
        if bar.interval:
            low, high = (x.pixel(x.clamp(end)) for end in bar.interval)
            yield Rectangle(Box(low, y + _BAR / 2 - 1, high - low, 2), fill=colours.text)
            for end in (low, high - 1):
                yield Rectangle(Box(end, y - 1, 1, _BAR + 2), fill=colours.text)
    if table.baseline is not None and row.bars:
        at = x.pixel(x.clamp(table.baseline))
        yield Rectangle(Box(at - 0.5, top - 2, 1, y + _BAR + 4 - top), fill=colours.text)
