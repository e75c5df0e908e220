import re
import threading

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bneditor
from bneditor.drawing.colours import DARK
from bneditor.model.edits import drop_nodes
from bneditor.teaching.steps import Cell, Stage
from bneditor.ui.compile.step_chooser import StepChooser
from bneditor.ui.theme.style import use_colours
from bneditor.ui.widgets.basics import Soon
from tests.ui.driving import buttons, choose_file, click, click_button, notices, press, put


class Lecturer:
    """Each action waits until the tab shows its result."""

    def __init__(self, window, qtbot, settle):
        self.window, self.part, self.session = window, window.parts.compile, window.session
        self._qtbot, self._settle = qtbot, settle

    def open(self, network):
        put(self.window, network)
        self.press("Ctrl+2")

    def wait(self):
        self._settle(self.session)
        self._qtbot.waitUntil(lambda: not self.part.player.worker.jobs, timeout=60_000)

    def press(self, *keys):
        for key in keys:
            press(self.window, key)
            self.wait()

    def push(self, title):
        click_button(self.part, title)
        self.wait()

    def edit(self, change):
        self.session.edit("Edit", change)
        self.wait()

    def place_of(self, name):
        """Of a node, or of the first clique that holds it."""
        redrawing = self.part.graph.findChild(Soon)
        self._qtbot.waitUntil(lambda: not redrawing.isActive())
        self.wait()
        frame, variable = self.part.player.frame, self.session.network.index[name]
        node = (
            frame.timeline.material.cliques_of[variable][0] if frame.scene.of_cliques else variable
        )
        return self.part.graph.on_screen(frame.layout.boxes[node].centre).toPoint()

    def click(self, name, modifier=Qt.KeyboardModifier.NoModifier):
        click(self.part.graph, self.place_of(name), modifier)
        self.wait()

    def choose(self, chooser, place):
        chooser.setFocus()
        self.press("Home", *["Down"] * place)

    def find(self, name, state):
        options = self.part.options
        self.choose(options.node, options.node.findData(self.session.network[name].id))
        self.choose(options.state, options.state.findText(state))

    @property
    def title(self):
        return self.part.narration.title.text()

    @property
    def sentence(self):
        return self.part.narration.sentence.text()

    def rows(self, table=0):
        return {row[0]: row[1:] for row in self.part.tables.tables[table].rows}


@pytest.fixture
def lecturer(window, qtbot, settle):
    lecturer = Lecturer(window, qtbot, settle)
    lecturer.open(bneditor.retract(bneditor.example("asia")))
    return lecturer


def test_the_lecture(lecturer, tmp_path):
    assert lecturer.title == "The network"
    lecturer.press("Right")
    assert lecturer.title.startswith("Marry")
    lecturer.press("Right", "Right", "Right", "Right", "Left")
    assert lecturer.title == "Choose an elimination order"

    lecturer.click("either")
    assert lecturer.title == "Eliminate either"
    assert (lecturer.rows()["By hand"][-1], lecturer.rows()["Min-fill"][-1]) == ("76", "40")
    lecturer.click("smoke")
    assert lecturer.part.player.choices.first == ("either", "smoke")
    lecturer.push("Cliques")
    lecturer.push("Back to min-fill")
    lecturer.push("Triangulate")
    assert "By hand" not in lecturer.rows()
    lecturer.click("lung")
    lecturer.push("Undo my choices")
    assert "By hand" not in lecturer.rows()

    lecturer.push("Propagate")
    lecturer.find("asia", "yes")
    lecturer.find("dysp", "yes")
    lecturer.click("xray")
    assert re.search(r"root C\d \{either, xray\}", lecturer.sentence)
    lecturer.press(*["Right"] * 10)
    assert "P(evidence) = 0.0045014." in lecturer.sentence
    lecturer.press(*["PgDown"] * 6)
    assert lecturer.rows()["bronc"] == ["yes 81.1%, no 18.9%"]

    lecturer.part.export.menu().actions()[1].trigger()
    choose_file(lecturer.window, tmp_path / "asia")
    lecturer.wait()
    assert notices(lecturer.window) == ["Saved 8 slides as asia.pdf."]
    assert (tmp_path / "asia.pdf").read_bytes().startswith(b"%PDF")

    lecturer.find("tub", "yes")
    lecturer.find("either", "no")
    assert "tub = yes and either = no clash" in lecturer.part.narration.warning.text()
    assert lecturer.part.narration.warning.isVisible()


