"""The form for the selected nodes, however many, or for the network when none is selected."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, cast

from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QScrollArea,
    QToolButton,
    QWidget,
)

from bneditor.editing.sources import set_source
from bneditor.editing.tables.intervals import bounds_text, read_bounds, set_intervals
from bneditor.editing.tables.state_lists import set_listed_states, states_text
from bneditor.job import Job
from bneditor.model.edits import rename_node, update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.presets import PRESETS, Preset, apply_preset
from bneditor.model.sources import Subject
from bneditor.model.time_edits import set_timing
from bneditor.model.variable import Kind
from bneditor.ui.properties.constants import ConstantsField
from bneditor.ui.properties.fields import LineField, NoteField, common
from bneditor.ui.properties.looks import Looks
from bneditor.ui.properties.utility_fields import Change, UtilityFields
from bneditor.ui.session import Session
from bneditor.ui.theme.style import styled
from bneditor.ui.time.step_bar import TIMINGS, has_time
from bneditor.ui.widgets.basics import button, column, small_button
from bneditor.ui.widgets.fields import Options
from bneditor.ui.widgets.plain_text import plain_label

_NARROWEST = 236
"""Any less cuts the fields off."""
_TABLES = {Kind.DECISION: "Show policy", Kind.UTILITY: "Edit utilities"}
_MEMORIES = {"All the past": True, "Only its parents": False}
_UNDO_LABELS = {"shows_table": "Show table on canvas", "remembers": "Change memory"}


class PropertiesPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._ids: tuple[int, ...] = ()
        """The nodes on show. They lag behind the selection until what was typed is entered."""
        self.name = LineField("Name")
        self.title = LineField("Title", "Shown in place of the name")
        self.states = LineField("States", "With commas between them")
        self.intervals = LineField("Intervals", "0 10 20, or 0 to 100 by 10")
        self.intervals.setToolTip("The bounds of a numeric node's states. Use inf for an open end.")
        self.memory = Options("What the decision knows", _MEMORIES)
        self.memory.setToolTip(
            "Besides its parents, a decision can remember the earlier ones and all that they saw."
        )
        self.memory.setFixedHeight(self.name.sizeHint().height())
        self.memory.setPlaceholderText("Mixed")
        self.memory.activated.connect(lambda: self._update("remembers", self.memory.value))
        self.timing = Options("In time", {title: each for each, title in TIMINGS.items()})
        self.timing.setPlaceholderText("Mixed")
        self.timing.activated.connect(self._set_timing)
        self.utility = UtilityFields()
        self.unit = LineField("Unit", "Such as GBP or days")
        self.constants = ConstantsField(session)
        self.looks = Looks()
        self.note = NoteField()
        self.source = LineField("Source", "Where its numbers came from")
        self.open_table = button("", session.table_wanted.emit, "primary")
        self._fields: tuple[LineField | NoteField, ...] = (
            self.name,
            self.title,
            self.states,
            self.unit,
            self.intervals,
            *self.utility.edits,
            self.note,
            self.source,
        )
        self._lay_out()

        entries: tuple[tuple[LineField | NoteField, Callable[[str], None]], ...] = (
            (self.name, self._rename),
            (self.title, partial(self._update, "title")),
            (self.states, self._set_states),
            (self.unit, partial(self._update, "unit")),
            (self.intervals, self._set_intervals),
            *((field, partial(self._set_typed, field)) for field in self.utility.edits),
            (self.note, self._set_note),
            (self.source, self._set_source),
        )
        for field, enter in entries:
            field.entered.connect(partial(self._enter, enter))
            session.drafts.watch(field, enter)
        self.looks.chosen.connect(self._update)
        self.utility.chosen.connect(self._edit_utilities)
        session.opened.connect(self._forget)
        session.changed.connect(self._refresh)
        session.selection_changed.connect(self._follow_selection)
        self._follow_selection()

    def add_below(self, widget: QWidget) -> None:
        """Give the room under the form to a widget."""
        self._column.insertWidget(1, widget, 1)

    def _lay_out(self) -> None:
        self.presets = small_button("Choose from common states", "ph.list-bullets")
        menu = QMenu(self.presets)
        for preset in PRESETS:
            menu.addAction(preset.title, partial(self._apply_preset, preset))
        self.presets.setMenu(menu)
        self.presets.setFixedHeight(self.states.sizeHint().height())
        self.presets.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._states_row = QHBoxLayout()
        self._states_row.setSpacing(1)
        self._states_row.addWidget(self.states)
        self._states_row.addWidget(self.presets)
        body = QWidget()
        self._form = QFormLayout()
        self._form.setVerticalSpacing(4)
        self._column = column(self._form, margin=10, spacing=10)
        self._column.addStretch()
        body.setLayout(self._column)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        # Two of a utility's rows stand in for States and Intervals, and the rest go at the foot.
        counting = list(self.utility.rows.items())
        rows: dict[str, Any] = {
            "Name": self.name,
            "Title": self.title,
            "States": self._states_row,
            "Unit": self.unit,
            "Intervals": self.intervals,
            "Knows": self.memory,
            "In time": self.timing,
            **dict(counting[:2]),
            "Note": self.note,
            "Source": self.source,
            "Constants": self.constants,
        }
        for title, field in (*rows.items(), *counting[2:]):
            name = styled(plain_label(title), "muted")
            name.setMinimumWidth(self.fontMetrics().horizontalAdvance("Intervals") + 4)
            self._form.addRow(name, field)
        self._states_title = cast(QLabel, self._form.labelForField(self._states_row))
        self._form.insertRow(len(rows), self.looks)
        self._form.insertRow(len(rows) + 1, self.open_table)
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setMinimumWidth(_NARROWEST)
        self.verticalScrollBar().rangeChanged.connect(self._make_room_for_bar)
        self._make_room_for_bar(0, 0)

    def _make_room_for_bar(self, _: int, overflow: int) -> None:
        """A scroll bar takes the margin, so that the fields keep their width."""
        bar = self.verticalScrollBar().sizeHint().width()
        self._column.setContentsMargins(10, 10, 2 if overflow else 2 + bar, 10)

    @property
    def _nodes(self) -> list[Node]:
        by_id = self._session.network.by_id
        return [by_id[node_id] for node_id in self._ids if node_id in by_id]

    def _forget(self) -> None:
        self._ids, self._document = (), self._session.document
        for field in self._fields:
            field.discard()

    def _follow_selection(self) -> None:
        for field in self._fields:
            field.finish()
        self._ids = self._session.selection
        self._refresh()

    def _refresh(self) -> None:
        nodes, network = self._nodes, self._session.network
        kinds = {node.kind for node in nodes}
        # A field that doesn't apply is disabled and not hidden, so that the others stay put.
        weighed, decided = kinds == {Kind.UTILITY}, kinds == {Kind.DECISION}
        for each in (self.title, self.source, self.looks, self.open_table):
            self._form.setRowVisible(each, bool(nodes))
        measured = bool(nodes) and all(node.variable.is_quantity for node in nodes)
        self._form.setRowVisible(self._states_row, bool(nodes) and not (measured or weighed))
        self._form.setRowVisible(self.unit, measured)
        self._form.setRowVisible(self.constants, not nodes)
        self._form.setRowVisible(self.intervals, bool(nodes) and not (weighed or decided))
        self._form.setRowVisible(self.memory, decided)
        self._form.setRowVisible(self.timing, bool(nodes) and has_time(self._session))
        self.utility.show_nodes(self._form, network, nodes if weighed else [])
        for field, applies in (
            (self.name, len(nodes) < 2),
            (self.title, len(nodes) == 1),
            (self.states, Kind.UTILITY not in kinds),
            (self.presets, Kind.UTILITY not in kinds),
            (self.intervals, kinds == {Kind.CHANCE}),
        ):
            field.setEnabled(applies)
        self._states_title.setText("Options" if decided else "States")
        name = nodes[0].name if nodes else network.name
        self.name.show_value(f"{len(nodes):,} nodes" if nodes[1:] else name)
        self.note.show_value(common(node.note for node in nodes) if nodes else network.note)
        if nodes:
            states = common(node.states for node in nodes)
            bounds = common(() if measured else node.variable.bounds or () for node in nodes)
            table = _TABLES.get(nodes[-1].kind, "Edit CPT")
            self.open_table.setText("Edit formula" if nodes[-1].is_computed else table)
            self.unit.show_value(common(node.unit for node in nodes))
            self.source.show_value(common(node.cited.get(Subject(), "") for node in nodes))
            self.title.show_value(common(node.title for node in nodes))
            self.states.show_value(None if states is None else states_text(states))
            self.intervals.show_value(None if bounds is None else bounds_text(bounds))
            remembers = common(node.remembers for node in nodes)
            self.memory.setCurrentIndex(-1 if remembers is None else int(not remembers))
            timing = common(node.variable.timing for node in nodes)
            self.timing.setCurrentIndex(-1 if timing is None else [*TIMINGS].index(timing))
            self.looks.show_nodes(nodes)

    def _enter(self, enter: Callable[[str], None], text: str) -> None:
        # Opening a file takes the focus from a field, whose text is not meant for that file.
        if self._document is self._session.document:
            enter(text)

    def _edit_each(
        self, field: LineField, label: str, change: Callable[[Network, str], Network]
    ) -> None:
        names = [node.name for node in self._nodes]
        self._finish(field, self._session.edit(label, partial(reduce, change, names)))

    def _finish(self, field: LineField, accepted: bool) -> None:
        """Text that is refused stays in its field, to be corrected."""
        if accepted:
            self._refresh()
        else:
            styled(field, "error")

    def _rename(self, text: str) -> None:
        if self._ids:
            self._edit_each(self.name, "Rename node", partial(rename_node, new_name=text))
        elif text != self._session.network.name:
            self._session.edit("Rename network", lambda network: replace(network, name=text))

    def _set_states(self, text: str) -> None:
        self._edit_each(self.states, "Change states", partial(set_listed_states, text=text))

    def _set_intervals(self, text: str) -> None:
        session, names = self._session, [node.name for node in self._nodes]

        def cut(network: Network, job: Job | None = None) -> Network:
            bounds = read_bounds(text) if text else None
            for name in names:
                network = set_intervals(network, name, bounds, job, session.noticed.emit)
            return network

        # Averaging the children's rows takes inference.
        if any(
            node.variable.bounds and session.network.children[node.name] for node in self._nodes
        ):
            session.edit_in_background("Change intervals", cut, self._refresh)
        else:
            self._finish(self.intervals, session.edit("Change intervals", cut))

    def _set_typed(self, field: LineField, text: str) -> None:
        label, change = self.utility.edits[field]
        self._finish(field, self._edit_utilities(label, partial(change, text)))

    def _edit_utilities(self, label: str, change: Change) -> bool:
        names = [node.name for node in self._nodes]
        return not names or self._session.edit(label, lambda network: change(network, names))

    def _set_timing(self) -> None:
        names = [node.name for node in self._nodes]
        change = partial(set_timing, names=names, timing=self.timing.value)
        self._session.edit("Change timing", change)
        self._refresh()  # A timing that is refused must not stay on show.

    def _set_note(self, text: str) -> None:
        if self._ids:
            self._update("note", text)
        elif text != self._session.network.note:
            self._session.edit("Change note", lambda network: replace(network, note=text))

    def _set_source(self, text: str) -> None:
        self._edit_each(self.source, "Set source", partial(set_source, text=text))

    def _update(self, field: str, value: object) -> None:
        names = [node.name for node in self._nodes if getattr(node, field) != value]
        if names:
            label = _UNDO_LABELS.get(field, f"Change {field}")
            self._session.edit(
                label, lambda network: update_nodes(network, names, **{field: value})
            )

    def _apply_preset(self, preset: Preset) -> None:
        self.states.discard()
        names = [node.name for node in self._nodes]
        self._session.edit("Change states", lambda network: apply_preset(network, names, preset))
