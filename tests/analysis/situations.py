"""Small random networks with findings of every kind, and information by enumeration."""

import numpy as np

from tests.inference.enumeration import log_evidence, random_network


def random_situation(seed, count=6):
    """A network, a target that is still open, and possible findings and interventions."""
    random = np.random.default_rng(seed)
    while True:
        network = random_network(random, count)
        target, hard, soft, forced, other, *_ = random.permutation(list(network)).tolist()
        evidence = {hard: str(random.choice(network[hard].states))}
        for name, chance in ((soft, 0.7), (target, 0.2)):
            if random.random() < chance:
                evidence[name] = (3 * random.random(len(network[name].states))).tolist()
        if random.random() < 0.5:
            evidence[other] = network[other].states[0]
        do = {forced: network[forced].states[-1]} if random.random() < 0.4 else {}
        if len(network[target].states) > 1 and log_evidence(network, evidence, do) > -np.inf:
            return network, target, evidence, do


def mutual_information(joint):
    if not joint.any():
        return 0.0
    joint = joint / joint.sum()
    return sum(map(entropy, (joint.sum(axis=0), joint.sum(axis=1)))) - entropy(joint)


def entropy(chances):
    return -sum(chance * np.log2(chance) for chance in chances.ravel() if chance)
