"""A lesson of the Compile tab as a page, with a link to each step.

Graphs and charts are SVG. Words, formulas and tables are HTML, so that they wrap on a phone and a
screen reader can read them.
"""

import base64
import gzip
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from bneditor.analysis.plots import Plot
from bneditor.drawing.colours import Colours
from bneditor.drawing.line_chart import line_chart
from bneditor.drawing.picture import svg_element
from bneditor.drawing.shapes import Box, Shape
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.links import legend_shapes
from bneditor.drawing.stages.scenes import SceneShapes, framing, magnified
from bneditor.drawing.stages.slides import MAX_SLIDES
from bneditor.drawing.stages.tables import PLOT_SIZE, table_share
from bneditor.errors import ModelError, TooLarge
from bneditor.export.page.shell import Shell, escaped, html_path
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.teaching.notation import Fraction, Operator, Script, Term, plain_text
from bneditor.teaching.steps import Cell, Step, Table
from bneditor.teaching.tables import arithmetic_text
from bneditor.teaching.timeline import Timeline

_WIDTH, _HEIGHT = 1200, 440
"""The room for a graph and its tables on a laptop's screen."""


def save_lesson(
    timeline: Timeline,
    path: str | os.PathLike[str],
    title: str = "",
    *,
    stage: str | None = None,
    selected: Sequence[str] = (),
    job: Job | None = None,
) -> None:
    """Write a lesson as one HTML file, which shows the network's tables and fetches nothing.

    With `stage` it holds that stage alone. The nodes in `selected` are lit up. A link such as
    `lesson.html#propagation/3` opens a step. Raises `TooLarge` past 1,000 steps or 10 MB.
    """
    path, job = html_path(path), job or Job()
    spans = {name: span for name, span in timeline.spans.items() if stage in (None, name)}
    if not spans:
        raise ModelError(f"The stages of this lesson are {', '.join(timeline.spans)}.")
    numbers = [number for span in spans.values() for number in span]
    if len(numbers) > MAX_SLIDES:
        raise TooLarge(
            f"The page would have {len(numbers):,} steps, and the limit is {MAX_SLIDES:,}. "
            "Publish a stage that has fewer, or a smaller network."
        )
    shell, layouts, lit = Shell(), Layouts(timeline.material), timeline.variables(selected)
    steps = []
    for done, number in enumerate(numbers):
        job.report("Drawing steps", done, len(numbers))
        step = timeline.step(number, selected, job)
        graph = shell.themed(partial(_graph, step, layouts, lit))
        plots = "".join(shell.themed(partial(_plot, plot)) for plot in step.plots)
        tables = "".join(_table(step.tables, index) for index in range(len(step.tables))) + plots
        beside = f'<div id="tables">{tables}</div>' if tables or table_share(step) else ""
        steps.append(f'{_words(step, timeline.note)}<div id="figures">{graph}{beside}</div>')
    # One step is much like the next, so they shrink to about a tenth.
    packed = base64.b64encode(gzip.compress(json.dumps(steps).encode(), 6, mtime=0)).decode()
    data = {"stages": [(name, len(span)) for name, span in spans.items()], "steps": packed}
    title = title or f"{timeline.model.name or path.stem}: {timeline.lesson.title}"
    links = "".join(f'<a href="#{s}/1">{escaped(timeline.lesson.stages[s])}</a>' for s in spans)
    body = (
        f'<header><h1>{escaped(title)}</h1><nav id="stages" aria-label="Stages">{links}</nav>'
        '</header><main id="step"></main><p id="alert" role="alert"></p><footer>'
        '<p id="working" role="status"></p><button id="back">Back</button>'
        '<span id="count"></span><button id="next">Next</button></footer>'
        '<p id="spoken" role="status"></p>'
    )
    page = shell.html(title, body, data, ("view.js", "lesson.js"), ("lesson.css",))
    job.check()
    write_atomically(path, page.encode())


