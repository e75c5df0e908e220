"""A network's plan, with what the script must know to enter findings and to make decisions.

Each decision is a variable whose table the script fills with a policy. The utilities share one
more variable, which selects among them: its state 0 leaves them all out, and its state k weighs
each case by the k-th. So a policy's derivative is what each option is worth in each case.
"""

import math
from typing import Any

import numpy as np

from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.export.page.plan import Plan, Scope, Table
from bneditor.inference.decisions.problem import Problem
from bneditor.inference.factors import Factors
from bneditor.inference.quantities.fixed_grid import FixedGrid
from bneditor.job import Job
from bneditor.model.decision_order import (
    known_at,
    minimal_reduction,
    schedule_of,
    unordered_text,
)
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario
from bneditor.text import figure, quoted_list

MAX_NUMBERS = 2_000_000
"""In the tables that go with the page."""
MAX_CELLS = 16_000_000
"""In all the tables that the script holds. Each takes 8 bytes."""
MAX_WORK = 200_000_000
"""The multiplications of one click."""
_MAX_GRIDDED = 500_000
"""The numbers other than 0 in the tables on a grid."""
_STEP_WORK = 100
"""What it costs to start a step, in multiplications."""

_Factor = tuple[Scope, Floats]
_Factors = tuple[list[int], list[str], dict[int, _Factor], list[_Factor]]
"""The variables' sizes, the nodes that own them, their CPDs, and the utilities."""


def page_model(diagram: Network, job: Job, grid: FixedGrid | None = None) -> dict[str, Any]:
    """Compile a network without time or arcs between utilities. With quantities, give its `grid`.

    The variables are the nodes that have states, in order, and then any hidden ones.
    """
    plain = Problem.of(diagram.entering(Scenario())).under({})
    index = plain.index
    sizes, owners, tables, utilities = _on_grid(grid) if grid else _from_tables(diagram, plain)
    known = {index[d]: [index[name] for name in own] for d, own in _requisite(diagram).items()}
    if seen := [owners[v] for own in known.values() for v in own if grid and v in grid.grids]:
        raise ModelError(
            f"A page can't solve a decision that observes a quantity. "
            f"Give “{seen[0]}” intervals to publish."
        )
    selector = len(sizes)
    plan = Plan([*sizes, len(diagram.utilities) + 1])
    cpts = {
        v: plan.table([*known[v], v]) if v in known else plan.table(*tables[v])
        for v in sorted({*known, *tables})
    }
    likelihoods = [plan.table([variable]) for variable in (*range(len(plain)), selector)]
    terms = [_term(plan, diagram, k, *utility) for k, utility in enumerate(utilities)]
    job.report("Compiling")
    factors = [*cpts.values(), *likelihoods, *(table for table, _ in terms)]
    total = (
        plan.eliminate_with_sums(factors, grid.sums, job) if grid else plan.eliminate(factors, job)
    )
    derivatives = plan.differentiate(total, [*likelihoods, *(cpts[v] for v in known)])
    # Each option's value takes a solution, and that takes a run for each decision.
    runs = (1 + sum(plan.sizes[decision] for decision in known)) * (1 + len(known))
    _require_room(plan, runs, owners)
    variables = [
        {
            "size": plan.sizes[variable],
            "parents": [index[parent] for parent in diagram[name].parents],
            "cpt": cpts[variable].number,
            "likelihoods": likelihoods[variable].number,
            "derivative": derivatives[likelihoods[variable].number],
        }
        for variable, name in enumerate(plain)
    ]
    return {
        "plan": plan.data() | ({"isRough": True} if grid else {}),
        "work": runs * plan.work,
        "total": total.number,
        "variables": variables,
        "decisions": [{"variable": v, "derivative": derivatives[cpts[v].number]} for v in known],
        "utilities": [utility for _, utility in terms],
        "selector": {
            "likelihoods": likelihoods[-1].number,
            "derivative": derivatives[likelihoods[-1].number],
        },
    }


def _from_tables(diagram: Network, plain: Network) -> _Factors:
    _require_small_tables(diagram)
    factors, nodes = Factors.of(plain), [diagram[name] for name in diagram.utilities]
    owners = [factors.names[factors.owner(v)] for v in range(len(factors.names))]
    faulty = [owners[variable] for variable in factors.unsound]
    faulty += [node.name for node in nodes if not np.isfinite(node.table).all()]
    if faulty:
        raise ModelError(f"Mend the errors before publishing: see {quoted_list(faulty)}.")
    tables = {v: (tuple(factors.scope(v)), factors.table(v)) for v in range(len(owners))}
    utilities = [(tuple(plain.index[p] for p in n.parents), n.table.ravel()) for n in nodes]
    return factors.sizes.tolist(), owners, tables, utilities


