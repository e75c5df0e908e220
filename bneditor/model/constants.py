"""Edits to a network's named constants. Each formula holds the values of those that it names."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from numbers import Real

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.network import Network
from bneditor.model.rows import Origin
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.expression import is_random, value_of, with_uniforms
from bneditor.model.rules.formula.parser import FormulaError, UnknownName, parse
from bneditor.model.rules.formula.scales import scale_of
from bneditor.model.variable import quantity_variable
from bneditor.text import quoted_list

MAX_CONSTANTS = 10_000
_DRAWS_TO_CHECK = 200


def set_constant(
    network: Network, name: str, value: float, distribution: str | None = None
) -> Network:
    """Add a named number that any formula can use, or change it in all that do.

    A `distribution`, such as "Beta(2, 8)", says how uncertain it is. Only the analysis of uncertain
    inputs reads that. None keeps the one that it has, and "" removes it.
    """
    if name not in network.constants:
        _require_free(network, name)
        if len(network.constants) >= MAX_CONSTANTS:
            raise ModelError(f"A network can't have more than {MAX_CONSTANTS:,} constants.")
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ModelError(f"The constant “{name}” must be a finite number, not {value!r:.40}.")
    number = float(value)
    if distribution is not None:
        network = _with_distribution(network, name, distribution)
    changed = _rewritten(
        network, name, lambda rule, _: replace(rule, constants=rule.constants.set(name, number))
    )
    return replace(changed, constants=network.constants.set(name, number))


def _with_distribution(network: Network, name: str, text: str) -> Network:
    if not isinstance(text, str):
        raise ModelError(f"The distribution of “{name}” must be text, such as “Beta(2, 8)”.")
    if not text.strip():
        kept = {other: each for other, each in network.distributions.items() if other != name}
        return replace(network, distributions=frozendict(kept))
    drawn_values(name, text, np.random.default_rng(0), _DRAWS_TO_CHECK)
    return replace(network, distributions=network.distributions.set(name, text.strip()))


def drawn_values(name: str, distribution: str, random: "np.random.Generator", count: int) -> Floats:
    """Draw from a constant's distribution. Raises `ModelError` unless that gives numbers."""
    own, start = quantity_variable(name), f"The distribution of “{name}”"
    try:
        parsed = parse(distribution, (own,), (scale_of(own, ()),), {})
    except UnknownName:
        raise ModelError(f"{start} takes numbers, and no names.") from None
    except FormulaError as error:
        raise ModelError(f"{start} can't be read. {error}") from None
    if parsed.steps or not is_random(parsed.tree):
        raise ModelError(f"{start} must be one such as Normal(10, 2) or Beta(2, 8).")
    tree, slots = with_uniforms(parsed.tree, 0)
    uniforms = random.random((slots, count))
    with np.errstate(all="ignore"):
        values = np.asarray(value_of(tree, lambda parent: uniforms[parent.slot]), np.float64)
    if not np.isfinite(values).all():
        raise ModelError(f"{start} doesn't always give a number. Check its parameters.")
    return values


def rename_constant(network: Network, name: str, new_name: str) -> Network:
    """Rename a constant, in the formulas too."""
    _require_known(network, name)
    if new_name == name:
        return network
    _require_free(replace(network, constants=network.constants.delete(name)), new_name)
    changed = _rewritten(
        network, name, lambda rule, family: rule.renaming_constant(family, name, new_name)
    )
    names = {name: new_name}
    constants = {names.get(old, old): each for old, each in network.constants.items()}
    distributions = {names.get(old, old): each for old, each in network.distributions.items()}
    return replace(
        changed,
        constants=frozendict(constants),
        distributions=frozendict(distributions),
        report=network.report.renaming("constant", name, new_name),
    )


def remove_constant(network: Network, name: str) -> Network:
    """Remove a constant. Raises `ModelError` while a formula names it."""
    _require_known(network, name)
    if users := users_of(network, name):
        raise ModelError(f"“{name}” is still in the formula of {quoted_list(users)}.")
    return replace(_with_distribution(network, name, ""), constants=network.constants.delete(name))


def users_of(network: Network, name: str) -> list[str]:
    """List the nodes whose formulas name a constant."""
    return list(dict.fromkeys(node for node, rule in _formulas(network) if name in rule.constants))


def with_named_constants(network: Network) -> Network:
    """Add the constants that only formulas hold, and bring formulas in line with the network."""
    for _, rule in list(_formulas(network)):
        for name, value in rule.constants.items():
            if name not in network.constants:
                network = replace(network, constants=network.constants.set(name, value))
            elif value != network.constants[name]:
                network = set_constant(network, name, network.constants[name])
    return network


def _formulas(network: Network) -> Iterator[tuple[str, Formula]]:
    for node in network.nodes:
        yield from ((node.name, cpd.rule) for cpd in node.cpds if isinstance(cpd.rule, Formula))


def _rewritten(
    network: Network, name: str, change: Callable[[Formula, Family], Formula]
) -> Network:
    def rewritten(cpd: CPD) -> CPD:
        if not isinstance(cpd.rule, Formula) or name not in cpd.rule.constants:
            return cpd
        rule = change(cpd.rule, cpd.family)
        if (rows := cpd.stored) is None:
            return CPD(cpd.family, None, rule)
        if name in rule.constants:
            # Rows that were only kept through an edit go back to a formula that has changed.
            origins = rows.origins.copy()
            origins[origins == Origin.KEPT] = Origin.GENERATED
            rows = replace(rows, origins=origins)
        return CPD.overriding(cpd.family, rule, rows)

    users = map(network.__getitem__, users_of(network, name))
    nodes = [node.with_cpds(map(rewritten, node.cpds)) for node in users]
    return network.replacing(nodes) if nodes else network


def _require_known(network: Network, name: str) -> None:
    if name not in network.constants:
        raise ModelError(f"There is no constant named “{name}”.")


def _require_free(network: Network, name: str) -> None:
    if not isinstance(name, str) or not name.strip():
        raise ModelError("A constant needs a name.")
    for kind, names in (("node", network), ("constant", network.constants)):
        for taken in names:
            if taken.casefold() == name.casefold():
                raise ModelError(f"There is already a {kind} named “{taken}”.")
