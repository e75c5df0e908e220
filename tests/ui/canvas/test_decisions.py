"""An influence diagram in the real window: cards, tables, analyses and the Compile tab."""

import pytest
from PySide6.QtCore import QPoint

import bneditor as bn
from bneditor.analysis.registry import ANALYSES, DECISION_TREE, VALUE_OF_TEST
from bneditor.analysis.report_choices import describe_request
from bneditor.drawing.shapes import Text
from bneditor.model.node import Role
from bneditor.ui.compile.controls import Steering
from bneditor.ui.properties.properties_panel import PropertiesPanel
from tests.diagrams import umbrella, wildcatter
from tests.formats.test_dialects import OTHERS
from tests.ui.driving import click, click_button, press, type_text


def words_on(canvas, name):
    canvas.settle()
    shapes = canvas.view.canvas_scene.cards[canvas.network[name].id].shapes
    return [shape.text for shape in shapes if isinstance(shape, Text)]


def select(canvas, name):
    canvas.session.select([canvas.network[name].id])
    canvas.settle()


def test_a_decision_and_its_cost_from_the_palette(canvas):
    canvas.open(bn.Network())
    tiles = canvas.window.parts.canvas.strip.tiles
    for tile, name in (("Decision", "Build"), ("Utility", "Profit")):
        click(tiles[tile])
        type_text(f"{name}\n")
    select(canvas, "Build")
    type_text("lProfit\n")
    select(canvas, "Profit")
    press(canvas.window, "Ctrl+T")
    type_text("$2,500\n-40\n")
    assert words_on(canvas, "Build") == ["Build", "yes", "2,500", "no", "−40", "best: yes"]
    weight = canvas.window.parts.properties.utility.weight
    weight.setFocus()
    weight.selectAll()
    type_text("-2\n")
    assert words_on(canvas, "Profit") == ["Profit", "80", "× -2"]
    canvas.view.setFocus()
    press(canvas.window, "Ctrl+Z")
    assert words_on(canvas, "Profit") == ["Profit", "2,500", "expected"]


def test_a_new_utility_depends_on_the_selection(canvas):
    canvas.open(umbrella())
    select(canvas, "Umbrella")
    type_text("uWeight to carry\n")
    assert canvas.network["Weight to carry"].parents == ("Umbrella",)
    assert canvas.network.utilities == ("Happiness", "Weight to carry")


def test_cards_follow_findings_and_fixed_options(canvas):
    canvas.open(umbrella())
    assert words_on(canvas, "Umbrella")[1:] == ["Take", "35", "Leave", "70", "best policy: 75.6"]
    click(canvas.port, canvas.row("Weather", 0))
    assert words_on(canvas, "Umbrella")[1:] == ["Take", "70", "Leave", "0", "best: Take"]
    click(canvas.port, canvas.row("Umbrella", 1))
    assert words_on(canvas, "Umbrella")[-1] == "fixed"
    assert words_on(canvas, "Happiness")[1] == "0"


def test_the_table_shows_the_policy_and_takes_no_numbers(canvas):
    canvas.open(umbrella())
    select(canvas, "Umbrella")
    grid = canvas.window.parts.table.grid
    assert [tile.text for tile in grid.sums.tiles()] == ["Leave", "Leave", "Take"]
    assert grid.view.sheet_model.index(2, 0).data() == "51.579"
    before = canvas.network
    press(canvas.window, "Ctrl+T")
    type_text("5")
    press(canvas.window, "Del")
    assert canvas.network is before
    assert "worked out, not typed" in canvas.notices[0]
    click(canvas.port, canvas.row("Weather", 1))
    canvas.settle()
    assert [tile.text for tile in grid.sums.tiles()] == ["Leave"]


def test_unordered_decisions_are_explained_on_the_canvas(canvas):
    canvas.open(bn.add_decision(umbrella(), "Boots"))
    assert "is decided first" in canvas.window.parts.inference.status.text.text()
    assert "30.0%" in words_on(canvas, "Weather")
    assert words_on(canvas, "Happiness")[1] == "–"


def open_page(canvas, kind):
    place = canvas.window.parts.analyses
    place.open(kind)
    canvas.settle()
    return place.page


def test_a_survey_is_priced_and_added(canvas):
    canvas.open(bn.remove_nodes(umbrella(), ["Forecast"]))
    select(canvas, "Weather")
    page = open_page(canvas, VALUE_OF_TEST)
    for key, text in (("sensitivity", "80"), ("specificity", "0,8"), ("price", "4")):
        field = page.controls.fields[key]
        field.setFocus()
        field.selectAll()
        type_text(f"{text}\n")
    canvas.settle()
    assert "is worth 5.6" in page.view.result.sentence
    assert "it pays, and gains 1.6" in page.view.result.sentence
    click_button(page, "Add the test to the network")
    assert words_on(canvas, "Happiness")[1] == "75.6"


