"""Edits that make decisions and utilities."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.criteria import Criterion
from bneditor.model.edits import DEFAULT_STATES, add_node, replace_variable
from bneditor.model.evidence import forget
from bneditor.model.family_changes import same_states
from bneditor.model.network import Network
from bneditor.model.node import Counted, Diagnostics, Node
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.safeguards import reports_dropped_rules
from bneditor.model.variable import UTILITY_STATES, Kind, Variable


def add_decision(
    network: Network,
    name: str,
    options: Iterable[str] = DEFAULT_STATES,
    sees: Iterable[str] = (),
    **details: Any,
) -> Network:
    """Add a decision. `sees` are its parents: what becomes known before it is made.

    With `remembers=False` it knows nothing else (limited memory).
    """
    return add_node(network, name, options, sees, kind=Kind.DECISION, **details)


def add_utility(
    network: Network,
    name: str,
    parents: Iterable[str] = (),
    values: ArrayLike | None = None,
    weight: float = 1.0,
    **details: Any,
) -> Network:
    """`values` has a number for each combination of the parents' states, the last fastest."""
    details |= {"kind": Kind.UTILITY, "weight": weight}
    return add_node(network, name, UTILITY_STATES, parents, values, **details)


def set_criterion(
    network: Network, name: str, utilities: Iterable[str] = (), **details: Any
) -> Network:
    """Describe a criterion, and make `utilities` count towards it.

    `details` are fields of `Criterion`: `unit`, `more_is_better`, `worth` and `discount`. The
    others stay as they are. The name "" stands for the utilities that name no criterion.
    A utility that joins takes on the `counted` that the others share, unless it has its own.
    Of a new criterion with a name such as "Cost", less is better, unless its amounts are negative.
    """
    known = [each.name for each in fields(Criterion)][1:]
    if unknown := [key for key in details if key not in known]:
        raise ModelError(f"A criterion has no “{unknown[0]}”. It has {', '.join(known)}.")
    name = Criterion(name).name.strip()
    members = [network[each] for each in network.checked_names(utilities)]
    if others := [node.name for node in members if node.kind is not Kind.UTILITY]:
        raise ModelError(f"“{others[0]}” is no utility, and so counts towards no criterion.")
    is_new = all(each.name != name for each in (*network.criteria, *network.used_criteria))
    if is_new and Criterion(name).names_a_burden and sign_of(members) >= 0:
        details = {"more_is_better": False, **details}
    if members:
        network = network.replacing(_joining(network, name, members))
    criteria = {each.name: each for each in network.criteria}
    criteria[name] = replace(network.criterion(name), **details)
    described = tuple(each for each in criteria.values() if each != Criterion(each.name))
    return network if described == network.criteria else replace(network, criteria=described)


def _joining(network: Network, criterion: str, members: list[Node]) -> Iterator[Node]:
    theirs = (network[name] for name in network.utilities if network[name].criterion == criterion)
    ways = {node.counted for node in theirs if node.variable.repeats}
    for node in members:
        inherits = criterion and len(ways) == 1 and node.counted is Counted.EVERY_STEP
        yield replace(node, criterion=criterion, counted=min(ways) if inherits else node.counted)


def sign_of(utilities: Iterable[Node]) -> int:
    """Tell whether their amounts are mostly above 0 or below. A formula goes by how it starts."""
    total = 0.0
    for node in utilities:
        if node.is_computed:
            text = getattr(node.cpds[-1].rule, "text", "")
            total += node.weight * (-1 if text.lstrip("( ").startswith("-") else 1)
        else:
            total += node.weight * np.nansum(node.cpds[-1].rows.values)
    return int(np.sign(np.nan_to_num(total)))


def set_risk_attitude(
    network: Network, tolerance: float | None = None, *, formula: str = ""
) -> Network:
    """Choose by the expectation of a function of the total. With neither argument, by the total's.

    A risk `tolerance` R gives -exp(-Total / R). A `formula` is such as "ln(Total + 1000)".
    """
    attitude = RiskAttitude(tolerance, formula)
    return (
        network if attitude == network.risk_attitude else replace(network, risk_attitude=attitude)
    )


@reports_dropped_rules
def set_kind(network: Network, name: str, kind: Kind | str) -> Network:
    """The node keeps its arcs, and starts with a blank table. A quantity keeps its formula."""
    old, kind = network[name], Kind(kind)
    if kind == old.kind:
        return network
    if old.variable.is_quantity and kind is Kind.DECISION:
        raise ModelError(f"“{name}” is a quantity. Give it intervals, to serve as options, first.")
    if Kind.UTILITY not in (kind, old.kind):
        variable = replace(old.variable, kind=kind)
        network = replace_variable(network, name, variable, same_states(len(old.states)))
    elif children := network.successors[name]:
        raise ModelError(
            f"“{name}” can't become or stop being a utility with an arc to “{children[0]}”. "
            "Remove that first."
        )
    elif parts := [name for name in old.parents if network[name].kind is Kind.UTILITY]:
        raise ModelError(f"Only a utility can read “{parts[0]}”: remove the arc from it first.")
    else:
        variable = Variable(name, UTILITY_STATES if kind == Kind.UTILITY else DEFAULT_STATES)
    variable = replace(variable, kind=kind, timing=old.variable.timing)
    cpds = (
        CPD((*cpd.family[:-1], variable), None, cpd.rule)
        if old.variable.is_quantity
        else CPD.blank((*cpd.family[:-1], variable))
        for cpd in network[name].cpds
    )
    # Its weight and its part in diagnosis only made sense for its old kind.
    node = replace(old, weight=1.0, criterion="", diagnostics=Diagnostics())
    node = replace(node, counted=Counted.EVERY_STEP, remembers=True).with_cpds(cpds)
    return forget(network, [name]).replacing([replace(node, sources=node.cited)])
