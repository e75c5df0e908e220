"""Learning a network's arcs: in one go, or as a proposal that is weighed and then accepted."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from frozendict import frozendict

from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.job import Job
from bneditor.learning.cases.prepare import add_columns, prepare_cases
from bneditor.learning.cases.records import given_options, remember, with_recipe
from bneditor.learning.cases.table_match import match
from bneditor.learning.parameters.fit import fit
from bneditor.learning.predictor.learn import (
    graph_of,
    propose_predictor,
    require_no_prior,
    with_fitted,
)
from bneditor.learning.structure.bootstrap import arc_votes, averaged_graph, resampler
from bneditor.learning.structure.coded import Coded
from bneditor.learning.structure.constraints import constraints_for
from bneditor.learning.structure.graphs import Learned, graph_score, learn_graph
from bneditor.learning.structure.merge import (
    closing_cycles,
    typed_warning,
    with_arcs,
    within_network,
)
from bneditor.learning.structure.options import (
    MAX_RESAMPLES,
    TARGETED,
    Arc,
    StructureOptions,
    require_seed,
    split_options,
    with_method,
)
from bneditor.learning.structure.proposal import Proposal, ProposedArc
from bneditor.model.learning_record import SearchRecord
from bneditor.model.network import Network, Source
from bneditor.model.plain import require_timeless


def learn_structure(
    cases: CaseSource,
    seed: int = 0,
    *,
    prior: float | None = None,
    job: Job | None = None,
    **options: Any,
) -> Network:
    """Learn a network with a node for each column, its arcs and its tables.

    `options` are the fields of `StructureOptions` and of `Choices`. A `target` with no other
    option for learning gives a network that is made to predict it.
    `.source.notices` says what was assumed.
    """
    proposal = propose_arcs(cases, seed, job=job, **with_method(options, prior))
    network = accept_proposal(proposal, prior=prior, job=job)
    return replace(network, source=Source(notices=proposal.notices))


def propose_arcs(
    cases: CaseSource,
    seed: int = 0,
    *,
    network: Network | None = None,
    job: Job | None = None,
    **options: Any,
) -> Proposal:
    """Learn arcs between the columns, to be reviewed before they are accepted.

    With `network`, columns take its nodes' states, and its locked tables keep their parents.
    """
    options, choices = split_options(with_method(options))
    job, network, asked = job or Job(), network or Network(), StructureOptions(**options)
    require_timeless(network, "Learning arcs")
    require_seed(seed)
    if asked.method == "predictor":
        matching = match(read_cases(cases, job=job), network, choices, job)
        proposal = propose_predictor(matching, asked, seed, job)
        return replace(
            proposal, record=_record_of(asked, proposal.arcs, proposal.cases.names, seed)
        )
    prepared = prepare_cases(cases, network, job=job, **choices.as_arguments())
    chosen = within_network(asked, network, prepared.names)
    coded = Coded.of(prepared)
    constraints, names = constraints_for(coded.variables, chosen), coded.names
    graph, decided, notices = (
        averaged_graph(coded, constraints, chosen, seed, job)
        if chosen.method == "averaged"
        else learn_graph(coded, constraints, chosen, np.random.default_rng(seed), job)
    )
    notices += typed_warning(network, names)
    notices += asked.notices
    if asked.score == "bdeu" and len(coded.numbers):
        notices += ("BDeu scores only the columns with states. Quantities are scored by BIC.",)
    found = sorted(np.argwhere(graph), key=lambda arc: not constraints.required[tuple(arc)])
    ends = [(names[parent], names[child]) for child, parent in found]
    for parent, child in closing_cycles(network, names, ends):
        graph[names.index(child), names.index(parent)] = False
        notices += (f"{parent} → {child} is left out: it would close a cycle through other nodes.",)
    arcs = tuple(
        ProposedArc(
            names[parent],
            names[child],
            decided=bool(decided[child, parent]),
            required=bool(constraints.required[child, parent]),
        )
        for parent, child in np.argwhere(graph.T)
    )
    score = None if coded.has_gaps else graph_score(coded, graph, chosen)
    record = _record_of(asked, arcs, prepared.names, seed)
    return Proposal(arcs, prepared, chosen, seed, score, warnings=notices, record=record)


def _record_of(
    options: StructureOptions, arcs: Iterable[ProposedArc], nodes: Iterable[str], seed: int
) -> SearchRecord:
    given = dict(given_options(StructureOptions, vars(options)))
    if options.method not in TARGETED:
        given.pop("target", None)
    named = {
        key: given.pop(key) for key in ("target", "required", "forbidden", "tiers") if key in given
    }
    found = tuple(arc.ends for arc in arcs)
    return SearchRecord(frozendict(given), **named, found=found, nodes=tuple(nodes), seed=int(seed))


def weigh_arcs(proposal: Proposal, resamples: int = 100, *, job: Job | None = None) -> Proposal:
    """Give each arc a strength: the share of bootstrap resamples that have it."""
    if not 1 <= resamples <= MAX_RESAMPLES:
        raise ModelError(f"The number of resamples must be from 1 to {MAX_RESAMPLES:,}.")
    coded, predictor = Coded.of(proposal.cases), proposal.predictor
    search = resampler(coded, constraints_for(coded.variables, proposal.options), proposal.options)

    def learn(random: np.random.Generator, job: Job) -> Learned:
        if predictor is None:
            return search(random, job)
        return Learned(*graph_of(predictor.resampled(random, job), coded.names))

    votes = arc_votes(learn, coded, proposal.seed, resamples, job or Job())
    indices = {name: index for index, name in enumerate(coded.names)}
    ends = np.array([[indices[name] for name in arc.ends] for arc in proposal.arcs], np.intp)
    parents, children = ends.reshape(-1, 2).T
    links, agreeing = ((each[children, parents]).tolist() for each in (votes + votes.T, votes))
    arcs = tuple(
        replace(arc, strength=linked / resamples, agreement=agreed / linked if linked else None)
        for arc, linked, agreed in zip(proposal.arcs, links, agreeing, strict=True)
    )
    return replace(proposal, arcs=arcs, resamples=resamples)


def accept_proposal(
    proposal: Proposal,
    network: Network | None = None,
    arcs: Iterable[Arc] | None = None,
    *,
    prior: float | None = None,
    job: Job | None = None,
) -> Network:
    """Make `arcs`, or all that are proposed, the arcs between the columns' nodes, and fit them.

    Nodes keep their positions and notes. Those without a column keep their arcs and tables too.
    """
    require_timeless(network or Network(), "Learning arcs")
    cases = proposal.cases
    taken = [arc.ends for arc in proposal.arcs] if arcs is None else list(arcs)
    rewired = with_arcs(add_columns(network or Network(), cases), cases.names, taken)
    others = [name for name in rewired if name not in cases]
    if predictor := proposal.predictor and proposal.predictor.with_arcs(taken):
        require_no_prior(prior)
        fitted = remember(with_fitted(rewired, predictor, job or Job()), cases.record)
    else:
        fitted = fit(
            rewired, cases, prior, proposal.seed, locked=others, shrink=prior is None, job=job
        ).network
    fitting = given_options(accept_proposal, locals())
    search = proposal.record and replace(proposal.record, fitting=fitting)
    return with_recipe(fitted, search=search, tables=None, clusters=None)
