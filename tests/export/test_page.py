"""Published pages, in a real browser. Their numbers are checked against the engine's."""

import gzip
import json
import random
from dataclasses import replace
from itertools import count
from urllib.parse import quote

import numpy as np
import pytest

import bneditor as bn
from bneditor.cli import main
from bneditor.drawing.card_contents import CardContents
from bneditor.errors import ImpossibleEvidence
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.graph import with_ancestors
from bneditor.text import percent_texts, utility_texts
from tests.diagrams import umbrella, wildcatter
from tests.formats.samples import NOISY_MAX
from tests.inference.decisions.policies import random_diagram
from tests.inference.enumeration import random_network

ANSWERS = """questions => JSON.stringify(JSON.parse(questions).map(question => {
    const found = new Map(question.map(([name, finding]) =>
        [page.nodes.findIndex(node => node.name === name), finding]));
    const answer = inference.answer(found);
    const named = all => Object.fromEntries([...all].map(([v, x]) => [page.nodes[v].name, x]));
    return answer && {
        ...answer, beliefs: named(answer.beliefs.entries()), options: named(answer.options)};
}))"""


@pytest.fixture
def publish(tab, tmp_path):
    numbers = count()

    def publish(net, fragment="", **options):
        path = tmp_path / f"{next(numbers)}.html"
        left_out = bn.save_page(net, path, **options)
        tab.goto(path.as_uri() + fragment)
        return left_out

    return publish


def answers(tab, net, questions):
    """The script's own numbers, for pairs of findings and interventions."""

    def finding(name, given, forced):
        states = net[name].states
        if isinstance(given, str):
            weights = [float(given == state) for state in states]
            return name, {"weights": weights, "state": states.index(given), "forced": forced}
        return name, {"weights": list(given), "state": -1, "forced": False}

    listed = [
        [finding(n, g, n in do) for n, g in {**found, **do}.items()] for found, do in questions
    ]
    return json.loads(tab.evaluate(ANSWERS, json.dumps(listed)))


def shown(tab, selector=".card[data-node]"):
    """The figures and the summary of each card, by its node's name."""
    read = """views => views.map(view => [page.nodes[view.dataset.node].name,
        ['.figure', '.summary'].flatMap(part => all(part, view).map(e => e.textContent))])"""
    return dict(tab.eval_on_selector_all(selector, read))


def as_in_the_window(net):
    beliefs, texts = bn.Engine(net).query(net.entered), {}
    for name, node in net.items():
        card = CardContents.of(net, node, beliefs)
        figures = (
            utility_texts(card.utilities) if card.utilities else percent_texts(card.probabilities)
        )
        texts[name] = figures + [card.summary] * bool(card.summary)
    return texts


def row(tab, net, name, state, within="#view"):
    return tab.locator(within).get_by_role("button", name=f"{net[name].label}: {state},")


@pytest.mark.parametrize(
    "name", ["alarm", "insurance", "hailfinder", "hepar2", "win95pts", "pathfinder", "andes"]
)
def test_the_page_gives_the_published_answers(tab, publish, shared, tmp_path, name):
    net = bn.load(shared / f"networks/{name}.bif.gz")
    # The layout is tested elsewhere, and would take most of the time.
    publish(net, inputs=list(net), outputs=list(net)[:1])
    right = json.loads(gzip.decompress((shared / f"answers/{name}.json.gz").read_bytes()))
    found = answers(tab, net, [(each["evidence"], {}) for each in right])
    for ours, theirs in zip(found, right, strict=True):
        assert ours["logEvidence"] == pytest.approx(theirs["log_evidence"], abs=1e-9)
        for node, belief in theirs["posteriors"].items():
            assert np.allclose(ours["beliefs"][node], [*belief.values()], rtol=0, atol=1e-9)


