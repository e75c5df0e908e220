"""Someone who clicks and types at random. Each action says what it will do, before it does it."""

import random
from collections import Counter

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QScrollArea,
    QWidget,
)

from bneditor.model.rules.formula.parser import written_name
from bneditor.ui.window.main_window import windows
from tests.ui.roaming import hands
from tests.ui.roaming.hands import LEFT, MIDDLE, PLAIN, RIGHT, Spot, breathe, press, write
from tests.ui.roaming.materials import FORMULAS, KEYS, TEXTS

_HELD = (*[PLAIN] * 7, Qt.ShiftModifier, Qt.ControlModifier, Qt.AltModifier)


class User:
    def __init__(self, materials, say):
        self.materials, self.say = materials, say
        self.dice = random.Random()
        self.offered, self.chosen = set(), Counter()
        """Menu items, by their paths."""
        self.handled = Counter()

    @property
    def window(self):
        return windows[-1]

    def point_in(self, area):
        x, y = (self.dice.randrange(max(side, 1)) for side in (area.width(), area.height()))
        return area.topLeft() + QPoint(x, y)

    def use_pointer(self, widget, aim):
        """Do anything that a mouse can, at places that `aim` picks."""
        dice, point = self.dice, aim()
        spot, keys = Spot(widget, point), dice.choice(_HELD)
        how = dice.choices(
            ("click", "double", "right", "drag", "wheel", "hover"), (9, 2, 2, 4, 1, 2)
        )
        self.say(f"{how[0]} {_name(widget)} at {point.toTuple()}, {keys.name}")
        match how[0]:
            case "click":
                spot.click(LEFT, keys)
            case "double":
                spot.double_click()
            case "right":
                spot.click(RIGHT)
            case "drag":
                button = dice.choice((*[LEFT] * 8, MIDDLE, RIGHT))
                spot.drag(Spot(widget, aim()), button, keys, self._during_a_drag)
            case "wheel":
                spot.wheel(dice.choice((-3, -1, 1, 3)), keys)
            case "hover":
                hands.ask_for_tooltip(widget, point)
                spot.move()

    def use_widget(self, within):
        """Any control within reach. Those that have had the least use are the likeliest."""
        controls = [each for each in within.findChildren(QWidget) if _is_control(each)]
        if not controls:
            self.press_key()
            return
        names = [_name(each) for each in controls]
        alike = Counter(names)
        weights = [1 / alike[name] / (1 + self.handled[name]) ** 0.5 for name in names]
        (widget,) = self.dice.choices(controls, weights)
        self.handled[_name(widget)] += 1
        for holder in within.findChildren(QScrollArea):
            if holder.isAncestorOf(widget):
                holder.ensureWidgetVisible(widget)
        area = widget.visibleRegion().boundingRect()
        if isinstance(widget, QAbstractButton | QComboBox):
            self.say(f"click {_name(widget)}")
            Spot(widget, QPoint(area.left() + 8, area.center().y())).click()
        elif isinstance(widget, QLineEdit):
            Spot(widget, area.center()).click()
            self.type_text()
        elif isinstance(widget, QAbstractScrollArea):
            self.use_pointer(widget.viewport(), lambda: self._point_on_an_item(widget))
        else:
            self.use_pointer(widget, lambda: self.point_in(area))

    def press_main_button(self, within):
        shown = [each for each in within.findChildren(QAbstractButton) if _is_control(each)]
        if main := [each for each in shown if each.property("look") == "primary"]:
            button = self.dice.choice(main)
            self.say(f"click {_name(button)}")
            Spot(button).click()
        else:
            self.use_widget(within)

    def press_key(self):
        keys = self.dice.choice(KEYS)
        self.say(f"press {keys} in {_name(QApplication.focusWidget())}")
        press(keys)

    def type_text(self):
        text, ending = self.dice.choice(TEXTS), self.dice.choice(("Return", "Return", "Tab", ""))
        if self.dice.random() < 0.3 and self.window.loader.editor:
            names = self.dice.choices([*self.window.session.network] or ["A"], k=2)
            text = self.dice.choice(FORMULAS).format(*map(written_name, names))
        self.say(f"type {text[:30]!r} {ending} in {_name(QApplication.focusWidget())}")
        if isinstance(QApplication.focusWidget(), QLineEdit) and self.dice.random() < 0.8:
            press("Ctrl+A")
        write(text)
        # A letter may have been a shortcut, and only `answer_file_dialog` may name files.
        if ending and not isinstance(QApplication.activeModalWidget(), QFileDialog):
            press(ending)

    def use_menu(self, menu, path=""):
        """A menu bar, or a menu to which `path` leads. What is seldom chosen is the likeliest."""
        items = _items(menu, path)
        weights = [self._novelty(action, name) for name, action in items.items()]
        if not any(weights):
            self.say(f"leave the menu {path}")
            press("Escape")
            return
        (name,) = self.dice.choices(list(items), weights)
        submenu = QMenu.menuInAction(items[name])
        if submenu is None:
            self.chosen[name] += 1
            self.say(f"choose {name}")
        Spot(menu, menu.actionGeometry(items[name]).center()).click()
        if submenu and QApplication.activePopupWidget() is submenu:
            self.use_menu(submenu, name)

    def use_popup(self, popup):
        view = popup if isinstance(popup, QAbstractItemView) else popup.findChild(QAbstractItemView)
        luck = self.dice.random()
        if luck < 0.1:
            self.say(f"leave {_name(popup)}")
            popup.close()
        elif isinstance(popup, QMenu):
            self.use_menu(popup, "pop-up")
        elif view is not None and luck < 0.8:
            point = self._point_on_an_item(view)
            self.say(f"pick {view.indexAt(point).data()!r} in {_name(popup)}")
            Spot(view.viewport(), point).click()
        else:
            self.dice.choice((self.type_text, self.press_key))()

    def use_dialog(self, dialog):
        luck = self.dice.random()
        # Printing would use the machine's printers, or write outside the scratch folder.
        if luck < 0.12 or dialog.inherits("QPrintDialog"):
            self.say(f"leave {_name(dialog)}")
            dialog.close()
        elif isinstance(dialog, QFileDialog):
            self.answer_file_dialog(dialog)
        elif luck < 0.25:
            self.say(f"accept {_name(dialog)}")
            press("Return")
        else:
            self.use_widget(dialog)

    def answer_file_dialog(self, dialog):
        dice, materials = self.dice, self.materials
        if dialog.acceptMode() == QFileDialog.AcceptSave:
            kind = dice.choice(dialog.nameFilters() or [""])
            dialog.selectNameFilter(kind)
            dialog.filterSelected.emit(kind)
            dialog.setOption(QFileDialog.DontConfirmOverwrite)
            ending = kind.partition("*")[2].rstrip(")").partition(" ")[0]
            path = materials.written / f"{dice.randrange(4)}{dice.choice((ending, ending, ''))}"
        elif dialog.fileMode() == QFileDialog.Directory:
            path = dice.choice((materials.students, materials.written))
        else:
            tables = [table for _, table in materials.studies]
            usual = tables if "csv" in dialog.selectedNameFilter() else materials.networks
            others = [*materials.broken, *tables, *sorted(materials.written.iterdir())]
            path = dice.choice(dice.choice((usual, usual, others)))
        self.say(f"answer “{dialog.windowTitle()}” with {path.name}")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        breathe()

    def drop_files(self, *paths):
        self.say(f"drop {', '.join(path.name for path in paths)}")
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        hands.drop(Spot(self.window.centralWidget()), data)

    def _novelty(self, action, name):
        if submenu := QMenu.menuInAction(action):
            inner = [self._novelty(item, path) for path, item in _items(submenu, name).items()]
            # An empty one may fill as it opens.
            return action.isEnabled() * (sum(inner) if inner else 0.1)
        self.offered.add(name)
        return action.isEnabled() / (1 + self.chosen[name]) ** 2

    def _during_a_drag(self):
        breathe()
        if self.dice.random() < 0.15:
            keys = self.dice.choice(("Escape", "Delete", "Ctrl+Z", "Ctrl+V", "Ctrl+2", "Ctrl+N"))
            self.say(f"meanwhile press {keys}")
            press(keys)

    def _point_on_an_item(self, area):
        for _ in range(6):
            point = self.point_in(area.viewport().rect())
            if not isinstance(area, QAbstractItemView) or area.indexAt(point).isValid():
                break
        return point


