"""Gives a node a rule that writes its table. Parents and states are given by name."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from frozendict import frozendict

from bneditor.errors import ModelError
from bneditor.model.cpd import CPD
from bneditor.model.edits import parent_axis, set_table, update_nodes
from bneditor.model.family_changes import Family
from bneditor.model.limits import require_table_fits
from bneditor.model.network import Network
from bneditor.model.rows import Origin
from bneditor.model.rule import Rule
from bneditor.model.rules import Deterministic, NoisyMax, Ranked
from bneditor.model.safeguards import Notify, require_cells_fit, tell
from bneditor.model.state_order import Guess, Order, order_text
from bneditor.model.variable import Variable

DEFAULT_SPREAD = 0.15

Orders = Mapping[str, Sequence[str]]
"""For the node or some of its parents, the states from the lowest to the highest."""
Chances = Mapping[str, float]
"""Probabilities of the node's states. "Off" gets the rest."""


def set_rule(network: Network, name: str, rule: Rule) -> Network:
    """Give a node a rule. Rows that override the last rule or have a locked cell stay."""
    edited = set_table(network, name, rule)
    cpd = cpd_with_rule(network[name].cpd, edited[name].cpd.rule or rule)
    return edited if cpd.stored is None else update_nodes(edited, [name], cpd=cpd)


def cpd_with_rule(old: CPD, rule: Rule) -> CPD:
    """As `set_rule`, for a rule that is known to fit the family."""
    plain = CPD(old.family, None, rule)
    if old.stored is None:
        return plain
    kept = (old.stored.origins >= Origin.LEARNED) & (old.rule is not None)
    if old.stored.locks is not None:
        kept |= old.stored.locks.any(axis=-1)
    if not plain.has_table and not kept.any():
        return plain
    origins = np.where(kept, np.maximum(old.stored.origins, Origin.LEARNED), Origin.GENERATED)
    # The cases that a row was learned from say nothing for the numbers that replace it.
    unlearned = (old.stored.origins == Origin.LEARNED) & ~kept
    rows = replace(
        old.stored,
        origins=origins,
        confidence=np.where(unlearned, np.nan, old.stored.filled(old.stored.confidence)),
        seen=np.where(kept, old.stored.filled(old.stored.seen), np.nan),
    )
    return CPD.overriding(old.family, rule, rows)


def remove_rule(network: Network, name: str) -> Network:
    """Turn a node's rule into a plain table of the same numbers."""
    old = network[name].cpd
    require_table_fits(name, old.shape)
    require_cells_fit(network, math.prod(old.shape) - old.cells)
    rows = old.rows
    if old.rule is not None and old.rule.is_fitted:  # Validation must know to forget them.
        rows = replace(rows, origins=np.maximum(rows.origins, Origin.LEARNED))
    return update_nodes(network, [name], cpd=CPD(old.family, rows))


def set_noisy_or(
    network: Network,
    name: str,
    causes: Mapping[str, float | Mapping[str, float]],
    leak: float = 0.0,
    *,
    present: str | None = None,
    notify: Notify | None = None,
) -> Network:
    """Give a two-state node a noisy-OR.

    `causes` gives the chance that each parent alone makes the node `present`. A bare number is
    for a two-state parent's "yes". Otherwise give one for each state that acts. Where names don't
    show which state is present, `notify` is told the guess.
    """
    node = network[name]
    if len(node.states) != 2:
        raise ModelError(f"Noisy-OR needs two states, and “{name}” has {len(node.states)}.")
    on = (
        NoisyMax.guess_order(node.variable).order[-1]
        if present is None
        else node.variable.index(present)
    )
    effects = {}
    for parent, chances in causes.items():
        if not isinstance(chances, Mapping):
            chances = {_active_state(node.cpd.family[parent_axis(node, parent)], notify): chances}
        effects[parent] = {state: {node.states[on]: chance} for state, chance in chances.items()}
    order = None if present is None else (node.states[1 - on], node.states[on])
    return set_noisy_max(
        network, name, effects, {node.states[on]: leak}, order=order, notify=notify
    )


def set_noisy_max(
    network: Network,
    name: str,
    causes: Mapping[str, Mapping[str, Chances]],
    leak: Chances | None = None,
    *,
    order: Sequence[str] | None = None,
    notify: Notify | None = None,
) -> Network:
    """Give a node a noisy-MAX.

    `causes[parent][state]` is what that state alone brings about. Those left out do nothing.
    `order` lists the node's states from "off" to the most severe.
    """
    node = network[name]
    orders, guessed = guess_orders(
        NoisyMax, node.cpd.family, {} if order is None else {name: order}
    )
    rising = orders[-1]

    def distribution(chances: Chances) -> tuple[float, ...]:
        given = {node.variable.index(state): float(chance) for state, chance in chances.items()}
        given.setdefault(rising[0], rest_of(list(given.values())))
        return tuple(given.get(state, 0.0) for state in range(len(rising)))

    effects = [[distribution({})] * count for count in node.cpd.shape[:-1]]
    for parent, by_state in causes.items():
        axis = parent_axis(node, parent)
        for state, chances in by_state.items():
            effects[axis][node.cpd.family[axis].index(state)] = distribution(chances)
    rule = NoisyMax(
        tuple(map(tuple, effects)), distribution(leak or {}), rising[::-1], guessed=guessed
    )
    return with_guesses_told(network, name, rule, notify)


