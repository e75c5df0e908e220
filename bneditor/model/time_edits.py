"""Edits that concern time: arcs from earlier steps, later tables, and nodes that exist once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count

from numpy.typing import ArrayLike

from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.model.cpd import CPD
from bneditor.model.edits import (
    as_parent,
    reorder_parents,
    replace_variable,
    require_timely,
    set_table,
    timing_named,
    without_parent,
)
from bneditor.model.evidence import checked_tracks
from bneditor.model.family_changes import ParentAdded, ParentRemoved, same_states
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rule import Rule
from bneditor.model.safeguards import reports_dropped_rules, require_growth_fits
from bneditor.model.scenarios import Scenario
from bneditor.model.sources import copied_sources, fitted_sources
from bneditor.model.unrolling import renamed
from bneditor.model.variable import Timing, Variable

MAX_LAG = 50


def add_temporal_arc(network: Network, parent: str, child: str, lag: int = 1) -> Network:
    """An arc from `parent` as it was `lag` steps earlier. Rows are copied, so no belief moves.

    The child gains a table for the steps from `lag` on, unless one starts there already.
    """
    node = network[child]
    if not isinstance(lag, int) or lag < 1:
        raise ModelError("An arc from an earlier slice reaches back a whole number of steps.")
    if lag > MAX_LAG:
        raise TooLarge(f"An arc can't reach back more than {MAX_LAG} steps.")
    for name in (parent, child):
        if not network[name].variable.repeats:
            raise ModelError(
                f"“{name}” exists only once, so no arc from step to step can touch it."
            )
    earlier = as_parent(network, parent).lagged(lag)
    if (parent, lag) in node.earlier_parents:
        raise ModelError(f"There is already an arc from “{earlier.name}” to “{child}”.")
    grown = [
        _after_step_0(node.definition_at(lag)),
        *(each for each in node.later if each.lag > lag),
    ]
    require_growth_fits(network, grown, len(earlier.states))
    later = (
        *(each for each in node.later if each.lag < lag),
        *(each.after(ParentAdded(earlier)) for each in grown),
    )
    return network.replacing([replace(node, later=later)])


def _after_step_0(cpd: CPD) -> CPD:
    """Without its first-step parents, over which the rows are averaged evenly."""
    for axis, member in reversed([*enumerate(cpd.family[:-1])]):
        cpd = cpd.after(ParentRemoved(axis)) if member.timing is Timing.FIRST_STEP else cpd
    return cpd


def stranded_arcs(network: Network) -> list[tuple[str, str]]:
    """List the arcs from first-step nodes into tables that serve every step."""
    return [
        (parent.name, child)
        for parent in network.nodes
        if parent.variable.timing is Timing.FIRST_STEP
        for child in network.children[parent.name]
        if network[child].variable.repeats and not network[child].later
    ]


def set_timing(network: Network, names: str | Iterable[str], timing: Timing | str) -> Network:
    """Say when nodes exist: at "every step", or once, as "static", "first step" or "last step".

    Raises `ModelError` if an arc would then run against time, or a node has differing findings.
    """
    timing = timing_named(timing)
    listed = network.checked_names(names)
    for name in listed:
        if network[name].variable.timing is not timing:
            network = _timed(network, name, timing)
    for name in {*listed, *(child for each in listed for child in network.children[each])}:
        node = network[name]
        for parent in node.cpd.family[:-1]:
            require_timely(parent, node.variable, node.definition_at(1) is not node.cpd)
    return network


def _timed(network: Network, name: str, timing: Timing) -> Network:
    old = network[name].variable
    if any(name in arc[:2] for arc in network.temporal_arcs):
        raise ModelError(f"An arc from step to step touches “{name}”. Remove that first.")
    new = replace(old, timing=timing)
    network = replace_variable(network, name, new, same_states(len(old.states)))
    children = [network[child] for child in network.children[name]]
    if timing is Timing.FIRST_STEP:
        children = [replace(n, later=tuple(map(_after_step_0, n.later))) for n in children]
    elif old.timing is Timing.FIRST_STEP:
        added = ParentAdded(new)
        children = [replace(n, later=tuple(c.after(added) for c in n.later)) for n in children]

    def fitted(scenario: Scenario) -> Scenario:
        track = checked_tracks(network, {n: t for n, t in scenario.tracks.items() if n == name})
        return replace(scenario, tracks=scenario.tracks | track)

    scenarios = tuple(map(fitted, network.scenarios))
    return replace(
        network.replacing(children), entered=fitted(network.entered), scenarios=scenarios
    )


def free_lag(child: Node, parent: str) -> int:
    """The shortest that no arc between the two has yet."""
    return next(lag for lag in count(1) if (parent, lag) not in child.earlier_parents)


@reports_dropped_rules
def set_lag(network: Network, parent: str, child: str, lag: int, new_lag: int) -> Network:
    """Make an arc reach back another number of steps. The child's last table keeps its numbers.

    Earlier tables stay if their parents do, and are otherwise even averages of the one after.
    """
    if new_lag == lag:
        return network
    # Trying the two edits raises whatever is wrong with either.
    drop_temporal_arc(network, parent, child, lag)
    add_temporal_arc(network, parent, child, new_lag)
    node, variable = network[child], network[parent].variable
    tables = [renamed(node.later[-1], {variable.lagged(lag): variable.lagged(new_lag)})]
    known = {_lagged_members(each): each for each in node.cpds}
    while (earlier := tables[0]).lag:
        staying = frozenset(each for each in earlier.family if 0 < each.lag < earlier.lag)
        for axis, member in reversed([*enumerate(earlier.family)]):
            if member.lag == tables[0].lag and staying not in known:
                earlier = earlier.after(ParentRemoved(axis))
        tables.insert(0, known.get(staying, earlier))
    same = [each for each in node.cpds if each in tables]
    cited = fitted_sources(node.sources, same) | copied_sources(
        node.sources, node.later[-1:], tables[-1:]
    )
    return network.replacing([replace(node.with_cpds(tables), sources=cited)])


def _lagged_members(cpd: CPD) -> frozenset[Variable]:
    return frozenset(member for member in cpd.family if member.lag)


def drop_temporal_arc(
    network: Network, parent: str, child: str, lag: int = 1, shares: Floats | None = None
) -> Network:
    """The child's rows are averaged by `shares`, one for each state of the parent, or evenly."""
    node, earlier = network[child], network[parent].variable.lagged(lag)
    if (parent, lag) not in node.earlier_parents:
        raise ModelError(f"There is no arc from “{earlier.name}” to “{child}”.")
    return network.replacing([without_parent(node, earlier.name, shares)])


