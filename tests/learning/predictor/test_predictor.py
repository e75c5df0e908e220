import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import bneditor
from bneditor.errors import ModelError


def patients(count, seed=0, gaps=0.0):
    """A known logistic model, with a bend, a joint effect and inputs that go together."""
    random = np.random.default_rng(seed)
    age, sex = random.normal(50, 10, count), random.integers(2, size=count)
    pressure = 120 + 1.2 * (age - 50) + 8 * sex + random.normal(0, 6, count)
    smokes = random.random(count) < 0.25 + 0.4 * sex
    dose = random.uniform(-2, 2, count)
    chances = expit(0.08 * (age - 50) + 1.2 * dose**2 + 2 * smokes * sex - 3)
    table = pd.DataFrame(
        {
            "Age": age,
            "Pressure": pressure,
            "Dose": dose,
            "Sex": np.where(sex, "male", "female"),
            "Smokes": np.where(smokes, "yes", "no"),
        }
    )
    table = table.mask(random.random(table.shape) < gaps)
    return table.assign(Ill=np.where(random.random(count) < chances, "yes", "no")), chances


def chances_of(network, cases, target="Ill", state="yes"):
    found = bneditor.predict(network, cases, target)
    return found.probabilities[:, found.states.index(state)]


@pytest.fixture(scope="module")
def table():
    return patients(2000)[0]


@pytest.fixture(scope="module")
def network(table):
    return bneditor.learn_structure(table, target="Ill")


def test_it_comes_near_the_true_chances_and_cuts_only_what_bends(network):
    new, truth = patients(2000, seed=1)
    assert np.abs(chances_of(network, new) - truth).mean() < 0.06
    assert network["Age"].variable.is_quantity and len(network["Dose"].states) > 4


def test_it_learns_from_cases_with_gaps():
    table = patients(2000, gaps=0.2)[0]
    table.loc[:49, "Ill"] = None
    network = bneditor.learn_structure(table, target="Ill")
    new, truth = patients(2000, seed=1)
    assert np.abs(chances_of(network, new) - truth).mean() < 0.08
    assert any("missing in 50" in notice for notice in network.source.notices)


def test_a_missing_input_is_inferred_from_the_others(network):
    new, truth = patients(2000, seed=1)
    errors = [
        np.mean((chances_of(network, new.drop(columns=gone)) - truth) ** 2)
        for gone in (["Age"], ["Age", "Pressure"])
    ]
    assert errors[0] < 0.7 * errors[1]


def test_its_marginals_are_the_cases(network, table):
    beliefs = bneditor.Engine(network).query()
    assert beliefs["Ill"]["yes"] == pytest.approx((table.Ill == "yes").mean())
    assert beliefs["Smokes"]["yes"] == pytest.approx((table.Smokes == "yes").mean(), abs=0.01)
    for name in ("Age", "Pressure"):
        assert beliefs[name].mean == pytest.approx(table[name].mean(), rel=0.01)
        assert beliefs[name].sd == pytest.approx(table[name].std(), rel=0.03)


