import subprocess
import sys
from pathlib import Path


def test_a_short_random_run_finds_no_fault(tmp_path):
    """In a process of its own, so that a crash or a hang fails this test and no other."""
    run = subprocess.run(
        [sys.executable, "-m", "tests.ui.roaming", "1", "500", "--folder", tmp_path],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "500 actions, 0 faults" in run.stdout
