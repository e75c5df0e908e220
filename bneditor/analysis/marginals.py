"""A quantity's marginal in figures and curves, with only the digits that it can vouch for."""

import math
import re
import unicodedata
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot, Span
from bneditor.arrays import Floats
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.identifiability import unidentified_text
from bneditor.inference.quantities.marginal import Marginal
from bneditor.model.node import Node
from bneditor.text import PERCENT, Notation, utility_text

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)
MOST_SPIKES = 40
"""With more point masses, all are drawn as a density."""
_CARD_CELLS, _PLOT_CELLS = 48, 160
_TAIL = 0.004
_UNSETTLED = 0.1
"""The least error that is assumed where the stated one can't be trusted."""


@dataclass(frozen=True, eq=False)
class Summary:
    """What cards and tables say of a marginal. `summary_of` makes it once."""

    mean: float
    sd: float
    percentiles: Mapping[int, float]
    span: Span
    """Nearly all of the probability lies within it."""
    spikes: Mapping[float, float]
    """The point masses that are drawn."""
    cells: tuple[float, ...]
    """The rest of the probability, in equal parts of `span`."""
    error: float
    """How far off a figure may be, in the quantity's unit."""
    spread: float
    """The deviation or, if there is none, the width of the central 90%."""
    settled: bool

    @property
    def is_certain(self) -> bool:
        return self.spread == 0

    def text(self, value: float, digits: int = 3) -> str:
        """Write a value to `digits` digits of itself or of the spread, or fewer if in doubt."""
        if not math.isfinite(value):
            return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
        if self.is_certain or (value in self.spikes and self.settled):
            return utility_text(value, 7)
        size = min(max(abs(value), self.spread * 1e-9), self.spread)
        power = math.floor(math.log10(size)) - digits + 1
        if self.error:
            power = max(power, math.ceil(math.log10(self.error) - 1e-9))
        rounded = round(value, -power) if abs(value) > self.spread * 1e-9 else 0.0
        shown = len(Decimal(repr(rounded)).normalize().as_tuple().digits)
        return "≈" * (not self.settled) + utility_text(rounded, shown)

    def mean_text(self, unit: str = "") -> str:
        if math.isnan(self.mean):
            return "no mean"
        return f"{'=' if self.is_certain else 'mean'} {with_unit(self.text(self.mean), unit)}"

    @property
    def interval_text(self) -> str:
        return f"90%: {self.text(self.percentiles[5])} to {self.text(self.percentiles[95])}"


_summaries: dict[int, Summary] = {}


def summary_of(marginal: Marginal) -> Summary:
    """Summarise a marginal. The summary is kept for as long as the marginal lives."""
    if (key := id(marginal)) not in _summaries:
        _summaries[key] = _summarised(marginal)
        weakref.finalize(marginal, _summaries.pop, key, None)
    return _summaries[key]


def _summarised(marginal: Marginal) -> Summary:
    percentiles = {each: marginal.quantile(each / 100) for each in PERCENTILES}
    span, spread = _span(marginal, percentiles[95] - percentiles[5]), marginal.sd
    if not math.isfinite(spread):
        spread = (percentiles[95] - percentiles[5]) or span[1] - span[0]
    error = spread * (marginal.error if marginal.settled else max(marginal.error, _UNSETTLED))
    spikes, cells = _spikes(marginal, span), tuple(_cells(marginal, span, _CARD_CELLS)[1].tolist())
    figures = marginal.mean, marginal.sd, percentiles
    return Summary(*figures, span, spikes, cells, error, spread, marginal.settled)


def _span(marginal: Marginal, width: float) -> Span:
    """Leave out the tails of what is not a point mass, and more of those that are very long."""
    rest = 1 - max(marginal.masses.values(), default=0.0)
    tail = max(_TAIL * rest, 1e-9)
    low, high = marginal.quantile(tail), marginal.quantile(1 - tail)
    if width and rest > 0.5:
        low = max(low, marginal.quantile(0.05) - width)
        high = min(high, marginal.quantile(0.95) + width)
    margin = (high - low) * 0.02 or abs(low) * 0.1 or 1
    return low - margin, high + margin


def _spikes(marginal: Marginal, span: Span) -> dict[float, float]:
    within = {at: p for at, p in marginal.masses.items() if span[0] <= at <= span[1] and p > 1e-9}
    if len(within) <= MOST_SPIKES:
        return within
    return {} if marginal.whole else {at: p for at, p in within.items() if p > 1 / MOST_SPIKES}