def _on_grid(grid: FixedGrid) -> _Factors:
    """Numbers keep 7 digits, which is far more than the grids are good to, to keep a page small."""
    tables = {v: (table.scope, table.dense(grid.sizes)) for v, table in grid.tables.items()}
    if (count := sum(int(np.count_nonzero(each)) for _, each in tables.values())) > _MAX_GRIDDED:
        largest = grid.owners[max(tables, key=lambda v: np.count_nonzero(tables[v][1]))]
        raise TooLarge(f"On a grid, “{largest}” needs too large a table.", count, (largest,))
    for v, (scope, values) in tables.items():
        rounded, used = values.copy(), np.flatnonzero(values)
        rounded[used] = [float(f"{value:.7g}") for value in values[used].tolist()]
        tables[v] = scope, rounded
    utilities = [(table.scope, table.values) for table in grid.utilities.values()]
    return grid.sizes, grid.owners, tables, utilities


def _term(
    plan: Plan, diagram: Network, k: int, parents: Scope, own: Floats
) -> tuple[Table, dict[str, float]]:
    """A utility's table, turned so that more is better, and shifted so that its least is 0."""
    node = diagram[diagram.utilities[k]]
    criterion = diagram.criterion(node.criterion)
    values = criterion.sign * node.weight * own
    least, spread = float(values.min()), float(np.ptp(values))
    if not math.isfinite(criterion.worth * (abs(least) + spread) * len(diagram.utilities)):
        raise ModelError(f"The values of “{node.name}” are too large to add up.")
    table = np.ones((plan.sizes[-1], *values.shape))
    table[k + 1] = (values - least) / (spread or 1)
    scope = [len(plan.sizes) - 1, *parents]
    utility = {"least": least, "spread": spread, "sign": criterion.sign, "worth": criterion.worth}
    return plan.table(scope, table), utility


def _requisite(diagram: Network) -> dict[str, list[str]]:
    """For the decisions in order, what each knows that can matter under any findings."""
    order, _, unordered = schedule_of(diagram, diagram.decisions)
    if unordered:
        raise ModelError(unordered_text(*unordered[0]))
    if cyclic := [name for name in diagram.decisions if name not in order]:
        raise ModelError(f"Arcs form a cycle at or above “{cyclic[0]}”.")
    index = diagram.index
    parents = {index[n]: known_at(diagram, n) if n in order else diagram[n].parents for n in index}
    # An observed child of each chance node opens every path that a finding could.
    children = {~index[n]: [n] for n in index if n not in order and n not in diagram.utilities}
    graph = {v: [index[name] for name in own] for v, own in (parents | children).items()}
    utilities = {index[name] for name in diagram.utilities}
    found = minimal_reduction(graph, [index[name] for name in order], utilities, children)
    return {d: [diagram.nodes[v].name for v in found.requisite[index[d]]] for d in order}


def _require_small_tables(diagram: Network) -> None:
    def numbers(node: Node) -> int:
        if node.name in diagram.decisions:
            return 0
        if node.name in diagram.utilities:
            return math.prod(node.cpd.shape) * (len(diagram.utilities) + 1)
        pieces = node.cpd.pieces
        return sum(each.values.size for each in pieces) if pieces else math.prod(node.cpd.shape)

    if (count := sum(map(numbers, diagram.nodes))) > MAX_NUMBERS:
        largest = max(diagram.nodes, key=numbers).name
        raise TooLarge(
            f"The tables hold {figure(count)} numbers, and a page takes {MAX_NUMBERS:,}. "
            f"The largest is that of “{largest}”.",
            count,
            (largest,),
        )


def _require_room(plan: Plan, runs: int, names: list[str]) -> None:
    cells, work = sum(plan.cells), runs * (plan.work + _STEP_WORK * len(plan.steps))
    if cells > MAX_CELLS or work > MAX_WORK:
        blamed = tuple(dict.fromkeys(names[v] for v in plan.largest if v < len(names)))
        raise TooLarge(
            f"The network is too large for a page: a click would take {figure(cells)} cells and "
            f"{figure(work)} multiplications, and the limits are {MAX_CELLS:,} and {MAX_WORK:,}. "
            f"The largest table is over {quoted_list(blamed)}.",
            cells,
            blamed,
        )