def set_transition(
    network: Network,
    name: str,
    table: ArrayLike | Rule,
    lag: int | None = None,
    parents: Sequence[tuple[str, int]] | None = None,
) -> Network:
    """As `set_table`, for the table that starts at step `lag`: by default, the last one.

    `parents` puts its parents, each with its lag, in another order first.
    """
    starts = [each.lag for each in network[name].later]
    if not starts or lag not in (None, *starts):
        back = "" if lag is None else f" that reaches back {lag}"
        raise ModelError(f"“{name}” has no arc from an earlier slice{back}.")

    def change(view: Network) -> Network:
        if parents is not None:
            order = [view[parent].variable.lagged(back).name for parent, back in parents]
            view = reorder_parents(view, name, order)
        return set_table(view, name, table)

    return edit_at_step(network, name, lag or starts[-1], change)


def as_at_step(node: Node, step: int) -> Node:
    """As a plain node with the table of that step. Its earlier parents are no network's nodes."""
    return replace(node, cpd=node.definition_at(step), later=()) if node.later else node


def steps_text(node: Node, step: int) -> str:
    """Those that have the same table as `step`, such as "step 0" or "steps 2 and later"."""
    first = node.definition_at(step).lag
    stop = next((each.lag for each in node.later if each.lag > step), None)
    if stop is None:
        return f"steps {first} and later"
    return f"step {first}" if stop == first + 1 else f"steps {first} to {stop - 1}"


def edit_at_step(
    network: Network, name: str, step: int, change: Callable[[Network], Network]
) -> Network:
    """Apply an edit to a node's table, such as `set_row`, to the table that it has at `step`."""
    node = network[name]
    old = node.definition_at(step)
    if not node.later:
        return change(network)
    # Without its groups, no instance follows a table that is only on show.
    new = change(replace(network.replacing([as_at_step(node, step)]), groups=()))[name].cpd
    if new is old:
        return network
    if set(new.family) != set(old.family):
        raise ModelError("States and arcs are the same at every step. Change them on the network.")
    return network.replacing([node.with_cpds(new if each is old else each for each in node.cpds)])
