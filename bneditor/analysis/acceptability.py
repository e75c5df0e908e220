"""The cost-effectiveness plane and the acceptability curve (van Hout and others, 1994)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bneditor.analysis.batches import Batch
from bneditor.analysis.cost_effectiveness import CostEffectiveness, cost_effectiveness
from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot
from bneditor.analysis.results import Column, Row, Table, Unit
from bneditor.arrays import Floats
from bneditor.inference.engine import Engine
from bneditor.text import utility_text

MOST_STRATEGIES = 8
_POINTS = 101


@dataclass(frozen=True)
class Acceptability:
    typed: CostEffectiveness
    """With the inputs as they are typed."""
    strategies: Sequence[int]
    """Those of `typed` that are compared, from the cheapest."""
    costs: Floats
    effects: Floats
    """Like `costs`, with a row for each strategy and a column for each draw."""

    @property
    def names(self) -> list[str]:
        return [self.typed.name_of(self.typed.strategies[index]) for index in self.strategies]

    def chances(self, willingness_to_pay: float) -> Floats:
        """Give each strategy's chance of having the highest net benefit."""
        best = (willingness_to_pay * self.effects - self.costs).argmax(axis=0)
        return np.bincount(best, minlength=len(self.costs)) / len(best)

    @property
    def sentence(self) -> str:
        """On the ICER of the best strategy or, if that is the cheapest, of the next."""
        typed, frontier = self.typed, self.typed.frontier
        index = max(frontier.index(typed.best), 1)
        pair = [typed.strategies.index(each) for each in frontier[index - 1 : index + 1]]
        if len(pair) < 2 or not set(pair) <= set(self.strategies):
            return ""
        cheaper, dearer = map(self.strategies.index, pair)
        cost, gain = (each[dearer] - each[cheaper] for each in (self.costs, self.effects))
        start = (
            f"Against “{typed.words_for(frontier[index - 1])}”, "
            f"“{typed.words_for(frontier[index])}” costs "
            f"{typed.ratio(frontier[index - 1], frontier[index])[1]} for each unit of "
            f"{typed.axes.effect.label}"
        )
        # A draw with no gain has no ratio. It counts as one that is never worth paying.
        ratios = np.where(gain > 0, cost / np.where(gain > 0, gain, 1), np.inf)
        low, high = np.quantile(ratios, [0.025, 0.975], method="nearest")
        if np.isinf(high) or ((gain <= 0) & (cost < 0)).mean() > 0.005:
            return f"{start}, but gains nothing in {np.mean(gain <= 0):.0%} of the draws. "
        ends = (utility_text(float(f"{end:.2g}")) for end in (low, high))
        return "{}, and in 95% of the draws about {} to {}. ".format(start, *ends)

    def _prices(self, count: int) -> Floats:
        ratios = [2 * each.icer for each in self.typed.frontier if each.icer]
        most = max([1.5 * self.typed.axes.effect.worth, *ratios[:3]]) or 1
        return np.linspace(0, float(f"{most:.1g}"), count)

    @property
    def tables(self) -> list[Table]:
        rows = [Row((price, *self.chances(price).tolist())) for price in self._prices(11).tolist()]
        columns = [Column(name, Unit.PERCENT) for name in self.names]
        title = "Chance of being cost-effective"
        table = Table(title, [Column("Willingness to pay", Unit.PRICE), *columns], rows)
        return [table, *self.typed.key([self.typed.strategies[n] for n in self.strategies])]

    @property
    def plots(self) -> list[Plot]:
        axes, names, prices = self.typed.axes, self.names, self._prices(_POINTS)
        gains, costs = self.effects - self.effects[0], self.costs - self.costs[0]
        dots = [Curve(names[n], gains[n], costs[n], n, dots=True) for n in range(1, len(names))]
        # The line ends where it would leave the cloud's own range.
        worth, ends = axes.effect.worth, np.array([gains.min(), gains.max()])
        ends = np.clip(ends, costs.min() / worth, costs.max() / worth) if worth else ends
        line = Curve("Willingness to pay", ends, worth * ends, REFERENCE, dashed=True)
        gained = "gained" if axes.effect.more_is_better else "averted"
        plane = Plot(
            "Cost-effectiveness plane",
            [line, *dots],
            Axis(f"{axes.effect.label} {gained} over {names[0]}"),
            Axis(f"Extra {axes.cost_title}", short=True),
            origin=True,
        )
        chances = np.array([*map(self.chances, prices.tolist())]).T
        curve = Plot(
            "Acceptability curve",
            [Curve(name, prices, chances[n], n) for n, name in enumerate(names)],
            Axis("Willingness to pay", short=True),
            Axis("Chance of being cost-effective", (0, 1), percent=True),
            markers=[worth],
        )
        return [plane, curve]


def acceptability(batch: Batch) -> Acceptability | None:
    """Follow each strategy, those on the frontier first, through the draws."""
    variations = batch.variations
    engine = Engine(variations.model, variations.query.memory_limit)
    typed = cost_effectiveness(engine, variations.model.entered, None, variations.job)
    order = sorted(
        range(len(typed.strategies)), key=lambda n: typed.strategies[n] not in typed.frontier
    )
    if len(kept := sorted(order[:MOST_STRATEGIES])) < 2:
        return None
    amounts = [batch.under(typed.strategies[n].solution.policies).amounts for n in kept]
    axes, effect = typed.axes, typed.axes.effect
    costs = [-sum(other.factor * each[other.name] for other in axes.others) for each in amounts]
    effects = [effect.sign * each[effect.name] for each in amounts]
    return Acceptability(typed, kept, np.array(costs), np.array(effects))
