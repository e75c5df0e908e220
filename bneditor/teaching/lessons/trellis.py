"""Forward-backward and Viterbi on a trellis (Rabiner, 1989), for a network with time.

The hidden state is the joint state of all nodes but the sensors: those that have no children, and
parents only in their own step. The engine's kernel never builds a trellis, so this one is worked
out here, in logs, and then compared with the engine's answer.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from frozendict import frozendict

from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.arrays import Floats
from bneditor.errors import Error
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.factor import Factor, LogFactor
from bneditor.model.findings import describe_finding, forced_state, likelihoods
from bneditor.model.network import Network
from bneditor.model.unrolling import name_at, unroll
from bneditor.teaching.chapters.chapter import Chapter, ListedChapter, Maker, arc_links, marked
from bneditor.teaching.choices import Choices
from bneditor.teaching.material import Material
from bneditor.teaching.notation import Operator, Script, Term, equations, times
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Link, Mark, Scene, Step, Table, Vertex
from bneditor.teaching.tables import number_text
from bneditor.teaching.worksheet import Grid, Number, Row, ask, total, written
from bneditor.text import listed

MOST_STATES = 8
MOST_NODES = 6
MOST_STEPS = 40
_WITHOUT_FINDINGS = 5
_IN_SIGHT = 4

logsumexp = np.logaddexp.reduce


@dataclass(frozen=True, eq=False)
class _Logged(Number):
    """A probability that may be too small for a float."""

    log: float = 0.0

    def __str__(self) -> str:
        return number_text(self.log)


Terms = Sequence[Sequence[Number]]
Column = tuple[Term, Sequence[_Logged]]


def fits(material: Material) -> bool:
    model = material.model
    return (
        {lag for _, _, lag in model.temporal_arcs} == {1}
        and not (model.unrepeated or model.decisions or model.utilities)
        and len(model) <= MOST_NODES
        and not any(cpd.is_computed for node in model.nodes for cpd in node.cpds)
        and math.prod(len(model[name].states) for name in _hidden(model)) <= MOST_STATES
        and _steps(model) <= MOST_STEPS
        and not material.obstacle(material.cliques)
    )


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    trellis = Trellis(material.model, job)
    stages = Transitions(trellis), Filtering(trellis), Smoothing(trellis), Viterbi(trellis)
    if not trellis.failure:
        return [ListedChapter(material, each.stage, each.plan()) for each in stages]
    sentence = "There are no numbers to put on the trellis until this is put right."
    scene = Scene(arc_links(material.arcs))
    steps = (Step(s.stage, "No beliefs", sentence, scene, warning=trellis.failure) for s in stages)
    return [ListedChapter(material, step.stage, [step]) for step in steps]


def _hidden(model: Network) -> list[str]:
    linked = {name for arc in model.temporal_arcs for name in arc[:2]}
    return [name for name in model if name in linked or model.children[name]]


def _steps(model: Network) -> int:
    """The trellis ends at the last finding."""
    tracks = model.entered.tracks.values()
    return min(max(*map(len, tracks), 2) if tracks else _WITHOUT_FINDINGS, model.steps)


class Trellis:
    """Its arrays hold logs, by step and state."""

    def __init__(self, model: Network, job: Job) -> None:
        self.model, self.hidden, self.steps = model, _hidden(model), _steps(model)
        self._sizes = {name: len(model[name].states) for name in self.hidden}
        self.joint = list(itertools.product(*(model[name].states for name in self.hidden)))
        self.symbols = [f"s{n + 1}" if own[1:] else own[0] for n, own in enumerate(self.joint)]
        self.failure = ""
        try:
            self.beliefs = Engine(model).over_time(model.entered, job=job)
            list(map(self.beliefs.smoothed, model))
        except Error as error:
            self.failure = str(error)
            return
        self.start, self.moves = self.transitions(self.hidden)
        self.findings = list(map(self._findings, range(self.steps)))
        fit = [sum(each.values(), np.zeros(len(self.joint))) for each in self.findings]
        self.predicted, self.alpha, self.delta = [self.start], list[Floats](), [self.start + fit[0]]
        for step in range(self.steps):
            whole = self.predicted[step] + fit[step]
            self.alpha.append(whole - logsumexp(whole))
            self.predicted.append(logsumexp(self.alpha[step][:, None] + self.moves, axis=0))
        self.beta, self.pointers = [np.zeros(len(self.joint))], [np.zeros(len(self.joint), int)]
        for step in range(1, self.steps):
            self.beta.insert(0, logsumexp(self.moves + fit[-step] + self.beta[0], axis=1))
            ways = self.delta[-1][:, None] + self.moves
            self.pointers.append(ways.argmax(axis=0))
            self.delta.append(ways.max(axis=0) + fit[step])
        self.gamma = [a + b - logsumexp(a + b) for a, b in zip(self.alpha, self.beta, strict=True)]

    def transitions(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """The product of some nodes' tables at step 0, and from each state to the next."""
        before = {self.model[n].variable.lagged(1).name: size for n, size in self._sizes.items()}
        start = LogFactor.product((self._table(name, 0) for name in names), self._sizes)
        moves = LogFactor.product((self._table(name, 1) for name in names), before | self._sizes)
        return start.values.ravel(), moves.values.reshape(len(self.joint), -1)

    def _table(self, name: str, step: int) -> LogFactor[str]:
        node = self.model[name]
        if name in self.model.interventions:
            state = forced_state(node.variable, self.model.interventions[name])
            return Factor((name,), np.eye(len(node.states))[state]).log()
        cpd = node.definition_at(step)
        rows = cpd.rows.values / cpd.rows.values.sum(axis=-1, keepdims=True)
        return Factor(tuple(member.name for member in cpd.family), rows).log()

    def _findings(self, step: int) -> dict[str, Floats]:
        """Each finding in words, with its likelihood in each state."""
        found = {}
        for name, track in self.model.entered.tracks.items():
            if (finding := track.at(step)) is not None:
                variable = self.model[name].variable
                factor = Factor((name,), np.array(likelihoods(variable, finding))).log()
                if name not in self.hidden:
                    factor = self._table(name, step) * factor
                    factor = factor.marginal([each for each in factor.scope if each != name])
                whole = LogFactor.product([factor], self._sizes)
                found[describe_finding(variable, finding)] = whole.values.ravel()
        return found

    def marginal(self, logs: Floats, name: str) -> Floats:
        joint = Factor(tuple(self.hidden), np.exp(logs).reshape(list(self._sizes.values())))
        return joint.marginal([name]).values


