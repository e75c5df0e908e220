"""The joint distribution as a product of the nodes' tables, and the numbers that this saves."""

import math
from decimal import Decimal
from typing import NamedTuple

from bneditor.analysis.graph.lowered_graph import LoweredGraph
from bneditor.errors import ModelError
from bneditor.model.graph import topological_order
from bneditor.model.network import Network
from bneditor.model.variable import Kind


class Term(NamedTuple):
    name: str
    parents: tuple[str, ...]
    parameters: int
    """The free numbers of its full table: one less than its states, for each row.

    It is 0 where an earlier step's term has the same table.
    """

    def __str__(self) -> str:
        return f"P({' | '.join(filter(None, [self.name, ', '.join(self.parents)]))})"


class Factorisation(NamedTuple):
    terms: tuple[Term, ...]
    """Parents come before their children."""
    joint_parameters: int
    """The free numbers of one table over all the nodes."""

    @property
    def parameters(self) -> int:
        return sum(term.parameters for term in self.terms)

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))


def factorise(network: Network | LoweredGraph) -> Factorisation:
    """Write the joint distribution as a product of CPTs, and count its free parameters."""
    lowered = LoweredGraph.of(network).lowered
    network = lowered.network
    order = topological_order(network, network)
    if len(order) < len(network):
        raise ModelError("The arcs form a cycle, so the joint has no factorisation.")
    terms, counted = [], set()
    # Of a diagram, it is the joint of the chance nodes given the decisions.
    for name in (name for name in order if network[name].kind is Kind.CHANCE):
        *parents, states = network[name].cpd.shape
        own, step = lowered.origin(name)
        table = own, lowered.model[own].definition_at(step or 0).lag
        parameters = 0 if table in counted else math.prod(parents) * (states - 1)
        counted.add(table)
        terms.append(Term(name, network[name].parents, parameters))
    joint = math.prod(len(network[term.name].states) for term in terms)
    choices = math.prod(len(network[name].states) for name in network.decisions)
    return Factorisation(tuple(terms), (joint - 1) * choices)


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"{Decimal(count):.1e}".replace("e+", " × 10^")
