"""A network with quantities as factors on grids that stay the same whatever is found."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.quantities.adaptive import Grids
from bneditor.inference.quantities.boxes import Boxes, slots_of
from bneditor.inference.quantities.convolution import CliqueTree, Table
from bneditor.inference.quantities.grid import REACH, Grid
from bneditor.inference.quantities.lattice import sums_of
from bneditor.inference.quantities.tables import table_of
from bneditor.inference.quantities.translation import Translation
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.model.rules.formula.distribution import quietly
from bneditor.model.scenarios import Scenario

_PRODUCTS = 30_000
"""What the convolutions of a sum take on the first grids. Each level takes four times as many."""


@dataclass
class FixedGrid:
    """Its variables are the network's nodes but the utilities, in order, and then hidden ones."""

    sizes: list[int] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    """The node that each variable is, or is a part of."""
    tables: dict[int, Table] = field(default_factory=dict)
    """The CPD of each variable that is no decision or sum."""
    sums: list[tuple[int, int, int]] = field(default_factory=list)
    """Variables of which the third's index is the sum of the others'."""
    utilities: dict[str, Table] = field(default_factory=dict)
    """Without their weights."""
    grids: dict[int, Grid] = field(default_factory=dict)
    """Those of the quantities that have no intervals on show."""
    breaks: dict[int, list[float]] = field(default_factory=dict)
    """The values at which each one's density, or a child's formula, jumps."""
    spacings: dict[str, float] = field(default_factory=dict)
    """For each node that is convolved, how far its lattice blurs it."""

    def add_variable(self, owner: str, size: int) -> int:
        self.sizes.append(size)
        self.owners.append(owner)
        return len(self.sizes) - 1

    def without(self, forced: Iterable[int]) -> "FixedGrid":
        """Cut some variables off from their parents, as an intervention does."""
        return replace(self, tables=self.tables | {v: self._ones(v) for v in forced})

    def marginals(self, weights: Mapping[int, Floats], job: Job) -> list[Floats]:
        """Compute each variable's posterior, given likelihoods of some. None has one if they clash.

        A decision is a toss-up among the options that its likelihoods leave.
        """
        return self._propagated(weights, [], job)[1]

    def expectation(self, utility: Table, weights: Mapping[int, Floats], job: Job) -> float:
        least = float(utility.values.min()) - 1
        shifted = [utility._replace(values=utility.values - least)] if utility.scope else []
        logs = [self._propagated(weights, each, job)[0] for each in (shifted, [])]
        return least + math.exp(logs[0] - logs[1])

    def _ones(self, variable: int) -> Table:
        return Table((variable,), np.ones(self.sizes[variable]))

    def _propagated(
        self, weights: Mapping[int, Floats], more: list[Table], job: Job
    ) -> tuple[float, list[Floats]]:
        tables = [*self.tables.values(), *more, *map(self._ones, range(len(self.sizes)))]
        tables += [Table((variable,), each) for variable, each in weights.items()]
        for scope in self.sums:
            a, b, c = (self.sizes[variable] for variable in scope)
            first, second = np.divmod(pairs := np.arange(a * b), b)
            tables.append(Table(scope, np.ones(a * b), pairs * c + first + second))
        tree = CliqueTree([table.scope for table in tables], self.sizes, job)
        return tree.propagate(tables, self.sizes, job)


class FixedGrids:
    """Fits grids to a network's prior, and gives its factors on any refinement of them."""

    @quietly
    def __init__(self, network: Network, job: Job) -> None:
        """`network` has no time or errors. Raises `TooLarge` as `Grids` does."""
        self.network, self._job = network.entering(Scenario()), job
        self._model = model = Translation(self.network, REACH, job)
        self._shown = [
            model.quantities[node.name] if node.variable.is_quantity else model.state(node.variable)
            for node in network.nodes
            if node.name not in network.utilities
        ]
        read = [slot for name in network.utilities for slot in self._read_by(name)]
        self._first = next(Grids(model.steps, job).levels())[0].grids
        self.sums = sums_of(model.steps, [*self._shown, *read])

    @quietly
    def at(self, level: int, convolved: bool, most_cells: int) -> FixedGrid:
        """Make the factors with each first cell cut into 2 ** `level`.

        Sums that are not `convolved` go two terms at a time through tables, which suits long
        tails. Raises `TooLarge` if the tables would have more than `most_cells`.
        """
        steps, sums = self._model.steps, self.sums if convolved else {}
        # Findings in a total's tail are the likeliest, and finer cells there cost little.
        finer = set(sums) & set(self._shown)
        grids = [grid.refined(level + (index in finer)) for index, grid in enumerate(self._first)]
        made = FixedGrid()
        replaced = {part for each in sums.values() for part in each.parts}
        kept = dict.fromkeys(i for i in (*self._shown, *range(len(steps))) if i not in replaced)
        own = {index: made.add_variable(steps[index].owner, grids[index].size) for index in kept}
        cells = {i: math.prod(grids[v].size for v in (*steps[i].parents, i)) for i in kept}
        if (count := sum(cells[index] for index in kept if index not in sums)) > most_cells:
            blamed = steps[max(cells, key=cells.__getitem__)].owner
            raise TooLarge(f"On a grid, the table of “{blamed}” is too large.", count, (blamed,))
        for index in kept:
            if index in sums:
                self._add_sum(made, index, grids, own, sums[index].spacing(_PRODUCTS * 4**level))
            elif steps[index].owner not in self.network.decisions:
                table = table_of(steps[index], index, grids, self._job)[0]
                made.tables[own[index]] = table._replace(scope=tuple(own[v] for v in table.scope))
        for name in self.network.utilities:
            scope = tuple(own[slot] for slot in self._read_by(name))
            made.utilities[name] = Table(scope, self._utility(name, grids).ravel())
        for index in set(self._shown) & set(self._model.quantities.values()):
            made.grids[own[index]] = grids[index]
            made.breaks[own[index]] = [*steps[index].thresholds, *steps[index].ends]
        return made

    def _add_sum(
        self, made: FixedGrid, index: int, grids: list[Grid], own: dict[int, int], spacing: float
    ) -> None:
        found, owner, waiting = self.sums[index], self._model.steps[index].owner, []
        for term in range(len(found.terms)):
            slots, count, table = found.term_table(term, grids, spacing)
            waiting.append(points := made.add_variable(owner, count))
            made.tables[points] = table._replace(scope=(*(own[slot] for slot in slots), points))
        while waiting[1:]:
            first, second, *waiting = waiting
            waiting.append(made.add_variable(owner, made.sizes[first] + made.sizes[second] - 1))
            made.sums.append((first, second, waiting[-1]))
        table = found.total_table(made.sizes[waiting[0]], spacing, grids[index])
        made.tables[own[index]] = table._replace(scope=(waiting[0], own[index]))
        made.spacings[owner] = spacing * (spacing != found.unit)

    def _read_by(self, utility: str) -> Sequence[int]:
        if utility in self._model.numbers:
            return slots_of(self._model.numbers[utility])
        return [self._model.state(each) for each in self.network[utility].cpd.family[:-1]]

    def _utility(self, name: str, grids: Sequence[Grid]) -> Floats:
        if (tree := self._model.numbers.get(name)) is None:
            return np.asarray(self.network[name].table, float)
        boxes = Boxes.of({slot: grids[slot].ends for slot in slots_of(tree)})
        return np.asarray(np.nan_to_num(boxes.value(tree, boxes.gauss_points(tree)).mean(axis=0)))
