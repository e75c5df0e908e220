"""Quantities on a published page, in a real browser, beside the engine."""

import pytest

import bneditor as bn
from bneditor.export.page.grid_trials import cells_of
from bneditor.inference.quantities.fixed_grid import FixedGrids
from bneditor.job import Job
from bneditor.model.variable import Range

FIGURES = """name => {
    const v = page.nodes.findIndex(node => node.name === name);
    const {mean, quantile} = figuresOf(cells[v], answer.beliefs[v], findings.get(v)?.span);
    return [mean, quantile(0.95)];
}"""


def register():
    rows = [f"R{i}\t{10 + 5 * i}%\t{1000 * i}\t{2000 * i}\t{5000 * i}" for i in range(1, 7)]
    return bn.add_risks(bn.Network(), "\n".join(["Risk\tChance\tLow\tLikely\tHigh", *rows]))


def test_a_range_typed_on_a_total_moves_its_parts_as_in_the_engine(tab, tmp_path):
    net = register()
    bn.save_page(net, path := tmp_path / "page.html")
    tab.goto(path.as_uri())
    tab.locator(".card", has_text="Total").click()
    tab.keyboard.type("> 33k\n")
    beliefs, error = bn.Engine(net).query({"Total": "> 33000"}), tab.evaluate("measured.share")
    for _ in range(2):
        for name, true in beliefs.quantities.items():
            wanted = pytest.approx([true.mean, true.quantile(0.95)], abs=error * true.sd)
            assert tab.evaluate(FIGURES, name) == wanted
        tab.reload()  # The link holds the finding.
    tab.goto(path.as_uri() + "#Total=0")
    assert tab.evaluate(FIGURES, "R1") == [0, 0]
    tab.goto(path.as_uri() + "#Total=1,5")
    assert "no number or range" in tab.inner_text("#alert")


def test_options_are_worth_what_a_closed_form_says(tab, tmp_path):
    net = bn.add_decision(bn.Network(), "Act", ["no", "yes"])
    net = bn.add_quantity(net, "A", 'Uniform(0, If(Act == "yes", 40, 100))', ["Act"])
    net = bn.add_quantity(net, "B", "Bernoulli(0.5) * Uniform(10, 30)")
    net = bn.add_utility(bn.add_quantity(net, "Total", "A + B", ["A", "B"]), "Value")
    net = bn.set_formula(net, "Value", '-Total - If(Act == "yes", 5, 0)', add_arcs=True)
    bn.save_page(net, path := tmp_path / "page.html")
    tab.goto(path.as_uri())
    assert tab.evaluate("answer.options.get(0)") == pytest.approx([-60, -35], abs=0.1)


def test_a_quantity_without_a_variance_is_refused_by_name(tmp_path):
    with pytest.raises(bn.ModelError, match="“Wild”"):
        bn.save_page(bn.add_quantity(bn.Network(), "Wild", "Cauchy(0, 1)"), tmp_path / "a.html")


def test_risks_below_the_spacing_of_the_lattice_leave_the_mean_alone():
    rows = [f"R{i}\t20%\t{100 * i * i}\t{200 * i * i}\t{500 * i * i}" for i in range(1, 21)]
    net = bn.add_risks(bn.Network(), "\n".join(["Risk\tChance\tLow\tLikely\tHigh", *rows]))
    grid, total = FixedGrids(net, Job()).at(1, True, 10**6), net.index["Total"]
    found = cells_of(grid, Job())[total].figures(grid.marginals({}, Job())[total], Range())
    assert found.mean == pytest.approx(0.2 * 1400 / 6 * 2870, rel=0.003)
