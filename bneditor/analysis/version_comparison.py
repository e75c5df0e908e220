"""What was changed between two versions of a model, and which beliefs that moved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter

from frozendict import frozendict

from bneditor.analysis.accuracy import EXACT, Accuracy
from bneditor.analysis.overlay import ArcMark, NodeMark, Overlay
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query
from bneditor.analysis.results import (
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percent,
    points,
)
from bneditor.analysis.version_matching import compare_tables, renamed_nodes, renamed_states
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.formats.fields import changed_fields
from bneditor.inference.beliefs import Beliefs
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.edits import rename_node
from bneditor.model.evidence import Question, scenario_of, split_name, step_named
from bneditor.model.findings import Finding, Interventions
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario, Track
from bneditor.model.state_edits import rename_state
from bneditor.model.time_edits import as_at_step, steps_text
from bneditor.text import counted, listed

MOST_NOISE = 0.05
LEAST_MOVE = 1e-9
"""A belief that moves less is taken to differ by rounding alone."""


class DifferenceKind(StrEnum):
    NODE_ADDED = "node added"
    NODE_REMOVED = "node removed"
    RENAMED = "renamed"
    STATES = "states"
    ARC_ADDED = "arc added"
    ARC_REMOVED = "arc removed"
    ARC_REVERSED = "arc reversed"
    NUMBERS = "numbers"
    DETAILS = "details"
    LAYOUT = "layout"


_COUNTED = {
    DifferenceKind.NODE_ADDED: ("node", "added"),
    DifferenceKind.NODE_REMOVED: ("node", "removed"),
    DifferenceKind.RENAMED: ("name", "changed"),
    DifferenceKind.STATES: ("list of states", "changed", "lists of states"),
    DifferenceKind.ARC_ADDED: ("arc", "added"),
    DifferenceKind.ARC_REMOVED: ("arc", "removed"),
    DifferenceKind.ARC_REVERSED: ("arc", "reversed"),
    DifferenceKind.NUMBERS: ("table", "changed"),
    DifferenceKind.DETAILS: ("detail", "changed"),
}
_ARC_MARKS = {
    DifferenceKind.ARC_ADDED: ArcMark(0.3, "success"),
    DifferenceKind.ARC_REMOVED: ArcMark(0.1, "error", dashed=True),
    DifferenceKind.ARC_REVERSED: ArcMark(0.3, "warning"),
}
_NODE_MARKS = {
    DifferenceKind.RENAMED: NodeMark("warning", "renamed"),
    DifferenceKind.NUMBERS: NodeMark("warning", "other numbers"),
    DifferenceKind.STATES: NodeMark("warning", "other states"),
    DifferenceKind.NODE_ADDED: NodeMark("success", "new"),
}


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    sentence: str
    nodes: tuple[str, ...] = ()
    """By their new names. For an arc, the parent and then the child."""
    cell: tuple[int, ...] | None = None
    """Of the numbers, the one that changed most, in the new table."""


@dataclass(frozen=True)
class MovedBelief:
    node: str
    state: str
    old: float
    new: float


@dataclass(frozen=True)
class VersionComparison(Reportable):
    network: Network
    """The new version, with the evidence."""
    differences: tuple[Difference, ...]
    moved: tuple[MovedBelief, ...]
    """Of the states that both versions have, the largest move first."""
    caveat: str = ""
    """Why some or all beliefs couldn't be compared."""
    accuracy: Accuracy = EXACT
    old_name: str = "the old version"

    def result(self) -> Result:
        with self.accuracy.applied():
            return self._result().stating(self.accuracy)

    def _result(self) -> Result:
        given = "" if self.network.entered.is_empty else " under the findings"
        changes = Table("What changed", [Column("Change")], [*map(_change_row, self.differences)])
        columns = [Column("Node"), Column("State"), Column("Old", Unit.PERCENT)]
        columns += [Column("New", Unit.PERCENT), Column("Change", Unit.POINTS)]
        rows = [_belief_row(self.network, each) for each in self.moved]
        moved = Table(
            f"Beliefs that moved{given}",
            columns,
            rows,
            ("Rose", "Fell"),
            baseline=0,
            axis=Axis("Change in probability", percent=True),
        )
        sentence = _summary(self, self.old_name, rows, given)
        overlay = _overlay(self.differences, self.old_name) if self.differences else None
        return Result("Two versions", sentence, [changes, moved], overlay)


