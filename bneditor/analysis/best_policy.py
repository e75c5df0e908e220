"""The best policy of an influence diagram, as tables."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from bneditor.analysis.margin import Margin, margin_of
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import Bar, Column, Reportable, Result, Row, Table, Unit, utilities
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions

MOST_CASES = 10_000


@dataclass(frozen=True)
class BestPolicy(Reportable):
    query: Query
    solution: Solution
    margin: Margin | None

    @of_query
    def result(self) -> Result:
        solution = self.solution
        (worth,) = utilities([solution.certainty_equivalent])
        measure = f"{'a' if solution.diagram.risk_attitude else 'an'} {solution.measure}"
        sentence = f"The best policy has {measure} of {worth}. {solution.made_text}"
        sentence = f"{sentence.strip()} {self.margin.sentence if self.margin else ''}"
        tables = [_options(solution), *map(policy_table, solution.policies.values())]
        if any(each.name for each in solution.diagram.used_criteria):
            amounts = solution.by_criterion()
            rows = [
                Row((each.title, amounts[each.name], each.factor))
                for each in solution.diagram.used_criteria
            ]
            expected = Column("Expected", Unit.PLAIN if self.query.utility_error else Unit.UTILITY)
            columns = [Column("Criterion"), expected, Column("Counts for", Unit.PRICE)]
            tables.append(Table("Criteria", columns, rows))
        totals = defaultdict[str, float](float)
        for name, amount in solution.utilities.items():
            totals[self.query.source(name)] += amount  # Over time, a utility has many copies.
        if len(totals) > 1:
            rows = [Row(each, nodes=each[:1]) for each in totals.items()]
            columns = [Column("Utility"), Column("Expected, times its weight", Unit.UTILITY)]
            tables.append(Table("Utilities", columns, rows))
        return Result("Decisions", sentence.strip(), tables)


def best_policy(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> BestPolicy:
    """Solve a diagram, and weigh each option of its decisions."""
    network = Engine.of(model).network
    if not (network.decisions or network.utilities):
        raise NotApplicable("The network has no decision and no utility.")
    query, solution = Query.solved(model, evidence, do, job)
    solution.prepare(solution.diagram.decisions, job := job or Job())
    return BestPolicy(query, solution, margin_of(query, solution, job))


def _options(solution: Solution) -> Table:
    rows, title = [], solution.measure.capitalize()
    for name, options in solution.options.items():
        worths = [*map(solution.certain, options.values())]
        for option, worth, text in zip(options, worths, utilities(worths), strict=True):
            label = f"{name} = {option}"
            rows.append(Row((name, option, worth), label, text, [Bar(worth)], nodes=(name,)))
    columns = [Column("Decision"), Column("Option"), Column(title, Unit.UTILITY)]
    return Table("If an option is always taken", columns, rows, axis=Axis(title))


def policy_table(policy: Policy, most: int = MOST_CASES) -> Table:
    options = policy.family[-1].states if policy.utilities else ()
    rows = [
        Row((*case, best, *(None if math.isnan(v) else v for v in values[: len(options)])))
        for case, best, values in islice(policy.cases(), most + 1)
    ]
    title = f"Policy of {policy.decision}"
    title += f", with the expected {policy.utilities_text}" * bool(options)
    title += f": the first {most:,} cases" * (len(rows) > most)
    columns = [
        *map(Column, (*policy.parents, "Choose")),
        *(Column(o, Unit.UTILITY) for o in options),
    ]
    return Table(title, columns, rows[:most])
