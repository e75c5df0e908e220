"""Weighing, reviewing and accepting a proposal, and what is refused."""

import threading
from dataclasses import replace

import pytest

import bneditor
from bneditor.learning.structure.proposal import Review
from bneditor.model.graph import cycles


@pytest.fixture(scope="module")
def asia():
    return bneditor.example("asia")


@pytest.fixture(scope="module")
def cases(asia):
    return bneditor.sample(asia, 4000)


def test_strengths_tell_firm_arcs_from_doubtful_ones(cases):
    few = cases.take(slice(600))
    weighed = bneditor.weigh_arcs(bneditor.propose_arcs(few), 30)
    by_ends = {frozenset(arc.ends): arc for arc in weighed.arcs}
    assert by_ends[frozenset(("bronc", "dysp"))].strength == 1
    assert 0 < min(arc.strength for arc in weighed.arcs) < 1
    assert bneditor.weigh_arcs(bneditor.propose_arcs(few), 30).arcs == weighed.arcs


def test_agreement_is_even_for_a_tie_and_whole_for_a_required_arc(cases):
    pair = cases.select(["smoke", "bronc"])
    for required, agreement in (([], 0.5), ([("smoke", "bronc")], 1)):
        (arc,) = bneditor.weigh_arcs(bneditor.propose_arcs(pair, required=required), 5).arcs
        assert (arc.strength, arc.agreement) == (1, agreement)


def test_a_proposal_without_arcs_is_weighed_and_accepted(cases):
    proposal = bneditor.weigh_arcs(bneditor.propose_arcs(cases.select(["smoke"])), 3)
    assert list(bneditor.accept_proposal(proposal)) == ["smoke"]


def test_accepting_keeps_places_notes_locked_tables_and_nodes_without_a_column(asia, cases):
    own = bneditor.update_nodes(asia, ["smoke"], note="Asked at the door", position=(7.0, 9.0))
    own = bneditor.add_node(own, "cough", parents=["bronc"], table=[[0.9, 0.1], [0.2, 0.8]])
    own = bneditor.lock_cells(own, "tub", bneditor.cells_of(own["tub"]))
    own = bneditor.add_arc(own, "asia", "xray")
    accepted = bneditor.accept_proposal(bneditor.propose_arcs(cases, network=own), own)
    assert [(n.id, n.note, n.position) for n in accepted.nodes] == [
        (n.id, n.note, n.position) for n in own.nodes
    ]
    assert (accepted["tub"], accepted["cough"]) == (own["tub"], own["cough"])
    assert "asia" not in accepted["xray"].parents


def test_no_arc_closes_a_cycle_through_a_hidden_node(asia, cases):
    seen = cases.select(["lung", "xray"])
    (arc,) = bneditor.propose_arcs(seen, network=asia).arcs
    assert (arc.ends, arc.decided) == (("lung", "xray"), True)
    with pytest.raises(bneditor.ModelError, match="cycle"):
        bneditor.accept_proposal(bneditor.propose_arcs(seen), asia, [("xray", "lung")])


def test_a_review_takes_leaves_and_turns_arcs(cases):
    three = cases.select(["smoke", "bronc", "lung"])
    own = bneditor.add_arc(bneditor.add_columns(bneditor.Network(), three), "bronc", "lung")
    proposal = bneditor.propose_arcs(three, network=own, tiers=[["smoke"], ["bronc", "lung"]])
    review = Review.of(proposal, own)
    assert review.arcs == [("smoke", "bronc"), ("smoke", "lung")]
    assert review.overlay(proposal, own, None).arcs["bronc", "lung"].dashed
    review = review.taking(2, True)
    with pytest.raises(bneditor.ModelError, match="cycle"):
        review.turning(1)
    review = review.turning(0).taking(1, False).following(bneditor.weigh_arcs(proposal, 2), own)
    accepted = bneditor.accept_proposal(proposal, own, review.arcs)
    assert set(accepted.arcs()) == {("bronc", "smoke"), ("bronc", "lung")}


