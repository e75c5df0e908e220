"""Does to a window what a user would, with the mouse and the keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit

from bneditor.document.document import Document
from bneditor.drawing.layout import with_positions


def press(window, keys):
    """Such as "Ctrl+S". They go wherever the focus is."""
    QApplication.processEvents()
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))
    QApplication.processEvents()


def type_text(text):
    """A newline is Enter. The focus may move between one key and the next."""
    for letter in text:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if letter == "\n" else letter)
        QApplication.processEvents()


def click(widget, point=None, modifier=Qt.KeyboardModifier.NoModifier):
    assert widget.isVisible()
    point = widget.rect().center() if point is None else point
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point)
    QApplication.processEvents()


def buttons(parent):
    """Those in view, by their titles."""
    QApplication.processEvents()
    found = parent.findChildren(QAbstractButton)
    return {b.text().replace("&", "") or b.accessibleName(): b for b in found if b.isVisible()}


def click_button(parent, title):
    click(buttons(parent)[title])


def click_row(view, row, column=0, modifier=Qt.KeyboardModifier.NoModifier):
    QApplication.processEvents()
    index = view.model().index(row, column)
    view.scrollTo(index)
    click(view.viewport(), view.visualRect(index).center(), modifier)


def dialog_of(window):
    """The dialog that is showing, or None."""
    QApplication.processEvents()
    return next((each for each in window.findChildren(QDialog) if each.isVisible()), None)


def choose_file(window, path):
    name = dialog_of(window).findChild(QLineEdit, "fileNameEdit")
    name.selectAll()
    QTest.keyClicks(name, str(path))
    if popup := QApplication.activePopupWidget():
        popup.close()
    QTest.keyClick(name, Qt.Key.Key_Return)
    come_back(window)


def answer(window, title):
    click_button(dialog_of(window), title)
    come_back(window)


def come_back(window):
    """With no window manager, nothing hands the focus back when a dialog closes."""
    if any(window is each and each.isVisible() for each in QApplication.topLevelWidgets()):
        (dialog_of(window) or window).activateWindow()
        QApplication.processEvents()


def notices(window):
    return [notice.text for notice in window.notices.current]


def put(window, network):
    window.opening.replace(Document(with_positions(network)))
    QApplication.processEvents()
