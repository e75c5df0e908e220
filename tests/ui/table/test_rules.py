import pytest
from PySide6.QtCore import Qt

import bneditor as bn


def retype(user, field, text):
    field.setFocus()
    user.press("Ctrl+A")
    user.type(text)


def test_trying_a_rule_loses_no_numbers(user):
    user.select("Wet")
    user.type("0.9\n")
    typed = user.rows("Wet")
    for kind in ("Weighted", "Formula", "Noisy-OR/MAX", "Deterministic"):
        user.run(kind)
        assert user.rows("Wet") != typed
    user.run("Probabilities")
    assert user.rows("Wet") == typed


def test_weights_with_an_overridden_row(user):
    user.select("Wet")
    user.run("Weighted")
    user.type("1\n")
    dials = user.part.rules.editor.dials
    retype(user, dials[0].field, "2,5\n")
    retype(user, dials[1].field, "-1")
    user.select("Rain")
    assert user.rule("Wet").weights == (2.5, -1)
    assert user.rows("Wet")[0] == [1, 0]
    user.select("Wet")
    user.run("Reset rows")
    assert user.session.network["Wet"].cpd.stored is None


def test_noisy_or_is_typed_cause_by_cause(user):
    user.select("Wet")
    user.run("Noisy-OR/MAX")
    view = user.part.rules.editor.view
    view.setFocus()
    view.setCurrentIndex(view.model().index(0, 1))
    user.type("10%\n1.5\n")
    assert "more than 1" in user.notices[-1]
    view.setCurrentIndex(view.model().index(1, 1))
    user.type("0.5")
    user.select("Rain")
    assert user.rows("Wet")[0] == pytest.approx([0.55, 0.45])


def answer(user, title):
    button = next(each for each in user.part.prompt.buttons if each.text() == title)
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def test_a_noisy_or_is_unfilled_until_each_cause_is_set(user):
    user.select("Wet")
    user.run("Noisy-OR/MAX")
    assert user.session.network["Wet"].cpd.is_blank
    view = user.part.rules.editor.view
    for line, unfilled in ((1, 4), (4, 2), (5, 0)):
        assert user.part.prompt.isVisible()
        view.setFocus()
        view.setCurrentIndex(view.model().index(line, 1))
        user.type("0.8\n")
        assert (user.session.network["Wet"].cpd.rows.origins == 0).sum() == unfilled
    assert not user.part.prompt.isVisible()


def test_the_present_state_is_asked_for_where_names_dont_say(user):
    user.session.edit("", lambda net: bn.set_states(net, "Wet", ["soaked", "parched"]))
    user.select("Wet")
    user.run("Noisy-OR/MAX")
    assert "bring about “parched”" in user.part.prompt.text.text()
    answer(user, "No, “soaked”")
    answer(user, "Accept them")
    assert user.rows("Wet")[0] == pytest.approx([0.8, 0.2])
    assert not user.session.network["Wet"].cpd.has_untouched_rows


def test_kept_rows_go_back_to_the_rule_on_request(user):
    user.session.edit("", lambda net: bn.set_ranked(net, "Risk", {"Rain": 1}))
    user.select("Risk")
    before = user.rows("Risk")
    user.session.edit("", lambda net: bn.add_state(net, "Rain", "storm", 0))
    assert user.rows("Risk")[1:] == before
    answer(user, "Apply the rule")
    assert user.session.network["Risk"].cpd.stored is None


def test_a_noisy_or_too_large_to_show_can_still_be_edited(user):
    user.select("Wet")
    user.run("Noisy-OR/MAX")
    for name in map(str, range(40)):
        user.session.edit(
            "", lambda net, name=name: bn.add_arc(bn.add_node(net, name), name, "Wet")
        )
    assert "too large" in user.part.message.text()
    assert user.part.rules.editor.view.model().rowCount() == 1 + 5 + 80
    user.run("Probabilities")
    assert "limits" in user.notices[-1]
    assert user.rule("Wet") is not None


def test_space_chooses_a_deterministic_outcome(user):
    user.select("Risk")
    user.run("Deterministic")
    assert user.rows("Risk") == [[0, 0, 1], [1, 0, 0]]
    user.type("\t ")
    assert user.rule("Risk").outcomes == (1, 0)


def test_a_formula_previews_and_keeps_an_unfinished_draft(user):
    user.select("Wet")
    user.run("Formula")
    retype(user, user.part.rules.editor.field, "Bernoulli(Wind / 4)")
    user.qtbot.waitUntil(lambda: user.rows("Wet")[1] == pytest.approx([0.25, 0.75]))
    user.type(" * Ran")
    user.select("Rain")
    assert user.rule("Wet").text == "Bernoulli(Wind / 4)"
    user.select("Wet")
    editor = user.part.rules.editor
    assert editor.field.toPlainText() == "Bernoulli(Wind / 4) * Ran"
    assert "Did you mean Rain?" in editor.message.text()
    retype(user, editor.field, "Rain\n")
    assert user.rule("Wet").text == "Rain"
    user.session.undo()
    assert editor.field.toPlainText() == user.rule("Wet").text != "Rain"


def test_odds_ratios_are_typed(user):
    user.select("Wet")
    user.run("Logistic")
    view = user.part.rules.editor.view
    view.setFocus()
    view.setCurrentIndex(view.model().index(0, 1))
    user.type("1/4\n8\n")
    chances = sorted(row[0] for row in user.rows("Wet"))
    assert chances == pytest.approx([0.2] * 3 + [2 / 3] * 3)
    user.type("0\n")
    assert "above 0" in user.notices[-1]
