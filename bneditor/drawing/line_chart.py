"""Lays out a `Plot` as shapes."""

from collections.abc import Iterator

import numpy as np

from bneditor.analysis.plots import REFERENCE, Curve, Numbers, Plot, Span
from bneditor.arrays import Floats
from bneditor.drawing.charts import (
    LINE,
    MARGIN,
    Chart,
    Key,
    Scale,
    legend,
    series_colour,
    span_of,
    ticks,
)
from bneditor.drawing.colours import Colours
from bneditor.drawing.shapes import Box, Ellipse, Path, Rectangle, Shape, Text
from bneditor.drawing.text import elide, text_width
from bneditor.model.node import Point

_SIZE = 11.0
_RIGHT = 18.0
_NAMES_WIDTH = 80.0
"""The room for ticks that are names. It is fixed, so that stacked charts line up."""
_POINT_RADIUS, _POINT_PITCH = 2.5, 10
_FEW_DOTS, _MOST_DOTS = 30, 2_000


def line_chart(plot: Plot, width: float, height: float, colours: Colours) -> Chart:
    """Lay out `plot` with its title, legend and axes, to fill the given size."""
    named = (curve for curve in plot.curves if curve.name)
    keys = [Key(curve.name, series_colour(curve.series, colours), curve.dashed) for curve in named]
    shapes, top = legend(keys, width, colours, plot.title)
    if plot.y.title:
        title = elide(plot.y.title, width - 2 * MARGIN, _SIZE)
        shapes.append(Text(title, (MARGIN, top + LINE / 2), colours.muted, _SIZE))
        top += LINE
    top += 7
    bottom = max(height - LINE * (1 + bool(plot.x.title)) - 3, top + 1)
    y = Scale(*(plot.y.span or _y_span(plot)), bottom, top)
    y_ticks = ticks(plot.y, (y.low, y.high), max((bottom - top) / (14 if plot.y.ticks else 22), 2))
    widest = max((text_width(text, _SIZE) for _, text in y_ticks), default=0)
    left = MARGIN + 6 + (_NAMES_WIDTH if plot.y.ticks else widest)
    x = Scale(*(plot.x.span or _x_span(plot)), left, max(width - _RIGHT, left + 1))

    for span in plot.shaded:
        start, end = (x.pixel(x.clamp(value)) for value in span)
        shapes.append(Rectangle(Box(start, top, end - start, bottom - top), fill=colours.track))
    for value, text in y_ticks:
        level = y.pixel(value)
        shapes.append(Path(((left, level), (x.end, level)), stroke=colours.border, opacity=0.6))
        label = elide(text, _NAMES_WIDTH, _SIZE) if plot.y.ticks else text
        shapes.append(Text(label, (left - 6, level), colours.muted, _SIZE, anchor="end"))
    shapes += _x_axis(plot, x, bottom, width, colours)
    if plot.diagonal:
        shapes.append(Path(((left, bottom), (x.end, top)), stroke=colours.border))
    if plot.origin:
        across, up = x.pixel(x.clamp(0)), y.pixel(y.clamp(0))
        lines = ((left, up), (x.end, up)), ((across, top), (across, bottom))
        shapes += [Path(line, stroke=colours.muted) for line in lines]
    for curve in reversed(plot.curves):
        if curve.dots or curve.strips:
            shapes += (_dots if curve.dots else _strips)(curve, x, y, colours)
        elif curve.bars or curve.spikes:
            shapes += (_bars if curve.bars else _spikes)(curve, x, y, colours)
        else:
            shapes += _line(plot, curve, x, y, colours)
    shapes += _verticals(plot, x, y, colours)
    return Chart(shapes, height, x)


def _x_span(plot: Plot) -> Span:
    ends = (end(curve.xs) for curve in plot.curves if len(curve.xs) for end in (np.min, np.max))
    low, high = span_of([*map(float, ends), *plot.markers, *plot.thresholds, *[0.0] * plot.origin])
    margin = (high - low) * 0.05 * any(curve.dots for curve in plot.curves)
    return low - margin, high + margin


