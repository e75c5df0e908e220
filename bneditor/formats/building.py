"""Making a `Network` of what a reader found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from frozendict import frozendict

from bneditor.errors import FileError, ModelError
from bneditor.formats import records
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.properties import VERSION, Properties
from bneditor.formats.restoring import Restorer
from bneditor.formats.slices import folded
from bneditor.formats.utilities import restore_utilities
from bneditor.model.changes import Family
from bneditor.model.definition import Definition
from bneditor.model.findings import Finding, checked_finding
from bneditor.model.network import Network, Source
from bneditor.model.node import Node
from bneditor.model.rows import Rows
from bneditor.model.scenarios import Scenario
from bneditor.model.series import Series
from bneditor.model.variable import Kind, Variable, made_unique

UNNAMED = "unknown"
"""What BIF calls a network that has no name."""

MAX_NOTICES = 10

_NO_PROPERTIES = Properties(())


def build(draft: Draft, format_name: str) -> Network:
    own = Restorer(Properties(draft.properties), "the network", draft.notices)
    foreign = not is_ours(own.properties)
    restore_utilities(draft, own)
    builder = _NodeBuilder(draft, foreign)
    network = Network(
        builder.nodes(),
        name=own.text("name", str) or ("" if draft.name == UNNAMED else draft.name),
        note=own.text("note", str) or "",
        expectations=tuple(own.each("expectation", records.expectation_from)),
        annotations=tuple(own.each("annotation", records.annotation_from)),
    )
    network = folded(network, own, draft.notices)
    findings = builder.observed | dict(own.data("findings", records.findings_from) or {})
    forced: Mapping[str, Finding] = own.data("interventions", records.findings_from) or {}
    interventions = {name: state for name, state in forced.items() if isinstance(state, str)}
    series = own.data("series", records.series_from) or Series()
    entered = Scenario("", frozendict(findings), frozendict(interventions), series)
    scenarios = own.each("scenario", records.scenario_from)
    names = made_unique([scenario.name.strip() or "Scenario" for scenario in scenarios])
    return replace(
        network.entering(_fitting(network, entered, draft)),
        scenarios=tuple(
            _fitting(network, replace(scenario, name=name), draft)
            for scenario, name in zip(scenarios, names, strict=True)
        ),
        properties=own.properties.leftovers(),
        source=Source(format_name, foreign, _shortened(draft.notices)),
    )


def is_ours(properties: Properties) -> bool:
    """Whether bneditor saved the file. Raises `FileError` if a later release did."""
    versions = properties.take("version")
    if any(version not in map(str, range(1, VERSION + 1)) for version in versions):
        raise FileError(
            f"A newer bneditor saved this file, in version {versions[0][:20]} of the format. "
            f"This one reads up to version {VERSION}. Update bneditor to open it."
        )
    return bool(versions)


def _shortened(notices: list[str]) -> tuple[str, ...]:
    if len(notices) <= MAX_NOTICES + 1:
        return tuple(notices)
    return (*notices[:MAX_NOTICES], f"There are {len(notices) - MAX_NOTICES:,} more such notices.")


class _NodeBuilder:
    def __init__(self, draft: Draft, foreign: bool) -> None:
        self._draft = draft
        self._foreign = foreign
        self.observed: dict[str, Finding] = {}
        """The findings that other programs save with a node."""

    def nodes(self) -> tuple[Node, ...]:
        drafts = self._draft.nodes
        properties = [Properties(d.properties) if d.properties else _NO_PROPERTIES for d in drafts]
        restorers = [
            Restorer(found, f"“{node.name}”", self._draft.notices) if found.ours else None
            for node, found in zip(drafts, properties, strict=True)
        ]
        variables, duplicates = _variables(drafts, restorers)
        nodes: list[Node] = []
        for node, found, own in zip(drafts, properties, restorers, strict=True):
            family = tuple([variables[member] for member in (*(node.parents or ()), node)])
            definition = self._definition(node, family, own)
            details = self._details(node, family[-1], found, own) if node.properties else {}
            details.setdefault("table_properties", node.table_properties)
            details.setdefault("weight", node.weight)
            if node in duplicates:
                details["duplicate_names"] = details.get("duplicate_names", ()) + duplicates[node]
            nodes.append(Node(len(nodes), definition, **details))
        return tuple(nodes)

    def _definition(self, node: NodeDraft, family: Family, own: Restorer | None) -> Definition:
        kind = family[-1].kind
        if kind == Kind.DECISION:
            self._draft.reserve(node)
            return Definition.blank(family)
        generator = own.generator(family) if own and kind == Kind.CHANCE else None
        values = node.values
        if values is None:
            if generator and (implied := Definition(family, None, generator)).pieces is not None:
                return implied
            self._draft.reserve(node)
            if generator:
                return implied
            values = np.full(node.shape, np.nan)
        return (
            own.definition(family, values, generator)
            if own
            else Definition(family, Rows.of(values))
        )

    def _details(
        self, node: NodeDraft, variable: Variable, found: Properties, own: Restorer | None
    ) -> dict[str, Any]:
        details: dict[str, Any] = {"position": found.position}
        if own:
            details |= own.details()
            details["faults"] = own.faults(variable)
            details["duplicate_names"] = own.data("duplicate_names", records.texts_from) or ()
        if self._foreign:
            found.others = [text for text in found.others if not self._observes(text, variable)]
        details["properties"] = found.leftovers()
        details["table_properties"] = (*found.of_table, *node.table_properties)
        return details

    def _observes(self, text: str, variable: Variable) -> bool:
        """Whether the property is a saved finding, which is then taken up."""
        state = text.removeprefix("observed ").strip(' "')
        if is_finding := text.startswith("observed ") and state in variable.states:
            self.observed[variable.name] = state
        return is_finding


def _variables(
    drafts: Sequence[NodeDraft], restorers: Sequence[Restorer | None]
) -> tuple[dict[NodeDraft, Variable], dict[NodeDraft, tuple[str, ...]]]:
    """Each node's variable, and for some the names that had to be changed to make them unique."""
    real = [
        own.names(node.name, node.states) if own else (node.name, node.states)
        for node, own in zip(drafts, restorers, strict=True)
    ]
    unique_names = made_unique([name for name, _ in real])
    variables, duplicates = {}, {}
    for node, own, (name, states), unique in zip(
        drafts, restorers, real, unique_names, strict=True
    ):
        kind = (own and own.kind()) or node.kind
        states = node.states if kind == Kind.UTILITY else states
        variable = Variable(unique, made_unique(states), None, kind)
        variables[node] = own.with_bounds(variable) if own else variable
        if unique != name or variable.states != states:
            duplicates[node] = _changed((name, *states), (unique, *variable.states))
    return variables, duplicates


def _changed(before: Iterable[str], after: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(old for old, new in zip(before, after, strict=True) if old != new))


def _fitting(network: Network, scenario: Scenario, draft: Draft) -> Scenario:
    """Without what no longer fits. An intervention takes the place of a finding on its node."""
    where = f" in the scenario “{scenario.name}”" if scenario.name else ""

    def fits(name: str, finding: Finding) -> bool:
        try:
            checked_finding(network[name].variable, finding)
        except ModelError as error:
            draft.notices.append(
                f"What was saved as known of “{name}”{where} was left out. {error}"
            )
            return False
        return True

    forced = {name: state for name, state in scenario.interventions.items() if fits(name, state)}
    findings = {
        n: each for n, each in scenario.findings.items() if n not in forced and fits(n, each)
    }
    unfit = [
        name
        for name, track in scenario.series.tracks.items()
        if name in forced or not all(fits(name, each) for each in set(track) if each is not None)
    ]
    series = scenario.series.without(unfit)
    return Scenario(scenario.name, frozendict(findings), frozendict(forced), series)
