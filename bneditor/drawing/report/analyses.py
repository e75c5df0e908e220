"""A report's sections on the analyses that need no choice of the reader's."""

from collections.abc import Iterator

from bneditor.analysis.plots import Plot
from bneditor.analysis.registry import ANALYSES, NotApplicable
from bneditor.analysis.results import Table
from bneditor.drawing.bar_chart import bar_chart
from bneditor.drawing.colours import LIGHT
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import Picture, to_svg
from bneditor.drawing.report.markup import cell, figure, paragraph, table
from bneditor.drawing.tree_chart import tree_chart
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job

MOST_ROWS, MOST_BARS = 36, 12


def analysis_sections(engine: Engine, job: Job) -> Iterator[tuple[str, list[str]]]:
    """Give the title and blocks of each analysis that applies. A refusal is told only once."""
    refusals = set()
    for analysis in (each for each in ANALYSES if each.in_report):
        try:
            result = analysis.result(engine, job)
        except NotApplicable:
            continue
        except (ImpossibleEvidence, ModelError, TooLarge) as error:
            if str(error) not in refusals:
                refusals.add(str(error))
                yield analysis.title, [paragraph(str(error), "error")]
            continue
        if result.tree is not None:
            shapes = tree_chart(result.tree, result.accuracy, LIGHT).shapes
            picture = to_svg(Picture.around(shapes, LIGHT.surface, result.title))
            yield analysis.title, [paragraph(result.sentence) + picture]
            continue
        first, *rest = [_table(each) for each in result.tables if each.rows] or [""]
        plots = "".join(map(_plot, result.plots))
        yield analysis.title, [paragraph(result.sentence) + plots + first, *rest]


def _table(source: Table) -> str:
    rows = source.rows[:MOST_ROWS]
    words = [
        any(isinstance(value, str) for value in each)
        for each in zip(*(row.values for row in rows), strict=True)
    ]
    first_figure = max((index + 1 for index, is_text in enumerate(words) if is_text), default=0)
    lines = [
        [*map(cell, texts[:first_figure]), *map(figure, texts[first_figure:])]
        for texts in map(source.texts, rows)
    ]
    title = source.title + f" (the first {MOST_ROWS} rows)" * (len(source.rows) > MOST_ROWS)
    titles = [column.title for column in source.columns]
    return paragraph(title, "muted") + _chart(source) + table(titles, lines, first_figure)


def _chart(source: Table) -> str:
    if not source.charted:
        return ""
    chart = bar_chart(source, 560, LIGHT, MOST_BARS)
    return to_svg(Picture.around(list(chart.shapes), LIGHT.surface, source.title))


def _plot(plot: Plot) -> str:
    chart = line_chart(plot, 560, 260, LIGHT)
    return to_svg(Picture.around(list(chart.shapes), LIGHT.surface, plot.title or plot.y.title))