def changes_since(
    model: Model, old: Network, old_name: str, evidence: Question = None, job: Job | None = None
) -> VersionComparison:
    """As `compare_versions`, with the name of the old version's file."""
    return replace(compare_versions(old, model, evidence, job=job), old_name=f"“{old_name}”")


def compare_versions(
    old: Network,
    new: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    job: Job | None = None,
) -> VersionComparison:
    """List what changed between two versions of a model, and the beliefs that moved.

    Nodes, states and rows are matched by name, in any order. Evidence uses the new names.
    """
    engine, job = Engine.of(new), job or Job()
    new = engine.network.entering(scenario_of(engine.network, evidence, do))
    old, found = _under_new_names(old, new)
    found += _structure(old, new)
    found += _across_time(old, new)
    for done, node in enumerate(new.nodes):
        job.report("Comparing tables", done, len(new))
        if node.name in old:
            found += _within(old[node.name], node)
            found += _later_tables(old[node.name], node)
    found += _the_rest(old, new)
    found.sort(key=lambda each: list(DifferenceKind).index(each.kind))
    whole = attrgetter("criteria", "risk_attitude")
    own = attrgetter("cpds", "weight", "criterion", "counted", "remembers")
    if (old.keys(), whole(old)) == (new.keys(), whole(new)) and all(
        own(old[name]) == own(node) for name, node in new.items()
    ):
        return VersionComparison(new, tuple(found), ())
    return VersionComparison(new, tuple(found), *_moved(old, new, engine.memory_limit, job))


def _under_new_names(old: Network, new: Network) -> tuple[Network, list[Difference]]:
    found = []
    for was, now in list(renamed_nodes(old, new)):
        old = rename_node(old, was, now)
        found.append(Difference(DifferenceKind.RENAMED, f"“{was}” is now named “{now}”.", (now,)))
    for name in [name for name in new if name in old]:
        for was, now in renamed_states(old[name], new[name]):
            old = rename_state(old, name, was, now)
            sentence = f"The state “{was}” of “{name}” is now named “{now}”."
            found.append(Difference(DifferenceKind.RENAMED, sentence, (name,)))
    return old, found


def _structure(old: Network, new: Network) -> Iterator[Difference]:
    for name in (name for name in new if name not in old):
        yield Difference(DifferenceKind.NODE_ADDED, f"“{name}” was added.", (name,))
    for name in (name for name in old if name not in new):
        yield Difference(DifferenceKind.NODE_REMOVED, f"“{name}” was removed.", (name,))
    before, after = set(old.arcs()), set(new.arcs())
    gained, lost = after - before, before - after
    for arc in (arc for arc in new.arcs() if arc in gained):
        if arc[::-1] in lost:
            yield Difference(
                DifferenceKind.ARC_REVERSED, f"The arc now runs {' → '.join(arc)}.", arc
            )
        else:
            yield Difference(DifferenceKind.ARC_ADDED, f"The arc {' → '.join(arc)} was added.", arc)
    for arc in (arc for arc in old.arcs() if arc in lost and arc[::-1] not in gained):
        yield Difference(DifferenceKind.ARC_REMOVED, f"The arc {' → '.join(arc)} was removed.", arc)


def _across_time(old: Network, new: Network) -> Iterator[Difference]:
    for kind, ours, theirs in (
        (DifferenceKind.ARC_ADDED, new, old),
        (DifferenceKind.ARC_REMOVED, old, new),
    ):
        for parent, child, lag in sorted({*ours.temporal_arcs} - {*theirs.temporal_arcs}):
            arc = f"{ours[parent].variable.lagged(lag).name} → {child}"
            yield Difference(kind, f"The arc {arc} was {kind.split()[-1]}.", (parent, child))


