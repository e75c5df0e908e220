"""Forward and rejection sampling, likelihood weighting and Gibbs sampling, sample by sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    ListedChapter,
    Maker,
    arc_links,
)
from bneditor.teaching.choices import Choices
from bneditor.teaching.lessons.approximation import Problem, can_approximate
from bneditor.teaching.lessons.sampler import COUNTS, MOST_COLUMNS, ONE_BY_ONE, Sampler, Samples
from bneditor.teaching.material import Material
from bneditor.teaching.methods.gibbs import Gibbs
from bneditor.teaching.notation import Fraction, Operator, Script, Term, summed, times
from bneditor.teaching.steps import Scene, Step, Table, question
from bneditor.teaching.tables import MOST_ROWS
from bneditor.teaching.worksheet import Grid, Number, ask
from bneditor.text import counted, listed, utility_text

fits = can_approximate


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    problem, seed = Problem(material, choices), abs(choices.seed)
    rejection = Rejection(problem, seed)
    weighting = Weighting(problem, seed, [rejection])
    gibbs = GibbsSampling(problem, seed, [rejection, weighting])
    return [
        ListedChapter(material, each.stage, each.plan(), problem.asked, each.warning)
        for each in (Forward(problem, seed), rejection, weighting, gibbs)
    ]


class Forward(Sampler):
    stage, name = "forward", "Forward sampling"

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self.findings, self.warning = {}, ""

    def plan(self) -> list[Maker]:
        nodes = [partial(self._node, variable) for variable in self._in_detail(self.order)]
        return [self._introduce, *nodes, *self._samples_and_bulk(np.ones(ONE_BY_ONE))]

    @cached_property
    def _drawn(self) -> Samples:
        return self._draw(weighted=False)

    @cached_property
    def _exact(self) -> Floats:
        network = self.material.network
        beliefs = Engine(network).query({}, network.interventions)
        return np.array(beliefs.vector(self.problem.asked[0]))

    def _introduce(self, job: Job) -> Step:
        sentence = "Draw each node from its CPT, parents first, by a random number between 0 and 1."
        if self.problem.observations:
            sentence += " The findings play no part until the next stage."
        if len(self.order) > MOST_ROWS:
            sentence += " Only some of the draws get a step here."
        formula = Script("x", "i"), " ~ P(", Script("X", "i"), " | parents(", Script("X", "i"), "))"
        scene = Scene(arc_links(self.material.live_arcs))
        return Step(self.stage, self.name, sentence, scene, formula=formula)

    def _sample(self, shown: Sequence[int], job: Job) -> Step:
        sentence = (
            "Every node is drawn afresh, as its tag shows, and the estimate is the share of the "
            f"samples that have {self._event}."
        )
        return self._tallied(shown, sentence, job)

    def _remark(self, count: int, job: Job) -> str:
        return "A hundred times the samples make the typical error ten times smaller."


class Rejection(Sampler):
    stage, name, tally = "rejection", "Rejection sampling", "Kept"

    def plan(self) -> list[Maker]:
        return self._samples_and_bulk(self._drawn.weights) if self.findings else [self._as_forward]

    @cached_property
    def _forward(self) -> tuple[Samples, Floats, Floats]:
        """The samples, each one's chance of being kept, and the random number that decides."""
        samples, chances = self._draw(weighted=False), np.ones(COUNTS[-1])
        for variable, finding in self.material.evidence.items():
            likelihood = finding.probabilities
            chances *= likelihood[samples.states[variable]] / (likelihood.max() or 1)
        return samples, chances, np.random.default_rng([self.seed, 2]).random(COUNTS[-1])

    @cached_property
    def _drawn(self) -> Samples:
        samples, chances, uniforms = self._forward
        return Samples(samples.states, (uniforms < chances).astype(float))

    @property
    def _formula(self) -> Term:
        return f"{self._goal} ≈ ", Fraction(f"N({self._event}, e)", "N(e)")

    def _sample(self, shown: Sequence[int], job: Job) -> Step:
        material, number, (samples, chances, uniforms) = self.material, shown[-1], self._forward
        states, kept = samples.states[:, number], bool(self._drawn.weights[number])
        fitting = {v: each.values[states[v]] for v, each in material.evidence.items()}
        against = [v for v, log in fitting.items() if log < material.evidence[v].values.max()]
        drawn = listed((material.assignment(v, states[v]) for v in against), 3)
        if 0 < chances[number] < 1:
            sentence = (
                f"With {drawn}, its likelihood is {utility_text(chances[number])} of the largest, "
                f"and that is its chance of being kept. The random number is "
                f"{utility_text(uniforms[number])}, so it is {'kept' if kept else 'rejected'}."
            )
        elif kept:
            sentence = "This forward sample agrees with the findings e, so it is kept."
        else:
            sentence = f"This forward sample has {drawn}, against the findings, so it is rejected."
        if number >= ONE_BY_ONE:
            sentence = f"All the samples before it were rejected. {sentence}"
        step = self._tallied(shown, sentence, job, list(self.findings))
        if step.question or 0 < chances[number] < 1 or len(fitting) > MOST_COLUMNS:
            return step
        listing = step.tables[0]
        bare = replace(listing, headings=listing.headings[:-1], rows=[r[:-1] for r in listing.rows])
        answers = ["Kept", "Rejected"]
        asked = question(f"Is sample {number + 1} kept?", [answers[not kept]], answers)
        return replace(step, question=asked and replace(asked, tables=[bare]))

    def _remark(self, count: int, job: Job) -> str:
        wasted = count - int(self._drawn.weights[:count].sum())
        return f"Of the {count:,} samples, {wasted:,} had to be thrown away."


