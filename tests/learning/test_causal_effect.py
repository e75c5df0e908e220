"""Effects estimated from cases, against known effects and published figures."""

import json

import numpy as np
import pandas as pd
import pytest

import bneditor as bn
from bneditor.cli import main
from bneditor.drawing.card_contents import CardContents

BACK = "{A B} -> {X Y} X -> Y"
FRONT = "X -> M -> Y X <-> Y"


def dag(text):
    return bn.loads(f"dag {{ {text} }}")


def expit(x):
    return 1 / (1 + np.exp(-x))


def estimate(text, cases, **options):
    network = dag(text) if isinstance(text, str) else text
    return bn.causal_effect(network, pd.DataFrame(cases), "X", "Y", **{"resamples": 20} | options)


def curved(seed, count=3000):
    """The effect is 2 + A², which averages 3. Both X and Y bend with A, and interact with B."""
    dice = np.random.default_rng(seed)
    a, b, noise = dice.normal(size=(3, count))
    x = 1 * (dice.random(count) < expit(0.7 * np.minimum(a**2, 3) - 0.6 + 0.5 * a * b))
    return {"A": a, "B": b, "X": x, "Y": x * (2 + a**2) + 2 * a**2 + 2 * a * b + noise}


def smoking(shared, name, effect):
    path = shared / "files" / "data" / name
    others = " ".join(n for n in bn.read_cases(path).names if n not in ("qsmk", effect))
    return dag(f"{{{others}}} -> {{qsmk {effect}}} qsmk -> {effect}"), path


def test_quitting_smoking_adds_weight_and_leaves_death_alone(shared):
    net, path = smoking(shared, "nhefs_weight.csv", "wt82_71")
    gain = bn.causal_effect(net, path, "qsmk", "wt82_71", resamples=200)
    assert (gain.difference, *gain.interval) == pytest.approx((3.4, 2.5, 4.4), abs=0.25)
    assert gain.unadjusted == pytest.approx(2.54, abs=0.01)
    net, path = smoking(shared, "nhefs_death.csv", "death")
    death = bn.causal_effect(net, path, "qsmk", "death", resamples=20)
    assert abs(death.difference) < 0.015 < 0.05 < death.unadjusted
    assert death.ratio_interval[0] < 1 < death.ratio_interval[1]


def test_bends_and_interactions_are_adjusted_for_even_in_a_network_of_intervals():
    cases = curved(0)
    found = estimate(BACK, cases)
    assert found.difference == pytest.approx(3, abs=0.2) and found.unadjusted > 4.5
    cut = bn.add_columns(bn.Network(), pd.DataFrame(cases))
    for parent, child in dag(BACK).arcs():
        cut = bn.add_arc(cut, parent, child)
    assert cut["A"].variable.bounds and not cut["A"].variable.is_quantity
    assert estimate(cut, cases).interval == pytest.approx(found.interval)
    assert estimate(BACK, cases, seed=1).interval != found.interval


def test_counted_rows_give_the_standardised_risks():
    # Kidney stones (Charig and others, 1986): treatment X is better, though it looks worse.
    rows = [("small", "yes", 81, 6), ("large", "yes", 192, 71)]
    rows += [("small", "no", 234, 36), ("large", "no", 55, 25)]
    table = [
        (a, x, y, n) for a, x, *counts in rows for y, n in zip(("yes", "no"), counts, strict=True)
    ]
    cases = pd.DataFrame(table, columns=["A", "X", "Y", "n"])
    found = estimate("A -> {X Y} X -> Y", cases, counts="n")
    risks = (357 * 234 / 270 + 343 * 55 / 80) / 700, (357 * 81 / 87 + 343 * 192 / 263) / 700
    assert found.means == pytest.approx(risks, abs=1e-3)
    assert found.ratio == pytest.approx(risks[1] / risks[0], abs=2e-3)
    assert (found.low, found.high, found.state, found.cases) == ("no", "yes", "yes", 700)
    assert found.unadjusted < 0