@pytest.mark.parametrize("scheme", range(2))
def test_pointing_at_a_result_shows_its_sum_and_the_graph_stays_put(lecturer, qtbot, scheme):
    part = lecturer.part
    lecturer.push("Propagate")
    lecturer.choose(part.options.scheme, scheme)
    assert part.options.scheme.currentText()[:5] in lecturer.title
    part.setFocus()
    room = part.graph.geometry()
    while "sums out asia" not in lecturer.sentence:
        lecturer.press("Right")
        assert part.graph.geometry() == room
    assert "Σ_{asia}" in part.narration.formula.accessibleDescription()
    cell = Cell(1, 0, 2 - scheme)
    qtbot.mouseMove(
        part.tables.viewport(), QPoint(*map(round, part.tables.packed.cells[cell].centre))
    )
    qtbot.waitUntil(lambda: part.tables.arithmetic == "0.0104 = 0.0005 + 0.0099")
    part.tables.setFocus()
    lecturer.press("Down")
    assert part.tables.pointed not in (None, cell)


def test_the_scrubber_and_the_stage_keys_move_along_one_timeline(lecturer):
    bar = lecturer.part.stages
    end = bar.buttons[Stage.CLIQUES].geometry().right()
    click(bar.scrubber, QPoint(end, 8))
    lecturer.wait()
    assert lecturer.title == "The cliques"
    lecturer.press("Right")
    assert bar.buttons[Stage.TREE].isChecked()
    lecturer.press("Ctrl+Right")
    assert lecturer.title.startswith("Propagate")


def test_playing_goes_on_by_itself_and_stops_at_the_end(lecturer, qtbot):
    player = lecturer.part.player
    player.clock.setInterval(5)
    lecturer.push("Variable elimination")
    lecturer.press("Space")
    qtbot.waitUntil(lambda: not player.playing)
    lecturer.wait()
    assert lecturer.title.startswith("The belief in")
    assert "Play" in buttons(lecturer.part)


def test_an_exercise_takes_edges_by_dragging_clicking_and_keys(lecturer):
    exercise, graph = lecturer.part.narration.exercise, lecturer.part.graph
    lecturer.push("Exercise")
    lecturer.press("Right")
    assert not any(link.added for link in lecturer.part.player.frame.scene.links)
    QTest.mousePress(graph, Qt.MouseButton.LeftButton, pos=lecturer.place_of("tub"))
    QTest.mouseRelease(graph, Qt.MouseButton.LeftButton, pos=lecturer.place_of("lung"))
    lecturer.click("lung")
    lecturer.click("bronc")
    assert sum(bool(link.added) for link in lecturer.part.player.frame.scene.links) == 2
    lecturer.push("Check")
    assert lecturer.title.startswith("Marry")
    assert exercise.verdict.text() == (
        "✗ Not quite. bronc–either is missing: both are parents of dysp. lung–bronc is not "
        "needed: they share a parent, but no child. 0 of 1 right so far."
    )
    lecturer.press("Left", "Right")
    for pair in ("lung", "tub"), ("bronc", "either"):
        for end, name in zip(exercise.ends, pair, strict=True):
            lecturer.choose(end, end.findText(name))
        lecturer.press("Return")
    lecturer.push("Check")
    assert exercise.verdict.text() == "✓ Right. 1 of 2 right so far."


def test_an_exercise_takes_a_typed_number_and_an_option(lecturer):
    exercise = lecturer.part.narration.exercise
    lecturer.part.show_stage("cliques")
    lecturer.wait()
    lecturer.push("Exercise")
    lecturer.press("Left", "Right")
    assert lecturer.part.tables.tables[0].title == "Its variables"
    lecturer.press("x", "Return")
    assert exercise.refusal.text() == "Type a number."
    lecturer.press("Backspace", "6", "Return")
    assert "adds the numbers of states" in exercise.verdict.text()
    assert "2 × 2 × 2 = 8" in exercise.verdict.text()
    lecturer.press("Left", "Left", "Right")
    lecturer.push("No, it lies inside another")
    assert "Right. 1 of 2" in exercise.verdict.text()


