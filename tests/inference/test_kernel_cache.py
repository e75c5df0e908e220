"""Each run imports afresh a small package with a kernel in it."""

import importlib
import subprocess
import sys

import numba
import pytest

SOURCES = {
    "limits": "OFFSET = 100",
    "inner": "from bneditor.inference.jit import subkernel\n@subkernel\ndef scale(x): return 2 * x",
    "outer": (
        "from bneditor.inference.jit import kernel\n"
        "from toy.inner import scale\n"
        "from toy.limits import OFFSET\n"
        "@kernel\n"
        "def answer(x): return scale(x) + OFFSET"
    ),
}
ASK = "from toy.outer import answer; print(answer(1), len(answer.stats.cache_misses))"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    (tmp_path / "toy").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "toy" / f"{name}.py").write_text(source)
    return tmp_path / "toy"


def run():
    """The kernel's answer, and whether it was compiled."""
    try:
        answer = importlib.import_module("toy.outer").answer
        return answer(1), len(answer.stats.cache_misses)
    finally:
        for name in "toy", *(f"toy.{each}" for each in SOURCES):
            sys.modules.pop(name, None)


def test_a_kernel_is_compiled_again_only_when_what_it_draws_on_has_changed(toy):
    assert run() == (102, 1)
    another_process = subprocess.check_output([sys.executable, "-B", "-c", ASK], cwd=toy.parent)
    assert another_process.split() == [b"102", b"0"]
    (toy / "inner.py").write_text(SOURCES["inner"].replace("2", "3"))
    assert run() == (103, 1)
    (toy / "limits.py").write_text("OFFSET = 200")
    assert run() == (203, 1)
    assert len(list(toy.rglob("*.nbc"))) == 1


def test_a_damaged_file_counts_as_absent(toy):
    run()
    (data,) = toy.rglob("*.nbc")
    data.write_bytes(data.read_bytes()[:20])
    assert run() == (102, 1)
    # This still unpickles, and would be run as machine code.
    data.write_bytes(data.read_bytes().replace(b"\x7fELF", b"\0ELF"))
    assert [run(), run()] == [(102, 1), (102, 0)]


@pytest.mark.skipif(sys.platform != "linux", reason="it moves the user's cache as Linux does")
def test_kernels_run_with_nowhere_to_cache_them(toy, monkeypatch):
    # A file in a folder's place stops even the administrator.
    (toy / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(toy / "__pycache__"))
    assert [run(), run()] == [(102, 1), (102, 1)]
