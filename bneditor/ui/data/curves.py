"""A small line chart, for the likelihood as EM climbs and for scores by size."""

from collections.abc import Mapping, Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from bneditor.ui.theme import theme
from bneditor.ui.widgets import column, label

HEIGHT = 130
_MOST_TICKS = 8

Curve = Mapping[int, float]


def quiet_plot(name: str, height: int) -> pg.PlotWidget:
    """One that neither zooms nor pans."""
    plot = pg.PlotWidget(background=None, enableMenu=False)
    plot.setAccessibleName(name)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMouseEnabled(False, False)
    plot.setAntialiasing(True)
    plot.setFixedHeight(height)
    plot.hideButtons()
    return plot


def colour_axes(plot: pg.PlotWidget) -> None:
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme().colours.border)
        axis.setTextPen(theme().colours.muted)
        axis.setStyle(maxTickLevel=1, maxTextLevel=0)


class Curves(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.curves: Sequence[Curve] = ()
        self._plot = quiet_plot(title, HEIGHT)
        self._plot.getAxis("left").setWidth(58)
        self.setLayout(column(label(title, "muted"), self._plot, spacing=2))
        theme().changed.connect(self._draw)
        self.hide()

    def show_curves(self, curves: Sequence[Curve]) -> None:
        """The one that ends highest stands out."""
        if curves != self.curves:
            self.curves = curves
            self._draw()

    @Slot()
    def _draw(self) -> None:
        self.setVisible(bool(self.curves))
        self._plot.clear()
        colour_axes(self._plot)
        ranked = sorted(self.curves, key=lambda curve: curve[max(curve)])
        for curve in ranked:
            colour = theme().colours.accent if curve is ranked[-1] else theme().colours.arc
            self._plot.plot(
                list(curve),
                list(curve.values()),
                pen=pg.mkPen(colour, width=2 if curve is ranked[-1] else 1),
                symbol="o" if len(curve) <= 25 else None,
                symbolSize=5,
                symbolBrush=colour,
                symbolPen=None,
                antialias=True,
            )
        step = max(map(max, ranked), default=1) // _MOST_TICKS + 1
        self._plot.getAxis("bottom").setTickSpacing(levels=[(step, 0)])
