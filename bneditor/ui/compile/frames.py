"""Works out what the tab shows, off the main thread, and keeps what the next step can reuse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bneditor.document.answers import Answer
from bneditor.drawing.stages.layout import Layout, Layouts
from bneditor.errors import ImpossibleEvidence
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.teaching.choices import Choices
from bneditor.teaching.questions import EdgeQuestion, NumberQuestion
from bneditor.teaching.steps import Link, Mark, Scene, Step
from bneditor.teaching.timeline import Timeline
from bneditor.teaching.trees import Pair


class Position(NamedTuple):
    """It keeps its meaning through edits, as a step's number would not."""

    stage: str
    step: int | None = 0
    """Within the stage, from its end if negative. None for the step that shows it finished."""


@dataclass(frozen=True, eq=False)
class Request:
    answer: Answer
    network: Network
    """As it is now: the answer's own may have other positions."""
    choices: Choices
    position: Position
    selected: tuple[str, ...] = ()
    asking: bool = False
    drawn: tuple[Pair, ...] = ()

    def has_timeline_of(self, other: "Request") -> bool:
        """An estimate that is being refined gives many answers about the same snapshot."""
        return (
            self.answer.network is other.answer.network
            and self.answer.compilation is other.answer.compilation
            and self.choices == other.choices
            and self.network.has_labels_of(other.network)
        )

    def repeats(self, other: "Request") -> bool:
        views = [(each.position, each.selected, each.asking, each.drawn) for each in (self, other)]
        return (
            self.has_timeline_of(other) and self.network is other.network and views[0] == views[1]
        )

    def timeline(self, job: Job) -> Timeline:
        compilation, failure = self.answer.compilation, self.answer.failure
        assert compilation is not None
        clash = str(failure) if isinstance(failure, ImpossibleEvidence) else ""
        nodes = set(self.network).difference(self.network.utilities)
        choices = self.choices.among(nodes.union(compilation.factors.names))
        return Timeline(
            self.network, self.answer.compiled_of(self.network), compilation, choices, clash, job
        )


@dataclass(frozen=True, eq=False)
class Frame:
    request: Request
    timeline: Timeline
    """The main thread reads only what never changes in it, and asks it for no step."""
    number: int
    step: Step
    scene: Scene
    """The step's own, or its question's while that is open."""
    layouts: Layouts
    layout: Layout
    selected: Sequence[str]
    """Those of the selected nodes that the timeline has."""

    @property
    def asking(self) -> bool:
        return self.scene is not self.step.scene

    @property
    def shown(self) -> Step:
        """The step, with only what its question gives away while that is open."""
        if self.asking and (question := self.step.question):
            return replace(self.step, tables=question.tables, plots=(), formula="")
        return self.step


class FrameBuilder:
    """Use it from one thread."""

    def __init__(self) -> None:
        self._last: Frame | None = None

    def frame(self, request: Request, job: Job) -> Frame:
        last = self._last
        if last and request.has_timeline_of(last.request):
            timeline = last.timeline
        else:
            timeline = request.timeline(job)
        number = number_of(timeline, request.position)
        selected = [name for name in request.selected if timeline.name(name) in timeline.network]
        step = timeline.step(number, selected, job)
        scene = step.scene
        if request.asking and (question := step.question):
            # The step's own graph gives no number away, and the last may be about another case.
            if not isinstance(question, NumberQuestion):
                scene = timeline.step(number - 1, selected, job).scene
            scene = replace(question.scene or scene, scores={})
            if question.about:
                scene = replace(scene, marks=dict.fromkeys(question.about, Mark.INVOLVED))
            if isinstance(question, EdgeQuestion):
                drawn = [Link(*pair, Mark.CURRENT, added=question.added) for pair in request.drawn]
                scene = replace(scene, links=[*scene.links, *drawn])
        layouts = Layouts(timeline.material, request.network, last.layouts if last else None)
        self._last = Frame(
            request, timeline, number, step, scene, layouts, layouts.of(scene), selected
        )
        return self._last


def number_of(timeline: Timeline, position: Position) -> int:
    if position.stage not in timeline.spans:
        return 0
    if position.step is None:
        return timeline.summary(position.stage)
    span = timeline.spans[position.stage]
    return span[min(position.step, len(span) - 1)]
