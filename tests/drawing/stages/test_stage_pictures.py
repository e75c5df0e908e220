import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PySide6.QtGui import QImage, QPainter

import bneditor
from bneditor.drawing.cards import card_box
from bneditor.drawing.picture import to_svg
from bneditor.drawing.shapes import Text
from bneditor.drawing.stages.hulls import hull_polygons
from bneditor.drawing.stages.labels import tag_lines
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.scenes import framing, magnifier_for, picked
from bneditor.drawing.stages.slides import SLIDE, slides
from bneditor.drawing.stages.tikz import to_tikz
from bneditor.export.painter import paint_shape
from bneditor.formats.examples import example, examples
from bneditor.teaching.steps import Stage

AWKWARD = ["<b>50%</b> & more", r"\input{x} $a_b^c$ #1", "[1] ~ | é"]


def awkward_timeline():
    network = bneditor.Network()
    for name in AWKWARD:
        network = bneditor.add_node(network, name, AWKWARD, list(network)[-1:])
    return bneditor.timeline(bneditor.rule_out(network, AWKWARD[0], AWKWARD[1]))


@pytest.mark.parametrize("name", [each.name for each in examples()])
def test_nothing_overlaps_and_nodes_keep_their_arrangement(name):
    timeline = bneditor.timeline(example(name))
    layouts = Layouts(timeline.material)
    graph, tree = (layouts.of(timeline[timeline.summary(s)].scene) for s in ("moral", "tree"))
    for layout in graph, tree:
        assert not any(one.overlaps(other) for one, other in combinations(layout.boxes.values(), 2))
    cards = [card_box(node).centre for node in timeline.network.nodes if node.position]
    for one, other in combinations(range(len(cards)), 2):
        for axis in 0, 1:
            there = cards[one][axis] - cards[other][axis]
            here = graph.boxes[one].centre[axis] - graph.boxes[other].centre[axis]
            assert here * there >= 0


def test_everything_on_asias_slides_lies_on_the_slide():
    timeline = bneditor.timeline(bneditor.set_finding(example("asia"), "dysp", "yes"))
    for slide, step in zip(slides(timeline), timeline, strict=True):
        assert all(SLIDE.grown(1).encloses(shape.box) for shape in slide.shapes), step.title
        words = " ".join(shape.text for shape in slide.shapes if isinstance(shape, Text))
        assert f"{step.title} {step.sentence}" in words


def test_added_edges_differ_by_more_than_colour():
    timeline = bneditor.timeline(example("asia"))
    (slide,) = slides(timeline, [timeline.summary("triangulated")])
    graph = slide.shapes[0].shapes
    assert sum(getattr(shape, "dashed", False) for shape in graph) == 2
    assert sum(type(shape).__name__ == "Ellipse" for shape in graph) == 1


def test_on_a_large_graph_the_nodes_of_a_step_are_magnified_and_can_be_picked():
    network = bneditor.Network()
    for number in range(150):
        parents = ["n0", "n75"] if number == 149 else []
        place = number % 15 * 400.0, number // 15 * 400.0
        network = bneditor.add_node(network, f"n{number}", parents=parents, position=place)
    timeline = bneditor.timeline(network)
    scene = timeline[1].scene
    layout = Layouts(timeline.material).of(scene)
    window = framing(scene, layout, (800, 500), 1.5)
    scale = 800 / window.width
    assert scale < 0.2
    assert magnifier_for(scene, layout, scale).power * scale == pytest.approx(0.75)
    for node in 0, 75, 149:
        x, y = layout.boxes[node].centre
        assert window.holds((x, y))
        assert picked(scene, layout, scale, (x + 12 / scale, y)) == (node, node)


def test_users_text_stays_text_in_svg():
    (slide,) = slides(awkward_timeline(), [0])
    assert set(AWKWARD) <= {each.text for each in ElementTree.fromstring(to_svg(slide)).iter()}


def test_users_text_stays_text_in_tikz():
    timeline = awkward_timeline()
    tikz = to_tikz(timeline[0].scene, Layouts(timeline.material))
    assert r"\textbackslash{}input\{x\} \$a\_b\textasciicircum{}c\$ \#1" in tikz
    assert tikz.count(r"\draw[arc]") == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_accepts_the_tikz_of_every_stage(tmp_path):
    graphs = [
        to_tikz(timeline[timeline.summary(stage)].scene, Layouts(timeline.material))
        for timeline in (bneditor.timeline(example("asia")), awkward_timeline())
        for stage in Stage
    ]
    preamble = r"\documentclass{article}\usepackage{tikz}\begin{document}"
    (tmp_path / "all.tex").write_text("\n\n".join([preamble, *graphs, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, timeout=120)
    assert result.returncode == 0, result.stdout[-800:]


def test_too_many_slides_are_refused_before_any_is_drawn():
    with pytest.raises(bneditor.TooLarge, match="1,001 slides"):
        slides(bneditor.timeline(example("asia")), [0] * 1001)


def texts_in(shapes):
    for shape in shapes:
        yield from (
            [shape.text] if isinstance(shape, Text) else texts_in(getattr(shape, "shapes", ()))
        )


@pytest.mark.parametrize("name", ["asia", "alarm"])
def test_hulls_cover_their_members_and_no_other_node(shared, name):
    timeline = bneditor.timeline(bneditor.load(shared / f"networks/{name}.bif.gz"))
    layout = Layouts(timeline.material).of(timeline[0].scene)
    scenes = (timeline[n].scene for s in ("cliques", "elimination") for n in timeline.spans[s])
    for hull in {hull for scene in scenes for hull in scene.hulls}:
        (area,) = hull_polygons(hull, layout)
        for node, box in layout.boxes.items():
            middle = shapely.LineString([(x, box.centre[1]) for x in (box.x, box.right)])
            assert area.contains(middle) if node in hull.variables else area.disjoint(middle)


def test_no_name_is_cut_in_the_middle(shared):
    network = bneditor.load(shared / "networks/alarm.bif.gz")
    for name in "HRBP", "HREKG", "HRSAT", "VENTLUNG":
        network = bneditor.set_finding(network, name, "LOW")
    timeline = bneditor.timeline(network)
    numbers = [*map(timeline.summary, Stage), *timeline.spans["elimination"][::6]]
    texts = [text for slide in slides(timeline, numbers) for text in texts_in(slide.shapes)]
    assert not [text for text in texts if "…" in text]
    assert tag_lines("PVSAT, SHUNT, VENTALV, ARTCO2") == ["PVSAT, SHUNT,", "VENTALV, ARTCO2"]


def test_painted_text_keeps_to_its_measured_room(qapp):
    text = Text("P(V) = Σ ← + ∝ ≠ " * 4, (0, 10), "#000000", 13, bold=True)
    image = QImage(900, 20, QImage.Format.Format_Grayscale8)
    image.fill(255)
    with QPainter(image) as painter:
        paint_shape(painter, text)
    inked = np.frombuffer(image.bits(), np.uint8).reshape(20, -1).min(axis=0) < 255
    assert 0.8 * text.box.right < np.flatnonzero(inked)[-1] <= text.box.right + 3
