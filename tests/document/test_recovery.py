import subprocess
import sys

import pytest

import bneditor
from bneditor.document.document import Document
from bneditor.document.recovery import Backup, abandoned

RAIN = bneditor.add_node(bneditor.Network(), "Rain", table=[0.2, 0.8])

REWRITES_FOR_EVER = """
import itertools, pathlib, sys
import bneditor
from bneditor.document.document import Document
from bneditor.document.recovery import Backup

backup = Backup.new(pathlib.Path(sys.argv[1]))
network = bneditor.add_node(bneditor.Network(), sys.argv[2])
backup.write(Document(), network)
print("written", flush=True)
while True:
    backup.write(Document(), network)
"""


def left_behind(root, document, network=RAIN):
    backup = Backup.new(root)
    backup.write(document, network)
    backup.release()
    return backup.folder


def test_only_the_copy_of_the_process_that_was_killed_is_offered(tmp_path):
    command = [sys.executable, "-c", REWRITES_FOR_EVER, tmp_path]
    with (
        subprocess.Popen([*command, "Killed"], stdout=subprocess.PIPE) as killed,
        subprocess.Popen([*command, "Alive"], stdout=subprocess.PIPE) as alive,
    ):
        try:
            assert killed.stdout.readline() and alive.stdout.readline()
            assert abandoned(tmp_path) == []
            killed.kill()
            killed.wait()
            (copy,) = abandoned(tmp_path)
            assert list(Backup(copy.folder).recover().history.network) == ["Killed"]
        finally:
            killed.kill()
            alive.kill()


def test_recovered_work_is_unsaved_and_remembers_which_version_of_its_file_it_knew(tmp_path):
    path, document = tmp_path / "rain.bif", Document(RAIN)
    document.save(RAIN, path)
    edited = bneditor.add_node(RAIN, "Wind")
    recovered = Backup(left_behind(tmp_path / "copies", document, edited)).recover()
    assert (recovered.history.network, recovered.path, recovered.modified) == (edited, path, True)
    assert not recovered.changed_on_disk
    path.write_text("somebody else's")
    assert recovered.changed_on_disk


def test_a_copy_goes_to_one_window_only(tmp_path):
    folder = left_behind(tmp_path, Document())
    first, second = Backup(folder), Backup(folder)
    first.recover()
    with pytest.raises(bneditor.FileError, match="Another window"):
        second.recover()
    second.discard()
    assert abandoned(tmp_path) == []
    first.release()
    assert len(abandoned(tmp_path)) == 1


def test_a_write_that_comes_after_discarding_leaves_nothing(tmp_path):
    backup = Backup.new(tmp_path)
    backup.write(Document(), RAIN)
    backup.discard()
    backup.write(Document(), RAIN)
    assert list(tmp_path.iterdir()) == []


def test_work_is_recovered_without_its_description(tmp_path):
    folder = left_behind(tmp_path, Document(path=tmp_path / "rain.bif"))
    (folder / "about.json").write_text("")
    assert [copy.title for copy in abandoned(tmp_path)] == ["Untitled"]
    assert Backup(folder).recover().history.network == RAIN
