"""A network, its findings and the compiler's trace, in the forms that the chapters share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from frozendict import frozendict

from bneditor.model.factor import Factor, LogFactor
from bneditor.model.findings import describe_finding, forced_state, likelihoods, observed_state
from bneditor.model.limits import MAX_TABLE_CELLS, MAX_TABLE_PARENTS
from bneditor.model.network import Network
from bneditor.teaching.trees import Pair, adjacency
from bneditor.text import counted, figure, listed, with_commas

if TYPE_CHECKING:
    from bneditor.inference.compilation import Compilation

Potential = LogFactor[int]
"""A factor over the compiler's variables. In logs, only a true zero reads 0."""

MAX_WORKED_CELLS = 2**26
"""Over all the tables of one method. One table may have `MAX_TABLE_CELLS`."""


class Material:
    def __init__(
        self,
        network: Network,
        compilation: Compilation,
        clash: str = "",
        model: Network | None = None,
    ) -> None:
        """`network` is plain, and lowered from `model` if that is given.

        `clash` is the engine's account of why the findings are impossible, if they are.
        """
        self.network, self.compilation, self.clash = network, compilation, clash
        self.model = network if model is None else model
        self.names = compilation.factors.names
        self.sizes: list[int] = compilation.factors.sizes.tolist()
        self.order, self.cliques = compilation.order, compilation.cliques
        self.homes, self.clique_cells = compilation.homes, compilation.clique_cells
        self.forced = {
            network.index[name]: forced_state(network[name].variable, state)
            for name, state in network.interventions.items()
        }

    @cached_property
    def scopes(self) -> list[tuple[int, ...]]:
        return list(map(self.compilation.factors.scope, range(len(self.names))))

    @cached_property
    def arcs(self) -> list[Pair]:
        return [(parent, scope[-1]) for scope in self.scopes for parent in scope[:-1]]

    @cached_property
    def live_arcs(self) -> list[Pair]:
        """Without those that an intervention cuts."""
        return [arc for arc in self.arcs if arc[1] not in self.forced]

    @cached_property
    def fill_ins(self) -> list[tuple[Pair, ...]]:
        """Those of each elimination."""
        return list(map(self.compilation.fill_ins, range(len(self.order))))

    @cached_property
    def cliques_of(self) -> list[list[int]]:
        """The cliques that hold each variable."""
        cliques_of: list[list[int]] = [[] for _ in self.names]
        for clique, members in enumerate(self.cliques):
            for variable in members:
                cliques_of[variable].append(clique)
        return cliques_of

    @cached_property
    def assigned(self) -> list[list[int]]:
        """The variables whose tables each clique takes."""
        assigned: list[list[int]] = [[] for _ in self.cliques]
        for variable, clique in enumerate(self.homes):
            assigned[clique].append(variable)
        return assigned

    @cached_property
    def tree_edges(self) -> list[Pair]:
        """The heaviest first."""
        parents = enumerate(self.compilation.parents)
        edges = [(min(pair), max(pair)) for pair in parents if pair[1] >= 0]
        return sorted(edges, key=lambda edge: (-len(self.shared(*edge)), edge))

    @cached_property
    def separator_texts(self) -> list[str]:
        """One for each of `tree_edges`."""
        return [self.commas(self.shared(*edge)) for edge in self.tree_edges]

    @cached_property
    def table_names(self) -> list[str]:
        return list(map(self.table_name, range(len(self.names))))

    @cached_property
    def tree(self) -> list[list[int]]:
        return adjacency(len(self.cliques), self.tree_edges)

    @cached_property
    def evidence(self) -> dict[int, Potential]:
        """Each finding as a table over its variable."""
        index, nodes = self.network.index, self.network
        return {
            index[name]: Factor(
                (index[name],), np.array(likelihoods(nodes[name].variable, finding))
            ).log()
            for name, finding in self.network.findings.items()
        }

    @cached_property
    def observed(self) -> dict[int, int]:
        """The state that each hard finding names."""
        return {
            self.network.index[name]: state
            for name, finding in self.network.findings.items()
            if (state := observed_state(self.network[name].variable, finding)) is not None
        }

    @cached_property
    def known(self) -> dict[int, str]:
        """Each intervention and finding, in words."""
        network = self.network
        return {
            network.index[name]: f"do({name} = {state})"
            for name, state in network.interventions.items()
        } | {
            network.index[name]: describe_finding(network[name].variable, finding)
            for name, finding in network.findings.items()
        }

    def possible_states(self, variable: int) -> list[int]:
        """The states that the variable's own finding or intervention leaves."""
        if variable in self.forced:
            return [self.forced[variable]]
        if variable in self.evidence:
            # A finding that rules out every state still needs a case in which to fail.
            return np.flatnonzero(self.evidence[variable].values > -math.inf).tolist() or [0]
        return list(range(self.sizes[variable]))

    def has_cliques_of(self, other: Material) -> bool:
        """Whether both have the same tree, with the same names and tables in it."""
        return self is other or (
            (self.cliques, self.clique_cells, self.homes)
            == (other.cliques, other.clique_cells, other.homes)
            and self.compilation.parents == other.compilation.parents
            and self.table_names == other.table_names
        )

    def table(self, variable: int) -> Potential:
        """The variable's CPT, or the table that an intervention replaces it with."""
        if variable in self.forced:
            return self.certainty(variable, self.forced[variable])
        return Factor(self.scopes[variable], self.compilation.factors.table(variable)).log()

    def certainty(self, variable: int, state: int) -> Potential:
        return Factor((variable,), np.eye(1, self.sizes[variable], state)[0]).log()

    def product(self, scope: Sequence[int], factors: Iterable[Potential]) -> Potential:
        return Potential.product(factors, {variable: self.sizes[variable] for variable in scope})

    def obstacle(self, scopes: Sequence[Sequence[int]]) -> str:
        """Why tables over these variables can't be worked out, or "" if they can."""
        if unsound := sorted(set(self.compilation.factors.unsound)):
            return f"No numbers are shown until the errors in {self.listed(unsound)} are put right."
        cells = [self.cells_of(scope) for scope in scopes]
        if max(cells, default=0) > MAX_TABLE_CELLS or sum(cells) > MAX_WORKED_CELLS:
            return (
                f"No numbers are shown: they need {figure(sum(cells))} cells, {figure(max(cells))} "
                f"in one table. The limits are {MAX_WORKED_CELLS:,} and {MAX_TABLE_CELLS:,}."
            )
        if max(map(len, scopes), default=0) > MAX_TABLE_PARENTS + 1:
            return f"No numbers are shown: a table has over {MAX_TABLE_PARENTS + 1} variables."
        return ""

    def shared(self, clique: int, other: int) -> tuple[int, ...]:
        return tuple(sorted(set(self.cliques[clique]).intersection(self.cliques[other])))

    def cells_of(self, variables: Iterable[int]) -> int:
        return math.prod(self.sizes[variable] for variable in variables)

    def states(self, variable: int) -> Sequence[str]:
        if variable < len(self.network):
            return self.network.nodes[variable].states
        return [f"level {level + 1}" for level in range(self.sizes[variable])]

    def described(self, variable: int) -> str:
        """Its name, the title that the canvas shows if it has one, and its number of states."""
        title = self.network.nodes[variable].title if variable < len(self.network) else "hidden"
        states = counted(self.sizes[variable], "state")
        return f"{self.names[variable]} ({', '.join(filter(None, [title, states]))})"

    def listed(self, variables: Iterable[int]) -> str:
        return listed(self.names[variable] for variable in variables)

    def commas(self, variables: Iterable[int]) -> str:
        return with_commas(self.names[variable] for variable in variables)

    def braced(self, variables: Iterable[int]) -> str:
        return f"{{{self.commas(variables)}}}"

    def clique_text(self, clique: int) -> str:
        return f"{clique_name(clique)} {self.braced(self.cliques[clique])}"

    def table_name(self, variable: int, fixed: Mapping[int, int] = frozendict()) -> str:
        """Such as "P(dysp | bronc, either)", or "P(dysp = yes | bronc, either)" once reduced."""
        if variable in self.forced:
            return self.known[variable]
        *parents, own = (
            self.assignment(each, fixed[each]) if each in fixed else self.names[each]
            for each in self.scopes[variable]
        )
        return f"P({own} | {with_commas(parents)})" if parents else f"P({own})"

    def assignment(self, variable: int, state: int) -> str:
        return f"{self.names[variable]} = {self.states(variable)[state]}"


def clique_name(clique: int) -> str:
    return f"C{clique + 1}"
