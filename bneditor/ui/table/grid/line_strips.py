"""The headers that run beside the table's rows: the parents' states, sums and confidence."""

import math
from collections.abc import Iterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from bneditor.analysis.results import number
from bneditor.editing.tables.numbers import short_text
from bneditor.editing.tables.sheet import Sheet
from bneditor.model.rows import FEW_CASES, Health, Origin
from bneditor.model.sources import row_sources, source_text
from bneditor.ui.table.grid.cells import CellView
from bneditor.ui.table.grid.strip import Strip, Tile

SIGN_WIDTH = 20
"""The sums' strip, when it has room for the signs alone."""

_ORIGINS = {
    Origin.UNTOUCHED: ("ph.circle-dashed", "Not yet filled in."),
    Origin.GENERATED: ("ph.sliders-horizontal", "Written by a rule."),
    Origin.KEPT: ("ph.push-pin", "Kept from before an edit, until the rule is next changed."),
    Origin.LEARNED: ("ph.database", "Learned from data."),
    Origin.TYPED: ("ph.pencil-simple", "Typed."),
}
_OVERRIDE = "It overrides the rule. Reset the row to hand it back."
_FAULTS = {
    Health.ROUNDED: "That is near enough to 1, and is scaled when beliefs are worked out.",
    Health.BAD_SUM: "It must be 1. Correct a cell, normalise, or use Read rows as counts.",
    Health.NEGATIVE: "A number is negative.",
    Health.MISSING: "A number is missing.",
}


class _LineStrip(Strip):
    """A click selects the tile's rows, and a drag or Shift+click more of them."""

    _anchor = range(1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if tile := self.tile_at(event.position().toPoint()):
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._anchor = tile.covers
            self.view.setFocus()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        sheet, tile = self.view.sheet_model.sheet, self.tile_at(event.position().toPoint())
        if sheet is not None and tile is not None:
            first, last = (
                min(self._anchor[0], tile.covers[0]),
                max(self._anchor[-1], tile.covers[-1]),
            )
            adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.view.select_block(
                (sheet.whole[0][first : last + 1], sheet.whole[1]), adding=adding
            )


class ConditionStrip(_LineStrip):
    """A level for each parent. Equal states in neighbouring lines share one tile."""

    def __init__(self, view: CellView, parent: QWidget) -> None:
        super().__init__(view, parent)
        self.levels: list[range] = []
        """Each parent's pixels."""

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        header, visible = self.sections(across=sheet.transposed)
        current = self.view.current[0]
        for axis, (parent, run) in enumerate(zip(sheet.parents, sheet.runs, strict=True)):
            for start in range(visible.start - visible.start % run, visible.stop, run):
                lines = range(start, start + run)
                near = range(max(start, visible.start - 1), min(lines.stop, visible.stop + 1))
                state = parent.states[sheet.parent_state(axis, start)]
                yield Tile(
                    self.box(header, near, self.levels[axis]),
                    state,
                    f"{parent.name} = {state}",
                    lines,
                    fill="accent_soft" if current in lines else "track",
                )


class SumStrip(_LineStrip):
    """Each row's sum, with a sign of its fault or else of where it came from.

    A utility's rows have no sum, and a decision's have the best option in its place.
    """

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        return self._sums(sheet) if sheet.policy is None else self._choices(sheet)

    def _choices(self, sheet: Sheet) -> Iterator[Tile]:
        header, visible = self.sections(across=sheet.transposed)
        for line in visible:
            best = [sheet.node.states[option] for option in sheet.best_options(sheet.row(line))]
            text, tip = "–", "This case can't come up." if sheet.parents else "There is no policy."
            if best:
                text = "any" if len(best) == sheet.state_count > 1 else " or ".join(best)
                tip = f"The policy takes “{best[0]}”." + " Others are as good." * (len(best) > 1)
            lines, tone = range(line, line + 1), "decision" if best and not sheet.stale else "muted"
            side = Qt.AlignmentFlag.AlignRight
            yield Tile(
                self.box(header, lines), text, tip, lines, tone, "window", bold=True, alignment=side
            )

    def _sums(self, sheet: Sheet) -> Iterator[Tile]:
        header, visible = self.sections(across=sheet.transposed)
        rows = sheet.rows(visible)
        values, cited = sheet.values[rows], sheet.node.cited
        facts = values.sum(axis=1), sheet.node.cpd.health_of(values), sheet.origins[rows]
        for line, total, health, origin in zip(visible, *(f.tolist() for f in facts), strict=True):
            sign, tip = _ORIGINS[origin]
            tone = "muted"
            if sheet.node.cpd.rule is not None and origin >= Origin.LEARNED:
                tone, tip = "accent", f"{tip} {_OVERRIDE}"
            if sources := row_sources(cited, sheet.node.cpd, sheet.row(line)):
                sign, tip = "ph.quotes-fill", tip + source_text("; ".join(sources))
            if (seen := sheet.seen[sheet.row(line)]) < FEW_CASES:
                sign, tone = "ph.warning", "warning"
                tip += (
                    f" Little data: the cases for it came to {seen:.3g}."
                    if seen
                    else " No data had this row."
                )
            if health != Health.SOUND:
                tone = "warning" if health == Health.ROUNDED else "error"
                sign = "ph.info" if health == Health.ROUNDED else "ph.warning-circle-fill"
                tip = f"{_FAULTS[health]} {tip}"
            lines = range(line, line + 1)
            total_text = short_text(round(total, 9), percent=sheet.percent) or "?"
            summed = sheet.has_probabilities
            if health == Health.BAD_SUM and abs(total - 1) >= 0.01:
                total = round(total, 2)  # Any more would be cut off beside the sign.
            brief = short_text(round(total, 9), percent=sheet.percent) or "?"
            yield Tile(
                self.box(header, lines),
                brief if summed and (sheet.transposed or self.width() > SIGN_WIDTH) else "",
                f"The sum is {total_text}. {tip}" if summed else tip,
                lines,
                tone,
                "error_soft" if tone == "error" else "window",
                sign,
                alignment=Qt.AlignmentFlag.AlignRight,
            )


class CasesStrip(_LineStrip):
    """How many cases' worth each row is. After a click or a drag, the rows' number can be typed."""

    typing_wanted = Signal()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.typing_wanted.emit()

    def tiles_of(self, sheet: Sheet) -> Iterator[Tile]:
        header, visible = self.sections(across=sheet.transposed)
        for line, cases in zip(
            visible, sheet.confidence[sheet.rows(visible)].tolist(), strict=True
        ):
            exact, lines = math.isnan(cases), range(line, line + 1)
            tip = "The row counts as exact." if exact else f"The row is worth {cases:g} cases."
            yield Tile(
                self.box(header, lines),
                "–" if exact else number(cases),
                f"{tip} Click to type its confidence.",
                lines,
                "muted" if exact else "text",
                "surface",
                alignment=Qt.AlignmentFlag.AlignRight,
            )
