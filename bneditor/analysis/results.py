"""The one shape in which analyses reach the window, the command line, files and reports."""

import csv
import html
import io
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from bneditor.analysis.accuracy import EXACT, IN_FORCE, Accuracy
from bneditor.analysis.branches import Branch
from bneditor.analysis.overlay import Overlay
from bneditor.analysis.plots import Axis, Plot
from bneditor.errors import ModelError
from bneditor.formats.spreadsheets import inert
from bneditor.model.network import Network
from bneditor.notebook import data_frame
from bneditor.text import PERCENT, utility_text, utility_texts

Value = str | float | None
"""None where there is nothing to say."""
_ROWS_IN_NOTEBOOKS = 20


class Unit(Enum):
    """How a column's numbers are written for people. CSV and JSON hold them in full."""

    PLAIN = auto()
    PERCENT = auto()
    FINE = auto()
    """A probability from 0 to 1, which reads as 1 only if it is."""
    FINE_PERCENT = auto()
    """For beliefs whose small moves matter."""
    POINTS = auto()
    """A difference between probabilities, with its sign."""
    UTILITY = auto()
    PRICE = auto()
    """A utility that the user gave, which is never approximate."""


class Column(NamedTuple):
    title: str
    unit: Unit = Unit.PLAIN


class Bar(NamedTuple):
    end: float
    start: float = 0.0
    series: int = 0
    """Picks the colour, and the name in the table's legend."""
    interval: tuple[float, float] | None = None
    figure: str = ""
    """Written at the right of its lane, in a table that is `grouped`."""


class Action(NamedTuple):
    """An edit of the model that the window offers beside a row."""

    title: str
    undo_label: str
    edit: Callable[[Network], Network]


@dataclass(frozen=True)
class Row:
    values: Sequence[Value]
    """One for each column."""
    label: str = ""
    """In the chart, this stands over the bars on the left, and `figure` on the right."""
    figure: str = ""
    bars: Sequence[Bar] = ()
    sentence: str = ""
    nodes: tuple[str, ...] = ()
    """The names of the nodes that a click selects. The first is brought into view."""
    cell: tuple[int, ...] | None = None
    """A cell of the first node's table, which a click opens."""
    subject: object = None
    """What the row stands for, for a page that has a use for it."""
    actions: Callable[[], Sequence[Action]] = field(default=tuple, compare=False)
    """Called once the row is picked."""
    heading: bool = False
    """In the chart, it heads the rows that follow."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    legend: Sequence[str] = ()
    grouped: bool = False
    """A row's bars lie one under another. Otherwise they share a line, as when stacked."""
    span: tuple[float, float] | None = None
    """The ends of the axis, where they shouldn't follow from the bars."""
    baseline: float | None = None
    """Where to draw a line across the bars."""
    ready: bool = False
    """Its first row is picked from the start, unless an earlier table's is."""
    axis: Axis | None = None
    """What the bars measure."""
    accuracy: Accuracy = EXACT

    @property
    def charted(self) -> bool:
        return any(row.bars for row in self.rows)

    def texts(self, row: Row) -> list[str]:
        pairs = zip(row.values, self.columns, strict=True)
        with self.accuracy.applied():
            return [value_text(value, column.unit) for value, column in pairs]

    def to_frame(self) -> Any:
        """Give the rows as a pandas data frame, with the numbers in full."""
        titles = [column.title for column in self.columns]
        return data_frame([list(row.values) for row in self.rows], columns=titles)

    def _repr_html_(self) -> str:
        def line(tag: str, texts: Sequence[str]) -> str:
            return f"<tr>{''.join(_element(tag, text) for text in texts)}</tr>"

        more = len(self.rows) - _ROWS_IN_NOTEBOOKS
        caption = _element("caption", self.title + f" (and {more:,} more rows)" * (more > 0))
        rows = "".join(line("td", self.texts(row)) for row in self.rows[:_ROWS_IN_NOTEBOOKS])
        return f"<table>{caption}{line('th', [each.title for each in self.columns])}{rows}</table>"


def _element(tag: str, text: str) -> str:
    """The class keeps notebooks from reading dollar signs as TeX."""
    return f'<{tag} class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</{tag}>'


