"""Solving an influence diagram backwards, from the trace of the solver's own induction."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.factor import Factor
from bneditor.model.findings import describe_finding
from bneditor.model.graph import topological_order
from bneditor.model.network import Network
from bneditor.model.variable import Kind
from bneditor.teaching.chapters.chapter import Chapter, ListedChapter, marked
from bneditor.teaching.choices import Choices
from bneditor.teaching.lessons.registry import DECISIONS
from bneditor.teaching.material import Material
from bneditor.teaching.notation import Operator, Script, Term, equations, summed
from bneditor.teaching.steps import Link, Mark, Place, Scene, Step, Vertex, question
from bneditor.teaching.worksheet import Grid, Number, Row, ask, split_rows, total, written
from bneditor.text import listed, utility_text, with_commas

if TYPE_CHECKING:
    from bneditor.inference.decisions import expected_utility
    from bneditor.inference.decisions.solution import Solution
    from bneditor.inference.decisions.solver import Round

_MOST_NODES, _MOST_DECISIONS, _MOST_UTILITIES, _MOST_OPTIONS, _MOST_CELLS = 50, 6, 8, 5, 100_000
_MOST_SCOPE, _MOST_ENTRIES = 6, 2_000
_SHOWN_CASES, _SHOWN_OUTCOMES = 9, 6
_GAPS = 220, 130

Case = Mapping[int, int]
"""States, by the solver's variables."""


def fits(material: Material) -> bool:
    return _solved(material, Job()) is not None


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    solved = _solved(material, job)
    assert solved is not None
    lesson = _Lesson(*solved, job)
    stages = lesson.diagram(), lesson.backwards(), lesson.strategy()
    named = zip(DECISIONS.stages, stages, strict=True)
    return [ListedChapter(material, *each) for each in named]


@np.errstate(invalid="ignore", divide="ignore")
def _solved(material: Material, job: Job) -> tuple[Solution, list[Round]] | None:
    """The solution with its trace, if that is of the diagram as drawn, and small enough to show."""
    model = material.model
    if not (
        0 < len(model.decisions) <= _MOST_DECISIONS
        and 0 < len(model.utilities) <= _MOST_UTILITIES
        and len(model) <= _MOST_NODES
        and model.is_additive
        and set(material.network) <= set(model)
        and not any(node.variable.is_quantity for node in model.nodes)
        and all(len(model[name].states) <= _MOST_OPTIONS for name in model.decisions)
        and sum(material.clique_cells) <= _MOST_CELLS
    ):
        return None
    try:
        solution = Engine(model).solve(model.entered, job=job)
    except (ImpossibleEvidence, ModelError, TooLarge):
        return None
    if not (solver := solution.solver).by_induction or set(solution.diagram) != set(model):
        return None
    rounds = list(solver.rounds(solver.problem.options, job))
    tables = (t for r in rounds for t in filter(None, (*r.terms, *r.expected, r.policy)))
    is_small = all(t.values.ndim <= _MOST_SCOPE and t.values.size <= _MOST_ENTRIES for t in tables)
    return (solution, rounds) if is_small else None


