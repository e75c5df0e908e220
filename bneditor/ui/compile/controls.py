"""What the user can do to the timeline: by clicks, menus and the controls of each stage."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Slot
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from bneditor.errors import ModelError
from bneditor.model.evidence import retract, set_finding, step_named
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.teaching.choices import DEFAULT_ORDER, ORDERS, SCHEMES, order_title
from bneditor.teaching.lessons.registry import JUNCTION_TREE, LESSON_OF, LOOPY
from bneditor.teaching.steps import Stage
from bneditor.ui.compile.frames import Frame, Position
from bneditor.ui.compile.player import Player
from bneditor.ui.session import Session
from bneditor.ui.widgets.basics import button, label, paragraph, row
from bneditor.ui.widgets.node_chooser import NodeChooser
from bneditor.ui.widgets.popups import add_tick, passing_menu

MOST_STATES_LISTED = 24


class Steering(QObject):
    def __init__(self, session: Session, player: Player, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._player, self._parent = session, player, parent

    @Slot(object, object, bool)
    def click(self, node: int | None, variable: int | None, control: bool) -> None:
        """A click steers where the stage can be steered. Otherwise, or with Ctrl, it selects."""
        frame = self._player.frame
        if frame is None or self._player.stale or frame.scene.vertices:
            return
        material, stage = frame.timeline.material, frame.step.stage
        if node is None or control or frame.asking:
            self._select(variable, adding=control)
        elif stage is Stage.TRIANGULATED and material.names[node] not in eliminated(frame):
            self.eliminate([*eliminated(frame), material.names[node]])
        elif stage is Stage.PROPAGATION:
            root = tuple(material.names[member] for member in material.cliques[node])
            self._player.steer(Position(stage), root=root)
        else:
            self._select(variable, adding=False)

    def eliminate(self, names: Sequence[str]) -> None:
        self._player.steer(Position(Stage.TRIANGULATED, len(names)), first=tuple(names))

    def ask_about(self, name: str) -> None:
        stage = self._player.position.stage
        asks = "query" in LESSON_OF[stage].controls
        self._player.steer(Position(stage if asks else Stage.ELIMINATION), query=name)

    def toggle_cutset(self, name: str) -> None:
        cutset = self._player.choices.cutset
        changed = (
            tuple(each for each in cutset if each != name) if name in cutset else (*cutset, name)
        )
        self._player.steer(Position(Stage.PEARL, 1), cutset=changed)

    def observe(self, name: str, state: str | None) -> None:
        if state is None:
            self._session.edit(f"Retract {name}", lambda network: retract(network, [name]))
        else:
            self._session.edit(f"Set {name}", lambda network: set_finding(network, name, state))

    def merge(self) -> None:
        if frame := self._player.frame:
            self._player.steer(Position(Stage.PEARL), merges=len(frame.timeline.merged) + 1)

    def unmerge(self) -> None:
        self._player.steer(Position(self._player.position.stage), merges=0)

    @Slot(int, QPoint)
    def open_menu(self, variable: int, at: QPoint) -> None:
        network, frame = self._session.network, self._player.frame
        if frame is None or self._player.stale or (node := self._node_of(variable)) is None:
            return
        name, menu = frame.timeline.material.names[variable], passing_menu(self._parent)
        # Findings are entered at the step on show.
        for state in node.states[:MOST_STATES_LISTED] * (frame.timeline.name(node.name) == name):
            found = network.findings.get(node.name) == state
            observe = partial(self.observe, node.name, None if found else state)
            add_tick(menu, f"{name} = {state}", found, observe)
        menu.addSeparator()
        menu.addAction("Eliminate it first", lambda: self.eliminate([name]))
        menu.addAction("Ask about it", lambda: self.ask_about(name))
        if frame.timeline.lesson is JUNCTION_TREE and frame.timeline.pearl.loop:
            cut = name in self._player.choices.cutset
            add_tick(menu, "Condition on it", cut, partial(self.toggle_cutset, name))
        menu.popup(at)

    def _node_of(self, variable: int) -> Node | None:
        """By name, since what is compiled may have more nodes than the network, or fewer."""
        frame, network = self._player.frame, self._session.network
        return _card_of(network, frame.timeline.material.names[variable]) if frame else None

    def _select(self, variable: int | None, adding: bool) -> None:
        session = self._session
        kept = session.selection if adding else ()
        if variable is None or (node := self._node_of(variable)) is None:
            session.select(kept)
        elif (node_id := node.id) in kept:
            session.select(each for each in kept if each != node_id)
        else:
            session.select([*kept, node_id])


def _card_of(network: Network, name: str) -> Node | None:
    """The node that a compiled variable such as "Rain [3]" stands for."""
    with suppress(ModelError):
        return network.get(step_named(network, name)[0])
    return None


def eliminated(frame: Frame) -> list[str]:
    """The variables that are gone at a step of the triangulation. Once all are, it starts anew."""
    material, (_, index) = frame.timeline.material, frame.timeline.locate(frame.number)
    turns = frame.timeline.triangulation.eliminated_by(index)
    return (
        [material.names[v] for v in material.order[:turns]] if turns < len(material.order) else []
    )


NO_FINDING = "no finding"
OTHER_FINDING = "(as it is)"
_WITH_NUMBERS = (Stage.PROPAGATION, Stage.PEARL, Stage.ELIMINATION)
_AFTER_ELIMINATING = (Stage.CLIQUES, Stage.TREE, Stage.PROPAGATION)
_HINTS: dict[str, str] = {
    Stage.TREE: "Click a name to light up its subtree.",
    Stage.PROPAGATION: "Click a clique to make it the root.",
    Stage.PEARL: "Right-click a node for more.",
    Stage.ELIMINATION: "",
}


class Options(QWidget):
    def __init__(self, session: Session, player: Player, steering: Steering) -> None:
        super().__init__()
        self._session, self._player, self._steering = session, player, steering
        self.order = self._chooser("Elimination order", self._choose_order)
        self.order.addItems([order_title(order) for order in ORDERS])
        self.order.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.scheme = self._chooser("Scheme of propagation", self._choose_scheme)
        self.scheme.addItems(list(SCHEMES.values()))
        self.scheme.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.query = NodeChooser(session, "Query", None)
        self.query.activated.connect(lambda: steering.ask_about(self.query.name))
        self.cause = NodeChooser(session, "Cause", None)
        self.cause.activated.connect(lambda: player.steer(player.position, cause=self.cause.name))
        for chooser in self.query, self.cause:
            chooser.setMinimumContentsLength(15)
        self.again = self._button(
            "Draw again", lambda: player.steer(player.position, seed=player.choices.seed + 1)
        )
        self.node = NodeChooser(session, "Node of the finding", None)
        self.node.chosen.connect(self._list_states)
        self.state = self._chooser("Its state", self._observe)
        self.undo = self._button("Undo my choices", lambda: steering.eliminate([]))
        self.reset = self._button("Back to min-fill", self._reset)
        self.cost = self._button("Why is it slow?", player.show_cost)
        self.merge = self._button("Merge the nodes", steering.merge)
        self.merge.setToolTip("Go on with a merged copy. Your network stays as it is.")
        self.loopy = self._button("Go loopy", lambda: player.go(Position(next(iter(LOOPY.stages)))))
        self.loopy.setToolTip("Send the messages round the loop anyway: loopy belief propagation")
        self.unmerge = self._button("Unmerge", steering.unmerge)
        self.condition = self._button("Condition", player.forward)
        self.hint = paragraph(look="muted")
        self._order_group = _group(label("Order"), self.order)
        self._query_group = _group(label("Ask about"), self.query)
        self._finding_group = _group(label("Finding"), self.node, self.state)
        self._cause_group = _group(label("Cause"), self.cause)
        groups = self._order_group, self._cause_group, self._query_group, self._finding_group
        buttons = (
            self.undo,
            self.reset,
            self.cost,
            self.merge,
            self.condition,
            self.loopy,
            self.unmerge,
        )
        self.setLayout(row(*groups, self.scheme, self.again, *buttons, self.hint, spacing=10))
        player.changed.connect(self._follow)
        session.selection_changed.connect(self._follow_selection)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        player, frame = self._player, self._player.frame
        stage = frame.step.stage if frame else None
        self._order_group.setVisible(stage is Stage.TRIANGULATED)
        controls = frame.timeline.lesson.controls if frame else ()
        self._query_group.setVisible(stage is Stage.ELIMINATION or "query" in controls)
        self._finding_group.setVisible(stage in _WITH_NUMBERS or "finding" in controls)
        self.scheme.setVisible(stage is Stage.PROPAGATION)
        self.scheme.setCurrentIndex(list(SCHEMES).index(player.choices.scheme))
        self._cause_group.setVisible("cause" in controls)
        self.again.setVisible("seed" in controls)
        self.undo.setVisible(stage is Stage.TRIANGULATED and bool(player.choices.first))
        steered = bool(player.choices.first) or player.choices.order != DEFAULT_ORDER
        self.reset.setVisible(steered and stage in _AFTER_ELIMINATING)
        self.cost.setVisible(stage is Stage.TREE)
        self.unmerge.setVisible(bool(frame and frame.timeline.merged))
        self.loopy.setVisible(bool(frame and frame.step.merge and LOOPY in frame.timeline.lessons))
        for offer in self.merge, self.condition:
            offer.setVisible(bool(frame and frame.step.merge))
            offer.setEnabled(not player.stale)
        self.hint.setText(_hint(frame) if frame else "")
        self.order.setCurrentIndex(ORDERS.index(player.choices.order))
        if frame:
            timeline = frame.timeline
            for chooser, name in zip(
                (self.query, self.cause), timeline.asked(frame.number), strict=True
            ):
                shown = (each for each in timeline.model if name in (each, timeline.name(each)))
                chooser.choose(next(shown, ""))
        self._list_states()

    @Slot()
    def _follow_selection(self) -> None:
        if selected := self._session.selected:
            self.node.choose(selected[-1].name)

    @Slot()
    def _list_states(self) -> None:
        network, variable = self._session.network, self.node.variable
        name, states = (variable.name, variable.states) if variable else ("", ())
        finding = network.findings.get(name)
        other = name in network.interventions or not isinstance(finding, str | None)
        items = [NO_FINDING, *states, *[OTHER_FINDING] * other]
        if items != list(map(self.state.itemText, range(self.state.count()))):
            self.state.clear()
            self.state.addItems(items)
        index = states.index(finding) + 1 if finding in states else other * (len(items) - 1)
        self.state.setCurrentIndex(index)
        self.state.setEnabled(variable is not None)

    def _observe(self) -> None:
        if variable := self.node.variable:
            choices, index = [None, *variable.states], self.state.currentIndex()
            if index < len(choices):
                self._steering.observe(variable.name, choices[index])

    def _choose_order(self) -> None:
        self._player.steer(self._player.position, order=ORDERS[self.order.currentIndex()])

    def _choose_scheme(self) -> None:
        self._player.steer(self._player.position, scheme=list(SCHEMES)[self.scheme.currentIndex()])

    def _reset(self) -> None:
        self._player.steer(self._player.position, order=DEFAULT_ORDER, first=())

    def _chooser(self, name: str, chosen: Callable[[], object]) -> QComboBox:
        chooser = QComboBox()
        chooser.setAccessibleName(name)
        chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        chooser.setMinimumContentsLength(9)
        chooser.activated.connect(lambda: chosen())
        return chooser

    def _button(self, title: str, run: Callable[[], object]) -> QPushButton:
        made = button(title, run)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return made


def _hint(frame: Frame) -> str:
    if frame.asking:
        return ""
    if frame.step.stage is Stage.TRIANGULATED:
        return f"Click a node to eliminate it {'next' if eliminated(frame) else 'first'}."
    usual = "Step with the arrow keys. Click a node to light it up in every view."
    is_plain = frame.timeline.lesson is JUNCTION_TREE and not frame.step.merge
    return _HINTS.get(frame.step.stage, usual) if is_plain else ""


def _group(*widgets: QWidget) -> QWidget:
    group = QWidget()
    group.setLayout(row(*widgets))
    return group
