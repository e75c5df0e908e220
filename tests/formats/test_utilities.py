import pytest

import bneditor as bn
from tests.inference.decisions.test_totals import gamble, joined
from tests.model.test_criteria import therapy


def test_genies_expression_of_utilities(shared):
    found = bn.solve(bn.load(shared / "faults" / "utility-expression.xdsl"))
    assert (found.policies["Pick"].choose(), found.expected_utility) == ("even", 16)


def test_sums_above_and_below_an_expression():
    text = """<smile version="1.0" id="m"><nodes>
    <decision id="D"><state id="a"/><state id="b"/></decision>
    <utility id="U"><parents>D</parents><utilities>1 2</utilities></utility>
    <utility id="V"><parents>D</parents><utilities>5 3</utilities></utility>
    <utility id="W"><parents>D</parents><utilities>70 80</utilities></utility>
    <mau id="S"><parents>U V</parents><weights>2 -1</weights></mau>
    <maux id="P"><parents>S V W</parents><expression>S*V</expression></maux>
    <mau id="T"><parents>P U</parents><weights>3 10</weights></mau>
    </nodes></smile>"""
    assert bn.solve(bn.loads(text)).options["D"] == {"a": -35, "b": 29}


MODELS = {
    "criteria": therapy,
    "worth nothing": lambda: bn.set_criterion(therapy(), "Cost", worth=0),
    "parts": lambda: bn.update_nodes(joined(gamble(), "max(Gain, 0)^2"), ["Both"], weight=2),
    "a sum of parts": lambda: joined(gamble(), "2*Gain"),
    "a part and a state": lambda: joined(gamble(), 'if(Win = "yes", Gain, 0)'),
    "risk": lambda: bn.set_risk_attitude(gamble(), formula="ln(Total + 150)"),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["bif", "xdsl", "net", "dne", "xml"])
@pytest.mark.parametrize("model", MODELS)
def test_every_format_gives_the_same_answer(model, suffix, tmp_path):
    net, path = MODELS[model](), tmp_path / f"a.{suffix}"
    bn.save(net, path)
    again = bn.load(path)
    assert bn.solve(again).expected_utility == pytest.approx(bn.solve(net).expected_utility)
    if suffix == "bif" or (suffix == "xdsl" and model != "a part and a state"):
        assert [(n.cpd.rule, n.weight, n.criterion) for n in again.nodes] == [
            (n.cpd.rule, n.weight, n.criterion) for n in net.nodes
        ]


@pytest.mark.parametrize(
    ("model", "loss"), [("criteria", "one total"), ("parts", "written out"), ("risk", "may differ")]
)
def test_an_export_says_what_is_lost(model, loss, tmp_path):
    with pytest.warns(UserWarning, match="Hugin|weights|Formulas") as said:
        bn.save(MODELS[model](), tmp_path / "a.net")
    assert loss in " ".join(str(each.message) for each in said)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_expression_that_is_edited_in_genie_wins(tmp_path):
    bn.save(joined(gamble(), "2*Gain"), path := tmp_path / "a.xdsl")
    edited = path.read_text().replace("<expression>2*Gain", "<expression>Max(Gain,0)")
    assert bn.solve(bn.loads(edited)).expected_utility == 150
