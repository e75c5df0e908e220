"""Single policy updating (Lauritzen and Nilsson, 2001), for decisions with limited memory.

Decisions that rely on no other are solved one by one, which is exact. The rest are solved together:
by trying all their policies if these are few, and otherwise by improving one policy at a time.
Either way, many candidates pass through one junction tree at once, along a last axis.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import TooLarge
from bneditor.inference.decisions.expected_utility import Expectations, Scope, Term
from bneditor.inference.decisions.policy import as_good_as
from bneditor.inference.factors import flatten
from bneditor.inference.triangulation import Graph, Heuristic, triangulate
from bneditor.job import Job
from bneditor.model.decision_order import minimal_reduction
from bneditor.model.factor import Factor, align, sum_product
from bneditor.model.graph import reach
from bneditor.model.limits import MAX_TABLE_CELLS

MOST_WORK = 1 << 24
"""All policies are tried if their number, times the cells of the tree, is at most this."""
STARTS = 32
_BATCH_CELLS, _START_CELLS = 1 << 20, 1 << 16
_BYTES_PER_CELL = 64
_ROOT, _LAST_AXES = -1, (-2, -3)

Choices = NDArray[np.intp]


class Updated(NamedTuple):
    """One decision's policy."""

    family: Scope
    choices: Choices
    values: Floats
    """The expected total utility of each option in each case."""
    is_local: bool