def _is_control(widget):
    if not (widget.isVisible() and widget.isEnabled() and _can_be_seen(widget)):
        return False
    custom = type(widget).mousePressEvent.__class__.__name__ == "function"
    stock = ("QAbstractButton", "QAbstractSlider", "QTabBar", "QHeaderView", "QSplitterHandle")
    return custom or widget.focusPolicy() != Qt.NoFocus or any(map(widget.inherits, stock))


def _can_be_seen(widget):
    """Now, or after scrolling."""
    holder = widget.parentWidget()
    while holder is not None and not isinstance(holder, QScrollArea):
        holder = holder.parentWidget()
    return not (holder or widget).visibleRegion().isEmpty()


def _name(widget):
    if widget is None:
        return "nothing"
    if type(widget) is QWidget and isinstance(widget.parentWidget(), QAbstractScrollArea):
        widget = widget.parentWidget()
    words = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} {widget.accessibleName() or words}".strip()[:60]


def _items(menu, path):
    shown = [each for each in menu.actions() if each.isVisible() and not each.isSeparator()]
    return {f"{path}/{_title(action)}": action for action in shown}


def _title(action):
    """Without what changes: the names of recent files, and the edit that Undo would take back."""
    return "a file" if "  (" in action.text() else action.text().replace("&", "").partition(":")[0]
