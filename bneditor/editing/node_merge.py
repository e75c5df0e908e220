"""Merging nodes into one, whose states are their combinations. The joint distribution is kept."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress, product

import numpy as np
from frozendict import frozendict

from bneditor.editing.families import family_of, require_families_fit, sound_rows, spread, with_rows
from bneditor.errors import ModelError, TooLarge
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.factor import Factor, align
from bneditor.model.family_changes import Family, shape_of
from bneditor.model.findings import likelihoods
from bneditor.model.graph import topological_order, with_ancestors, with_descendants
from bneditor.model.group import common_path
from bneditor.model.limits import MAX_STATES
from bneditor.model.network import Network
from bneditor.model.node import Node, Point
from bneditor.model.plain import require_chance, require_timeless
from bneditor.model.rows import Rows
from bneditor.model.safeguards import Notify, reports_dropped_rules, tell
from bneditor.model.scenarios import Scenario
from bneditor.model.sources import Subject, joined_sources
from bneditor.model.variable import Variable, made_unique, unused_name
from bneditor.text import quoted_list

JOINER = " & "


@reports_dropped_rules
def merge_nodes(
    network: Network,
    names: Iterable[str],
    new_name: str | None = None,
    job: Job | None = None,
    notify: Notify | None = None,
) -> Network:
    """Merge nodes into one that has all their parents and children, and their findings as one.

    A scenario that intervenes on only some of them can't be kept, and `notify` is told so.
    """
    members = {name: network[name] for name in names}
    _require_mergeable(network, list(members))
    if _forces_some(network.entered, members):
        forced = next(name for name in members if name in network.interventions)
        raise ModelError(f"Retract the intervention on “{forced}” first: it can't be kept.")
    others = set(network).difference(members)
    if new_name in others:
        raise ModelError(f"There is already a node named “{new_name}”.")
    parts = tuple(node.variable for node in members.values())
    merged = Variable(new_name or unused_name(JOINER.join(members), others), _combinations(parts))
    children = {child for name in members for child in network.children[name]} - members.keys()
    outside = family_of(
        network, [p for n in members.values() for p in n.parents if p not in members]
    )
    families = {name: _family_under(network[name], parts, merged) for name in sorted(children)}
    require_families_fit(network, [(*outside, merged), *families.values()], [*members, *children])
    nodes = []
    for node in network.nodes:
        if job:
            job.check()
        if node.variable is parts[0]:
            nodes.append(_merged_node(network, list(members.values()), outside, merged))
        elif node.name not in members:
            nodes.append(_under(node, parts, merged) if node.name in children else node)
    lost = [each.name for each in network.scenarios if _forces_some(each, members)]
    if lost:
        tell(
            notify,
            "A merged node can't be set in part, so these scenarios were removed: "
            f"{quoted_list(lost)}.",
        )
    return replace(
        network.entering(_known_as_one(network.entered, parts, merged)),
        nodes=tuple(nodes),
        learning_record=network.learning_record.without(members),
        scenarios=tuple(
            _known_as_one(each, parts, merged)
            for each in network.scenarios
            if each.name not in lost
        ),
    ).regrouped()


def _forces_some(scenario: Scenario, names: Collection[str]) -> bool:
    return 0 < sum(name in scenario.interventions for name in names) < len(names)


def _require_mergeable(network: Network, names: list[str]) -> None:
    require_timeless(network, "Merging nodes")
    # A decision that sees one of them would come to see them all.
    watching = [
        d for d in network.decisions if 0 < len({*names} & {*network[d].parents}) < len(names)
    ]
    require_chance(network, [*names, *watching], "Merging nodes")
    if len(names) < 2:
        raise ModelError("Choose at least two nodes to merge.")
    between = (with_descendants(network, names) & with_ancestors(network, names)).difference(names)
    if between:
        raise ModelError(
            f"Merging these nodes would close a cycle, since “{min(between)}” lies between them. "
            "Merge it with them."
        )
    if len(topological_order(network, set(names))) < len(names):
        raise ModelError("These nodes lie on a cycle. Break that first.")


def _combinations(parts: Family) -> tuple[str, ...]:
    count = math.prod(len(part.states) for part in parts)
    if count > MAX_STATES:
        raise TooLarge(
            f"The merged node would have {count:,} states. The limit is {MAX_STATES:,}.",
            count,
            tuple(part.name for part in parts),
        )
    return made_unique([JOINER.join(each) for each in product(*(part.states for part in parts))])


def _merged_node(
    network: Network, members: Sequence[Node], outside: Family, merged: Variable
) -> Node:
    axes = (*outside, *(node.variable for node in members))
    sizes, shape = {axis.name: len(axis.states) for axis in axes}, shape_of(outside)
    factors, origins, confidence = [], np.zeros(shape, np.uint8), np.full(shape, np.nan)
    for node in members:
        rows = sound_rows(node)
        factors.append(Factor((*node.parents, node.name), rows.values))
        # A merged row takes the highest origin and the lowest confidence of its parts.
        inner = tuple(range(len(outside), len(axes)))
        origins = np.maximum(origins, align(rows.origins, node.parents, tuple(sizes)).max(inner))
        counts = align(rows.filled(rows.confidence), node.parents, tuple(sizes))
        confidence = np.fmin(confidence, np.fmin.reduce(counts, inner))
    values = Factor.product(factors, sizes).values
    first, own = members[0], {node.name for node in members}
    at_fault = product(*([state in node.faults for state in node.states] for node in members))
    return Node(
        network.next_id,
        CPD((*outside, merged), Rows(values.reshape(*shape, -1), origins, None, confidence)),
    ).updated(
        note="\n\n".join(node.note for node in members if node.note),
        sources=joined_sources(
            (subject._replace(state="", parent=subject.parent * (subject.parent not in own)), text)
            for node in members
            for subject, text in node.cited.items()
        ),
        position=_middle([node.position for node in members if node.position]),
        comments=[comment for node in members for comment in node.comments],
        colour=first.colour,
        group=common_path(node.group for node in members),
        role=first.role if all(node.role == first.role for node in members) else None,
        display=first.display,
        unmeasured=any(node.unmeasured for node in members),
        had_no_column=any(node.had_no_column for node in members),
        observing_cost=_total([node.observing_cost for node in members]),
        repair_cost=_total([node.repair_cost for node in members]),
        faults=tuple(compress(merged.states, map(any, at_fault))),
    )


def _total(costs: list[float | None]) -> float | None:
    """What can't be done to one of the parts can't be done to the whole."""
    given = [cost for cost in costs if cost is not None]
    return sum(given) if len(given) == len(costs) else None


def _middle(points: list[Point]) -> Point | None:
    if not points:
        return None
    x, y = np.mean(points, axis=0).tolist()
    return x, y


def _family_under(child: Node, parts: Family, merged: Variable) -> Family:
    kept = (parent for parent in child.cpd.family[:-1] if parent not in parts)
    return (*kept, merged, child.variable)


def _under(child: Node, parts: Family, merged: Variable) -> Node:
    """The child, with the merged node as its last parent in place of any of the parts."""
    family = _family_under(child, parts, merged)
    kept = family[:-2]
    rows = spread(child.cpd.rows, child.parents, (*kept, *parts))
    after = len(kept) + len(parts)
    return with_rows(
        replace(child, sources=joined_sources(_sources_under(child, parts, merged))),
        family,
        rows.rearranged(lambda a: a.reshape(*a.shape[: len(kept)], -1, *a.shape[after:])),
    )


def _sources_under(child: Node, parts: Family, merged: Variable) -> Iterator[tuple[Subject, str]]:
    names = {part.name for part in parts}
    states = dict(zip(product(*(part.states for part in parts)), merged.states, strict=True))
    for subject, text in child.cited.items():
        if names.isdisjoint(given := subject.given):
            yield (Subject(parent=merged.name) if subject.parent in names else subject), text
        else:
            rest = frozendict({name: state for name, state in given.items() if name not in names})
            for each in product(*([given[p.name]] if p.name in given else p.states for p in parts)):
                yield Subject(given=rest.set(merged.name, states[each])), text


def _known_as_one(old: Scenario, parts: Family, merged: Variable) -> Scenario:
    edited = old.without([part.name for part in parts])
    forced = parts[0].name in old.interventions
    known = old.interventions if forced else old.findings
    if not any(part.name in known for part in parts):
        return edited
    weights = reduce(
        np.kron,
        (
            np.array(likelihoods(part, known.get(part.name, (1.0,) * len(part.states))))
            for part in parts
        ),
    )
    state = merged.states[int(weights.argmax())]
    if forced:
        return replace(edited, interventions=edited.interventions.set(merged.name, state))
    is_hard = np.count_nonzero(weights) == 1 == weights.max()
    finding = state if is_hard else tuple(weights.tolist())
    return edited.changed({merged.name: {edited.shown_step: finding}})