def test_too_many_parents_are_refused_and_never_learned(shared):
    cases = bneditor.read_cases(shared / "cases" / "too-many-parents.csv")
    with pytest.raises(bneditor.TooLarge) as refusal:
        bneditor.learn_structure(cases, required=[(name, "Out") for name in cases.names[:-1]])
    assert (refusal.value.cells, refusal.value.nodes) == (2 * 3**24, ("Out",))
    for options in ({}, {"score": "bdeu"}, {"method": "pc"}):
        learned = bneditor.learn_structure(cases, **options)
        assert max(node.table.size for node in learned.nodes) <= 2**16


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"required": [("tub", "lung"), ("lung", "tub")]}, "cycle"),
        ({"required": [("tub", "tub")]}, "cycle"),
        ({"required": [("tub", "lung")], "forbidden": [("tub", "lung")]}, "also forbidden"),
        ({"required": [("tub", "lung")], "tiers": [["lung"], ["tub"]]}, "against the tiers"),
        ({"required": [("tub", "lung")], "max_parents": 0}, "limit of 0"),
        ({"required": ("tub", "lung")}, "as a pair"),
        ({"forbidden": [("Smoke", "lung")]}, "Did you mean “smoke”"),
        ({"tiers": [["tub"], ["tub"]]}, "two tiers"),
        ({"tiers": ["tub", "lung"]}, "list of names"),
        ({"method": "tan"}, "needs a target"),
        ({"method": "magic"}, "Choose from"),
        ({"significance": 5}, "between 0 and 1"),
        ({"seed": -1}, "negative"),
    ],
)
def test_options_that_make_no_sense_are_named(cases, options, words):
    with pytest.raises(bneditor.ModelError, match=words):
        bneditor.learn_structure(cases, **options)


def test_no_cases_are_refused(cases):
    with pytest.raises(bneditor.ModelError, match="no cases"):
        bneditor.learn_structure(cases.take(slice(0)))


def test_weighing_can_be_cancelled(cases):
    job, proposal = bneditor.Job(), bneditor.propose_arcs(cases)
    threading.Timer(0.05, job.cancel).start()
    with pytest.raises(bneditor.Cancelled):
        bneditor.weigh_arcs(proposal, 5000, job=job)


def test_turning_an_undecided_arc_makes_no_new_collider(cases):
    proposal = bneditor.propose_arcs(cases.select(["smoke", "bronc", "lung"]))
    review = Review.of(proposal, bneditor.Network())
    for place in (0, 1, 0, 1):
        parent, child = review.choices[place].ends
        turned = review.turning(place)
        assert (child, parent) in turned.arcs
        assert len({child for _, child in turned.arcs}) == 2
        review = Review(tuple(replace(each, turned_by_hand=False) for each in turned.choices))


def test_a_longer_cycle_through_a_hidden_node_is_left_out(asia, cases):
    seen = cases.select(["lung", "xray", "smoke"])
    against = [("xray", "smoke"), ("smoke", "lung")]
    proposal = bneditor.propose_arcs(seen, network=asia, required=against)
    assert "replaces the numbers of 3 tables" in proposal.warnings[0]
    assert "would close a cycle" in proposal.warnings[1]
    assert not cycles(bneditor.accept_proposal(proposal, asia))


def test_the_averaged_network_has_the_links_of_most_resamples_and_keeps_the_rules():
    cases = bneditor.sample(bneditor.example("asia"), 1500, seed=1)
    cases = cases.select(["asia", "bronc", "either", "xray", "dysp"])
    averaged = bneditor.propose_arcs(cases, method="averaged")
    assert all(arc.strength > 0.5 for arc in bneditor.weigh_arcs(averaged).arcs)
    assert {"bronc → dysp", "either → dysp"} <= set(map(str, averaged.arcs))
    rules = {"required": [("xray", "asia")], "forbidden": [("bronc", "dysp")], "max_parents": 1}
    network = bneditor.learn_structure(cases, method="averaged", **rules)
    assert ("xray", "asia") in network.arcs() and ("bronc", "dysp") not in network.arcs()
    assert max(len(node.parents) for node in network.nodes) == 1
