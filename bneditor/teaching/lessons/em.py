"""EM on cases drawn from the network, with one node hidden.

Only the tables that mention that node are learned, so the work stays in its Markov blanket.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.teaching.chapters.chapter import Chapter, ListedChapter, arc_links, marked
from bneditor.teaching.choices import Choices
from bneditor.teaching.lessons.registry import EM
from bneditor.teaching.material import Material
from bneditor.teaching.notation import Operator, Script, Term, equations, summed, times
from bneditor.teaching.steps import Mark, Place, Scene, Step, question
from bneditor.teaching.worksheet import (
    Grid,
    Number,
    Probability,
    Row,
    ask,
    difference,
    split_rows,
    total,
    written,
)
from bneditor.text import counted, listed, with_commas

CASES = 1_000
_MOST_ITERATIONS, _LONGEST_PRODUCT = 200, 70
_MOST_STATES, _MOST_BLANKET, _MOST_CELLS = 4, 8, 256
_WORKED_CASES, _LISTED_CASES, _SHOWN_TABLES, _SHOWN_ROWS = 4, 6, 3, 4

Thetas = Mapping[str, NDArray[Any]]
"""Tables of `Number`s, by node."""


def fits(material: Material) -> bool:
    network = material.network
    is_sound = network.has_tables_of(material.model) and not material.obstacle([])
    return is_sound and any(_can_hide(network, name) for name in network)


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    network = material.network

    def rank(name: str) -> tuple[bool, ...]:
        node, children = network[name], network.children[name]
        is_crowded = len(_blanket(network, name)) > _MOST_STATES
        return (
            name != choices.query,
            not node.is_unmeasured,
            not children[1:],
            is_crowded,
            bool(node.parents),
        )

    hidden = min((name for name in network if _can_hide(network, name)), key=rank)
    lesson = _Lesson(material, hidden, choices.seed, job)
    stages = lesson.cases(choices.query), lesson.e_step(), lesson.m_step(), lesson.climb()
    return [
        ListedChapter(material, *each, (hidden, "")) for each in zip(EM.stages, stages, strict=True)
    ]


def _blanket(network: Network, name: str) -> list[str]:
    owners = name, *network.children[name]
    near = {member for owner in owners for member in (owner, *network[owner].parents)} - {name}
    return sorted(near, key=network.index.__getitem__)


def _can_hide(network: Network, name: str) -> bool:
    shapes = [network[owner].cpd.shape for owner in (name, *network.children[name])]
    return (
        len(shapes) > 1
        and len(_blanket(network, name)) <= _MOST_BLANKET
        and all(1 < shape[-1] <= _MOST_STATES for shape in shapes)
        and all(math.prod(shape) <= _MOST_CELLS for shape in shapes)
    )


class _Lesson:
    def __init__(self, material: Material, hidden: str, seed: int, job: Job) -> None:
        # These load numba, and `fits` must be quick.
        from bneditor.inference.case_engine import CaseEngine
        from bneditor.inference.likelihood_weighting import draw
        from bneditor.learning.parameters.counts import Counter, Tables, with_tables
        from bneditor.learning.parameters.em import EMStarts, run_em
        from bneditor.learning.parameters.estimator import Estimator, Priors

        self.material, self.network, self.hidden = material, (network := material.network), hidden
        self.states, self.seen = network[hidden].states, _blanket(network, hidden)
        self.learned = [hidden, *network.children[hidden]]
        names, random = [hidden, *self.seen], np.random.default_rng(seed)
        drawn = draw(material.compilation.factors, {}, CASES, random, job)[0]
        drawn = drawn[[network.index[name] for name in names]]
        drawn[0] = -1
        kinds, counts = np.unique(drawn.T, axis=0, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        kinds, self.counts = kinds[order], counts[order].astype(float)
        self.kinds = [dict(zip(names, kind, strict=True)) for kind in kinds.tolist()]
        """The distinct cases, the commonest first."""
        self.n = [Number(count) for count in self.counts]

        # The other nodes become even roots, which only add a constant to the log-likelihood.
        roots = [name for name in names if name not in self.learned]
        blank = {name: network[name].cpd.family[-1 if name in roots else 0 :] for name in names}
        local = Network(tuple(replace(network[n], cpd=CPD.blank(blank[n])) for n in names))
        constant = sum(math.log(len(network[name].states)) for name in roots)
        counter, engine = Counter(local, kinds.T, self.counts), CaseEngine(local)
        estimators = [Estimator(local[name], Priors(0)) for name in self.learned]

        def posteriors(tables: Tables) -> tuple[NDArray[Any], NDArray[Any]]:
            engine.update(with_tables(local, tables))
            logs, found = engine.posteriors(kinds, [hidden], job)
            return logs + constant, found

        def maximised(counts: Tables) -> Tables:
            return {each.node.name: each.table(counts[each.node.name]) for each in estimators}

        # Two decimals make the first iteration one that can be done by hand.
        start = EMStarts(estimators, counter, [hidden], seed).tables(1)
        start = {name: np.diff(t.cumsum(-1).round(2), prepend=0) for name, t in start.items()}
        self.expected = counter.expected(start, job)[1]
        self.run = run_em(estimators, counter, start, _MOST_ITERATIONS, lambda _: None, job)
        true = {name: material.network[name].table for name in self.learned}
        every = start, maximised(self.expected), maximised(self.run.counts), true
        self.logs = [posteriors(tables)[0] for tables in every]
        self.thetas = [{n: np.vectorize(Probability)(t) for n, t in each.items()} for each in every]
        """At the start, after one iteration, at the end, and in the user's network."""
        self.q = posteriors(start)[1]
        climbed = np.add(self.run.log_likelihoods, CASES * constant)
        self.curve = [float(self.logs[0] @ self.counts), *climbed]
        self.product = times(factors := [*map(self._theta, self.learned)])
        if sum(map(len, factors)) > _LONGEST_PRODUCT:
            self.product = Operator("Π", f"V = {hidden} or a child"), "θ(V | parents of V)"

    def cases(self, asked: str) -> Iterator[Step]:
        hidden, scene = self.hidden, self._scene()
        shown, rest = split_rows(range(len(self.kinds)), _LISTED_CASES)
        headings = ["Case", hidden, *self.seen, "n"]
        rows: list[Row] = [
            [str(i + 1), "?", *self._labels(self.kinds[i], self.seen), self.n[i]] for i in shown
        ]
        if rest:
            more = Number(self.counts[rest].sum())
            rows.append([f"{len(rest)} more", "?", *["…"] * len(self.seen), more])
        grid = Grid("The distinct cases, with their counts n", headings, rows, len(headings) - 1)
        if len(self.seen) > _MOST_STATES:
            first, *lines = zip(headings, *rows, strict=True)
            grid = Grid(grid.title, [*map(str, first)], lines, stressed=[len(lines) - 1])
        yield Step(
            "cases",
            f"Hide {hidden}",
            f"We draw {CASES:,} cases from your tables{self._aside} and rub out {hidden}; beyond "
            f"its Markov blanket, {listed(self.seen)}, a case says nothing more about it.",
            scene,
            written([grid]),
            warning=(
                f"{asked} can’t be the hidden node: that needs children, and small tables "
                "around it."
            )
            * (asked not in ("", hidden)),
            formula=(summed("cases", "n"), f" = {CASES:,}"),
        )
        others = len(self.network) > len(self.learned)
        yield Step(
            "cases",
            "Start from a guess",
            f"The {len(self.learned)} tables θ that mention {hidden} can’t be found by counting, "
            f"so EM starts them at random{'; the others need no EM' * others}.",
            scene,
            written(self._tables(self.thetas[0], "{}")),
            question(
                f"Whose tables can’t be found by counting, once {hidden} is hidden?",
                ["Its own and its children’s"],
                ["Only its own", "Only its children’s"],
            ),
            formula=(f"P({hidden}, case) ∝ ", self.product),
        )

    def e_step(self) -> Iterator[Step]:
        hidden = self.hidden
        for index, kind in enumerate(self.kinds[:_WORKED_CASES]):
            grid, products = self._products(self.thetas[0], index)
            q = [Number(v, [[p]], products) for v, p in zip(self.q[index], products, strict=True)]
            grids = [
                grid._replace(rows=[*grid.rows, [f"q({hidden})", *q]], stressed=[len(grid.rows)])
            ]
            yield Step(
                "e-step",
                f"E-step: case {index + 1}",
                f"Under the guess, this case has {hidden} = {self.states[0]} with probability "
                f"{q[0]}: multiply its entry of each table, and divide by the sum of the products.",
                self._scene(kind),
                written(grids),
                ask(
                    f"In case {index + 1}, what is q({hidden} = {self.states[0]})?",
                    q[0],
                    grids,
                    (products[0].value, "That isn’t normalised."),
                ),
                formula=(f"q({hidden}) = P({hidden} | case) ∝ ", self.product),
            )

    def m_step(self) -> Iterator[Step]:
        for name in self.learned[:_SHOWN_TABLES]:
            node, (first, *_) = self.network[name], self.kinds
            given = [parent for parent in node.parents if parent != self.hidden]
            entries = [e for e in np.ndindex(node.cpd.shape[:-1]) if self._agrees(name, e, first)]
            cases, weights = self._weights(name, given)
            counts = [
                [
                    Number(count, weights.get(self._own(name, (*entry, state)), ()))
                    for state, count in enumerate(self.expected[name][entry])
                ]
                for entry in entries
            ]
            tally = self._table(name, "Expected counts N", entries, counts)
            scene, family = self._scene(current=name), with_commas([name, *node.parents])
            cell = self._assigned(self._cell(name, (*entries[0], 0)))
            yield Step(
                "m-step",
                f"Expected counts for {name}",
                f"Each case is shared among the states of {self.hidden} by its q, and the shares "
                f"that agree with a cell are added up: {counts[0][0]} have {cell}.",
                scene,
                written(grids := [cases, tally._replace(place=Place.BELOW)]),
                ask(f"What is the expected count of {cell}?", counts[0][0], grids),
                formula=(f"N({family}) = ", summed("cases that agree", f"n · q({self.hidden})")),
            )
            old, new = ([list(each[name][e]) for e in entries] for each in self.thetas[:2])
            new = [
                [replace(p, terms=[[n]], divisor=row) for p, n in zip(own, row, strict=True)]
                for own, row in zip(new, counts, strict=True)
            ]
            theta = self._theta(name)
            grids = [
                tally,
                self._table(name, f"New {theta}", entries, new),
                self._table(name, "The guess that it replaces", entries, old),
            ]
            more = len(self.learned) - _SHOWN_TABLES
            likewise = f", and likewise for {counted(max(more, 0), 'more table')}"
            is_last = more > 0 and name == self.learned[_SHOWN_TABLES - 1]
            yield Step(
                "m-step",
                f"M-step: the table of {name}",
                "The expected counts are used as if they had been observed: each is divided by "
                f"its row’s sum{likewise * is_last}.",
                scene,
                written(grids),
                ask(
                    f"What is the new entry for {cell}?",
                    new[0][0],
                    grids,
                    (
                        counts[0][0].value / CASES,
                        "That divides by all the cases, not by the row’s.",
                    ),
                ),
                formula=(f"{theta} = N({family}) / ", summed(name, f"N({family})")),
            )

    def climb(self) -> Iterator[Step]:
        scene, last = self._scene(), len(self.curve) - 1
        formula = equations(
            ("ℓ", summed("cases", "n · ln p")), ("p", (Operator("Σ", self.hidden), self.product))
        )
        grids, (start, once, end, true) = zip(*map(self._likelihood, range(4)), strict=True)

        def step(title: str, sentence: str, which: int) -> Step:
            thetas = self.thetas[which]
            given = self._tables(thetas, "{}")
            if any(grid.note for grid in given):
                # Only a part of the tables fits, so show the part that makes the first p.
                given = [self._products(thetas, 0)[0]]
            tables = written([*given, grids[which]])
            return Step("climb", title, sentence, scene, tables, formula=formula)

        rest = ", but for a constant from the other tables" * (
            len(self.network) > len(self.learned)
        )
        yield step("How well the guess fits", f"ℓ = {start} is its log-likelihood{rest}.", 0)
        yield replace(
            step("After one iteration", f"The new tables take ℓ from {start} to {once}.", 1),
            question=question("Can an iteration of EM lower ℓ?", ["Never"], ["Yes, at times"]),
        )
        marks = sorted({0, 1, last, *(i for i in (2, 5) if i < last)})
        row: Row = ["ℓ", *(Number(self.curve[i], decimals=2) for i in marks)]
        curves = [
            Curve("EM", range(last + 1), self.curve),
            Curve("Your tables", [0, last], [true.value] * 2, REFERENCE, dashed=True),
        ]
        why = "ℓ has all but stopped moving" if self.run.converged else "that is the limit here"
        yield Step(
            "climb",
            "The log-likelihood climbs",
            f"The E-step and the M-step take turns, and ℓ never falls; EM stops after "
            f"{counted(last, 'iteration')}, since {why}.",
            scene,
            written([Grid("", ["Iteration", *map(str, marks)], [row], place=Place.BELOW)]),
            formula=(Script("ℓ", "t+1"), " ≥ ", Script("ℓ", "t")),
            plots=[Plot("", curves, Axis("Iteration", whole=True), Axis("ℓ"), points=True)],
        )
        yield step("Where EM stops", f"EM’s last tables give ℓ = {end}.", 2)
        yield step("Your own tables", f"The tables that drew the cases give ℓ = {true}.", 3)
        gap = difference(end, true, 2)
        side = (
            "above your tables, as it fits the luck of these very cases"
            if gap.value > 0
            else "below your tables, as it has stalled or is on a lower peak"
        )
        ends = (
            f"ends {Number(abs(gap.value), decimals=2)} {side}"
            if abs(gap.value) > 0.005
            else "fits as well as your tables"
        )
        pairs = zip(
            *(self._tables(self.thetas[i], t) for i, t in ((2, "EM’s {}"), (3, "Your {}"))),
            strict=True,
        )
        compared = [grid for pair in list(pairs)[len(self.states) > 2 : 2] for grid in pair]
        scores = Grid("", ["EM’s ℓ", "Your ℓ", "Difference"], [[end, true, gap]], 0, [0])
        yield Step(
            "climb",
            "A good fit need not be your tables",
            f"EM {ends}; yet it need not recover them, since no case shows {self.hidden}: its "
            "states can be swapped, and quite other tables may fit as well.",
            scene,
            written([*compared[::2], *compared[1::2], scores._replace(place=Place.BELOW)]),
            question(
                "With ever more cases, must EM find your tables?", ["No"], ["Yes, in the limit"]
            ),
            formula=(Script("ℓ", "EM"), " − ", Script("ℓ", "yours"), f" = {gap}"),
        )

    @property
    def _aside(self) -> str:
        return ", without what you have entered," * bool(self.material.known)

    def _scene(self, kind: Mapping[str, int] | None = None, current: str = "") -> Scene:
        index = self.network.index
        marks = marked((index[name] for name in (self.hidden, *self.seen)), Mark.INVOLVED)
        tags = {index[n]: f"= {self._labels(kind, [n])[0]}" for n in self.seen if kind}
        return Scene(
            arc_links(self.material.arcs),
            marks | {index[current or self.hidden]: Mark.CURRENT},
            findings=tags | {index[self.hidden]: "hidden"},
        )

    def _labels(self, kind: Mapping[str, int], names: Sequence[str]) -> list[str]:
        return [self.network[name].states[kind[name]] for name in names]

    def _cell(self, name: str, entry: Sequence[int]) -> dict[str, int]:
        return dict(zip([*self.network[name].parents, name], entry, strict=False))

    def _agrees(self, name: str, entry: Sequence[int], kind: Mapping[str, int]) -> bool:
        return all(kind[n] in (state, -1) for n, state in self._cell(name, entry).items())

    def _own(self, name: str, entry: Sequence[int]) -> tuple[int, int]:
        """The states that an entry of a node's table gives the node and the hidden one."""
        return entry[-1], self._cell(name, entry)[self.hidden]

    def _assigned(self, cell: Mapping[str, int]) -> str:
        return listed(f"{n} = {self.network[n].states[state]}" for n, state in cell.items())

    def _theta(self, name: str, kind: Mapping[str, int] | None = None) -> str:
        own, *parents = (
            self._assigned({n: kind[n]}) if kind and n != self.hidden else n
            for n in (name, *self.network[name].parents)
        )
        given = "…" if kind and parents[1:] else with_commas(parents)
        return f"θ({own} | {given})" if parents else f"θ({own})"

    def _factors(self, thetas: Thetas, kind: Mapping[str, int]) -> list[list[Number]]:
        """For each hidden state, the case's entry of each table."""
        families = {name: (*self.network[name].parents, name) for name in self.learned}
        cases = ({**kind, self.hidden: state} for state in range(len(self.states)))
        return [
            [thetas[n][*(case[m] for m in own)] for n, own in families.items()] for case in cases
        ]

    def _products(self, thetas: Thetas, index: int) -> tuple[Grid, list[Number]]:
        columns = self._factors(thetas, kind := self.kinds[index])
        products: list[Number] = [Probability(total([each]).value, [each]) for each in columns]
        factors = zip(self.learned, zip(*columns, strict=True), strict=True)
        rows: list[Row] = [[self._theta(name, kind), *row] for name, row in factors]
        rows.append(["Product", *products])
        return Grid(f"Case {index + 1}", [self.hidden, *self.states], rows), products

    def _table(
        self, name: str, title: str, entries: Sequence[Sequence[int]], rows: Sequence[list[Number]]
    ) -> Grid:
        """Some rows of a table over a node's family. The note has the states that they share."""
        node, cells = self.network[name], [self._cell(name, entry) for entry in entries]
        head = [p for p in node.parents if len({cell[p] for cell in cells}) > 1]
        shared = self._assigned({p: cells[0][p] for p in node.parents if p not in head})
        labelled: list[Row] = [
            [*self._labels(cell, head), *row] for cell, row in zip(cells, rows, strict=True)
        ]
        return Grid(
            title, [*head, *node.states], labelled, len(head), note=shared and f"For {shared}."
        )

    def _tables(self, thetas: Thetas, title: str) -> list[Grid]:
        """The first few tables. Of a long one, the rows that the commonest case uses."""
        grids = []
        for name in self.learned[:_SHOWN_TABLES]:
            entries = list(np.ndindex(thetas[name].shape[:-1]))
            if len(entries) > _SHOWN_ROWS:
                entries = [entry for entry in entries if self._agrees(name, entry, self.kinds[0])]
            rows = [list(thetas[name][entry]) for entry in entries]
            grids.append(self._table(name, title.format(self._theta(name)), entries, rows))
        if more := len(self.learned) - len(grids):
            note = f"{grids[-1].note} Not shown: {counted(more, 'more table')}."
            grids[-1] = grids[-1]._replace(note=note.strip())
        return grids

    def _weights(
        self, name: str, given: Sequence[str]
    ) -> tuple[Grid, dict[tuple[int, int], list[list[Number]]]]:
        """The cases that agree with the commonest on `given`, and each count's terms n × q."""
        first, own = self.kinds[0], [name] * (name != self.hidden)
        cases = [i for i, kind in enumerate(self.kinds) if all(kind[n] == first[n] for n in given)]
        groups = [[i for i in cases if self.kinds[i][name] == s] for s in range(-1, _MOST_STATES)]
        groups = [group for group in groups if group]
        rows: list[Row] = []
        terms: dict[tuple[int, int], list[list[Number]]] = {}
        for group in groups:
            shown, rest = split_rows(group, max(_LISTED_CASES // len(groups), 2))
            for part in filter(None, [*([i] for i in shown), rest]):
                kind, n = self.kinds[part[0]], Number(self.counts[part].sum())
                q = [Number(mean) for mean in self.counts[part] @ self.q[part] / n.value]
                label = f"{len(part)} more" if part[1:] else str(part[0] + 1)
                rows.append([label, *self._labels(kind, own), n, *q])
                for state, share in enumerate(q):
                    terms.setdefault((kind[name] if own else state, state), []).append([n, share])
        shared = self._assigned({name: first[name] for name in given})
        headings: list[Term] = ["Case", *own, "n", *(f"q({state})" for state in self.states)]
        note = "Where cases share a row, q is their mean, weighted by n." * (len(rows) < len(cases))
        title = f"The cases with {shared}" if given else "The cases after the E-step"
        return Grid(title, headings, rows, 1 + len(own), note=note), terms

    def _likelihood(self, which: int) -> tuple[Grid, Number]:
        logs, (shown, rest) = self.logs[which], split_rows(range(len(self.kinds)), _LISTED_CASES)
        rows: list[list[Any]] = []
        for i in shown:
            p = Number(math.exp(logs[i]), self._factors(self.thetas[which], self.kinds[i]))
            label = [str(i + 1), *self._labels(self.kinds[i], self.seen)]
            term = Number(self.counts[i] * logs[i], inputs=[self.n[i], p], decimals=2)
            rows.append([", ".join(label[1:]) if len(label) < 4 else label[0], self.n[i], p, term])
        if rest:
            term = Number(self.counts[rest] @ logs[rest], decimals=2)
            rows.append([f"{len(rest)} more", Number(self.counts[rest].sum()), "", term])
        whole = replace(total([row[-1]] for row in rows), decimals=2)
        headings = [", ".join(self.seen) if len(self.seen) < 3 else "Case", "n", "p", "n · ln p"]
        rows.append(["ℓ", "", "", whole])
        return Grid("Log-likelihood", headings, rows, 1, [len(rows) - 1], place=Place.RIGHT), whole
