"""Marks the nodes that learning found no values for."""

from bneditor.formats.cases.table import Cases
from bneditor.learning.cases.sequences import Recording
from bneditor.model.network import Network
from bneditor.model.variable import Kind


def with_hidden_marked(network: Network, source: Cases | Recording, update: bool) -> Network:
    """Set `had_no_column`. With `update`, a column that earlier cases had still counts."""
    if isinstance(source, Recording):
        pairs = zip(source.nodes, source.states.max(0, initial=-1), strict=True)
        seen = {node.name for node, highest in pairs if highest >= 0}
    else:
        seen = {column.name for column in source.columns if column.codes.max(initial=-1) >= 0}
    if update:
        seen |= {
            name
            for name in network.learning_record.columns
            if name in network and not network[name].had_no_column
        }
    chance = (node for node in network.nodes if node.kind is Kind.CHANCE)
    changed = (node for node in chance if node.had_no_column == (node.name in seen))
    return network.replacing(node.updated(had_no_column=node.name not in seen) for node in changed)
