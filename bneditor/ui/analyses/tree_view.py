"""A decision tree whose branches fold, by mouse or keys."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent

from bneditor.analysis.accuracy import EXACT, Accuracy
from bneditor.analysis.branches import Branch, Route
from bneditor.analysis.results import percent, utility
from bneditor.drawing.charts import Chart
from bneditor.drawing.shapes import Rectangle
from bneditor.drawing.tree_chart import first_folded, tree_chart
from bneditor.ui.theme.colours import theme
from bneditor.ui.widgets.charts import ChartView

Key = Qt.Key


class TreeView(ChartView):
    moved = Signal(int)
    """The height at which the current branch lies."""

    def __init__(self) -> None:
        super().__init__()
        self._root, self._accuracy = Branch(0), EXACT
        self._folded: set[Route] = set()
        self._current: Route | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Decision tree")
        self.setToolTip("Click a branch, or use the arrow keys, to fold or unfold it")

    @property
    def shown(self) -> dict[Route, Branch]:
        return dict(self._root.walk(self._folded))

    def show_tree(self, root: Branch, accuracy: Accuracy) -> None:
        """What is folded stays so while only the numbers change."""
        old, new = ([(r, b.label) for r, b in each.walk()] for each in (self._root, root))
        if old != new:
            self._folded, self._current = first_folded(root), None
        self._root, self._accuracy = root, accuracy
        self._fit()

    def lay_out(self) -> Chart:
        colours = theme().colours
        chart = tree_chart(self._root, self._accuracy, colours, self.width(), self._folded)
        if self._current is None:
            return chart
        box = chart.rows[list(self.shown).index(self._current)]
        return chart._replace(shapes=[Rectangle(box, 4, fill=colours.accent_soft), *chart.shapes])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().x(), event.position().y()
        for route, box in zip(self.shown, self.chart.rows, strict=True):
            if box.holds(point):
                self._go_to(route, toggle=True)
                break

    def keyPressEvent(self, event: QKeyEvent) -> None:
        routes, route = list(self.shown), self._current or ()
        index, is_open = routes.index(route), (*route, 0) in routes
        match event.key():
            case Key.Key_Up:
                self._go_to(routes[max(index - 1, 0)])
            case Key.Key_Down:
                self._go_to(routes[min(index + 1, len(routes) - 1)])
            case Key.Key_Left:
                self._go_to(route if is_open else route[:-1], toggle=is_open)
            case Key.Key_Right:
                self._go_to((*route, 0) if is_open else route, toggle=not is_open)
            case Key.Key_Space | Key.Key_Return | Key.Key_Enter:
                self._go_to(route, toggle=True)
            case _:
                super().keyPressEvent(event)

    def _go_to(self, route: Route, *, toggle: bool = False) -> None:
        branch, self._current = self.shown[route], route
        if toggle and branch.branches:
            self._folded ^= {route}
        self._fit()
        with self._accuracy.applied():
            chance = "" if branch.probability is None else f" ({percent(branch.probability)})"
            sentence = f"{branch.label}{chance}{', the best option,' * branch.is_best}"
            sentence += f" {'is worth' if branch.branches else 'pays'} {utility(branch.value)}."
        self.setAccessibleDescription(sentence + " Folded." * (route in self._folded))
        self.moved.emit(round(self.chart.rows[list(self.shown).index(route)].centre[1]))

    def _fit(self) -> None:
        self.redraw()
        self.setFixedHeight(round(self.chart.height))
