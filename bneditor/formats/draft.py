"""A network as a reader finds it, in the file's own names, for `network_builder` to build."""

import math
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import Error, FileError, NeedsConsent
from bneditor.formats.limits import MAX_FILE_CELLS
from bneditor.formats.numbers import pieces_of, plain_numbers
from bneditor.formats.properties import PREFIX
from bneditor.model.annotations import Annotation
from bneditor.model.comments import Anchor, Comment
from bneditor.model.family_changes import Family
from bneditor.model.graph import reach
from bneditor.model.group import Group
from bneditor.model.limits import MAX_NODES, MAX_STATES, require_table_fits
from bneditor.model.network import Network
from bneditor.model.node import Point
from bneditor.model.rule import Rule
from bneditor.model.scenarios import Scenario
from bneditor.model.time_edits import MAX_LAG
from bneditor.model.variable import UTILITY_STATES, Kind, Timing
from bneditor.text import itemised, quoted_list

SETTINGS = "settings of the other program, such as fonts"
ONLY_SETTINGS = (f"Left out: {SETTINGS}.",)
"""The notices of a file that has lost nothing of its model."""

_RULE = f"{PREFIX}generator"
_FURTHEST = 1e7


class PendingRule(Protocol):
    """A rule that can be made only once the names of its family are settled."""

    @property
    def is_overridden(self) -> bool:
        """Whether the table in the file counts, and not the rule."""

    def rule(self, family: Family) -> Rule: ...

    def over(self, axes: Sequence[int | None]) -> "PendingRule":
        """Move it to other parents, given the old axis of each, or None for a new one."""


@dataclass(slots=True, eq=False)
class NodeDraft:
    name: str
    states: tuple[str, ...]
    properties: list[str]
    at: int
    """Where the text declares it or, once that is found, its table."""
    parents: "tuple[NodeDraft, ...] | None" = None
    """None until its table is found."""
    values: Floats | None = None
    table_properties: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()
    """Empty until room is reserved for its table."""
    kind: Kind = Kind.CHANCE
    timing: Timing = Timing.EVERY_STEP
    weight: float = 1.0
    details: dict[str, Any] = field(default_factory=dict)
    """Fields of `Node` that the format has words for. Ours add to them, unless they changed."""
    bounds: tuple[float, ...] | None = None
    rule: dict[str, Any] | None = None
    """In place of `values`, as our property `generator` holds one."""
    expression: str | None = None
    """The other program's text for `formula`, in a form that shows whether it was edited."""
    formula: PendingRule | None = None
    """It takes the place of our property `generator`."""
    numbers: tuple[float, ...] = ()
    """What the states stand for in the other program's expressions."""
    confidence: Floats | None = None
    untouched: NDArray[np.bool_] | None = None
    """The rows that the file leaves to be uniform."""
    finding: int | float | tuple[float, ...] | None = None
    """A state's index, a numeric node's value, or likelihoods."""
    later: "tuple[NodeDraft, ...]" = ()
    """For each table of later steps, a draft that is in no list of nodes."""
    lags: tuple[int, ...] = ()
    """In such a draft, how far back each parent lies."""
    comments: tuple[tuple[Anchor, tuple[int, ...], str], ...] = ()
    """Each with its anchor, the indices of its row or none, and its text."""