def test_old_numbers_go_at_once_and_the_new_ones_follow(lecturer):
    lecturer.part.show_stage("propagation")
    lecturer.wait()
    assert lecturer.rows()["smoke"] == ["yes 50.0%, no 50.0%"]
    held = threading.Event()
    lecturer.session.live.worker.submit("hold", lambda _: held.wait(), lambda _: None)
    lecturer.session.edit("Edit", lambda net: bneditor.set_table(net, "smoke", [0.2, 0.8]))
    assert not lecturer.part.tables.tables
    assert not lecturer.part.narration.sentence.isEnabled()
    assert not lecturer.part.export.isEnabled()
    held.set()
    lecturer.wait()
    assert lecturer.rows()["smoke"] == ["yes 20.0%, no 80.0%"]


def test_it_follows_edits_that_take_its_choices_away(lecturer):
    lecturer.push("Triangulate")
    lecturer.click("either")
    lecturer.edit(lambda net: drop_nodes(net, ["either"]))
    assert "by hand" not in lecturer.sentence
    lecturer.edit(lambda net: drop_nodes(net, list(net)))
    assert "Add some nodes" in lecturer.sentence
    lecturer.press("Ctrl+Z", "Ctrl+Z")
    assert lecturer.title == "Eliminate either"


def test_a_selected_node_gets_its_subtree_shown(lecturer):
    lecturer.click("bronc")
    assert [node.name for node in lecturer.session.selected] == ["bronc"]
    lecturer.push("Junction tree")
    lecturer.push("Why is it slow?")
    assert "would save 30%" in lecturer.sentence
    lecturer.press("Left")
    assert lecturer.title == "The running intersection of bronc"


def test_merging_removes_the_loop_in_a_copy(lecturer):
    network = lecturer.session.network
    lecturer.click("lung")
    lecturer.push("Pearl’s messages")
    lecturer.push("Merge the nodes")
    assert "singly connected" in lecturer.sentence
    assert lecturer.session.network is network
    lecturer.push("Unmerge")
    lecturer.push("Condition")
    assert "2 cases" in lecturer.sentence


def test_a_nodes_menu_sets_a_finding(lecturer):
    graph, place = lecturer.part.graph, lecturer.place_of("smoke")
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(graph, QContextMenuEvent(reason, place, graph.mapToGlobal(place)))
    menu = QApplication.activePopupWidget()
    click(menu, menu.actionGeometry(menu.actions()[1]).center())
    assert lecturer.session.network.findings == {"smoke": "no"}


def test_the_wheel_zooms_at_the_pointer_and_a_drag_pans_without_picking(lecturer):
    graph, place = lecturer.part.graph, lecturer.place_of("smoke")
    other = lecturer.place_of("asia")
    none, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    at, turn = QPointF(place), QPoint(0, 240)
    graph.wheelEvent(
        QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, none, phase, False)
    )
    assert (lecturer.place_of("smoke") - place).manhattanLength() <= 2
    assert lecturer.place_of("asia").x() < other.x() - 20
    QTest.mousePress(graph, Qt.MouseButton.LeftButton, none, place)
    QTest.mouseMove(graph, place + QPoint(40, 30))
    QTest.mouseRelease(graph, Qt.MouseButton.LeftButton, none, place + QPoint(40, 30))
    assert (lecturer.place_of("smoke") - place - QPoint(40, 30)).manhattanLength() <= 2
    assert not lecturer.session.selection


def test_numbered_slides_never_overwrite_unasked(lecturer, tmp_path):
    (tmp_path / "moral-2.svg").write_text("mine")
    lecturer.push("Moralise")
    lecturer.part.export.menu().actions()[2].trigger()
    choose_file(lecturer.window, tmp_path / "moral.svg")
    lecturer.wait()
    assert "Nothing was saved" in notices(lecturer.window)[0]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_thumbnails_follow_edits_and_open_their_stage(lecturer, qtbot):
    lecturer.press("Ctrl+1")
    thumbnails = lecturer.window.parts.inference.thumbnails
    moral = thumbnails.buttons[Stage.MORAL]
    qtbot.waitUntil(lambda: moral.toolTip().startswith("2 marriages"))
    lecturer.session.edit("Add", lambda net: bneditor.add_arc(net, "asia", "xray"))
    assert not thumbnails.isEnabled()
    qtbot.waitUntil(lambda: moral.toolTip().startswith("3 marriages"))
    click(moral)
    lecturer.wait()
    assert lecturer.part.isVisible()
    assert lecturer.title == "The moral graph"


