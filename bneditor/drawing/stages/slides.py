"""A step as a 16:9 slide."""

from collections.abc import Iterator, Sequence

from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.formulas import fitted_formula
from bneditor.drawing.picture import Picture
from bneditor.drawing.shapes import Box, Group, Rectangle, Shape, Text
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.links import legend_shapes
from bneditor.drawing.stages.scenes import SceneShapes, framing, magnified
from bneditor.drawing.stages.tables import PackedTables, has_formula_line, table_share
from bneditor.drawing.text import text_width, wrap
from bneditor.errors import TooLarge
from bneditor.job import Job
from bneditor.teaching.steps import Step
from bneditor.teaching.timeline import Timeline

MAX_SLIDES = 1_000
SLIDE = Box(0, 0, 1280, 720)
_MARGIN = 48.0
_WIDTH = SLIDE.width - 2 * _MARGIN
_BODY = Box(_MARGIN - 16, 168, _WIDTH + 32, 500)
_SENTENCE = Box(_MARGIN, 84, _WIDTH, 84)
_FORMULA = Box(_MARGIN, 76, _WIDTH, 70)
_UNDER_FORMULA = Box(_MARGIN, 148, _WIDTH, 57)
_FOOT = 692.0
_MOST_SCALE = 1.6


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


def require_few_slides(count: int) -> None:
    if count > MAX_SLIDES:
        raise TooLarge(
            f"That would make {count:,} slides, and the limit is {MAX_SLIDES:,}. "
            "Export fewer steps, or one slide for each stage."
        )


def _slides(
    timeline: Timeline, numbers: Sequence[int], selected: Sequence[str], colours: Colours, job: Job
) -> Iterator[Picture]:
    layouts, network = Layouts(timeline.material), timeline.network
    for done, number in enumerate(numbers):
        job.report("Drawing slides", done, len(numbers))
        step = timeline.step(number, selected, job)
        stage, index = timeline.locate(number)
        foot = f"{timeline.lesson.stages[stage]} · {index + 1:,} of {len(timeline.spans[stage]):,}"
        shapes = (
            *_body(step, layouts, colours, timeline.variables(selected)),
            *_words(step, timeline.note, colours),
            Group(tuple(legend_shapes(step.scene, colours)), (_MARGIN, _FOOT), 1.3),
            Text(foot, (SLIDE.right - _MARGIN, _FOOT), colours.muted, 16, anchor="end"),
        )
        yield Picture(shapes, SLIDE, colours.surface, network.name or step.title)


def _body(step: Step, layouts: Layouts, colours: Colours, selected: list[int]) -> Iterator[Shape]:
    top = _UNDER_FORMULA.bottom if has_formula_line(step) else _BODY.y
    room = Box(_BODY.x, top, _BODY.width * (1 - table_share(step)), _BODY.bottom - top)
    layout = layouts.of(step.scene)
    window = framing(step.scene, layout, room[2:], _MOST_SCALE)
    scale = room.width / window.width
    shapes = magnified(
        SceneShapes(step.scene, layouts.material, layout, colours, selected, window, scale),
        colours.surface,
    )
    yield Group(tuple(shapes), (room.x - window.x * scale, room.y - window.y * scale), scale)
    if not window.grown(1).encloses(layout.bounds):
        yield from _mask(room, colours)
    if step.tables or step.plots:
        beside = Box(room.right + 12, room.y, SLIDE.right - _MARGIN - room.right - 12, room.height)
        yield PackedTables([*step.tables, *step.plots], beside, colours, _MOST_SCALE).shapes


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


def _words(step: Step, note: str, colours: Colours) -> Iterator[Shape]:
    yield Rectangle(Box(0, 32, 10, 40), fill=colours.accent)
    title_size = min(32, _WIDTH / text_width(step.title, 1, True))
    yield Text(step.title, (_MARGIN, 52), colours.text, title_size, True)
    if step.formula:
        yield fitted_formula(step.formula, _FORMULA, colours.text)
    room = _UNDER_FORMULA if has_formula_line(step) else _SENTENCE
    for size in range(21, 6, -2):
        lines = [(line, colours.text) for line in wrap(step.sentence, _WIDTH, size)]
        lines += [(line, colours.error) for line in wrap(step.warning, _WIDTH, size)]
        lines += [(line, colours.muted) for line in wrap(note, _WIDTH, size)]
        if len(lines) * size * 1.33 <= room.height:
            break
    for row, (line, ink) in enumerate(lines):
        yield Text(line, (_MARGIN, room.y + (row + 0.5) * size * 1.33), ink, size)