class _Lesson:
    def __init__(self, solution: Solution, rounds: list[Round], job: Job) -> None:
        self.solution, self.rounds, self.job = solution, rounds, job
        self.model, self.solver = solution.diagram, solution.solver
        self.expectations = self.solver.expectations
        self.names, self.index = self.expectations.factors.names, self.expectations.network.index
        self.vertices, model = _vertices(self.model), self.model
        self.entered = {
            name: describe_finding(model[name].variable, finding)
            for name, finding in model.findings.items()
        } | {name: f"do({name} = {state})" for name, state in model.interventions.items()}
        self.worths = {r.worth: r.policy.decision for r in rounds if r.worth and r.policy}

    def diagram(self) -> Iterator[Step]:
        model, order = self.model, self.solver.order
        plan = f"work back from the last open decision, {order[-1]}" if order else "only average it"
        known = f" All of it holds given e: {listed(self.entered.values())}." * bool(self.entered)
        yield Step(
            "diagram",
            "The influence diagram",
            f"An arc into a decision says what is known when it is made; to find the best "
            f"expected total we {plan}.{known} {self.solution.made_text}".strip(),
            self._scene(involved=[*model.decisions, *model.utilities]),
            formula=("Total = ", _added([*map(self._weighted, model.utilities)])),
        )
        for name in (name for name in model.utilities if model.weight_of(name) != 1):
            node, weight = model[name], Number(model.weight_of(name))
            entries = list(np.ndindex(node.table.shape[:-1]))
            rows: list[Row] = []
            for entry in entries[:_SHOWN_CASES]:
                own = Number(node.table[entry][0])
                states = [model[p].states[s] for p, s in zip(node.parents, entry, strict=True)]
                rows.append([", ".join(states), own, weight, total([[weight, own]])])
            headings = [with_commas(node.parents), name, "Weight", self._weighted(name)]
            criterion = model.criterion(node.criterion)
            worth = f", its own {utility_text(node.weight)} times its criterion’s "
            worth += utility_text(criterion.factor)
            yield Step(
                "diagram",
                f"Weigh {name}",
                f"{name} counts in the total with the weight {weight}"
                f"{worth * (criterion.factor != 1)}.",
                self._scene(name, node.parents),
                written([Grid(name, headings, rows, note=_part(len(rows), len(entries)))]),
                formula=self._weighted(name),
            )

    def backwards(self) -> Iterator[Step]:
        if not self.solver.order:
            sentence = "Every decision is fixed or made, so there is nothing to maximise over."
            yield Step("backwards", "No decision is open", sentence, self._scene())
        for each in self.rounds[:-1]:
            yield from self._round(each)

    def strategy(self) -> Iterator[Step]:
        last = self.rounds[-1]
        for term, expected in zip(last.terms, last.expected, strict=True):
            yield from self._averages(last, term, expected, [{}], [{}])
        names, parts = self._names(last), [Number(float(each.values)) for each in last.expected]
        whole = total([part] for part in parts)
        shown = [*parts, whole] if parts[1:] else parts
        headings = [*names, *["Sum"] * bool(parts[1:]), "The engine"]
        row = [*shown, Number(self.solution.expected_utility)]
        yield Step(
            "strategy",
            f"The {self.solution.measure}",
            f"Nothing is left to average or choose: following the policies is worth {whole}, "
            "which is the engine’s answer.",
            self._scene(involved=self.model.decisions),
            written([Grid("Maximum expected utility", headings, [row], 0, [0])]),
            formula=("MEU = ", _added(names)),
        )

    def _round(self, each: Round) -> Iterator[Step]:
        policy, worth = each.policy, each.worth
        assert policy is not None and worth is not None
        name, decision = policy.decision, self.index[policy.decision]
        options = list(self._cases([decision]))
        labels = [self._label(option) for option in options]
        q, v, delta = (Script(letter, name) for letter in "QVδ")
        if not each.terms:
            yield Step(
                "backwards",
                f"{name} makes no difference",
                f"Nothing that is left to gain depends on {name}, so the policy takes its first "
                f"option, “{labels[0]}”.",
                self._scene(name),
                formula=(delta, f" = {labels[0]}"),
            )
            return
        values = Factor((*worth.scope, decision), policy.values)
        possible = [
            c for c in self._cases(worth.scope) if not math.isnan(_at(values, c, options[0]))
        ]
        cases, known = possible[:_SHOWN_CASES], self._commas(worth.scope)
        note, names = _part(len(cases), len(possible)), self._names(each)
        for term, expected in zip(each.terms, each.expected, strict=True):
            yield from self._averages(each, term, expected, cases, options, note)
        scene = self._scene(name, policy.parents)
        for option, label in zip(options, labels, strict=True) if names[1:] else ():
            rows: list[Row] = []
            for case in cases:
                own = [Number(_at(term, case, option)) for term in each.expected]
                added = Number(_at(values, case, option), [[part] for part in own])
                rows.append([self._label(case), *own, added])
            yield Step(
                "backwards",
                f"Add up, for {name} = {label}",
                f"Q adds up the parts of the total that {name} can still move.",
                scene,
                written([Grid(f"{name} = {label}", [known, *names, q], rows, note=note)]),
                formula=(q, " = ", _added(names)),
            )
        qs = [[Number(_at(values, case, option)) for option in options] for case in cases]
        picks = [self._label({decision: int(policy.choices[*case.values()])}) for case in cases]
        bests = [
            Number(_at(worth, case), [[part] for part in own], largest=True)
            for case, own in zip(cases, qs, strict=True)
        ]
        rows = [[self._label(case), *own] for case, own in zip(cases, qs, strict=True)]
        grid = Grid(f"Q of each option of {name}", [known, *labels], rows, note=note)
        rows = [[*row, best, pick] for row, best, pick in zip(rows, bests, picks, strict=True)]
        rule = f"“{picks[0]}”{' in each of these cases' * bool(known)}"
        rule = f"one that depends on {listed(policy.parents)}" if len(set(picks)) > 1 else rule
        ties = (
            label for label, own in zip(labels, qs[0], strict=True) if str(own) == str(bests[0])
        )
        asked = question(f"Which option is best{self._where(cases[0])}?", [picks[0], *ties], labels)
        yield Step(
            "backwards",
            f"Maximise over {name}",
            f"The policy δ takes the first option with the largest Q, here {rule}; from now on "
            "its value V stands in for the decision.",
            scene,
            written([grid._replace(headings=[*grid.headings, v, delta], rows=rows)]),
            asked and replace(asked, tables=written([grid]), scene=scene),
            formula=equations(
                *([] if names[1:] else [(q, names[0])]),
                (v, (Operator("max", name), " ", q)),
                (delta, (Operator("arg max", name), " ", q)),
            ),
        )

    def _averages(
        self,
        each: Round,
        term: expected_utility.Term,
        expected: expected_utility.Term,
        cases: Sequence[Case],
        options: Sequence[Case],
        note: str = "",
    ) -> Iterator[Step]:
        """A step for each case in which a term is averaged over what is still unknown."""
        if not (unknown := self.expectations.unknown(term.scope, each.stage)):
            return
        chances = self.expectations.conditional(unknown, each.stage, self.job)
        decision = each.policy.decision if each.policy else ""
        own = [{v: s for v, s in case.items() if v in expected.scope} for case in cases]
        own = [case for number, case in enumerate(own) if case not in own[:number]]
        over, name = self._commas(unknown), self._name(term)
        source = self.worths.get(term) or term.utilities[0]
        words = name if isinstance(name, str) else f"the value of {source}"
        given = [self.names[v] for v in chances.scope if v not in unknown]
        given += ["e"] * bool(self.entered)
        p = f"P({over} | {with_commas(given)})" if given else f"P({over})"
        labels = [self._label(option) or "Value" for option in options]
        moved = bool(decision) and self.index[decision] in chances.scope
        by_option, known = (
            f", by option of {decision}" * bool(decision),
            self._commas(expected.scope),
        )
        results: list[list[str | Number]] = [[self._label(c), *[""] * len(options)] for c in own]
        for number, case in enumerate(own):
            outcomes, weights, worths = self._outcomes(chances, term, unknown, case, options)
            weights = weights if moved else [weights[0]] * len(options)
            results[number][1:] = sums = [
                Number(_at(expected, case, option), [*zip(ps, us, strict=True)])
                for option, ps, us in zip(options, weights, worths, strict=True)
            ]
            grids = [
                Grid(
                    p + by_option * moved,
                    [over, *(labels if moved else ["P"])],
                    [*zip(outcomes, *(weights if moved else weights[:1]), strict=True)],
                    note="The last row’s values are weighted means." * (outcomes[-1][0] == "…"),
                ),
                Grid(
                    words.replace("the value", "Value", term in self.worths) + by_option,
                    [over, *labels],
                    [*zip(outcomes, *worths, strict=True)],
                ),
                Grid(
                    f"Expectation{by_option}",
                    [self._commas(case), *labels],
                    results,
                    1,
                    [number],
                    note,
                    Place.RIGHT,
                ),
            ]
            where = self._where(case)
            hardest = int(np.argmax([len({*map(str, us)}) for us in worths]))
            asked = {**case, **options[hardest]}
            when = f"When {decision} is decided" if decision else "Before any decision"
            yield Step(
                "backwards" if decision else "strategy",
                f"Average {words} over {over}{where}",
                f"{when}, {listed(self.names[v] for v in unknown)} "
                f"{'are' if unknown[1:] else 'is'} not known, so each value is weighed by its "
                "probability, which inference gives.",
                self._scene(decision, [source, *(self.names[v] for v in unknown)], case),
                written(grids),
                ask(
                    f"What is the expectation of {words}{self._where(asked)}?",
                    sums[hardest],
                    grids,
                ),
                formula=(
                    "E(",
                    name,
                    f"{known and ' | '}{known}) = ",
                    summed(over, (f"{p} · ", name)),
                ),
            )

    def _outcomes(
        self,
        chances: Factor[int],
        term: Factor[int],
        unknown: Sequence[int],
        case: Case,
        options: Sequence[Case],
    ) -> tuple[list[str], list[list[Number]], list[list[Number]]]:
        """Their labels, then each option's probabilities and values. The rarest share a row."""
        outcomes = list(self._cases(unknown))
        ps, us = (
            np.array([[_at(table, case, o, u) for u in outcomes] for o in options])
            for table in (chances, term)
        )
        kept = list(range(len(outcomes)))
        if len(kept) > _SHOWN_OUTCOMES:
            kept = [u for u in np.argsort(-ps.sum(axis=0), kind="stable") if ps[:, u].any()]
        shown, rest = split_rows(kept, _SHOWN_OUTCOMES)
        shown.sort()
        labels = [self._label(outcomes[u]) for u in shown]
        weights, worths = ps[:, shown], us[:, shown]
        if rest:
            mass, gain = ps[:, rest].sum(axis=1), (ps * us)[:, rest].sum(axis=1)
            labels.append(f"… {len(rest):,} more")
            weights = np.column_stack([weights, mass])
            worths = np.column_stack([worths, gain / np.where(mass, mass, 1)])
        return labels, np.vectorize(Number)(weights).tolist(), np.vectorize(Number)(worths).tolist()

    def _cases(self, scope: Sequence[int]) -> Iterator[Case]:
        """Without the options that are ruled out."""
        left, sizes = self.solver.problem.options, self.expectations.sizes
        states = (left.get(self.names[v], range(sizes[v])) for v in scope)
        return (dict(zip(scope, each, strict=True)) for each in product(*states))

    def _commas(self, scope: Iterable[int]) -> str:
        return with_commas(self.names[variable] for variable in scope)

    def _label(self, case: Case) -> str:
        return ", ".join(self.model[self.names[v]].states[state] for v, state in case.items())

    def _where(self, case: Case) -> str:
        states = listed(f"{self.names[v]} = {self._label({v: state})}" for v, state in case.items())
        return states and f", with {states}"

    def _weighted(self, utility: str) -> str:
        weight = self.model.weight_of(utility)
        factor = f"({utility_text(weight)})" if weight < 0 else utility_text(weight)
        return utility if weight == 1 else f"{factor} · {utility}"

    def _name(self, term: expected_utility.Term) -> Term:
        decision = self.worths.get(term)
        return Script("V", decision) if decision else self._weighted(term.utilities[0])

    def _names(self, each: Round) -> list[Term]:
        """Of its terms once they are averaged, which one that is known needn't be."""
        pairs = zip(each.terms, each.expected, strict=True)
        return [self._name(a) if a is b else ("E(", self._name(a), ")") for a, b in pairs]

    def _scene(
        self, current: str = "", involved: Iterable[str] = (), case: Case | None = None
    ) -> Scene:
        model, index = self.model, self.model.index
        tags = {n: model[n].kind.name.lower() for n in (*model.decisions, *model.utilities)}
        tags |= {n: text.removeprefix(f"{n} ") for n, text in self.entered.items()}
        tags |= {self.names[v]: f"= {self._label({v: s})}" for v, s in (case or {}).items()}
        marks = marked(map(index.__getitem__, involved), Mark.INVOLVED)
        return Scene(
            [Link(index[parent], index[child], directed=True) for parent, child in model.arcs()],
            marks | ({index[current]: Mark.CURRENT} if current else {}),
            findings={index[name]: tag for name, tag in tags.items()},
            vertices=self.vertices,
        )


def _at(table: Factor[int], *cases: Case) -> float:
    states = {variable: state for case in cases for variable, state in case.items()}
    return float(table.reduce(states).values)


def _added(terms: Sequence[Term]) -> Term:
    return tuple(part for term in terms for part in (" + ", term))[1:]


def _part(shown: int, every: int) -> str:
    return f"The first {shown} of {every:,} cases." * (shown < every)


def _vertices(model: Network) -> tuple[Vertex, ...]:
    """As on the canvas. A diagram that was never laid out goes in layers."""
    layered: dict[str, tuple[float, float]] = {}
    for name in topological_order(model, model):
        y = max((layered[parent][1] + _GAPS[1] for parent in model[name].parents), default=0)
        before = sum(at[1] == y for at in layered.values())
        layered[name] = _GAPS[0] * (before + y / _GAPS[1] % 2 / 2), y
    is_placed = all(node.position for node in model.nodes)
    return tuple(
        Vertex(n.name, (is_placed and n.position) or layered[n.name], n.kind is not Kind.CHANCE)
        for n in model.nodes
    )
