"""The most probable states of all nodes together, or of the selected ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bneditor.job import Job
from bneditor.model.numbers import probability_text
from bneditor.ui.commands import Shortcut
from bneditor.ui.inference.analysis import Question, Result
from bneditor.ui.plain_table import Table

if TYPE_CHECKING:
    from bneditor.inference.engine import Engine


class MostProbable(Question):
    title = "Most probable explanation"
    shortcuts: ClassVar[tuple[Shortcut, ...]] = ("Ctrl+Shift+M",)

    @staticmethod
    def answer(engine: Engine, names: tuple[str, ...], job: Job) -> Result:
        network = engine.network
        best = engine.most_probable(network.findings, names or None, network.interventions, job=job)
        chance = probability_text(best.log_probability)
        if chance == "1" and best.log_probability < -1e-12:
            chance = "just under 1"
        summed = ", whatever the other nodes are" if names else ""
        return Result(
            f"The most probable combination of states{summed}. "
            f"Given the findings, its probability is {chance}.",
            Table(
                ("Node", "State"),
                [(network[name].label, state) for name, state in best.states.items()],
            ),
        )


class MostProbableOfSelected(MostProbable):
    title = "Most probable states of the selected (MAP)"
    shortcuts = ()
    about_selection = "Select the nodes whose most probable combination of states you want."
