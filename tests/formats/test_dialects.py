"""What Hugin, GeNIe and Netica allow and assume, beyond the plainest files."""

import gzip
import math
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyagrum
import pytest

import bneditor
from bneditor.formats.unreadable import UNREADABLE_ENDINGS
from tests.diagrams import umbrella, wildcatter
from tests.formats.programs import HUGIN, NETICA, XDSL
from tests.formats.samples import CASES
from tests.formats.test_other_programs import changed, notices, with_nodes
from tests.model.random_networks import assert_close, joint

OTHERS = Path(__file__).parent / "others"


def text_of(name):
    return (OTHERS / name).read_text("utf-8")


def test_hugin_gets_every_name_as_a_string(tmp_path):
    network = bneditor.load(OTHERS / "signs-in-states.bif")
    text = bneditor.dumps(network, "net")
    assert 'name = "unknown";' in text
    assert all('states = ("' + '" "'.join(node.states) + '");' in text for node in network.nodes)
    assert "pyAgrum or bnlearn would misread" in bneditor.losses(network, "a.net")[-1]
    network = bneditor.remove_nodes(network, ["天气", "Курение"])
    network = bneditor.add_node(network, "Odd", states=["(0, 5]", "a; b = {c}", "it's"])
    bneditor.save(network, tmp_path / "a.net", notify=print)
    theirs = pyagrum.loadBN(str(tmp_path / "a.net"))
    for index, node in enumerate(network.nodes):
        assert tuple(theirs.variable(index).labels()) == node.states


def test_genie_keeps_names_in_any_script_and_spells_signs_out():
    root = ElementTree.fromstring(
        bneditor.dumps(bneditor.load(OTHERS / "signs-in-states.bif"), "xdsl")
    )
    assert {node.get("id"): [s.get("id") for s in node.iter("state")] for node in root[1]} == {
        "天气": ["晴", "雨"],
        "Курение": ["да", "нет"],
        "Age": ["below_5", "s5_10", "at_least_10"],
        "Dose": ["below_5_percent", "above_5_percent"],
        "T": ["minus_1", "s1", "plus_1"],
    }
    assert [state.get("label") for state in root[1][2].iter("state")] == ["< 5", "5-10", ">= 10"]
    assert bneditor.losses(bneditor.load(OTHERS / "chinese-names.xdsl"), "a.xdsl") == ()


@pytest.mark.parametrize("ending", ["net", "xdsl", "dne", "xml", "uai"])
def test_rows_that_do_not_sum_to_one_are_named_on_export(ending):
    network = bneditor.load(CASES / "bad-sum.bif")
    assert "that sum to 1" in bneditor.losses(network, f"a.{ending}")[-1]


def test_hugins_rows_are_scaled():
    network = bneditor.load(OTHERS / "unnormalised.net")
    assert bneditor.Engine(network).query().vector("Wet")[0] == pytest.approx(0.55)
    assert "“Rain” and “Wet” were scaled" in notices(network)
    rounded = bneditor.loads(changed(HUGIN, "0.3 0.7", "0.333 0.666"))
    assert rounded["Rain"].table.tolist() == [0.333, 0.666]
    for faulty in ("0 0", "-1 3"):
        assert bneditor.loads(changed(HUGIN, "0.3 0.7", faulty))["Rain"].cpd.has_errors


@pytest.mark.parametrize(
    ("table", "worth"),
    [
        ("functable = (#1, #0)", 30),
        ("states = (loss, gain); functable = (gain, loss)", 30),
        ("functable = (30, -5)", 30),
        ("probs = (#1, #0)", 30),
        ("probs = ((0.2, 0.8), (1, 0))", 23),
    ],
)
def test_a_utility_of_netica_may_go_by_its_levels(table, worth):
    network = bneditor.loads(changed(text_of("utility-levels.dne"), "functable = (#1, #0)", table))
    assert_close(network["Pay"].table.ravel(), [worth, -5])