class Weighting(Sampler):
    stage, name, tally = "weighting", "Likelihood weighting", "Weight"

    def plan(self) -> list[Maker]:
        if not self.findings:
            return [self._as_forward]
        nodes = [partial(self._node, variable) for variable in self._in_detail(self.order)]
        return [*nodes, *self._samples_and_bulk(self._drawn.weights)]

    @cached_property
    def _drawn(self) -> Samples:
        return self._draw(weighted=True)

    @property
    def _formula(self) -> Term:
        return f"{self._goal} ≈ ", summed(self._event, "w"), " / ", summed("all", "w")

    def _sample(self, shown: Sequence[int], job: Job) -> Step:
        material, number = self.material, shown[-1]
        states, factors = self._drawn.states[:, number].tolist(), {}
        for variable, finding in material.evidence.items():
            held = {v: states[v] for v in material.scopes[variable] if v != variable}
            hard = {variable: states[variable]} if variable in material.observed else {}
            name = material.table_name(variable, held | hard)
            factor = material.table(variable).reduce(held) * finding
            factors[name if hard else f"Σ {name} · e"] = np.exp(factor.log_total)
        if len(factors) > 6:
            rest = [factors.pop(name) for name in list(factors)[5:]]
            factors[f"The other {len(rest)} findings"] = np.prod(rest)
        rows = [(name, Number(factor)) for name, factor in factors.items()]
        weight = Number(self._drawn.weights[number], [[factor for _, factor in rows]])
        sentence = f"The weight w is the probability of the findings given their parents: {weight}."
        if number >= ONE_BY_ONE:
            sentence = f"All the samples before it have weight 0. {sentence}"
        grids = [Grid(f"The weight of sample {number + 1:,}", ["Finding", "Factor"], rows)]
        step = self._tallied(shown, sentence, job, (), weight, grids)
        slip = sum(factors.values()), "The factors are multiplied, not added."
        asked = ask(f"What is the weight of sample {number + 1:,}?", weight, grids, slip)
        return replace(step, question=step.question or (asked if rows[1:] else None))

    def _remark(self, count: int, job: Job) -> str:
        if lost := count - np.count_nonzero(self._drawn.weights[:count]):
            return f"No sample is rejected, but the weight of {lost:,} is 0."
        return "No sample is thrown away."


