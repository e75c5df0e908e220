"""Networks to and from the objects of pgmpy, pyAgrum and networkx."""

import warnings
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bneditor.arrays import Floats
from bneditor.errors import Error, FileError, ModelError
from bneditor.formats.dialect import Decisions, Dialect, Time
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.export import Outgoing
from bneditor.formats.limited_memory import read_memory
from bneditor.formats.network_builder import build
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import normalised
from bneditor.model.variable import Kind


class MissingPackage(Error, ImportError):
    """An optional package isn't installed."""


def optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise MissingPackage(f"This needs {package}. Install it: pip install {package}") from error


def _tables_for(
    program: str, network: Network, decisions: Decisions, shown: Iterable[str] = ()
) -> list[tuple[Node, Floats]]:
    """Each node with its table, whose rows sum to 1 as they do in inference. Warns of the rest."""
    if faulty := [n.name for n in network.nodes if any(cpd.has_errors for cpd in n.cpds)]:
        raise ModelError(f"The table of “{faulty[0]}” has an error, which {program} can't take.")
    # Nobody expects an object for computing to keep the looks of the canvas.
    keys = frozenset({"position", "colour", "display", "shows_table", "origins", *shown})
    dialect = Dialect(
        program, list, list, keys, has_properties=False, time=Time.UNROLLED, decisions=decisions
    )
    try:
        out = Outgoing(network, dialect)
        tables = [(node, out.table(node)) for node in out.network.nodes]
    except FileError as error:
        raise ModelError(error.cause) from None
    out.note_unshown(network.name)
    for notice in out.written([]).notices:
        warnings.warn(notice, stacklevel=3)
    return [
        (node, normalised(table) if node.kind == Kind.CHANCE else table) for node, table in tables
    ]


class ObjectDraft(Draft):
    """Of another library's object, which has no lines or columns."""

    def __init__(self, name: str) -> None:
        super().__init__("")
        self.name = name

    def error(self, cause: str, at: int) -> FileError:
        return FileError(cause)

    def give_table(self, name: str, parents: Sequence[str], table: ArrayLike | None) -> NodeDraft:
        """The table has the parents' axes in order, and then the node's own."""
        node = self.attach(name, list(parents), 0)
        self.reserve(node)
        if table is not None:
            self.fill(node, np.array(table, np.float64).ravel(), 0)
        return node

    def network(self, program: str) -> Network:
        return build(self, program)


if TYPE_CHECKING:
    import networkx


def to_networkx(network: Network) -> "networkx.DiGraph[str]":
    """Return the graph as a `DiGraph`, whose nodes have `kind`, `states` and `parents`.

    They also have `timing`, `title` and `position`.
    Each edge has `lags`: (0,) for an arc within a slice, and more for arcs from earlier slices.
    """
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph(name=network.name)
    for node in network.nodes:
        graph.add_node(
            node.name,
            kind=node.kind.value,
            timing=node.variable.timing.value,
            states=node.states,
            parents=node.parents,
            title=node.title,
            position=node.position,
        )
    graph.add_edges_from(network.arcs(), lags=(0,))
    for parent, child, lag in network.temporal_arcs:
        lags = graph.get_edge_data(parent, child, {}).get("lags", ())
        graph.add_edge(parent, child, lags=(*lags, lag))
    return graph


def to_pgmpy(network: Network) -> Any:
    """Convert to pgmpy's `DiscreteBayesianNetwork`. Python warns of what it can't hold."""
    model = optional("pgmpy.models").DiscreteBayesianNetwork()
    tabular = optional("pgmpy.factors.discrete").TabularCPD
    tables = _tables_for("pgmpy", network, Decisions.REFUSED)
    model.name = network.name
    model.add_nodes_from(node.name for node, _ in tables)
    model.add_edges_from([(parent, node.name) for node, _ in tables for parent in node.parents])
    for node, table in tables:
        values = table.reshape(-1, len(node.states)).T
        states = {member.name: list(member.states) for member in node.cpd.family}
        parents, sizes = list(node.parents) or None, list(table.shape[:-1]) or None
        model.add_cpds(tabular(node.name, len(node.states), values, parents, sizes, states))
    return model


def from_pgmpy(model: Any) -> Network:
    """Convert a `DiscreteBayesianNetwork` of pgmpy.

    Names and states become text. Every node needs its `TabularCPD`.
    """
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


def to_pyagrum(network: Network) -> Any:
    """Convert to pyAgrum's `BayesNet` or `InfluenceDiagram`. Python warns of what it can't hold."""
    gum = optional("pyagrum")
    tables = _tables_for("pyAgrum", network, Decisions.LIMITED_MEMORY, ["title"])
    chance_only = all(node.kind == Kind.CHANCE for node, _ in tables)
    model = gum.BayesNet(network.name) if chance_only else gum.InfluenceDiagram()
    for node, _ in tables:
        variable = gum.LabelizedVariable(node.name, node.label, list(node.states))
        adder = "add" if chance_only else f"add{node.kind.capitalize()}Node"
        getattr(model, adder)(variable)
    for node, table in tables:
        # pyAgrum's first parent changes fastest, so its tables are laid out as ours in this order.
        for parent in reversed(node.parents):
            model.addArc(parent, node.name)
        if node.kind != Kind.DECISION:
            _tensor(model, node.name, node.kind).fillWith(table.ravel().tolist())
    return model


def from_pyagrum(model: Any) -> Network:
    """Convert a `BayesNet` or an `InfluenceDiagram` of pyAgrum.

    Descriptions become titles, and the ticks of a discretised variable its bounds.
    """
    gum = optional("pyagrum")
    if not isinstance(model, gum.BayesNet | gum.InfluenceDiagram):
        raise ModelError(f"A BayesNet or InfluenceDiagram is needed, not a {type(model).__name__}.")
    has_kinds = isinstance(model, gum.InfluenceDiagram)
    draft = ObjectDraft("" if has_kinds else model.propertyWithDefault("name", ""))
    numbers = sorted(model.nodes())
    for number in numbers:
        variable, kind = model.variable(number), _kind(model, number) if has_kinds else Kind.CHANCE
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
    network, notices = read_memory(draft.network("pyAgrum"), "pyAgrum", None)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return network


def _kind(diagram: Any, number: int) -> Kind:
    if diagram.isDecisionNode(number):
        return Kind.DECISION
    return Kind.UTILITY if diagram.isUtilityNode(number) else Kind.CHANCE


def _tensor(model: Any, name: str, kind: Kind) -> Any:
    return model.utility(name) if kind == Kind.UTILITY else model.cpt(name)