@pytest.mark.parametrize("row", ["(#1)", "#1", "y", "(0, 1e0)"])
def test_a_row_of_netica_may_be_one_state(row):
    network = bneditor.loads(changed(text_of("mixed-rows.dne"), "(#1)", row))
    assert joint(network, ["B"])[0] == pytest.approx(0.3)


def test_neticas_escapes_are_read_and_written():
    network = bneditor.load(OTHERS / "escaped-unicode.dne")
    assert network["A"].title == "pH ≥ 7"
    assert r'title = "\FF\FEp\00H\00 \00e\" \007\00";' in bneditor.dumps(network, "dne")
    assert bneditor.loads(changed(NETICA, "The garden", r"Caf\E9 \80\\E9")).name == r"Café €\E9"
    signs = bneditor.load(OTHERS / "signs-in-states.bif")
    assert bneditor.dumps(signs, "dne").isascii()


def test_genies_costs_and_flags_travel():
    text = changed(
        text_of("observing-cost.xdsl"), 'ranked="true"', 'ranked="true" mandatory="true"'
    )
    network = bneditor.loads(bneditor.dumps(bneditor.loads(text)))
    assert network["T"].observing_cost == 50
    root = ElementTree.fromstring(bneditor.dumps(network, "xdsl"))
    assert float(root.findtext("observationcost/node[@id='T']/cost")) == 50
    assert root.find("nodes/cpt[@id='T'][@ranked='true'][@mandatory='true']") is not None
    unranked = bneditor.loads(changed(text, 'ranked="true"', ""))
    assert 'diagtype="observation" ranked="false"' in bneditor.dumps(unranked, "xdsl")
    varying = changed(text, "<cost>50", "<parents>F</parents><cost>50 20")
    assert "costs of observing that vary" in notices(bneditor.loads(varying))


@pytest.mark.parametrize("states", ["", "<state /><state />", '<state id="" /><state id="" />'])
def test_genies_outcomes_may_be_intervals_or_numbers_without_ids(states):
    node = f'<cpt id="Depth">{states}{{}}<probabilities>0.4 0.6</probabilities></cpt>'
    network = bneditor.loads(with_nodes(node.format("<intervals>0 2.5 inf</intervals>")))
    assert network["Depth"].states == ("0 to 2.5", "2.5 or more")
    assert network["Depth"].variable.bounds == (0, 2.5, math.inf)
    written = bneditor.dumps(network, "xdsl")
    assert "<state />\n\t<state />\n\t<intervals>0.0 2.5 inf</intervals>\n\t<prob" in written
    assert bneditor.loads(written)["Depth"].variable == network["Depth"].variable
    points = bneditor.loads(with_nodes(node.format("<pointvalues>1 2.5</pointvalues>")))
    assert points["Depth"].states == ("1", "2.5")


def test_what_genie_says_of_states_is_not_dropped_silently():
    text = changed(XDSL, '<state id="no" />', '<state id="no" label="Dry" default="true" />')
    assert "labels of states (“Rain”); default states" in notices(bneditor.loads(text))


def test_hugins_decisions_see_only_their_parents_with_a_notice_where_that_matters():
    network = bneditor.load(OTHERS / "limited-memory.net")
    assert bneditor.solve(network).expected_utility == pytest.approx(50)
    assert "If nothing is forgotten, “Evening” also knows “Coin”." in notices(network)
    for diagram in (network, umbrella(), wildcatter()):
        assert not bneditor.loads(bneditor.dumps(diagram, "net")).source.notices
    # Nothing that matters is forgotten once the prize doesn't depend on the coin.
    text = changed(text_of("limited-memory.net"), "Prize | Coin", "Prize | Noise")
    assert not bneditor.loads(text).source.notices


@pytest.mark.parametrize(
    ("settings", "worth"),
    [
        ('HRUNTIME_Grid_X = "10";', 100),
        ('UnBBayes_Color_Decision = "1";', 100),
        ('bneditor_version = "1";', 100),
        ('HRUNTIME_Grid_X = "10"; HR_Color_Function = "4";', 50),
        ('bneditor_version = "2";', 50),
    ],
)
def test_a_file_of_an_older_program_forgets_nothing(settings, worth):
    text = changed(text_of("limited-memory.net"), "net { }", f"net {{ {settings} }}")
    network = bneditor.loads(text)
    assert bneditor.solve(network).expected_utility == pytest.approx(worth)
    assert "“Evening” also knows “Coin”." in notices(network)


