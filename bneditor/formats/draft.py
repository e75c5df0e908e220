"""A network as a reader finds it, in the file's own names. `building` makes a `Network` of it."""

import math
from collections import deque
from collections.abc import Container
from dataclasses import dataclass

from bneditor.errors import Error, FileError
from bneditor.formats.limits import MAX_FILE_CELLS
from bneditor.formats.properties import PREFIX
from bneditor.model.changes import Floats
from bneditor.model.limits import MAX_NODES, MAX_STATES, require_table_fits
from bneditor.model.variable import UTILITY_STATES, Kind

_RULE = f"{PREFIX}generator"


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
    weight: float = 1.0


class Draft:
    """Readers declare all nodes, attach their parents, reserve room, and then fill in values."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.name = ""
        self.properties: list[str] = []
        self.nodes: list[NodeDraft] = []
        self.named: dict[str, NodeDraft] = {}
        """The first node of each name."""
        self.notices: list[str] = []
        self._namesakes: dict[str, deque[NodeDraft]] = {}
        self._cells = 0

    def error(self, cause: str, at: int) -> FileError:
        """An error at an offset in the text."""
        line_start = self.text.rfind("\n", 0, at) + 1
        return FileError(cause, self.text.count("\n", 0, at) + 1, at - line_start + 1)

    def declare(
        self,
        name: str,
        states: tuple[str, ...],
        properties: list[str],
        at: int,
        kind: Kind = Kind.CHANCE,
    ) -> None:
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

    def attach(self, name: str, parents: list[str], at: int) -> NodeDraft:
        """Give a node its parents. Nodes that share a name take their tables in turn."""
        try:
            node = self.named[name]
            found = tuple([self.named[parent] for parent in parents])
        except KeyError as unknown:
            raise self.error(f"No variable is named “{unknown.args[0]}”.", at) from None
        if node.parents is not None:
            if self._namesakes.get(name):
                node = self._namesakes[name].popleft()
            else:
                self.notices.append(f"The file gives “{name}” two tables. The later one is used.")
        if len(set(parents)) < len(parents):
            raise self.error(f"The table of “{name}” lists the same parent twice.", at)
        for parent in found:
            if parent.kind == Kind.UTILITY:
                raise self.error(f"The utility “{parent.name}” can't be a parent of “{name}”.", at)
        node.parents, node.at = found, at
        return node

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
        self._cells += math.prod(shape)
        if self._cells > MAX_FILE_CELLS:
            cause = f"The tables have more than {MAX_FILE_CELLS:,} cells in all, the limit."
            raise self.error(cause, node.at)

    def numbers(self, text: str, at: int) -> list[float]:
        """The numbers in a text that starts at `at`, apart by spaces or commas."""
        words = text.replace(",", " ").split()
        try:
            if "_" not in text:  # Python would read 1_0 as ten.
                return list(map(float, words))
        except ValueError:
            pass
        return [self._number(word, text, at) for word in words]

    def _number(self, word: str, text: str, at: int) -> float:
        if word == "NA":
            return math.nan
        try:
            return float(word.replace("_", "?"))
        except ValueError:
            hint = " Is a “;” missing before it?" if word.startswith("(") else ""
            raise self.error(f"“{word[:40]}” isn't a number.{hint}", at + text.find(word)) from None
