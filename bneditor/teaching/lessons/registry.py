"""The list of lessons. An entry gives one its stages on the tab, its controls and its slides.

A lesson's module has `fits(material)`, which must be quick, and `chapters(material, choices, job)`,
which gives a `Chapter` for each stage. Modules are named, so that reading the list loads no numpy.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from bneditor.errors import ModelError
from bneditor.teaching.steps import Stage


class Lesson(NamedTuple):
    name: str
    title: str
    stages: Mapping[str, str]
    """Each one's title. No two lessons have a stage of the same name."""
    needs: str = ""
    """What a network must have for it to fit."""
    controls: tuple[str, ...] = ()
    """Those that steer it, of "finding" and the fields of `Choices`."""
    as_drawn: bool = False
    """It shows the user's model, and not the plain network that is compiled for it."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.name.replace('-', '_')}")


JUNCTION_TREE = Lesson(
    "junction-tree",
    "Exact inference",
    {
        Stage.NETWORK: "Network",
        Stage.MORAL: "Moralise",
        Stage.TRIANGULATED: "Triangulate",
        Stage.CLIQUES: "Cliques",
        Stage.TREE: "Junction tree",
        Stage.PROPAGATION: "Propagate",
        Stage.PEARL: "Pearl’s messages",
        Stage.ELIMINATION: "Variable elimination",
    },
)
_NOT_LARGE = "a sound network without time, of at most 80 nodes with at most 12 states each"
SAMPLING = Lesson(
    "sampling",
    "Sampling",
    {
        "forward": "Forward sampling",
        "rejection": "Rejection sampling",
        "weighting": "Likelihood weighting",
        "gibbs": "Gibbs sampling",
    },
    _NOT_LARGE,
    ("query", "finding", "seed"),
)
LOOPY = Lesson(
    "loopy",
    "Loopy belief propagation",
    {"factor-graph": "Messages on the factor graph", "rounds": "Round by round"},
    _NOT_LARGE,
    ("query", "finding"),
)
TRELLIS = Lesson(
    "trellis",
    "Forward-backward and Viterbi",
    {"trellis": "Trellis", "filtering": "Forward", "smoothing": "Backward", "viterbi": "Viterbi"},
    "up to 6 chance nodes that repeat, with arcs from one step back, at most 8 joint hidden "
    "states and no findings past step 39",
    as_drawn=True,
)
EM = Lesson(
    "em",
    "Learning by EM",
    {"cases": "Cases", "e-step": "E-step", "m-step": "M-step", "climb": "Log-likelihood"},
    "a plain network without errors, and a node with children and small tables around it",
    ("query", "seed"),
)
CAUSES = Lesson(
    "causes",
    "Observing and intervening",
    {"observe": "Observe", "intervene": "Intervene", "back-door": "Back doors", "adjust": "Adjust"},
    "a plain network without errors, of up to 250 nodes and a million cells, with an arc",
    ("cause", "query"),
)
DECISIONS = Lesson(
    "decisions",
    "Solving a decision",
    {"diagram": "Diagram", "backwards": "Backwards", "strategy": "Expected utility"},
    "a small influence diagram that adds up its utilities, and forgets nothing that matters",
    ("finding",),
    as_drawn=True,
)
LESSONS = (JUNCTION_TREE, SAMPLING, LOOPY, TRELLIS, EM, CAUSES, DECISIONS)
LESSON_OF = {stage: lesson for lesson in LESSONS for stage in lesson.stages}


def lesson_named(name: str) -> Lesson:
    for lesson in LESSONS:
        if lesson.name == name:
            return lesson
    raise ModelError(f"The lessons are {', '.join(each.name for each in LESSONS)}.")