def set_deterministic(network: Network, name: str, outcome: Callable[..., str]) -> Network:
    """Make a node a function of its parents: `outcome` takes their states, and returns its own."""
    node = network[name]
    require_table_fits(name, node.cpd.shape)
    rows = itertools.product(*(parent.states for parent in node.cpd.family[:-1]))
    outcomes = tuple(node.variable.index(outcome(*row)) for row in rows)
    return set_rule(network, name, Deterministic(outcomes))


def set_ranked(
    network: Network,
    name: str,
    weights: Mapping[str, float],
    spread: float = DEFAULT_SPREAD,
    *,
    lean: float = 0.0,
    orders: Orders | None = None,
    notify: Notify | None = None,
) -> Network:
    """Make a node rise with the weighted mean of its parents. Those left out have no weight."""
    node = network[name]
    by_axis = {parent_axis(node, parent): float(weight) for parent, weight in weights.items()}
    listed = tuple(by_axis.get(axis, 0.0) for axis in range(len(node.parents)))
    rising, guessed = guess_orders(Ranked, node.cpd.family, orders or {})
    rule = Ranked(listed, spread, lean, rising, guessed=guessed)
    return with_guesses_told(network, name, rule, notify)


def change_rule_marks(network: Network, name: str, change: Callable[[Rule], Rule]) -> Network:
    """Change what is known of a node's rule, but none of its numbers. All rows stay as they are."""
    cpd = network[name].cpd
    if cpd.rule is None:
        return network
    changed = CPD(cpd.family, None, rule := change(cpd.rule))
    if cpd.stored is not None:
        origins = np.where(cpd.follows_rule(cpd.stored), Origin.GENERATED, cpd.stored.origins)
        changed = CPD.overriding(cpd.family, rule, replace(cpd.stored, origins=origins))
    return update_nodes(network, [name], cpd=changed)


def confirm_order(network: Network, name: str, axis: int) -> Network:
    """Accept the order that a node's rule guessed for the states on an axis."""
    return change_rule_marks(
        network, name, lambda rule: replace(rule, guessed=rule.guessed - {axis})
    )


def guess_text(cpd: CPD, axis: int, order: Order) -> str:
    """Say what a rule has guessed about an order of states."""
    variable = cpd.family[axis]
    if isinstance(cpd.rule, NoisyMax) and len(order) == 2:
        present = variable.states[order[-1]]
        return f"The causes of “{variable.name}” are taken to bring about “{present}”."
    return f"The states of “{variable.name}” are taken to rise as {order_text(variable, order)}."


def rest_of(chances: Sequence[float]) -> float:
    """What the chances leave of 1, free of rounding."""
    return round(1 - sum(chances), 15) + 0.0


def guess_orders(
    rule: type[Rule], family: Family, given: Orders = frozendict()
) -> tuple[tuple[Order, ...], frozenset[int]]:
    """An order of states for each member of a family, and the axes for which it is a guess."""
    if unknown := given.keys() - {member.name for member in family}:
        raise ModelError(f"There is no arc from “{min(unknown)}” to “{family[-1].name}”.")
    guesses = [
        Guess(member.order_of(given[member.name]), True)
        if member.name in given
        else rule.guess_order(member)
        for member in family
    ]
    guessed = frozenset(axis for axis, guess in enumerate(guesses) if not guess.sure)
    return tuple(guess.order for guess in guesses), guessed


def with_guesses_told(network: Network, name: str, rule: Rule, notify: Notify | None) -> Network:
    edited = set_rule(network, name, rule)
    cpd = edited[name].cpd
    argument = "`present` or `order`" if isinstance(rule, NoisyMax) else "`orders`"
    for axis, order in rule.doubts(cpd.family).items():
        tell(notify, f"{guess_text(cpd, axis, order)} To say which, give {argument}.")
    return edited


def _active_state(parent: Variable, notify: Notify | None) -> str:
    if len(parent.states) != 2:
        raise ModelError(f"Give a chance for each state of “{parent.name}” that has an effect.")
    order, sure = NoisyMax.guess_order(parent)
    active = parent.states[order[-1]]
    if not sure:
        tell(
            notify,
            f"“{active}” is taken as the state of “{parent.name}” that acts. "
            "To say which, give its chance by state.",
        )
    return active