class GibbsSampling(Sampler):
    stage, name, noun, tally = "gibbs", "Gibbs sampling", "sweep", "Sweeps"

    def plan(self) -> list[Maker]:
        if self._chain is None or not self._chain.free:
            return [self._introduce]
        turns = [partial(self._turn, self._chain, v) for v in self._in_detail(self._chain.free)]
        return [self._introduce, *turns, *self._samples_and_bulk(np.ones(ONE_BY_ONE))]

    @cached_property
    def _chain(self) -> Gibbs | None:
        states, weights = self.rivals[-1].samples(COUNTS[-1], Job())
        possible = np.flatnonzero(weights)
        start = states[:, possible[0]].tolist() if possible.size else None
        return Gibbs(self.material, start, self.seed) if start else None

    @cached_property
    def _drawn(self) -> Samples:
        return Samples(np.empty((0, 0), int), np.empty(0))

    def samples(self, count: int, job: Job) -> Samples:
        if self._chain and len(self._drawn.weights) < count:
            self._drawn = Samples(self._chain.run(count, job), np.ones(count))
        return self._drawn

    def _introduce(self, job: Job) -> Step:
        start = dict(enumerate(self._chain.start)) if self._chain else {}
        sentence = (
            "Start from any sample that fits the findings. A sweep draws each unknown node anew, "
            "given its Markov blanket: its parents, its children and their other parents."
        )
        if self._chain is None:
            sentence = (
                NO_BELIEFS
                if self.material.clash
                else f"The chain can’t start: none of {COUNTS[-1]:,} samples fits the findings."
            )
        elif not self._chain.free:
            sentence = "The state of every node is known, so there is nothing to draw."
        formula = (
            "P(x | blanket) ∝ P(x | parents) · ",
            Operator("Π", "children y"),
            "P(y | parents)",
        )
        scene = self._scene(start, self.query, ())
        return Step(self.stage, self.name, sentence, scene, formula=formula)

    def _turn(self, chain: Gibbs, variable: int, job: Job) -> Step:
        """Draw one variable anew in the first sweep."""
        material, name, turn = (
            self.material,
            self.material.names[variable],
            chain.free.index(variable),
        )
        after, states = self.samples(1, job).states[:, 0].tolist(), chain.start.copy()
        for each in chain.free[: turn + 1]:
            states[each] = after[each]
        held = {v: states[v] for v in chain.blanket(variable)}
        names = [material.table_name(each, held) for each in chain.tables_of(variable)]
        factors = chain.factors(variable, states)
        names += [f"the finding on {name}"] * (len(factors) - len(names))
        symbols = [Script("f", str(number + 1)) for number in range(len(factors))]
        step = self._spin(
            f"Sweep 1: draw {name} anew",
            f"{name}, given its Markov blanket",
            variable,
            {f: factor.probabilities for f, factor in zip(symbols, factors, strict=True)},
            chain.uniforms(1)[0, turn],
            states[variable],
            self._scene(dict(enumerate(states)), variable, list(held)),
        )
        rows = [[f"f{number}", each] for number, each in enumerate(names, 1)]
        key = Table("The factors", ["", "From the CPTs"], rows, labels=2)
        formula = f"P({name} | blanket) ∝ ", times(symbols)
        return replace(step, tables=[*step.tables, key], formula=formula)

    def _sample(self, shown: Sequence[int], job: Job) -> Step:
        assert self._chain
        states = self.samples(ONE_BY_ONE, job).states
        before = states[:, shown[-2]] if shown[1:] else self._chain.start
        changed = np.flatnonzero(states[:, shown[-1]] != before).tolist()
        sentence = (
            f"This sweep changed {counted(len(changed), 'node')}"
            f"{(changed and ': ' + listed((self.material.names[v] for v in changed), 5)) or ''}. "
            "Changed or not, the states after each sweep count as one sample."
        )
        return self._tallied(shown, sentence, job)

    def _remark(self, count: int, job: Job) -> str:
        assert self._chain
        material, start = self.material, self._chain.start
        tables = {v: material.table(v).values for v in self.order if v not in material.forced}
        for node, posterior in enumerate(self.problem.posteriors):
            determined = node in tables and ((tables[node] > -np.inf).sum(axis=-1) == 1).all()
            if determined and np.count_nonzero(posterior) > 1:
                return (
                    f"The chain can’t mix: {material.names[node]} is a function of its parents, "
                    "so a chain that changes one node at a time is stuck for ever with "
                    f"{material.assignment(node, start[node])}."
                )
        if zeros := [v for v, table in tables.items() if table.min() == -np.inf]:
            return (
                f"Zeros in the CPT of {material.names[zeros[0]]} mean that the "
                "chain isn’t sure to reach every possible sample."
            )
        return "No CPT has a zero, so it converges, though each sweep depends on the last."
