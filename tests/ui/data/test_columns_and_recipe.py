"""The overview of the columns, the filter and the recipe, by mouse and keys."""

import pytest
from PySide6.QtWidgets import QApplication

import bneditor
from tests.ui.data.test_data_tab import open_table, pick, retype  # noqa: F401
from tests.ui.driving import click_button, click_row, press


def table(start):
    rows = (
        f"{999 if n % 20 == 0 else start + n % 37},{0 if n % 25 == 0 else 60 + n % 41},"
        f"{'ab'[n % 3 == 0]},{'xy'[n % 2]}"
        for n in range(200)
    )
    return "\n".join(["Weight,Pressure,Ward,Site", *rows])


def test_choices_for_many_columns_and_a_filter(window, settle, open_table):  # noqa: F811
    step, data = open_table(table(50)), window.parts.data.data
    click_button(window, "⚠ 2 to check")
    click_button(window, "Take as missing")
    settle(window.session)
    assert data.choices.missing_in == {"Weight": ("999",), "Pressure": ("0",)}
    assert [each.missing for each in data.summaries] == pytest.approx([0.05, 0.04, 0, 0])
    click_button(window, "Equal counts for each")
    retype(step.missing, "61, 999\n")
    settle(window.session)
    assert data.choices.cut == {"Weight": 4, "Pressure": 4}
    assert data.choices.missing_in == dict.fromkeys(("Weight", "Pressure"), ("61", "999"))
    bench = window.parts.data.workbench
    retype(bench.source.where, "Sit = 1\n")
    settle(window.session)
    assert "Did you mean Site" in step.problem.text() and data.cases is None
    retype(bench.source.where, 'Site = "x"\n')
    settle(window.session)
    retype(step.search, "text")
    click_button(step, "Select all")
    pick(step.use, "Left out")
    settle(window.session)
    assert data.cases.names == ("Weight", "Pressure")
    assert len(data.cases) == bench.preview.view.model().rowCount() == 100


def test_the_recipe_is_copied_and_run_again(window, settle, open_table):  # noqa: F811
    options = {"missing": {"Weight": [999]}, "where": 'Site = "x"', "leave_out": ["Site"]}
    open_table(table(50))
    path = window.parts.data.data.path
    first = bneditor.learn_structure(path, **options)
    open_table(table(150), first, "Recipe")
    assert window.parts.data.workbench.source.where.text() == 'Site = "x"'
    click_button(window, "Learn again from this table")
    settle(window.session)
    click_button(window, "Copy as Python")
    exec(QApplication.clipboard().text(), made := {})
    for network in (window.session.network, made["network"]):
        assert 150 < network["Weight"].variable.bounds[1] < 187
        expected = bneditor.learn_structure(path, **options)["Weight"].table
        assert network["Weight"].table == pytest.approx(expected)
    press(window, "Ctrl+Z")
    assert window.session.network["Weight"].states == first["Weight"].states


def test_a_validated_outcome_is_scored_and_left_out_of_a_row(window, open_table):  # noqa: F811
    network = bneditor.add_columns(bneditor.Network(), {"Ward": ["a", "b"], "Site": ["x", "y"]})
    step = open_table("Ward,Site\n" + "a,x\nb,y\n" * 10, network, "Validate")
    pick(step.target, "Site")
    click_button(step, "Validate")
    bench = window.parts.data.workbench
    click_row(bench.preview.view, 0)
    assert set(window.session.network.findings) == {"Ward"}
    assert bench.show_step("Use").target.name == "Site"
