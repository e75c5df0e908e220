"""Utilities that are formulas of other utilities, rewritten as ordinary ones."""

from collections import Counter
from dataclasses import replace

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.criteria import PART
from bneditor.model.factor import Factor
from bneditor.model.family_changes import Family, ParentRemoved, shape_of
from bneditor.model.graph import topological_order
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network
from bneditor.model.rows import Rows
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.expression import Parent, is_random, numeric_slots, value_of
from bneditor.model.rules.formula.parser import FormulaError, written_name, written_state
from bneditor.model.state_order import Order
from bneditor.model.variable import Kind, Variable


def flattened(network: Network) -> Network:
    """Give each utility the parents of the utilities that it reads, in their place.

    Those parts stay, under the criterion `PART`, which is worth nothing. The network has no time.
    """
    cpds: dict[str, CPD] = {}
    draws = Counter[str]()
    for name in topological_order(network, network.utilities):
        if network[name].kind is Kind.UTILITY:
            cpds[name] = _flat(network[name].cpd, cpds, draws)
    nodes = [replace(network[name], cpd=cpd) for name, cpd in cpds.items()]
    nodes = [
        replace(node, criterion=PART.name, weight=1.0) if node.name in network.parts else node
        for node in nodes
    ]
    return replace(network.replacing(nodes), criteria=(*network.criteria, PART))


def _flat(cpd: CPD, known: dict[str, CPD], draws: Counter[str]) -> CPD:
    for axis in reversed(range(len(cpd.family) - 1)):
        if cpd.family[axis].kind is Kind.UTILITY and cpd.family[axis].name not in cpd.parts:
            cpd = cpd.after(ParentRemoved(axis, None))
    if not cpd.parts:
        return cpd
    assert isinstance(cpd.rule, Formula)
    parts = {axis: known[m.name] for axis, m in enumerate(cpd.family) if m.name in cpd.parts}
    inputs = (member for each in (*parts.values(), cpd) for member in each.family[:-1])
    family = (*dict.fromkeys(m for m in inputs if m.kind is not Kind.UTILITY), cpd.family[-1])
    parsed = cpd.rule.parsed(cpd.family)[0]
    has_spread = any(cpd.family[parsed.axes[slot]].bounds for slot in numeric_slots(parsed.tree))
    if has_spread or is_random(parsed.tree) or any(each.is_computed for each in parts.values()):
        return CPD(family, None, _joined(cpd, parts, family, draws))
    require_table_fits(family[-1].name, shape_of(family))
    return CPD(family, Rows.of(_table(cpd, parts, family)))


def _table(cpd: CPD, parts: dict[int, CPD], family: Family) -> Floats:
    assert isinstance(cpd.rule, Formula)
    parsed, scales, _ = cpd.rule.parsed(cpd.family)

    def number(parent: Parent) -> Floats:
        if part := parts.get(axis := parsed.axes[parent.slot]):
            return Factor(part.family[:-1], part.rows.values[..., 0]).aligned(family)
        return Factor((cpd.family[axis],), np.array(scales[parent.slot].middles)).aligned(family)

    with np.errstate(all="ignore"):
        return np.asarray(np.zeros(shape_of(family)) + value_of(parsed.tree, number))


def _joined(cpd: CPD, parts: dict[int, CPD], family: Family, draws: Counter[str]) -> Formula:
    """Write each part into the formula, where that names it."""
    assert isinstance(cpd.rule, Formula)
    text, name = cpd.rule.text, family[-1].name
    orders: dict[Variable, Order] = {}
    constants: frozendict[str, float] = frozendict()
    for each in (cpd, *parts.values()):
        if isinstance(each.rule, Formula) and each.is_computed:
            constants |= each.rule.constants
            for axis, order in each.rule.state_orders(each.family).items():
                if orders.setdefault(each.family[axis], order) != order:
                    raise ModelError(
                        f"The parts of “{name}” put the states of “{each.family[axis].name}” in "
                        "different orders."
                    )
    for token, axis, _ in sorted(
        cpd.rule.parsed(cpd.family)[0].mentions, key=lambda m: -m[0].start
    ):
        if part := parts.get(axis):
            text = f"{text[: token.start]}({_text(part, draws)}){text[token.end :]}"
    ordered = tuple(orders.get(member, tuple(range(len(member.states)))) for member in family)
    try:
        return Formula.from_data(Formula(text, ordered, constants).to_data(), family)
    except FormulaError as error:
        raise ModelError(
            f"With its parts written out, “{name}” is too long. {error.cause}"
        ) from None


def _text(part: CPD, draws: Counter[str]) -> str:
    if not (isinstance(part.rule, Formula) and part.is_computed):
        # A missing number is reported as the part's own error.
        return _cases(part.family[:-1], np.nan_to_num(part.rows.values[..., 0]))
    name = part.family[-1].name
    draws[name] += is_random(part.rule.parsed(part.family)[0].tree)
    if draws[name] > 1:
        raise ModelError(
            f"“{name}” draws a random number, and formulas name it more than once. "
            "Put the draw in a quantity."
        )
    return part.rule.text


def _cases(parents: Family, values: Floats) -> str:
    if (values == values.flat[0]).all():
        return f"({float(values.flat[0])!r})"
    if (values == values[:1]).all():
        return _cases(parents[1:], values[0])
    name = written_name(parents[0].name)
    terms = (
        f"({name}=={written_state(state)})*{_cases(parents[1:], rest)}"
        for state, rest in zip(parents[0].states, values, strict=True)
    )
    return f"sum({', '.join(terms)})"
