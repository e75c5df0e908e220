"""A step as a 16:9 slide."""

from collections.abc import Iterator, Sequence

from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.formulas import fitted_formula
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Group, Rectangle, Shape, Text
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.links import legend_shapes
from bneditor.drawing.stages.scenes import SceneShapes, framing, magnified
from bneditor.drawing.stages.tables import PackedTables, table_share
from bneditor.drawing.text import elide, text_width, wrap
from bneditor.errors import ModelError, TooLarge
from bneditor.formats.spreadsheets import read_row_numbers
from bneditor.job import Job
from bneditor.teaching.steps import Step
from bneditor.teaching.timeline import Timeline

MAX_SLIDES = 1_000
SLIDE = Box(0, 0, 1280, 720)
_MARGIN = 48.0
_WIDTH = SLIDE.width - 2 * _MARGIN
_FORMULA = Box(_MARGIN, 76, _WIDTH - _MARGIN, 70)
_WORD_SIZE = 21.0
_LINE = 28.0
_MOST_LINES = 7
_FOOT = 692.0
_MOST_SCALE = 1.6
_HALL = 1.4
"""How much larger than on a screen a graph's names must be before they count as legible."""
_LEAST_TABLE_SCALE = 1.23
"""It gives figures of 12 points. The graph yields its room to keep them so."""
_TABLE_SHARES = (0.45, 0.56, 0.595)


def slides(
    timeline: Timeline,
    numbers: Sequence[int] | None = None,
    *,
    selected: Sequence[str] = (),
    colours: Colours = LIGHT,
    job: Job | None = None,
) -> Iterator[Picture]:
    """A slide for each of these steps, or for all. Too many are refused before any is drawn."""
    wanted = range(len(timeline)) if numbers is None else numbers
    require_few_slides(len(wanted))
    return _slides(timeline, wanted, selected, colours, job or Job())


def steps_among(text: str, span: range) -> list[int]:
    """Read a list such as "3-9, 12", which counts from 1, as numbers of the span's steps."""
    try:
        counts = read_row_numbers(text)
    except ModelError:
        counts = []
    if not counts:
        raise ModelError(f"“{text[:40]}” is no list of steps. They count from 1, as in 3-9, 12.")
    if max(counts) > len(span):
        raise ModelError(f"There is no step {max(counts)}: they run from 1 to {len(span):,}.")
    return [span[count - 1] for count in dict.fromkeys(counts)]


def require_few_slides(count: int) -> None:
    if count > MAX_SLIDES:
        raise TooLarge(
            f"That would make {count:,} slides, and the limit is {MAX_SLIDES:,}. "
            "Export fewer steps, or one slide for each stage."
        )


def _slides(
    timeline: Timeline, numbers: Sequence[int], selected: Sequence[str], colours: Colours, job: Job
) -> Iterator[Picture]:
    layouts = Layouts(timeline.material)
    for done, number in enumerate(numbers):
        job.report("Drawing slides", done, len(numbers))
        step = timeline.step(number, selected, job)
        stage, index = timeline.locate(number)
        foot = f"{timeline.lesson.stages[stage]} · {index + 1:,} of {len(timeline.spans[stage]):,}"
        lines = _lines(step, timeline.note, colours)
        # Two lines are always kept, so that the graph stays still from slide to slide.
        top = _FORMULA.bottom + max(len(lines), 2) * _LINE + 4
        body = Box(_MARGIN - 16, top, _WIDTH + 32, _FOOT - 20 - top)
        shapes = (
            *_body(step, body, layouts, colours, timeline.variables(selected)),
            *_words(step, lines, colours),
            Text(foot, (SLIDE.right - _MARGIN, _FOOT), colours.muted, 16, anchor="end"),
        )
        yield Picture(shapes, SLIDE, colours.surface, step.title)


def _body(
    step: Step, body: Box, layouts: Layouts, colours: Colours, selected: list[int]
) -> Iterator[Shape]:
    def packed(share: float) -> PackedTables:
        left = body.right - body.width * share + 12
        room = Box(left, body.y, SLIDE.right - _MARGIN - left, body.height)
        return PackedTables([*step.tables, *step.plots], room, colours, _MOST_SCALE)

    share, tables = table_share(step), None
    if step.tables or step.plots:
        tried = {each: packed(each) for each in (share, *_TABLE_SHARES, 1.0) if each >= share}
        enough = min(_LEAST_TABLE_SCALE, 0.97 * tried[1.0].scale)
        share, tables = next(each for each in tried.items() if each[1].scale >= enough)
    if share < 1:
        yield from _graph(
            step, body._replace(width=body.width * (1 - share)), layouts, colours, selected
        )
        yield Group(tuple(legend_shapes(step.scene, colours)), (_MARGIN, _FOOT), 1.3)
    if tables:
        yield tables.shapes


def _graph(
    step: Step, room: Box, layouts: Layouts, colours: Colours, selected: list[int]
) -> Iterator[Shape]:
    layout = layouts.of(step.scene)
    window = framing(
        step.scene, layout, (room.width / _HALL, room.height / _HALL), _MOST_SCALE / _HALL
    )
    scale = room.width / window.width
    shapes = magnified(
        SceneShapes(step.scene, layouts.material, layout, colours, selected, window, scale / _HALL),
        colours.surface,
    )
    yield Group(tuple(shapes), (room.x - window.x * scale, room.y - window.y * scale), scale)
    if not window.grown(1).encloses(layout.bounds):
        yield from _mask(room, colours)


def _mask(opening: Box, colours: Colours) -> Iterator[Shape]:
    """Covers the slide but for an opening, on a graph that is shown only in part."""
    for box in (
        SLIDE._replace(height=opening.y),
        SLIDE._replace(width=opening.x),
        SLIDE._replace(y=opening.bottom),
        SLIDE._replace(x=opening.right),
    ):
        yield Rectangle(box, fill=colours.surface)
    yield Rectangle(opening, stroke=colours.border)


def _lines(step: Step, note: str, colours: Colours) -> list[tuple[str, str]]:
    """The words keep their size, and take room from the picture."""
    inks = (step.sentence, colours.text), (step.warning, colours.error), (note, colours.muted)
    lines = [(line, ink) for text, ink in inks for line in wrap(text, _WIDTH, _WORD_SIZE)]
    if len(lines) > _MOST_LINES:
        rest = " ".join(line for line, _ in lines[_MOST_LINES - 1 :])
        lines[_MOST_LINES - 1 :] = [(elide(rest, _WIDTH, _WORD_SIZE), lines[_MOST_LINES - 1][1])]
    return lines


def _words(step: Step, lines: list[tuple[str, str]], colours: Colours) -> Iterator[Shape]:
    yield Rectangle(Box(0, 32, 10, 40), fill=colours.accent)
    size = max(min(32, _WIDTH // text_width(step.title, 1, True)), _WORD_SIZE)
    yield Text(elide(step.title, _WIDTH, size, True), (_MARGIN, 52), colours.text, size, True)
    if step.formula:
        yield fitted_formula(step.formula, _FORMULA, colours.text)
    top = _FORMULA.bottom if step.formula else _FORMULA.y + 10
    for row, (line, ink) in enumerate(lines):
        yield Text(line, (_MARGIN, top + (row + 0.5) * _LINE), ink, _WORD_SIZE)
