"""Long decision processes, against backward induction on their matrices."""

import numpy as np
import pytest

import bneditor as bn
from bneditor.inference.decisions.expected_utility import Expectations
from bneditor.inference.decisions.solver import Solver

STATES, OPTIONS = ["a", "b", "c"], ["x", "y"]


class Process:
    """A seen state, which an action moves. Some moves are impossible."""

    def __init__(self, seed, steps, once=False):
        numbers = np.random.default_rng(seed)
        moves = numbers.dirichlet([0.4] * 3, (3, 2)) + np.eye(3)[:, None] * 9 * (seed % 2)
        moves[0, :, 2] = 0
        self.moves, self.steps = moves / moves.sum(axis=-1, keepdims=True), steps
        self.start, self.gains = np.array([0.6, 0.4, 0]), numbers.uniform(-9, 9, (3, 2))
        net = bn.add_decision(bn.Network(), "Act", OPTIONS)
        net = bn.add_temporal_arc(bn.add_node(net, "S", STATES, table=self.start), "S", "S")
        if once:
            net = bn.add_arc(bn.set_timing(net, "Act", "static"), "Act", "S")
        else:
            net = bn.add_temporal_arc(bn.add_arc(net, "S", "Act"), "Act", "S")
        net = bn.set_transition(net, "S", self.moves, parents=[("S", 1), ("Act", int(not once))])
        net = bn.add_utility(net, "Gain", ["S", "Act"], self.gains)
        self.net = bn.set_steps(bn.set_criterion(net, "", discount=0.02), steps)

    def worth(self, fixed, first=0):
        """By state at the step `first`, with the options that are `fixed` at some steps."""
        worth = np.zeros(3)
        for step in reversed(range(first, self.steps)):
            values = self.gains / 1.02**step + self.moves @ worth
            worth = values[:, fixed[step]] if step in fixed else values.max(axis=1)
        return worth


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fixed", [{}, {3: 1, 20: 0}, dict.fromkeys(range(2, 40), 1)])
def test_every_option_at_every_step(seed, fixed):
    process = Process(seed, 40)
    solution = bn.solve(process.net, {f"Act [{step}]": OPTIONS[fixed[step]] for step in fixed})
    assert solution.expected_utility == pytest.approx(process.start @ process.worth(fixed))
    assert sum(solution.utilities.values()) == pytest.approx(solution.expected_utility)
    for step, options in enumerate(solution.options.values()):
        right = [process.start @ process.worth(fixed | {step: option}) for option in (0, 1)]
        assert list(options.values()) == pytest.approx(right, rel=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_the_options_after_a_finding(seed):
    process = Process(seed, 30)
    solution = bn.solve(process.net, {"S [15]": "b"})
    assert list(solution.options) == [f"Act [{step}]" for step in range(15, 30)]
    past = sum(solution.utilities[f"Gain [{step}]"] for step in range(15))
    for step, options in enumerate(solution.options.values(), 15):
        right = [past + process.worth({step: option}, 15)[1] for option in (0, 1)]
        assert list(options.values()) == pytest.approx(right)


@pytest.mark.parametrize("seed", range(4))
def test_a_timeline_of_states_is_passed_by_the_best_policy(seed):
    process, seen = Process(seed, 12), [0, 1, 2, 1, 1, 0]
    solution = bn.solve(process.net, {"S": [STATES[state] for state in seen]})
    right = process.worth({}, 5)[seen[5]]
    for step, state in enumerate(seen[:5]):
        gains = process.gains[state] / 1.02**step
        right += gains[(gains + process.moves[state] @ process.worth({}, step + 1)).argmax()]
    assert solution.expected_utility == pytest.approx(right)
    assert solution.made == tuple(f"Act [{step}]" for step in range(5))


@pytest.mark.parametrize("seed", range(4))
def test_a_decision_that_is_made_once(seed):
    process = Process(seed, 30, once=True)
    options = bn.solve(process.net).options["Act"]
    for index, option in enumerate(OPTIONS):
        assert options[option] == pytest.approx(
            process.start @ process.worth(dict.fromkeys(range(30), index))
        )
        # Forward and backward, with a finding at step 20.
        power = [np.linalg.matrix_power(process.moves[:, index], n) for n in range(30)]
        before = [process.start @ power[step] * power[20 - step][:, 1] for step in range(20)]
        beliefs = [*(each / each.sum() for each in before), *(each[1] for each in power[:10])]
        right = np.array(beliefs) @ process.gains[:, index] / 1.02 ** np.arange(30)
        found = bn.solve(process.net, {"Act": option, "S [20]": "b"})
        assert list(found.utilities.values()) == pytest.approx(right.tolist())
        assert found.expected_utility == pytest.approx(right.sum())


@pytest.mark.parametrize(("once", "do"), [(True, {}), (False, {}), (False, {"Act": "x"})])
def test_the_work_grows_linearly(monkeypatch, once, do):
    calls = []
    for owner, name in ((Expectations, "table"), (Solver, "_decide")):
        old = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, old=old: calls.append(0) or old(*given))
    solution = bn.solve(Process(0, 100, once).net, do=do)
    assert len(solution.options) == (1 if once else 100) and solution.utilities
    assert len(calls) < 6 * 100
