"""Edits that give a node a formula, and that make quantities: numeric nodes with no intervals."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from bneditor.editing.tables.rules import Orders, guess_orders, with_guesses_told
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.edits import add_arc, add_node, change_variable
from bneditor.model.family_changes import Family
from bneditor.model.network import Network
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.parser import STEP, UnknownName, index_among, tokens
from bneditor.model.safeguards import Notify
from bneditor.model.time_edits import add_temporal_arc, edit_at_step
from bneditor.model.variable import ANY_NUMBER, Kind, quantity_variable


def add_quantity(
    network: Network,
    name: str,
    formula: str,
    parents: Iterable[str] = (),
    unit: str = "",
    *,
    add_arcs: bool = False,
    orders: Orders | None = None,
    notify: Notify | None = None,
    **details: Any,
) -> Network:
    """Add a numeric node that has a formula and no intervals. May raise `FormulaError`.

    `details` go to `add_node`, as `title` does. The other arguments are as in `set_formula`.
    """
    parents = network.checked_names(parents)
    family = (*(network[parent].variable for parent in parents), quantity_variable(name))
    start = Formula("0", guess_orders(Formula, family)[0])
    added = add_node(
        network, name, family[-1].states, parents, start, bounds=ANY_NUMBER, unit=unit, **details
    )
    return set_formula(added, name, formula, add_arcs=add_arcs, orders=orders, notify=notify)


def set_formula(
    network: Network,
    name: str,
    formula: str | float,
    *,
    add_arcs: bool = False,
    step: int = 0,
    orders: Orders | None = None,
    notify: Notify | None = None,
) -> Network:
    """Give a node a formula, such as `Normal(2*Dose + Age/10, 3)`. May raise `FormulaError`.

    With `add_arcs`, the nodes that it names become parents. One that names an earlier step, as
    `[Level (t-1)]` does, is for the steps from then on. Any other is for the table at `step`.
    """
    text = str(formula)
    for parent, lag in missing_parents(network, name, text) if add_arcs else ():
        network = (partial(add_temporal_arc, lag=lag) if lag else add_arc)(network, parent, name)

    def change(view: Network) -> Network:
        rising, guessed = guess_orders(Formula, view[name].cpd.family, orders or {})
        rule = Formula(text, rising, network.constants, guessed=guessed)
        if _node_named(network, STEP):
            _refuse_step(rule, view[name].cpd.family)
        return with_guesses_told(view, name, rule, notify)

    lags = [lag for _, lag in _nodes_named(network, text)] if network[name].later else []
    try:
        return edit_at_step(network, name, max([step, *lags]), change)
    except UnknownName as error:
        if (known := _node_named(network, error.name)) and known != (name, 0):
            error.cause = f"“{error.name}” is not a parent. Draw an arc from it first."
        raise


def _refuse_step(rule: Formula, family: Family) -> None:
    """A node that is named "Step" must not be taken for the step's number."""
    for token in rule.parsed(family)[0].steps:
        error = UnknownName(f"“{token.text}” names this very node.", token.start, token.end)
        error.name = token.text
        raise error


def missing_parents(network: Network, name: str, formula: str) -> list[tuple[str, int]]:
    """List the other nodes that a formula names and that are no parents yet, each with its lag."""
    node = network[name]
    have = {(name, 0), *((member.node_name, member.lag) for member in node.cpds[-1].family)}
    have |= {(parent, 0) for parent in node.parents}
    return [each for each in _nodes_named(network, formula) if each not in have]


def _nodes_named(network: Network, formula: str) -> list[tuple[str, int]]:
    names = dict.fromkeys(token.text for token in tokens(formula) if token.kind == "name")
    return list(dict.fromkeys(each for name in names if (each := _node_named(network, name))))


def _node_named(network: Network, text: str) -> tuple[str, int] | None:
    if text in network:
        return text, 0
    earlier = re.fullmatch(r"(.+) \(t-([1-9]\d{0,3})\)", text, re.DOTALL)
    names = list(network)
    index = index_among(earlier[1] if earlier else text, names)
    return None if index is None else (names[index], int(earlier[2]) if earlier else 0)


def make_quantity(network: Network, name: str, formula: str | None = None) -> Network:
    """Make a chance node a quantity, with `formula` or else the one that it has.

    Raises `ModelError` if a child depends on its states or intervals.
    """
    node = network[name]
    if node.kind is not Kind.CHANCE:
        raise ModelError(f"“{name}” is a {node.kind}, and only a chance node can be a quantity.")
    is_ruled = all(isinstance(cpd.rule, Formula) and cpd.stored is None for cpd in node.cpds)
    if formula is None and not is_ruled and not all(cpd.is_blank for cpd in node.cpds):
        raise ModelError(f"“{name}” has a table. Give it a formula to take the table's place.")
    _require_no_reader_of_states(network, name)
    variable = replace(quantity_variable(name), timing=node.variable.timing)
    edited = network.replacing([node.with_cpds(map(_example, node.cpds))])
    edited = change_variable(edited, name, variable, (tuple(range(len(node.states))),))
    for cpd in node.cpds:
        kept = cpd.rule.text if is_ruled and isinstance(cpd.rule, Formula) else None
        if (text := kept if formula is None else formula) is not None:
            change = partial(set_formula, name=name, formula=text, notify=lambda _: None)
            edited = edit_at_step(edited, name, cpd.lag, change)
    return edited


def _example(cpd: CPD) -> CPD:
    orders = guess_orders(Formula, cpd.family)[0]
    return CPD(cpd.family, None, Formula("Normal(0, 1)", orders, is_example=True))


def _require_no_reader_of_states(network: Network, name: str) -> None:
    for child in network.nodes:
        for cpd in child.cpds if child.name != name else ():
            for axis, parent in enumerate(cpd.family[:-1]):
                if parent.node_name != name or cpd.is_blank or cpd.kind is Kind.DECISION:
                    continue
                if isinstance(cpd.rule, Formula) and cpd.stored is None:
                    mentions = cpd.rule.parsed(cpd.family)[0].mentions
                    reads = any(each.axis == axis and each.state is not None for each in mentions)
                else:
                    reads = axis not in cpd.idle_parents
                if reads:
                    raise ModelError(
                        f"“{child.name}” depends on the states of “{name}”. "
                        "Give it a formula that uses the number first."
                    )