@pytest.mark.parametrize("ending", ["bif", "net", "xdsl", "dne", "xml"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_writers_keep_what_decisions_remember_or_say_what_is_lost(ending, tmp_path):
    limited = bneditor.load(OTHERS / "limited-memory.net")
    whole = bneditor.update_nodes(limited, limited.decisions, remembers=True)
    path = tmp_path / f"a.{ending}"
    for network, worth in ((limited, 50), (whole, 100)):
        bneditor.save(network, path)
        assert bneditor.solve(bneditor.load(path)).expected_utility == pytest.approx(worth)
    lost = " ".join(bneditor.losses(limited, path))
    assert ("has no limited memory" in lost) == (ending not in ("bif", "net"))
    assert ("arcs are added" in " ".join(bneditor.losses(whole, path))) == (ending == "net")


def best_with_limited_memory(network):
    """Tries every policy of D1, and for each takes the best D2 given its parents alone."""
    axis = network.index

    def factor(table, names):
        return table, [axis[name] for name in names]

    fixed = [(np.ones(2), [axis["D2"]]), factor(network["U"].table[..., 0], network["U"].parents)]
    fixed += [factor(n.table, (*n.parents, n.name)) for n in network.nodes if n.kind == "chance"]
    first, second = ((*network[name].parents, name) for name in ("D1", "D2"))
    worths = []
    for choices in product((0, 1), repeat=2 ** len(first[:-1])):
        policy = factor(np.eye(2)[list(choices)].reshape([2] * len(first)), first)
        operands = [part for each in (*fixed, policy) for part in each]
        worths.append(np.einsum(*operands, [axis[name] for name in second]).max(-1).sum())
    return max(worths)


def test_with_the_arcs_that_hugin_gets_limited_memory_loses_nothing():
    random, gains = np.random.default_rng(0), 0
    for _ in range(40):
        network = bneditor.Network()
        for name in ("A", "B", "D1", "C", "E", "D2", "U"):
            needed = {"C": "D1", "D2": "C", "U": "D2"}.get(name)
            parents = [each for each in network if each == needed or random.random() < 0.4]
            rows = 2 ** len(parents)
            if name == "U":
                network = bneditor.add_utility(network, name, parents, random.random(rows))
            elif name.startswith("D"):
                network = bneditor.add_decision(network, name, sees=parents)
            else:
                table = random.dirichlet([1, 1], rows)
                network = bneditor.add_node(network, name, parents=parents, table=table)
        worth = bneditor.solve(network).expected_utility
        exported = bneditor.loads(bneditor.dumps(network, "net"))
        assert best_with_limited_memory(exported) == pytest.approx(worth)
        gains += best_with_limited_memory(network) < worth - 1e-9
    assert gains > 3


@pytest.mark.parametrize("ending", UNREADABLE_ENDINGS)
def test_a_file_that_cannot_be_read_gets_advice(tmp_path, ending):
    noise = np.random.default_rng(0).bytes(500)
    for content in (noise, gzip.compress(noise), b"net Asia\n{ HEADER = { ID = Asia; }; };"):
        (path := tmp_path / f"a{ending.upper()}").write_bytes(content)
        with pytest.raises(bneditor.FileError, match=r"This is .*can't read\. .*(?i:save|export)"):
            bneditor.load(path)


def test_advice_goes_by_the_content_too(tmp_path):
    for text, program in {
        '<?xml version="1.0"?>\n<ProbModelXML formatVersion="0.2.0">': "OpenMarkov",
        'belief network "unknown"\nnode A {': "MSBN",
    }.items():
        (tmp_path / "a.xml").write_text(text)
        with pytest.raises(bneditor.FileError, match=program):
            bneditor.load(tmp_path / "a.xml")
