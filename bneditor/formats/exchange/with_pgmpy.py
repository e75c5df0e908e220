"""To and from pgmpy's `DiscreteBayesianNetwork`."""

from typing import Any

import numpy as np

from bneditor.errors import ModelError
from bneditor.formats.exchange.common import ObjectDraft, optional, tables_for
from bneditor.model.network import Network
from bneditor.model.plain import require_plain
from bneditor.model.unrolling import first_slice


def to_pgmpy(network: Network) -> Any:
    """A `DiscreteBayesianNetwork` with the same names. Python warns of what it can't hold."""
    model = optional("pgmpy.models").DiscreteBayesianNetwork()
    tabular = optional("pgmpy.factors.discrete").TabularCPD
    require_plain(first_slice(network), "pgmpy")
    tables = tables_for("pgmpy", network)
    model.name = network.name
    model.add_nodes_from(node.name for node, _ in tables)
    model.add_edges_from([(parent, node.name) for node, _ in tables for parent in node.parents])
    for node, table in tables:
        values = table.reshape(-1, len(node.states)).T
        states = {member.name: list(member.states) for member in node.definition.family}
        parents, sizes = list(node.parents) or None, list(table.shape[:-1]) or None
        model.add_cpds(tabular(node.name, len(node.states), values, parents, sizes, states))
    return model


def from_pgmpy(model: Any) -> Network:
    """Names and states become text. Every node needs its `TabularCPD`."""
    if not isinstance(model, optional("pgmpy.models").DiscreteBayesianNetwork):
        raise ModelError(f"A DiscreteBayesianNetwork is needed, not a {type(model).__name__}.")
    cpds = {cpd.variable: cpd for cpd in model.get_cpds()}
    draft = ObjectDraft(str(model.name or ""))
    for name in model.nodes:
        if name not in cpds or set(cpds[name].variables[1:]) != set(model.predecessors(name)):
            raise ModelError(f"“{name}” has no table over its parents in this model.")
        draft.declare(str(name), tuple(map(str, cpds[name].state_names[name])), [], 0)
    for name in model.nodes:
        parents = cpds[name].variables[1:]
        table = np.moveaxis(np.asarray(cpds[name].values), 0, -1)
        for axis, parent in enumerate(parents):
            order = _order(cpds[name].state_names[parent], cpds[parent].state_names[parent])
            if order is None:
                raise ModelError(
                    f"The table of “{name}” has other states for “{parent}” than its own."
                )
            table = table.take(order, axis)
        draft.give_table(str(name), list(map(str, parents)), table)
    return draft.network("pgmpy")


def _order(listed: list[Any], own: list[Any]) -> list[int] | None:
    """Each table names its parents' states for itself, in any order, or else numbers them."""
    if set(listed) == set(own):
        return list(map(listed.index, own))
    return listed if listed == list(range(len(own))) else None