def _cells(marginal: Marginal, span: Span, count: int) -> tuple[Floats, Floats]:
    """Give edges, and the probability between them. Unlike a sampled density, it loses no peak."""
    edges = np.linspace(*span, count + 1)
    spikes = _spikes(marginal, span)
    if marginal.whole and not spikes:
        # Equal cells would hold unequal counts of whole numbers, and look like a comb.
        halves = np.unique(np.round(edges)) + 0.5
        return edges, np.diff(np.interp(edges, halves, marginal.below(halves)))
    below = marginal.below(edges)
    for at, mass in spikes.items():
        below = below - mass * (edges >= at)
    shares = np.diff(below)
    return edges, np.where(shares > 1e-9, shares, 0)


def chance_text(marginal: Marginal, chance: float, notation: Notation = PERCENT) -> str:
    """Write one of a marginal's probabilities, with a ≈ if its last digit is in doubt."""
    error = marginal.error if marginal.settled else math.inf
    return notation.texts([chance, 1 - chance], error)[0]


def accuracy_text(answer: Beliefs | Marginal) -> str:
    """Say whether an answer is exact, good to a stated error, or not settled."""
    if isinstance(answer, Beliefs) and answer.unidentified:
        return unidentified_text(answer.unidentified)
    if not answer.settled:
        return "Not settled: the figures may be well off."
    if not answer.error:
        return "Exact."
    share = utility_text(max(100 * answer.error, 1e-4), 1)
    if isinstance(answer, Marginal):
        return f"Good to {share}% of its standard deviation."
    return f"Good to {share}% of each standard deviation or probability."


def with_unit(figure: str, unit: str) -> str:
    """Put a unit after a figure, or a currency's sign before its digits."""
    if len(unit) == 1 and unicodedata.category(unit) == "Sc":
        return re.sub(r"(?=\d)", unit, figure, count=1)
    return f"{figure} {unit}".rstrip()


def axis_title(node: Node) -> str:
    return f"{node.label} ({node.unit})" if node.unit else node.label


def marginal_plots(
    node: Node, marginals: Mapping[str, Marginal], prior: Marginal | None = None
) -> tuple[Plot, Plot]:
    """Plot the density and the cumulative distribution of some marginals, by their names."""
    drawn = [(name, each, series) for series, (name, each) in enumerate(marginals.items())]
    if prior is not None:
        drawn.append(("Prior", prior, REFERENCE))
    spans = [summary_of(each).span for _, each, _ in drawn]
    span = min(low for low, _ in spans), max(high for _, high in spans)
    densities, spikes, cumulative = [], [], []
    for (name, marginal, series), own in zip(drawn, spans, strict=True):
        # A narrow posterior under a wide prior needs cells of its own.
        edges, shares = _cells(marginal, own, _PLOT_CELLS)
        masses = summary_of(marginal).spikes
        if shares.any():
            middles, floor = (edges[1:] + edges[:-1]) / 2, None if series else 0
            densities.append(Curve(name, middles, shares / np.diff(edges), series, floor=floor))
        if masses:
            named = "" if shares.any() else name
            spikes.append(Curve(named, [*masses], [*masses.values()], series, spikes=True))
        steps = np.array([*masses], float)
        xs = np.unique([*span, *edges, *steps, *np.nextafter(steps, -np.inf)])
        cumulative.append(Curve("", xs, marginal.below(xs), series))
    x = Axis(axis_title(node), span, whole=all(each.whole for _, each, _ in drawn), short=True)
    y = Axis("Density", ticks=()) if densities else Axis("Probability", percent=True)
    if densities:
        # Masses and densities have no common scale, so each spike is given its figure.
        peak = max(float(np.max(curve.ys)) for curve in densities)
        tallest = max((max(curve.ys) for curve in spikes), default=1)
        spikes = [_scaled(curve, peak / tallest) for curve in spikes]
    return (
        Plot("", [*spikes, *densities], x, y),
        Plot("", cumulative, x, Axis("Cumulative probability", (0, 1), percent=True)),
    )


def _scaled(spikes: Curve, factor: float) -> Curve:
    largest = sorted(spikes.ys)[-3:][0]
    labels = [PERCENT.texts([p, 1 - p])[0] if p >= largest else "" for p in spikes.ys]
    return spikes._replace(ys=np.multiply(spikes.ys, factor), labels=labels * (not spikes.series))
