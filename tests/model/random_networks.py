"""Small random networks, and their distributions by enumeration."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

import bneditor


@st.composite
def networks(draw, names=None, states=None, fewest_states=1):
    """Sound, with zeros and a few rounded rows. Nodes and parents come in any order."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.integers(3, 6))
    labels = list("ABCDEF") if names is None else draw(_distinct(names, count))
    network = bneditor.Network()
    for name in labels[:count]:
        size = int(rng.integers(fewest_states, 4))
        own = [f"s{n}" for n in range(size)] if states is None else draw(_distinct(states, size))
        parents = [list(network)[n] for n in rng.permutation(len(network)) if rng.random() < 0.6]
        table = rng.random([*(len(network[parent].states) for parent in parents), size])
        table[(table < 0.25) & (table < table.max(axis=-1, keepdims=True))] = 0
        table *= rng.choice([1, 1, 1, 0.99995]) / table.sum(axis=-1, keepdims=True)
        network = bneditor.add_node(network, name, own, parents, table)
    return bneditor.Network(tuple(network.nodes[n] for n in rng.permutation(count)))


def _distinct(texts, count):
    return st.lists(texts, min_size=count, max_size=count, unique=True)


def joint(network, names):
    """The distribution of `names`, summed over every combination of all states."""
    order = list(network)
    result = np.zeros([len(network[name].states) for name in names])
    for combination in product(*(range(len(network[name].states)) for name in order)):
        state, chance = dict(zip(order, combination, strict=True)), 1.0
        for node in network.nodes:
            row = node.table[tuple(state[parent] for parent in node.parents)].tolist()
            chance *= row[state[node.name]] / sum(row)
        result[tuple(state[name] for name in names)] += chance
    return result


def assert_close(actual, expected, tolerance=1e-12):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def chain(count, table=((0.9, 0.1), (0.2, 0.8))):
    """A → B → C → ..., with the states yes and no."""
    network = bneditor.add_node(bneditor.Network(), "A", table=[0.3, 0.7])
    for parent, name in zip("ABCDEFG", "BCDEFGH"[: count - 1], strict=False):
        network = bneditor.add_node(network, name, parents=[parent], table=table)
    return network