def _numbers(
    logs: Iterable[float], terms: Iterable[Terms] = itertools.repeat(()), **how: Any
) -> list[_Logged]:
    """A number for each log, made from its own terms as `how` says."""
    return [_Logged(math.exp(n), own, log=n, **how) for n, own in zip(logs, terms, strict=False)]


class TrellisStage:
    stage: str

    def __init__(self, trellis: Trellis) -> None:
        self.trellis, self.states = trellis, range(len(trellis.joint))

    def _scene(
        self,
        step: int,
        numbers: Mapping[int, Floats] = frozendict(),
        into: int = -1,
        ways: Mapping[tuple[int, int, int], Mark] | None = None,
    ) -> Scene:
        """The steps round one, with the arcs `into` a step lit, or else only some `ways`."""
        trellis, size = self.trellis, len(self.states)
        first = max(min(step - _IN_SIGHT // 2, trellis.steps - _IN_SIGHT), 0)
        steps = range(first, min(first + _IN_SIGHT, trellis.steps))
        width = max(150, 60 + 11 * max(map(len, trellis.symbols)))
        at = {key: n for n, key in enumerate(itertools.product(steps, range(size + 1)))}
        vertices = tuple(
            Vertex([*trellis.symbols, f"t = {t}"][n], (width * (t - first), 80 * n), n == size)
            for t, n in at
        )
        if ways is None:
            ways = {
                (t, i, j): Mark.INVOLVED if t == into else Mark.FAINT if into >= 0 else Mark.PLAIN
                for t, i, j in itertools.product(steps, self.states, self.states)
                if trellis.moves[i, j] > -math.inf
            }
        return Scene(
            [
                Link(at[t - 1, i], at[t, j], mark, True)
                for (t, i, j), mark in ways.items()
                if t in steps[1:]
            ],
            marked((at[step, n] for n in self.states if numbers), Mark.INVOLVED),
            {at[t, n]: number_text(numbers[t][n]) for t, n in at if t in numbers and n < size},
            {at[t, size]: ", ".join(trellis.findings[t]) for t in steps},
            vertices=vertices,
        )

    def _grid(self, title: str, columns: Sequence[Column], keyed: bool = False) -> Grid:
        """A row for each state. With `keyed`, it spells out what each joint state is."""
        trellis, (headings, numbers) = self.trellis, zip(*columns, strict=True)
        labels = [
            f"{symbol}: {', '.join(own)}" if keyed and own[1:] else symbol
            for symbol, own in zip(trellis.symbols, trellis.joint, strict=True)
        ]
        return Grid(title, ["State", *headings], [*zip(labels, *numbers, strict=True)])

    def _matrix(self, name: str, into: Sequence[Sequence[_Logged]], *more: Column) -> Grid:
        """Transition probabilities, by the state that they lead into, and then more columns."""
        columns = [*zip(self.trellis.symbols, into, strict=True), *more]
        return self._grid(f"{name}: from each row’s state to each column’s", columns)

    def _arrivals(self, heading: Term, logs: Floats) -> tuple[Grid, list[Terms]]:
        """A beside the last step's numbers, and their products on the arcs into each state."""
        before, into = _numbers(logs), [*map(_numbers, self.trellis.moves.T)]
        products: list[Terms] = [[*zip(before, column, strict=True)] for column in into]
        return self._matrix("A", into, (heading, before)), products

    def _fits(self, step: int) -> list[Column]:
        return [(text, _numbers(logs)) for text, logs in self.trellis.findings[step].items()]

    def _scaled(
        self, what: str, step: int, given: Sequence[Grid], columns: Sequence[Column], result: Term
    ) -> tuple[list[Table], NumberQuestion | None]:
        """Multiply columns and scale them to sum to 1. The likeliest state's share is asked for."""
        products = _products(columns)
        logs = np.array([each.log for each in products])
        (whole,) = _numbers([logsumexp(logs)], [[[each] for each in products]])
        shares = _numbers(logs - whole.log, ([[each]] for each in products), divisor=[whole])
        grid = self._grid(f"Step {step}", [*columns, ("Product", products), (result, shares)])
        foot: Row = ["Sum", *[""] * len(columns), whole, ""]
        grids, state = [*given, grid._replace(rows=[*grid.rows, foot])], int(logs.argmax())
        prompt = f"What is the {what} probability of {self.trellis.symbols[state]}?"
        slip = products[state].value, "That isn’t scaled to sum to 1."
        is_open = np.count_nonzero(logs > -math.inf) > 1
        return written(grids), ask(prompt, shares[state], grids, slip) if is_open else None

    def _compare(self, how: str, step: int, ours: Sequence[Floats], job: Job) -> Step:
        """Set the trellis's beliefs beside the engine's, for the node that is least observed."""
        trellis, tracks = self.trellis, self.trellis.model.entered.tracks
        name = min(trellis.hidden, key=lambda each: sum(map(bool, tracks.get(each, ()))))
        found = np.array([trellis.marginal(logs, name) for logs in ours])
        exact = getattr(trellis.beliefs, how)(name)[: trellis.steps]
        states, axis = trellis.model[name].states, trellis.hidden.index(name)
        beliefs, rows = _numbers(ours[step]), list[Row]()
        for state, answer in zip(states, exact[step], strict=True):
            parts = (beliefs[n] for n in self.states if trellis.joint[n][axis] == state)
            rows.append([state, total([part] for part in parts), Number(answer)])
        grids = [
            self._grid(f"Step {step}", [("Belief", beliefs)], keyed=True),
            Grid(f"{name} at step {step}", [name, "Trellis", "Engine"], rows),
        ]
        gap = abs(found - exact).max()
        curves = [Curve(s, range(trellis.steps), found[:, n], n) for n, s in enumerate(states)]
        given = f"0:{'t' if how == 'filtered' else trellis.steps - 1}"
        return Step(
            self.stage,
            f"The {how} beliefs in {name}",
            f"At every step, the trellis gives the engine’s {how} belief in {name}"
            + (f" to within {gap:.1g}." if gap > 1e-9 else ".")
            + f" The tables show step {step}.",
            self._scene(step, dict(enumerate(ours))),
            written(grids),
            formula=("P(", Script(name, "t"), " | ", Script("e", given), ")"),
            plots=[Plot(name, curves, Axis("Step", whole=True), Axis(span=(0, 1)), points=True)],
        )


def _products(columns: Sequence[Column]) -> list[_Logged]:
    rows = [*zip(*(numbers for _, numbers in columns), strict=True)]
    return _numbers((sum(each.log for each in row) for row in rows), ([row] for row in rows))


def _at(symbol: str, step: int, state: str = "") -> Term:
    return Script(symbol, str(step)), f"({state})" * bool(state)


_A = Script("A", "ij")


class Transitions(TrellisStage):
    stage = "trellis"

    def plan(self) -> list[Maker]:
        hidden = self.trellis.hidden
        parts = [[name] for name in hidden if hidden[1:]]
        return [partial(self._moves, names) for names in [*parts, hidden]]

    def _moves(self, names: Sequence[str], job: Job) -> Step:
        trellis, whole = self.trellis, len(names) == len(self.trellis.hidden)
        start, moves = trellis.transitions(names)
        grids = [
            self._matrix("A" if whole else names[0], [*map(_numbers, moves.T)]),
            self._grid("At step 0", [("P", _numbers(start))], keyed=True),
        ]
        formula: Term = _A, " = P(", Script("X", "t"), " = j | ", Script("X", "t−1"), " = i)"
        title, state = "The trellis", f"The hidden state X is that of {listed(trellis.hidden)}"
        sentence = f"{state}, and the trellis has a column of its states for each step. " + (
            "Each entry of A is the product of the nodes’ own entries, which were just shown."
            if names[1:]
            else "The arcs carry the transition probabilities A."
        )
        if not whole:
            title = f"How {names[0]} moves"
            formula = "P(", Script(names[0], "t"), " | its parents), in the move from i to j"
            sentence = (
                f"{state} together. From the CPTs of {names[0]} comes the probability of its own "
                "part of each move."
            )
        if not any(trellis.findings):
            sentence += " There are no findings yet: enter some on the Network tab."
        return Step(self.stage, title, sentence, self._scene(0), written(grids), formula=formula)


class Filtering(TrellisStage):
    stage = "filtering"

    def plan(self) -> list[Maker]:
        steps, alpha = range(self.trellis.steps), self.trellis.alpha
        last = partial(self._compare, "filtered", steps[-1], alpha)
        return [*(partial(self._forward, step) for step in steps), last]

    def _forward(self, step: int, job: Job) -> Step:
        trellis, fits, prediction = self.trellis, self._fits(step), "the prior"
        grids, first = [], ("Prior", _numbers(trellis.start))
        source: Term = "P(j)"
        if step:
            matrix, products = self._arrivals(_at("α", step - 1), trellis.alpha[step - 1])
            grids, first = [matrix], ("Predicted", _numbers(trellis.predicted[step], products))
            source = Operator("Σ", "i"), times([_at("α", step - 1, "i"), _A])
            prediction = "the sum over the arcs that come in"
        tables, asked = self._scaled("filtered", step, grids, [first, *fits], _at("α", step))
        sentence = f"Nothing is found at this step, so each state’s belief is just {prediction}."
        if fits:
            source = times([("P(", _at("e", step), " | j)"), source])
            sentence = (
                f"For each state, multiply {prediction} by the likelihood of each finding at this "
                "step, and scale the products to sum to 1."
            )
        return Step(
            self.stage,
            f"Forward, step {step}",
            sentence,
            self._scene(step, dict(enumerate(trellis.alpha[: step + 1])), step),
            tables,
            asked if fits else None,
            formula=(_at("α", step, "j"), " ∝ ", source),
        )


class Smoothing(TrellisStage):
    stage = "smoothing"

    def plan(self) -> list[Maker]:
        back = [partial(self._backward, step) for step in reversed(range(self.trellis.steps))]
        return [*back, partial(self._compare, "smoothed", 0, self.trellis.gamma)]

    def _backward(self, step: int, job: Job) -> Step:
        trellis, grids, beta = self.trellis, [], _numbers(self.trellis.beta[step])
        sentence = "No findings come later, so β is 1, and the smoothed belief γ is the filtered α."
        source: Term = "1"
        if later := step + 1 < trellis.steps:
            ahead = [*self._fits(step + 1), (_at("β", step + 1), _numbers(trellis.beta[step + 1]))]
            into = [*map(_numbers, trellis.moves.T)]
            grids = [self._matrix("A", into), self._grid(f"Step {step + 1}", ahead)]
            products = (
                [[into[j][i], *(numbers[j] for _, numbers in ahead)] for j in self.states]
                for i in self.states
            )
            beta = _numbers(trellis.beta[step], products)
            fit = "P(", _at("e", step + 1), " | j)"
            source = Operator("Σ", "j"), times([_A, fit, _at("β", step + 1, "j")])
            sentence = (
                "β is the likelihood of all later findings, summed over the arcs that go out. "
                "Times the filtered α, and scaled, it gives the smoothed belief γ."
            )
        columns = [(_at("β", step), beta), (_at("α", step), _numbers(trellis.alpha[step]))]
        tables, asked = self._scaled("smoothed", step, grids, columns, _at("γ", step))
        return Step(
            self.stage,
            f"Backward, step {step}",
            sentence,
            self._scene(step, dict(enumerate(trellis.beta[step:], step)), step + 1),
            tables,
            asked if later else None,
            formula=(equations((_at("β", step, "i"), source)), ",\N{EM SPACE}γ ∝ α · β"),
        )


class Viterbi(TrellisStage):
    stage = "viterbi"

    def plan(self) -> list[Maker]:
        return [*(partial(self._best, step) for step in range(self.trellis.steps)), self._trace]

    @cached_property
    def path(self) -> list[int]:
        path = [int(self.trellis.delta[-1].argmax())]
        for pointers in self.trellis.pointers[:0:-1]:
            path.insert(0, int(pointers[path[0]]))
        return path

    def _ways(self, last: int) -> dict[tuple[int, int, int], Mark]:
        """The best arc into each state that can be reached, up to a step."""
        delta, pointers = self.trellis.delta, self.trellis.pointers
        arrivals = itertools.product(range(1, last + 1), self.states)
        return {
            (t, int(pointers[t][j]), j): Mark.PLAIN for t, j in arrivals if delta[t][j] > -math.inf
        }

    def _best(self, step: int, job: Job) -> Step:
        trellis, fits, asked = self.trellis, self._fits(step), None
        grids, first = [], ("Prior", _numbers(trellis.start))
        source: Term = "P(j)"
        sentence = "δ is the probability of the best path to a state, with the findings so far."
        if step:
            matrix, products = self._arrivals(_at("δ", step - 1), trellis.delta[step - 1])
            logs = trellis.delta[step - 1][:, None] + trellis.moves
            best = _numbers(logs.max(axis=0), products, largest=True)
            grids, first = [matrix], ("Best way in", best)
            source = Operator("max", "i"), times([_at("δ", step - 1, "i"), _A])
            sentence = "Where the forward pass sums the arcs into a state, keep only the best one."
            j = int(trellis.delta[step].argmax())
            asked = ask(
                f"What is the largest product of δ and A on an arc into {trellis.symbols[j]}?",
                Number(best[j].value, [products[j][trellis.pointers[step][j]]]),
                grids,
                (total(products[j]).value, "That is their sum."),
            )
        columns = [first, *fits]
        grid = self._grid(f"Step {step}", [*columns, (_at("δ", step), _products(columns))])
        ways = {
            way: Mark.CURRENT if way[0] == step else mark for way, mark in self._ways(step).items()
        }
        source = times([("P(", _at("e", step), " | j)"), source]) if fits else source
        return Step(
            self.stage,
            f"Viterbi, step {step}",
            sentence,
            self._scene(step, dict(enumerate(trellis.delta[: step + 1])), ways=ways),
            written([*grids, grid]),
            asked,
            formula=equations((_at("δ", step, "j"), source)),
        )

    def _trace(self, job: Job) -> Step:
        trellis, path, last = self.trellis, self.path, self.trellis.steps - 1
        network = unroll(trellis.model, trellis.steps)
        names = [[name_at(name, step) for name in trellis.hidden] for step in range(last + 1)]
        best = Engine(network).most_probable(network.entered, itertools.chain(*names), job=job)
        theirs = [trellis.joint.index(tuple(best.states[name] for name in own)) for own in names]
        rows = [
            [
                f"{steps[0]} to {steps[-1]}" if steps[1:] else str(steps[0]),
                *(", ".join(trellis.joint[n]) for n in pair),
            ]
            for pair, run in itertools.groupby(range(last + 1), lambda t: (path[t], theirs[t]))
            if (steps := list(run))
        ]
        logs = trellis.delta[-1].max(), trellis.beliefs.log_evidence, best.log_probability
        delta, evidence, answer = _numbers(logs)
        (share,) = _numbers([delta.log - evidence.log], [[[delta]]], divisor=[evidence])
        labels = ["Largest δ", "P(e), from the engine", "Their ratio", "The engine’s path"]
        chances = [*zip(labels, [delta, evidence, share, answer], strict=True)]
        grids = [
            Grid("The path", ["Steps", "Trellis", "Engine"], rows, labels=3),
            Grid("Its probability, given the findings", ["", "P"], chances),
        ]
        ways = dict.fromkeys(self._ways(last), Mark.FAINT)
        ways |= {(t, path[t - 1], path[t]): Mark.CURRENT for t in range(1, last + 1)}
        same = "The engine finds the same path."
        if path != theirs:
            same = "Several paths tie, and the engine picks another."
        return Step(
            self.stage,
            "The most probable path",
            f"Start from the largest δ at step {last}, and follow the kept arcs back. {same}",
            self._scene(last, dict(enumerate(trellis.delta)), ways=ways),
            written(grids),
            formula=("P(path | e) = ", Operator("max", "j"), _at("δ", last, "j"), " / P(e)"),
        )
