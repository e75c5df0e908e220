from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import bneditor as bn
from bneditor.ui.window.publish_dialog import INPUT
from tests.ui.driving import choose_file, click, click_button, dialog_of, notices, put


def opened(window, net):
    put(window, net)
    next(each for each in window.menus.items if each.command.title == "Publish…").trigger()
    return dialog_of(window)


def test_a_form_is_published_with_the_ticked_nodes_and_notes(window, settle, tmp_path):
    net = bn.example("asia")
    dialog = opened(window, net.replacing([net["either"].updated(note="Ask Jo")]))
    for box in (dialog.as_form, dialog.notes):
        click(box, QPoint(8, box.height() // 2))
    dialog.nodes.setCurrentItem(dialog.nodes.topLevelItem(net.index["either"]), INPUT)
    QTest.keyClick(dialog.nodes, Qt.Key.Key_Space)
    click_button(dialog, "Publish…")
    choose_file(dialog, tmp_path / "form.html")
    settle(window.session)
    inputs, outputs = (tmp_path / "form.html").read_text("utf-8").split('<div id="outputs">')
    assert "Ask Jo" in inputs and "<h3>Smoker" in inputs and "<h3>Lung cancer" in outputs
    assert "Published “form.html”." in notices(window)


def test_a_refusal_is_shown_and_the_dialog_stays(window, settle, tmp_path):
    dialog = opened(window, bn.add_node(bn.Network(), "Bad", table=[0.2, 0.2]))
    click_button(dialog, "Publish…")
    choose_file(dialog, tmp_path / "bad.html")
    settle(window.session)
    assert dialog.isVisible() and "“Bad”" in dialog.work.message.text()
    assert not (tmp_path / "bad.html").exists()
