"""Loopy belief propagation on the factor graph (Kschischang, Frey and Loeliger, 2001)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.inference.loopy_propagation import Iteration, offsets, passes
from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    ListedChapter,
    Maker,
    marked,
    node_findings,
)
from bneditor.teaching.choices import Choices
from bneditor.teaching.lessons.approximation import Problem, can_approximate
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.notation import Operator, Script, Term, summed, times
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Link, Mark, Message, Place, Scene, Step, Table, Vertex
from bneditor.teaching.tables import Column, Panel, marginal, product, ratio, worked_tables
from bneditor.teaching.trees import adjacency, spanning_forest
from bneditor.teaching.worksheet import Number, distance
from bneditor.text import counted, utility_text

MOST_MESSAGES = 48
MOST_ROUNDS = 30
_SETTLED = 1e-6
_ROUNDS_SHOWN = 6
_MOST_COMPARED = 4
_LOG_OF_ZERO = -460.0
"""The engine keeps a message's zeros just above 0."""

fits = can_approximate


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    graph = FactorGraph(material, choices)
    return [
        ListedChapter(material, each.stage, each.plan(), graph.asked, material.clash)
        for each in (Messages(graph), Rounds(graph))
    ]


class Sent(NamedTuple):
    factor: int
    variable: int
    to_factor: bool
    before: Iteration


class FactorGraph(Problem):
    """A factor has the number of the variable whose table it is."""

    def __init__(self, material: Material, choices: Choices) -> None:
        super().__init__(material, choices)
        variables = range(len(material.names))
        self.tables = list(map(material.table, variables))
        self.edges = [(f, variable) for f in variables for variable in self.tables[f].scope]
        down = self.factors.ancestral_order
        self.round = np.concatenate([down, down[::-1]])
        self._vertices = (
            *(Vertex(material.names[v], (0, 0), among=(v,)) for v in variables),
            *(self._box(factor) for factor in variables),
        )

    def _box(self, factor: int) -> Vertex:
        """It lies between a node and its parents, or above a node that has none."""
        *parents, own = self.tables[factor].scope
        among = (*parents, *[own] * max(len(parents), 1))
        return Vertex(f"f{factor + 1}", (0, 0 if parents else -75), True, among)

    @cached_property
    def has_loops(self) -> bool:
        forest = spanning_forest(
            adjacency(len(self.tables), self.material.live_arcs), range(len(self.tables))
        )
        roots = sum(parent is None for parent in forest.values())
        return len(self.material.live_arcs) > len(self.tables) - roots

    def from_factor(self, state: Iteration, factor: int, variable: int) -> Column:
        factors = self.factors
        edge = factors.scope_starts[factor] + factors.scope(factor).index(variable)
        start, stop = offsets(factors.sizes[factors.scopes])[edge : edge + 2]
        logs = state.log_messages[start:stop]
        message = Potential((variable,), np.where(logs < _LOG_OF_ZERO, -np.inf, logs))
        return Column(self.symbol(factor, variable, False), message.normalised())

    def heard(self, state: Iteration, variable: int, but: int | None = None) -> list[Column]:
        """A variable's finding, and the messages from its factors."""
        finding = self.material.evidence.get(variable)
        senders = (f for f, own in self.edges if own == variable and f != but)
        messages = [self.from_factor(state, factor, variable) for factor in senders]
        return [Column("e", finding), *messages] if finding else messages

    def to_factor(self, state: Iteration, factor: int, variable: int) -> Column:
        whole = product(self.material, "", self.heard(state, variable, factor), [variable])
        return Column(self.symbol(factor, variable, True), whole.potential.normalised())

    def symbol(self, factor: int, variable: int, to_factor: bool) -> Term:
        ends = f"f{factor + 1}", self.material.names[variable]
        return Script("μ", "→".join(ends[::-1] if to_factor else ends))

    def scene(self, involved: Sequence[int] = (), sent: Sequence[int] = ()) -> Scene:
        """`sent` has a message's sender and receiver. The factors come after the variables."""
        pairs = [(len(self.tables) + factor, variable) for factor, variable in self.edges]
        return Scene(
            [Link(*pair, Mark.CURRENT if {*pair} == {*sent} else Mark.PLAIN) for pair in pairs],
            marked([*involved, *sent], Mark.INVOLVED) | marked(sent[:1], Mark.CURRENT),
            findings=node_findings(self.material),
            messages=[Message(sent[0], sent[1], "μ", Mark.CURRENT)] if sent else [],
            vertices=self._vertices,
        )

    def scaled(self, panels: Sequence[Panel], heading: Term) -> list[Table]:
        """Write out some working, and then its last column scaled to sum to 1."""
        result = panels[-1].columns[-1]
        total = marginal("Sum", result)
        scaled = Panel("Scaled to 1", [ratio(heading, result, total)], Place.BELOW)
        return worked_tables(self.material, [*panels, Panel("Total", [total], Place.BELOW), scaled])


