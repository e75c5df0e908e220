import shutil
import subprocess
from dataclasses import fields, replace
from html.parser import HTMLParser

import pytest

import bneditor as bn
from bneditor.analysis.report_choices import KEYS, SECTIONS
from bneditor.cli import main
from bneditor.drawing.report.answer import fingerprint
from bneditor.drawing.report.contents import report_of
from bneditor.editing.tables.cells import Cells, set_cells
from bneditor.formats.fields import NETWORK_FIELDS, NODE_FIELDS, VARIABLE_FIELDS
from bneditor.model.learning_record import LearningRecord
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.rule import Rule
from bneditor.model.rules import RULES, Deterministic, Logistic, NoisyMax, Ranked
from bneditor.model.variable import Kind, Timing
from tests.formats.samples import CYCLE, everything
from tests.model.random_networks import chain


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words, self.links, self.ids = set(), [], set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links |= {value for key, value in attrs if key in ("href", "src")}
        self.ids |= {f"#{value}" for key, value in attrs if key == "id"}

    def handle_data(self, data):
        self.words.append(data)


def test_it_holds_every_part_and_needs_nothing_else():
    net = bn.expect_belief(bn.example("lung-cancer"), "Smoking", "yes", at_least=0.5)
    page = Page(bn.report_html(bn.enter_scenario(net, "Short of breath")))
    expected = {
        "Signatures",
        "Not met",
        "Bronchitis induced",
        "33.9%",
        "Shortness of breath.",
        "0.005",
    }
    assert expected <= set(page.words)
    assert any(w.startswith("Given the findings:") and "41.5%" in w for w in page.words)
    assert "svg" in page.tags
    assert page.links <= page.ids


def test_users_text_stays_text():
    text = "<script>a</script> & <img src=x>"
    net = bn.add_node(chain(2), text, [text, "b"], ["A"], note=text, title=text + "!")
    net = bn.save_scenario(bn.set_finding(replace(net, name=text, note=text), text, text), text)
    page = Page(bn.report_html(bn.add_node(net, "child", parents=[text])))
    assert page.tags.isdisjoint({"script", "img"})
    assert text in page.words


def test_a_large_table_is_in_the_appendix():
    net = bn.add_node(bn.Network(), "A", map(str, range(500)))
    net = bn.add_node(net, "B", parents=["A"], table=[[0.5, 0.5]] * 499 + [[0.875, 0.125]])
    assert "Its table of 500 rows and 2 columns is in" in text_of(net, "Inputs")
    assert "499 0.875 0.125" in text_of(net, "Appendix: large tables")


