"""An input: one number of a model that an analysis can vary, whatever holds it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from itertools import islice

import numpy as np

from bneditor.analysis.query import cell_to_open
from bneditor.analysis.results import Row, fine
from bneditor.arrays import Floats
from bneditor.editing.tables.cells import Cells, set_cells
from bneditor.errors import ModelError
from bneditor.model.constants import set_constant
from bneditor.model.cpd import CPD
from bneditor.model.decision_edits import set_criterion
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules import Formula
from bneditor.model.time_edits import edit_at_step, steps_text
from bneditor.model.variable import Kind
from bneditor.text import utility_text

MOST_CELLS = 10_000
"""A larger table has no inputs."""
_MOST_SUGGESTED = 5_000


class InputKind(StrEnum):
    CONSTANT = "constant"
    WORTH = "worth"
    WEIGHT = "weight"
    UTILITY = "utility"
    PROBABILITY = "probability"
    ROW = "row"
    """A whole row of probabilities, which can be drawn but has no threshold."""


@dataclass(frozen=True)
class Input:
    kind: InputKind
    name: str
    """Of the constant, the criterion or the node."""
    cell: tuple[int, ...] = ()
    """An index for each axis of the node's table. A row lacks the last."""
    step: int = 0
    """The first at which that table holds."""

    @classmethod
    def at(cls, node: Node, cell: tuple[int, ...], step: int = 0) -> "Input":
        """Give the input at a cell of the table that a node has at `step`."""
        kind = InputKind.UTILITY if node.kind is Kind.UTILITY else InputKind.PROBABILITY
        return cls(kind, node.name, cell, node.definition_at(step).lag)

    @property
    def in_table(self) -> bool:
        return self.kind in (InputKind.UTILITY, InputKind.PROBABILITY, InputKind.ROW)

    def cpd(self, network: Network) -> CPD:
        return network[self.name].definition_at(self.step)

    def value(self, network: Network) -> float:
        match self.kind:
            case InputKind.CONSTANT:
                return network.constants[self.name]
            case InputKind.WORTH:
                return network.criterion(self.name).worth
            case InputKind.WEIGHT:
                return network[self.name].weight
        row = self.cpd(network).rows.values[self.cell[:-1]]
        return float(row[self.cell[-1]] / (1 if self.kind is InputKind.UTILITY else row.sum()))

    def label(self, network: Network) -> str:
        """Such as "Price", "weight of Cost", "Cost(Test = yes)" or "P(Rain = yes | Sky = grey)"."""
        match self.kind:
            case InputKind.CONSTANT:
                return self.name
            case InputKind.WORTH:
                return f"worth of {network.criterion(self.name).label}"
            case InputKind.WEIGHT:
                return f"weight of {network.label_of(self.name)}"
        node = network[self.name]
        members = zip(self.cpd(network).family, self.cell, strict=False)
        terms = [f"{network.label_of(each.name)} = {each.states[n]}" for each, n in members]
        own = node.label if self.kind is InputKind.ROW else terms.pop()
        if self.kind is InputKind.UTILITY:
            label = f"{node.label}({', '.join(terms)})"
        else:
            label = f"P({own} | {', '.join(terms)})" if terms else f"P({own})"
        return f"{label} at {steps_text(node, self.step)}" if node.later else label

    def text(self, value: float) -> str:
        if self.kind is InputKind.PROBABILITY and not 0.001 <= value <= 0.999:
            return fine(value)
        return utility_text(value, 6 - (self.kind is InputKind.PROBABILITY))

    def set(self, network: Network, value: float) -> Network:
        """Change it. The rest of a probability's row keeps its proportions."""
        match self.kind:
            case InputKind.CONSTANT:
                return set_constant(network, self.name, value)
            case InputKind.WORTH:
                return set_criterion(network, self.name, worth=value)
            case InputKind.WEIGHT:
                return network.replacing([network[self.name].updated(weight=value)])
        table = self.cpd(network).rows.values
        values = self.rows(table[self.cell[:-1]], np.array([value]))[0]
        row = np.ravel_multi_index(self.cell, table.shape) // len(values)
        cells = Cells.block([row], range(len(values)))
        return edit_at_step(
            network, self.name, self.step, lambda view: set_cells(view, self.name, cells, values)
        )

    def rows(self, row: Floats, values: Floats) -> Floats:
        """Give what its row becomes, for each of some values."""
        if self.kind is InputKind.PROBABILITY:
            return covaried(row, self.cell[-1], values[:, None])
        return values.reshape(len(values), -1)

    def pointing(self, network: Network) -> Row:
        """Give a row of a result whose click shows the input in the window."""
        if self.kind in (InputKind.CONSTANT, InputKind.WORTH):
            return Row((), subject=self)
        cell = (*self.cell, 0) if self.kind is InputKind.ROW else self.cell
        opened = cell_to_open(network[self.name], self.step, cell) if self.in_table else None
        return Row((), nodes=(self.name,), cell=opened, subject=self)


