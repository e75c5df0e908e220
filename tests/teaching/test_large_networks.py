from itertools import combinations

import networkx as nx
import pytest
from pypdf import PdfReader

import bneditor
from bneditor.cli import main
from bneditor.drawing.stages.geometry import fitting_scale
from bneditor.drawing.stages.layout import Layouts
from bneditor.errors import ModelError
from bneditor.teaching.steps import Mark


@pytest.mark.parametrize(("name", "width", "least"), [("alarm", 4, 0.68), ("hepar2", 6, 0.48)])
def test_a_large_network_fits_a_laptop_and_skips_idle_steps(shared, name, width, least):
    timeline = bneditor.timeline(bneditor.load(shared / "networks" / f"{name}.bif.gz"))
    layouts = Layouts(timeline.material)
    for stage in "moral", "tree":
        layout = layouts.of(timeline[timeline.summary(stage)].scene)
        assert fitting_scale(layout.bounds, (1060, 420)) >= least
        assert not any(a.overlaps(b) for a, b in combinations(layout.boxes.values(), 2))
    _, *steps, last = (timeline[number] for number in timeline.spans["triangulated"])
    taken = [[v for v, mark in s.scene.marks.items() if mark is Mark.CURRENT] for s in steps]
    assert [variable for run in taken for variable in run] == list(timeline.material.order)
    assert len(steps) <= 2 * timeline.costs()["min-fill"].fill_ins + 1
    chordal = nx.Graph(link[:2] for link in last.scene.links)
    assert timeline.costs()["min-fill"].width == nx.chordal_graph_treewidth(chordal) == width
    assert len(timeline.spans["cliques"]) == len(timeline.material.cliques) + 1


def test_chosen_steps_become_pages_with_bookmarks_by_stage(qapp, tmp_path):
    asia, out = bneditor.example("asia"), tmp_path / "asia.pdf"
    bneditor.save(asia, tmp_path / "asia.bif")
    assert main(["draw", str(tmp_path / "asia.bif"), str(out), "--step", "3-4, 6"]) == 0
    pdf = PdfReader(out)
    moral, marriages, triangulate, eliminations = pdf.outline
    assert (moral.title, triangulate.title, pdf.metadata.title) == (
        "Moralise",
        "Triangulate",
        "Asia",
    )
    assert [
        (each.title, pdf.get_destination_page_number(each)) for each in marriages + eliminations
    ] == [
        ("3. Marry bronc and either", 0),
        ("4. The moral graph", 1),
        ("6. Eliminate asia", 2),
    ]


@pytest.mark.parametrize("text", ["", "0", "9-3", "a", "3-9999", "1-999999999"])
def test_a_bad_choice_of_steps_is_refused(tmp_path, text):
    with pytest.raises(ModelError, match="step"):
        bneditor.save_slides(
            bneditor.timeline(bneditor.example("smoking")), tmp_path / "a.pdf", text
        )
    assert not list(tmp_path.iterdir())