def _y_span(plot: Plot) -> Span:
    """The curves' range with a margin, though none below a floor or the foot of a bar."""
    floors = [0.0 if curve.bars or curve.spikes else curve.floor for curve in plot.curves]
    feet = [floor for floor in floors if floor is not None]
    values = np.hstack([[0.0] * plot.origin, *(curve.ys for curve in plot.curves), *feet])
    values = values[np.isfinite(values)]
    low, high = span_of((values.min(), values.max()) if len(values) else ())
    margin = (high - low) * 0.06
    return low if feet else low - margin, high + margin


def _x_axis(plot: Plot, x: Scale, level: float, width: float, colours: Colours) -> Iterator[Shape]:
    yield Path(((x.start, level), (x.end, level)), stroke=colours.border)
    span, length = (x.low, x.high), x.end - x.start
    least = 36 if plot.x.short else 50
    finest = ticks(plot.x, span, length / least)
    widest = max((text_width(text, _SIZE) for _, text in finest), default=0)
    for value, text in ticks(plot.x, span, max(length / max(widest + 0.4 * least, least), 2)):
        at, half = x.pixel(value), text_width(text, _SIZE) / 2
        yield Path(((at, level), (at, level + 3)), stroke=colours.border)
        middle = min(max(at, half), width - half)
        yield Text(text, (middle, level + 12), colours.muted, _SIZE, anchor="middle")
    if plot.x.title:
        under = x.start + length / 2, level + 11 + LINE
        yield Text(elide(plot.x.title, length, _SIZE), under, colours.muted, _SIZE, anchor="middle")


