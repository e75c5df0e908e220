"""Causes and effects in a real window."""

import pandas as pd

import bneditor as bn
from bneditor.analysis.registry import CAUSAL_EFFECT
from tests.ui.driving import click_row, press, put, type_text


def run_command(window, words):
    press(window, "Ctrl+K")
    type_text(words)
    press(window, "Return")


def test_back_doors_follow_what_is_unmeasured_and_open_cases_give_the_effect(window, settle):
    session, lenses = window.session, window.parts.canvas.lenses
    put(window, bn.loads("dag { X [exposure] Y [outcome] X <- A -> B -> Y X -> Y }"))
    run_command(window, "Back-door paths")
    settle(session)
    texts = [lenses.lines.item(row).text() for row in range(1, lenses.lines.count())]
    assert texts == ["Minimal set: A", "Minimal set: B", "Open: X ← A → B → Y"]
    click_row(lenses.lines, 2)
    session.select([session.network["A"].id])
    run_command(window, "Unmeasured")
    settle(session)
    assert session.network["A"].unmeasured and "adjust for B." in lenses.verdict.text()
    window.parts.analyses.open(CAUSAL_EFFECT)
    settle(session)
    view = window.parts.analyses.page.view
    assert "With a table of cases" in view.result.sentence
    rows = [(b, x, 2 * x + 5 * b + n / 10) for b in (0, 1) for x in (0, b, 1) for n in range(10)]
    window.parts.data.data.show(bn.read_cases(pd.DataFrame(rows, columns=["B", "X", "Y"])))
    settle(session)
    window.parts.analyses.open(CAUSAL_EFFECT)
    settle(session)
    assert "mean of Y by +2 " in view.result.sentence


def test_an_unidentifiable_intervention_is_said_until_the_mark_is_cleared(window, settle):
    cases = pd.DataFrame({"X": ["yes", "no", "no"], "Y": ["yes", "no", "yes"]})
    learned = bn.fit(bn.loads("dag { U -> {X Y} X -> Y }"), cases, restarts=1).network
    put(window, bn.intervene(learned, "X", "yes"))
    settle(session := window.session)
    assert session.live.answer.beliefs.unidentified == {"Y": ("U",)}
    session.select([session.network["U"].id])
    run_command(window, "Unmeasured")
    settle(session)
    assert session.live.answer.beliefs.exact
