"""Making nodes of what a reader found."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bneditor.errors import Error, ModelError
from bneditor.formats import records
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.fields import NODE_FIELDS, VARIABLE_FIELDS
from bneditor.formats.metadata_reader import MetadataReader
from bneditor.formats.outside_edits import VariableEdit, checksum
from bneditor.formats.properties import Properties
from bneditor.model.comments import Anchor, Comment, row_of
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import (
    Family,
    ParentAdded,
    ParentsReordered,
    VariableChanged,
    shape_of,
)
from bneditor.model.findings import Finding, state_after
from bneditor.model.limits import MAX_NODES
from bneditor.model.node import Node, checked_field
from bneditor.model.rows import Origin, Rows
from bneditor.model.rule import Rule
from bneditor.model.sources import sources_after
from bneditor.model.variable import UTILITY_STATES, Kind, Variable, made_unique, unused_name

_NO_PROPERTIES = Properties(())
_ANCHORS = {anchor: index for index, anchor in enumerate(Anchor)}


class NodeBuilder:
    """Makes the nodes of a draft, and collects what the network needs to know of them."""

    def __init__(self, draft: Draft, format_name: str) -> None:
        self._draft, self._format = draft, format_name
        self._found: dict[NodeDraft, Properties] = {}
        self._own: dict[NodeDraft, MetadataReader] = {}
        self._saved_states: dict[NodeDraft, tuple[str, ...]] = {}
        self._duplicates: dict[NodeDraft, tuple[str, ...]] = {}
        """The names that had to be changed to make them unique."""
        self.variables: dict[NodeDraft, Variable] = {}
        self.edits: dict[str, VariableEdit] = {}
        """The variables that another program renamed or gave other states, by their new names."""
        self.observed: dict[str, Finding] = {}
        """The findings that other programs save with a node."""

    def nodes(self, network: MetadataReader) -> tuple[Node, ...]:
        """Make all nodes, with the utilities that are among the `network`'s properties."""
        drafts = self._draft.nodes
        self._add_variables(drafts)
        families = [self._family(node) for node in drafts]
        # Every table is counted against the limit before any is made.
        rules = list(map(self._reserved_rule, drafts, families))
        nodes = [
            self._node(index, node, self._cpd(node, family, rule))
            for index, (node, family, rule) in enumerate(zip(drafts, families, rules, strict=True))
        ]
        if "utility" not in network.properties.ours:
            return tuple(nodes)
        parents = {checksum(name): node for name, node in self._draft.named.items()} | {
            own.edits.checks.get("name", ""): node for node, own in reversed(self._own.items())
        }
        taken = {node.name for node in nodes}
        utilities = network.each("utility", partial(self._utility, parents, taken))
        for index, utility in sorted(utilities, key=lambda each: each[0]):
            nodes.insert(index, utility)
        return tuple(replace(node, id=index) for index, node in enumerate(nodes))

    def _add_variables(self, drafts: list[NodeDraft]) -> None:
        names = [self._names(node) for node in drafts]
        unique = made_unique([name for _, name in names])
        unchanged = {old for old, name in names if old == name}
        for node, (old, name), chosen in zip(drafts, names, unique, strict=True):
            # A copy that another program made has the properties of its original.
            self._add_variable(node, name, chosen, name if old in unchanged else old)

    def _names(self, node: NodeDraft) -> tuple[str, str]:
        """The node's name when we saved the file, and now."""
        if node.properties:
            found = self._found[node] = Properties(node.properties)
            if found.ours:
                own = self._own[node] = MetadataReader(node, found, self._draft, self._format)
                old, name = own.name(node.name)
                if known := own.data("known_as", records.texts_from):
                    old, self._saved_states[node] = known[0] or old, known[1:]
                return old, name
        return node.name, node.name

    def _add_variable(self, node: NodeDraft, name: str, unique: str, old_name: str) -> None:
        own = self._own.get(node)
        states = own.states(node.states) if own and node.kind != Kind.UTILITY else node.states
        variable = Variable(unique, made_unique(states), None, node.kind, timing=node.timing)
        if unique != name or variable.states != states:
            self._duplicates[node] = _changed((name, *states), (unique, *variable.states))
        if node.bounds is not None:
            try:
                variable = replace(variable, bounds=node.bounds)
            except ModelError:
                self._draft.leave_out("numeric bounds that don't rise", node.name)
        if own:
            variable = own.with_fields(variable, VARIABLE_FIELDS, replace)
            old_states = self._saved_states.get(node) or variable.states
            if name == unique and (old_name, old_states) != (name, variable.states):
                self._note_edit(old_name, old_states, variable)
        self.variables[node] = variable

    def _note_edit(self, name: str, states: tuple[str, ...], variable: Variable) -> None:
        try:
            self.edits[variable.name] = VariableEdit.between(name, states, variable)
        except Error:
            return  # It became a utility, or `known_as` is damaged. Nothing can follow it.

    def _family(self, node: NodeDraft) -> Family:
        return tuple([self.variables[member] for member in (*(node.parents or ()), node)])

    def _as_saved(self, family: Family) -> tuple[Family, list[VariableChanged]]:
        """The family before other programs' edits, and those edits."""
        edits = [self.edits.get(member.name) for member in family]
        old = tuple(edit.old if edit else new for edit, new in zip(edits, family, strict=True))
        return old, [VariableChanged(axis, e.new, e.sources) for axis, e in enumerate(edits) if e]

    def _reserved_rule(self, node: NodeDraft, family: Family) -> Rule | None:
        """Read the node's rule, if it has one, and count the cells that its CPD will take."""
        rule = None
        if node.formula or node.rule is not None:
            try:
                formula = node.formula and node.formula.rule(family)
                rule = formula or records.rule_from(node.rule, family)
            except Error as error:
                raise self._draft.error(str(error), node.at) from None
        elif (own := self._own.get(node)) and family[-1].kind is not Kind.DECISION:
            rule = own.data("generator", partial(self._saved_rule, family))
        if rule and node.values is None and not (cpd := CPD(family, None, rule)).is_tabular:
            self._draft.count_cells(cpd.cells, node.at)
        elif not node.shape:
            self._draft.reserve(node)
        return rule

    def _saved_rule(self, family: Family, data: object) -> Rule:
        family, changes = self._as_saved(family)
        rule: Rule | None = records.rule_from(data, family)
        for change in changes:
            rule = rule and rule.follow(family, change)
            family = (*family[: change.axis], change.variable, *family[change.axis + 1 :])
        if rule is None:
            raise ValueError("a rule that fits the new states expected")
        return rule

    def _cpd(self, node: NodeDraft, family: Family, rule: Rule | None) -> CPD:
        if family[-1].kind is Kind.DECISION:
            return CPD.blank(family)
        if rule and node.values is None:
            return CPD(family, None, rule)
        values = np.full(node.shape, np.nan) if node.values is None else node.values
        if node.formula:
            assert rule is not None
            origin = Origin.TYPED if node.formula.is_overridden else Origin.GENERATED
            rows = replace(Rows.of(values, origin), confidence=node.confidence)
            return CPD.overriding(family, rule, rows)
        if node.untouched is None and (own := self._own.get(node)):
            return own.cpd(family, values, node.confidence, rule)
        origins = np.full(values.shape[:-1], Origin.TYPED.value, np.uint8)
        if node.untouched is not None:
            origins[node.untouched] = Origin.UNTOUCHED
        return CPD(family, Rows(values, origins, None, node.confidence))

    def _later(self, node: NodeDraft, first: CPD) -> tuple[CPD, ...]:
        """A lag that the file has no table for gets the one before it, with idle parents."""
        cpds = [first]
        for later in node.later:
            pairs = zip(later.parents or (), later.lags, strict=True)
            parents = [self.variables[parent].lagged(lag) for parent, lag in pairs]
            for lag in sorted({lag for lag in later.lags if lag > cpds[-1].lag})[:-1]:
                between = cpds[-1]
                for parent in parents:
                    between = between.after(ParentAdded(parent)) if parent.lag == lag else between
                self._draft.count_cells(between.cells, later.at)
                cpds.append(between)
            family = (*parents, first.family[-1])
            cpds.append(self._cpd(later, family, self._reserved_rule(later, family)))
        if own := self._own.get(node):
            marked = own.each("later", partial(self._marked_later, node, cpds[1:]))
            cpds = list(
                ({cpd.lag: cpd for cpd in cpds} | {cpd.lag: cpd for cpd in marked}).values()
            )
        return tuple(cpds[1:])

    def _marked_later(self, node: NodeDraft, cpds: list[CPD], data: Any) -> CPD:
        """One of `cpds`, with the order of parents, the rule and the marks that we saved for it."""
        saved = records.texts_from(data["family"])
        axes = ({member.name: axis for axis, member in enumerate(each.family)} for each in cpds)
        matches = [(cpd, at) for cpd, at in zip(cpds, axes, strict=True) if at.keys() == set(saved)]
        cpd, axis_of = matches[0]
        cpd = cpd.after(ParentsReordered(tuple(axis_of[name] for name in saved[:-1])))
        found = Properties(records.texts_from(data["properties"]))
        own = MetadataReader(node, found, self._draft, self._format)
        rule = own.data("generator", partial(records.rule_from, family=cpd.family))
        if not cpd.has_table:
            return cpd
        return own.cpd(cpd.family, cpd.rows.values, cpd.rows.confidence, rule or cpd.rule)

    def _utility(self, known: dict[str, NodeDraft], taken: set[str], data: Any) -> tuple[int, Node]:
        """A utility of a BIF file with its index. `known` has nodes by their saved identifiers."""
        parents = tuple(known[checksum(name)] for name in records.texts_from(data["parents"]))
        if len(set(parents)) < len(parents):
            raise ValueError("each parent once expected")
        identifier = records.checked(data["name"], str)
        properties = list(records.texts_from(data["properties"]))
        node = NodeDraft(identifier, UTILITY_STATES, properties, 0, parents, kind=Kind.UTILITY)
        name = self._names(node)[0]
        self._add_variable(node, name, unused_name(name, taken), name)
        taken.add(self.variables[node].name)
        family, changes = self._as_saved(self._family(node))
        rule = None
        if own := self._own.get(node):
            rule = own.data("generator", partial(records.rule_from, family=family))
        if rule is None or "values" in data:
            self._draft.reserve(node)
            node.values = np.array(records.numbers_from(data["values"])).reshape(shape_of(family))
        cpd = self._cpd(node, family, rule)
        for change in changes:
            cpd = cpd.after(change)
        index = min(max(records.checked(data["place"], int), 0), MAX_NODES)
        built = self._node(0, node, cpd)
        known.setdefault(checksum(identifier), node)
        return index, built

    def _node(self, index: int, node: NodeDraft, cpd: CPD) -> Node:
        variable, found = cpd.family[-1], self._found.get(node, _NO_PROPERTIES)
        later = self._later(node, cpd) if node.later else ()
        if (finding := node.finding) is not None:
            states = variable.states
            self.observed[variable.name] = states[finding] if isinstance(finding, int) else finding
        fields = self._shown_fields(node, cpd.family, found)
        if own := self._own.get(node):
            fields = own.with_fields(fields, NODE_FIELDS, partial(self._with_field, variable))
        if found.others or found.ours:
            found.others = [text for text in found.others if not self._observes(node, text)]
            fields["properties"] = own.leftovers() if own else found.others
        if node in self._duplicates:
            fields["duplicate_names"] = fields.get("duplicate_names", ()) + self._duplicates[node]
        built = Node(index, cpd, position=found.position, later=later, weight=node.weight)
        return built.updated(**fields) if fields else built

    def _shown_fields(self, node: NodeDraft, family: Family, found: Properties) -> dict[str, Any]:
        """The fields that the format has words for."""
        fields, variable = dict(node.details), family[-1]
        if fields.get("title") in (node.name, variable.name):
            del fields["title"]
        if "faults" in fields:
            fields["faults"] = [variable.states[node.states.index(s)] for s in fields["faults"]]
        if found.of_table or node.table_properties:
            fields["table_properties"] = (*found.of_table, *node.table_properties)
        if node.comments:
            in_order = sorted(node.comments, key=lambda each: (_ANCHORS[each[0]], each[1]))
            fields["comments"] = [
                Comment(text, anchor, row_of(family, row)) for anchor, row, text in in_order
            ]
        return fields

    def _with_field(
        self, variable: Variable, fields: dict[str, Any], **saved: Any
    ) -> dict[str, Any]:
        ((name, value),) = saved.items()
        if name == "faults":
            if edit := self.edits.get(variable.name):
                value = [now for state in value if (now := state_after(state, *edit))]
            value = sorted(value, key=variable.index)
        if name == "sources":
            for edit in self.edits.values():
                own = edit.old.name if edit.new.name == variable.name else ""
                value = sources_after(value, own, *edit)
        return fields | {name: checked_field(name, value, "a node")}

    def _observes(self, node: NodeDraft, text: str) -> bool:
        """Whether the property is a finding that another program saved, which is then taken up."""
        state = text.removeprefix("observed ").strip(' "')
        if text.startswith("observed ") and state in node.states and text in node.properties:
            variable = self.variables[node]
            self.observed[variable.name] = variable.states[node.states.index(state)]
            return True
        return False


def _changed(before: Iterable[str], after: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(old for old, new in zip(before, after, strict=True) if old != new))