def _later_tables(old: Node, new: Node) -> Iterator[Difference]:
    for step in (each.lag for each in new.later if each != old.definition_at(each.lag)):
        tables = compare_tables(as_at_step(old, step), as_at_step(new, step))
        where = steps_text(new, step).capitalize()
        if tables.sentence:
            yield Difference(
                DifferenceKind.NUMBERS, f"{where}: {tables.sentence}", (new.name,), tables.cell
            )
        if tables.details:
            sentence = f"{where}: “{new.name}” has changed its {listed(tables.details)}."
            yield Difference(DifferenceKind.DETAILS, sentence, (new.name,))


def _within(old: Node, new: Node) -> Iterator[Difference]:
    name = new.name
    if (old.states, old.variable.bounds) != (new.states, new.variable.bounds):
        yield Difference(DifferenceKind.STATES, f"“{name}” {_states_text(old, new)}.", (name,))
    changed = [field.word for field in changed_fields(old, new) if not field.is_layout]
    if old.cpd != new.cpd and old.kind == new.kind != "decision":
        tables = compare_tables(old, new)
        changed += tables.details
        if tables.sentence:
            yield Difference(DifferenceKind.NUMBERS, tables.sentence, (name,), tables.cell)
    if changed:
        yield Difference(
            DifferenceKind.DETAILS, f"The {listed(changed)} of “{name}” changed.", (name,)
        )


def _states_text(old: Node, new: Node) -> str:
    gained = [f"“{state}”" for state in new.states if state not in old.states]
    lost = [f"“{state}”" for state in old.states if state not in new.states]
    words = [
        f"{verb} {listed(each)}" for verb, each in (("gained", gained), ("lost", lost)) if each
    ]
    if not words and old.states != new.states:
        return "has its states in another order"
    return ", and ".join(words) or "has other bounds to its intervals"


def _the_rest(old: Network, new: Network) -> Iterator[Difference]:
    words = [field.word for field in changed_fields(old, new) if not field.is_layout]
    for word in ["name"] * (old.name != new.name) + words:
        yield Difference(DifferenceKind.DETAILS, f"The network's {word} changed.")
    before, after = ({each.name: each for each in version.scenarios} for version in (old, new))
    for name in before | after:
        if before.get(name) != after.get(name):
            verb = "removed" if name not in after else "changed" if name in before else "added"
            yield Difference(DifferenceKind.DETAILS, f"The scenario “{name}” was {verb}.")
    restyled = sum(name in old and _looks_differ(old[name], node) for name, node in new.items())
    if restyled:
        yield Difference(
            DifferenceKind.LAYOUT, f"The position or look of {counted(restyled, 'card')} changed."
        )
    if old.annotations != new.annotations:
        yield Difference(DifferenceKind.LAYOUT, "The notes or frames on the canvas changed.")


def _looks_differ(old: Node, new: Node) -> bool:
    """A card that had no position has not moved."""
    moved = None not in (old.position, new.position) and old.position != new.position
    return moved or any(field.is_layout for field in changed_fields(old, new))