def test_the_front_door_sees_past_a_hidden_confounder():
    dice = np.random.default_rng(0)
    u, noise, more = dice.normal(size=(3, 6000))
    x = 1 * (dice.random(6000) < expit(1.5 * u))
    m = x + noise
    found = estimate(FRONT, {"X": x, "M": m, "Y": m**2 + m + 3 * u + more})
    assert found.difference == pytest.approx(2, abs=0.25) and found.unadjusted > 4
    dose = u + more
    m = 2 * dose + noise
    slope = estimate(FRONT, {"X": dose, "M": m, "Y": 0.5 * m + 3 * u})
    assert slope.high is None and slope.difference == pytest.approx(1, abs=0.15)


def test_gaps_and_poor_overlap_are_said():
    cases = curved(1, 1500)
    gaps = cases | {"Y": np.where(cases["A"] * np.resize([0, 1], 1500) > 0, np.nan, cases["Y"])}
    found = estimate(BACK, gaps)
    assert f"{np.isnan(gaps['Y']).sum()} cases with gaps in “Y”" in found.result().sentence
    assert found.difference == pytest.approx(3, abs=0.35)
    sorted_out = cases | {"X": cases["X"] * (cases["A"] > -0.5)}
    assert "Poor overlap" in estimate(BACK, sorted_out).result().sentence
    with pytest.raises(bn.NotEstimable, match="no overlap"):
        estimate(BACK, cases | {"A": cases["X"]})
    with pytest.raises(bn.NotEstimable, match=r"With B unmeasured.*not identifiable"):
        estimate(BACK, {name: cases[name] for name in "AXY"})
    with pytest.raises(bn.ModelError, match="back-door criterion"):
        estimate(BACK, cases, adjust_for=["A"])


def test_the_command_takes_the_marked_exposure_and_outcome(tmp_path, capsys):
    (graph := tmp_path / "g.txt").write_text(f"dag {{ {BACK} X [exposure] Y [outcome] }}")
    pd.DataFrame(curved(2, 200)).to_csv(table := tmp_path / "t.csv", index=False)
    assert main(["effect", str(graph)]) == 0
    assert "adjust for A and B" in capsys.readouterr().out
    assert main(["effect", str(graph), "--cases", str(table), "--json"]) == 0
    row = json.loads(capsys.readouterr().out)["tables"][0]["rows"][0]
    assert row[2] < 3 < row[3]


def test_an_intervention_past_a_hidden_confounder_is_never_exact(tmp_path, capsys):
    cases = pd.DataFrame({"X": [0, 0, 1, 1, 1], "M": [0, 1, 0, 1, 1], "Y": [0, 1, 0, 1, 1]})
    cases = cases.assign(U=[0, 1, 1, 0, 1]).map(["no", "yes"].__getitem__)
    whole, cases = cases, cases.drop(columns="U")
    drawn = dag("U -> {X Y} X -> {M Y}")
    net = bn.fit(drawn, cases, restarts=1).network
    assert net["U"].is_unmeasured and not net["X"].is_unmeasured
    beliefs = bn.Engine(net).query(do={"X": "yes"})
    assert beliefs.unidentified == {"Y": ("U",)} and not beliefs.exact and not beliefs.settled
    rough = [CardContents.of(net, net[name], beliefs).headline[1][0] == "≈" for name in "MY"]
    assert rough == [False, True]
    with pytest.warns(UserWarning, match="not identifiable"):
        joint = bn.joint_posterior(net, ["Y"], do={"X": "yes"})
    assert "not identifiable" in joint.result().sentence
    with pytest.warns(UserWarning, match="not identifiable"):
        bn.Engine(net).most_probable(do={"X": "yes"})
    assert bn.Engine(net).query({"X": "yes"}).exact
    front = bn.fit(dag("U -> {X Y} X -> M -> Y"), cases, restarts=1).network
    assert bn.Engine(front).query(do={"X": "yes"}).exact
    measured = bn.fit(net, whole).network
    assert bn.Engine(measured).query(do={"X": "yes"}).exact
    bn.save(net, path := tmp_path / "learned.bif")
    assert main(["query", str(path), "--do", "X=yes"]) == 0
    assert "Y  not identifiable" in capsys.readouterr().out
    assert main(["query", str(path), "--do", "X=yes", "--joint", "--target", "Y", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["exact"] is False
