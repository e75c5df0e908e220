"""A report's sections on analyses: those that the user added, and those that need no choice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bneditor.analysis.accuracy import EXACT, Accuracy
from bneditor.analysis.plots import Plot
from bneditor.analysis.registry import ANALYSES, Analysis, NotApplicable
from bneditor.analysis.report_choices import KEYS, analysis_named, describe_request, options_of
from bneditor.analysis.results import Result, Table
from bneditor.drawing.bar_chart import bar_chart
from bneditor.drawing.colours import LIGHT
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import Picture
from bneditor.drawing.report.markup import Block, cell, figure, headed, paragraph, table, wide_table
from bneditor.drawing.shapes import Group
from bneditor.drawing.tree_chart import tree_chart
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job

MOST_ROWS, MOST_BARS = 36, 16
CHART_WIDTH = 660
REFUSALS = ImpossibleEvidence, ModelError, TooLarge


class Analyses:
    """Runs each analysis once, though the answer and a section may both quote it."""

    def __init__(self, engine: Engine, job: Job, error: float) -> None:
        """`error` is that of the beliefs. It marks the tables that state none of their own."""
        self._engine, self._job, self._accuracy = engine, job, Accuracy(error)
        self._found: dict[Analysis, Result | str] = {}

    def unasked(self, analysis: Analysis) -> Result | str:
        """Give its result without options, or why there is none. Empty if it doesn't apply."""
        if analysis not in self._found:
            self._job.report(analysis.title)
            try:
                self._found[analysis] = analysis.result(self._engine, self._job)
            except REFUSALS as error:
                self._found[analysis] = "" if isinstance(error, NotApplicable) else str(error)
        return self._found[analysis]

    def sections(self) -> Iterator[tuple[str, list[Block]]]:
        """Give the title and blocks of each. Of those not asked for, a refusal is told once."""
        network, refusals = self._engine.network, {""}
        for request in network.report.analyses:
            self._job.report(title := describe_request(network, request))
            try:
                options = options_of(network, request)
                added = analysis_named(request.analysis).result(self._engine, self._job, **options)
            except REFUSALS as error:
                yield title, [[paragraph(f"It couldn't be run. {error}", "error")]]
            else:
                yield title, _blocks(added, self._accuracy)
        skipped = {*network.report.leave_out, *(each.analysis for each in network.report.analyses)}
        for analysis in (each for each in ANALYSES if each.in_report and KEYS[each] not in skipped):
            if isinstance(result := self.unasked(analysis), Result):
                yield analysis.title, _blocks(result, self._accuracy)
            elif result not in refusals:
                refusals.add(result)
                yield analysis.title, [[paragraph(result, "error")]]


def _blocks(result: Result, accuracy: Accuracy) -> list[Block]:
    if result.tree is not None:
        shapes = tree_chart(result.tree, result.accuracy, LIGHT).shapes
        return [[paragraph(result.sentence), Picture.around(shapes, "", result.title, 4)]]
    marked = (replace(t, accuracy=accuracy) if t.accuracy == EXACT else t for t in result.tables)
    tables = [block for each in marked if each.rows for block in _table(each)]
    plots: list[Block] = [
        [plot_picture(result.plots[n : n + 2])] for n in range(0, len(result.plots), 2)
    ]
    return headed(paragraph(result.sentence), [*plots, *tables])


def _table(source: Table) -> list[Block]:
    """Give a table's chart, if it has one, and then its figures."""
    rows = source.rows[:MOST_ROWS]
    words = [
        any(isinstance(value, str) for value in each)
        for each in zip(*(row.values for row in rows), strict=True)
    ]
    keys = max((index + 1 for index, is_text in enumerate(words) if is_text), default=0)
    lines = [
        [*map(cell, texts[:keys]), *map(figure, texts[keys:])] for texts in map(source.texts, rows)
    ]
    cut = f" (the first {MOST_ROWS} of {len(source.rows):,} rows)" * (len(source.rows) > MOST_ROWS)
    titles = [column.title for column in source.columns]
    blocks: list[Block] = (
        wide_table(titles, lines, keys) if titles[keys:] else [[table(titles, lines)]]
    )
    caption = paragraph(source.title + cut, "caption")
    if not any(bar.end != bar.start for row in rows for bar in row.bars):
        return headed(caption, blocks)
    if len(rows) <= MOST_BARS / 3:
        return [[caption, bar_picture(source), *blocks[0]], *blocks[1:]]
    drawn = source.title + f" (the first {MOST_BARS})" * (len(rows) > MOST_BARS)
    return [[paragraph(drawn, "caption"), bar_picture(source)], *headed(caption, blocks)]


def bar_picture(source: Table) -> Picture:
    chart = bar_chart(source, CHART_WIDTH, LIGHT, MOST_BARS)
    return Picture.around(chart.shapes, "", source.title, 4)


def plot_picture(plots: Sequence[Plot], height: float = 230) -> Picture:
    """Draw plots side by side."""
    width = CHART_WIDTH / len(plots)
    shapes = [
        Group(tuple(line_chart(plot, width, height, LIGHT).shapes), (index * width, 0))
        for index, plot in enumerate(plots)
    ]
    return Picture.around(shapes, "", plots[0].title or plots[0].y.title, 4)
