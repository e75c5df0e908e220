"""Each function of learning on each kind of model, against the engine or plain counting."""

import numpy as np
import pytest

import bneditor as bn
from bneditor.cli import main


def plain():
    net = bn.add_node(bn.Network(), "Ill", table=[0.3, 0.7])
    return bn.add_node(net, "Test", parents=["Ill"], table=[[0.9, 0.1], [0.2, 0.8]])


def diagram(net=None):
    net = bn.add_decision(net or plain(), "Treat", ["yes", "no"], ["Test"])
    table = [[0.8, 0.2], [0.1, 0.9], [0.6, 0.4], [0.95, 0.05]]
    net = bn.add_node(net, "Well", parents=["Ill", "Treat"], table=table)
    return bn.add_utility(net, "Worth", ["Well"], [1, 0])


def dynamic():
    net = bn.add_temporal_arc(plain(), "Ill", "Ill")
    return bn.set_steps(bn.set_transition(net, "Ill", [[0.8, 0.2], [0.1, 0.9]]), 3)


def test_a_decision_that_cannot_affect_the_target_is_not_needed(shared):
    river = bn.load(shared / "faults" / "river.bif")
    scores = bn.predict(river, {"Land use": ["Forest", "Cropping"]}, "Fish population")
    for use, row in zip(["Forest", "Cropping"], scores.probabilities, strict=True):
        beliefs = bn.Engine(river).query({"Land use": use})["Fish population"]
        assert row == pytest.approx([beliefs[state] for state in scores.states])


def test_a_decision_is_a_column_and_acts_as_an_intervention():
    cases = {"Treat": ["yes", "no"], "Well": ["yes", "yes"]}
    scores = bn.predict(diagram(), cases, "Ill")
    chances = np.array([0.3 * 0.8 + 0.7 * 0.6, 0.3 * 0.1 + 0.7 * 0.95])
    assert scores.probabilities[:, 0] == pytest.approx([0.3 * 0.8, 0.3 * 0.1] / chances)
    assert np.exp(scores.log_evidence) == pytest.approx(chances)
    filled = bn.complete_cases(diagram(), {"Ill": ["yes"] * 2, "Treat": ["no", None]}, best=True)
    assert filled.to_dict()["Well"] == ["no", None]
    assert filled.to_dict()["Test"] == ["yes", "yes"]


def test_what_has_no_probability_is_refused():
    cases = {"Ill": ["yes", "no"], "Well": ["yes", "no"]}
    for call in (
        lambda: bn.predict(diagram(), cases, "Ill"),
        lambda: bn.predict(diagram(), {"Ill": ["yes"], "Treat": [None]}, "Well"),
        lambda: bn.complete_cases(diagram(), cases),
        lambda: bn.fit(diagram(), cases),
    ):
        with pytest.raises(bn.ModelError, match="“Well” depends on the decision “Treat”"):
            call()
    for call, target in (bn.predict, "Worth"), (bn.validate, "Treat"):
        with pytest.raises(bn.ModelError, match="chance nodes"):
            call(diagram(), cases, target)


def test_a_diagram_is_fitted_and_keeps_its_decisions():
    cases = {"Ill": list("yyyn"), "Test": list("ynyn"), "Treat": list("yyny"), "Well": list("ynny")}
    fitted = bn.fit(diagram(), cases, prior=0).network
    assert fitted["Well"].table[0].tolist() == [[0.5, 0.5], [0, 1]]
    assert [fitted[name] for name in ("Treat", "Worth")] == [diagram()["Treat"], diagram()["Worth"]]
    assert bn.solve(fitted).expected_utility > 0
    rewired = bn.accept_proposal(bn.propose_arcs(cases, network=diagram()), diagram())
    assert rewired["Treat"] == diagram()["Treat"]


def test_steps_are_scored_and_completed_from_their_whole_sequence(tmp_path):
    cases = {"id": list("ababa"), "Test": ["yes", "no", None, "no", "yes"], "Ill": ["no"] * 5}
    engine = bn.TimeEngine(dynamic())
    a, b = (
        engine.query({"Test": e}, len(e)).smoothed("Ill")
        for e in (["yes", None, "yes"], ["no"] * 2)
    )
    expected = np.array([a[0], b[0], a[1], b[1], a[2]])
    assert bn.predict(dynamic(), cases, "Ill").probabilities == pytest.approx(expected)
    parts = iter([bn.read_cases(cases).take(rows) for rows in (slice(2), slice(2, 5))])
    bn.predict_file(dynamic(), parts, out := tmp_path / "out.csv", "Ill")
    scored = np.array(bn.read_cases(out).to_dict()["P(Ill=yes)"], float)
    assert scored == pytest.approx(expected[:, 0], abs=1e-5)
    wide = {"Test_0": ["yes"], "Test_2": ["yes"]}
    assert bn.predict(dynamic(), wide, "Ill [1]").probabilities[0] == pytest.approx(a[1])
    assert bn.predict(dynamic(), wide, "Ill").probabilities[0] == pytest.approx(a[2])
    del cases["Ill"]
    filled = bn.complete_cases(dynamic(), cases, best=True).to_dict()
    assert (filled["Ill"], filled["Test"][2]) == (["yes", "no", "yes", "no", "yes"], "yes")


