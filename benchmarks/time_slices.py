"""Dynamic networks: time and memory by steps, and pyAgrum on the unrolled network.

python benchmarks/time_slices.py
"""

import statistics
import time
import tracemalloc
from functools import partial

import numpy as np
import pyagrum
from engine_contenders import PyAgrum

import bneditor

LENGTHS, PEER_LENGTHS = (1_000, 10_000, 100_000), (100, 1_000)
PATIENCE, MOST_ROUNDS = 1.0, 15


def coupled_chains(count, states):
    """Hidden chains, each with a sensor, and each swayed by its neighbour's last step."""
    network, chance = bneditor.Network(), np.random.default_rng(0)
    names = [f"s{state}" for state in range(states)]

    def rows(parents):
        return chance.dirichlet(np.ones(states), (states,) * parents)

    for chain in range(count):
        hidden = f"H{chain}"
        network = bneditor.add_node(network, hidden, names, table=rows(0))
        network = bneditor.add_node(network, f"O{chain}", names, [hidden], rows(1))
        for parent in range(max(chain - 1, 0), chain + 1):
            network = bneditor.add_temporal_arc(network, f"H{parent}", hidden)
        network = bneditor.set_transition(network, hidden, rows(min(chain, 1) + 1))
    return network


MODELS = {
    "1 chain of 4 states": coupled_chains(1, 4),
    "machine wear": bneditor.example("machine-wear"),
    "4 chains of 3 states": coupled_chains(4, 3),
}


def with_findings(network, steps):
    """On every node without a child in its slice or a later one."""
    chance, carried = np.random.default_rng(1), {arc[0] for arc in network.temporal_arcs}
    leaves = [n for n in network.nodes if not network.children[n.name] and n.name not in carried]
    findings = {node.name: chance.choice(node.states, steps).tolist() for node in leaves}
    return bneditor.set_sequence(network, findings, steps), findings


def median(work):
    """In milliseconds of processor time, which other work on the machine disturbs least."""
    times, result = [], None
    while sum(times) < PATIENCE and len(times) < MOST_ROUNDS:
        began, result = time.process_time(), work()
        times.append(time.process_time() - began)
    return 1000 * statistics.median(times), result


def beliefs(network, findings):
    return bneditor.TimeEngine(network).query(findings)


def path(network, findings):
    return bneditor.TimeEngine(network).most_probable(findings)


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def peer_answer(peer, findings):
    peer.start()
    return peer.answer(dict(findings))


def beside_peer(model, steps):
    network, findings = with_findings(model, steps)
    plain = bneditor.unroll(network)
    ours, course = median(partial(beliefs, network, findings))
    peer = PyAgrum("LazyPropagation", 1, plain)
    try:
        took, theirs = median(partial(peer_answer, peer, plain.findings))
    except pyagrum.GumException as error:
        return f"{ours:.2f} ms; pyAgrum fails with {type(error).__name__}"
    gap = np.abs(course.backward - np.concatenate(theirs).reshape(steps, -1)).max()
    return f"{ours:.2f} against {took:,.0f} ms ({took / ours:,.0f}x), apart by {gap:.0e}"


def main():
    for title, model in MODELS.items():
        path(*with_findings(model, 3))
        for steps in LENGTHS:
            question = with_findings(model, steps)
            both, best = (median(partial(work, *question))[0] for work in (beliefs, path))
            print(
                f"{title}, {steps:,} steps: filtered and smoothed {both:,.1f} ms in "
                f"{megabytes(partial(beliefs, *question)):.2f} MB, path {best:,.1f} ms",
                flush=True,
            )
        # On the widest model pyAgrum takes minutes over the longer one.
        for steps in PEER_LENGTHS[: 1 if len(model) > 4 else None]:
            print(f"{title}, {steps:,} steps: {beside_peer(model, steps)}", flush=True)


if __name__ == "__main__":
    main()
