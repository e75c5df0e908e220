"""What a junction tree costs, what other orders would cost, and which arcs are to blame."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bneditor.errors import ModelError, TooLarge, UnknownNode
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.edits import drop_arc
from bneditor.model.network import Network
from bneditor.model.time_edits import drop_temporal_arc
from bneditor.teaching.choices import ENGINE_ORDER, HEURISTICS, ORDERS, SIMPLICIAL_FIRST, Choices
from bneditor.teaching.material import Material

if TYPE_CHECKING:
    from bneditor.inference.compilation import Compilation
    from bneditor.inference.factors import Factors

_MOST_TRIED_VARIABLES = 1_500_000
"""The arcs that are tried, times the variables that each try compiles."""
_MOST_SEARCHED_CELLS = 30_000_000
"""The arcs that are tried with the engine's search, times the cells, with which a search grows."""
_FEWEST_SEARCHED = 5
_MOST_LOWERED_VARIABLES = 10_000
"""As `_MOST_TRIED_VARIABLES`, where each try must lower the model again."""

_Arc = tuple[str, str, int]
"""A parent, its child, and the lag."""


class _Counts(NamedTuple):
    fill_ins: int
    largest: int
    """The cells of the largest clique."""
    cells: int


class Cost(_Counts):
    """It unpacks to fill-ins, largest and cells."""

    width = 0
    """The variables of the largest clique, less one. It is an upper bound on the treewidth."""

    @classmethod
    def of(cls, material: Material) -> "Cost":
        cells = material.clique_cells
        cost = cls(sum(map(len, material.fill_ins)), max(cells, default=0), sum(cells))
        cost.width = max(map(len, material.cliques), default=1) - 1
        return cost


class Saving(NamedTuple):
    parent: str
    child: str
    cells: int
    """Of the tree without this arc."""
    share: float
    """Of the cells that its removal saves."""


def compiled(
    network: Network, order: str = ENGINE_ORDER, first: Sequence[str] = (), job: Job | None = None
) -> "Compilation":
    """Compile by one of `ORDERS`, with the variables `first` eliminated first."""
    from bneditor.inference.factors import (
        Factors,  # It loads numba, which the window opens without.
    )

    return _triangulated(Factors.of(network), order, first, job or Job())


def _triangulated(factors: "Factors", order: str, first: Sequence[str], job: Job) -> "Compilation":
    from bneditor.inference.compilation import Compilation
    from bneditor.inference.triangulation import Heuristic

    if order not in ORDERS:
        raise ModelError(f"There is no order named “{order}”. Choose from {', '.join(ORDERS)}.")
    heuristic = Heuristic[order.upper().replace("-", "_")] if order in HEURISTICS else None
    if not first:
        return Compilation.of(factors, job, heuristic)
    return Compilation.steered(factors, job, heuristic, np.array(variables_named(factors, first)))


def rule_of(compilation: "Compilation") -> str:
    """The one of `RULES` by which its candidates are scored."""
    from bneditor.inference.triangulation import Heuristic

    names = {each.value: each.name.lower().replace("_", "-") for each in Heuristic}
    return names.get(compilation.triangulation.rule, SIMPLICIAL_FIRST)


def variables_named(factors: "Factors", names: Sequence[str]) -> list[int]:
    """Look up the variables' indices, each once, in the order given."""
    index = {name: variable for variable, name in enumerate(factors.names)}
    try:
        return [index[name] for name in dict.fromkeys(names)]
    except KeyError as error:
        raise UnknownNode(*error.args) from None


def order_costs(network: Network, job: Job | None = None) -> dict[str, Cost]:
    """Compute the cost of the engine's own elimination order, and of each heuristic's."""
    plain, _ = Engine(network).compiled(network.entered, job=job)
    return {order: Cost.of(Material(plain, compiled(plain, order, job=job))) for order in ORDERS}