def test_the_engine_gives_the_same_exactly_after_saving(network, tmp_path):
    bneditor.save(network, tmp_path / "ill.bif")
    engine = bneditor.Engine(bneditor.load(tmp_path / "ill.bif"))
    new = patients(12, seed=2, gaps=0.4)[0].drop(columns="Ill")
    for (_, row), expected in zip(new.iterrows(), chances_of(network, new), strict=True):
        beliefs = engine.query(row.dropna().to_dict())
        assert beliefs.exact and beliefs["Ill"]["yes"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_whole_cases_get_the_odds_of_a_multinomial_regression(seed):
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(seed)
    inputs = random.gamma(3, size=(1500, 4)) @ random.normal(size=(4, 4))
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    chances = softmax(inputs @ random.normal(size=(4, 3)), axis=1)
    kinds = (random.random((1500, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    table = pd.DataFrame(inputs, columns=list("abcd")).assign(Kind=kinds)
    network = bneditor.learn_structure(table, target="Kind", quantities=list("abcd"))
    theirs = LogisticRegression().fit(inputs, kinds).predict_proba(inputs)
    assert np.abs(bneditor.predict(network, table, "Kind").probabilities - theirs).mean() < 0.01


def test_a_quantity_gets_a_linear_regression(table):
    network = bneditor.learn_structure(table, target="Pressure")
    engine, known = bneditor.Engine(network), {"Dose": 0.0, "Smokes": "no", "Ill": "no"}
    own = engine.query({**known, "Age": 60.0, "Sex": "male"})["Pressure"]
    assert (own.mean, own.sd) == (pytest.approx(140, abs=1), pytest.approx(6, rel=0.05))
    assert engine.query()["Pressure"].sd == pytest.approx(table.Pressure.std(), rel=0.03)


def test_a_numeric_outcome_is_cut_only_when_asked(table):
    few = table[:120]
    assert bneditor.cross_validate(few, "Pressure", folds=2).model.rmse < 8
    cut = bneditor.learn_structure(few, target="Pressure", cut={"Pressure": 3})
    assert len(cut["Pressure"].states) == 3


def test_a_code_stays_labelled_beside_many_measurements():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 7)), columns=list("abcdefY"))
    table["Site"] = np.resize([1, 2, 3], 90)
    assert bneditor.learn_structure(table, target="Y")["Site"].states == ("1", "2", "3")


def test_a_count_that_was_never_seen_is_a_gap_but_is_never_filled(table):
    few = table[:200].assign(Kin=np.resize([0, 1, 2, 0, 4], 200))
    network = bneditor.learn_structure(few, target="Ill", where="Kin < 4")
    new = few[few.Kin == 4]
    assert network["Kin"].states == ("0", "1", "2")
    assert chances_of(network, new) == pytest.approx(chances_of(network, new.drop(columns="Kin")))
    assert any("missing: 4." in each for each in bneditor.validate(network, few, "Ill").notices)
    assert (
        bneditor.cross_validate(few, "Ill", network, folds=2, where="").model.weights.sum() == 200
    )
    assert bneditor.complete_cases(network, new)["Kin"].text(0) == "4"
    for wrong in ({"Kin": "many"}, {"Sex": 1}):
        with pytest.raises(bneditor.FileError, match="not a state"):
            chances_of(network, new.assign(**wrong))


def test_a_missing_input_that_would_decide_leaves_doubt(shared):
    path = shared / "files" / "data" / "car_evaluation.csv"
    cars = pd.read_csv(path, skiprows=1, names=list("abcdefY"), skipinitialspace=True)
    network = bneditor.learn_structure(cars, target="Y")
    # The table has every combination once, so its shares are the true posteriors.
    truth = (cars.Y == 1).groupby([cars[name] for name in "abce"]).transform("mean")
    assert np.abs(chances_of(network, cars[list("abce")], "Y", "1") - truth).mean() < 0.1


def test_a_count_that_is_mostly_zero_keeps_its_spike(table):
    visits = np.random.default_rng(0).geometric(0.6, 300) - 1
    network = bneditor.learn_structure(table[:300].assign(Visits=visits), target="Ill")
    found = bneditor.Engine(network).query().vector("Visits")
    assert found[0] == pytest.approx((visits == 0).mean(), abs=0.01)


def test_counts_and_the_order_of_columns_change_nothing(table):
    few = table[:150]
    twice = bneditor.learn_structure(pd.concat([few, few]), target="Ill")
    counted = bneditor.learn_structure(few.iloc[:, ::-1].assign(n=2), target="Ill", counts="n")
    assert chances_of(twice, few) == pytest.approx(chances_of(counted, few), abs=1e-3)


def test_what_the_user_says_of_a_column_or_an_arc_holds(table):
    options = {"cut": {"Age": [50]}, "quantities": ["Dose"], "forbidden": [("Sex", "Smokes")]}
    network = bneditor.learn_structure(
        table[:500], target="Ill", method="predictor", max_parents=2, **options
    )
    assert len(network["Age"].states) == 2 and network["Dose"].variable.is_quantity
    assert not {("Sex", "Smokes"), ("Smokes", "Sex")} & set(network.arcs())
    assert max(len(node.parents) for node in network.nodes) == 2
    with pytest.raises(ModelError, match="no tiers"):
        bneditor.learn_structure(table, target="Ill", method="predictor", tiers=[["Sex"]])


def test_leaving_out_arcs_among_inputs_keeps_the_odds_of_whole_cases(table):
    few = table[:400].drop(columns="Smokes")
    proposal = bneditor.weigh_arcs(bneditor.propose_arcs(few, target="Ill"), 5)
    assert {arc.strength for arc in proposal.arcs if arc.parent == "Ill"} == {1}
    star = [arc.ends for arc in proposal.arcs if arc.parent == "Ill"]
    whole, bare = (bneditor.accept_proposal(proposal, arcs=arcs) for arcs in (None, star))
    assert set(bare.arcs()) == set(star) < set(whole.arcs())
    assert chances_of(bare, few) == pytest.approx(chances_of(whole, few), abs=0.02)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": ["a", "b"], "y": ["p", "q"]},
        {"x": [1.5] * 20, "z": ["k"] * 20, "y": ["p", "q"] * 10},
        {"x": np.arange(20) / 3, "z": np.arange(20) / 6, "y": ["p"] * 10 + ["q"] * 10},
        {"x": np.arange(20) / 3, "y": ["p"] * 20},
        {"x": [*np.arange(19) / 7, 1e9], "y": ["p"] * 19 + ["q"]},
    ],
)
def test_degenerate_tables_give_probabilities(columns):
    table = pd.DataFrame(columns)
    found = bneditor.predict(bneditor.learn_structure(table, target="y"), table, "y")
    assert found.probabilities.sum(axis=1) == pytest.approx(1)


