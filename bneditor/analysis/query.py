"""A model lowered to a plain network for one question, and the way back to the model's names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial, wraps
from typing import Concatenate, NamedTuple, ParamSpec, Protocol, Self, TypeVar

from bneditor.analysis.accuracy import Accuracy
from bneditor.analysis.overlay import Overlay
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import Action, Result, Row
from bneditor.errors import ModelError
from bneditor.inference.decisions.best_policy import cut_off_error
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import Engine
from bneditor.inference.identifiability import unidentified, unidentified_text
from bneditor.inference.lowering import Lowered
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.evidence import Question, set_finding_at
from bneditor.model.findings import Finding, Interventions, describe_finding, forced_state
from bneditor.model.graph import reach, topological_order
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules.formula.steps import names_step
from bneditor.model.unrolling import unrolled_scenario
from bneditor.model.variable import Kind

Model = Network | Engine


class TableKey(NamedTuple):
    """One of the model's tables. Over time, it may serve many nodes of the lowered network."""

    node: str
    step: int
    """The first at which it holds."""


@dataclass(frozen=True)
class Query(Lowered):
    """Names are those of the lowered `network`, unless a method says otherwise."""

    memory_limit: int | None = None

    @classmethod
    def of(
        cls, model: Model, evidence: Question, do: Interventions | None, job: Job | None
    ) -> Self:
        engine = Engine.of(model)
        lowered = engine.lower(evidence, do, job)
        parts = {each.name: getattr(lowered, each.name) for each in fields(lowered)}
        return cls(**parts, memory_limit=engine.memory_limit)

    @classmethod
    def solved(
        cls, model: Model, evidence: Question, do: Interventions | None, job: Job | None
    ) -> tuple[Self, Solution]:
        """Also give the best policy, or raise if there is none."""
        solution = (engine := Engine.of(model)).solve(evidence, do, job)
        return cls.of(engine, evidence, do, job), solution

    @classmethod
    def undecided(
        cls, model: Model, evidence: Question, do: Interventions | None, job: Job | None
    ) -> tuple[Self, Solution]:
        """As `solved`, for an analysis that needs a utility and a decision that is still open."""
        network = Engine.of(model).network
        if not (network.decisions and network.utilities):
            raise NotApplicable("This needs a decision and a utility. Add them, with their arcs.")
        query, solution = cls.solved(model, evidence, do, job)
        if not solution.solver.order:
            raise NotApplicable("Every decision is fixed or made. This needs one that is open.")
        return query, solution

    def covering(self, other: Solution, job: Job) -> Self:
        """Widen the error of utilities, for another solution that may read more quantities."""
        more = 0 if other is self.solution else cut_off_error(other, self, job)
        return replace(self, utility_error=self.utility_error + more) if more else self

    def names(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(super().names(names)))

    def node(self, name: str) -> Node:
        """Give the node that stands for one of the model's, at the step on show."""
        return self.network[self.names([name])[0]]

    def source(self, name: str) -> str:
        """Give a node's name in the model."""
        return self.origin(name).name

    def parents(self, name: str) -> tuple[str, ...]:
        """Give a node's parents, with the hidden parts of any node taken as that node."""
        network, owners = self.network, self.owners
        if not owners:
            return network[name].parents
        above = reach([name], lambda n: network[n].parents * (owners.get(n, n) == name))
        found = (owners.get(each, each) for each in sorted(above, key=network.index.__getitem__))
        return tuple(each for each in dict.fromkeys(found) if each != name)

    def is_chance(self, name: str) -> bool:
        """Whether it is a chance node in the model. After lowering, all are."""
        return self.model[self.source(name)].kind is Kind.CHANCE

    @property
    def findings(self) -> Mapping[str, Finding]:
        return self.network.findings

    def finding_text(self, name: str) -> str:
        """Describe a finding as the user entered it, though a hidden node may hold it."""
        node, finding = self.network[self.owners.get(name, name)], self.findings[name]
        variable, model = node.variable, self.model
        if name in self.owners or model[self.source(name)].variable.is_quantity:
            entered = model.entered
            entered = unrolled_scenario(model, entered, model.steps) if self.copies else entered
            variable, finding = model[self.source(name)].variable, entered.findings[node.name]
        return describe_finding(replace(variable, name=node.label), finding)

    @property
    def do(self) -> Mapping[str, str | float]:
        """The interventions, and the decisions that are fixed."""
        return self.network.interventions

    @cached_property
    def on_show(self) -> list[Node]:
        """The nodes that the model's cards stand for, but for utilities."""
        return [self.network[name] for name in map(self.name, self.model) if name in self.network]

    @cached_property
    def by_policy(self) -> list[str]:
        """The decisions that follow the best policy, whether they lie ahead or in the past."""
        names = self.network if self.model.decisions else ()
        return [name for name in names if name not in self.do and not self.is_chance(name)]

    @cached_property
    def answerable(self) -> list[str]:
        """The nodes whose beliefs depend on no error and no policy."""
        network, do = self.network, self.do
        acyclic = set(topological_order(network, network))
        faulty = [
            node.name
            for node in network.nodes
            if node.name not in acyclic or node.duplicate_names or node.cpd.has_errors
        ]
        blocked = [name for name in (*faulty, *self.by_policy) if name not in do]
        below = reach(blocked, lambda name: [n for n in network.children[name] if n not in do])
        return [name for name in network if name not in below and name not in self.owners]

    def part(self, about: Iterable[str], *, keeping_policy: bool = False) -> Network:
        """Give the network of these nodes, the findings and their ancestors.

        Interventions are built into its tables. Unless the question is one for which the best
        policy stays as it is, no decision in it may be open.
        """
        network, do = self.network, self.do
        kept = reach([*about, *self.findings], lambda n: () if n in do else network[n].parents)
        undecided = [name for name in self.by_policy if name in kept]
        if undecided and not keeping_policy:
            raise ModelError(
                "This depends on a decision that is open. Another finding or entry can switch the "
                "best policy, which makes beliefs jump. "
                f"Choose an option of “{undecided[0]}” first."
            )
        self.require_policy_for(undecided)
        nodes = (node for node in network.nodes if node.name in kept)
        return Network(tuple(_forced(n, do[n.name]) if n.name in do else n for n in nodes))

    def tables(self, part: Network) -> dict[TableKey, list[str]]:
        """Give the model's CPTs in a part, each with the nodes that it serves."""
        served: dict[TableKey, list[str]] = {}
        for name in part:
            if name in self.network and name not in self.do and self.is_chance(name):
                node = self.model[self.source(name)]
                cpd = node.definition_at(self.step_of(name))
                if node.is_computed or name in self.owners or names_step(cpd):
                    continue
                key = TableKey(node.name, cpd.lag)
                served.setdefault(key, []).append(name)
        return served

    def cpd(self, table: TableKey) -> CPD:
        return self.model[table.node].definition_at(table.step)

    def results_of(self, name: str) -> list[Action]:
        """Offer to enter each of a node's states into the model."""
        source, step = self.origin(name)
        enter = partial(set_finding_at, name=source, step=step or 0)
        states = self.network[name].states
        return [Action(s, f"Enter {name} = {s}", partial(enter, finding=s)) for s in states]

    @cached_property
    def accuracy(self) -> Accuracy:
        if found := unidentified(self.model, self.model.entered, self.model):
            return Accuracy(1.0, self.utility_error, False, unidentified_text(found))
        return Accuracy(self.error, self.utility_error, self.settled)

    def on_model(self, result: Result) -> Result:
        """State a result's accuracy, and make its rows and marks point at the model's cards."""
        result = result.stating(self.accuracy)
        if self.solution and self.solution.is_local:
            result = replace(result, sentence=f"{result.sentence} {self.solution.local_text}")
        if not (self.copies or self.owners):
            return result
        tables = [replace(each, rows=[*map(self._row, each.rows)]) for each in result.tables]
        overlay = result.overlay and self._overlay(result.overlay)
        return replace(result, tables=tables, overlay=overlay)

    def _row(self, row: Row) -> Row:
        return replace(row, nodes=tuple(dict.fromkeys(map(self.source, row.nodes))))

    def _overlay(self, overlay: Overlay) -> Overlay:
        cards = {node.name: self.source(node.name) for node in self.on_show}
        cards |= {part: cards[owner] for part, owner in self.owners.items() if owner in cards}
        nodes = {cards[name]: mark for name, mark in overlay.nodes.items() if name in cards}
        arcs = {(cards[a], cards[b]): mark for (a, b), mark in overlay.arcs_within(cards).items()}
        return replace(overlay, nodes=nodes, arcs={a: m for a, m in arcs.items() if a[0] != a[1]})


