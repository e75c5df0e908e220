"""What a timeline is made of. Variables and cliques are numbered as the compiler numbers them."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, StrEnum, auto
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from bneditor.teaching.notation import Term, plain_text

if TYPE_CHECKING:
    from bneditor.analysis.plots import Plot


class Stage(StrEnum):
    """Those of the lesson on exact inference."""

    NETWORK = "network"
    MORAL = "moral"
    TRIANGULATED = "triangulated"
    CLIQUES = "cliques"
    TREE = "tree"
    PROPAGATION = "propagation"
    PEARL = "pearl"
    ELIMINATION = "elimination"


class Mark(Enum):
    PLAIN = auto()
    FAINT = auto()
    """Done with, or not in play yet."""
    INVOLVED = auto()
    """It takes part in this step."""
    CURRENT = auto()
    """This step is about it."""


class Added(Enum):
    MARRIAGE = auto()
    FILL_IN = auto()


class Link(NamedTuple):
    start: int
    end: int
    mark: Mark = Mark.PLAIN
    directed: bool = False
    added: Added | None = None
    label: str = ""


class Hull(NamedTuple):
    variables: tuple[int, ...]
    mark: Mark = Mark.PLAIN
    clique: int | None = None


class Message(NamedTuple):
    sender: int
    receiver: int
    label: str
    mark: Mark = Mark.PLAIN


class Vertex(NamedTuple):
    """A node of a graph that a lesson draws for itself, such as a trellis."""

    label: str
    at: tuple[float, float]
    """Its centre, in the units of the canvas."""
    boxed: bool = False
    among: tuple[int, ...] = ()
    """With these, `at` is measured from the middle of where these variables are drawn."""


@dataclass(frozen=True)
class Scene:
    """What a step shows, without positions or colours."""

    links: Sequence[Link]
    marks: Mapping[int, Mark] = field(default_factory=dict)
    scores: Mapping[int, str] = field(default_factory=dict)
    findings: Mapping[int, str] = field(default_factory=dict)
    """What is known or assumed at a node, in a few words."""
    tables: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The names of those that each clique has taken."""
    hulls: Sequence[Hull] = ()
    messages: Sequence[Message] = ()
    of_cliques: bool = False
    """The nodes are cliques, not variables."""
    vertices: tuple[Vertex, ...] = ()
    """The nodes, where they are neither."""

    @property
    def focus(self) -> list[int]:
        """The nodes to keep in sight where the whole graph doesn't fit."""
        return [node for node, mark in self.marks.items() if mark in (Mark.CURRENT, Mark.INVOLVED)]


class Cell(NamedTuple):
    """By the indices of its table in the step, and of its row and column there."""

    table: int
    row: int
    column: int


@dataclass(frozen=True)
class Arithmetic:
    """How a number is made: the sum of some products of cells, over the sum of `divisor`."""

    terms: Sequence[Sequence[Cell]]
    divisor: Sequence[Cell] = ()
    largest: bool = False
    """The largest product is taken, in place of their sum."""

    def __iter__(self) -> Iterator[Cell]:
        return chain(*self.terms, self.divisor)


class Place(Enum):
    """Where a table goes, so that those with the same role stay put from step to step."""

    LEFT = auto()
    RIGHT = auto()
    BELOW = auto()


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[Term]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns name a row. The others hold numbers."""
    stressed: frozenset[int] = frozenset()
    """The rows to look at."""
    note: str = ""
    """What was left out of a table too large to show."""
    sources: Mapping[tuple[int, int], Arithmetic | Sequence[Cell]] = field(default_factory=dict)
    """By row and column, the cells from which a number is worked out."""
    place: Place = Place.LEFT

    def __str__(self) -> str:
        rows = map("\t".join, [map(plain_text, self.headings), *self.rows])
        return "\n".join([self.title, *rows, self.note]).rstrip()


class Verdict(NamedTuple):
    right: bool
    explanation: str = ""


@dataclass(frozen=True)
class Question:
    """To be asked before its step is shown. Each kind has a `mark` that gives a `Verdict`."""

    prompt: str
    _: KW_ONLY
    about: Sequence[int] = ()
    """The nodes that the prompt names, which are kept in sight."""
    tables: Sequence[Table] = ()
    """What it takes to work the answer out. The step's own are hidden meanwhile."""
    scene: Scene | None = None
    """By default the step's own if a number is asked for, and else that of the step before."""


@dataclass(frozen=True)
class MultipleChoice(Question):
    options: tuple[str, ...]
    right: frozenset[str]

    def mark(self, option: str) -> Verdict:
        if option in self.right:
            return Verdict(True)
        return Verdict(False, f"You chose “{option}”, and it is “{min(self.right)}”.")


@dataclass(frozen=True)
class Step:
    stage: str
    title: str
    sentence: str
    scene: Scene = field(repr=False)
    tables: Sequence[Table] = field(default=(), repr=False)
    question: Question | None = field(default=None, repr=False)
    warning: str = ""
    """Why there are no numbers, or no beliefs."""
    merge: tuple[str, ...] = ()
    """Nodes whose merging removes the loop that is shown."""
    subject: str = ""
    """The node that the step is about, where the selection chooses it."""
    formula: Term = field(default="", repr=False)
    plots: Sequence[Plot] = field(default=(), repr=False)


MOST_OPTIONS = 4
_MOST_CONSIDERED = 40


def question(
    prompt: str, right: Iterable[str], wrong: Iterable[str], about: Sequence[int] = ()
) -> MultipleChoice | None:
    """A choice among a few options, or None if there is no wrong one to offer.

    The first of `right` is always offered. The same question gets the same options.
    """
    answers = list(right)
    others = dict.fromkeys(islice(wrong, _MOST_CONSIDERED))
    decoys = [option for option in others if option not in answers]
    if not decoys:
        return None
    options = [answers[0], *decoys[: MOST_OPTIONS - 1]]
    random.Random(prompt + answers[0]).shuffle(options)
    return MultipleChoice(prompt, tuple(options), frozenset(answers) & {*options}, about=about)
