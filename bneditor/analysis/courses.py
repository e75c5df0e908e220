"""Beliefs over time, and the most probable path, as the figures that are plotted and exported."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, cast

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.formats.spreadsheets import inert
from bneditor.inference.beliefs import Path, TemporalBeliefs
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.text import probability_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bneditor.inference.quantities.marginal import Marginal

_ROWS_PER_PIECE = 10_000


class View(StrEnum):
    SMOOTHED = "Smoothed"
    FILTERED = "Filtered"
    PATH = "Most probable path"


@dataclass(frozen=True, eq=False)
class Figures:
    network: Network
    view: View
    course: TemporalBeliefs
    path: Path | None = None
    """Given for `View.PATH`."""

    @property
    def sentence(self) -> str:
        last, given = self.course.last_finding, "given the findings at all steps"
        if self.path is not None:
            chance = probability_text(self.path.log_probability, 3)
            return f"The likeliest states of all nodes together, {given}. Their chance is {chance}."
        if last < 0:
            return "Each step's beliefs, predicted from the tables alone."
        if self.view is View.FILTERED:
            given = "given the findings up to that step"
        ahead = f" After step {last:,} they are predictions." * (last + 1 < self.course.steps)
        return f"Each step's beliefs, {given}.{ahead}"

    def nodes(self, names: Iterable[str] = ()) -> list[Node]:
        """Those named, or else all, but for any that have no such beliefs."""
        chosen = [self.network[name] for name in names] or self.network.nodes
        return [node for node in chosen if self.has_beliefs(node.name)]

    def has_beliefs(self, name: str) -> bool:
        course = self.course
        if name not in course.layout or name in course.withheld:
            return False
        is_quantity = self.network[name].variable.is_quantity
        return self.view is not View.FILTERED or (course.can_filter(name) and not is_quantity)

    def beliefs(self, name: str) -> Floats:
        """A row for each step, and a column for each of the node's `labels`."""
        course = self.course
        beliefs = (course.filtered if self.view is View.FILTERED else course.smoothed)(name)
        if not self.network[name].variable.is_quantity:
            return beliefs
        if self.view is View.FILTERED:
            raise ModelError(f"“{name}” is a quantity, and has only smoothed figures.")
        marginals = (self.marginal(name, step) for step in range(course.steps))
        return np.array([[m.mean, m.quantile(0.05), m.quantile(0.95)] for m in marginals])

    def marginal(self, name: str, step: int) -> Marginal:
        return cast("Marginal", self.course.at(step)[name])

    def labels(self, node: Node) -> Sequence[str]:
        """Its states. A quantity has a mean and percentiles, or the intervals on its path."""
        if self.path is None:
            return ("mean", "5%", "95%") if node.variable.is_quantity else node.states
        if (met := set(self.path.states[node.name])) <= set(node.states):
            return node.states
        return sorted(met, key=_lower_end, reverse=True)

    def lines(self, node: Node) -> Floats:
        """A column for each state. On the path there is one: its state's place, from 0 to 1."""
        if self.path is None:
            return self.beliefs(node.name)
        heights = self.heights(node)
        return np.array([heights[state] for state in self.path.states[node.name]])[:, None]

    def heights(self, node: Node) -> dict[str, float]:
        """Where a path's plot has each state: the first at the top."""
        labels = self.labels(node)
        return dict(zip(labels, np.linspace(1, 0, len(labels)).tolist(), strict=True))

    def table(self, names: Iterable[str] = ()) -> tuple[list[str], NDArray[np.generic]]:
        """The headings, and a row for each step."""
        nodes = self.nodes(names)
        if self.path is not None:
            states = np.array([self.path.states[node.name] for node in nodes], object)
            return [node.name for node in nodes], states.T
        headings = [f"{node.name} = {state}" for node in nodes for state in self.labels(node)]
        columns = [self.beliefs(node.name) for node in nodes]
        return headings, np.hstack([np.empty((self.course.steps, 0)), *columns])

    def csv_pieces(self, names: Iterable[str] = ()) -> Iterator[bytes]:
        """With the byte order mark, without which Excel garbles accented letters."""
        headings, values = self.table(names)
        yield _csv([["step", *map(inert, headings)]]).encode("utf-8-sig")
        for start in range(0, len(values), _ROWS_PER_PIECE):
            rows = enumerate(values[start : start + _ROWS_PER_PIECE].tolist(), start)
            cells = ([step, *(map(inert, row) if self.path else row)] for step, row in rows)
            yield _csv(cells).encode()


def _lower_end(interval: str) -> float:
    start = interval.split()[0]
    return -math.inf if start in ("below", "any") else float(start)


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