def agrees_with_the_engine(tab, net, questions):
    engine = bn.Engine(net)
    for (found, do), ours in zip(questions, answers(tab, net, questions), strict=True):
        try:
            beliefs = engine.query(found, do)
        except ImpossibleEvidence:
            assert ours is None, (found, do)
            continue
        assert ours["logEvidence"] == pytest.approx(beliefs.log_evidence, abs=1e-9), (found, do)
        for name in beliefs:
            assert ours["beliefs"][name] == pytest.approx(beliefs.vector(name), abs=1e-9)
        if solution := beliefs.solution:
            close = {"rel": 1e-9, "abs": 1e-9}
            assert ours["total"] == pytest.approx(solution.expected_utility, **close)
            assert ours["utilities"] == pytest.approx([*solution.utilities.values()], **close)
            # The page also takes as made a fixed decision that came before one in the past.
            past = with_ancestors(net, solution.made)
            assert ours["options"] == {
                name: pytest.approx([*options.values()], **close)
                for name, options in solution.options.items()
                if name not in past
            }, (found, do)


def random_questions(net, seed, how_many):
    rng, names = random.Random(seed), [name for name in net if name not in net.utilities]
    questions = []
    for _ in range(how_many):
        found, do = {}, {}
        for name in rng.sample(names, rng.randint(0, min(3, len(names)))):
            kind, states = rng.random(), net[name].states
            if kind < 0.2 and name not in net.decisions:
                found[name] = [rng.random() for _ in states]
            else:
                (do if kind > 0.8 else found)[name] = rng.choice(states)
        questions.append((found, do))
    return questions


@pytest.mark.parametrize("seed", range(3))
def test_tiny_and_zero_entries_give_the_engines_answers(tab, publish, seed):
    net = random_network(np.random.default_rng(seed), 7, tiny=True)
    publish(net)
    agrees_with_the_engine(tab, net, random_questions(net, seed, 15))


def test_a_noisy_max_keeps_its_small_tables_under_interventions(tab, publish):
    publish(net := bn.load(NOISY_MAX))
    agrees_with_the_engine(tab, net, random_questions(net, 0, 20))


def test_findings_that_pull_both_ways_dont_underflow(tab, publish):
    net = bn.add_node(bn.Network(), "Cause", ["a", "b"], table=[0.25, 0.75])
    for index in range(40):
        net = bn.add_node(net, f"S{index}", ["a", "b"], ["Cause"], [[1, 1e-30], [1e-30, 1]])
    publish(net, "#" + "&".join(f"S{index}={'ab'[index // 20]}" for index in range(40)))
    assert shown(tab)["Cause"] == ["25.0%", "75.0%"]
    assert tab.inner_text("#status") == "P(evidence) = 1e-600"
    publish(net, "#" + "&".join(f"S{index}=a" for index in range(40)))
    assert shown(tab)["Cause"] == [">99.9%", "<0.1%"]


@pytest.mark.parametrize("seed", range(5))
def test_random_diagrams_are_solved_as_by_the_engine(tab, publish, seed):
    net = random_diagram(seed)
    publish(net)
    agrees_with_the_engine(tab, net, random_questions(net, seed, 12))


def test_decisions_show_what_the_window_does(tab, publish, shared):
    clicks = [
        (wildcatter(), [("Oil", "wet"), ("Oil", "wet"), ("Result", "open"), ("Drill", "no")]),
        (bn.load(shared / "faults/river.bif"), [("Restock", "no")]),
        (umbrella(), [("Forecast", "Rainy"), ("Umbrella", "Leave")]),
    ]
    for net, steps in clicks:
        publish(net)
        assert shown(tab) == as_in_the_window(net)
        for name, state in steps:
            row(tab, net, name, state).click()
            net = (
                bn.retract(net, [name])
                if name in net.findings
                else bn.set_finding(net, name, state)
            )
            assert shown(tab) == as_in_the_window(net)


def test_ties_are_rounded_as_in_the_window(tab, publish):
    publish(bn.example("asia"))
    chances = [(n + 0.5) / 1000 + error for n in range(1000) for error in (-1e-17, 0, 2e-19 * n)]
    assert tab.evaluate("percentTexts", chances) == percent_texts(chances)


def test_time_is_published_unrolled(tab, publish):
    net = bn.set_steps(bn.example("hiv"), 4)
    publish(net)
    tab.click("#as-list")
    texts = shown(tab, ".field")
    for name, right in as_in_the_window(bn.show_step(net, 2)).items():
        assert [*filter(None, texts.get(name) or texts[f"{name} [2]"])] == right


