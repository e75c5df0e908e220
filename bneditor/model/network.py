"""A network: an immutable value, and a mapping from names to nodes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from frozendict import frozendict

from bneditor.errors import ModelError, UnknownNode
from bneditor.model.annotations import Annotation
from bneditor.model.comments import Comment
from bneditor.model.criteria import PART, WHOLE, Criterion
from bneditor.model.expectations import Expectation
from bneditor.model.findings import Finding
from bneditor.model.group import Group, fitted_groups, lineage
from bneditor.model.learning_record import LearningRecord
from bneditor.model.node import Counted, Node
from bneditor.model.report_plan import ReportPlan
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.rules.formula.steps import names_step
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Kind, Timing, Variable
from bneditor.notebook import Pictured


@dataclass(frozen=True)
class Source:
    """What reading a file found out. It is no part of the network's value."""

    format: str = ""
    foreign: bool = False
    """Another program wrote it, and its positions have not yet been fitted to our cards."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Network(Mapping[str, Node], Pictured):
    """Edits return a new network that shares whatever they left alone.

    Names are unique, and each CPD's family holds its parents' current variables.
    Cycles are possible, since a file may have them.
    """

    nodes: tuple[Node, ...] = ()
    name: str = ""
    note: str = ""
    entered: Scenario = field(default_factory=Scenario)
    """The findings at all steps, and the interventions."""
    expectations: tuple[Expectation, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    properties: tuple[str, ...] = ()
    """Other programs' properties, kept to be written back."""
    comments: tuple[Comment, ...] = ()
    """Those of its file that stood by no node."""
    learning_record: LearningRecord = field(default_factory=LearningRecord)
    constants: frozendict[str, float] = frozendict()
    """Named numbers that any formula can use."""
    distributions: frozendict[str, str] = frozendict()
    """For the constants that are uncertain, a formula that draws a value."""
    source: Source = field(default=Source(), compare=False)
    groups: tuple[Group, ...] = ()
    """One for each path that a node's `group` lies within."""
    criteria: tuple[Criterion, ...] = ()
    """Those that have been described. One that only a node names has the defaults."""
    risk_attitude: RiskAttitude = field(default_factory=RiskAttitude)
    report: ReportPlan = field(default_factory=ReportPlan)

    @cached_property
    def index(self) -> Mapping[str, int]:
        """Each name's index in `nodes`."""
        return {node.cpd.family[-1].name: index for index, node in enumerate(self.nodes)}

    @cached_property
    def by_id(self) -> Mapping[int, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def next_id(self) -> int:
        return max(self.by_id, default=-1) + 1

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self}
        for parent, child in self.arcs():
            children[parent].append(child)
        return children

    @cached_property
    def successors(self) -> Mapping[str, list[str]]:
        """Each node's children, in its own slice and in later ones."""
        later: dict[str, list[str]] = {}
        for parent, child, _ in self.temporal_arcs:
            later.setdefault(parent, list(self.children[parent])).append(child)
        return {**self.children, **later} if later else self.children

    @cached_property
    def members(self) -> Mapping[str, list[str]]:
        """The nodes of each group by its path, with those of its inner groups."""
        members: dict[str, list[str]] = {}
        lineages = {path: lineage(path) for path in {node.group for node in self.nodes}}
        for name, node in zip(self.index, self.nodes, strict=True):
            for path in lineages[node.group]:
                members.setdefault(path, []).append(name)
        return members

    @cached_property
    def by_path(self) -> Mapping[str, Group]:
        return {group.path: group for group in self.groups}

    def group(self, name: str) -> Group:
        """Find a group by its path or, if no other has it, by its title."""
        if name in self.by_path:
            return self.by_path[name]
        titled = [group for group in self.groups if group.title == name]
        if len(titled) > 1:
            raise ModelError(f"Several groups are “{name}”. Give a path, as in “{titled[0].path}”.")
        if not titled:
            raise ModelError(f"There is no group “{name}”.")
        return titled[0]

    def with_groups(self, changed: Iterable[Group]) -> "Network":
        """With each of `changed` in place of the group that has its path."""
        groups = {**self.by_path, **{group.path: group for group in changed}}
        return self._keeping(replace(self, groups=tuple(groups.values())), "by_path")

    def regrouped(self) -> "Network":
        """With groups that fit the nodes again, after nodes have come, gone or moved."""
        if not self.groups and not any(node.group for node in self.nodes):
            return self
        homes = {name: node.group for name, node in zip(self.index, self.nodes, strict=True)}
        groups = fitted_groups(self.groups, homes)
        return self._keeping(replace(self, groups=groups), "by_path")

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        return self._of_kind(Kind.DECISION)

    @cached_property
    def utilities(self) -> tuple[str, ...]:
        return self._of_kind(Kind.UTILITY)

    def criterion(self, name: str) -> Criterion:
        return next((each for each in self.criteria if each.name == name), None) or Criterion(name)

    @property
    def used_criteria(self) -> tuple[Criterion, ...]:
        """Those that a utility counts towards, in the utilities' order."""
        names = dict.fromkeys(self[n].criterion for n in self.utilities if n not in self.parts)
        return tuple([self.criterion(name) for name in names if name not in (PART.name, WHOLE)])

    @cached_property
    def parts(self) -> frozenset[str]:
        """The utilities that count only through the formula of another."""
        cpds = (cpd for name in self.utilities for cpd in self[name].cpds)
        return frozenset(name for cpd in cpds for name in cpd.parts)

    @property
    def is_additive(self) -> bool:
        """Whether the best policy maximises a weighted sum of utilities that no arc joins."""
        return not (self.risk_attitude or self.joins_utilities)

    @property
    def joins_utilities(self) -> bool:
        parents = (m for name in self.utilities for m in self[name].cpds[-1].family[:-1])
        return any(member.kind is Kind.UTILITY for member in parents)

    @property
    def neutral(self) -> "Network":
        """Without its attitude to risk, or the utility that stands for that once it is lowered."""
        if not self.risk_attitude:
            return self
        nodes = tuple([node for node in self.nodes if node.name != self.risk_attitude.node])
        return replace(self, nodes=nodes, risk_attitude=RiskAttitude())

    def weight_of(self, utility: str) -> float:
        """Give what a utility is multiplied by in the total: its weight and its criterion's."""
        node = self[utility]
        if utility in self.parts or self.risk_attitude.node not in ("", utility):
            return 0.0
        return node.weight * self.criterion(node.criterion).factor if self.criteria else node.weight

    @cached_property
    def computed(self) -> tuple[str, ...]:
        """The nodes whose beliefs come from a formula, and not from a table."""
        ruled = (node for node in self.nodes if node.cpd.rule is not None or node.later)
        return tuple([node.name for node in ruled if node.is_computed])

    @property
    def is_diagram(self) -> bool:
        """Whether it is an influence diagram, and not of chance nodes alone."""
        return bool(self.decisions or self.utilities)

    @cached_property
    def temporal_arcs(self) -> tuple[tuple[str, str, int], ...]:
        """Those from earlier slices, as (parent, child, lag)."""
        timed = [node for node in self._unusual if node.later]
        return tuple([(parent, n.name, lag) for n in timed for parent, lag in n.earlier_parents])

    @property
    def is_dynamic(self) -> bool:
        return bool(self.temporal_arcs or self.unrepeated or self.stepwise)

    @cached_property
    def stepwise(self) -> tuple[str, ...]:
        """The nodes with a formula that names the step."""
        return tuple([node.name for node in self._unusual if any(map(names_step, node.cpds))])

    @property
    def is_stationary(self) -> bool:
        """Whether each table is the same, and each utility counts alike, at all that it serves."""
        return not (
            self.stepwise
            or any(criterion.discount for criterion in self.used_criteria)
            or any(self[name].counted is not Counted.EVERY_STEP for name in self.utilities)
        )

    @cached_property
    def unrepeated(self) -> tuple[str, ...]:
        """The static, first-step and last-step nodes."""
        return tuple([node.name for node in self._unusual if not node.variable.repeats])

    def _of_kind(self, kind: Kind) -> tuple[str, ...]:
        return tuple([node.name for node in self._unusual if node.kind is kind])

    @cached_property
    def _unusual(self) -> list[Node]:
        """All but the plain chance nodes. One walk finds them, since every new engine asks."""
        chance, every_step = Kind.CHANCE, Timing.EVERY_STEP
        return [
            node
            for node in self.nodes
            if node.later
            or (node.cpd.rule is not None and names_step(node.cpd))
            or (own := node.cpd.family[-1]).kind is not chance
            or own.timing is not every_step
        ]

    @cached_property
    def findings(self) -> frozendict[str, Finding]:
        """Those at the step on show, and those on nodes that exist only once."""
        tracks = self.entered.tracks if self.shown_step else {}
        once = {n: tracks[n][0] for n in tracks if not self[n].variable.repeats}
        return cast(frozendict[str, Finding], self.entered.findings | once)

    @property
    def interventions(self) -> frozendict[str, str | float]:
        return self.entered.interventions

    @property
    def steps(self) -> int:
        return self.entered.steps

    @property
    def shown_step(self) -> int:
        return self.entered.shown_step

    def step_of(self, name: str) -> int:
        """Where the node's track has the finding that its card shows."""
        return self.shown_step if self[name].variable.repeats else 0

    def entering(self, scenario: Scenario) -> "Network":
        """With a scenario's findings and interventions in place of its own."""
        network = replace(self, entered=replace(scenario, name="") if scenario.name else scenario)
        return self._keeping(network, "findings")

    def _keeping(self, network: "Network", outdated: str) -> "Network":
        # What was worked out from the nodes still holds, and a click needn't repeat it.
        # Another thread may be caching a value, so copy in one step instead of iterating.
        known = vars(self).copy()
        known.pop(outdated, None)
        vars(network).update(known | vars(network))
        return network

    def arcs(self) -> Iterator[tuple[str, str]]:
        """Each arc within a slice, as (parent, child)."""
        for node in self.nodes:
            for parent in node.cpd.family[:-1]:
                yield parent.name, node.name

    def checked_names(self, names: str | Iterable[str]) -> list[str]:
        """List one name or several. Raises `UnknownNode`."""
        return [self[name].name for name in ([names] if isinstance(names, str) else names)]

    def label_of(self, name: str) -> str:
        """What lists call the node. A name that is no node's stays as it is."""
        return self[name].label if name in self else name

    def parent_headings(self, node: Node) -> tuple[str, ...]:
        """What heads each parent's column in a node's table. Only another group is named."""

        def heading(member: Variable) -> str:
            parent = self.get(member.node_name)
            if parent is None or not parent.group:
                return member.name
            words = parent.caption if parent.group == node.group else parent.label
            return member.name.replace(parent.name, words, 1)

        return tuple(map(heading, node.cpd.family[:-1]))

    def has_labels_of(self, other: "Network") -> bool:
        return self.nodes is other.nodes or (
            [node.label for node in self.nodes] == [node.label for node in other.nodes]
        )

    def has_tables_of(self, other: "Network") -> bool:
        """Whether both hold the very same CPDs, and so give the same beliefs."""
        if self.criteria != other.criteria or self.risk_attitude != other.risk_attitude:
            return False
        return self.nodes is other.nodes or (
            len(self) == len(other)
            and all(
                ours.cpd is theirs.cpd
                and ours.later is theirs.later
                and ours.duplicate_names == theirs.duplicate_names
                and ours.weight == theirs.weight
                and ours.criterion == theirs.criterion
                and ours.counted is theirs.counted
                and ours.remembers == theirs.remembers
                for ours, theirs in zip(self.nodes, other.nodes, strict=True)
            )
        )

    def replacing(self, changed: Iterable[Node]) -> "Network":
        """With each of `changed` in place of the node that has its name."""
        nodes = list(self.nodes)
        for node in changed:
            nodes[self.index[node.name]] = node
        return self._with_nodes(tuple(nodes), self.index, self.next_id)

    def adding(self, node: Node) -> "Network":
        index = {**self.index, node.name: len(self.nodes)}
        return self._with_nodes((*self.nodes, node), index, max(self.next_id, node.id + 1))

    def _with_nodes(
        self, nodes: tuple[Node, ...], index: Mapping[str, int], next_id: int
    ) -> "Network":
        network = replace(self, nodes=nodes)
        # Handing these on spares a walk over all nodes at every edit.
        vars(network).update(index=index, next_id=next_id)
        return network

    def __getitem__(self, name: str) -> Node:
        if name not in self.index:
            raise UnknownNode(name)
        return self.nodes[self.index[name]]

    def __contains__(self, name: object) -> bool:
        return name in self.index

    def __iter__(self) -> Iterator[str]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Network {self.name!r} with {len(self)} nodes>"