def _verticals(plot: Plot, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    foot, top = y.start, y.end
    for at in (x.pixel(value) for value in plot.markers if x.low <= value <= x.high):
        yield Path(((at, top), (at, foot)), stroke=colours.muted, dashed=True)
    for at in (x.pixel(value) for value in plot.thresholds if x.low <= value <= x.high):
        yield Path(((at, top), (at, foot)), stroke=colours.accent, stroke_width=2)
        yield Path(((at - 5, top - 5), (at + 5, top - 5), (at, top + 3)), True, fill=colours.accent)


def _bars(curve: Curve, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    fill = series_colour(curve.series, colours) if curve.series else colours.bar
    edges = [x.pixel(x.clamp(edge)) for edge in curve.xs]
    for left, right, value in zip(edges, edges[1:], curve.ys, strict=False):
        top, gap = y.pixel(y.clamp(value)), min((right - left) / 4, 1)
        yield Rectangle(Box(left + gap / 2, top, right - left - gap, y.start - top), fill=fill)


def _spikes(curve: Curve, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    colour = series_colour(curve.series, colours)
    # Those of several curves stand side by side.
    points = _pixels(np.asarray(curve.xs), np.asarray(curve.ys), x, y)
    tops = [(at + 3 * curve.series, top) for at, top in points]
    for at, top in tops:
        yield Path(((at, y.start), (at, top)), stroke=colour, stroke_width=2)
        yield Ellipse(Box(at, top, 0, 0).grown(_POINT_RADIUS), fill=colour)
    for (at, top), label in zip(tops, curve.labels, strict=False):
        left = at + 6 if at < (x.start + x.end) / 2 else at - 6 - text_width(label, _SIZE)
        yield Text(label, (left, min(top, y.start - 8)), colours.text, _SIZE)


def _dots(curve: Curve, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    colour, few = series_colour(curve.series, colours), len(curve.xs) <= _FEW_DOTS
    points = _pixels(np.asarray(curve.xs[:_MOST_DOTS]), np.asarray(curve.ys[:_MOST_DOTS]), x, y)
    radius, opacity = (4.0, 1.0) if few else (1.5, 0.4)
    for centre in points:
        yield Ellipse(Box(*centre, 0, 0).grown(radius), fill=colour, opacity=opacity)
    for (at, level), name in zip(points, curve.labels, strict=False):
        label = elide(name, (x.end - x.start) / 2, _SIZE)
        left = at + 8 if at < (x.start + x.end) / 2 else at - 8 - text_width(label, _SIZE)
        yield Text(label, (left, min(level, y.start - 8)), colours.text, _SIZE)


def _strips(curve: Curve, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    fill, floors = series_colour(curve.series, colours), np.asarray(curve.floor)
    for at, low, high in zip(curve.xs, floors.tolist(), curve.ys, strict=True):
        # On whole pixels, so that neighbours meet without a seam.
        left, right = (round(x.pixel(x.clamp(at + side * curve.strips / 2))) for side in (-1, 1))
        foot, top = (round(y.pixel(y.clamp(end))) for end in (low, high))
        yield Rectangle(Box(left, top, right - left, foot - top), fill=fill, opacity=0.6)


def _line(plot: Plot, curve: Curve, x: Scale, y: Scale, colours: Colours) -> Iterator[Shape]:
    colour, line = series_colour(curve.series, colours), _polyline(curve.xs, curve.ys, x, y)
    if not line:
        return
    if curve.floor is not None:
        floor = _polyline(curve.xs, np.broadcast_to(curve.floor, len(curve.xs)), x, y)
        yield Path(line + floor[::-1], True, fill=colour, opacity=0.22)
    # A thick line that swings up and down at every pixel would be a blot.
    swings = np.abs(np.diff([level for _, level in line])).sum() > 10 * (x.end - x.start)
    width = 1 if swings or curve.series == REFERENCE else 1.5 if curve.dashed else 2
    yield Path(line, stroke=colour, stroke_width=width, dashed=curve.dashed)
    if len(line) == 1 or (plot.points and len(line) * _POINT_PITCH <= x.end - x.start):
        xs, ys = np.asarray(curve.xs), np.asarray(curve.ys)
        in_view = (x.low <= xs) & (xs <= x.high)
        for centre in _pixels(xs[in_view], ys[in_view], x, y):
            yield Ellipse(Box(*centre, 0, 0).grown(_POINT_RADIUS), fill=colour)


def _polyline(all_xs: Numbers, all_ys: Numbers, x: Scale, y: Scale) -> tuple[Point, ...]:
    """The part of a curve that is in view, cut off at the ends of the x axis."""
    xs, ys = np.asarray(all_xs, float), np.asarray(all_ys, float)
    if not len(xs) or xs[0] > x.high or xs[-1] < x.low:
        return ()
    part = slice(max(xs.searchsorted(x.low) - 1, 0), xs.searchsorted(x.high, "right") + 1)
    xs, ys = xs[part], ys[part].copy()
    for end, pair, limit in (0, slice(2), x.low), (-1, slice(-2, None), x.high):
        if not x.low <= xs[end] <= x.high:
            ys[end] = np.interp(limit, xs[pair], ys[pair])
    return _pixels(*_thinned(xs.clip(x.low, x.high), ys, int(x.end - x.start) + 1), x, y)


def _thinned(xs: Floats, ys: Floats, columns: int) -> tuple[Floats, Floats]:
    """Keep the extremes of each column of pixels, so no peak is lost (Jugel et al. 2014)."""
    if len(xs) <= 2 * columns:
        return xs, ys
    firsts = np.unique(xs.searchsorted(np.linspace(xs[0], xs[-1], columns, endpoint=False)))
    lasts = np.append(firsts[1:], len(xs)) - 1
    extremes = np.stack([np.fmin.reduceat(ys, firsts), np.fmax.reduceat(ys, firsts)])
    ordered = np.where(ys[firsts] <= ys[lasts], extremes, extremes[::-1])
    return xs[np.stack([firsts, lasts])].ravel("F"), ordered.ravel("F")


def _pixels(xs: Floats, ys: Floats, x: Scale, y: Scale) -> tuple[Point, ...]:
    across, up = x.pixel(xs), y.pixel(ys.clip(y.low, y.high))
    known = ~np.isnan(up)
    return tuple(zip(across[known].tolist(), up[known].tolist(), strict=True))