def arc_savings(network: Network, job: Job | None = None) -> list[Saving]:
    """List the arcs whose removal would shrink the engine's junction tree, the best first.

    On a large network, only the likeliest arcs are tried.
    """
    material = Material(*Engine(network).compiled(network.entered, job=job), model=network)
    return savings_of(material, Choices(ENGINE_ORDER), job or Job())[0]


def savings_of(material: Material, choices: Choices, job: Job) -> tuple[list[Saving], int]:
    """Compile again without each arc in turn. Returns the savings, and how many arcs were tried."""
    before, model = sum(material.clique_cells), material.model
    # Only the arcs that the user drew can be deleted.
    is_plain = material.network.has_tables_of(model)
    most = (_MOST_TRIED_VARIABLES if is_plain else _MOST_LOWERED_VARIABLES) // len(material.names)
    arcs = (_likeliest_arcs(material) if is_plain else drawn_arcs(model))[:most]

    def cells_without(order: str, first: Sequence[str]) -> dict[_Arc, int]:
        cells = {}
        for tried, arc in enumerate(arcs):
            job.report("Trying the network without each arc", tried, len(arcs))
            try:
                factors = (
                    _without_arc(material, *arc[:2])
                    if is_plain
                    else _lowered_without(model, arc, job)
                )
            except (ModelError, TooLarge):
                cells[arc] = before
                continue
            # An arc into a noisy node takes a hidden variable with it.
            names = set(factors.names)
            kept = [name for name in first if name in names]
            cells[arc] = _triangulated(factors, order, kept, job).cells
        return cells

    most = max(_MOST_SEARCHED_CELLS // before, _FEWEST_SEARCHED)
    if choices.order == ENGINE_ORDER and len(arcs) > most:
        # Keeping the present order is far quicker than a search, and shows which arcs deserve one.
        rough = cells_without(
            "min-weight", [material.names[variable] for variable in material.order]
        )
        arcs = sorted(arcs, key=rough.__getitem__)[:most]
    after = cells_without(choices.order, choices.first)
    savings = [
        Saving(model[parent].variable.lagged(lag).name, child, cells, 1 - cells / before)
        for (parent, child, lag), cells in after.items()
        if cells < before
    ]
    return sorted(savings, key=lambda saving: saving.cells), len(arcs)


def drawn_arcs(model: Network) -> list[_Arc]:
    return [*model.temporal_arcs, *((parent, child, 0) for parent, child in model.arcs())]


def _lowered_without(model: Network, arc: _Arc, job: Job) -> "Factors":
    edited = drop_temporal_arc(model, *arc) if arc[2] else drop_arc(model, *arc[:2])
    factors = Engine(edited).compiled(edited.entered, job=job)[1].factors
    if factors.unsound:
        raise ModelError("Without this arc there are no beliefs.")
    return factors


def _without_arc(material: Material, parent: str, child: str) -> "Factors":
    """The graph without the arc. Its tables are left as they were, and must not be read."""
    network, factors = material.network, material.compilation.factors
    if network[child].cpd.pieces is not None:
        return factors.of(drop_arc(network, parent, child))
    own, starts = network.index[child], factors.scope_starts.copy()
    index = starts[own] + network[child].parents.index(parent)
    starts[own + 1 :] -= 1
    return replace(factors, scope_starts=starts, scopes=np.delete(factors.scopes, index))


def _likeliest_arcs(material: Material) -> list[_Arc]:
    """The arcs to try: first those whose ends lie in large cliques and have few other arcs."""
    network = material.network
    degrees = Counter(name for arc in network.arcs() for name in arc)
    total = sum(material.clique_cells)
    blame = {
        name: sum(material.clique_cells[c] for c in material.cliques_of[network.index[name]])
        / total
        / count
        for name, count in degrees.items()
    }
    return sorted(drawn_arcs(network), key=lambda arc: -blame[arc[0]] - blame[arc[1]])