class _Answer(Protocol):
    @property
    def query(self) -> Query: ...


_A = TypeVar("_A", bound=_Answer)
_P = ParamSpec("_P")


def of_query(
    method: Callable[Concatenate[_A, _P], Result],
) -> Callable[Concatenate[_A, _P], Result]:
    """Make a method `result` write only the digits that its query vouches for, `on_model`."""

    @wraps(method)
    def result(answer: _A, /, *arguments: _P.args, **options: _P.kwargs) -> Result:
        with answer.query.accuracy.applied():
            return answer.query.on_model(method(answer, *arguments, **options))

    return result


def cell_to_open(node: Node, step: int, cell: tuple[int, ...]) -> tuple[int, ...] | None:
    """The table editor opens the last table with as many axes as `cell`, which may be another."""
    fitting = [cpd for cpd in node.cpds if len(cpd.shape) == len(cell)]
    return cell if fitting[-1].lag == step else None


def state_label(node: Node, state: str) -> str:
    return f"{node.label} = {state}"


def _forced(node: Node, state: str | float) -> Node:
    return replace(node, cpd=_certain(node.variable, forced_state(node.variable, state)))


# An engine keeps its tree only while the CPDs are the same objects.
_certain = lru_cache(maxsize=1024)(CPD.certain)
