"""The value of an imperfect test against its price, and what to do on each reading."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query, state_label
from bneditor.analysis.results import (
    PROBABILITY,
    Action,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percent,
    utility,
)
from bneditor.analysis.value_of_information import (
    InformationValue,
    add_test,
    exactly,
    is_editable,
    priced,
    seen_or_told,
    solve_open,
    tested,
    verdict,
)
from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.decisions.best_policy import joints_under
from bneditor.inference.decisions.solution import Solution
from bneditor.job import Job
from bneditor.model.edits import add_arc
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.node import Node
from bneditor.text import quoted_list

if TYPE_CHECKING:
    from bneditor.inference.decisions.solver import Solver

_ADDING = "The decision then sees the reading. The price is not added to the utilities."


@dataclass(frozen=True, eq=False)
class ValueOfTest(Reportable):
    query: Query
    state: str | None
    test: Floats | None
    """The state that a new test is for, and its table. None for a test that is drawn."""
    price: float
    imperfect: InformationValue
    perfect: InformationValue | None
    """Of knowing for certain what the test measures, if that can be known in time."""
    informed: Solution
    """With the test."""
    reading: Node
    choices: Floats
    """The joint distribution of the reading and the option that is then chosen."""

    @property
    def advice(self) -> dict[str, tuple[str, ...]]:
        """For each reading that can occur, the options that the best policy then takes."""
        options = self.informed.diagram[self.imperfect.before].states
        rows = zip(self.reading.states, self.choices.tolist(), strict=True)
        return {reading: tuple(compress(options, row)) for reading, row in rows if any(row)}

    @of_query
    def result(self) -> Result:
        return Result("Value of a test", self._sentence(), [self._worth(), self._readings()])

    def _sentence(self) -> str:
        found, network, solver = self.imperfect, self.query.network, self.informed.solver
        node, decision = network[found.node], network[found.before]
        test = node.label if self.state is None else f"A test for {state_label(node, self.state)}"
        sentence = verdict(f"{test} before {decision.label}", found, self.price)
        if self.state is not None and solver.knows(found.before, found.node):
            return f"{sentence} That decision sees {node.label} itself already."
        if orders := [name for name in self.reading.parents if name in solver.order]:
            labels = quoted_list([network[name].label for name in orders])
            return f"{sentence} Any cost of {labels} in the diagram is counted already."
        return sentence

    def _worth(self) -> Table:
        found, perfect = self.imperfect, self.perfect
        amounts = [("This test", found.value, 0)]
        if perfect is not None:
            amounts.append((f"Knowing {perfect.node} for certain", perfect.value, 0))
        amounts += [("Its price", self.price, 1)] * bool(self.price)
        if self.test is None:
            link = partial(add_arc, parent=found.node, child=found.before)
            actions = [Action("Let the decision see it", "Add arc", link)]
        else:
            add = partial(add_test, node=found.node, test=self.test, before=found.before)
            actions = [Action("Add the test to the network", "Add test", add)]
        actions *= is_editable(self.query, found) and not found.already_seen
        note = _ADDING if actions else ""
        rows = [
            Row(
                (what, amount),
                what,
                utility(amount),
                [Bar(amount, series=series)],
                note,
                actions=actions.copy,
            )
            for what, amount, series in amounts
        ]
        columns = [Column("What"), Column("Utility", Unit.UTILITY)]
        legend = ("Gain", "Price") * bool(self.price)
        return Table("Worth", columns, rows, legend, ready=True, axis=Axis("Utility"))

    def _readings(self) -> Table:
        decision, diagram, rows = self.imperfect.before, self.informed.diagram, []
        seen = self.informed.policies[decision].parents
        others = " and ".join(diagram[name].label for name in seen if name != self.reading.name)
        for reading, options in self.advice.items():
            chance = float(self.choices[self.reading.variable.index(reading)].sum())
            chosen = " or ".join(options)
            label = f"If it reads {reading}, choose {diagram[decision].label} = {chosen}"
            label += f", depending on {others}" * (len(options) > 1)
            rows.append(Row((reading, chance, chosen), label, percent(chance), [Bar(chance)]))
        columns = [Column("Reading"), Column("Probability", Unit.PERCENT), Column(decision)]
        return Table("What to do with the reading", columns, rows, span=(0, 1), axis=PROBABILITY)


def value_of_test(
    model: Model,
    target: str,
    state: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    price: float | None = None,
    before: str | None = None,
    job: Job | None = None,
) -> ValueOfTest:
    """Value a test, and find what to do on each of its readings.

    `target` is the test's own node, whose cost of observing is the default `price`. Given a
    `sensitivity` and a `specificity`, the test is instead a new one for that `state` of `target`.
    """
    query, solution, before = solve_open(model, evidence, do, before, job := job or Job())
    name, test = query.name(target), None
    if sensitivity is None and specificity is None:
        if isinstance(query.findings.get(name), str | float) or name in query.do:
            raise ModelError(f"The reading of “{name}” is entered. Retract it to value the test.")
        found, informed = next(seen_or_told(solution, name, before, job))
        state, reading = None, informed.diagram[name]
        price = reading.observing_cost if price is None else price
        measured = [parent for parent in query.parents(name) if query.is_chance(parent)]
    elif state is None or sensitivity is None or specificity is None:
        raise ModelError("A new test needs a state, a sensitivity and a specificity.")
    else:
        test = screening_test(solution.diagram[name], state, sensitivity, specificity)
        found, informed = tested(solution, name, test, before, job)
        reading, measured = informed.diagram.nodes[-1], [name]
    choices = joints_under(informed, job)([reading.name, found.before])
    perfect = _for_certain(informed, measured, found, job)
    query = query.covering(informed, job)
    return ValueOfTest(query, state, test, price or 0.0, found, perfect, informed, reading, choices)


def _for_certain(
    informed: Solution, measured: list[str], found: InformationValue, job: Job
) -> InformationValue | None:
    solver, decision = informed.solver, found.before
    if not measured or any(decision not in solver.could_know(name) for name in measured):
        return None

    def tell(solver: "Solver") -> "Solver":
        for name in measured:
            solver = solver if solver.knows(decision, name) else solver.seeing(name, decision)
        return solver

    # It is only there to compare with, so the test is valued even where this can't be.
    with suppress(ModelError, TooLarge):
        labels = " and ".join(informed.diagram[name].label for name in measured)
        knowing = exactly(tell(solver), job).certainty_equivalent
        sure = InformationValue(labels, decision, knowing, found.not_knowing, measure=found.measure)
        return priced(sure, solver, tell, job)
    return None


def screening_test(node: Node, state: str, sensitivity: float, specificity: float) -> Floats:
    """Make the table of a test for one state, which reads positive or negative."""
    node.variable.require_states()
    if not (0 <= sensitivity <= 1 and 0 <= specificity <= 1):
        raise ModelError("Sensitivity and specificity lie between 0 and 100%.")
    rows = np.tile([round(1 - specificity, 15), specificity], (len(node.states), 1))
    rows[node.variable.index(state)] = sensitivity, round(1 - sensitivity, 15)
    return rows