class Messages:
    stage = "factor-graph"

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.material = graph, graph.material

    def plan(self) -> list[Maker]:
        return [self._introduce, *(partial(self._message, each) for each in self._shown)]

    @cached_property
    def _all(self) -> list[Sent]:
        return [] if self.material.clash else list(self._news())

    @cached_property
    def _shown(self) -> list[Sent]:
        if len(self._all) <= MOST_MESSAGES:
            return self._all
        graph = self.graph
        near = [each for each in self._all if graph.query in graph.tables[each.factor].scope]
        return near[:MOST_MESSAGES]

    def _news(self) -> Iterator[Sent]:
        """The messages of the first round that differ from the last along their edges."""
        graph, last = self.graph, dict[tuple[int, int, bool], Potential]()
        turns = chain([graph.round[:0]], graph.round[:, None])
        before, *states = passes(graph.factors, graph.observations, zip(turns, repeat(0.0)))
        for factor, after in zip(graph.round.tolist(), states, strict=True):
            for to_factor in True, False:
                for variable in graph.tables[factor].scope:
                    read = graph.to_factor if to_factor else graph.from_factor
                    new = read(before if to_factor else after, factor, variable).potential
                    old = last.get(key := (factor, variable, to_factor))
                    was = old.probabilities if old else 1 / new.values.size
                    last[key] = new
                    # A factor of one variable makes no use of what it hears.
                    useful = len(graph.tables[factor].scope) > to_factor
                    if useful and not np.allclose(new.probabilities, was, rtol=1e-9, atol=0):
                        yield Sent(*key, before)
            before = after

    def _introduce(self, job: Job) -> Step:
        material, graph = self.material, self.graph
        near = [f for f, table in enumerate(graph.tables) if graph.query in table.scope]
        listed = range(len(graph.tables)) if len(graph.tables) <= 12 else near[:12]
        rows = [[f"f{factor + 1}", material.table_name(factor)] for factor in listed]
        note = f"{len(rows)} of {len(graph.tables)} factors." * (len(rows) < len(graph.tables))
        which = f" near {graph.asked[0]}" * (len(self._shown) < len(self._all))
        return Step(
            self.stage,
            "The factor graph",
            "Each CPT is a box, joined to its variables. All messages start even, and in a round "
            "each factor listens and answers, parents first and then back. The steps show the "
            f"messages{which} that change in round 1.",
            graph.scene([graph.query] * bool(which)),
            [Table("The factors", ["Factor", "CPT"], rows, labels=2, note=note)],
            formula=("P(x) = ", Operator("Π", "i"), Script("f", "i")),
        )

    def _message(self, sent: Sent, job: Job) -> Step:
        material, graph, (factor, variable, to_factor, before) = self.material, self.graph, sent
        name, box, symbol = material.names[variable], f"f{factor + 1}", graph.symbol(*sent[:3])
        ends, scope = [len(graph.tables) + factor, variable], graph.tables[factor].scope
        others = [each for each in scope if each != variable]
        if to_factor:
            inputs = graph.heard(before, variable, factor)
            result = product(material, "Product", inputs, [variable])
            panels = [Panel(f"What {name} has heard", [*inputs, result])]
            finding = "its finding e by " * (variable in material.evidence)
            sentence = (
                f"{name} multiplies {finding}what it has heard from its factors, leaving out what "
                f"{box} itself told it."
            )
            if not any(own == variable and f != factor for f, own in graph.edges):
                sentence = f"{name} has no other factor, so it passes on just its finding e."
            formula = times(each.heading for each in inputs)
            title, scene = f"{name} tells {box}", graph.scene([], ends[::-1])
        else:
            inputs = [Column(box, graph.tables[factor])]
            inputs += (graph.to_factor(before, factor, each) for each in others)
            panels = [
                Panel(f"From {material.names[v]}", [c])
                for v, c in zip(others, inputs[1:], strict=True)
            ]
            result, caption = inputs[0], f"{box} = {material.table_name(factor)}"
            sentence = f"{box} has no other variable, so it sends its own table."
            if others:
                whole = product(material, "Product", inputs, scope)
                result = marginal("Σ", whole, [variable])
                panels += [Panel(caption, [inputs[0], whole], Place.RIGHT)]
                panels += [Panel("Summed out", [result], Place.BELOW)]
                sentence = (
                    f"{box} multiplies its table by what it has heard from "
                    f"{material.listed(others)}, and sums out all but {name}."
                )
            else:
                panels = [Panel(caption, [result])]
            formula = summed(material.commas(others), times(each.heading for each in inputs))
            title, scene = f"{box} tells {name}", graph.scene(others, ends)
        tables = graph.scaled(panels, symbol)
        asked = _scaling_question(material, result, tables, f"the message when {title}")
        asked = asked and replace(asked, scene=scene)
        return Step(
            self.stage, title, sentence, scene, tables, asked, formula=(symbol, " ∝ ", formula)
        )


