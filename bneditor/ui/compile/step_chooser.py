"""Asks which steps to make slides of, by the numbers that the tab shows within each stage."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLineEdit, QWidget

from bneditor.drawing.stages.slides import steps_among
from bneditor.errors import ModelError
from bneditor.teaching.timeline import Timeline
from bneditor.ui.widgets.basics import STRETCH, button, column, label, paragraph, row


class StepChooser(QDialog):
    def __init__(
        self, parent: QWidget, timeline: Timeline, chosen: Callable[[Sequence[int]], object]
    ) -> None:
        super().__init__(parent)
        self._timeline, self._chosen = timeline, chosen
        self.setWindowTitle("Steps for slides")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields: dict[str, QLineEdit] = {}
        grid = QGridLayout()
        for index, (stage, span) in enumerate(timeline.spans.items()):
            tick = QCheckBox(timeline.lesson.stages[stage])
            tick.setChecked(True)
            field = self.fields[stage] = QLineEdit(f"1-{len(span)}" if span[1:] else "1")
            field.setAccessibleName(f"Steps of {tick.text()}")
            tick.toggled.connect(field.setEnabled)
            for at, each in enumerate([tick, field, label(f"of {len(span):,}", "muted")]):
                grid.addWidget(each, index, at)
        self.refusal = paragraph(look="error")
        export = button("Export…", self._accept, "primary")
        buttons = row(STRETCH, button("Cancel", self.reject), export)
        hint = label("Give steps as the tab counts them, such as 3-9, 12.", "muted")
        self.setLayout(column(hint, grid, self.refusal, buttons, margin=14, spacing=8))
        export.setDefault(True)

    def _accept(self) -> None:
        numbers: list[int] = []
        for stage, field in self.fields.items():
            try:
                if field.isEnabled() and field.text().strip():
                    numbers += steps_among(field.text(), self._timeline.spans[stage])
            except ModelError as error:
                self.refusal.setText(str(error))
                field.setFocus()
                return
        if numbers:
            self.accept()
            self._chosen(numbers)
        else:
            self.refusal.setText("Choose at least one step.")
