"""A node's table as it is laid out for the user: filtered, and perhaps transposed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bneditor.arrays import Floats
from bneditor.editing.tables.draft import Cells, Indices
from bneditor.editing.tables.numbers import cell_text
from bneditor.inference.decisions.policy import Policy, as_good_as
from bneditor.model.cpd import CPD
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.variable import Kind, Variable
from bneditor.text import Notation, utility_texts

Block = tuple[range, range]
"""Some lines, and some states."""

_PROBABILITIES = Notation(percent=False)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A *line* is a row of the table that passes the filter. Transposed, it runs downward."""

    node: Node
    only: Mapping[str, str] = field(default_factory=dict)
    """The one state to show of some parents. Names that no longer exist are ignored."""
    transposed: bool = False
    notation: Notation = _PROBABILITIES
    policy: Policy | None = None
    """What a decision's sheet shows. Its `node` then has the policy's parents and values."""
    stale: bool = False
    headings: tuple[str, ...] = ()
    """For the parents, where the window shows it."""

    @classmethod
    def of_decision(cls, node: Node, policy: Policy | None) -> "Sheet":
        """The sheet of a decision's policy. Without one it has the options, and no numbers."""
        policy = policy or Policy.always(node.variable, None)
        shown = CPD(policy.family, Rows.of(policy.values.view()))
        return cls(replace(node, cpd=shown), policy=policy)

    @property
    def has_probabilities(self) -> bool:
        return self.node.kind is Kind.CHANCE

    @property
    def percent(self) -> bool:
        return self.notation.percent and self.node.kind is Kind.CHANCE

    def text(self, row: int, state: int) -> str:
        """A cell's short text. Empty where there is no number."""
        values = self.values[row]
        if self.has_probabilities or not np.isfinite(values[state]):
            return cell_text(float(values[state]), self.notation)
        return utility_texts(np.nan_to_num(values).tolist())[state]

    def best_options(self, row: int) -> list[int]:
        """The option that a decision's policy takes, and any that are as good."""
        assert self.policy is not None
        values, chosen = self.values[row], int(self.policy.choices.flat[row])
        if np.isnan(values[chosen]):
            return [] if self.parents or chosen < 0 else [chosen]
        return list(map(int, np.flatnonzero(as_good_as(values, np.asarray(values[chosen])))))

    @property
    def parents(self) -> tuple[Variable, ...]:
        return self.node.cpd.family[:-1]

    @cached_property
    def shown(self) -> tuple[range, ...]:
        """The states of each parent that pass the filter."""
        return tuple(
            range(index := parent.index(self.only[parent.name]), index + 1)
            if self.only.get(parent.name) in parent.states
            else range(len(parent.states))
            for parent in self.parents
        )

    @cached_property
    def line_count(self) -> int:
        return math.prod(map(len, self.shown))

    @cached_property
    def state_count(self) -> int:
        return len(self.node.states)

    @cached_property
    def filtered(self) -> bool:
        return self.line_count < math.prod(self.node.cpd.shape[:-1])

    @property
    def whole(self) -> Block:
        return range(self.line_count), range(self.state_count)

    @cached_property
    def values(self) -> Floats:
        """Every row of the table, filtered out or not."""
        return self.node.table.reshape(-1, self.state_count)

    @cached_property
    def origins(self) -> NDArray[np.uint8]:
        return self.node.cpd.rows.origins.reshape(-1)

    @cached_property
    def confidence(self) -> Floats:
        """NaN where a row has none, as in `seen`."""
        rows = self.node.cpd.rows
        return rows.filled(rows.confidence).reshape(-1)

    @cached_property
    def seen(self) -> Floats:
        rows = self.node.cpd.rows
        return rows.filled(rows.seen).reshape(-1)

    @cached_property
    def locks(self) -> NDArray[np.bool_] | None:
        locks = self.node.cpd.rows.locks
        return None if locks is None else locks.reshape(-1, self.state_count)

    @cached_property
    def runs(self) -> tuple[int, ...]:
        """For each parent, how many lines in a row have the same state."""
        counts = [len(states) for states in self.shown]
        return tuple(math.prod(counts[axis + 1 :]) for axis in range(len(counts)))

    def parent_state(self, axis: int, line: int) -> int:
        return self.shown[axis][line // self.runs[axis] % len(self.shown[axis])]

    def condition(self, line: int) -> str:
        states = (self.parent_state(axis, line) for axis in range(len(self.parents)))
        return self.node.cpd.condition(states)

    def row(self, line: int) -> int:
        return int(self.rows(line)) if self.filtered else line

    def rows(self, lines: ArrayLike) -> Indices:
        """The rows of the table that these lines show."""
        indices = np.asarray(lines, np.intp)
        if not self.filtered:
            return indices
        rows = np.zeros_like(indices)
        for parent, states, run in zip(self.parents, self.shown, self.runs, strict=True):
            rows = rows * len(parent.states) + states.start + indices // run % len(states)
        return rows

    def line_of(self, parent_states: Iterable[int]) -> int | None:
        """The line for these states of the parents, or None if the filter hides it."""
        indices = list(zip(parent_states, self.shown, self.runs, strict=True))
        if any(state not in states for state, states, _ in indices):
            return None
        return sum((state - states.start) * run for state, states, run in indices)

    def cells(self, blocks: Iterable[Block]) -> Cells:
        parts = [
            Cells.block(self.rows(np.arange(lines.start, lines.stop)), states)
            for lines, states in blocks
        ]
        return Cells(*(np.concatenate(indices) for indices in zip(*parts, strict=True)))
