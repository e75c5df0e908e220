"""Chooses what the user does next, plays the window manager, and runs the checks."""

import threading
from functools import partial

from PySide6.QtCore import Qt, QThread, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from bneditor.analysis.registry import ANALYSES, Group
from bneditor.drawing.annotations import annotation_box
from bneditor.drawing.shapes import Box
from bneditor.model.annotations import AnnotationKind
from bneditor.model.presets import DECISION, PRESETS, UTILITY
from bneditor.teaching.lessons.registry import LESSON_OF
from bneditor.ui.canvas.handles import grips, handles
from bneditor.ui.canvas.tools import dragged
from bneditor.ui.compile.frames import Position
from bneditor.ui.window.main_window import open_window, windows
from tests.ui.roaming import checks, hands
from tests.ui.roaming.checks import PATIENCE, Fault, wait_until
from tests.ui.roaming.hands import Spot, breathe, press
from tests.ui.roaming.user import User

SPELL = 100
"""So many actions start on one file, and dwell on one part of the window."""
_PLACES = ("Network", "Table", "Table", "Inspector", "Checker", "Inspector", "Analyses")
_PLACES += ("Analyses", "Outline", "Compile", "Compile", "Data", "Data", "Data", "Time")
_LONG_ENOUGH = 2
"""Seconds, after which the user cancels."""