def test_clicks_keys_and_back_enter_and_retract_findings(tab, publish):
    net = bn.example("asia")
    publish(net, "#asia=yes")
    row(tab, net, "dysp", "yes").click()
    both = bn.set_finding(bn.set_finding(net, "asia", "yes"), "dysp", "yes")
    assert tab.url.endswith("#asia=yes&dysp=yes")
    assert shown(tab) == as_in_the_window(both)
    assert tab.inner_text("#status") == "P(evidence) = 0.004501"
    track, bar = (
        row(tab, net, "bronc", "yes").locator(p).bounding_box() for p in (".track", ".bar")
    )
    assert bar["width"] / track["width"] == pytest.approx(0.811, abs=0.01)
    tab.keyboard.press("Enter")
    assert tab.url.endswith("#asia=yes")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Shift+Space")
    assert shown(tab) == as_in_the_window(both)
    tab.go_back()
    tab.wait_for_selector("#findings button:only-child")
    assert shown(tab) == as_in_the_window(bn.retract(both, ["dysp"]))
    row(tab, net, "tub", "yes").click()
    row(tab, net, "either", "no").dblclick()
    assert tab.inner_text("#alert").endswith(": Tuberculosis = yes and Either = no clash.")
    assert shown(tab)["lung"] == ["–", "–"]
    tab.click("#clear")
    assert shown(tab) == as_in_the_window(net)


def test_a_drag_pans_and_the_wheel_zooms_and_neither_sets_a_finding(tab, publish):
    publish(net := bn.example("asia"))
    track = row(tab, net, "lung", "yes").locator(".track")
    before = track.bounding_box()
    tab.mouse.move(x := before["x"] + 2, y := before["y"] + 5)
    tab.mouse.down()
    tab.mouse.move(x + 100, y + 40, steps=2)
    tab.mouse.up()
    assert track.bounding_box()["x"] == pytest.approx(before["x"] + 100, abs=2)
    assert "#" not in tab.url
    tab.mouse.wheel(0, -300)
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    after = track.bounding_box()
    assert after["width"] > 1.3 * before["width"]
    assert after["x"] == pytest.approx(before["x"] + 100, abs=4)


def test_scenarios_bring_interventions_and_soft_findings(tab, publish):
    net = bn.set_finding(bn.intervene(bn.example("asia"), "either", "yes"), "dysp", [0.2, 0.7])
    net = bn.set_finding(bn.retract(treated := bn.save_scenario(net, "Treated")), "smoke", "no")
    publish(net)
    assert shown(tab) == as_in_the_window(net)
    tab.select_option("#scenario", "Treated")
    tab.reload()
    assert shown(tab) == as_in_the_window(treated)
    assert tab.locator("#scenario").input_value() == "Treated"
    assert tab.locator(".cut").count() == len(net["either"].parents)
    tab.click("#clear")
    tab.reload()
    assert shown(tab) == as_in_the_window(bn.retract(net))


def test_a_form_works_by_touch_on_a_phone(tab, publish):
    net = bn.save_scenario(bn.set_finding(bn.example("asia"), "xray", "yes"), "Shadow")
    tab.set_viewport_size({"width": 390, "height": 844})
    left_out = publish(bn.retract(net), inputs=["smoke", "dysp"], outputs=["lung"])
    row(tab, net, "smoke", "yes", "#inputs").tap()
    assert shown(tab, "#outputs .field") == {"lung": ["10.0%", "90.0%", ""]}
    assert tab.evaluate("[document.body, main].every(e => e.scrollWidth <= 390)")
    tab.set_viewport_size({"width": 1366, "height": 768})
    assert left_out == [
        "The scenario “Shadow” is left out, since the form has no input for “xray”."
    ]
    assert not any(word in tab.content() for word in ("bronc", "Tuberculosis", "Shadow"))