@dataclass(frozen=True)
class Result:
    title: str
    sentence: str
    tables: Sequence[Table] = ()
    overlay: Overlay | None = None
    """What the canvas shows along with it."""
    plots: Sequence[Plot] = ()
    accuracy: Accuracy = EXACT
    tree: Branch | None = None
    """It is shown in place of the tables, which hold the same figures."""

    @property
    def charted(self) -> bool:
        """Whether its tables have a picture."""
        return self.tree is not None or any(table.charted for table in self.tables)

    def stating(self, accuracy: Accuracy) -> "Result":
        """Give it with a word of its error, if it has one, to which its tables then keep."""
        if not accuracy.error:
            return self
        sentence = f"{self.sentence} {accuracy.sentence}"
        tables = [replace(each, accuracy=accuracy) for each in self.tables]
        return replace(self, sentence=sentence, tables=tables, accuracy=accuracy)

    def to_frame(self, table: int | str = 0) -> Any:
        """Give a table as a pandas data frame, by its index or the start of its title."""
        for index, each in enumerate(self.tables):
            if each.title.startswith(table) if isinstance(table, str) else index == table:
                return each.to_frame()
        titles = "; ".join(each.title for each in self.tables) or "none"
        raise ModelError(f"There is no table {table!r}. The tables are: {titles}.")

    def _repr_html_(self) -> str:
        tables = (table._repr_html_() for table in self.tables if table.rows)
        return "".join([_element("h4", self.title), _element("p", self.sentence), *tables])


class Reportable(ABC):
    """What an analysis returns. Its result shows in notebooks, and gives data frames."""

    @abstractmethod
    def result(self) -> Result: ...

    def to_frame(self, table: int | str = 0) -> Any:
        """Give a table of the result as a pandas data frame."""
        return self.result().to_frame(table)

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()


PROBABILITY = Axis("Probability", percent=True)
UP, DOWN = 0, 1
"""The series of bars that go with a rise and with a fall, in every chart."""


def value_text(value: Value, unit: Unit = Unit.PLAIN) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    writers: dict[Unit, Callable[[float], str]] = {
        Unit.PERCENT: percent,
        Unit.FINE: fine,
        Unit.FINE_PERCENT: fine_percent,
        Unit.POINTS: points,
        Unit.UTILITY: utility,
        Unit.PRICE: utility_text,
    }
    return writers.get(unit, number)(value)


def percent(probability: float) -> str:
    return percents([probability, 1 - probability])[0]


def percents(probabilities: Sequence[float]) -> list[str]:
    return PERCENT.texts(probabilities, IN_FORCE.get().error)


def utility(value: float, digits: int = 5) -> str:
    return utilities([value])[0] if IN_FORCE.get().utility else utility_text(value, digits)


def utilities(values: Sequence[float]) -> list[str]:
    return utility_texts(values, IN_FORCE.get().utility)


def _vouched(value: float) -> tuple[str, float]:
    """Give a ≈ and the number without the digits that its error moves, if it has an error."""
    error = IN_FORCE.get().error
    if not (error and value and math.isfinite(value)) or isinstance(value, int):
        return "", value
    return "≈", round(value, -math.floor(math.log10(min(error, 1) * abs(value))))


def fine(share: float, whole: float = 1) -> str:
    """With three digits of its distance from nothing or from the whole, whichever is nearer."""
    if share < 0.9:
        return f"{whole * share:.3g}"
    return f"{whole - float(f'{whole * (1 - share):.3g}'):.14g}"


def fine_percent(probability: float) -> str:
    mark, nearer = _vouched(min(probability, 1 - probability))
    if mark:
        probability = nearer if probability < 0.5 else 1 - nearer
    return f"{mark}{fine(probability, 100)}%"


def points(difference: float) -> str:
    """Such as "+12.5 points". A small difference keeps two digits, so that it never reads as 0."""
    size = 100 * abs(difference)
    if size < 1e-10:
        return "0 points"
    mark, size = _vouched(size)
    form = ".1f" if size >= 1 and not mark else ".3g" if mark else ".2g"
    return f"{mark}{'+' if difference > 0 else '−'}{size:{form}} points"


def number(value: float) -> str:
    """Three significant digits, or all that come before the point."""
    mark, value = _vouched(value)
    text = f"{value:,.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:.3g}"
    return mark + (text.replace("-", "−", 1) if value < 0 else text)


def to_csv(*tables: Table) -> str:
    """Write tables as CSV, with an empty line between them and no text that reads as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for index, table in enumerate(tables):
        if index:
            writer.writerow(())
        writer.writerow(inert(column.title) for column in table.columns)
        for row in table.rows:
            writer.writerow(inert(each) if isinstance(each, str) else each for each in row.values)
    return text.getvalue()


def to_data(result: Result) -> dict[str, Any]:
    tables = [
        {
            "title": table.title,
            "columns": [column.title for column in table.columns],
            "rows": [[_for_json(value) for value in row.values] for row in table.rows],
        }
        for table in result.tables
    ]
    data = {"title": result.title, "sentence": result.sentence, "tables": tables}
    return data | result.accuracy.data


def _for_json(value: Value) -> Value:
    """JSON has no infinite numbers."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