def test_a_drawn_test_is_priced_and_linked(canvas):
    canvas.open(bn.remove_arc(umbrella(), "Forecast", "Umbrella"))
    select(canvas, "Forecast")
    page = open_page(canvas, VALUE_OF_TEST)
    assert page.controls.fields["sensitivity"].isHidden()
    assert "Forecast before Umbrella is worth 5.6" in page.view.result.sentence
    asked = bn.add_to_report(canvas.session.network, VALUE_OF_TEST, **page.options())
    assert describe_request(asked, asked.report.analyses[0]) == "Value of a test: Forecast"
    click_button(page, "Let the decision see it")
    assert words_on(canvas, "Happiness")[1] == "75.6"


def test_the_trees_branches_fold_by_click_and_keys(canvas):
    canvas.open(wildcatter())
    tree = open_page(canvas, DECISION_TREE).view.tree
    whole = len(tree.shown)
    click(tree, QPoint(*map(round, tree.chart.rows[1].centre)))
    assert [each.label for each in tree.shown.values()][1:3] == ["Test = yes", "Test = no"]
    press(tree, "Right")
    assert len(tree.shown) == whole
    for key in ("Down", "Left"):
        press(tree, key)
    assert len(tree.shown) == whole - 5
    assert tree.accessibleDescription() == "Result = closed (24.0%) is worth 77.5. Folded."


def test_a_file_offers_its_other_reading_and_a_decision_can_forget(canvas):
    canvas.window.editor.opening.open(OTHERS / "limited-memory.net")
    canvas.settle()
    assert words_on(canvas, "Prize")[1] == "50"
    click_button(canvas.window, "Forget nothing")
    assert words_on(canvas, "Prize")[1] == "100"
    select(canvas, "Evening")
    canvas.window.findChild(PropertiesPanel).memory.setFocus()
    press(canvas.window, "Down")
    assert words_on(canvas, "Prize")[1] == "50"


@pytest.mark.parametrize("fixed", [False, True])
def test_every_analysis_answers_or_says_why_not(canvas, fixed):
    net = bn.update_nodes(wildcatter(), ["Oil"], role=Role.HYPOTHESIS)
    for name in net.decisions if fixed else ():
        net = bn.set_finding(net, name, "yes")
    canvas.open(net)
    for name in ("Oil", "Reward"):
        select(canvas, name)
        for kind in ANALYSES:
            page = open_page(canvas, kind)
            assert "no node named" not in page.sentence.text()
            assert page.sentence.isHidden() or page.sentence.text() != "Working…"


def test_the_compile_tab_shows_the_network_under_the_policy(canvas, qtbot):
    canvas.open(wildcatter())
    select(canvas, "Cost")
    press(canvas.window, "Ctrl+2")
    part = canvas.window.parts.compile
    qtbot.waitUntil(lambda: part.player.frame is not None and not part.player.stale)
    assert part.player.frame.timeline.material.names == ["Test", "Oil", "Result", "Drill"]
    part.findChild(Steering).click(None, 1, False)
    assert canvas.selected == ["Oil"]


def test_criteria_and_a_risk_tolerance_are_typed_in_the_properties(canvas):
    net = bn.add_decision(bn.Network(), "Drug", ["old", "new"], position=(0, 0))
    net = bn.add_node(net, "Works", table=[0.5, 0.5], position=(300, 0))
    net = bn.add_utility(net, "Price", ["Drug"], [100, 500], position=(0, 200))
    canvas.open(bn.add_utility(net, "Life", ["Drug", "Works"], [1, 1, 4, 0], position=(300, 200)))
    fields = canvas.window.parts.properties.utility

    def enter(field, text):
        field.setFocus()
        field.selectAll()
        type_text(f"{text}\n")

    select(canvas, "Price")
    enter(fields.criterion, "Cost")
    fields.better.setFocus()
    press(canvas.window, "Down")
    select(canvas, "Life")
    enter(fields.criterion, "Years")
    enter(fields.worth, "1k")
    enter(fields.criterion, "Life-years")
    assert words_on(canvas, "Drug") == ["Drug", "old", "900", "new", "1,500", "best: new"]
    assert words_on(canvas, "Price") == ["Price", "500", "Cost"]
    assert words_on(canvas, "Life") == ["Life", "2", "Life-years"]
    enter(fields.risk, "1000")
    assert words_on(canvas, "Drug") == ["Drug", "old", "900", "new", "175", "CE · best: old"]
    enter(fields.criterion, "Cost")  # It is completed as it is typed.
    assert canvas.network["Life"].criterion == "Cost"


def test_a_new_utility_joins_the_selected_ones(canvas):
    canvas.open(bn.add_utility(umbrella(), "Fee", [], [-5]))
    total = bn.solve(canvas.network).expected_utility
    canvas.session.select([canvas.network[name].id for name in ("Happiness", "Fee")])
    type_text("uBoth\n")
    assert words_on(canvas, "Fee") == ["Fee", "−5", "a part"]
    assert words_on(canvas, "Both")[-2:] == [f"{total:g}", "expected"]
