"""Published lessons, in a real browser."""

import pytest

import bneditor as bn
from bneditor.cli import main
from bneditor.errors import FileError, ModelError, TooLarge
from bneditor.teaching.lessons.registry import LESSONS
from bneditor.teaching.notation import plain_text

WALK = """count => Array.from({length: count}, () => {
    const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent);
    const math = document.querySelector("#formula [aria-label]")?.ariaLabel;
    const seen = [texts("h2")[0], texts(".sentence").join(""), math ?? texts("#formula").join(""),
        texts("tbody [id]"), document.documentElement.scrollWidth];
    document.getElementById("next").click();
    return seen;
})"""
MARKUP = "<img src=x></script>&amp;"


def show(tab, path, fragment=""):
    tab.goto("about:blank")
    tab.goto(path.as_uri() + fragment)
    tab.wait_for_selector("h2")


@pytest.fixture(scope="module")
def propagation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    bn.save(bn.example("asia"), folder / "asia.bif")
    steering = ["--stage", "propagation", "-e", "dysp=yes", "--root", "smoke"]
    assert main(["page", str(folder / "asia.bif"), str(folder / "a.html"), *steering]) == 0
    return folder / "a.html"


@pytest.fixture
def phone(tab):
    tab.set_viewport_size({"width": 390, "height": 844})
    yield tab
    tab.set_viewport_size({"width": 1366, "height": 768})


def test_every_step_is_on_the_page_as_text_and_fits_a_phone(phone, tmp_path):
    net = bn.add_node(bn.Network(), MARKUP, ['"><b>', "no"])
    net = bn.add_arc(bn.add_node(net, "Wet", ["yes", "no"]), MARKUP, "Wet")
    net = bn.set_finding(bn.set_table(net, "Wet", [[0.9, 0.1], [0.2, 0.8]]), "Wet", "yes")
    lessons = bn.timeline(net).lessons
    assert lessons[:2] == list(LESSONS[:2])
    for lesson in lessons:
        steps = bn.timeline(net, lesson=lesson.name)
        bn.save_lesson(steps, tmp_path / "a.html", MARKUP)
        show(phone, tmp_path / "a.html")
        assert phone.inner_text("h1") == MARKUP
        for step, seen in zip(steps, phone.evaluate(WALK, len(steps)), strict=True):
            cells = [cell for table in step.tables for row in table.rows for cell in row]
            assert seen == [step.title, step.sentence, plain_text(step.formula), cells, 390]


def test_clicks_keys_and_the_browsers_back_follow_the_link(tab, propagation):
    def is_at(number):
        tab.wait_for_selector(f"#count:text-matches('· {number}.of')")
        return tab.url.endswith(f"#propagation/{number}")

    show(tab, propagation, "#propagation/3")
    tab.click("#next")
    assert is_at(4)
    tab.keyboard.press("ArrowRight")
    assert is_at(5)
    tab.go_back()
    assert is_at(4)
    tab.click("#back")
    assert is_at(3)
    tab.click("#stages a")
    assert is_at(1)
    tab.keyboard.press("PageUp")
    assert is_at(1)
    show(tab, propagation, "#propagation/99")
    assert "no step “propagation/99”" in tab.inner_text("#alert")


def test_a_swipe_turns_the_step(phone, propagation):
    show(phone, propagation, "#propagation/3")
    screen = phone.context.new_cdp_session(phone)
    for kind, xs in ("Start", [300]), ("Move", [200]), ("Move", [100]), ("End", []):
        points = [{"x": x, "y": 130} for x in xs]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    phone.wait_for_url("**#propagation/4")


def test_pointing_at_a_result_lights_its_sources(tab, propagation):
    show(tab, propagation, "#propagation/9")
    assert not tab.locator(".source").count()
    tab.hover("[data-working]")
    sources = tab.locator(".source").all_inner_texts()
    assert sum(map(float, sources)) == pytest.approx(0.43597, abs=1e-5)  # P(dysp = yes)
    assert tab.inner_text("#working").endswith(" + ".join(sources))


def test_what_cannot_be_published_is_refused(propagation, tmp_path, capsys, monkeypatch):
    steps, out = bn.timeline(bn.example("asia")), tmp_path / "a.html"
    with pytest.raises(FileError, match="must end in"):
        bn.save_lesson(steps, tmp_path / "a.bif")
    with pytest.raises(ModelError, match="stages of this lesson"):
        bn.save_lesson(steps, out, stage="gibbs")
    monkeypatch.setattr("bneditor.export.page.lesson.MAX_SLIDES", 20)
    with pytest.raises(TooLarge, match="Publish a stage"):
        bn.save_lesson(steps, out)
    command = ["page", str(propagation.with_name("asia.bif")), str(out)]
    for options in ["--first", "tub"], ["--lesson", "sampling", "--notes"]:
        with pytest.raises(SystemExit):
            main([*command, *options])
        assert options[-1].replace("tub", "--first steers") in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
