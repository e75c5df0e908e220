"""Random diagrams, and their answers by trying every policy on the full joint table."""

import itertools
import math
import random

import numpy as np

import bneditor as bn


def random_diagram(seed, most_policies=600):
    """Its decisions are ordered, but most of what a later one knows is only remembered."""
    chance = random.Random(seed)
    while True:
        net, decisions = bn.Network(), []
        for number in range(chance.randint(3, 7)):
            name, states = f"n{number}", "abc"[: chance.choice([1, 2, 2, 2, 2, 3])]
            parents = chance.sample(list(net), min(len(net), chance.randint(0, 2)))
            if len(decisions) < 3 and chance.random() < 0.35:
                if decisions and decisions[-1] not in _ancestors(net, parents):
                    parents = [*parents[:1], decisions[-1]]
                net = bn.add_decision(net, name, "abc"[: max(len(states), 2)], parents)
                decisions.append(name)
            else:
                net = bn.add_node(net, name, states, parents, _rows(chance, net, parents, states))
        names = list(net)
        for number in range(chance.randint(1, 3)):
            parents = chance.sample(names, chance.randint(0, 3))
            values = [chance.randint(-20, 20) for _ in range(_cases(net, parents))]
            net = bn.add_utility(net, f"u{number}", parents, values, chance.choice([1, 1, 0.5, -2]))
        count = math.prod(len(net[d].states) ** _cases(net, known(net, d)) for d in decisions)
        if decisions and count <= most_policies:
            return net


def random_limited_diagram(seed, most_policies=150):
    """Most of its decisions see only their parents, and they need have no order."""
    chance = random.Random(seed)
    while True:
        net = bn.Network()
        for number in range(chance.randint(4, 7)):
            name, states = f"n{number}", "abc"[: chance.choice([2, 2, 2, 3])]
            parents = chance.sample(list(net), min(len(net), chance.randint(0, 2)))
            if chance.random() < 0.45:
                remembers = chance.random() < 0.2 and not any(
                    net[d].remembers for d in net.decisions
                )
                net = bn.add_decision(net, name, states, parents, remembers=remembers)
            else:
                net = bn.add_node(net, name, states, parents, _rows(chance, net, parents, states))
        names, decisions = list(net), net.decisions
        for number in range(chance.randint(2, 3)):
            parents = chance.sample(names, chance.randint(1, 3))
            values = [chance.randint(-20, 20) for _ in range(_cases(net, parents))]
            net = bn.add_utility(net, f"u{number}", parents, values)
        count = math.prod(len(net[d].states) ** _cases(net, known(net, d)) for d in decisions)
        if 1 < len(decisions) < len(names) and count <= most_policies:
            return net


def random_entries(net, seed):
    chance, evidence, do = random.Random(seed), {}, {}
    for node in net.nodes:
        if node.name in net.utilities or chance.random() > 0.25:
            continue
        state = chance.choice(node.states)
        if node.name in net.decisions:
            others = [float(each != state) for each in node.states]
            evidence[node.name] = chance.choice([state, others])
        elif follows_a_decision(net, node.name) or chance.random() < 0.2:
            do[node.name] = state
        else:
            evidence[node.name] = chance.choice([state, [chance.random() for _ in node.states]])
    return evidence, do


def _rows(chance, net, parents, states):
    shape = _cases(net, parents), len(states)
    rows = np.array([chance.choice([0, 1, 2, 5, 9]) for _ in range(math.prod(shape))], float)
    rows = rows.reshape(shape)
    rows[rows.sum(axis=1) == 0, 0] = 1
    return rows / rows.sum(axis=1, keepdims=True)


def _cases(net, names):
    return math.prod(len(net[name].states) for name in names)


def _ancestors(net, names):
    return {*names, *(each for name in names for each in _ancestors(net, net[name].parents))}


def follows_a_decision(net, name):
    return bool(_ancestors(net, [name]) & set(net.decisions))


def known(net, decision):
    if not net[decision].remembers:
        return sorted(net[decision].parents)
    earlier = _ancestors(net, [decision]) & set(net.decisions)
    return sorted({*earlier, *(p for each in earlier for p in net[each].parents)} - {decision})


class Enumeration:
    def __init__(self, net, evidence=None, do=None):
        self.net = net
        self.names = [name for name in net if name not in net.utilities]
        self.shape = [len(net[name].states) for name in self.names]
        self.grid = np.indices(self.shape)
        self.weights, self.total, self.fixed = np.ones(self.shape), np.zeros(self.shape), {}
        entered = {**(evidence or {}), **(do or {})}
        for node in net.nodes:
            if node.name in net.utilities:
                self.total += net.weight_of(node.name) * self.spread(
                    node.parents, node.table[..., 0]
                )
            elif node.name not in net.decisions and node.name not in (do or {}):
                self.weights *= self.spread([*node.parents, node.name], node.table)
        for name, given in entered.items():
            states = net[name].states
            kept = np.array([s == given for s in states] if isinstance(given, str) else given)
            if name in net.decisions:
                self.fixed[name] = np.flatnonzero(kept)
            else:
                self.weights *= self.spread([name], kept)

    def spread(self, names, table):
        return np.asarray(table)[tuple(self.grid[self.names.index(name)] for name in names)]

    def best(self, given=()):
        """The highest expected utility of all policies, with some decisions' `given`."""
        joints = (math.prod(rules, start=self.weights) for rules in self._policies(given))
        return max((joint * self.total).sum() / joint.sum() for joint in joints)

    def under(self, policies):
        """The joint distribution when each decision follows its policy."""
        joint = self.weights.copy()
        for name, policy in policies.items():
            joint *= self._acting(name, policy.parents, policy.choices)
        return joint / joint.sum()

    def _acting(self, name, parents, choices):
        return self.spread(parents, choices) == self.grid[self.names.index(name)]

    def _policies(self, given):
        rules = []
        for name in self.net.decisions:
            if name in given:
                rules.append([self._acting(name, given[name].parents, given[name].choices)])
                continue
            seen = known(self.net, name)
            shape = [len(self.net[each].states) for each in seen]
            options = self.fixed.get(name, range(len(self.net[name].states)))
            every = itertools.product(options, repeat=math.prod(shape))
            rules.append([self._acting(name, seen, np.reshape(each, shape)) for each in every])
        return itertools.product(*rules)