def _moved(
    old: Network, new: Network, limit: int | None, job: Job
) -> tuple[tuple[MovedBelief, ...], str, Accuracy]:
    version = "new"
    try:
        query, now = _beliefs(new, limit, job)
        version = "old"
        earlier, then = _beliefs(old.entering(_fitted(new, old)), limit, job)
    except (ImpossibleEvidence, ModelError, TooLarge) as error:
        return (), f"The beliefs weren't compared. In the {version} version: {error}", EXACT
    # A node that repeats in only one version is set against each step of the other.
    pairs = [(name, name if name in then else query.source(name)) for name in now]
    pairs += [(earlier.source(name), name) for name in then if name not in now]
    # Lowering a quantity adds nodes that are none of the model's.
    pairs = [(name, was) for name, was in pairs if name in new or split_name(name)[0] in new]
    shared = [(name, was) for name, was in pairs if name in now and was in then]
    sound = [(a, b) for a, b in shared if a not in now.withheld and b not in then.withheld]
    accuracy = Accuracy(query.error + earlier.error, settled=query.settled and earlier.settled)
    # A move within the error may come only from the two versions' grids.
    noise = min(accuracy.error, MOST_NOISE)
    moved = [
        MovedBelief(name, state, before[state], belief)
        for name, before in ((name, then[was]) for name, was in sound)
        for state, belief in now[name].items()
        if state in before
        and abs(belief - before[state]) >= max(LEAST_MOVE, noise * min(belief, 1 - belief))
    ]
    moved.sort(key=lambda each: -round(abs(each.new - each.old), 12))
    caveat = "Beliefs that an error withholds weren't compared." * (len(sound) < len(shared))
    recut = [
        f"“{name}”"
        for name, was in sound
        if query.source(name) in new.computed and list(now[name]) != list(then[was])
    ]
    if recut:
        caveat = f"{listed(recut, 5)} could be compared only on shared intervals. {caveat}".strip()
    return tuple(moved), caveat, accuracy


def _beliefs(version: Network, limit: int | None, job: Job) -> tuple[Query, Beliefs]:
    """Give the beliefs at all steps, by their lowered names."""
    query = Query.of(Engine(version, limit), version.entered, None, job)
    return query, Engine(query.network, limit).query(query.findings, query.do, job=job)


def _fitted(new: Network, old: Network) -> Scenario:
    """Give what `new` has entered, with likelihoods in the old version's order of states."""

    def fitted(name: str, finding: Finding | None) -> Finding | None:
        if isinstance(finding, tuple):
            return tuple(finding[new[name].variable.index(state)] for state in old[name].states)
        return finding

    tracks = {
        name: Track(fitted(name, each) for each in track)
        for name, track in new.entered.tracks.items()
    }
    return replace(new.entered, tracks=frozendict(tracks))


def _summary(found: VersionComparison, old_name: str, rows: Sequence[Row], given: str) -> str:
    if not found.differences:
        return f"Nothing has changed since {old_name}."
    counts = Counter(each.kind for each in found.differences)
    parts = [
        f"{counted(counts[kind], noun, *plural)} {verb}"
        for kind, (noun, verb, *plural) in _COUNTED.items()
        if counts[kind]
    ]
    words = [f"Since {old_name}: {listed(parts) if parts else 'only the layout changed'}."]
    if rows:
        words.append(f"The largest move{given}: {rows[0].sentence}")
    elif not found.caveat:
        words.append(f"No belief moved{given}.")
    return " ".join([*words, found.caveat]).strip()


def _change_row(difference: Difference) -> Row:
    sentence = difference.sentence
    return Row(
        (sentence,), sentence, sentence=sentence, nodes=difference.nodes, cell=difference.cell
    )


def _belief_row(network: Network, moved: MovedBelief) -> Row:
    node = network[step_named(network, moved.node)[0]]
    label, move = (
        f"{node.label}{moved.node.removeprefix(node.name)} = {moved.state}",
        moved.new - moved.old,
    )
    return Row(
        (moved.node, moved.state, moved.old, moved.new, move),
        label,
        points(move),
        [Bar(move, series=int(move < 0))],
        f"{label} went from {percent(moved.old)} to {percent(moved.new)}.",
        (node.name,),
    )


def _overlay(differences: Sequence[Difference], old_name: str) -> Overlay:
    nodes = {
        each.nodes[0]: mark
        for kind, mark in _NODE_MARKS.items()
        for each in differences
        if each.kind is kind
    }
    arcs = {
        (d.nodes[0], d.nodes[1]): _ARC_MARKS[d.kind] for d in differences if d.kind in _ARC_MARKS
    }
    legend = f"Since {old_name}: green is new, amber is changed, and red is gone."
    return Overlay(legend, nodes, arcs, depends_on_evidence=False)
