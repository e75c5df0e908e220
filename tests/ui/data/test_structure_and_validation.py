"""From a table to a reviewed and validated network, by mouse and keys."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import bneditor
from tests.ui.driving import click, click_button, click_row, notices, press, put


@pytest.fixture
def visits(tmp_path):
    cases = bneditor.sample(bneditor.example("asia"), 2000).select(["smoke", "bronc", "lung"])
    bneditor.write_cases(cases, path := tmp_path / "visits.csv")
    return path


@pytest.fixture
def step(window, settle):
    def step(title, path=None):
        if path is not None:
            window.opening.open(path)
            settle(window.session)
        press(window, "Ctrl+3")
        return window.parts.data.workbench.show_step(title)

    return step


@pytest.fixture
def run(window, settle):
    def run(parent, title):
        click_button(parent, title)
        settle(window.session)

    return run


def laid(window):
    return window.session.overlays.shown.arcs


def test_the_raw_titanic_table_becomes_a_validated_classifier(window, step, run, shared):
    path = shared / "files" / "data" / "titanic_train.csv"
    structure = step("Structure", path)
    structure.resamples.setValue(3)
    run(structure, "Learn the arcs")
    assert not list(window.session.network.arcs())
    assert laid(window)["Sex", "Survived"].strength == 1
    run(window.parts.review, "Accept")
    assert set(window.session.network["Survived"].parents) == {"Pclass", "Sex"}
    assert window.session.overlays.shown is None
    assert window.parts.inspector.isVisible() and not window.parts.review.isVisible()

    validate = step("Validate")
    validate.folds.setValue(3)
    run(validate, "Validate")
    expected = bneditor.cross_validate(path, "Survived", folds=3, method="search")
    assert validate.view.validation.model.log_score == pytest.approx(expected.model.log_score)
    assert validate.view.plots[0].plot.title == "ROC for Survived = 1"
    QTest.keyClick(validate.view.state, Qt.Key.Key_Up)
    assert validate.view.plots[0].plot.title == "ROC for Survived = 0"

    press(window, "Ctrl+Z")
    assert not window.session.network
    assert not validate.view.isVisible()


def test_naming_an_outcome_learns_and_validates_a_predictor(window, step, run, shared):
    path = shared / "files" / "data" / "iris.csv"
    structure = step("Structure", path)
    structure.resamples.setValue(2)
    QTest.keyClick(structure.target, Qt.Key.Key_End)
    assert structure.method.value == "predictor" and not structure.tiers.isVisible()
    run(structure, "Learn the arcs")
    run(window.parts.review, "Accept")
    own, theirs = window.session.network, bneditor.learn_structure(path, target="Species")
    assert [own[name].cpd for name in theirs] == [node.cpd for node in theirs.nodes]

    validate = step("Validate")
    validate.folds.setValue(2)
    run(validate, "Validate")
    expected = bneditor.cross_validate(path, "Species", folds=2)
    assert validate.view.validation.model.log_score == pytest.approx(expected.model.log_score)
    QTest.keyClick(step("Structure").target, Qt.Key.Key_Home)
    assert structure.method.value == "search"


def test_arcs_are_reviewed_one_by_one_and_nodes_keep_places_and_notes(window, step, run, visits):
    own = bneditor.add_arc(bneditor.add_columns(bneditor.Network(), visits), "bronc", "lung")
    put(window, bneditor.update_nodes(own, ["smoke"], note="Asked at the door"))
    before, review = window.session.network, window.parts.review
    run(step("Structure", visits), "Learn the arcs")
    assert window.session.network is before
    assert laid(window)["bronc", "lung"].dashed
    assert sum(not mark.directed for mark in laid(window).values()) == 2

    click_row(review.arcs, 0)
    parent, child = review.review.choices[0].ends
    click_button(review, "Turn round")
    assert laid(window)[child, parent].directed
    click_row(review.arcs, 1)
    press(window, "Space")
    run(review, "Accept")
    after = window.session.network
    assert list(after.arcs()) == [(child, parent)]
    assert [(n.position, n.note) for n in after.nodes] == [
        (n.position, n.note) for n in before.nodes
    ]
    press(window, "Ctrl+Z")
    assert window.session.network is before


def test_rules_and_tiers_are_obeyed(window, step, run, visits):
    structure = step("Structure", visits)
    for start, end, title in (("bronc", "lung", "Require"), ("smoke", "lung", "Forbid")):
        structure.known.start.choose(start)
        structure.known.end.choose(end)
        click_button(structure, title)
    for place, level in ((0, 1), (2, 2)):
        click_row(structure.tiers.columns, place)
        structure.tiers.level.setValue(level)
        click_button(structure, "Put in tier")
    run(structure, "Learn the arcs")
    assert set(map(frozenset, laid(window))) == {
        frozenset(("bronc", "lung")),
        frozenset(("smoke", "bronc")),
    }


def test_contradicting_rules_are_named(window, step, run, visits):
    structure = step("Structure", visits)
    for start, end in (("bronc", "lung"), ("lung", "bronc")):
        structure.known.start.choose(start)
        structure.known.end.choose(end)
        click(structure.known.require)
    run(structure, "Learn the arcs")
    assert "close a cycle" in structure.work.message.text()
    assert not window.session.network


def test_discarding_leaves_nothing(window, step, run, visits):
    run(step("Structure", visits), "Learn the arcs")
    run(window.parts.review, "Discard")
    assert not window.session.network
    assert not window.session.document.modified


def test_a_proposal_closes_when_its_nodes_go(window, step, run, visits):
    run(step("Structure", visits), "Learn the arcs")
    press(window, "Ctrl+Z")
    assert not window.parts.review.isVisible()
    assert "no longer fits" in notices(window)[-1]


def test_validation_follows_the_structure_options(window, step, run, visits):
    structure = step("Structure", visits)
    structure.method.choose("naive")
    structure.target.choose("lung")
    validate = step("Validate")
    run(validate, "Validate")
    validation = validate.view.validation
    assert validation.target.name == "lung"
    assert validation.model.log_score == pytest.approx(validation.baseline.log_score)
    structure.method.choose("pc")
    assert validate.view.validation is None


def test_analyses_and_edits_do_not_wait_for_learning(window, step, visits, qtbot):
    gate, session = threading.Event(), window.session
    step("Validate", visits).work.start(lambda _: gate.wait(60), lambda _: None)
    click_button(step("Columns"), "Make 3 nodes from the columns")
    qtbot.waitUntil(lambda: len(session.network) == 3, timeout=30_000)
    assert session.learning.jobs
    gate.set()


def test_sequences_are_validated_with_the_networks_own_arcs(window, step, run, tmp_path):
    chain = bneditor.add_temporal_arc(bneditor.add_node(bneditor.Network(), "Z"), "Z", "Z")
    put(window, bneditor.add_node(chain, "Sign", parents=["Z"]))
    rows = (f"{who},{year},{who % 4 > 0},{who % 4 > 0}\n" for who in range(12) for year in (9, 8))
    (path := tmp_path / "panel.csv").write_text("id,year,Z,Sign\n" + "".join(rows))
    validate = step("Validate", path)
    validate.folds.setValue(2)
    run(validate, "Validate")
    assert validate.view.sentence.text().startswith("Right in 100")
    assert "Whole sequences were held out." in validate.view.validation.notices


def test_measurements_are_kept_as_quantities_learned_and_validated(window, step, run, tmp_path):
    truth = bneditor.add_quantity(bneditor.Network(), "Dose", "Normal(5, 2)")
    truth = bneditor.add_quantity(truth, "Effect", "Normal(3 * Dose, 1)", ["Dose"])
    bneditor.write_cases(bneditor.sample(truth, 300), path := tmp_path / "doses.csv")
    run(step("Columns", path), "Keep all measurements as quantities")
    structure = step("Structure")
    structure.resamples.setValue(2)
    run(structure, "Learn the arcs")
    run(window.parts.review, "Accept")
    engine = bneditor.Engine(window.session.network)
    assert engine.query({"Dose": 6.0})["Effect"].mean == pytest.approx(18, abs=0.3)

    tables = step("Tables")
    first = tables.locks.visualItemRect(tables.locks.item(0)).center()
    QTest.mouseClick(tables.locks.viewport(), Qt.MouseButton.LeftButton, pos=first)
    run(tables, "Learn the tables")
    assert tables.result.learned == ("Effect",)

    validate = step("Validate")
    validate.folds.setValue(2)
    validate.target.choose("Effect")
    run(validate, "Validate")
    assert validate.view.validation.model.rmse == pytest.approx(1, abs=0.15)
    assert not validate.view.state.isVisible()


def test_empty_rows_get_a_rule_and_a_threshold_is_dragged(window, step, run, tmp_path):
    cases = bneditor.sample(bneditor.example("asia"), 200)
    bneditor.write_cases(cases, path := tmp_path / "few.csv")
    network = bneditor.add_columns(bneditor.Network(), cases)
    for name in set(network) - {"dysp"}:
        network = bneditor.add_arc(network, name, "dysp")
    put(window, network)
    tables = step("Tables", path)
    run(tables, "Learn the tables")
    run(tables, "Shrink sparse rows")
    assert not tables.shrink.isVisible()
    for title in ("Discard", "Learn the tables", "Fit a logistic rule", "Accept"):
        run(tables, title)
    assert window.session.network["dysp"].cpd.rule.is_fitted

    validate = step("Validate")
    validate.target.choose("dysp")
    validate.arcs.choose("frozen")
    run(validate, "Validate")
    view, chart = validate.view, validate.view.plots[-1]
    start, end = (QPoint(round(chart.chart.x.pixel(at)), 100) for at in (0.5, 0.02))
    QTest.mousePress(chart, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(chart, end)
    assert view.sections[-1].table.rows[0].values[:2] == ("Sensitivity", 1)
    QTest.mouseRelease(chart, Qt.MouseButton.LeftButton, pos=end)
    assert chart.plot.thresholds == pytest.approx([0.02], abs=0.01)