def _words(step: Step, note: str) -> str:
    lines = {"sentence": step.sentence, "warning": step.warning, "note": note}
    formula = f'<p id="formula">{_math(step.formula)}</p>' * bool(step.formula)
    said = "".join(f'<p class="{kind}">{escaped(text)}</p>' for kind, text in lines.items() if text)
    return f'<div id="words"><h2>{escaped(step.title)}</h2>{formula}{said}</div>'


def _math(term: Term) -> str:
    if isinstance(term, str):
        return escaped(term)
    return f'<span role="img" aria-label="{escaped(plain_text(term))}">{_set(term)}</span>'


def _set(term: Term) -> str:
    def stack(kind: str, *parts: Term) -> str:
        return f'<span class="{kind}">{"".join(f"<span>{_set(p)}</span>" for p in parts)}</span>'

    match term:
        case str():
            return escaped(term)
        case Script(base, below, above):
            return _set(base) + stack("scripts", above, below)
        case Operator(sign, over):
            return stack("operator", sign, over)
        case Fraction(top, bottom):
            return stack("fraction", top, bottom)
    return "".join(map(_set, term))


def _svg(shapes: Iterable[Shape], box: Box, label: str) -> str:
    return (
        f'<svg viewBox="{" ".join(f"{each:.1f}" for each in box)}" role="img" '
        f'aria-label="{escaped(label)}">{"".join(map(svg_element, shapes))}</svg>'
    )


def _graph(step: Step, layouts: Layouts, lit: list[int], colours: Colours) -> str:
    layout, width = layouts.of(step.scene), _WIDTH * (1 - table_share(step))
    window = framing(step.scene, layout, (width, _HEIGHT), 1)
    scale = width / window.width
    drawing = SceneShapes(step.scene, layouts.material, layout, colours, lit, window, scale)
    shapes = list(magnified(drawing, colours.surface))
    is_whole = window.grown(1).encloses(layout.bounds)
    # Without the empty paper round it, a graph is larger on a phone. A magnifier needs that paper.
    if is_whole and scale > 0.6:
        window = layout.bounds.grown(16)
    legend = list(legend_shapes(step.scene, colours))
    key = _svg(legend, Box(-4, -12, 340, 24), "Key to the added edges") if legend else ""
    graph = _svg(shapes, window, f"The graph at this step: {step.title}")
    x = Box.union([layout.boxes[node] for node in step.scene.focus] or [window]).centre[0]
    return (
        f'<figure><div id="graph" class="{"whole" if is_whole else "part"}" '
        f'data-width="{window.width * min(scale, 1):.0f}" '
        f'data-focus="{(x - window.x) / window.width:.2f}">{graph}</div>{key}</figure>'
    )


def _plot(plot: Plot, colours: Colours) -> str:
    chart = line_chart(plot, *PLOT_SIZE, colours)
    return _svg(chart.shapes, Box(0, 0, *PLOT_SIZE), f"Chart: {plot.title}")


def _table(tables: Sequence[Table], index: int) -> str:
    table = tables[index]

    def cells(row: int) -> Iterator[str]:
        for column, text in enumerate(table.rows[row]):
            cell, tag = Cell(index, row, column), "th" if column < table.labels else "td"
            result = ""
            if sources := table.sources.get((row, column)):
                result = (
                    f' tabindex="0" data-sources="{" ".join(map(_id, sources))}"'
                    f' data-working="{escaped(arithmetic_text(tables, cell))}"'
                )
            yield f'<{tag} id="{_id(cell)}"{result}>{escaped(text)}</{tag}>'

    tags = ["th"] * table.labels + ['th class="number"'] * len(table.headings)
    head = "".join(f"<{t}>{_math(h)}</th>" for t, h in zip(tags, table.headings, strict=False))
    rows = "".join(
        f"<tr{' class=stressed' * (row in table.stressed)}>{''.join(cells(row))}</tr>"
        for row in range(len(table.rows))
    )
    return (
        f"<div><table><caption><span>{escaped(table.title)}</span></caption><thead><tr>{head}</tr>"
        f'</thead><tbody>{rows}</tbody></table><p class="note">{escaped(table.note)}</p></div>'
    )


def _id(cell: Cell) -> str:
    return "c" + "-".join(map(str, cell))
