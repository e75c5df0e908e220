"""A fixed sample of a network with no findings, to choose intervals by and to try formulas on.

It never gives a belief: that is the work of `inference`.
"""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from bneditor.arrays import Floats
from bneditor.model.cpd import CPD
from bneditor.model.graph import topological_order, with_ancestors
from bneditor.model.network import Network
from bneditor.model.rules.formula import Expression, expression_of
from bneditor.model.rules.formula.discretise import states_of
from bneditor.model.rules.formula.distribution import special
from bneditor.model.rules.formula.expression import Parent, Tree, value_of, with_uniforms
from bneditor.model.rules.formula.scales import Scale, scale_of
from bneditor.model.variable import Kind, Variable

COUNT = 8192
_REACH = 6.0
"""How many standard deviations out a wide sample goes."""


class PriorSample:
    """`states` has each node's state in each case, and `numbers` each numeric node's value.

    Decisions are made at random. A `wide` sample favours rare states and far tails.
    With `random`, the cases are independent draws from that generator.
    """

    def __init__(
        self,
        network: Network,
        names: Iterable[str],
        wide: bool = False,
        count: int = COUNT,
        random: np.random.Generator | None = None,
    ) -> None:
        self.states: dict[str, np.ndarray] = {}
        self.numbers: dict[str, Floats] = {}
        self._wide, self._count, self._independent = wide, count, random is not None
        self._quantities = {node.name for node in network.nodes if node.variable.is_quantity}
        for name in topological_order(network, with_ancestors(network, names)):
            # Each node has its own stream, so that an edit moves only what depends on it.
            self._random = random or np.random.default_rng(
                zlib.crc32(name.encode(errors="replace"))
            )
            self._add(network[name].cpd)

    def results(self, tree: Tree, inputs: Sequence[Floats], middles: Sequence[Floats]) -> Floats:
        """Draw from a tree, given each slot's number and the middle of its state."""
        tree, count = with_uniforms(tree, len(inputs))
        numbers = [*inputs, *(self._uniforms() for _ in range(count))]

        def values(parent: Parent) -> Floats:
            return (middles if parent.whole_state else numbers)[parent.slot]

        with np.errstate(all="ignore"):
            return np.broadcast_to(value_of(tree, values), self._count).astype(np.float64)

    def inputs(self, expression: Expression) -> tuple[list[Floats], list[Floats]]:
        """The arguments of `results` for a formula's own parents."""
        pairs = list(zip(expression.parents, expression.scales, strict=True))
        middles = [np.take(scale.middles, self.states[parent.name]) for parent, scale in pairs]
        return [self._number(*pair) for pair in pairs], middles

    def _add(self, cpd: CPD) -> None:
        own = cpd.family[-1]
        if cpd.is_computed:
            expression = expression_of(cpd)
            self.numbers[own.name] = self.results(expression.tree, *self.inputs(expression))
            self.states[own.name] = states_of(self.numbers[own.name], expression.own)
        elif own.kind is Kind.UTILITY:
            case = tuple(map(self._states_in, cpd.family[:-1]))
            self.numbers[own.name] = np.zeros(self._count) + cpd.rows.values[(*case, 0)]
            self.states[own.name] = np.zeros(self._count, int)
        else:
            states = dict(enumerate(map(self._states_in, cpd.family[:-1])))
            tables = [(each.scope, each.values) for each in cpd.pieces or ()]
            for (*parents, child), table in tables or [
                (tuple(range(len(cpd.family))), cpd.rows.values)
            ]:
                states[child] = self._drawn(table, [states[parent] for parent in parents])
            self.states[own.name] = states[len(cpd.family) - 1]
            if own.bounds is not None:
                self.numbers[own.name] = self._within(scale_of(own, ()), self.states[own.name])

    def _states_in(self, parent: Variable) -> np.ndarray:
        """A policy sees a quantity by intervals of its own, or as the one number that was found."""
        if parent.name not in self._quantities or parent.bounds is None:
            return self.states[parent.name]
        return states_of(self.numbers[parent.name], scale_of(parent, ()))

    def _drawn(self, table: Floats, parents: list[np.ndarray]) -> np.ndarray:
        """A row with an error counts as uniform."""
        rows = (
            np.ravel_multi_index(parents, table.shape[:-1])
            if parents
            else np.zeros(self._count, int)
        )
        used, rows = np.unique(rows, return_inverse=True)
        chances = np.nan_to_num(table.reshape(-1, table.shape[-1])[used], posinf=0).clip(0)
        chances[~chances.any(axis=-1)] = 1
        sums = (chances > 0 if self._wide else chances).cumsum(axis=-1)
        # With each row raised by its index, one search serves them all.
        stacked = (sums / sums[:, -1:] + np.arange(len(used))[:, None]).ravel()
        return np.asarray(np.searchsorted(stacked, rows + self._even()) % table.shape[-1])

    def _number(self, parent: Variable, scale: Scale) -> Floats:
        if parent.bounds is not None or parent.kind is Kind.UTILITY:
            return self.numbers[parent.name]
        return self._within(scale, self.states[parent.name])

    def _within(self, scale: Scale, states: np.ndarray) -> Floats:
        values = np.take(scale.middles, states)
        if any(scale.widths):
            values = values + np.take(scale.widths, states) * (self._uniforms() - 0.5)
        values = np.round(values) if scale.whole else values
        return np.where(np.isin(states, scale.unknown), np.nan, values)

    def _even(self) -> Floats:
        """A Latin hypercube (McKay, Beckman and Conover 1979)."""
        if self._independent:
            return self._random.random(self._count)
        return (self._random.permutation(self._count) + 0.5) / self._count

    def _uniforms(self) -> Floats:
        even = self._even()
        return np.asarray(special().ndtr(_REACH * (2 * even - 1))) if self._wide else even