def test_validation_learns_a_predictor_which_beats_a_straight_line(table):
    found = bneditor.cross_validate(table[:600], "Ill", folds=3)
    assert found.model.log_score > found.regression.log_score + 0.05


def test_no_fold_sees_the_cuts_of_the_whole(table, network):
    own = bneditor.cross_validate(table[:300], "Ill", network, folds=2)
    fresh = bneditor.cross_validate(table[:300], "Ill", folds=2)
    assert own.model.log_score == pytest.approx(fresh.model.log_score)


def test_the_recipe_chooses_cuts_afresh(table, network):
    again = bneditor.relearn(network, table[:200])
    fresh = bneditor.learn_structure(table[:200], target="Ill")
    assert chances_of(again, table[:50]) == pytest.approx(chances_of(fresh, table[:50]))


@pytest.mark.parametrize("target", ["Ill", "Pressure"])
def test_fitting_a_predictor_again_keeps_its_regression(target):
    table = patients(400)[0]
    network = bneditor.learn_structure(table, target=target, quantities=["Pressure"])
    fitted = bneditor.fit(network, table)
    before, after = (
        bneditor.predict(n, table, target).to_frame() for n in (network, fitted.network)
    )
    assert np.allclose(before.iloc[:, 0], after.iloc[:, 0], atol=1e-3)
    assert bneditor.recipe_of(fitted.network) == bneditor.recipe_of(network)
    assert bneditor.fit(network, patients(400, seed=1)[0]).network[target] != network[target]
    assert "no longer a predictor" in " ".join(bneditor.fit(network, table, prior=2).notices)


@pytest.mark.parametrize(("sign", "share"), [(1, 1), (-1, 1), (1, 0.05)])
def test_a_skewed_input_gets_no_normal_curve_across_zero(sign, share):
    random = np.random.default_rng(0)
    fare = random.lognormal(0, 1, 400) * (random.random(400) < share)
    ill = random.random(400) < expit(0.3 * fare - 1)
    table = pd.DataFrame({"Fare": np.where(np.arange(400) < 9, np.nan, sign * fare), "Ill": ill})
    assert len(bneditor.learn_structure(table, target="Ill")["Fare"].states) > 1
