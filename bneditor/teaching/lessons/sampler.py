"""What the stages of the lesson on sampling share: draws, tallies and convergence plots."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.analysis.plots import REFERENCE, Axis, Curve, Plot
from bneditor.arrays import Floats
from bneditor.inference.likelihood_weighting import draw
from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    Maker,
    arc_links,
    marked,
    node_findings,
)
from bneditor.teaching.lessons.approximation import Problem
from bneditor.teaching.notation import Fraction, Term
from bneditor.teaching.steps import Mark, Scene, Step, Table, question
from bneditor.teaching.tables import MOST_ROWS
from bneditor.teaching.worksheet import Grid, Number, Row, ask, distance, quotient, total, written
from bneditor.text import utility_text

COUNTS = (100, 1000, 10_000)
ONE_BY_ONE = 5
MOST_COLUMNS = 3


class Samples(NamedTuple):
    states: NDArray[np.integer]
    """By variable and sample."""
    weights: Floats


class Sampler(ABC):
    """Every method gives weighted samples, and estimates a probability by a share of the weight."""

    stage: str
    name: str
    noun, tally = "sample", "Samples"

    def __init__(self, problem: Problem, seed: int, rivals: Sequence["Sampler"] = ()) -> None:
        self.problem, self.seed, self.rivals = problem, seed, rivals
        self.material, self.query = problem.material, problem.query
        self.order: list[int] = problem.factors.ancestral_order.tolist()
        self.findings: Mapping[int, object] = problem.observations
        self.warning = self.material.clash

    @abstractmethod
    def plan(self) -> list[Maker]: ...

    def samples(self, count: int, job: Job) -> Samples:
        """At least the first `count` samples."""
        return self._drawn

    @cached_property
    @abstractmethod
    def _drawn(self) -> Samples: ...

    @abstractmethod
    def _sample(self, shown: Sequence[int], job: Job) -> Step:
        """The step of the last of the samples that are `shown`."""

    @cached_property
    def _exact(self) -> Floats | None:
        return None if self.material.clash else self.problem.posteriors[self.query]

    @cached_property
    def _state(self) -> int:
        """The one whose estimate is followed: the least certain."""
        return 0 if self._exact is None else int(abs(self._exact - 0.5).round(9).argmin())

    @property
    def _event(self) -> str:
        return self.material.assignment(self.query, self._state)

    @property
    def _goal(self) -> str:
        return f"P({self._event}{' | e' * bool(self.findings)})"

    @property
    def _formula(self) -> Term:
        return f"{self._goal} ≈ ", Fraction(f"N({self._event})", "N")

    def _draw(self, weighted: bool) -> Samples:
        observations = self.problem.observations if weighted else {}
        random = np.random.default_rng(self.seed)
        states, logs = draw(self.problem.factors, observations, COUNTS[-1], random, Job())
        return Samples(states, np.exp(logs))

    @cached_property
    def _uniforms(self) -> dict[int, float]:
        """The first sample's random numbers. `draw` takes a run of them for each variable."""
        runs = np.random.default_rng(self.seed).random((len(self.order), COUNTS[-1]))
        return dict(zip(self.order, runs[:, 0].tolist(), strict=True))

    def _in_detail(self, variables: Sequence[int]) -> list[int]:
        """Those that get a step each: all of a few, or else the first and those that matter."""
        if len(variables) <= MOST_ROWS:
            return list(variables)
        chosen = {*variables[:5], self.query, *list(self.findings)[:5]}
        return [variable for variable in variables if variable in chosen]

    def _samples_and_bulk(self, weights: Floats) -> list[Maker]:
        shown = list(range(ONE_BY_ONE))
        if weights.any() and not weights[shown].any():
            shown.append(int(np.flatnonzero(weights)[0]))
        one_by_one = [partial(self._sample, shown[: n + 1]) for n in range(len(shown))]
        return [*one_by_one, *(partial(self._bulk, count) for count in COUNTS)]

    def _scene(self, states: Mapping[int, int], current: int, involved: Sequence[int]) -> Scene:
        """Each node that has been drawn is tagged with its state."""
        material = self.material
        marks = marked((v for v in self.order if states and v not in states), Mark.FAINT)
        known = {v: text for v, text in node_findings(material).items() if self._heeds(v)}
        return Scene(
            arc_links(material.live_arcs),
            marks | marked(involved, Mark.INVOLVED) | {current: Mark.CURRENT},
            {v: material.states(v)[state] for v, state in states.items()},
            known,
        )

    def _heeds(self, variable: int) -> bool:
        return variable in self.findings or variable in self.material.forced

    def _as_forward(self, job: Job) -> Step:
        sentence = (
            f"With no findings, {self.name.lower()} is just forward sampling. Enter a finding to "
            "see how they differ."
        )
        scene = self._scene({}, self.query, ())
        return Step(self.stage, self.name, sentence, scene, formula=self._formula)

    def _node(self, variable: int, job: Job) -> Step:
        """Draw one variable of the first sample."""
        material, name = self.material, self.material.names[variable]
        before = self.order[: self.order.index(variable)]
        states = {each: int(self._drawn.states[each, 0]) for each in before}
        table = material.table(variable)
        parents, row = table.scope[:-1], table.reduce(states).probabilities
        given = material.table_name(variable, states)
        columns: dict[Term, Floats] = {"P": row}
        if variable in self.findings:
            columns["Finding"] = material.evidence[variable].probabilities
        state = int(self._drawn.states[variable, 0])
        scene = self._scene(states | {variable: state}, variable, parents)
        title = f"Sample 1: draw {name}"
        if variable in material.forced:
            return Step(self.stage, title, f"{given} sets its state, whatever is drawn.", scene)
        if variable in self.findings and variable in material.observed:
            rows = list(zip(material.states(variable), map(utility_text, row), strict=True))
            return Step(
                self.stage,
                f"Sample 1: set {name}",
                f"{name} is not drawn but set to its finding, and the sample’s weight, which "
                f"starts at 1, is multiplied by that state’s probability, {rows[state][1]}.",
                scene,
                [Table(given, [name, "P"], rows, stressed=frozenset([state]))],
                formula=f"w ← w · {material.table_name(variable, states | {variable: state})}",
            )
        if not np.prod(list(columns.values()), axis=0).any():
            sentence = f"{given} is 0 for all that its finding allows, so the weight becomes 0."
            return Step(self.stage, title, sentence, scene)
        step = self._spin(title, given, variable, columns, self._uniforms[variable], state, scene)
        if variable in self.findings:
            more = f" The weight is multiplied by the sum, {step.tables[1].rows[0][0]}."
            return replace(step, sentence=step.sentence + more, formula=f"{name} ~ {given} · e")
        return replace(step, formula=f"{name} ~ {given}")

    def _spin(
        self,
        title: str,
        caption: str,
        variable: int,
        columns: Mapping[Term, Floats],
        uniform: float,
        state: int,
        scene: Scene,
    ) -> Step:
        """Draw a state in proportion to the product of some columns, by a random number."""
        names, name = self.material.states(variable), self.material.names[variable]
        shown = {heading: [*map(Number, column)] for heading, column in columns.items()}
        (shares, *others), sums = shown.values(), []
        if others:
            products = [total([row]) for row in zip(shares, *others, strict=True)]
            whole = total([each] for each in products)
            shares = [quotient(each, whole) for each in products]
            shown |= {"Product": products, "Share": shares}
            sums = [Grid("Products", ["Sum"], [[whole]], 0)]
        totals = [total([share] for share in shares[: n + 1]) for n in range(len(names))]
        rows = [*zip(names, *shown.values(), totals, strict=True)]
        table, *rest = written([Grid(caption, [name, *shown, "Running total"], rows), *sums])
        u, lower = Number(uniform), totals[state - 1] if state else 0
        asked = question(
            f"The random number is {u}. Which state of {name} does it draw?", [names[state]], names
        )
        hidden = replace(scene, scores={})
        return Step(
            self.stage,
            title,
            f"The random number {u} lies between the running totals {lower} and "
            f"{totals[state]}, so it draws {self.material.assignment(variable, state)}.",
            scene,
            [replace(table, stressed=frozenset([state])), *rest],
            asked and replace(asked, tables=[table, *rest], scene=hidden),
        )

    def _tallied(
        self,
        shown: Sequence[int],
        sentence: str,
        job: Job,
        more: Sequence[int] = (),
        weight: Number | None = None,
        working: Sequence[Grid] = (),
    ) -> Step:
        """A step that lists the samples so far, and the estimate that they give.

        `working` holds the numbers that make `weight`, which is that of the last sample.
        """
        material, (states, weights) = self.material, self.samples(shown[-1] + 1, job)
        variables = list(dict.fromkeys([self.query, *more]))[: MOST_COLUMNS + 1]
        counts = [*map(Number, weights[shown[:-1]]), weight or Number(weights[shown[-1]])]
        rows: list[Row] = [
            [f"{n + 1:,}", *(material.states(v)[states[v, n]] for v in variables), count]
            for n, count in zip(shown, counts, strict=True)
        ]
        headings = [self.noun.capitalize(), *(material.names[v] for v in variables)]
        headings.append("w" if weight else "Counts")
        so_far = Grid(f"The {self.noun}s so far", headings, rows, len(variables) + 1)
        hits = states[self.query, shown] == self._state
        part, whole = (total([n] for n in each) for each in (compress(counts, hits), counts))
        estimate, asked = quotient(part, whole) if whole.value else None, None
        if estimate and len(shown) >= ONE_BY_ONE:
            prompt = f"What do these {self.noun}s give as the estimate of {self._goal}?"
            slip = hits.mean(), "That counts every sample alike."
            asked = ask(prompt, estimate, [so_far], slip)
        sums: list[Row] = [[f"With {self._event}", part], ["In all", whole]]
        tally = Grid(self._goal, ["", self.tally], [*sums, ["Estimate", estimate or "none yet"]])
        return Step(
            self.stage,
            f"{self.noun.capitalize()} {shown[-1] + 1:,}",
            sentence,
            self._scene(dict(enumerate(states[:, shown[-1]].tolist())), self.query, more),
            written([so_far._replace(stressed=[len(shown) - 1]), tally, *working]),
            asked,
            formula=self._formula,
        )

    def _bulk(self, count: int, job: Job) -> Step:
        material, exact, (states, weights) = self.material, self._exact, self.samples(count, job)
        names, title = material.states(self.query), f"{count:,} {self.noun}s"
        sums = np.bincount(states[self.query, :count], weights[:count], len(names))
        scene = self._scene({}, self.query, ())
        if exact is None or not sums.any():
            sentence = f"None of the {title} fits the findings, so there is no estimate: " + (
                "the findings are impossible, and none ever will."
                if exact is None
                else "the findings are possible, but too rare to be hit in so few."
            )
            return Step(self.stage, title, sentence, scene, formula=self._formula)
        parts, answers = [*map(Number, sums)], [*map(Number, exact)]
        whole = total([part] for part in parts)
        shares = [quotient(part, whole) for part in parts]
        rows = [*zip(names, parts, shares, answers, map(distance, shares, answers), strict=True)]
        grid = Grid(
            f"{self.name}, {title}",
            [material.names[self.query], self.tally, "Estimate", "Exact", "Distance"],
            [*rows, ["In all", whole, "", "", ""]],
            stressed=[self._state],
        )
        _, _, estimate, answer, gap = rows[self._state]
        sentence = (
            f"The estimate of {self._goal} is {estimate}, which is {gap} from the engine’s "
            f"exact {answer}. {self._remark(count, job)}"
        )
        tables, plots = written([grid]), [self._plot(count, answer.value, job)]
        return Step(self.stage, title, sentence, scene, tables, formula=self._formula, plots=plots)

    @abstractmethod
    def _remark(self, count: int, job: Job) -> str: ...

    def _plot(self, count: int, exact: float, job: Job) -> Plot:
        """The estimate as it grows. At the end, the earlier methods are beside it."""
        counts, curves = np.unique(np.geomspace(10, count, 150).round().astype(int)), []
        for each in [self, *self.rivals] if count == COUNTS[-1] and self.findings else [self]:
            states, weights = each.samples(count, job)
            hits = weights * (states[self.query] == self._state)
            part, whole = hits.cumsum()[counts - 1], weights.cumsum()[counts - 1]
            if (some := whole > 0).any():
                xs, ys = np.log10(counts[some]), part[some] / whole[some]
                curves.append(Curve(each.name, xs, ys, len(each.rivals)))
        span = 1.0, float(np.log10(count))
        curves.append(Curve("Exact", span, [exact] * 2, REFERENCE, dashed=True))
        ticks = [(float(np.log10(n)), f"{n:,}") for n in (10, *COUNTS) if n <= count]
        return Plot(self._goal, curves, Axis("Samples drawn", span, ticks=ticks))