@pytest.mark.parametrize("net", [bn.Network(), everything(), bn.loads(CYCLE)])
def test_any_model_that_opens_has_a_report(net, tmp_path):
    bn.save_report(net, tmp_path / "report.html")
    assert "The checker's notes" in Page((tmp_path / "report.html").read_text("utf-8")).words


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_pdf_loses_no_row_at_a_page_break(qapp, tmp_path):
    states = [f"state{number}" for number in range(100)]
    net = bn.add_node(bn.add_node(chain(2), "Long", states, ["B"]), "Tall", parents=["Long"])
    bn.save_report(net, tmp_path / "report.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    # Each heads a column of Long's table, and a row of Tall's.
    assert min(map(text[text.index("Appendix") :].split().count, states)) == 2
    assert text.count("\f") > 2


def text_of(net, *titles):
    """The words of some sections, or of all."""
    sections = report_of(net).sections
    blocks = [block for title in titles or sections for block in sections.get(title, ())]
    return " ".join(Page("".join(p for b in blocks for p in b if isinstance(p, str))).words)


def recorded(net):
    net = bn.set_report(net, leave_out=[k for k in SECTIONS if k not in RECORD])
    return text_of(net, *(SECTIONS[key] for key in RECORD))


RECORD = ("inputs", "learning", "sources", "appendix")


def workshop():
    three, order = ["low", "medium", "high"], (0, 1, 2)
    net = bn.add_node(bn.Network(), "Act", ["go", "stay"], kind="decision")
    net = bn.add_node(net, "A", three, table=[0.2, 0.3, 0.5], bounds=[0, 1, 2, 3])
    net = bn.add_node(net, "B", three, table=[0.1, 0.3, 0.6])
    net = bn.add_node(net, "Ranked", three, ["A", "B"], Ranked((3, 1), 0.2, 0.1, (order,) * 3))
    effects = (((0.125, 0.875), (0.25, 0.75), (0.5, 0.5)),)
    net = bn.add_node(net, "Or", parents=["B"], table=NoisyMax(effects, (0.01, 0.99), (0, 1)))
    net = bn.add_node(net, "Log", parents=["Or"], table=Logistic.of([1, 0], [[[2, 0], [0, 0]]]))
    net = bn.add_node(net, "Same", parents=["Or"], table=Deterministic((0, 1)))
    net = bn.add_node(net, "Big", parents=["A", "B", "Ranked"], table=[[0.25, 0.75]] * 27)
    net = bn.add_node(net, "Pay", ["utility"], ["Act", "Log"], [9, 1, 4, 4], kind="utility")
    net = bn.add_node(bn.set_constant(net, "Price", 3), "Fee", ["utility"], ["B"], kind="utility")
    return bn.set_formula(net, "Fee", "Price * B")


def ruled(name, **changes):
    return lambda n: bn.set_table(n, name, replace(n[name].cpd.rule, **changes))


def detailed(name, **changes):
    return lambda n: bn.update_nodes(n, [name], **changes)


def retyped(name, **changes):
    def change(net):
        *parents, own = net[name].cpd.family
        cpd = replace(net[name].cpd, family=(*parents, replace(own, **changes)))
        return net.replacing([replace(net[name], cpd=cpd)])

    return change


def typed(name, row, values):
    return lambda n: set_cells(n, name, Cells.block([row], range(len(values))), values)


CHANGES = {
    "kind": retyped("Same", kind=Kind.DECISION),
    "timing": retyped("Same", timing=Timing.LAST_STEP),
    "bounds": retyped("Same", bounds=(0.0, 1.0, 2.5)),
    "weight": detailed("Pay", weight=1.0000001),
    "criterion": detailed("Pay", criterion="Cost"),
    "counted": detailed("Pay", counted="from step 1"),
    "remembers": detailed("Act", remembers=False),
    **{key: detailed("B", **{key: "Text"}) for key in ("title", "note", "group", "unit")},
    **{key: detailed("B", **{key: True}) for key in ("unmeasured", "had_no_column")},
    **{key: detailed("B", **{key: 2}) for key in ("observing_cost", "repair_cost")},
    **{key: detailed("B", **{key: ["low"]}) for key in ("faults", "duplicate_names")},
    "role": detailed("B", role="symptom"),
    "causal_role": detailed("B", causal_role="exposure"),
    "sources": lambda n: bn.set_source(n, "Ranked", "Lee", given={"A": "low", "B": "high"}),
    "constants": lambda n: bn.set_constant(n, "Price", 3.000001),
    "distributions": lambda n: bn.set_constant(n, "Price", 3, "Normal(3, 1)"),
    "criteria": lambda n: bn.set_criterion(n, "", discount=0.035),
    "risk_attitude": lambda n: replace(n, risk_attitude=RiskAttitude(50)),
    "learning_record": lambda n: replace(n, learning_record=LearningRecord(where="Age > 40")),
    "ranked weights": ruled("Ranked", weights=(3, 1.001)),
    "ranked spread": ruled("Ranked", spread=0.21),
    "ranked lean": ruled("Ranked", lean=0),
    "ranked orders": ruled("Ranked", orders=((0, 1, 2), (1, 0, 2), (0, 1, 2))),
    "noisy-max effects": ruled("Or", effects=(((0.125, 0.875), (0.26, 0.74), (0.5, 0.5)),)),
    "noisy-max leak": ruled("Or", leak=(0.02, 0.98)),
    "noisy-max severity": ruled("Or", severity=(1, 0)),
    "noisy-max unset": ruled("Or", unset=frozenset({(0, 1)})),
    "logistic intercepts": ruled("Log", intercepts=(1.001, 0)),
    "logistic effects": ruled("Log", effects=(((2.001, 0), (0, 0)),)),
    "logistic order": ruled("Log", order=(1, 0), effects=(((2,), (0,)),)),
    "logistic errors": ruled("Log", errors=(((0.3, 0), (0, 0)),)),
    "deterministic outcomes": ruled("Same", outcomes=(1, 1)),
    "formula text": lambda n: bn.set_formula(n, "Fee", "Price + B"),
    "formula orders": ruled("Fee", orders=((2, 1, 0), (0,))),
    "formula constants": lambda n: bn.set_constant(n, "Price", 4),
    "an overridden row": typed("Ranked", 4, [0.5, 0.25, 0.25]),
    "a row of a large table": typed("Big", 26, [0.2500001, 0.7499999]),
    "a utility": typed("Pay", 3, [4.000001]),
    "confidence": lambda n: bn.set_confidence(n, "Or", 12),
}


def test_nothing_that_is_saved_and_affects_the_numbers_is_missing():
    saved = {f.name for f in (*VARIABLE_FIELDS, *NODE_FIELDS, *NETWORK_FIELDS) if not f.is_layout}
    own = {f"{kind} {f.name}" for kind, rule in RULES.items() for f in fields(rule)}
    own -= {f"{kind} {f.name}" for kind in RULES for f in fields(Rule)}
    # Other tests have the sections on scenarios, expectations and templates.
    assert (saved | own) - CHANGES.keys() == {
        *("comments", "report", "scenarios", "expectations", "groups")
    }
    net = workshop()
    before = recorded(net)
    for what, change in CHANGES.items():
        assert recorded(changed := change(net)) != before, what
        assert fingerprint(changed) != fingerprint(net) or what == "learning_record", what


def test_the_fingerprint_outlasts_saving_layout_and_findings():
    for net in (typed("Ranked", 4, [0.5, 0.25, 0.25])(workshop()), bn.example("hiv")):
        moved = bn.update_nodes(net, net, position=(1, 2), colour="#112233")
        moved = bn.set_finding(moved, net.nodes[0].name, net.nodes[0].states[0])
        assert fingerprint(bn.loads(bn.dumps(bn.set_report(moved, title="T")))) == fingerprint(net)


def test_a_template_is_recorded_once_and_an_instance_by_what_it_overrides():
    net = bn.add_node(bn.Network(), "Soil", table=[0.123, 0.877], group="Site")
    net = bn.add_instances(bn.make_template(net, "Site"), "Site", 3)
    net = bn.set_table(net, net.nodes[2].name, [0.456, 0.544])
    text = text_of(bn.update_nodes(net, [net.nodes[3].name], observing_cost=7), "Inputs")
    assert (text.count("0.123"), text.count("0.456"), text.count("Site 2 / ")) == (2, 1, 0)
    assert text[text.index("Site 3") :].split()[:6] == [
        "Site",
        "3",
        "Soil",
        "(table",
        "or",
        "rule)",
    ]
    assert "Cost of observing: 7." in text


def umbrella():
    net = bn.add_node(bn.Network(), "Rain", table=[0.3, 0.7])
    net = bn.add_node(net, "Umbrella", ["take", "leave"], kind="decision")
    net = bn.add_node(
        net, "Joy", ["utility"], ["Rain", "Umbrella"], [70, 0, 20, 100], kind="utility"
    )
    return bn.save_scenario(
        bn.retract(bn.save_scenario(bn.set_finding(net, "Rain", "yes"), "Wet")), "Any"
    )


def test_it_opens_with_errors_and_the_answer_and_ends_with_notes():
    net = bn.set_report(umbrella(), question="Take <b>it</b>?", checked_by="Ann")
    answer = text_of(net, "The question and the answer")
    # Leaving it is worth 0.7 * 100, and taking it 0.3 * 70 + 0.7 * 20.
    for words in ("Take <b>it</b>?", "option is “leave”", "costs 35 more", "Umbrella: “take” 70"):
        assert words in answer
    fixed = bn.set_finding(bn.set_report(net, scenarios=[]), "Umbrella", "take")
    assert "the best option" not in text_of(fixed, "The question and the answer")
    assert fingerprint(net) in text_of(net, "Signatures")
    titles = list(report_of(bn.set_table(net, "Rain", [0.3, 0.3])).sections)
    assert titles[:2] == ["Errors", "The question and the answer"]
    assert titles[-1] == "The checker's notes"


def test_an_added_analysis_is_saved_and_follows_edits():
    net = bn.add_to_report(umbrella(), "threshold", input="P(Rain = yes)", low=0.1)
    net = bn.set_report(net, scenarios=["Wet"], targets=["Rain"], leave_out=["decision_tree"])
    net = bn.rename_state(bn.rename_node(net, "Rain", "Storm"), "Storm", "yes", "wild")
    net = bn.rename_scenario(bn.reorder_states(net, "Storm", ["no", "wild"]), "Wet", "Soaked")
    net = bn.loads(bn.dumps(net))
    assert net.report.targets == ("Storm",)
    # 70 p + 20 (1 - p) = 100 (1 - p) at p = 8 / 15.
    assert "0.53333" in text_of(net, title := "Threshold of an input: P(Storm = wild), low 0.1")
    assert {title, "Best policy"} <= report_of(net).sections.keys() - {"Decision tree"}
    assert "Decision tree" not in report_of(net).sections
    assert "Soaked" in text_of(net, "Scenarios")
    assert "Any" not in text_of(net, "Scenarios")
    assert "Its input is no longer in the model." in text_of(bn.remove_nodes(net, ["Storm"]))


def test_saved_names_of_analyses_stay_as_they_are():
    assert " ".join(KEYS.values()).startswith(
        "joint mpe map diagnosis troubleshooting evidence_impact finding_sensitivity "
        "parameter_sensitivity drivers influence credible_intervals causal_effect best_policy "
        "outcomes cost_effectiveness cohort_trace value_of_information value_of_test decision_tree "
        "decision_tornado threshold threshold_map uncertain_inputs scenarios versions"
    )


@pytest.mark.parametrize(
    ("key", "options", "words"),
    [
        ("thresh", {}, "no analysis"),
        ("threshold", {}, "needs the option “input”"),
        ("threshold", {"input": "P(Rain = yes)", "low": "a"}, "won't do"),
        ("mpe", {"depth": 2}, "no option “depth”"),
        ("evidence_impact", {"target": ("Rain", "maybe")}, "no state"),
        ("versions", {}, "another file"),
    ],
)
def test_a_choice_that_will_not_do_is_refused(key, options, words):
    with pytest.raises(bn.ModelError, match=words):
        bn.add_to_report(umbrella(), key, **options)


def test_the_command_adds_to_the_saved_choices(tmp_path):
    bn.save(bn.set_report(umbrella(), question="Well?"), path := str(tmp_path / "u.bif"))
    added = ["--add", "threshold", "input=P(Rain = yes)", "high=0.9"]
    added += ["--add", "parameter-sensitivity", "target=Rain=yes", "spread=25%"]
    out = tmp_path / "u.html"
    assert (
        main(["report", path, str(out), "--prepared-by", "Bo", "--leave-out", "notes", *added]) == 0
    )
    words = Page(out.read_text("utf-8")).words
    assert {"Well?", "Bo", "Parameter sensitivity (tornado): Rain = yes, spread 0.25"} <= set(words)
    assert "0.53333" in words
    assert "The checker's notes" not in words


def test_approximate_figures_are_marked():
    net = bn.add_quantity(bn.Network(), "A", "Triangular(0, 1, 5)")
    net = bn.add_quantity(net, "Total", "A * Uniform(1, 2)", parents=["A"])
    assert "Total: mean ≈3, median ≈" in text_of(
        bn.set_report(net, leave_out="drivers"), "The answer"
    )
