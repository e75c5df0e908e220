"""Says why the beliefs are missing or not exact, and offers a way on."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QSizePolicy

from bneditor.analysis.marginals import accuracy_text
from bneditor.errors import Cancelled, ImpossibleEvidence, TooLarge
from bneditor.inference.beliefs import Beliefs, Estimate
from bneditor.model.evidence import describe_step
from bneditor.ui.inference.findings import describe_entered, retract_one
from bneditor.ui.session import Session
from bneditor.ui.theme.style import styled
from bneditor.ui.widgets.basics import Choice, button, clear, column, paragraph
from bneditor.ui.widgets.plain_text import plain_tooltip

MAX_CHOICES = 6


class InferenceStatus(QFrame):
    def __init__(self, session: Session, adjust_memory: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._adjust_memory = Choice("Memory limit…", adjust_memory)
        self._titles: list[str] = []
        self.heading = paragraph(look="heading")
        self.text = paragraph()
        self._choices = column(spacing=4)
        self.setLayout(column(self.heading, self.text, self._choices, margin=8, spacing=4))
        self.hide()
        session.live.changed.connect(self._follow)
        session.live.worker.busy_changed.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    @Slot()
    def _follow(self) -> None:
        live = self._session.live
        failure, beliefs = live.answer.failure, live.answer.beliefs
        resume = Choice("Compute the beliefs", live.ask_again)
        if live.stale and not live.worker.jobs:
            self._show("hint", "Not up to date", "The last attempt broke off.", [resume])
        elif live.stale:
            # It says something about other findings, but hiding it would make the panel jump.
            self.setEnabled(False)
        elif isinstance(failure, ImpossibleEvidence):
            self._show_clash(failure)
        elif isinstance(failure, TooLarge):
            self._show_too_large(failure)
        elif isinstance(failure, Cancelled):
            self._show("hint", "Cancelled", "There are no beliefs until you resume.", [resume])
        elif failure is not None:
            self._show("alert", "No beliefs", str(failure), [])
        elif beliefs is not None and beliefs.unidentified:
            self._show("alert", "Not identifiable", accuracy_text(beliefs), [])
        elif isinstance(beliefs, Estimate):
            self._show_estimate(beliefs)
        elif beliefs is not None and beliefs.unsolved:
            causes = list(dict.fromkeys(beliefs.withheld.values()))
            self._show("alert", "No best policy", beliefs.unsolved, self._ways_to(causes[:2]))
        elif beliefs is not None and beliefs.withheld:
            self._show_withheld(beliefs)
        elif beliefs is not None and (solution := beliefs.solution) and solution.is_local:
            self._show("hint", "Locally best", solution.caveats, [])
        elif beliefs is not None and beliefs.solution and beliefs.solution.made:
            self._show("hint", "Taken as made", beliefs.solution.made_text, [])
        elif beliefs is not None and not beliefs.settled and not live.answer.can_refine:
            self._show("alert", "", f"{accuracy_text(beliefs)} Method: {beliefs.method}.", [])
        elif beliefs is not None and beliefs.quantities:
            accuracy = accuracy_text(beliefs) if beliefs.settled else "Not settled yet: refining…"
            self._show("muted", "", accuracy, [])
            self.text.setToolTip(f"Method: {beliefs.method}")
        else:
            self.hide()

    def _show_clash(self, failure: ImpossibleEvidence) -> None:
        session = self._session
        network = session.live.answer.network
        if describe_step(network):
            # Findings at other steps are retracted on the Time tab.
            self._show("alert", "Impossible evidence", str(failure), [])
            return
        choices = [
            Choice(
                f"Retract {describe_entered(network, name)}",
                partial(retract_one, session, name),
            )
            for name in failure.findings
        ]
        all_offered = 1 < len(choices) <= MAX_CHOICES
        text = "These findings clash: they can't be true together." if all_offered else str(failure)
        self._show("alert", "Impossible evidence", text, choices)

    def _show_too_large(self, failure: TooLarge) -> None:
        sample = Choice("Estimate by sampling", self._session.live.allow_sampling)
        choices = [sample] if self._session.live.answer.can_sample else []
        choices += [self._adjust_memory, *self._ways_to(failure.nodes[:2])]
        self._show("alert", "Too large to be exact", str(failure), choices)

    def _show_estimate(self, estimate: Estimate) -> None:
        text = (
            f"Estimated from {estimate.samples:,} samples, "
            f"which are worth {estimate.effective_samples:,.0f} independent ones."
        )
        if estimate.unreliable:
            text += " That is too few: trust neither the beliefs nor their error bars."
        look, heading = ("alert", " and unreliable") if estimate.unreliable else ("hint", "")
        self._show(look, f"Approximate{heading}", text, [self._adjust_memory])

    def _show_withheld(self, beliefs: Beliefs) -> None:
        text = "They depend on a node with an error. The checker says what it is."
        causes = list(dict.fromkeys(beliefs.withheld.values()))
        self._show("alert", "Some beliefs are withheld", text, self._ways_to(causes[:2]))

    def _ways_to(self, names: Sequence[str]) -> list[Choice]:
        names = [name for name in names if name in self._session.network]
        return [Choice(f"Go to {name}", partial(self._session.reveal, name)) for name in names]

    def _show(self, look: str, heading: str, text: str, choices: Sequence[Choice]) -> None:
        styled(self, look)
        self.heading.setText(heading)
        self.heading.setVisible(bool(heading))
        self.text.setToolTip("")
        self.text.setText(text)
        # An estimate is refined many times a second, and its button must stay clickable.
        if (titles := [choice.title for choice in choices]) != self._titles:
            self._titles = titles
            clear(self._choices)
            for choice in choices[:MAX_CHOICES]:
                offer = button(*choice)
                offer.setToolTip(plain_tooltip(choice.title))
                offer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                self._choices.addWidget(offer)
        self.setEnabled(True)
        self.show()
