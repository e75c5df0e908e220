"""The Data tab, by mouse and keys."""

import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

import bneditor
from bneditor.learning.parameters.estimator import is_locked
from bneditor.model.node import Role
from bneditor.ui.data import tables_step as tables
from tests.ui.driving import (
    buttons,
    choose_file,
    click,
    click_button,
    click_row,
    dialog_of,
    press,
    put,
    type_text,
)

SPRINKLER, TASTES = (each for each in bneditor.examples() if each.cases)
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def open_table(window, settle, tmp_path):
    def open_table(table, network=None, step="Columns"):
        if network is not None:
            put(window, network)
        if isinstance(table, str):
            (tmp_path / "cases.csv").write_text(table)
            table = tmp_path / "cases.csv"
        window.opening.open(table)
        settle(window.session)
        return window.parts.data.workbench.show_step(step)

    return open_table


def pick(options, title):
    options.setFocus()
    options.showPopup()
    view = options.view()
    view.setCurrentIndex(view.model().index(options.findText(title), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    QApplication.processEvents()


def retype(field, text):
    field.setFocus()
    field.selectAll()
    type_text(text)


def test_a_dropped_table_opens_in_the_tab_and_makes_nodes(window, settle):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(TASTES.cases)])
    keys = Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, keys))
    settle(window.session)
    assert window.centre.currentWidget() is window.parts.data
    click_button(window, "Make 6 nodes from the columns")
    settle(window.session)
    assert len({node.position for node in window.session.network.nodes}) == 6
    press(window, "Ctrl+Z")
    assert not window.session.network


def test_a_bad_file_leaves_the_open_table(window, open_table):
    open_table(TASTES.cases)
    open_table("")
    data = window.parts.data.data
    assert data.title == "tastes.csv" and data.cases is not None
    assert data.reader.message.text() == "“cases.csv” can't be opened: The file is empty."


def test_an_unknown_value_is_shown_and_corrected(window, open_table, settle):
    step = open_table("RAIN,cloudy\nYes,no\nno,<b>dull\nno,-9\n", bneditor.example("sprinkler"))
    data = window.parts.data.data
    assert data.cases is None and step.problem.text().startswith("Row 3: “<b>dull”")
    click_button(step, "Show")
    assert step._names == ["cloudy"]
    retype(window.parts.data.workbench.source.missing, "?, -9\n")
    settle(window.session)
    click_row(step.values, 0, 2)
    menu = QApplication.activePopupWidget()
    click(menu, menu.actionGeometry(menu.actions()[0]).center())
    settle(window.session)
    assert data.cases.to_dict() == {"Rain": ["yes", "no", "no"], "Cloudy": ["no", "yes", None]}


def test_columns_are_matched_left_out_and_counted(window, open_table, settle):
    step = open_table("wet,n,Rain\nyes,3,no\nno,1,no\n", bneditor.example("sprinkler"))
    data = window.parts.data.data
    pick(step.node, "Wet grass")
    for use in ("How many cases each row is", "Left out"):
        settle(window.session)
        click_row(step.columns, step.columns.indices[0] + 1)
        pick(step.use, use)
    settle(window.session)
    assert (data.cases.names, data.cases.counts.tolist()) == (("Wet grass",), [3, 1])
    window.session.edit("Rename", lambda net: bneditor.rename_node(net, "Wet grass", "Lawn"))
    settle(window.session)
    assert data.cases.names == ("Lawn",)


def test_cutting_by_typing_dragging_and_rule(window, open_table, settle, qtbot):
    step = open_table("Dose\n" + "".join(f"{n % 100}.5\n" for n in range(200)))
    data, discretiser = window.parts.data.data, step.discretiser

    def thresholds():
        settle(window.session)
        return data.cases["Dose"].variable.bounds[1:-1]

    assert thresholds() == (25, 50, 75)
    retype(discretiser.thresholds, "20; 60,5\n")
    assert thresholds() == (20, 60.5)

    histogram = discretiser.histogram

    def at(value):
        return QPoint(round(histogram.chart.x.pixel(value)), 40)

    QTest.mousePress(histogram, LEFT, pos=at(20))
    QTest.mouseMove(histogram, at(40))
    QTest.mouseRelease(histogram, LEFT, pos=at(40))
    assert thresholds() == (40, 60.5)
    QTest.mouseDClick(histogram, LEFT, pos=at(80))
    assert thresholds() == (40, 60.5, 80)
    QTest.mouseDClick(histogram, LEFT, pos=at(80))
    assert thresholds() == (40, 60.5)

    click_button(step, "Make 1 node")
    settle(window.session)
    press(window, "Ctrl+3")
    settle(window.session)
    retype(discretiser.intervals, "2\n")
    click_button(step, "Equal counts")
    assert thresholds() == (50,) == window.session.network["Dose"].variable.bounds[1:-1]


