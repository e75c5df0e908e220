"""Matches two versions of a model: what was renamed, and their tables row for row."""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bneditor.editing.families import spread
from bneditor.editing.tables.numbers import short_text
from bneditor.model.family_changes import Family
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.rules import Formula
from bneditor.model.variable import Kind, Variable
from bneditor.text import counted


def renamed_nodes(old: Network, new: Network) -> Iterator[tuple[str, str]]:
    """Pairs of a lost and a gained name: the same states and numbers, and the same position on the
    canvas or the same neighbours. Where several fit, none is paired.
    """
    common = {name for name in old if name in new}
    for placed in (True, False):
        lost, gained = (_by_likeness(each, common, placed) for each in (old, new))
        for likeness, names in lost.items():
            if len(names) == len(gained.get(likeness, ())) == 1:
                common |= {names[0], gained[likeness][0]}
                yield names[0], gained[likeness][0]


def renamed_states(old: Node, new: Node) -> list[tuple[str, str]]:
    """Pairs of a lost and a gained state, if all others have kept their positions."""
    if len(old.states) != len(new.states):
        return []
    pairs = [(was, now) for was, now in zip(old.states, new.states, strict=True) if was != now]
    fresh = all(was not in new.states and now not in old.states for was, now in pairs)
    return pairs if fresh else []


def _by_likeness(network: Network, common: Container[str], placed: bool) -> dict[object, list[str]]:
    alike: dict[object, list[str]] = defaultdict(list)
    for node in network.nodes:
        if node.name in common or (placed and node.position is None):
            continue
        neighbours = (*node.parents, *network.children[node.name])
        where = node.position if placed else frozenset(n for n in neighbours if n in common)
        cpd = node.cpd
        numbers = node.table.tobytes() if cpd.has_table else (cpd.shape, cpd.rule)
        if where:
            alike[where, node.states, numbers].append(node.name)
    return alike


_ROUNDING = 1e-12


class TableDifference(NamedTuple):
    details: list[str]
    """What changed besides the numbers."""
    sentence: str = ""
    """Empty if the numbers are the same."""
    cell: tuple[int, ...] | None = None


def compare_tables(old: Node, new: Node) -> TableDifference:
    """A parent that only one version has is taken to have no effect in the other."""
    if not (old.cpd.has_table and new.cpd.has_table) and (old.is_computed or new.is_computed):
        was, now = _definition_text(old), _definition_text(new)
        return TableDifference([], f"“{new.name}” is now {now}, and was {was}." * (was != now))
    details = ["rule"] * (old.cpd.rule != new.cpd.rule)
    family = _common_family(old, new)
    if family is None:
        same = not details and old.cpd.stored == new.cpd.stored
        sentence = f"The tables of “{new.name}” are too large or unlike to compare by rows."
        return TableDifference(details, "" if same else sentence)
    before, after = _over(old, family), _over(new, family)
    for field in ("confidence", "locks"):
        if not _same(getattr(before, field), getattr(after, field)):
            details.append(field)
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(abs(after.values - before.values), nan=np.inf)
    gaps[(after.values == before.values) | (np.isnan(after.values) & np.isnan(before.values))] = 0
    changed = (gaps > _ROUNDING).any(axis=-1)
    if not changed.any():
        return TableDifference(details)
    worst = np.unravel_index(np.minimum(gaps, 1e9).round(12).argmax(), gaps.shape)
    states = {axis.name: axis.states[index] for axis, index in zip(family, worst, strict=True)}
    given = ", ".join(f"{axis.name} = {states[axis.name]}" for axis in family[:-1])
    was, now = _texts(float(before.values[worst]), float(after.values[worst]))
    entry = f"P({new.name} = {states[new.name]}{' | ' * bool(given)}{given})"
    if new.kind is Kind.UTILITY:
        entry = f"the utility for {given}" if given else "the utility"
    sentence = (
        f"In “{new.name}”, {np.count_nonzero(changed):,} of {counted(changed.size, 'row')} "
        f"changed. Most of all, {entry} went from {was} to {now}."
    )
    cell = tuple(axis.index(states[axis.name]) for axis in new.cpd.family)
    return TableDifference(details, sentence, cell)


def _common_family(old: Node, new: Node) -> Family | None:
    """The parents of both, then the node, each with the states that both versions have."""
    before, after = ({axis.name: axis for axis in n.cpd.family} for n in (old, new))
    axes = []
    for name in dict.fromkeys((*new.parents, *old.parents, new.name)):
        known = [version[name].states for version in (after, before) if name in version]
        others = set(known[-1])
        if not (states := tuple(state for state in known[0] if state in others)):
            return None
        axes.append(Variable(name, states))
    shapes = [len(axis.states) for axis in axes], old.cpd.shape, new.cpd.shape
    looped = new.name in (*new.parents, *old.parents)
    return tuple(axes) if all(map(table_fits, shapes)) and not looped else None


def _over(node: Node, family: Family) -> Rows:
    common = {axis.name: axis.states for axis in family}
    indices = [list(map(axis.index, common[axis.name])) for axis in node.cpd.family]

    def kept(array: NDArray[Any]) -> NDArray[Any]:
        return array[np.ix_(*indices[: array.ndim])]

    return spread(node.cpd.rows.rearranged(kept), node.parents, family[:-1])


def _same(ours: NDArray[Any] | None, theirs: NDArray[Any] | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return np.array_equal(ours, theirs, equal_nan=True)


def _texts(was: float, now: float) -> tuple[str, str]:
    """With all their digits, if the short forms would look alike."""
    texts = short_text(was) or "nothing", short_text(now) or "nothing"
    return texts if texts[0] != texts[1] else (repr(was), repr(now))


def _definition_text(node: Node) -> str:
    rule = node.cpd.rule
    if not isinstance(rule := rule and rule.as_formula(node.cpd.family), Formula):
        return "a table"
    values = ", ".join(f"{name} = {value:.12g}" for name, value in rule.constants.items())
    return rule.text + (values and f" with {values}")
