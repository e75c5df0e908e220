"""A diagram together with all that has been entered, and the chance nodes that underlie it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from frozendict import frozendict

from bneditor.errors import ModelError
from bneditor.inference.decisions.policy import Policy
from bneditor.model.cpd import CPD
from bneditor.model.findings import Finding, likelihoods
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.scenarios import Scenario
from bneditor.model.variable import Kind, Variable


@dataclass(frozen=True)
class Problem:
    diagram: Network
    evidence: frozendict[str, Finding]
    """On chance nodes alone, as is `do`."""
    do: frozendict[str, str | float]
    options: Mapping[str, list[int]]
    """Those that each decision has left."""
    made: Mapping[str, Policy] = field(default_factory=dict)
    """Decisions that lie in the past, with the policies by which they were made."""
    chosen: frozenset[str] = frozenset()
    """The decisions for which an option was named, as against others ruled out."""

    @classmethod
    def of(cls, diagram: Network) -> "Problem":
        """Under the findings and interventions that the diagram holds."""
        entered = diagram.findings | diagram.interventions
        options = {
            name: _options_left(diagram[name].variable, entered.get(name))
            for name in diagram.decisions
        }
        return cls(
            diagram,
            frozendict({n: each for n, each in diagram.findings.items() if n not in options}),
            frozendict({n: to for n, to in diagram.interventions.items() if n not in options}),
            options,
            chosen=frozenset(name for name in options if isinstance(entered.get(name), str)),
        )

    def says_the_same_as(self, other: "Problem") -> bool:
        same_tables = self.diagram.has_tables_of(other.diagram)
        return same_tables and replace(self, diagram=other.diagram) == other

    @property
    def informative(self) -> list[str]:
        """The nodes with a finding that says anything, which equal likelihoods don't."""
        found = self.evidence.items()
        return [name for name, each in found if not isinstance(each, tuple) or len(set(each)) > 1]

    @property
    def open(self) -> set[str]:
        """The decisions that are still to be made."""
        return {name for name, left in self.options.items() if left[1:] and name not in self.made}

    @property
    def fixed(self) -> dict[str, int]:
        return {name: left[0] for name, left in self.options.items() if not left[1:]}

    @property
    def fixed_policies(self) -> dict[str, Policy]:
        fixed = self.fixed.items()
        return {name: Policy.always(self.diagram[name].variable, option) for name, option in fixed}

    def under(self, policies: Mapping[str, Policy]) -> Network:
        """A plain network, without the utilities, in which decisions act by these policies.

        Any other decision is a root with a constant table, to be conditioned on.
        """
        nodes = []
        for node in self.diagram.nodes:
            variable = node.cpd.family[-1]
            if variable.kind is Kind.CHANCE:
                nodes.append(node)
            elif variable.kind is Kind.DECISION:
                policy = policies.get(variable.name)
                cpd = _root(variable) if policy is None else policy.cpd
                nodes.append(Node(node.id, cpd, node.title, node.note, node.position))
        return Network(tuple(nodes), self.diagram.name, "", Scenario("", self.evidence, self.do))


def _options_left(decision: Variable, finding: Finding | None) -> list[int]:
    weights = [1.0] * len(decision.states) if finding is None else likelihoods(decision, finding)
    if not any(weights):
        raise ModelError(f"Every option of “{decision.name}” is ruled out.")
    return [option for option, weight in enumerate(weights) if weight]


@lru_cache(maxsize=1024)
def _root(decision: Variable) -> CPD:
    return CPD.blank((replace(decision, kind=Kind.CHANCE),))
