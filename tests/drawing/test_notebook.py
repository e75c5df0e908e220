import pickle
from xml.etree import ElementTree

import bneditor
from tests.diagrams import umbrella

ASIA = bneditor.example("asia")


def texts(shown):
    return {text.strip() for text in ElementTree.fromstring(shown._repr_svg_()).itertext()}


def test_a_network_shows_its_cards_and_an_empty_one_its_text():
    assert {node.label for node in ASIA.nodes} <= texts(ASIA)
    assert texts(bneditor.network_picture(ASIA)) == texts(ASIA)
    assert bneditor.Network()._repr_svg_() is None


def test_beliefs_show_the_question_as_it_was_asked():
    first, last = ASIA.nodes[0], ASIA.nodes[-1]
    evidence = {last.name: last.states[0]}
    beliefs = bneditor.Engine(ASIA).query(evidence, do={first.name: first.states[0]})
    observed = bneditor.set_finding(ASIA, last.name, last.states[0])
    asked = bneditor.intervene(observed, first.name, first.states[0])
    evidence.clear()
    assert beliefs._repr_svg_() == bneditor.to_svg(bneditor.network_picture(asked, beliefs))
    assert pickle.loads(pickle.dumps(beliefs)) == beliefs


def test_the_beliefs_of_a_diagram_show_its_worth():
    assert any("75.6" in text for text in texts(bneditor.Engine(umbrella()).query()))
