"""The lessons on EM, causes and decisions, by mouse and keyboard."""

import bneditor
from tests.ui.compile.test_compile_tab import Lecturer


def test_a_lecture_on_each(window, qtbot, settle):
    lecturer = Lecturer(window, qtbot, settle)
    lecturer.open(bneditor.example("simpson"))
    lessons, options = lecturer.part.stages.lesson, lecturer.part.options

    def take(title):
        lecturer.choose(lessons, lessons.findText(title))
        assert lessons.currentText() == title

    assert lessons.findText("Solving a decision") < 0
    take("Observing and intervening")
    lecturer.push("Adjust")
    assert lecturer.title == "Simpson’s paradox"
    lecturer.press("Right", "Right", "Right")
    assert lecturer.rows()["open"] == ["0.78", "0.83255", "0.83255"]
    lecturer.choose(options.cause, 0)
    lecturer.push("Back doors")
    assert lecturer.title == "No back door is open"

    take("Learning by EM")
    cases = lecturer.rows()
    lecturer.push("Draw again")
    assert lecturer.title == "Hide Stone" and lecturer.rows() != cases
    lecturer.push("Exercise")
    lecturer.push("E-step")
    lecturer.press("Right")
    frame = lecturer.part.player.frame
    assert frame.asking and frame.scene.findings == frame.step.scene.findings
    lecturer.push("Exercise")

    lecturer.open(bneditor.example("three-doors-decision"))
    lecturer.wait()
    take("Solving a decision")
    lecturer.push("Expected utility")
    lecturer.press("Right")
    assert "worth 666.67" in lecturer.sentence
    lecturer.find("Keep or change", "Keep")
    assert "worth 333.33" in lecturer.sentence
