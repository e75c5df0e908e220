"""Gibbs sampling (Geman and Geman, 1984; Pearl, 1987), one variable at a time."""

from bisect import bisect
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from bneditor.arrays import Floats, Ints
from bneditor.job import Job
from bneditor.teaching.material import Material, Potential


class Gibbs:
    def __init__(self, material: Material, start: Sequence[int], seed: int) -> None:
        """`start` has a state for each variable, and must be possible under the findings."""
        self.material, self.start, self._seed = material, list(start), seed
        order = material.compilation.factors.ancestral_order.tolist()
        self.free = [v for v in order if v not in material.observed and v not in material.forced]
        """The variables that a sweep draws anew, in order."""
        self._tables = list(map(material.table, range(len(order))))

    def tables_of(self, variable: int) -> list[int]:
        """The variables whose tables mention it: itself, then its children."""
        return [variable, *(child for own, child in self.material.live_arcs if own == variable)]

    def blanket(self, variable: int) -> list[int]:
        scopes = (self._tables[each].scope for each in self.tables_of(variable))
        return sorted(set[int]().union(*scopes) - {variable})

    def factors(self, variable: int, states: Sequence[int]) -> list[Potential]:
        """Each of `tables_of` with the other variables held, and then any soft finding."""
        held = {other: state for other, state in enumerate(states) if other != variable}
        factors = [self._tables[each].reduce(held) for each in self.tables_of(variable)]
        soft = self.material.evidence.get(variable)
        return [*factors, soft] if soft else factors

    def conditional(self, variable: int, states: Sequence[int]) -> Floats:
        product = self.material.product([variable], self.factors(variable, states))
        return product.normalised().probabilities

    def uniforms(self, sweeps: int) -> Floats:
        """The random number of each sweep and free variable."""
        return np.random.default_rng([self._seed, 1]).random((sweeps, len(self.free)))

    def run(self, sweeps: int, job: Job) -> Ints:
        """The state of each variable after each sweep. A longer run begins as a shorter does."""
        states, chain = list(self.start), []
        # A blanket is met in the same states again and again, so its sums are kept.
        known: dict[tuple[int, object], list[float]] = {}
        blankets = [itemgetter(*self.blanket(each) or [each]) for each in self.free]
        for uniforms in self.uniforms(sweeps).tolist():
            job.check()
            for variable, blanket, uniform in zip(self.free, blankets, uniforms, strict=True):
                if not (sums := known.get(key := (variable, blanket(states)))):
                    sums = known[key] = self.conditional(variable, states).cumsum().tolist()
                states[variable] = bisect(sums, uniform * sums[-1])
            chain.append(states.copy())
        return np.array(chain).T
