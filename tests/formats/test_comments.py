"""Comments in a BIF file stay with the blocks and rows that they stood by."""

import re

import numpy as np
import pyagrum
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor as bn
from bneditor.editing.clipboard import copy_nodes, paste_nodes
from tests.formats.programs import pgmpy_bif_reader
from tests.formats.samples import TWO_NODES, without_comments
from tests.processes import two_chains

COMMENTED = """// Elicited on 3 March.
network unknown {}
variable Rain { type discrete [ 2 ] { yes, no }; } /* source: the station record */
/**
 * Größe 雨
 * second line
 */
variable Wet { type discrete [ 2 ] { yes, /* at dawn */ no }; }
probability ( Rain ) { table 0.2, 0.8; } // 73 days of 365
// From the survey
probability ( Wet | Rain ) {
  // dry days
  (no) 0.1, 0.9; // a guess
  (yes) 0.9, 0.1; // counted
}
// The end
"""
SAVED = """// Elicited on 3 March.
network unknown {
  property bneditor_version = "2";
}
variable Rain {
  // source: the station record
  type discrete [ 2 ] { yes, no };
}
// Größe 雨
// second line
variable Wet {
  // at dawn
  type discrete [ 2 ] { yes, no };
}
probability ( Rain ) {
  // 73 days of 365
  table 0.2, 0.8;
}
// From the survey
probability ( Wet | Rain ) {
  (yes) 0.9, 0.1; // counted
  // dry days
  // a guess
  (no) 0.1, 0.9;
}
// The end
"""
NETWORK = bn.loads(COMMENTED)
TOKENS = re.findall(r"[\w.]+|\S", TWO_NODES)


def test_comments_stay_by_their_blocks_through_repeated_saves(tmp_path):
    network = NETWORK
    for _ in range(2):
        bn.save(network, tmp_path / "a.bif")
        assert (tmp_path / "a.bif").read_text("utf-8") == SAVED
        network = bn.load(tmp_path / "a.bif")
        assert network == NETWORK


def everywhere(style, text=""):
    return " ".join(f"{token} {style.format(f'c{n}. {text}')}" for n, token in enumerate(TOKENS))


@pytest.mark.parametrize("style", ["/* {} */", "// {}\n", "\n/* {}\n*/\n"])
def test_a_comment_may_stand_between_any_two_words(style):
    network = bn.loads(everywhere(style))
    text = bn.dumps(network)
    assert without_comments(network) == bn.loads(TWO_NODES)
    assert sorted(map(int, re.findall(r"// c(\d+)\.", text))) == list(range(len(TOKENS)))
    assert bn.dumps(bn.loads(text)) == text
    assert bn.loads(text) == network


WORDS = [
    "variable X {",
    "}",
    ";",
    '"',
    "/*",
    "//",
    "\\",
    "table 1",
    "é",
    "雨",
    "😀",
    "\0",
    "\x85",
    "\n",
]
AWKWARD = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map("".join)


@settings(max_examples=25)
@given(AWKWARD.filter(lambda text: "*/" not in text))
def test_no_comment_troubles_pyagrum_or_us(tmp_path, text):
    network, path = bn.loads(everywhere("/* {} */", text)), tmp_path / "a.bif"
    bn.save(network, path)
    assert bn.load(path) == network
    assert np.allclose(pyagrum.loadBN(str(path)).cpt("B").toarray(), network["B"].table)


@pytest.mark.parametrize("key_letters", [100, 0], ids=["rows", "flat"])
def test_no_comment_troubles_pgmpy(tmp_path, monkeypatch, key_letters):
    monkeypatch.setattr("bneditor.formats.bif.writer.MAX_KEY_LETTERS", key_letters)
    network = bn.loads(everywhere("/* {} */", " ".join(WORDS) + "long " * 2000))
    bn.save(network, tmp_path / "a.bif")
    model = pgmpy_bif_reader()(str(tmp_path / "a.bif")).get_model()
    assert np.allclose(model.get_cpds("B").values.T, network["B"].table)


def test_a_rows_comment_follows_its_row():
    network = bn.rename_state(bn.rename_node(NETWORK, "Rain", "Storm"), "Storm", "yes", "heavy")
    assert "(heavy) 0.9, 0.1; // counted" in bn.dumps(network)
    network = bn.reorder_states(NETWORK, "Rain", ["no", "yes"])
    assert "(yes) 0.9, 0.1; // counted" in bn.dumps(network)


def test_deleting_a_node_deletes_its_comments_alone():
    text = bn.dumps(bn.remove_nodes(NETWORK, ["Rain"]))
    assert "station" not in text
    assert "73 days" not in text
    for kept in ("// Elicited", "// Größe 雨", "// (Rain = yes) counted", "// The end"):
        assert kept in text


def test_comments_are_pasted_with_their_node():
    text = bn.dumps(paste_nodes(NETWORK, copy_nodes(NETWORK, ["Wet"])).network)
    assert [text.count(each) for each in ("0.1; // counted", "雨", "station", "Elic")] == [
        2,
        2,
        1,
        1,
    ]


@pytest.mark.parametrize("format", ["xdsl", "net", "dne", "xmlbif"])
def test_comments_come_back_from_other_formats(format):
    assert bn.dumps(bn.loads(bn.dumps(NETWORK, format))) == SAVED


def test_a_utility_and_a_later_slice_keep_their_comments():
    network = bn.set_kind(NETWORK, "Wet", "utility")
    assert bn.loads(bn.dumps(network))["Wet"].comments == NETWORK["Wet"].comments
    head, keyword, tail = bn.dumps(two_chains()).rpartition("probability")
    text = f"{head}// Later\n{keyword}{tail}"
    assert bn.loads(text).is_dynamic
    assert bn.dumps(bn.loads(text)) == text
