"""Scenarios, influence, intervals, versions and reports. docs/performance.md has the method.

python benchmarks/scenarios.py [NETWORK...]
"""

import random
import statistics
import sys
from functools import partial

import numpy as np
from analyses import TARGETS
from engine import NETWORKS, sampled_case, timed
from engine_contenders import PEERS
from frozendict import frozendict

import bneditor
from bneditor.model.graph import with_ancestors

SCENARIOS, FINDINGS, CASES, DRAWS, PATIENCE, MOST_ROUNDS = 8, 8, 50, 100, 1.0, 15


class Peer:
    """Each job gives a few of its numbers, to be checked against ours."""

    def __init__(self, make, network):
        self.peer, self.network = make(network), network

    def scenarios(self, scenarios):
        self.peer.start()
        return [self.peer.answer(dict(each.findings))[0][0] for each in scenarios]

    def information(self, evidence):
        peer = self.peer
        peer.start()
        peer.answer(evidence)
        return [
            max(self.bits(arc) for arc in self.network.arcs() if evidence.keys().isdisjoint(arc))
        ]

    def bits(self, arc):
        joint = self.peer.engine.jointPosterior({self.peer.ids[name] for name in arc}).toarray()
        apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return (joint[joint > 0] * np.log2(joint[joint > 0] / apart[joint > 0])).sum()

    def intervals(self, evidence, target):
        peer, chance, beliefs = self.peer, np.random.default_rng(0), []
        bearing = with_ancestors(self.network, [target, *evidence])
        for _ in range(DRAWS):
            for name in bearing:
                drawn = chance.standard_gamma(CASES * self.network[name].table)
                drawn /= drawn.sum(axis=-1, keepdims=True)
                peer.network.cpt(peer.ids[name]).fillWith(drawn.ravel().tolist())
            peer.start()
            peer.engine.setTargets({peer.ids[target]})
            peer.engine.setEvidence({name: peer.states[name][evidence[name]] for name in evidence})
            beliefs.append(peer.engine.posterior(peer.ids[target]).tolist())
        np.quantile(beliefs, [0.05, 0.95], axis=0)
        return []


class Ours:
    def __init__(self, network):
        self.network = network

    def scenarios(self, scenarios):
        found, first = bneditor.compare_scenarios(self.network, scenarios), self.network.nodes[0]
        return [each.vector(first.name)[0] for each in found.beliefs.values()]

    def information(self, evidence):
        return [max(bneditor.arc_information(self.network, evidence).values())]

    def intervals(self, evidence, target):
        bneditor.credible_intervals(
            self.network, evidence, {}, [target], otherwise=CASES, draws=DRAWS
        )
        return []


def median(work):
    """The first run is dropped, unless it is long."""
    first, answer = timed(work)
    times = [first] if first > 3 * PATIENCE else []
    while sum(times) < PATIENCE and len(times) < MOST_ROUNDS:
        times.append(timed(work)[0])
    return statistics.median(times), answer


def some_findings(network, target, chance):
    case = sampled_case(network, chance)
    leaves = [name for name in network if not network.children[name] and name != target]
    return {name: case[name] for name in chance.sample(leaves, FINDINGS)}


def against_pyagrum(network, job, *arguments):
    ours, answer = median(partial(getattr(Ours(network), job), *arguments))
    theirs = []
    for name in ("pyAgrum Lazy, 1", "pyAgrum Lazy, 2"):
        seconds, check = median(partial(getattr(Peer(PEERS[name], network), job), *arguments))
        np.testing.assert_allclose(answer, check, atol=1e-6)
        theirs.append(seconds)
    return f"{ours * 1e3:,.1f} | {min(theirs) * 1e3:,.1f} | {min(theirs) / ours:.1f}x"


def measure(name):
    network, target = bneditor.load(NETWORKS / f"{name}.bif.gz"), TARGETS[name]
    chance = random.Random(1)
    sets = [some_findings(network, target, chance) for _ in range(SCENARIOS)]
    scenarios = [bneditor.Scenario(str(place), frozendict(each)) for place, each in enumerate(sets)]
    evidence = sets[0]
    beliefs = bneditor.Engine(network).query(evidence, targets=[target])[target]
    state = max(beliefs, key=beliefs.get)
    edited = bneditor.reset_rows(network, target)
    for job, *arguments in (
        ("scenarios", scenarios),
        ("information", evidence),
        ("intervals", evidence, target),
    ):
        print(f"| {name} | {job} | {against_pyagrum(network, job, *arguments)} |", flush=True)
    for job, work in {
        "average shift": partial(bneditor.arc_strengths, network),
        "rows to refine": partial(
            bneditor.rows_to_refine, network, target, state, evidence, otherwise=CASES
        ),
        "versions": partial(bneditor.compare_versions, network, edited),
        "HTML report": partial(bneditor.report_html, network),
    }.items():
        print(f"| {name} | {job} | {median(work)[0] * 1e3:,.1f} | | |", flush=True)


if __name__ == "__main__":
    print("| Network | Job | bneditor, ms | pyAgrum, ms | Ratio |\n|---|---|---|---|---|")
    for network_name in sys.argv[1:] or TARGETS:
        measure(network_name)
