from dataclasses import replace

import pytest

import bneditor as bn
from bneditor.model.annotations import Annotation, AnnotationKind
from tests.model.random_networks import chain


@pytest.fixture
def farm():
    return bn.add_group(bn.add_group(chain(5), "Field", ["B", "C"]), "Farm", ["A", "B", "C"])


def test_groups_nest_and_name_their_nodes(farm):
    assert farm.members == {"Farm": ["A", "B", "C"], "Farm / Field": ["B", "C"]}
    assert (farm["B"].label, farm["B"].caption, farm["D"].label) == ("Farm / Field / B", "B", "D")
    assert farm.group("Field").outputs == ("C",)
    assert farm.has_tables_of(bn.ungroup(farm, "Farm"))
    assert bn.ungroup(farm, "Farm").members == {"Field": ["B", "C"]}
    assert bn.ungroup(farm, "Field").members == {"Farm": ["A", "B", "C"]}
    assert bn.rename_group(farm, "Farm", "In / out")["B"].group == "In/out / Field"
    with pytest.raises(bn.ModelError, match="already a group “Farm”"):
        bn.add_group(farm, "Farm", ["D"])
    with pytest.raises(bn.ModelError, match="“D” is not in the group"):
        bn.update_group(farm, "Farm", outputs=["D"])


def test_groups_follow_their_nodes(farm):
    assert bn.rename_node(farm, "C", "Crop").group("Farm").outputs == ("Crop",)
    assert bn.move_to_group(farm, ["C"]).group("Farm").outputs == ()
    assert [group.path for group in bn.remove_nodes(farm, ["B", "C"]).groups] == ["Farm"]
    assert bn.merge_nodes(farm, ["A", "B"], "AB")["AB"].group == "Farm"


def test_whole_groups_are_copied(farm):
    pasted = bn.paste_nodes(farm, bn.copy_nodes(farm, ["A", "B", "C"])).network
    assert pasted["B 2"].label == "Farm 2 / Field / B"
    assert pasted.group("Farm 2").outputs == ("C 2",)
    assert bn.paste_nodes(farm, bn.copy_nodes(farm, ["B", "C"])).network["B 2"].group == "Field"
    assert bn.paste_nodes(farm, bn.copy_nodes(farm, ["B"])).network["B 2"].group == ""


def test_a_frame_becomes_a_group():
    frame = Annotation(AnnotationKind.FRAME, "Soil", (0, 0), (100, 100), "#112233")
    network = bn.update_nodes(chain(3), ["A", "B"], position=(10, 10))
    grouped = bn.group_frame(replace(network, annotations=(frame,)), frame)
    assert (grouped.members, grouped.annotations) == ({"Soil": ["A", "B"]}, ())
    assert grouped.group("Soil").colour == "#112233"


@pytest.mark.parametrize("ending", ["bif", "xdsl", "net", "dne", "xml"])
def test_groups_are_saved(farm, tmp_path, ending):
    farm = bn.update_group(farm, "Field", folded=True, colour="#aabbcc")
    bn.save(farm, tmp_path / f"farm.{ending}")
    opened = bn.load(tmp_path / f"farm.{ending}")
    assert (opened.groups, opened.members) == (farm.groups, farm.members)


def test_a_shared_table_is_noted_once_and_a_copy_is_listed_by_its_label():
    net = bn.add_node(bn.Network(), "Rain", ["yes", "no"])
    net = bn.add_instances(bn.add_group(net, "Site 1", ["Rain"]), "Site 1", 2)
    assert {problem.node for problem in bn.check(net)} == {"Rain"}
    assert net["Site 2.Rain"].full_label == "Site 2 / Rain"
    detached = bn.detach_instance(net, "Site 2")
    assert {problem.node for problem in bn.check(detached)} == {"Rain", "Site 2.Rain"}