class PolicyUpdater:
    """`known` has what each open decision knows, in topological order."""

    def __init__(
        self,
        tables: Expectations,
        terms: Sequence[Term],
        known: Mapping[int, Sequence[int]],
        job: Job,
    ) -> None:
        # Each utility and each finding becomes a leaf, numbered after the variables.
        leaves = [*(term.scope for term in terms), *([v] for v in tables.found)]
        graph = dict(enumerate([*tables.parents, *leaves])) | dict(known)
        count, hard = len(tables.sizes), tables.hard
        findings = range(count + len(terms), len(graph))
        free = {v: [parent for parent in own if parent not in hard] for v, own in graph.items()}
        observed = [*findings, *(v for v in tables.found if v in hard)]
        reduction = minimal_reduction(free, [*known], range(count, findings.start), observed)
        self.families = {d: (*given, d) for d, given in reduction.requisite.items()}
        self._extremal = reduction.extremal
        self._tangled = [d for d in reversed([*known]) if d not in reduction.extremal]
        free |= reduction.requisite
        needed = reach([*known, *tables.found, *range(count, findings.start)], free.__getitem__)
        chances = [v for v in needed if v < count and v not in known and v not in tables.forced]
        self._sizes = tables.sizes
        self._tree = _Tree(tables, [*map(tables.table, chances)], terms, self.families, job)

    def best(self, options: Mapping[int, list[int]], job: Job) -> tuple[float, dict[int, Updated]]:
        """Give the expected utility and the policies, with these options left to each decision."""
        run = _Propagation(self._tree, options, job)
        for decision in self._extremal:
            run.update(decision)
        tangled = sorted(self._tangled, key=lambda d: self._log_policies(d, options))
        work = sum(self._log_policies(d, options) for d in tangled[:-1])
        is_local = bool(work) and work + math.log2(self._tree.cells) > math.log2(MOST_WORK)
        if is_local:
            run.adopt(self._climb(run)[1])
        elif tangled:
            run.adopt(self._enumerate(run, tangled))
        policies = {
            d: Updated(
                family,
                run.choices[d][..., 0],
                run.values(d)[..., 0, :],
                is_local and d in self._tangled,
            )
            for d, family in self.families.items()
        }
        return float(run.expected_utility()[0]), policies

    def _cases(self, decision: int) -> list[int]:
        return [self._sizes[parent] for parent in self.families[decision][:-1]]

    def _log_policies(self, decision: int, options: Mapping[int, list[int]]) -> float:
        return math.prod(self._cases(decision)) * math.log2(len(options[decision]))

    def _enumerate(self, run: "_Propagation", tangled: list[int]) -> dict[int, Choices]:
        """Try all policies of all but the last decision, each with that one's best response."""
        *others, last = tangled
        counts = [len(run.options[d]) ** math.prod(self._cases(d)) for d in others]
        total, batch = math.prod(counts), max(_BATCH_CELLS // self._tree.cells, 1)
        found = []
        for start in range(0, total, batch):
            numbers = np.arange(start, min(start + batch, total))
            for decision, count in zip(others, counts, strict=True):
                numbers, own = np.divmod(numbers, count)
                left, cases = np.array(run.options[decision]), self._cases(decision)
                weights = len(left) ** np.arange(math.prod(cases)).reshape(*cases, 1)
                run.adopt({decision: left[own // weights % len(left)]})
            run.update(last, keep_ties=False)
            found.append(run.winner(tangled))
        return max(found, key=lambda each: each[0])[1]

    def _climb(self, run: "_Propagation") -> tuple[float, dict[int, Choices]]:
        """Update each policy in turn until none improves, from the uniform and random starts."""
        starts = min(max(_START_CELLS // self._tree.cells, 1), STARTS)
        random = np.random.default_rng(0)
        for decision in self._tangled:
            uniform = run.policies[decision]
            drawn = random.choice(run.options[decision], (*self._cases(decision), starts))
            run.adopt({decision: drawn})
            run.policies[decision][..., :1] = uniform
            del run.choices[decision]
        reached = np.full(starts, -np.inf)
        while True:
            for decision in self._tangled:
                run.update(decision)
            worth = run.expected_utility()
            if not (worth > reached).any():
                return run.winner(self._tangled)
            reached = np.fmax(reached, worth)


class _Tree:
    """A junction tree with a clique for each variable, and a root that has no variables.

    A potential has two more axes than its clique has variables. The first holds a probability, and
    that times a utility. The second runs over the candidates.
    """

    def __init__(
        self,
        expectations: Expectations,
        tables: Sequence[Term],
        terms: Sequence[Term],
        families: Mapping[int, Scope],
        job: Job,
    ) -> None:
        self.families, self.sizes = families, expectations.sizes
        scopes = [*(each.scope for each in (*tables, *terms)), *families.values()]
        graph = Graph(expectations.factors.sizes, *flatten([list(s) for s in scopes if s]))
        self._steps = triangulate(graph, Heuristic.MIN_FILL, None, job).vertices["step"].tolist()
        members = {v: {v} for scope in scopes for v in scope} | {_ROOT: set[int]()}
        for scope in scopes:
            members[self.home(scope)].update(scope)
        self.neighbours: dict[int, list[int]] = {clique: [] for clique in members}
        for clique in sorted(members.keys() - {_ROOT}, key=self._steps.__getitem__):
            parent = self.home(separator := members[clique] - {clique})
            members[parent] |= separator
            self.neighbours[clique].append(parent)
            self.neighbours[parent].append(clique)
        self.scopes = {clique: tuple(sorted(scope)) for clique, scope in members.items()}
        shapes = {clique: [self.sizes[v] for v in scope] for clique, scope in self.scopes.items()}
        self.cells = sum(map(math.prod, shapes.values()))
        most = min(MAX_TABLE_CELLS, (expectations.memory_limit or 1 << 62) // _BYTES_PER_CELL)
        if self.cells > most:
            raise TooLarge(
                f"Solving with limited memory needs tables of {self.cells:,} cells. "
                f"The limit is {most:,}.",
                self.cells,
            )
        self.potentials = {clique: np.zeros((*shape, 2, 1)) for clique, shape in shapes.items()}
        for potential in self.potentials.values():
            potential[..., 0, 0] = 1
        for term in terms:
            clique = self.home(term.scope)
            self.potentials[clique][..., 1, 0] += term.aligned(self.scopes[clique])
        for table in tables:
            clique = self.home(table.scope)
            self.potentials[clique] *= table.aligned(self.scopes[clique])[..., None, None]
        self.decisions: dict[int, list[int]] = {clique: [] for clique in members}
        for decision, family in families.items():
            self.decisions[self.home(family)].append(decision)

    def home(self, scope: Iterable[int]) -> int:
        """A clique that has all of these variables: that of the first to be eliminated."""
        return min(scope, key=self._steps.__getitem__, default=_ROOT)


class _Propagation:
    """The present policies, uniform at first, and the messages that still hold under them."""

    def __init__(self, tree: _Tree, options: Mapping[int, list[int]], job: Job) -> None:
        self._tree, self.options, self._job = tree, options, job
        self._allowed = {d: np.isin(range(tree.sizes[d]), left) for d, left in options.items()}
        self.policies: dict[int, Floats] = {
            d: (allowed / allowed.sum()).reshape(*[1] * len(tree.families[d][1:]), -1, 1, 1)
            for d, allowed in self._allowed.items()
        }
        self.choices: dict[int, Choices] = {}
        self._messages: dict[tuple[int, int], Floats] = {}
        self._focus = _ROOT
        """The clique to which messages were last collected."""

    def adopt(self, choices: Mapping[int, Choices]) -> None:
        tree = self._tree
        for decision, chosen in choices.items():
            if decision in self.choices and np.array_equal(self.choices[decision], chosen):
                continue
            self.choices[decision] = chosen
            each = np.arange(tree.sizes[decision])[:, None, None]
            self.policies[decision] = (chosen[..., None, None, :] == each).astype(float)
            home = tree.home(tree.families[decision])
            outdated = [(home, other) for other in tree.neighbours[home]]
            for source, clique in outdated:
                if self._messages.pop((source, clique), None) is not None:
                    outdated += [(clique, to) for to in tree.neighbours[clique] if to != source]

    def values(self, decision: int) -> Floats:
        """The expected utility by case, candidate and option. NaN where one can't be taken."""
        family = self._tree.families[decision]
        pair = self._marginal(self._tree.home(family), family, decision)
        values = np.swapaxes(pair[..., 1, :] / pair[..., 0, :], -1, -2)
        return np.where(self._allowed[decision], values, np.nan)

    def update(self, decision: int, *, keep_ties: bool = True) -> None:
        """Give a decision its best response to the other policies."""
        values = self.values(decision)
        best = np.fmax.reduce(values, axis=-1)
        good = as_good_as(values, best) | (np.isnan(best)[..., None] & self._allowed[decision])
        choices = good.argmax(axis=-1)
        if keep_ties and (old := self.choices.get(decision)) is not None:
            choices = np.where(np.take_along_axis(good, old[..., None], -1)[..., 0], old, choices)
        self.adopt({decision: choices})

    def expected_utility(self) -> Floats:
        probability, utility = self._marginal(self._focus, ())
        return np.asarray(utility / probability)

    def winner(self, decisions: Sequence[int]) -> tuple[float, dict[int, Choices]]:
        """The first of the best candidates: its worth, and these decisions' choices."""
        worth = self.expected_utility()
        index = int(as_good_as(worth, np.asarray(worth.max())).argmax())
        choices = {d: self.choices[d].take([index], -1, mode="clip") for d in decisions}
        return float(worth[index]), choices

    def _marginal(self, clique: int, kept: Scope, without: int | None = None) -> Floats:
        self._job.check()
        tree, self._focus = self._tree, clique
        missing = [(other, clique) for other in tree.neighbours[clique]]
        missing = [edge for edge in missing if edge not in self._messages]
        for source, to in missing:
            incoming = ((other, source) for other in tree.neighbours[source] if other != to)
            missing += [edge for edge in incoming if edge not in self._messages]
        for source, to in reversed(missing):
            separator = tuple([v for v in tree.scopes[source] if v in tree.scopes[to]])
            message = self._summed(source, separator, to, None)
            # A common factor cancels, and many findings would underflow without it.
            message = message / (message[..., 0, :].max() or 1)
            self._messages[source, to] = align(message, separator, tree.scopes[to])
        return self._summed(clique, kept, None, without)

    def _summed(self, clique: int, kept: Scope, to: int | None, without: int | None) -> Floats:
        """Combine all at a clique but the message from `to` and the policy of `without`."""
        tree = self._tree
        scope, pair = tree.scopes[clique], tree.potentials[clique]
        for other in tree.neighbours[clique]:
            if other != to:
                message, probability = self._messages[other, clique], pair[..., 0, :]
                pair = pair * message[..., :1, :]
                if message[..., 1, :].any():
                    pair[..., 1, :] += probability * message[..., 1, :]
        for decision in tree.decisions[clique]:
            if decision != without:
                pair = pair * align(self.policies[decision], tree.families[decision], scope)
        return sum_product([Factor((*scope, *_LAST_AXES), pair)], (*kept, *_LAST_AXES)).values
