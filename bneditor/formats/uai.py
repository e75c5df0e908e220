"""UAI, the format of the inference competitions. It holds numbers alone."""

import math
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats.dialect import Decisions, Dialect, Time
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.export import Outgoing
from bneditor.formats.format import Format, Reading, Written
from bneditor.formats.numbers import lines_of
from bneditor.model.limits import MAX_NODES, MAX_STATES
from bneditor.model.network import Network
from bneditor.model.rows import ERROR_TOLERANCE

_COMMENT = re.compile(r"#[^\n]*")
_WORD = re.compile(r"\S+")
_KIND = re.compile(r"\s*(BAYES|MARKOV)", re.I)
# pyAgrum follows each scope with the name of its child.
_NAMED_SCOPE = re.compile(r"^\d+ (?:\d+ )*?(\d{1,9}) +# (.*\S)", re.M)


class _Numbers:
    """All that follows the file's first word, to be taken in turn."""

    def __init__(self, draft: Draft, start: int) -> None:
        self._draft, self._start = draft, start
        self._all = draft.array(draft.text[start:], start)
        self.next = 0

    def take(self, count: int, what: str) -> Floats:
        if self.next + count > len(self._all):
            raise self._draft.error(f"The file ends in {what}.", len(self._draft.text.rstrip()))
        self.next += count
        return self._all[self.next - count : self.next]

    def whole(self, count: int, what: str, least: int, most: int) -> list[int]:
        taken = self.take(count, what).tolist()
        for index, number in enumerate(taken):
            if not (least <= number <= most and number == int(number)):
                cause = f"In {what}, {number:g} must be a whole number from {least} to {most:,}."
                raise self.error(cause, self.next - count + index)
        return list(map(int, taken))

    def require_end(self) -> None:
        if self.next < len(self._all):
            raise self.error("The file goes on after its last table.", self.next)

    def error(self, cause: str, index: int) -> Exception:
        words = _WORD.finditer(self._draft.text.replace(",", " "), self._start)
        return self._draft.error(cause, next(islice(words, index, None)).start())


def read(text: str) -> Draft:
    names = {int(index): name for index, name in _NAMED_SCOPE.findall(text)} if "#" in text else {}
    draft = Draft(_COMMENT.sub(lambda comment: " " * len(comment[0]), text))
    kind = _KIND.match(draft.text)
    assert kind is not None
    if kind[1].upper() == "MARKOV":
        cause = "This is a Markov network, whose links have no direction. Only BAYES can be read."
        raise draft.error(cause, kind.start(1))
    numbers = _Numbers(draft, kind.end())
    (count,) = numbers.whole(1, "the number of variables", 0, MAX_NODES)
    sizes = numbers.whole(count, "the numbers of states", 1, MAX_STATES)
    by_pyagrum = names.keys() == set(range(count))
    if not by_pyagrum or len(set(names.values())) < count:
        names = {index: str(index) for index in range(count)}
    states = {size: tuple(map(str, range(size))) for size in set(sizes)}
    for index, size in enumerate(sizes):
        draft.declare(names[index], states[size], [], kind.start(1))
    (tables,) = numbers.whole(1, "the number of tables", 0, count)
    nodes = [_scope(draft, numbers) for _ in range(tables)]
    for node in nodes:
        what, cells = f"the table of “{node.name}”", math.prod(node.shape)
        if (declared := numbers.take(1, what)[0]) != cells:
            cause = f"The table of “{node.name}” needs {cells:,} numbers, but has {declared:g}."
            raise numbers.error(cause, numbers.next - 1)
        draft.fill(node, numbers.take(cells, what), node.at, by_pyagrum)
    numbers.require_end()
    if not by_pyagrum:
        _turn_tables_of_pgmpy(draft, nodes)
    return draft


def _scope(draft: Draft, numbers: _Numbers) -> NodeDraft:
    start, count = numbers.next, len(draft.nodes)
    (size,) = numbers.whole(1, "the size of a scope", 1, count)
    *parents, child = (draft.nodes[index] for index in numbers.whole(size, "a scope", 0, count - 1))
    if child.parents is not None:
        cause = f"A second table ends in the variable “{child.name}”. The child must come last."
        raise numbers.error(cause, start)
    draft.attach(child.name, [parent.name for parent in parents], child.at)
    draft.reserve(child)
    return child


def _turn_tables_of_pgmpy(draft: Draft, nodes: list[NodeDraft]) -> None:
    """Detect pgmpy's order, with the first variable fastest: only it gives sums of 1."""
    tables = {node: node.values for node in nodes if node.parents and node.values is not None}
    if all(map(_sums_to_one, tables.values())):
        return
    turned = {node: table.ravel().reshape(node.shape, order="F") for node, table in tables.items()}
    if all(map(_sums_to_one, turned.values())):
        for node, table in turned.items():
            node.values = table.copy()
        draft.notices.append(
            "The rows sum to 1 only if each table runs backwards, as pgmpy writes them. "
            "They were read in that order."
        )


def _sums_to_one(table: Floats) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        return bool(np.abs(table.sum(axis=-1) - 1).max() <= ERROR_TOLERANCE)


def _indices(texts: Sequence[str]) -> list[str]:
    return list(map(str, range(len(texts))))


_DIALECT = Dialect(
    "UAI",
    _indices,
    _indices,
    frozenset(),
    has_properties=False,
    time=Time.UNROLLED,
    decisions=Decisions.REFUSED,
)


def write(network: Network) -> Written:
    out = Outgoing(network, _DIALECT)
    plain = out.network
    out.note_unshown("")
    lines = ["BAYES", str(len(plain)), " ".join(str(len(node.states)) for node in plain.nodes)]
    lines.append(str(len(plain)))
    for node in plain.nodes:
        scope = [out.names[member.name] for member in node.cpd.family]
        lines.append(" ".join([str(len(scope)), *scope]))
    for table in map(out.table, plain.nodes):
        lines += ["", str(table.size), *lines_of(table)]
    return out.written(lines)


_OPENING = re.compile(r"(?:\s+|#[^\n]*)*+(?:BAYES|MARKOV)(?![^\s#])", re.I)

UAI = Format("uai", "UAI", (".uai",), write, Reading(_OPENING, read))