def with_single_nodes():
    net = bn.add_node(bn.Network(), "Frail", table=[0.4, 0.6], timing="static")
    net = bn.add_node(net, "Exposed", table=[0.25, 0.75], timing="first step")
    net = bn.add_temporal_arc(bn.add_node(net, "Ill"), "Ill", "Ill")
    net = bn.set_table(bn.add_arc(net, "Exposed", "Ill"), "Ill", [[0.7, 0.3], [0.2, 0.8]])
    net = bn.set_transition(net, "Ill", [[0.8, 0.2], [0.1, 0.9]])
    table = [[0.95, 0.05], [0.8, 0.2], [0.4, 0.6], [0.1, 0.9]]
    net = bn.add_node(net, "Test", parents=["Ill", "Frail"], table=table)
    table = [[0.6, 0.4], [0.1, 0.9]]
    net = bn.add_node(net, "Admitted", parents=["Ill"], table=table, timing="last step")
    return bn.set_steps(net, 3)


def test_a_static_network_without_arcs_over_time_is_counted_once_for_each_sequence():
    net = bn.add_node(bn.Network(), "Frail", timing="static")
    net = bn.add_node(net, "Test", parents=["Frail"])
    cases = {"id": list("aaab"), "Frail": ["yes", None, "yes", "no"], "Test": list("yynn")}
    fitted = bn.fit(net, cases, prior=0).network
    assert fitted["Frail"].table.tolist() == [0.5, 0.5]
    assert fitted["Test"].table[0] == pytest.approx([2 / 3, 1 / 3])
    entered = bn.set_sequence(net, bn.read_sequences(net, cases).findings())
    assert entered.findings["Frail"] == "yes"
    with pytest.raises(bn.ModelError, match="exists only once, but is both"):
        bn.fit(net, {**cases, "Frail": list("ynyn")})


KINDS = {
    "plain": plain,
    "diagram": diagram,
    "dynamic": dynamic,
    "single nodes": with_single_nodes,
    "dynamic diagram": lambda: diagram(dynamic()),
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_every_function_works_on_every_kind(make, tmp_path):
    net = make()
    lowered = bn.Engine(net).lower()
    target, sign = lowered.name("Ill", 2), lowered.name("Test", 2)
    cases = bn.sample(net, 9000, seed=1)
    for name, belief in bn.Engine(lowered.network).query().items():
        assert np.mean(cases[name].codes == 0) == pytest.approx(belief["yes"], abs=0.03)

    gapped = cases.to_dict()
    gapped[target][::3] = gapped[sign][1::3] = [None] * 3000
    fitted = bn.fit(net, gapped)
    assert fitted.used_em
    for name in ("Ill", "Test", *net.unrepeated):
        for ours, true in zip(fitted.network[name].cpds, net[name].cpds, strict=True):
            assert ours.rows.values == pytest.approx(true.rows.values, abs=0.05)
    assert bn.loads(bn.dumps(fitted.network)) == fitted.network

    expected = bn.Engine(lowered.network).query({sign: "yes"})[target]["yes"]
    scores = bn.predict(net, {sign: ["yes"]}, "Ill")
    assert scores.probabilities[0, 0] == pytest.approx(expected)
    filled = bn.complete_cases(net, gapped).to_dict()
    assert np.mean(np.array(filled[target][::3]) == "yes") == pytest.approx(
        np.mean(cases[target].codes[::3] == 0), abs=0.05
    )
    validation = bn.cross_validate(cases, "Ill", net, folds=2)
    assert validation.model.weights.sum() == 9000 * len(lowered.copies.get("Ill", [0]))
    assert validation.model.log_score > validation.baseline.log_score - 0.005

    bn.save(net, model := str(tmp_path / "model.bif"))
    drawn, out = str(tmp_path / "drawn.csv"), str(tmp_path / "out.csv")
    for words in (
        ["sample", model, drawn, "--rows", "40", "-e", f"{sign}=yes"],
        ["predict", model, drawn, out, "--target", "Ill"],
        ["complete", model, drawn, out],
        ["validate", drawn, "--network", model, "--target", "Ill", "--folds", "2"],
        ["learn", drawn, model, "--network", model],
    ):
        assert main(words) == 0
    assert set(bn.read_cases(drawn).to_dict()[sign]) == {"yes"}
