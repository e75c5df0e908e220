"""Tables and utilities that depend on the step, against sums that are worked out by hand."""

import numpy as np
import pytest

import bneditor as bn


def ageing(formula="Bernoulli(0.1 * step)", steps=6):
    net = bn.set_formula(bn.add_node(bn.Network(), "Ill"), "Ill", formula)
    return bn.set_steps(net, steps)


def dying():
    net = bn.add_node(bn.Network(), "Dead", table=[0, 1])
    net = bn.set_constant(bn.add_temporal_arc(net, "Dead", "Dead"), "Rate", 0.05)
    net = bn.set_formula(net, "Dead", 'If([Dead (t-1)] == "yes", 1, Bernoulli(Rate * Step))')
    return bn.set_steps(net, 8)


DEAD = 1 - np.cumprod(1 - 0.05 * np.arange(8))


def test_the_hiv_example_has_the_published_figures():
    amounts = bn.solve(bn.example("hiv")).options_by_criterion("Therapy")
    (cost, years), (more_cost, more_years) = (each.values() for each in amounts.values())
    assert [cost, more_cost] == pytest.approx([44_663.45, 50_601.65], abs=0.005)
    assert [years, more_years] == pytest.approx([7.9912, 8.9374], abs=0.00005)
    assert (more_cost - cost) / (more_years - years) == pytest.approx(6_275.96, abs=0.005)


def test_a_formula_that_names_the_step_makes_a_network_dynamic():
    engine = bn.Engine(ageing())
    assert engine.over_time().smoothed("Ill")[:, 0] == pytest.approx(0.1 * np.arange(6))
    assert engine.query(targets=["Ill [4]"])["Ill [4]"]["yes"] == pytest.approx(0.4)


def test_a_later_table_can_name_the_step():
    engine = bn.Engine(dying())
    assert engine.over_time().smoothed("Dead")[:, 0] == pytest.approx(DEAD)
    alive = engine.over_time({"Dead [2]": "no"}).filtered("Dead")[:, 0]
    assert alive[3] == pytest.approx(0.15)


def test_a_quantity_can_name_the_step():
    net = bn.set_steps(bn.add_quantity(bn.Network(), "Level", "Normal(2 * step, 1)"), 4)
    assert bn.Engine(net).query(targets=["Level [3]"])["Level [3]"].mean == pytest.approx(6)


def test_the_step_survives_saving_and_other_programs_see_the_right_table(tmp_path):
    bn.save(dying(), path := tmp_path / "dying.bif")
    assert bn.load(path) == dying() and not bn.load(path).source.notices
    assert "(no) 0.05, 0.95;" in path.read_text()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["xdsl", "net", "dne"])
def test_other_formats_get_the_same_answers(tmp_path, suffix):
    net = bn.add_utility(dying(), "Alive", ["Dead"], [0, 1], counted="from step 1")
    net = bn.set_criterion(net, "", discount=0.1)
    bn.save(net, path := tmp_path / f"dying.{suffix}")
    worth = ((1 - DEAD) / 1.1 ** np.arange(8))[1:].sum()
    assert bn.solve(bn.load(path)).expected_utility == pytest.approx(worth)


@pytest.mark.parametrize(
    ("counted", "shares"),
    [
        ("every step", [1] * 8),
        ("from step 1", [0] + [1] * 7),
        ("all but the last step", [1] * 7 + [0]),
        ("half at both ends", [0.5, *[1] * 6, 0.5]),
    ],
)
def test_utilities_are_counted_and_discounted(counted, shares):
    net = bn.add_utility(dying(), "Alive", ["Dead"], [0, 1], counted=counted)
    for name, timing in (("Start", "static"), ("End", "last step")):
        net = bn.set_timing(bn.add_utility(net, name, [], [100], counted=counted), name, timing)
    engine = bn.Engine(net)
    for rate in (0, 0.25):
        engine.update(bn.set_criterion(net, "", discount=rate))
        worth = (1 - DEAD) * shares @ (1 + rate) ** -np.arange(8.0) + 100 + 100 / (1 + rate) ** 7
        assert engine.solve().expected_utility == pytest.approx(worth)
        assert bn.solve(bn.unroll(engine.network)).expected_utility == pytest.approx(worth)


def test_the_checker_finds_the_step_at_which_a_formula_fails():
    assert not bn.check(ageing())
    (problem,) = bn.check(ageing(steps=15))
    assert "has no value at step 11" in problem.message


def test_a_node_or_a_constant_named_step_is_not_the_step():
    net = bn.add_node(bn.add_node(bn.Network(), "Ill"), "Step", ["0", "1"])
    with pytest.raises(bn.ModelError, match="Draw an arc"):
        bn.set_formula(net, "Ill", "step > 0")
    assert not bn.set_formula(net, "Ill", "step > 0", add_arcs=True).is_dynamic
    net = bn.set_constant(bn.add_node(bn.Network(), "Ill"), "step", 3)
    assert not bn.set_formula(net, "Ill", "step > 0").is_dynamic


def test_nothing_takes_one_steps_table_for_that_of_all():
    net = bn.add_node(ageing(), "Sign", parents=["Ill"], table=[[0.9, 0.1], [0.2, 0.8]])
    for edit in (lambda: bn.absorb_node(net, "Ill"), lambda: bn.reverse_arc(net, "Ill", "Sign")):
        with pytest.raises(bn.ModelError, match="depends on the step"):
            edit()
    found = bn.parameter_sensitivity(bn.show_step(net, 4), "Sign", "yes")
    assert found.belief == pytest.approx(0.4 * 0.9 + 0.6 * 0.2)
    assert {row.nodes[0] for table in found.result().tables for row in table.rows} == {"Sign"}


def test_a_formula_that_adds_arcs_can_be_for_a_later_table():
    net = bn.add_node(dying(), "Old", table=[1, 0])
    net = bn.set_formula(net, "Dead", "Bernoulli(0.1 * step * Old)", add_arcs=True, step=1)
    assert bn.Engine(net).over_time().smoothed("Dead")[:, 0] == pytest.approx(0.1 * np.arange(8))
    assert net["Dead"].cpd.rule is None
