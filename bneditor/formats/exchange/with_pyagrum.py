"""To and from pyAgrum's `BayesNet` and `InfluenceDiagram`."""

from typing import Any

from bneditor.errors import ModelError
from bneditor.formats.exchange.common import ObjectDraft, optional, tables_for
from bneditor.model.network import Network
from bneditor.model.variable import Kind


def to_pyagrum(network: Network) -> Any:
    """A `BayesNet`, or an `InfluenceDiagram`. Python warns of what it can't hold."""
    gum = optional("pyagrum")
    tables = tables_for("pyAgrum", network, ["title"])
    model = gum.InfluenceDiagram() if network.is_diagram else gum.BayesNet(network.name)
    for node, _ in tables:
        variable = gum.LabelizedVariable(node.name, node.label, list(node.states))
        adder = f"add{node.kind.capitalize()}Node" if network.is_diagram else "add"
        getattr(model, adder)(variable)
    for node, table in tables:
        # pyAgrum's first parent changes fastest, so its tables are laid out as ours in this order.
        for parent in reversed(node.parents):
            model.addArc(parent, node.name)
        if node.kind != Kind.DECISION:
            _tensor(model, node.name, node.kind).fillWith(table.ravel().tolist())
    return model


def from_pyagrum(model: Any) -> Network:
    """Descriptions become titles, and the ticks of a discretised variable its bounds."""
    gum = optional("pyagrum")
    if not isinstance(model, gum.BayesNet | gum.InfluenceDiagram):
        raise ModelError(f"A BayesNet or InfluenceDiagram is needed, not a {type(model).__name__}.")
    is_diagram = isinstance(model, gum.InfluenceDiagram)
    draft = ObjectDraft("" if is_diagram else model.propertyWithDefault("name", ""))
    numbers = sorted(model.nodes())
    for number in numbers:
        variable, kind = model.variable(number), _kind(model, number) if is_diagram else Kind.CHANCE
        node = draft.declare(variable.name(), tuple(variable.labels()), [], 0, kind)
        node.details["title"] = variable.description()
        if variable.varType() == gum.VarType_DISCRETIZED:
            node.bounds = tuple(variable.asDiscretizedVar().ticks())
    for number, node in zip(numbers, draft.nodes, strict=True):
        if node.kind == Kind.DECISION:
            seen = [model.variable(parent).name() for parent in sorted(model.parents(number))]
            draft.give_table(node.name, seen, None)
        else:
            tensor = _tensor(model, node.name, node.kind)
            draft.give_table(node.name, tensor.names[:0:-1], tensor.toarray())
    return draft.network("pyAgrum")


def _kind(diagram: Any, number: int) -> Kind:
    if diagram.isDecisionNode(number):
        return Kind.DECISION
    return Kind.UTILITY if diagram.isUtilityNode(number) else Kind.CHANCE


def _tensor(model: Any, name: str, kind: Kind) -> Any:
    return model.utility(name) if kind == Kind.UTILITY else model.cpt(name)
