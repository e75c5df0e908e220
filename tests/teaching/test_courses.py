"""The lessons on EM, causes and decisions, against enumeration and published figures."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import bneditor as bn
from bneditor.model.criteria import Criterion
from bneditor.teaching.notation import plain_text
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Arithmetic
from bneditor.teaching.tables import worked_out
from tests.diagrams import umbrella, wildcatter


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def numbers(table):
    return np.array([[number(cell) for cell in row[table.labels :]] for row in table.rows])


def checked(network, lesson, **choices):
    """The steps by title, once each sum on show has been redone from the numbers on show."""
    steps = list(bn.timeline(network, lesson=lesson, **choices))
    for step in steps:
        assert "nan" not in " ".join([step.sentence, *map(str, step.tables)]).split()
        for table in step.tables:
            for (row, column), made in table.sources.items():
                cells = [step.tables[t].rows[r][c] for t, r, c in made]
                if isinstance(made, Arithmetic) and "<1e-06" not in [
                    *cells,
                    table.rows[row][column],
                ]:
                    size = max(abs(number(cell)) for cell in cells)
                    assert float(worked_out(step.tables, made)) == pytest.approx(
                        number(table.rows[row][column]), rel=3e-4, abs=size * 1e-4
                    )
        if isinstance(asked := step.question, NumberQuestion):
            assert any("?" in row for table in asked.tables for row in table.rows)
            assert asked.mark(f"{asked.value:.6g}").right
    return {step.title: step for step in steps}


def offered(network):
    return {lesson.name for lesson in bn.timeline(network).lessons}


def random_network(seed, size=6):
    random, network = np.random.default_rng(seed), bn.Network()
    for index in range(size):
        parents = [name for name in network if random.random() < 0.55][:3]
        states = ["a", "b", "c"][: random.integers(2, 4)]
        shape = [len(network[name].states) for name in parents]
        table = random.dirichlet(np.ones(len(states)), shape)
        network = bn.add_node(network, f"N{index}", states, parents, table)
    return network


def joint(network, without=""):
    operands = []
    for node in network.nodes:
        table = np.ones_like(node.table) if node.name == without else node.table
        axes = [network.index[name] for name in (*node.parents, node.name)]
        operands += table, axes
    return np.einsum(*operands, range(len(network)))


def test_em_on_the_sprinkler_is_em_by_hand():
    steps = checked(bn.example("sprinkler"), "em")
    counts = np.zeros((2, 2))
    for _, _, sprinkler, rain, n in steps["Hide Cloudy"].tables[0].rows:
        counts[int(sprinkler == "off"), int(rain == "no")] = number(n)
    (prior,), first, second = map(numbers, steps["Start from a guess"].tables)
    curve = steps["The log-likelihood climbs"].plots[0].curves[0].ys
    for iteration, shown in enumerate(curve):
        both = np.einsum("c,cs,cr->csr", prior, first, second)
        assert shown == pytest.approx((counts * np.log(both.sum(axis=0))).sum())
        expected = both / both.sum(axis=0) * counts
        if not iteration:
            table = steps["Expected counts for Rain"].tables[1]
            assert numbers(table) == pytest.approx(expected.sum(axis=1), rel=1e-4)
        totals = expected.sum(axis=(1, 2))
        prior, first, second = totals / 1000, *(expected.sum(a) / totals[:, None] for a in (2, 1))
    assert curve[-1] == pytest.approx((counts * np.log(counts / 1000)).sum(), abs=0.01)
    true = (counts * np.log([[0.09, 0.21], [0.41, 0.29]])).sum()
    assert numbers(steps["A good fit need not be your tables"].tables[-1])[0] == pytest.approx(
        [curve[-1], true, curve[-1] - true], abs=0.011
    )


@pytest.mark.parametrize("seed", range(3))
def test_em_climbs_whichever_node_is_hidden(seed):
    network = random_network(seed)
    hidden = [name for name in network if network.children[name]][seed]
    steps = checked(network, "em", query=hidden, seed=seed)
    assert not steps[f"Hide {hidden}"].warning
    assert np.diff(steps["The log-likelihood climbs"].plots[0].curves[0].ys).min() > -1e-9


def test_em_hides_what_is_unmeasured_and_says_why_not_a_leaf():
    network = bn.example("sprinkler")
    network = network.replacing([network["Rain"].updated(unmeasured=True)])
    first = bn.timeline(network, lesson="em", query="Wet grass")[0]
    assert first.title == "Hide Rain" and first.warning.startswith("Wet grass can’t")


def test_simpsons_paradox_has_charigs_figures():
    steps = checked(bn.set_finding(bn.example("simpson"), "Stone", "small"), "causes")
    rates = np.array([[81 / 87, 234 / 270], [192 / 263, 55 / 80]])
    assert numbers(steps["Simpson’s paradox"].tables[0]) == pytest.approx(rates, abs=1e-5)
    assert "stratum “open” has the higher" in steps["Simpson’s paradox"].sentence
    assert "reversed" in steps["Both answers"].sentence and "≠" in steps["Both answers"].formula
    adjusted = [357 / 700, 343 / 700] @ rates
    shown = numbers(steps["The engine’s answer"].tables[0])[:2].T
    assert shown == pytest.approx(np.array([[273 / 350, 289 / 350], adjusted, adjusted]), abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_adjusting_gives_the_truncated_product(seed):
    network = random_network(seed)
    for cause, effect in ("N3", "N5"), ("N4", "N5"), ("N4", "N1"):
        *_, last = checked(network, "causes", cause=cause, query=effect).values()
        axes, table = [network.index[cause], network.index[effect]], last.tables[0]
        seen, done = (np.einsum(joint(network, n), range(6), axes) for n in ("", cause))
        state = network[effect].states.index(table.title[-1])
        for label, *cells in table.rows[:2]:
            x = network[cause].states.index(label)
            wanted = [each[x, state] / each[x].sum() for each in (seen, done, done)]
            assert [*map(number, cells)] == pytest.approx(wanted[: len(cells)], rel=1e-4)


def test_it_says_where_adjusting_is_needless_or_impossible():
    network = bn.example("simpson")
    assert "No back door is open" in checked(network, "causes", cause="Stone")
    hidden = network.replacing([network["Stone"].updated(unmeasured=True)])
    assert {"No adjustment set", "Adjusting can’t be shown"} <= set(checked(hidden, "causes"))
    always = bn.set_table(network, "Treatment", [[0.5, 0.5], [1, 0]])
    sentence = checked(always, "causes")["Adjusting can’t be shown"].sentence
    assert sentence.startswith("Treatment = keyhole never occurs with Stone = large")


def answer(network):
    *_, last = checked(network, "decisions").values()
    *_, worked, engine = numbers(last.tables[0])[0]
    assert worked == engine
    return worked


def test_decisions_end_on_the_published_values():
    doors = bn.example("three-doors-decision")
    assert answer(doors) == 666.67
    assert answer(bn.set_finding(doors, "Keep or change", "Keep")) == 333.33
    assert answer(wildcatter()) == 22.5
    assert answer(bn.set_finding(wildcatter(), "Result", "closed")) == 77.5
    assert answer(bn.set_finding(wildcatter(), "Oil", "wet")) == 50
    assert not bn.timeline(doors, lesson="decisions").note


@pytest.mark.parametrize("seed", range(3))
def test_weights_and_criteria_count_as_in_the_best_of_all_policies(seed):
    random, network = np.random.default_rng(seed), wildcatter()
    cost, reward = random.uniform(0, 9, 2), random.normal(0, 90, (2, 3))
    network = bn.set_table(bn.set_table(network, "Cost", cost), "Reward", reward.ravel())
    network = replace(network, criteria=(Criterion("Money", more_is_better=False, worth=2),))
    network = network.replacing(
        [network["Cost"].updated(criterion="Money"), network["Reward"].updated(weight=0.5)]
    )
    chances = network["Oil"].table[:, None] * network["Result"].table
    best = max(
        (chances[test] * 0.5 * reward[list(drill)].T).sum() - 2 * cost[test]
        for test, *drill in product(range(2), repeat=4)
    )
    assert math.isclose(answer(network), best, rel_tol=1e-4)
    formula = plain_text(bn.timeline(network, lesson="decisions")[0].formula)
    assert "(−2) · Cost" in formula and "0.5 · Reward" in formula


def test_only_what_can_be_shown_is_offered():
    assert offered(umbrella()) >= {"decisions"} and not offered(umbrella()) & {"em", "causes"}
    assert not offered(bn.example("hiv")) & {"decisions", "em", "causes"}
    assert "decisions" not in offered(bn.set_risk_attitude(umbrella(), 50))
    forgetful = bn.add_decision(bn.add_node(bn.Network(), "Seen"), "First", sees=["Seen"])
    forgetful = bn.add_decision(forgetful, "Second", sees=["First"])
    forgetful = bn.add_utility(forgetful, "Match", ["Seen", "Second"], [1, 0, 0, 1])
    assert "decisions" in offered(forgetful)
    limited = forgetful.replacing([forgetful["Second"].updated(remembers=False)])
    assert "decisions" not in offered(limited)
