import bneditor
from bneditor.model.edits import drop_nodes
from tests.ui.compile.test_compile_tab import Lecturer


def test_a_lesson_is_chosen_stepped_and_left_when_it_no_longer_fits(window, qtbot, settle):
    lecturer = Lecturer(window, qtbot, settle)
    lecturer.open(bneditor.example("machine-wear"))
    chooser = lecturer.part.stages.lesson
    assert chooser.findText("Sampling") < 0
    lecturer.choose(chooser, chooser.findText("Forward-backward and Viterbi"))
    lecturer.push("Backward")
    lecturer.push("Next")
    assert lecturer.title == "Backward, step 10"
    lecturer.edit(lambda network: drop_nodes(network, ["Load", "Wear"]))
    assert chooser.currentText() == "Exact inference"
    assert chooser.findText("Forward-backward and Viterbi") < 0


def test_a_loop_offers_loopy_propagation(window, qtbot, settle):
    lecturer = Lecturer(window, qtbot, settle)
    lecturer.open(bneditor.example("asia"))
    lecturer.push("Pearl’s messages")
    lecturer.push("Go loopy")
    assert lecturer.title == "The factor graph"
    lecturer.push("Round by round")
    lecturer.find("dysp", "yes")
    assert lecturer.title == "After round 1"