def test_folded_groups_long_cards_and_pies_follow(tab, publish):
    states = [f"s{index}" for index in range(30)]
    net = bn.add_node(bn.Network(), "Long", states, table=np.arange(1, 31) / 465)
    net = bn.add_node(net, "Pie", ["yes", "no"], ["Long"], [[0.9, 0.1]] * 5 + [[0, 1]] * 25)
    net = bn.add_node(net, "Inner", ["yes", "no"], ["Pie"], [[1, 0], [0.5, 0.5]])
    net = net.replacing([net["Pie"].updated(display="pie"), net["Inner"].updated(group="Site")])
    net = net.regrouped()
    publish(net.with_groups([replace(net.group("Site"), folded=True, outputs=("Inner",))]))
    labels = tab.locator('.card[data-node="0"] .label')
    assert labels.all_text_contents() == [*states[19:], "19 more…"]
    row(tab, net, "Pie", "yes").locator(".label").click()
    assert labels.all_text_contents()[:5] == states[:5]
    assert shown(tab, "[data-members] [data-node]") == {"Inner": ["100%", "0%"]}
    labels.last.click()
    row(tab, net, "Long", "s29", "#list").click()
    assert "clash" in tab.inner_text("#alert")


def test_text_stays_text_in_the_page_and_its_link(tab, publish):
    odd = '</script><!--<b id="x"> & a=b#c+50% \'é😀\' fill="#123456"'
    net = bn.add_node(bn.Network(name=odd, note=odd), odd, [odd, "__proto__"], table=[0.5, 0.5])
    net = bn.add_node(net.replacing([net[odd].updated(note=odd, group="<i>")]).regrouped(), "do:x")
    publish(bn.save_scenario(net, odd), "#nothing=1&do%3Ax=maybe", notes=True)
    assert tab.inner_text("#alert").endswith("no input “nothing”. “do:x” has no state “maybe”.")
    assert tab.title() == tab.inner_text("h1") == tab.text_content("#list .note") == odd
    assert tab.locator("#x, b").count() == 0
    tab.locator('.card[data-node="0"] .row').first.click()
    tab.reload()
    assert shown(tab)[odd] == ["100%", "0%"]
    publish(net, f"#{quote(odd, safe='')}=__proto__")
    assert shown(tab)[odd] == ["0%", "100%"]


def test_nothing_private_goes_with_the_page_unless_asked(tmp_path, capsys):
    net = bn.loads(
        'network n { property "SECRET"; } // SECRET\n'
        'variable A { type discrete [2] {a, b}; property "SECRET"; }\n'
        "probability (A) { table 0.5, 0.5; }"
    )
    note = Annotation(AnnotationKind.NOTE, "NOTED3", (0, 200), (200, 90))
    net = replace(
        net.replacing([net["A"].updated(note="NOTED1")]), note="NOTED2", annotations=(note,)
    )
    bn.save(net, file := tmp_path / "SECRET.bif")
    out = tmp_path / "out.html"
    for options in ([], ["--notes"]):
        assert main(["page", str(file), str(out), *options]) == 0
        text = out.read_text("utf-8")
        assert "SECRET" not in text and tmp_path.name not in text
        assert [f"NOTED{index}" in text for index in (1, 2, 3)] == [bool(options)] * 3
        assert "tables" in capsys.readouterr().out


def dense():
    net = bn.Network()
    for index in range(26):
        net = bn.add_node(net, f"R{index}")
    for a in range(26):
        for b in range(a):
            net = bn.add_node(net, f"C{a} {b}", parents=[f"R{a}", f"R{b}"])
    return net.replacing(node.updated(position=(node.id, 0)) for node in net.nodes)


@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (bn.Network, {}, "no nodes"),
        (lambda: bn.add_node(bn.Network(), "Bad", table=[0.2, 0.2]), {}, "errors.*“Bad”"),
        (lambda: bn.set_risk_attitude(umbrella(), tolerance=50), {}, "attitude to risk"),
        (lambda: bn.add_decision(umbrella(), "Hat"), {}, "“Hat”.*decided first"),
        (lambda: bn.set_steps(bn.example("hiv"), 5000), {}, "over 5,000 steps"),
        (dense, {}, "too large.*“R"),
        (umbrella, {"inputs": ["Weather"]}, "one output"),
        (umbrella, {"inputs": ["Wether"], "outputs": ["Umbrella"]}, "Wether"),
        (
            lambda: bn.set_finding(umbrella(), "Weather", "Rain"),
            {"inputs": ["Forecast"], "outputs": ["Umbrella"]},
            "hide.*“Weather”",
        ),
    ],
)
def test_what_cant_be_published_is_refused_by_name(tmp_path, make, options, words):
    with pytest.raises(bn.Error, match=words):
        bn.save_page(make(), tmp_path / "out.html", **options)
    assert not any(tmp_path.iterdir())
