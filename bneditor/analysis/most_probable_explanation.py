"""The most probable states of all nodes (MPE), or of some with the rest summed out (MAP)."""

from collections.abc import Iterable
from dataclasses import dataclass

from bneditor.analysis.query import Model, Query, of_query
from bneditor.analysis.results import Column, Reportable, Result, Row, Table
from bneditor.inference.beliefs import Explanation
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.text import probability_text


@dataclass(frozen=True)
class MostProbable(Reportable):
    query: Query
    explanation: Explanation
    of_all: bool

    @of_query
    def result(self) -> Result:
        best, network = self.explanation, self.query.network
        chance = probability_text(best.log_probability)
        if self.query.error:
            chance = "≈" + probability_text(best.log_probability, 1 + (self.query.error < 0.1))
        elif chance == "1" and best.log_probability < -1e-12:
            chance = "just under 1"
        summed = "" if self.of_all else ", whatever the other nodes are"
        sentence = (
            f"The most probable combination of states{summed}. "
            f"Given the findings, its probability is {chance}."
        )
        # Where the selection chose the nodes, a click on a row must not change it.
        rows = [
            Row((network[name].label, state), nodes=(name,) * self.of_all)
            for name, state in best.states.items()
        ]
        table = Table("States", [Column("Node"), Column("State")], rows)
        return Result("Most probable explanation", sentence, [table])


def most_probable_explanation(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    over: Iterable[str] | None = None,
    job: Job | None = None,
) -> MostProbable:
    """Find the most probable states of all nodes at all steps, or of the nodes `over`.

    Decisions that are open follow the best policy.
    """
    query = Query.of(engine := Engine.of(model), evidence, do, job)
    best = engine.most_probable(evidence, None if over is None else query.names(over), do, job)
    return MostProbable(query, best, over is None)