def test_the_graph_follows_the_theme(lecturer):
    use_colours(DARK)
    lecturer.wait()
    assert lecturer.part.graph.rendering.image.pixelColor(0, 0).name() == DARK.canvas


def test_closing_the_window_ends_the_tabs_thread(lecturer, qtbot):
    def running():
        return {thread for thread in threading.enumerate() if thread.name == "steps"}

    before = running()
    lecturer.window.close_without_asking()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(lambda: running() < before)


def test_utilities_alone_leave_nothing_to_compile(lecturer):
    lecturer.open(bneditor.add_utility(bneditor.Network(), "Profit"))
    assert lecturer.part.player.failure.startswith("There is nothing to compile")


def test_exported_slides_are_free_of_the_selection(lecturer, tmp_path):
    for name in "plain", "selected":
        lecturer.part.export.menu().actions()[3].trigger()
        choose_file(lecturer.window, tmp_path / f"{name}.svg")
        lecturer.wait()
        lecturer.click("lung")
    assert (tmp_path / "plain.svg").read_bytes() == (tmp_path / "selected.svg").read_bytes()


def test_nothing_gives_an_exercises_answer_away(lecturer, qtbot):
    moral = lecturer.window.parts.inference.thumbnails.buttons[Stage.MORAL]
    qtbot.waitUntil(lambda: "2 marriages" in moral.toolTip())
    picture = moral.icon().pixmap(76, 58).toImage()
    lecturer.push("Exercise")
    lecturer.press("Right")
    assert "marriages" not in moral.toolTip()
    assert moral.icon().pixmap(76, 58).toImage() != picture
    assert not lecturer.part.export.isEnabled()
    lecturer.push("Exercise")
    assert moral.icon().pixmap(76, 58).toImage() == picture


def test_steps_are_chosen_for_slides(lecturer, tmp_path):
    lecturer.part.export.menu().actions()[4].trigger()
    chooser = lecturer.part.findChild(StepChooser)
    for stage, field in chooser.fields.items():
        field.selectAll()
        QTest.keyClicks(field, "2-4" if stage == "moral" else " ")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert chooser.refusal.text() == "There is no step 4: they run from 1 to 3."
    QTest.keyClicks(chooser.fields["moral"], "\b3")
    QTest.keyClick(field, Qt.Key.Key_Return)
    choose_file(lecturer.window, tmp_path / "some")
    lecturer.wait()
    assert notices(lecturer.window) == ["Saved 2 slides as some.pdf."]


def test_a_folder_is_marked_against_the_open_network(lecturer, tmp_path):
    (folder := tmp_path / "class").mkdir()
    bneditor.save(drop_nodes(lecturer.session.network, ["xray"]), folder / "ada.bif")
    next(each for each in lecturer.part.commands() if each.title.startswith("Mark")).run()
    choose_file(lecturer.window, folder)
    choose_file(lecturer.window, tmp_path / "marks")
    lecturer.wait()
    assert notices(lecturer.window) == ["Marked 1 network. Saved marks.csv."]
    assert "ada.bif,87.5,7,8,either → xray," in (tmp_path / "marks.csv").read_text("utf-8-sig")


def test_a_stage_is_published_as_a_web_page(lecturer, tmp_path):
    lecturer.push("Moralise")
    actions = lecturer.part.export.menu().actions()
    next(each for each in actions if each.text().startswith("This stage as a web")).trigger()
    choose_file(lecturer.window, tmp_path / "moral")
    lecturer.wait()
    assert "shows the network's tables" in notices(lecturer.window)[0]
    assert '"stages":[["moral",3]]' in (tmp_path / "moral.html").read_text("utf-8")