def covaried(row: Floats, state: int, value: float | Floats) -> Floats:
    """Set one entry of a row. The rest keep their proportions, or share evenly if all are 0."""
    others = np.arange(len(row)) != state
    rest = row * others if (row * others).any() else others.astype(np.float64)
    return np.where(others, rest / rest.sum() * (1 - value), value)


def inputs_of(network: Network) -> Iterator[Input]:
    """List a model's inputs: constants, worths, weights, and the cells that no formula writes."""
    yield from (Input(InputKind.CONSTANT, name) for name in network.constants)
    if len(network.used_criteria) > 1:
        yield from (Input(InputKind.WORTH, each.name) for each in network.used_criteria)
    if len(network.utilities) > 1:
        yield from (Input(InputKind.WEIGHT, name) for name in network.utilities)
    for node in sorted(network.nodes, key=lambda each: each.kind is not Kind.UTILITY):
        for cpd in filter(has_inputs, node.cpds):
            typed = np.isfinite(cpd.rows.values)
            if isinstance(cpd.rule, Formula):
                typed &= ~cpd.follows_rule(cpd.rows)[..., None]
            yield from (Input.at(node, tuple(c), cpd.lag) for c in np.argwhere(typed).tolist())


def has_inputs(cpd: CPD) -> bool:
    """Whether its table is one whose cells can be varied."""
    if cpd.kind is Kind.DECISION or cpd.is_computed or cpd.lacks_formula:
        return False
    varies = cpd.kind is Kind.UTILITY or cpd.shape[-1] > 1
    return varies and np.prod(cpd.shape, dtype=float) <= MOST_CELLS and not cpd.has_errors


def input_named(network: Network, label: str | Input) -> Input:
    """Find an input by its label. Case, spaces and the order of the parents don't matter."""
    if isinstance(label, Input):
        return label
    if label in network.constants:
        return Input(InputKind.CONSTANT, label)
    # Nodes may go by their names too, in place of their titles.
    bare = network.replacing(
        n.updated(title="", group="") for n in network.nodes if n.label != n.name
    )
    wanted = _words(label)
    for view in (network, bare):
        found = [each for each in inputs_of(network) if _words(each.label(view)) == wanted]
        found = [each for each in found if each.label(view) == label] or found
        if len(found) > 1:
            raise ModelError(f"Several inputs are “{label}”. Use the nodes' names, not titles.")
        if found:
            return found[0]
    labels = [each.label(network) for each in islice(inputs_of(network), _MOST_SUGGESTED)]
    near = get_close_matches(label, labels, 1, 0.3) or labels[:1]
    hint = "".join(f" One is written like “{each}”." for each in near)
    raise ModelError(f"There is no input “{label}”.{hint}")


def _words(label: str) -> tuple[str, frozenset[str]]:
    first, *rest = re.split(r"(?<!^p)\(|[,|)]", "".join(label.casefold().split()))
    return first, frozenset(rest)
