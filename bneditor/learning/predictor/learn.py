"""A predictor as a proposal to review, as a network, and in the folds of a validation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bneditor.errors import ModelError
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.cases.column_spec import Use
from bneditor.learning.cases.records import predictor_search
from bneditor.learning.cases.table_match import Matching
from bneditor.learning.predictor.inputs import with_numbers, with_numeric_outcome
from bneditor.learning.predictor.predictor import Predictor
from bneditor.learning.structure.counts import Flags
from bneditor.learning.structure.cpdag import PDAG
from bneditor.learning.structure.merge import keeps_parents, typed_warning
from bneditor.learning.structure.options import StructureOptions
from bneditor.learning.structure.proposal import Proposal, ProposedArc
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.text import with_commas


def propose_predictor(
    matching: Matching, options: StructureOptions, seed: int, job: Job
) -> Proposal:
    """Propose the cuts and arcs that predict the options' target."""
    network, target = matching.network, str(options.target)
    matching, free = with_numbers(with_numeric_outcome(matching, target), target)
    cases = matching.cases
    _require_learnable(network, cases.names)
    predictor = Predictor.of(cases, options, free, seed, job)
    variables = {column.name: column.variable for column in predictor.design.columns}
    cases = replace(cases, columns=tuple(predictor.read(column) for column in cases.columns))
    names = sorted(cases.names)
    graph, decided = graph_of(predictor, names)
    arcs = tuple(
        ProposedArc(
            names[parent],
            names[child],
            decided=bool(decided[child, parent]),
            required=target in (names[parent], names[child]),
            predicts=target in (names[parent], names[child]),
        )
        for parent, child in np.argwhere(graph.T)
    )
    warnings = [*predictor.notices, *typed_warning(network, names), *options.notices]
    cut = [each.coded.name for each in matching.meanings if each.use is Use.INTERVALS]
    if coarse := [name for name in cut if name in network and name in variables]:
        warnings.append(
            f"Kept in their nodes' intervals, which can cost accuracy: {with_commas(coarse)}."
        )
    return Proposal(arcs, cases, options, seed, warnings=tuple(warnings), predictor=predictor)


def graph_of(predictor: Predictor, names: Sequence[str]) -> tuple[Flags, Flags]:
    """Give the arcs by child and then parent, and those whose direction is decided."""
    indices = {name: index for index, name in enumerate(names)}
    graph, quantities = np.zeros((len(names),) * 2, bool), np.zeros(len(names), bool)
    for parent, child in predictor.arcs:
        graph[indices[child], indices[parent]] = True
    for column in predictor.design.columns:
        quantities[indices[column.name]] = column.variable.is_quantity
    allowed, outcome = quantities[:, None] | ~quantities, indices[predictor.outcome.name]
    allowed[outcome], allowed[:, outcome] = graph[outcome], graph[:, outcome]
    return graph, PDAG.of(graph, allowed).decided()


def with_fitted(network: Network, predictor: Predictor, job: Job) -> Network:
    """Give the predictor's CPDs to the nodes of a network that has them all."""
    cpds = {node.name: node.cpd for node in predictor.network(job).nodes}
    _require_learnable(network, cpds)
    for name in (name for name in cpds if network[name].variable != cpds[name].family[-1]):
        raise ModelError(f"“{name}” has changed since the arcs were learned. Learn them again.")
    return network.replacing(replace(network[name], cpd=cpd) for name, cpd in cpds.items())


def is_predictor(network: Network) -> bool:
    return predictor_search(network.learning_record) is not None and not is_altered(network)


def refitted(network: Network, cases: Cases, seed: int, job: Job) -> tuple[Node, ...]:
    """Fit a predictor's regression again, with its cuts and arcs. Other networks give no nodes."""
    search = network.learning_record.search
    if not (search and is_predictor(network) and {*network} == {*search.nodes} <= {*cases.names}):
        return ()
    options = StructureOptions("predictor", target=search.target)
    found = Predictor.of(cases.select(network), options, (), seed, job)
    ends = {end for arc in network.arcs() if search.target in arc for end in arc}
    linked = [at for at, column in enumerate(found.design.columns) if column.name in ends]
    own = replace(found, linked=linked).with_arcs(network.arcs())
    return with_fitted(network, own, job).nodes if own else ()


def _require_learnable(network: Network, columns: Collection[str]) -> None:
    nodes = (network[name] for name in columns if name in network)
    if kept := [
        n.name for n in nodes if keeps_parents(n) or any(p not in columns for p in n.parents)
    ]:
        raise ModelError(
            "A predictor replaces its nodes' tables, so they can't have locks, rules or parents "
            f"without a column: {with_commas(kept)}. Change those, or choose the search."
        )


def require_no_prior(prior: float | None) -> None:
    if prior is not None:
        raise ModelError("A predictor's tables aren't counted, so it takes no prior count.")


def is_altered(network: Network) -> bool:
    """Whether it was learned as a predictor, but has since got other tables or arcs."""
    if (search := predictor_search(network.learning_record)) is None:
        return False
    arcs, found = {a for a in network.arcs() if set(a) <= set(search.nodes)}, set(search.found)
    is_held = any(keeps_parents(network[name]) for name in search.nodes)
    is_cut = search.target is None or any(search.target in arc for arc in found - arcs)
    return is_held or is_cut or not arcs <= found or network.learning_record.tables is not None


class FoldPredictor:
    """Learns a predictor from a fold's training rows alone, with cuts of its own."""

    def __init__(
        self,
        whole: Matching,
        network: Network,
        target: str,
        options: Mapping[str, Any],
        prior: float | None,
    ) -> None:
        self._options = StructureOptions(**options)
        require_no_prior(prior)
        _require_learnable(network, whole.cases.names)
        # The nodes of a predictor were cut with the outcomes of all the cases in view.
        record = network.learning_record
        afresh = predictor_search(record) is not None
        numeric, free = with_numbers(whole, str(self._options.target), afresh=afresh)
        asked: Mapping[str, Any] = record.choices or {}
        chosen = {target, *asked.get("cut", ()), *asked.get("keep", ())}
        self._numbers = {name: numeric.cases[name] for name in free if name not in chosen}
        kept = asked.get("quantities", ())
        self._free = [name for name in self._numbers if kept is not True and name not in kept]
        self.notices = numeric.cases.notices

    def read(self, cases: Cases) -> Cases:
        """Put those columns' numbers in place of their intervals, in all the cases."""
        return replace(cases, columns=tuple(self._numbers.get(c.name, c) for c in cases.columns))

    def learn(self, training: Cases, seed: int, job: Job) -> Network:
        """Learn from some of the cases that were `read`."""
        return Predictor.of(training, self._options, self._free, seed, job).network(job)
