"""The reference that the engine is held to: the whole joint distribution, in logs."""

from functools import lru_cache

import numpy as np

import bneditor


def log_joint(network, evidence=(), do=()):
    """With an axis for each node, and not normalised."""

    def frozen(entered):
        return tuple((n, f if isinstance(f, str) else tuple(f)) for n, f in dict(entered).items())

    return _log_joint(_Same(network), frozen(evidence), frozen(do)).copy()


class _Same:
    """A key that equals only that of the very same object."""

    def __init__(self, value):
        self.value = value

    def __hash__(self):
        return id(self.value)

    def __eq__(self, other):
        return self.value is other.value


@lru_cache(maxsize=2)
def _log_joint(same, evidence, do):
    network = same.value
    names, evidence, do = list(network), dict(evidence), dict(do)
    total = np.zeros([len(node.states) for node in network.nodes])

    def multiply(table, family):
        places = [names.index(name) for name in family]
        shape = [size if axis in places else 1 for axis, size in enumerate(total.shape)]
        with np.errstate(divide="ignore"):
            total[...] += np.log(table).transpose(np.argsort(places)).reshape(shape)

    def weights(node, finding):
        if isinstance(finding, str):
            return np.array([float(state == finding) for state in node.states])
        return np.array(finding, float)

    for name, node in network.items():
        if name in do:
            multiply(weights(node, do[name]), [name])
        else:
            multiply(node.table / node.table.sum(axis=-1, keepdims=True), [*node.parents, name])
        if name in evidence:
            multiply(weights(node, evidence[name]), [name])
    return total


def joint_weights(network, evidence=(), do=()):
    return np.exp(log_joint(network, evidence, do))


def log_evidence(network, evidence=(), do=()):
    return log_sum(log_joint(network, evidence, do).ravel())


def log_sum(logs):
    """Along the last axis."""
    peaks = np.maximum(logs.max(axis=-1, keepdims=True), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(logs - peaks).sum(axis=-1)) + peaks[..., 0]


def posterior(network, wanted, evidence=(), do=()):
    joint = log_joint(network, evidence, do)
    joint = np.exp(joint - log_sum(joint.ravel()))
    return np.einsum(joint, range(joint.ndim), [list(network).index(name) for name in wanted])


def random_table(random, shape, tiny=False):
    table = random.random(shape)
    minor = table < table.max(axis=-1, keepdims=True)
    table[minor & (random.random(shape) < 0.35)] = 0
    if tiny:
        table[minor & (random.random(shape) < 0.3)] *= 1e-160
    return table / table.sum(axis=-1, keepdims=True)


def random_network(random, count, tiny=False):
    network = bneditor.Network()
    for number in range(count):
        states = [f"s{state}" for state in range(random.choice([1, 2, 2, 3, 3, 4]))]
        parents = random.permutation(list(network))[: random.integers(0, 5)].tolist()
        shape = [*(len(network[parent].states) for parent in parents), len(states)]
        table = random_table(random, shape, tiny)
        network = bneditor.add_node(network, f"n{number}", states, parents, table)
    return bneditor.Network(tuple(network.nodes[place] for place in random.permutation(count)))