class Roamer(User):
    def __init__(self, materials, say):
        super().__init__(materials, say)
        self._place = "Network"
        self._hurry = 0
        """For so many more actions, the user doesn't wait for work to end."""
        self._workers_may_go = threading.Event()
        self._checked = self._saved = None
        self.compared = self.reopened = self.interrupted = 0
        self._rescue = QTimer(interval=30)
        self._rescue.timeout.connect(self._leave_inner_loop)
        self._rescue.start()

    def act(self, seed, number):
        self.dice.seed(f"{seed} {number}")
        front = self._bring_to_front()
        self.interrupted += self._is_busy()
        if number % SPELL == 0:
            self._begin_spell()
        elif popup := QApplication.activePopupWidget():
            self.use_popup(popup)
        elif isinstance(front, QDialog):
            self.use_dialog(front)
        else:
            self._choose_action()()
        self._hurry -= 1
        if self._hurry <= 0:
            self._settle()
        self._check()

    def close_all(self, keep=0):
        self._workers_may_go.set()
        while front := QApplication.activePopupWidget() or _dialog():
            front.close()
            breathe()
        for window in windows[keep:]:
            window.close_without_asking()
        self._checked = self._saved = None
        breathe()

    def _leave_inner_loop(self):
        """Qt's own menus, and drag and drop, don't return until the user has dealt with them."""
        if QThread.currentThread().loopLevel():
            if popup := QApplication.activePopupWidget():
                self.use_popup(popup)
            elif dialog := QApplication.activeModalWidget():
                dialog.close()
            else:
                Spot(self.window).send(QTest.mouseRelease, hands.LEFT, hands.PLAIN)

    def _choose_action(self):
        weights = {
            self._use_place: 36,
            self._use_canvas: 14,
            self._use_menu_bar: 13,
            self._select: 11,
            self.press_key: 10,
            self.type_text: 6,
            partial(self.use_widget, self.window): 6,
            self._undo_redo_or_save: 6,
            self._use_shortcut: 2,
            self._drop_piece: 1,
            self._hold_the_workers: 1,
            self._interrupt: 0.5,
            self._resize: 0.3,
            self._press_a_panels_key: 0.3,
        }
        if not self.window.centre.editing:
            weights[self._use_place] *= 3
        if focus := QApplication.focusWidget():
            weights[self.type_text] += 25 * focus.testAttribute(Qt.WA_InputMethodEnabled)
        return self.dice.choices(list(weights), list(weights.values()))[0]

    def _begin_spell(self):
        self.close_all(keep=1)
        self._bring_to_front()
        dice, materials = self.dice, self.materials
        self._place = dice.choice(_PLACES)
        files = [dice.choice(materials.networks)]
        if self._place == "Data":
            files = dice.choice(materials.studies)[dice.random() < 0.2 :]
        elif self._place == "Time":
            files = [dice.choice(materials.processes)]
        elif self._place in ("Analyses", "Inspector") and dice.random() < 0.5:
            files = [dice.choice(materials.diagrams)]
        elif self._place in ("Network", "Outline") and dice.random() < 0.5:
            files = [materials.folder / "river.bif"]
        elif dice.random() < 0.12:
            files = [dice.choice((materials.large, materials.too_large))]
        self.say(f"dwell on {self._place}")
        self._open(*files)

    def _open(self, *files):
        self.drop_files(*files)
        self._discard_changes()

    def _discard_changes(self):
        if isinstance(box := _dialog(), QMessageBox):
            for button in box.buttons():
                if box.buttonRole(button) == QMessageBox.DestructiveRole:
                    Spot(button).click()
                    return

    def _use_place(self):
        window = self.window
        if not window.centre.editing:
            self.use_widget(window)
            return
        tabs = window.centre.tabs
        titles = [tabs.tabText(index) for index in range(tabs.count())]
        parts = window.parts
        panel = None if self._place in titles else getattr(parts, self._place.lower())
        tab = titles.index(self._place) if panel is None else 0
        if parts.presenting:
            self.use_widget(window.centre.currentWidget())
            if self.dice.random() < 0.3:
                press("F5")
        elif parts.review.isVisible() and self.dice.random() < 0.9:
            self.use_widget(parts.review)
        elif tabs.currentIndex() != tab:
            self.say(f"turn to {titles[tab]}")
            Spot(tabs, tabs.tabRect(tab).center()).click()
        elif self._place == "Data" and self.dice.random() < 0.08:
            self._start_learning()
        elif self._place == "Compile" and self.dice.random() < 0.3:
            self._study()
        elif panel is None and self.dice.random() < 0.15:
            self.press_main_button(window.centre.currentWidget())
        elif panel is None:
            self.use_widget(window.centre.currentWidget())
        elif not window.session.selection and self.dice.random() < 0.6:
            self._use_canvas()
        elif panel is parts.analyses and (not panel.shown or self.dice.random() < 0.1):
            deciding = (Group.DECIDE, Group.SURE) if window.session.network.is_diagram else ()
            weights = [1 + 3 * (each.group in deciding) for each in ANALYSES]
            (analysis,) = self.dice.choices(ANALYSES, weights)
            self.say(f"open {analysis.title}")
            panel.open(analysis)
        elif panel is parts.table and not panel.isVisible():
            self.say("open the table")
            window.session.table_wanted.emit()
        elif not panel.isVisible():
            self.say(f"show {self._place}")
            parts.show(panel)
        else:
            self.use_widget(panel)

    def _use_menu_bar(self):
        self.use_menu(self.window.menuBar())

    def _select(self):
        """Most commands need an arc, or some nodes."""
        view = self.window.parts.canvas.view
        geometry, count = view.model.geometry, self.dice.choice((0, 1, 1, 1, 2, 3))
        titles = [(box.centre[0], box.y + 10) for box in geometry.cards.boxes.values()]
        tips = [route[-1] for route in geometry.routes.values()]
        points = _in_sight(view, titles if count else tips)
        for place, point in enumerate(self.dice.sample(points, min(count or 1, len(points)))):
            self.say(f"select what is at {point.toTuple()}")
            Spot(view.viewport(), point).click(keys=Qt.ControlModifier if place else hands.PLAIN)
        if self.dice.random() < 0.6:
            self._use_menu_bar()

    def _use_canvas(self):
        view = self.window.parts.canvas.view
        if view.isVisible():
            self.use_pointer(view.viewport(), partial(self._point_on_canvas, view))
        else:
            self._use_place()

    def _point_on_canvas(self, view):
        dice, geometry = self.dice, view.model.geometry
        boxes = [box for box in geometry.cards.boxes.values() if view.area.overlaps(box)]
        luck, places = dice.random(), []
        if luck < 0.55 and boxes:
            box = dice.choice(boxes)
            places = [(box.x + box.width * dice.random(), box.y + box.height * dice.random())]
        elif luck < 0.7 and boxes:
            places = handles(dice.choice(boxes), view.zoom)
        elif luck < 0.8:
            places = [Box.around(route).centre for route in geometry.routes.values()]
        elif luck < 0.87:
            notes = [annotation_box(each) for each in geometry.network.annotations]
            places = [place for box in notes for place in (box.centre, *grips(box))]
        return dice.choice(_in_sight(view, places) or [self.point_in(view.viewport().rect())])

    def _undo_redo_or_save(self):
        keys = self.dice.choice((*["Ctrl+Z"] * 5, *["Ctrl+Y"] * 3, "Ctrl+S"))
        self.say(f"press {keys}")
        press(keys)

    def _use_shortcut(self):
        shortcuts = {
            keys.toString() for item in self.window.menus.items for keys in item.shortcuts()
        }
        # Qt's test keyboard has no keys such as Zoom Out.
        keys = self.dice.choice(sorted(keys for keys in shortcuts if "+" in keys or len(keys) < 3))
        self.say(f"press {keys}")
        press(keys)

    def _drop_piece(self):
        port = self.window.parts.canvas.view.viewport()
        piece = self.dice.choice((*PRESETS, DECISION, UTILITY, *AnnotationKind))
        self.say(f"drop {piece}")
        hands.drop(Spot(port, self.point_in(port.rect())), dragged(piece))

    def _resize(self):
        size = self.dice.choice(((1366, 700), (1024, 600), (1600, 960)))
        self.say(f"resize to {size}")
        self.window.showNormal()
        self.window.resize(*size)

    def _press_a_panels_key(self):
        keys = self.dice.choice(("F5", "F6", "F8", "Ctrl+Shift+B", "Ctrl+Shift+I", "Ctrl+Shift+T"))
        self.say(f"press {keys}")
        press(keys)

    def _hold_the_workers(self):
        """As on a large network, where every answer is overtaken by the next action."""
        self._hurry = self.dice.randrange(2, 9)
        self.say(f"hold the workers for {self._hurry} actions")
        may_go = self._workers_may_go = (
            self._workers_may_go if self._is_held() else threading.Event()
        )
        for worker in set(self.window.session.workers) - {self.window.session.filing}:
            worker.submit(may_go, lambda _: may_go.wait(PATIENCE), lambda _: None)

    def _is_held(self):
        return not self._workers_may_go.is_set()

    def _interrupt(self):
        """Start long work, and leave while it is under way."""
        self._settle()
        window, learning = self.window, self.dice.random() < 0.6
        self._open(*(self.materials.long_study if learning else [self.materials.large]))
        wait_until(lambda: not window.session.filing.jobs, PATIENCE)
        if learning:
            self._settle()
            self._start_learning()
        keys = self.dice.choice(("Ctrl+N", "Ctrl+W", "Ctrl+Q", "Ctrl+Z", None))
        self._bring_to_front()
        self.interrupted += self._is_busy()
        self.say(f"interrupt with {keys or 'another file'}")
        if keys is None:
            self._open(self.dice.choice(self.materials.networks))
        else:
            press(keys)
            self._discard_changes()

    def _start_learning(self):
        if (workbench := self.window.parts.data.workbench) is not None:
            self._bring_to_front()
            title = self.dice.choice(list(workbench.steps))
            self.say(f"turn to the step {title}")
            step = workbench.show_step(title)
            breathe()
            self.press_main_button(step)

    def _study(self):
        """A lesson shows little, and asks nothing, until someone steps through it."""
        tab, luck = self.window.parts.compile, self.dice.random()
        if luck < 0.3:
            stage = self.dice.choice(list(LESSON_OF))
            self.say(f"turn to the stage {stage}")
            tab.player.go(Position(stage))
        elif luck < 0.5 and not tab.player.exercising:
            self.say("begin an exercise")
            Spot(tab.exercise).click()
        elif tab.player.question:
            self.use_widget(tab.narration)
        else:
            self.say("step on")
            tab.player.forward()

    def _is_busy(self):
        return any(worker.jobs for window in windows for worker in _workers(window))

    def _settle(self):
        self._workers_may_go.set()
        breathe()
        if wait_until(lambda: not self._is_busy(), _LONG_ENOUGH):
            return
        self.say("cancel the long work")
        for window in windows:
            for worker in set(window.session.workers) - {window.session.filing}:
                for job in worker.jobs:
                    job.cancel()
        if not wait_until(lambda: not self._is_busy(), PATIENCE):
            raise Fault("Work goes on and on.")

    def _check(self):
        if not windows or not self.window.centre.editing:
            return
        session = self.window.session
        state = (session.network, session.live.answer, session.live.stale)
        if self._checked is None or any(
            a is not b for a, b in zip(state, self._checked, strict=True)
        ):
            self._checked = state
            self.compared += 1
            checks.check_cards(self.window)
        if session.network is not self._saved:
            self._saved = session.network
            self.reopened += 1
            checks.check_saving(session.network)

    def _bring_to_front(self):
        if not windows:
            open_window()
        front = _dialog() or self.window
        if not QApplication.activePopupWidget() and QApplication.activeWindow() is not front:
            front.activateWindow()
            wait_until(front.isActiveWindow, 1)
        return front


def _in_sight(view, places):
    points = [view.to_screen(Box(*place, 0, 0)).topLeft() for place in places]
    return list(filter(view.viewport().rect().contains, points)) if view.isVisible() else []


def _workers(window):
    """None while the editor is still loading, which asking for them would cut short."""
    editor = window.loader.editor
    return [*editor.session.workers, editor.parts.compile.player.worker] if editor else []


def _dialog():
    shown = (each for each in QApplication.topLevelWidgets() if each.isVisible())
    dialogs = (each for each in shown if isinstance(each, QDialog))
    return QApplication.activeModalWidget() or next(dialogs, None)
