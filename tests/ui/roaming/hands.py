"""Mouse and keyboard. Events enter at the window, so Qt routes them as it would a user's."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QHelpEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

LEFT, RIGHT, MIDDLE = Qt.LeftButton, Qt.RightButton, Qt.MiddleButton
PLAIN = Qt.NoModifier


def breathe():
    """One turn of the event loop."""
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)


class Spot:
    """A place on the screen, which outlives the widget that was there."""

    def __init__(self, widget, point=None):
        point = widget.rect().center() if point is None else point
        self.window = widget.window().windowHandle()
        self.point = widget.mapTo(widget.window(), point)

    def send(self, event, *arguments):
        if isValid(self.window) and self.window.isVisible():
            event(self.window, *arguments, self.point)

    def move(self):
        self.send(QTest.mouseMove)

    def click(self, button=LEFT, keys=PLAIN):
        self.move()
        self.send(QTest.mouseClick, button, keys)
        breathe()

    def double_click(self):
        self.move()
        self.send(QTest.mouseDClick, LEFT, PLAIN)
        breathe()

    def drag(self, end, button=LEFT, keys=PLAIN, meanwhile=breathe):
        self.move()
        self.send(QTest.mousePress, button, keys)
        self.point = (self.point + end.point) / 2
        self.move()
        end.move()
        meanwhile()
        end.send(QTest.mouseRelease, button, keys)
        breathe()

    def wheel(self, notches, keys=PLAIN):
        QTest.wheelEvent(self.window, QPointF(self.point), QPoint(0, 120 * notches), QPoint(), keys)
        breathe()


def ask_for_tooltip(widget, point):
    QApplication.sendEvent(widget, QHelpEvent(QEvent.ToolTip, point, widget.mapToGlobal(point)))


def drop(spot, data):
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        event = kind(spot.point, Qt.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(spot.window, event)
    breathe()


def press(keys):
    """Such as "Ctrl+S"."""
    if window := QApplication.focusWindow():
        QTest.keySequence(window, QKeySequence(keys))
    breathe()


def write(text):
    """Keys for what a keyboard has, and the clipboard for the rest."""
    if text.isascii() and text.isprintable() and len(text) < 20:
        for letter in text:
            if window := QApplication.focusWindow():
                QTest.keyClick(window, letter)
        breathe()
    else:
        QApplication.clipboard().setText(text)
        press("Ctrl+V")
