import gzip
import sys

import pytest

import bneditor
from bneditor.document.document import ChangedOnDisk, Document, native_name, open_document
from bneditor.formats.examples import examples

RAIN = bneditor.add_node(bneditor.Network(), "Rain", table=[0.2, 0.8], position=(0.0, 0.0))


def test_findings_alone_are_no_change_and_undo_takes_a_change_back():
    document = Document(RAIN)
    document.history.push("Find", bneditor.set_finding(RAIN, "Rain", "yes"))
    assert not document.modified
    document.history.push("Add", bneditor.add_node(document.history.network, "Wind"))
    assert document.modified
    document.history.undo()
    assert not document.modified


def test_an_edit_made_while_saving_is_still_unsaved(tmp_path):
    document = Document(RAIN)
    document.history.push("Add", bneditor.add_node(RAIN, "Wind"))
    document.save(RAIN, tmp_path / "rain.bif")
    assert document.modified
    assert document.title == "rain.bif"


def test_a_file_changed_by_another_is_overwritten_only_on_request(tmp_path):
    path, document = tmp_path / "rain.bif", Document(RAIN)
    document.save(RAIN, path)
    theirs = bneditor.add_node(RAIN, "Wind")
    bneditor.save(theirs, path)
    with pytest.raises(ChangedOnDisk):
        document.save(RAIN, path)
    assert bneditor.load(path) == theirs
    document.save(RAIN, path, overwrite=True)
    assert bneditor.load(path) == RAIN
    assert not document.changed_on_disk


def test_a_deleted_file_is_simply_written_again(tmp_path):
    path, document = tmp_path / "rain.bif", Document(RAIN)
    document.save(RAIN, path)
    path.unlink()
    document.save(RAIN, path)
    assert bneditor.load(path) == RAIN


def test_our_own_file_opens_unchanged_and_can_be_saved_back(tmp_path):
    path = tmp_path / "rain.BIF.gz"
    bneditor.save(RAIN, path)
    document = open_document(path, bneditor.Job())
    assert (document.history.network, document.path, document.modified) == (RAIN, path, False)
    assert b"Rain" in gzip.decompress(path.read_bytes())


@pytest.mark.parametrize("name", ["rain.xml", "xml-inside.bif"])
def test_a_file_of_another_format_has_no_place_to_be_saved_to(tmp_path, name):
    (tmp_path / name).write_text(
        '<BIF VERSION="0.3"><NETWORK><NAME>n</NAME><VARIABLE><NAME>Rain</NAME>'
        "<OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>"
        "<DEFINITION><FOR>Rain</FOR><TABLE>0.2 0.8</TABLE></DEFINITION></NETWORK></BIF>"
    )
    document = open_document(tmp_path / name, bneditor.Job())
    assert (document.path, document.title) == (None, name)
    assert document.history.network["Rain"].position is not None


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege there")
def test_an_example_has_no_place_to_be_saved_to_even_through_a_link(tmp_path):
    (tmp_path / "link.bif").symlink_to(examples()[0].path)
    assert open_document(tmp_path / "link.bif", bneditor.Job()).path is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.xdsl", "a.bif"),
        ("a.xml.gz", "a.bif"),
        ("a.bif.gz", "a.bif.gz"),
        ("Untitled", "Untitled.bif"),
    ],
)
def test_the_name_suggested_for_saving(tmp_path, name, expected):
    assert native_name(tmp_path / name) == tmp_path / expected