def test_a_clicked_row_becomes_the_findings(window, open_table):
    open_table("Rain,Cloudy\nyes,no\n?,yes\n", bneditor.example("sprinkler"))
    preview = window.parts.data.workbench.preview
    click_row(preview.view, 0)
    assert window.session.network.findings == {"Rain": "yes", "Cloudy": "no"}
    pick(preview.withheld, "Rain")
    assert window.session.network.findings == {"Cloudy": "no"}
    click_row(preview.view, 1)
    assert window.session.network.findings == {"Cloudy": "yes"}


def test_em_with_a_lock_is_one_undo_step(window, open_table, settle):
    step = open_table(SPRINKLER.cases, bneditor.example("sprinkler"), "Tables")
    click_row(step.locks, 0)
    before = window.session.network
    click_button(step, "Learn the tables")
    settle(window.session)
    assert window.session.network is before and "Cloudy" not in step.result.learned
    assert tuple(step.curves.plot.curves[0].ys) == step.result.log_likelihoods
    click_button(step, "Accept")
    assert window.session.network == bneditor.fit(before, SPRINKLER.cases).network != before
    press(window, "Ctrl+Z")
    assert window.session.network is before


def test_cancelling_and_editing_drop_the_result(window, open_table, settle, monkeypatch, qtbot):
    step = open_table(SPRINKLER.cases, bneditor.example("sprinkler"), "Tables")
    before, released = window.session.network, threading.Event()

    def held_fit(*arguments, watch, **options):
        return bneditor.fit(
            *arguments, watch=lambda *said: (watch(*said), released.wait(5)), **options
        )

    monkeypatch.setattr(tables, "fit", held_fit)
    click_button(step, "Learn the tables")
    qtbot.waitUntil(step.curves.isVisible)
    click_button(step, "Cancel")
    released.set()
    settle(window.session)
    assert window.session.network is before and "Accept" not in buttons(step)

    click_button(step, "Learn the tables")
    settle(window.session)
    assert "Accept" in buttons(step)
    window.session.edit("Edit", lambda net: bneditor.set_table(net, "Cloudy", [0.1, 0.9]))
    assert "Accept" not in buttons(step) and "changed" in step.work.message.text()


def test_clustering(window, open_table, settle):
    step = open_table(TASTES.cases, step="Clusters")
    retype(step.classes, "3\n")
    click_button(step, "Find classes")
    settle(window.session)
    click_button(step, "Accept")
    assert len(window.session.network.children["Class"]) == 6
    assert window.centre.currentWidget() is window.parts.canvas


def test_scoring_completing_and_the_same_in_python(window, open_table, settle, tmp_path):
    network = bneditor.example("sprinkler")
    step = open_table("Cloudy,Sprinkler\nyes,on\nno,-9\n", network, "Use")
    retype(window.parts.data.workbench.source.missing, "-9\n")
    pick(step.target, "Rain")
    for title, name in (("Score this table…", "scored"), ("Fill the gaps and save…", "full")):
        settle(window.session)
        click_button(step, title)
        choose_file(window, tmp_path / f"{name}.csv")
    settle(window.session)
    assert len(bneditor.read_cases(tmp_path / "full.csv").row(1)) == len(network)

    bneditor.save(network, tmp_path / "network.bif")
    window.session.document.path = tmp_path / "network.bif"
    click_button(step, "Copy the same as Python")
    exec(QApplication.clipboard().text(), names := {})
    scored = bneditor.read_cases(tmp_path / "scored.csv").to_dict()["P(Rain=yes)"]
    assert list(map(float, scored)) == names["scores"].probabilities[:, 0].tolist()


