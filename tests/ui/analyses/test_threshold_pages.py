"""Choosing an input in a real window: from the tornado, a cell, a constant, or by typing."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

import bneditor as bn
from bneditor.analysis.registry import THRESHOLD
from bneditor.ui.properties.constants import ConstantsField
from tests.analysis.test_thresholds import umbrella
from tests.ui.analyses.test_analyses import analyse, choose_in, click_bar  # noqa: F401
from tests.ui.driving import click_button, press, put, type_text


def sentence(window, settle):
    settle(window.session)
    QApplication.processEvents()
    return window.parts.analyses.pages[THRESHOLD].view.result.sentence


def test_a_row_of_the_tornado_leads_to_its_threshold(window, analyse, settle):  # noqa: F811
    page = analyse("Decision tornado", umbrella())
    click_bar(page, 0, 1)
    click_button(page, "Show its threshold")
    assert "Below 0.22222, “Umbrella = leave”" in sentence(window, settle)
    chooser = window.parts.analyses.page.input
    chooser.setFocus()
    press(chooser, "Ctrl+A")
    type_text("Mood(Rain = no, Umbrella = leave)")
    press(chooser, "Return")
    assert "Above 140, “Umbrella = leave”" in sentence(window, settle)


def test_a_cell_and_a_constant_lead_to_theirs(window, settle):
    net = bn.add_utility(bn.set_constant(umbrella(), "Fee", 1), "Hire", ["Umbrella"])
    put(window, bn.set_formula(net, "Hire", 'If(Umbrella == "take", -Fee, 0)'))
    window.session.reveal("Clouds", (1, 0))
    commands = window.parts.table.commands()
    next(each for each in commands if each.title == "Find this cell's threshold").run()
    assert sentence(window, settle).startswith("With P(Clouds = yes | Rain = no) at 0.2,")
    window.session.select([])
    field = window.findChildren(ConstantsField)[0]
    QApplication.sendEvent(
        field.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(8, 8), QPoint())
    )
    choose_in(QApplication.activePopupWidget(), "threshold of “Fee”")
    assert "Above 14.7368, “Umbrella = leave”" in sentence(window, settle)
