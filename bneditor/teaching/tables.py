"""Potentials and beliefs as tables of text, in which each number knows the cells that make it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from bneditor.arrays import Floats
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.notation import Term, plain_text
from bneditor.teaching.steps import Arithmetic, Cell, Place, Table
from bneditor.text import percent_texts, probability_text, shortened, with_commas

MOST_ROWS = 12
SUMMARY_ROWS = 6
_MOST_LABEL_COLUMNS = 4
_MOST_STATES = 4
_MOST_PART_ROWS = 8
_MOST_ACROSS = 78
"""Characters in the tables that stand side by side."""
_ALL = MOST_ROWS
_PLANS = (_ALL, _ALL), (6, _ALL), (4, _ALL), (3, _ALL), (2, _ALL), (4, 1), (2, 3), (2, 1)
"""Ever smaller parts of large tables to show: how many results, and how many terms of a sum."""

Entry = tuple[int, ...]
"""A state for each variable of a potential."""


def number_text(log: float) -> str:
    return probability_text(log, digits=5)


@dataclass(frozen=True, eq=False)
class Column:
    """A potential on show. `product`, `marginal` and `ratio` make those that have sources."""

    heading: Term
    potential: Potential
    operation: Literal["", "product", "marginal", "ratio"] = ""
    inputs: Sequence[Column] = ()


class Panel(NamedTuple):
    """One table. Its columns have the same variables, in the same order."""

    title: str
    columns: Sequence[Column]
    place: Place = Place.LEFT


def product(
    material: Material, heading: Term, factors: Sequence[Column], scope: Sequence[int]
) -> Column:
    potential = material.product(scope, (factor.potential for factor in factors))
    return Column(heading, potential, "product" if factors else "", factors)


def marginal(heading: Term, whole: Column, kept: Sequence[int] = ()) -> Column:
    return Column(heading, whole.potential.marginal(kept), "marginal", [whole])


def ratio(heading: Term, top: Column, bottom: Column) -> Column:
    """Divide by a column over some of the same variables, with 0 / 0 taken as 0."""
    return Column(heading, top.potential / bottom.potential, "ratio", [top, bottom])


def worked_tables(material: Material, panels: Sequence[Panel]) -> list[Table]:
    """Write panels as the first tables of a step. The inputs of their columns must be among them.

    Of large tables it shows the part round the last one's largest entry, and what makes that part.
    """
    largest = max(panel.columns[0].potential.values.size for panel in panels)
    fitting = []
    for plan in _PLANS[largest > MOST_ROWS :]:
        sheet = _Sheet(material, panels, *plan)
        if sheet.is_short():
            fitting.append(tables := sheet.tables())
            if largest <= _MOST_PART_ROWS or _across(tables) <= _MOST_ACROSS:
                return tables
    return min(fitting, key=_across) if fitting else sheet.tables()


def _across(tables: Sequence[Table]) -> int:
    widest = dict.fromkeys(Place, 0)
    for table in tables:
        columns = zip(map(plain_text, table.headings), *table.rows, strict=True)
        width = sum(max(map(len, column)) + 2 for column in columns)
        widest[table.place] = max(widest[table.place], width)
    return widest[Place.LEFT] + widest[Place.RIGHT]


class _Sheet:
    """The entries to show of each panel: so many results, and so many terms of each sum."""

    def __init__(
        self, material: Material, panels: Sequence[Panel], results: int, terms: int
    ) -> None:
        self._material, self._panels, self._terms = material, panels, terms
        self._homes = {each: at for at, panel in enumerate(panels) for each in panel.columns}
        self._potentials = [panel.columns[-1].potential for panel in panels]
        self._shown: list[set[Entry]] = [set() for _ in panels]
        self._anchor: dict[int, int] = {}
        for at, potential in reversed(list(enumerate(self._potentials))):
            given = not any(column.inputs for column in panels[at].columns)
            count = max(results, SUMMARY_ROWS) if given else results
            if not self._shown[at] or potential.values.size <= count:
                for entry in self._part(potential, {}, count):
                    self._show(at, entry)

    def is_short(self) -> bool:
        """Whether the rows are few enough. A sum that is shown in part takes one more."""
        for at, panel in enumerate(self._panels):
            shown, size = len(self._shown[at]), self._potentials[at].values.size
            sums = (c for c in self._homes if c.operation == "marginal")
            rests = sum(
                len(self._shown[self._homes[c]]) for c in sums if c.inputs[0] in panel.columns
            )
            if shown > MOST_ROWS or (shown < size and shown + rests > _MOST_PART_ROWS + 2):
                return False
        return True

    def _show(self, at: int, entry: Entry) -> None:
        if entry in self._shown[at]:
            return
        self._shown[at].add(entry)
        for column in self._panels[at].columns:
            states = dict(zip(column.potential.scope, entry, strict=True))
            for source in column.inputs:
                for needed in self._part(source.potential, states, self._terms):
                    self._show(self._homes[source], needed)

    def _part(self, potential: Potential, states: Mapping[int, int], count: int) -> list[Entry]:
        """At most `count` entries that agree with the states. If not all, they differ in little."""
        part = potential.reduce(states)
        if part.values.size > count:
            free = part.reduce(self._anchor)
            peak = np.unravel_index(free.values.argmax(), free.values.shape)
            self._anchor.update(zip(free.scope, map(int, peak), strict=True))
            varying = 2 if math.prod(part.values.shape[-2:]) <= count else 1
            states = {**states, **{v: self._anchor[v] for v in part.scope[:-varying]}}
            part = potential.reduce(states)
        entries = []
        for index in np.argsort(-part.values.ravel(), kind="stable")[:count]:
            rest = map(int, np.unravel_index(index, part.values.shape))
            entry = {**states, **dict(zip(part.scope, rest, strict=True))}
            entries.append(tuple(entry[variable] for variable in potential.scope))
        return entries

    def tables(self) -> list[Table]:
        entries = [sorted(shown) for shown in self._shown]
        labels = [self._labels(at, shown) for at, shown in enumerate(entries)]
        rows = [names[1:] for names, _ in labels]
        widths = [len(names[0]) for names, _ in labels]
        for at, panel in enumerate(self._panels):
            for texts, entry in zip(rows[at], entries[at], strict=True):
                texts += (
                    number_text(float(each.potential.values[entry])) for each in panel.columns
                )

        def cells(source: Column, states: Mapping[int, int]) -> list[Cell]:
            """Those that agree with the states. Any that are not on show get one row together."""
            at, scope = self._homes[source], source.potential.scope
            column = widths[at] + self._panels[at].columns.index(source)
            found = [
                Cell(at, row, column)
                for row, entry in enumerate(entries[at])
                if all(states.get(v, state) == state for v, state in zip(scope, entry, strict=True))
            ]
            part = source.potential.reduce(states)
            if more := part.values.size - len(found):
                rest = part.values.copy()
                for cell in found:
                    entry = entries[at][cell.row]
                    rest[tuple(entry[scope.index(v)] for v in part.scope)] = -math.inf
                row = self._rest_label(at, entries[at], states, more)
                row += [""] * len(self._panels[at].columns)
                row[column] = number_text(Potential(part.scope, rest).log_total)
                found.append(Cell(at, len(rows[at]), column))
                rows[at].append(row)
            return found

        sources: list[dict[tuple[int, int], Arithmetic]] = [{} for _ in rows]
        for at, panel in enumerate(self._panels):
            for (row, entry), (index, column) in itertools.product(
                enumerate(entries[at]), enumerate(panel.columns, widths[at])
            ):
                states = dict(zip(column.potential.scope, entry, strict=True))
                if used := [cell for each in column.inputs for cell in cells(each, states)]:
                    sources[at][row, index] = {
                        "product": Arithmetic([used]),
                        "marginal": Arithmetic([[cell] for cell in used]),
                        "ratio": Arithmetic([used[:1]], used[1:]),
                    }[column.operation]
        return [
            Table(
                panel.title,
                [*names[0], *(column.heading for column in panel.columns)],
                rows[at],
                widths[at],
                note=note,
                sources=sources[at],
                place=panel.place,
            )
            for at, (panel, (names, note)) in enumerate(zip(self._panels, labels, strict=True))
        ]

    def _varying(self, at: int, entries: Sequence[Entry]) -> list[int]:
        """The axes that get a column. To keep a part narrow, its note names the others."""
        values = self._potentials[at].values
        axes = list(range(values.ndim))
        if len(entries) == values.size:
            return axes
        return [axis for axis in axes if len({entry[axis] for entry in entries}) > 1] or axes[-1:]

    def _labels(self, at: int, entries: Sequence[Entry]) -> tuple[list[list[str]], str]:
        """The variables' names, then the states of each row; and the table's note."""
        material, potential = self._material, self._potentials[at]
        scope, axes = potential.scope, self._varying(at, entries)
        names = [[material.names[scope[axis]] for axis in axes]]
        names += ([material.states(scope[axis])[entry[axis]] for axis in axes] for entry in entries)
        note = ""
        if len(entries) < potential.values.size:
            fixed = (a for a in range(len(scope)) if a not in axes)
            shared = with_commas(material.assignment(scope[a], entries[0][a]) for a in fixed)
            note = f"{len(entries)} of {potential.values.size:,} entries"
            note += f", with {shared}." if shared else "."
        return [_joined(each) for each in names], note

    def _rest_label(
        self, at: int, entries: Sequence[Entry], states: Mapping[int, int], count: int
    ) -> list[str]:
        scope = [self._potentials[at].scope[axis] for axis in self._varying(at, entries)]
        label = [self._material.states(v)[states[v]] if v in states else "" for v in scope]
        index = label.index("") if "" in label else -1
        label[index] = f"{label[index]} (Σ {count:,} more)".lstrip()
        return _joined(label)


def _joined(labels: list[str]) -> list[str]:
    """Many labels go in one cell, which wraps."""
    return labels if len(labels) <= _MOST_LABEL_COLUMNS else [", ".join(filter(None, labels))]


def arithmetic_text(tables: Sequence[Table], result: Cell) -> str:
    """Say how a cell follows from its sources, as in "0.0104 = 0.0005 + 0.0099"."""
    made, shown = tables[result.table].sources[result[1:]], _text(tables, result)
    if not isinstance(made, Arithmetic):
        return f"{shown} comes from {with_commas(_text(tables, cell) for cell in made)}"
    if (working := working_text(tables, result)) == "0 / 0":
        return "0 / 0 is taken as 0"
    try:
        exact = worked_out(tables, made) == shown_value(shown)
    except ArithmeticError:
        exact = False  # A cell such as "<0.1%" is no number.
    return f"{shown} {'=' if exact else '≈'} {working}"


def working_text(tables: Sequence[Table], result: Cell) -> str:
    """Write the `Arithmetic` of a cell, without its result."""
    made, text = tables[result.table].sources[result[1:]], partial(_text, tables)
    assert isinstance(made, Arithmetic)
    terms = [" × ".join(map(text, term)) for term in made.terms]
    top = f"max({', '.join(terms)})" if made.largest else " + ".join(terms) or "0"
    if not made.divisor:
        return top
    bottom = " + ".join(map(text, made.divisor))
    top = f"({top})" if terms[1:] and not made.largest else top
    return f"{top} / ({bottom})" if made.divisor[1:] else f"{top} / {bottom}"


def worked_out(tables: Sequence[Table], made: Arithmetic) -> Decimal:
    """Do the arithmetic on the numbers as they are shown."""

    def value(cell: Cell) -> Decimal:
        return shown_value(_text(tables, cell))

    terms = [Decimal(math.prod(map(value, term))) for term in made.terms]
    top = max(terms) if made.largest else sum(terms, Decimal())
    return top / sum(map(value, made.divisor)) if made.divisor and top else top


def _text(tables: Sequence[Table], cell: Cell) -> str:
    return tables[cell.table].rows[cell.row][cell.column]


def shown_value(text: str) -> Decimal:
    plain = text.replace(",", "").replace("\N{MINUS SIGN}", "-")
    return Decimal(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)


def belief_table(
    material: Material, title: str, belief: Callable[[int], Potential], selected: Sequence[int]
) -> Table:
    """A row for each node. If there are too many, the selected ones come first."""
    nodes = range(len(material.network))
    crowded = len(nodes) > MOST_ROWS
    shown = list(dict.fromkeys([*selected, *nodes]))[:MOST_ROWS] if crowded else list(nodes)
    rows = [
        [material.names[node], with_commas(belief_texts(material, belief(node)))] for node in shown
    ]
    return Table(
        title,
        ["Node", "Belief"],
        rows,
        labels=2,
        stressed=frozenset(row for row, node in enumerate(shown) if node in selected),
        note=f"{MOST_ROWS} of {len(nodes):,} nodes{', the selected first' * bool(selected)}."
        * crowded,
    )


def belief_texts(material: Material, belief: Potential) -> list[str]:
    """Such as "yes 8.8%", for each state, or for the likeliest few of many."""
    states, percents = material.states(belief.scope[0]), log_percent_texts(belief.values)
    texts = [f"{state} {percent}" for state, percent in zip(states, percents, strict=True)]
    if len(texts) > _MOST_STATES:
        texts = [texts[state] for state in np.argsort(-belief.values, kind="stable")]
    return shortened(texts, _MOST_STATES)


def log_percent_texts(logs: Floats) -> list[str]:
    """A distribution as percentages. A state too unlikely for a float doesn't read 0%."""
    return percent_texts(np.where(logs > -math.inf, np.maximum(np.exp(logs), 1e-300), 0).tolist())