def test_sampling_given_the_findings(window, settle):
    put(window, bneditor.set_finding(bneditor.example("sprinkler"), "Rain", "yes"))
    press(window, "Ctrl+3")
    click_button(window, "Sample from the network…")
    dialog = dialog_of(window)
    click(dialog.given, QPoint(8, dialog.given.height() // 2))
    click_button(dialog, "Show in the Data tab")
    settle(window.session)
    assert window.parts.data.data.cases["Rain"].tally().tolist() == [1000, 0]


def test_a_click_on_the_box_itself_locks_and_unlocks(window, open_table):
    locks = open_table(SPRINKLER.cases, bneditor.example("sprinkler"), "Tables").locks
    box = QPoint(14, locks.visualItemRect(locks.item(1)).center().y())
    for locked in (True, False):
        click(locks.viewport(), box)
        assert is_locked(window.session.network.nodes[1]) == locked


def test_the_script_scores_the_file_that_was_scored(window, open_table, settle, tmp_path):
    network = bneditor.example("sprinkler")
    step = open_table("Cloudy,Sprinkler\nyes,on\nno,on\n", network, "Use")
    (tmp_path / "new.csv").write_text("Cloudy\nno\nno\nyes\n")
    bneditor.save(network, tmp_path / "network.bif")
    window.session.document.path = tmp_path / "network.bif"
    pick(step.target, "Rain")
    click_button(step, "Score another file…")
    for name in ("new.csv", "scored.csv"):
        choose_file(window, tmp_path / name)
    settle(window.session)
    click_button(step, "Copy the same as Python")
    exec(QApplication.clipboard().text(), names := {})
    scored = bneditor.read_cases(tmp_path / "scored.csv").to_dict()["P(Rain=yes)"]
    assert list(map(float, scored)) == names["scores"].probabilities[:, 0].tolist()


@pytest.mark.parametrize(("role", "target"), [(None, "Flu"), (Role.HYPOTHESIS, "Fever")])
def test_validation_starts_with_a_hypothesis_or_a_class(open_table, role, target):
    network = bneditor.add_node(bneditor.Network(), "Flu")
    network = bneditor.add_node(network, "Cough", parents=["Flu"])
    network = bneditor.add_node(network, "Fever", parents=["Flu"], role=role)
    step = open_table("Cough,Flu,Fever\nyes,yes,no\nno,no,no\n", network, "Validate")
    assert step.target.value == target


def test_marks_for_gaps_are_remembered_shown_and_can_be_taken_back(window, open_table, settle):
    text = "dose\n" + "".join(f"{n * 7.5}\n" for n in range(20)) + "-99\n"
    open_table(text)
    data, bar = window.parts.data.data, window.parts.data.workbench.source
    retype(bar.missing, bar.missing.text() + ", -99")
    press(window, "Return")
    settle(window.session)
    click_button(window, "Make 1 node")
    settle(window.session)
    learned = window.session.network
    data.show(None)
    open_table("dose\n-99\n12.5\n", learned)
    assert bar.missing.text().endswith("-99")
    assert data.cases["dose"].codes[0] == -1
    retype(bar.missing, bar.missing.text().removesuffix(", -99"))
    press(window, "Return")
    settle(window.session)
    assert data.cases["dose"].codes[0] == 0
    assert "far outside" in data.cases.notices[-1]


def test_the_subject_and_the_time_are_asked_for(window, open_table, settle):
    chain = bneditor.add_temporal_arc(bneditor.add_node(bneditor.Network(), "Z"), "Z", "Z")
    text = "cow,milking,Z\na,2,no\nb,2,no\na,1,yes\nb,1,yes\n"
    step = open_table(text, chain, "Tables")
    click_button(step, "Learn the tables")
    settle(window.session)
    assert "Which columns give the subject and the time" in step.work.message.text()
    pick(step.sequences.subject, "cow")
    pick(step.sequences.time, "milking")
    settle(window.session)
    click_button(step, "Learn the tables")
    settle(window.session)
    click_button(step, "Accept")
    assert window.session.network["Z"].later[0].rows.values[0].tolist() == [0.25, 0.75]
    assert window.session.network.learning_record.time == "milking"


def test_several_targets_are_scored_in_one_run(window, open_table, settle, tmp_path):
    step = open_table("Cloudy\nyes\nno\n", bneditor.example("sprinkler"), "Use")
    pick(step.target, "Rain")
    for name in "Sprinkler", "Wet grass":
        click_tool(step, "Add a target")
        pick(step.more[-1], name)
    click_tool(step, "Remove this target")
    click_button(step, "Score this table…")
    choose_file(window, tmp_path / "scored.csv")
    settle(window.session)
    names = bneditor.read_cases(tmp_path / "scored.csv").names
    assert [name for name in names if "Predicted" in name] == [
        "Predicted Rain",
        "Predicted Wet grass",
    ]


def click_tool(step, name):
    tool = next(each for each in step.findChildren(QToolButton) if each.accessibleName() == name)
    QTest.mouseClick(tool, Qt.MouseButton.LeftButton)