class Draft:
    """Readers declare all nodes, attach their parents, reserve room, and then fill in values."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.name = ""
        self.properties: list[str] = []
        self.nodes: list[NodeDraft] = []
        self.named: dict[str, NodeDraft] = {}
        """The first node of each name."""
        self.note = ""
        self.annotations: list[Annotation] = []
        self.comments: list[Comment] = []
        self.cases: list[tuple[str, dict[NodeDraft, int]]] = []
        """Each with its name, and the index of each state that it observes."""
        self.scenarios: list[Scenario] = []
        """Of a format that has none of our properties, so that its names are final."""
        self.constants: dict[str, float] = {}
        self.groups: list[Group] = []
        self.complete: Callable[[Network], Network] = lambda network: network
        """Adds to the built network what needs other networks, as instances of classes do."""
        self.steps: int | None = None
        self.version = 0
        """The version of our format that the file gives, or 0 if another program wrote it."""
        self.notices: list[str] = []
        self._left_out: dict[str, list[str]] = {}
        self._changes: list[tuple[str, str, int]] = []
        self._even: list[str] = []
        self._turned = False
        self._namesakes: dict[str, deque[NodeDraft]] = {}
        self._cells = 0

    @cached_property
    def lower_names(self) -> set[str]:
        """The nodes' names in lower case. Ask only once all are declared."""
        return {name.lower() for name in self.named}

    def error(self, cause: str, at: int) -> FileError:
        """An error at an offset in the text."""
        line_start = self.text.rfind("\n", 0, at) + 1
        return FileError(cause, self.text.count("\n", 0, at) + 1, at - line_start + 1)

    def within(self, at: int, offset: int) -> int:
        """The offset of a letter in a text that starts at `at`."""
        return at + offset

    def leave_out(self, what: str, whose: str = "") -> None:
        """Note something that makes no difference to the beliefs, and that we can't hold."""
        self._left_out.setdefault(what, []).extend([whose] if whose else [])

    def convert(self, problem: str, change: str, at: int) -> None:
        """Note a change to the model, which the user must accept."""
        self._changes.append((problem, change, at))

    def adopt(self, part: "Draft") -> None:
        """Take on what the user must hear of a part of the file that was read by itself."""
        self._changes += part._changes
        self._even += part._even
        self.notices += part.notices
        for what, whose in part._left_out.items():
            self._left_out.setdefault(what, []).extend(whose)

    def omit(
        self, kinds: Mapping[str, str], parents: Mapping[str, Iterable[str]], at: int
    ) -> set[str]:
        """Return the nodes in `kinds` and their descendants, which are left out with consent.

        `kinds` says what each is, such as "function nodes".
        """
        children: dict[str, list[str]] = {}
        for child, names in parents.items():
            for parent in names:
                children.setdefault(parent, []).append(child)
        gone = reach(kinds, lambda name: children.get(name, ()))
        named: dict[str, list[str]] = {}
        for name, kind in kinds.items():
            named.setdefault(kind, []).append(name)
        problem = f"The file has nodes that bneditor can't compute with: {itemised(named, 10)}."
        if gone.keys() >= parents.keys():
            raise self.error(f"{problem} Without them nothing would be left.", at)
        below = [name for name in gone if name not in kinds]
        also = f", along with {quoted_list(below, 10)} below them" if below else ""
        self.convert(problem, f"Those nodes are left out{also}.", at)
        return set(gone)

    def require_no_changes(self) -> None:
        if self._changes:
            problems, changes, offsets = zip(*self._changes[:5], strict=True)
            error = NeedsConsent(*self.error(" ".join(problems), offsets[0]).args)
            error.changes = " ".join(dict.fromkeys(changes))
            error.add_note(f"With accept_changes=True it opens. {error.changes}")
            raise error

    def all_notices(self) -> list[str]:
        """The weightiest first."""
        notices = [f"{problem} {change}" for problem, change, _ in self._changes]
        if self._turned:
            notices.append(
                "pyAgrum wrote this file, and lists the rows of its tables in an order of its own. "
                "They were read in that order."
            )
        if self._even:
            notices.append(f"The file gives no table for {quoted_list(self._even)}: it is uniform.")
        if self._left_out:
            notices.append(f"Left out: {itemised(self._left_out)}.")
        return notices + self.notices

    def declare(
        self,
        name: str,
        states: tuple[str, ...],
        properties: list[str],
        at: int,
        kind: Kind = Kind.CHANCE,
    ) -> NodeDraft:
        if kind == Kind.UTILITY:
            states = UTILITY_STATES
        if not name:
            raise self.error("This variable has no name.", at)
        if not states or "" in states:
            raise self.error(f"“{name}” needs states, each with a name.", at)
        if len(states) > MAX_STATES:
            raise self.error(f"“{name}” has more than {MAX_STATES:,} states, the limit.", at)
        if len(self.nodes) == MAX_NODES:
            raise self.error(f"The file has more than {MAX_NODES:,} nodes, the limit.", at)
        node = NodeDraft(name, states, properties, at, kind=kind)
        self.nodes.append(node)
        if self.named.setdefault(name, node) is not node:
            self._namesakes.setdefault(name, deque()).append(node)
        return node

    def find(self, name: str, at: int) -> NodeDraft:
        if name not in self.named:
            raise self.error(f"No variable is named “{name}”.", at)
        return self.named[name]

    def attach(
        self, name: str, parents: list[str], at: int, of_utilities: bool = False
    ) -> NodeDraft:
        """Give a node its parents. Nodes that share a name take their tables in turn."""
        node, found = self.find(name, at), tuple([self.find(parent, at) for parent in parents])
        if node.parents is not None:
            if self._namesakes.get(name):
                node = self._namesakes[name].popleft()
            else:
                self.notices.append(f"The file gives “{name}” two tables. The later one is used.")
        if len(set(parents)) < len(parents):
            raise self.error(f"The table of “{name}” lists the same parent twice.", at)
        for parent in found:
            if parent.kind == Kind.UTILITY and not (of_utilities and node.kind == Kind.UTILITY):
                raise self.error(f"The utility “{parent.name}” can't be a parent of “{name}”.", at)
        node.parents, node.at = found, at
        return node

    def add_later(self, node: NodeDraft, family: list[tuple[str, int]], at: int) -> NodeDraft:
        """Start the next table for later steps, over these parents and their lags."""
        lags = tuple([lag for _, lag in family])
        before = node.later[-1] if node.later else node
        if not max(before.lags, default=0) < max(lags, default=0) <= MAX_LAG:
            cause = f"Each later table of “{node.name}” needs an order of its own, up to {MAX_LAG}."
            raise self.error(cause, at)
        if len(set(family)) < len(family):
            raise self.error(f"The table of “{node.name}” lists the same parent twice.", at)
        parents = tuple([self.find(name, at) for name, _ in family])
        for each, lag in zip((*parents, node), (*lags, 1), strict=True):
            if lag and each.timing is not Timing.EVERY_STEP:
                raise self.error(f"“{each.name}” exists once, so it has no temporal arcs.", at)
            if each.kind == Kind.UTILITY and each in parents:
                raise self.error(f"The utility “{each.name}” can't be a parent.", at)
        later = NodeDraft(node.name, node.states, [], at, parents, kind=node.kind, lags=lags)
        node.later += (later,)
        return later

    def reserve_all(self, written: Container[NodeDraft]) -> None:
        """Only a node with a rule in place of its table may turn out to need no room."""
        for node in self.nodes:
            if node in written or not any(text.startswith(_RULE) for text in node.properties):
                self.reserve(node)

    def reserve(self, node: NodeDraft) -> None:
        """Give the node its shape, unless its table or all so far are past a limit."""
        if node.shape:
            return
        shape = node.shape = (*[len(each.states) for each in node.parents or ()], len(node.states))
        try:
            require_table_fits(node.name, shape)
        except Error as error:
            raise self.error(str(error), node.at) from None
        self.count_cells(math.prod(shape), node.at)

    def count_cells(self, cells: int, at: int) -> None:
        self._cells += cells
        if self._cells > MAX_FILE_CELLS:
            cause = f"The tables have more than {MAX_FILE_CELLS:,} cells in all, the limit."
            raise self.error(cause, at)

    def fill(self, node: NodeDraft, numbers: Floats, at: int, backwards: bool = False) -> Floats:
        """The last parent changes fastest, or with `backwards` the first, as pyAgrum has it."""
        *parents, own = node.shape
        self.require_count(node, numbers, math.prod(node.shape), at)
        if backwards and len(parents) > 1:
            self._turned = True
            numbers = np.moveaxis(numbers.reshape(*parents[::-1], own).T, 0, -1).copy()
        node.values = numbers.reshape(node.shape)
        return node.values

    def fill_evenly(self, node: NodeDraft) -> None:
        """What Hugin and Netica do for a node without a table."""
        node.values = np.full(node.shape, 0.0 if node.kind == Kind.UTILITY else 1 / node.shape[-1])
        node.untouched = np.ones(node.shape[:-1], bool)
        self._even.append(node.name)

    def fill_confidence(self, node: NodeDraft, counts: Floats, at: int) -> None:
        """From a number of cases for each row, or one for all."""
        rows = node.shape[:-1]
        if len(counts) not in (1, math.prod(rows)):
            cause = (
                f"“{node.name}” has {math.prod(rows):,} rows, but {len(counts):,} counts of cases."
            )
            raise self.error(cause, at)
        if node.kind == Kind.CHANCE:
            node.confidence = np.resize(
                np.where((counts > 0) & (counts < np.inf), counts, np.nan), rows
            )

    def require_count(self, node: NodeDraft, numbers: Floats, count: int, at: int) -> None:
        if len(numbers) != count:
            cause = f"The table of “{node.name}” needs {count:,} numbers, but has {len(numbers):,}."
            raise self.error(cause, at)

    def point(self, words: Sequence[str], at: int) -> Point:
        try:
            x, y = map(float, words)
        except ValueError:
            x = y = math.nan
        if math.isnan(x) or math.isnan(y):
            raise self.error("A position needs two numbers.", at)
        return min(max(x, -_FURTHEST), _FURTHEST), min(max(y, -_FURTHEST), _FURTHEST)

    def array(self, text: str, at: int) -> Floats:
        """The numbers in a text that starts at `at`, apart by spaces or commas."""
        parts = []
        for piece, start in pieces_of(text):
            words = piece.replace(",", " ").split()
            if (numbers := plain_numbers(words)) is None:
                offset = self.within(at, start)
                numbers = np.array([self._number(word, piece, offset) for word in words])
            parts.append(numbers)
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def _number(self, word: str, text: str, at: int) -> float:
        if word == "NA":
            return math.nan
        try:
            return float(word.replace("_", "?"))  # Python would read 1_0 as ten.
        except ValueError:
            hint = " Is a “;” missing before it?" if word.startswith("(") else ""
            cause = f"“{word[:40]}” isn't a number.{hint}"
            raise self.error(cause, self.within(at, text.find(word))) from None
