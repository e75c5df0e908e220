"""One engine goes through random findings, interventions and edits: reuse is where errors hide."""

from contextlib import suppress

import numpy as np
import pytest

import bneditor
from bneditor.model.edits import drop_arc
from bneditor.model.rules.noisy_max import NoisyMax
from tests.inference import enumeration


class Questioning:
    def __init__(self, random):
        count, tiny = random.integers(2, 10), random.random() < 0.5
        self.network = enumeration.random_network(random, count, tiny)
        self.engine, self.evidence, self.do = bneditor.Engine(self.network), {}, {}

    def node(self, random):
        return self.network.nodes[random.integers(len(self.network))]

    def some_names(self, random, most):
        return random.permutation(list(self.network))[: random.integers(1, most + 1)].tolist()

    def possible(self, evidence=None):
        evidence = self.evidence if evidence is None else evidence
        return enumeration.log_evidence(self.network, evidence, self.do) > -np.inf

    def expected(self, names):
        return enumeration.posterior(self.network, names, self.evidence, self.do)

    def edit(self, network):
        self.network = network
        self.engine.update(network)

    def observe(self, random):
        node = self.node(random)
        self.evidence[node.name] = str(random.choice(node.states))

    def give_likelihood(self, random):
        node = self.node(random)
        weights = random.choice([0, 1, 1, 0.3, 0.8, 7, 1e-200, 1e200], len(node.states))
        self.evidence[node.name] = weights

    def retract(self, random):
        for name in self.some_names(random, 4):
            self.evidence.pop(name, None)
            self.do.pop(name, None)

    def intervene(self, random):
        node = self.node(random)
        self.do[node.name] = str(random.choice(node.states))

    def change_numbers(self, random):
        node, before = self.node(random), self.engine.compile()
        table = enumeration.random_table(random, node.table.shape)
        self.edit(bneditor.set_table(self.network, node.name, table))
        assert node.cpd.rule or self.engine.compile().has_tree_of(before)

    def make_noisy(self, random):
        node = self.node(random)
        *parents, size = node.table.shape
        effects = [enumeration.random_table(random, (count, size)).tolist() for count in parents]
        leak = enumeration.random_table(random, (size,)).tolist()
        rule = NoisyMax(effects, leak, tuple(random.permutation(size).tolist()))
        self.edit(bneditor.set_table(self.network, node.name, rule))

    def change_arc(self, random):
        parent, child = self.node(random), self.node(random)
        change = drop_arc if parent.name in child.parents else bneditor.add_arc
        with suppress(bneditor.ModelError):
            self.edit(change(self.network, parent.name, child.name))

    def ask_targets(self, random):
        if self.possible():
            names = self.some_names(random, 3)
            engine = bneditor.Engine(self.network) if random.random() < 0.5 else self.engine
            self.check(engine.query(self.evidence, self.do, names), names)

    def ask_joint(self, random):
        names = self.some_names(random, 4)
        if not self.possible():
            self.check_clash(lambda: self.engine.joint(names, self.evidence, self.do))
            return
        joint = self.engine.joint(names, self.evidence, self.do)
        np.testing.assert_allclose(joint, self.expected(names), atol=1e-10)

    def ask_most_probable(self, random):
        over = None if random.random() < 0.5 else self.some_names(random, 4)
        if not self.possible():
            self.check_clash(lambda: self.engine.most_probable(self.evidence, over, self.do))
            return
        best = self.engine.most_probable(self.evidence, over, self.do)
        assert list(best.states) == (over or list(self.network))
        joint = self.expected(list(best.states))
        cell = tuple(self.network[name].states.index(state) for name, state in best.states.items())
        assert best.probability == pytest.approx(joint.max()) == joint[cell]

    def beliefs_are_right(self):
        if self.possible():
            self.check(self.engine.query(self.evidence, self.do), list(self.network))
        else:
            self.check_clash(lambda: self.engine.query(self.evidence, self.do))

    def check(self, beliefs, names):
        assert list(beliefs) == names
        expected = enumeration.log_evidence(self.network, self.evidence, self.do)
        assert beliefs.log_evidence == pytest.approx(expected, abs=1e-9)
        joint = enumeration.log_joint(self.network, self.evidence, self.do)
        by_state = (np.moveaxis(joint, self.network.index[name], 0) for name in names)
        logs = np.concatenate([enumeration.log_sum(e.reshape(len(e), -1)) for e in by_state])
        found = np.concatenate([beliefs.vector(name) for name in names])
        np.testing.assert_allclose(found, np.exp(logs - expected), rtol=1e-9, atol=1e-300)
        assert list(found > 0) == list(logs > -np.inf)

    def check_clash(self, ask):
        with pytest.raises(bneditor.ImpossibleEvidence) as raised:
            ask()
        clash = {name: self.evidence[name] for name in raised.value.findings}
        assert not self.possible(clash)
        for spared in clash:
            assert self.possible({name: clash[name] for name in clash if name != spared})


STEPS = [
    *(Questioning.observe, Questioning.give_likelihood, Questioning.retract, Questioning.intervene),
    *(Questioning.change_numbers, Questioning.make_noisy, Questioning.change_arc),
    *(Questioning.ask_targets, Questioning.ask_joint, Questioning.ask_most_probable),
]


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_a_random_walk_of_questions_and_edits(first_seed):
    for seed in range(first_seed, first_seed + 30):
        random = np.random.default_rng(seed)
        walk = Questioning(random)
        walk.beliefs_are_right()
        # Each walk has its own mix, so that some pile up findings and others only edit.
        for step in random.choice(STEPS, 25, p=random.dirichlet(np.ones(len(STEPS)))):
            step(walk, random)
            walk.beliefs_are_right()