def _scaling_question(
    material: Material, result: Column, tables: Sequence[Table], what: str
) -> NumberQuestion | None:
    """Ask for the first entry of a result once it is scaled, unless it needs no scaling."""
    numbers, (variable,) = result.potential.probabilities, result.potential.scope
    if np.isclose(numbers.sum(), 1) or np.count_nonzero(numbers) < 2:
        return None
    return NumberQuestion(
        f"Scaled to sum to 1, what is the entry for {material.assignment(variable, 0)} of {what}?",
        numbers[0] / numbers.sum(),
        f"{utility_text(numbers[0])} / {utility_text(numbers.sum())}",
        [(numbers[0], "That isn’t scaled yet.")],
        tables=tables[:-2],
    )


class Rounds:
    stage = "rounds"

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.material = graph, graph.material

    def plan(self) -> list[Maker]:
        if self.material.clash:
            return [lambda job: Step(self.stage, "No beliefs", NO_BELIEFS, self.graph.scene())]
        last = len(self._states) - 1
        return [partial(self._round, n) for n in [*range(min(last, _ROUNDS_SHOWN)), last]]

    @cached_property
    def _states(self) -> list[Iteration]:
        graph, states = self.graph, []
        rounds = passes(graph.factors, graph.observations, repeat((graph.round, 0.0)))
        for state in islice(rounds, MOST_ROUNDS):
            states.append(state)
            if state.change < _SETTLED:
                break
        return states

    def _round(self, number: int, job: Job) -> Step:
        material, graph, query = self.material, self.graph, self.graph.query
        exact, curve = graph.posteriors, []
        for state in self._states[: number + 1]:
            beliefs = [np.where(each < 1e-200, 0, each) for each in state.beliefs(graph.factors)]
            gaps = [abs(ours - true).round(12) for ours, true in zip(beliefs, exact, strict=False)]
            curve.append(max(gap.max() for gap in gaps))
        worst = sorted(range(len(exact)), key=lambda node: -gaps[node].max())[:_MOST_COMPARED]
        rows = []
        for node in dict.fromkeys([*worst, query]):
            at = int(gaps[node].argmax())
            pair = Number(beliefs[node][at]), Number(exact[node][at])
            rows.append([material.assignment(node, at), *map(str, (*pair, distance(*pair)))])
        heard = graph.heard(self._states[number], query)
        belief = product(material, "Product", heard, [query])
        tables = graph.scaled(
            [Panel(f"What {graph.asked[0]} has heard", [*heard, belief])], "Belief"
        )
        asked = _scaling_question(material, belief, tables, f"the belief in {graph.asked[0]}")
        headings = ["State", "Loopy", "Exact", "Distance"]
        tables.append(Table(f"The furthest out, and {graph.asked[0]}", headings, rows))
        rounds = Axis("Round", (1, max(len(self._states), 2)), whole=True)
        curves = [Curve("", range(1, number + 2), curve)]
        plot = Plot("Largest distance", curves, rounds, Axis(span=(0, 1.1 * max(curve) or 1)), True)
        return Step(
            self.stage,
            f"After round {number + 1}",
            self._verdict(number, rows[0]),
            graph.scene([query, *(len(graph.tables) + f for f, v in graph.edges if v == query)]),
            tables,
            asked,
            formula=(f"belief({graph.asked[0]}) ∝ ", times(each.heading for each in heard)),
            plots=[plot],
        )

    def _verdict(self, number: int, worst: Sequence[str]) -> str:
        state, _, _, gap = worst
        found = f"the largest distance from the engine’s exact beliefs is {gap}, at {state}."
        if gap == "0":
            found = "they match the engine’s exact beliefs."
        if number < len(self._states) - 1:
            return f"Beliefs are the products of what each variable has heard. So far {found}"
        if self._states[-1].change >= _SETTLED:
            return (
                f"The messages have not settled after {counted(number + 1, 'round')}, and {found}"
            )
        why = "Without loops, that is certain."
        if self.graph.has_loops:
            why = "With loops, that is not assured."
        if gap != "0":
            why = "Messages that have come round a loop are multiplied as if they were independent."
        return f"The beliefs have settled, and {found} {why}"
