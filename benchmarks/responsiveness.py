"""How soon the window opens and answers, and the longest that its event loop is held up.

    xvfb-run python benchmarks/responsiveness.py [start] [first] [commands] [NETWORK ...]

With no arguments it runs all three sections, then alarm, munin and 10,000 generated nodes.
Each figure comes from a fresh process, which starts as `bneditor` does.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import generated

import bneditor

HERE = Path(__file__).resolve().parent
NETWORKS = HERE.parents[1] / "shared" / "networks"
ASIA = next(example.path for example in bneditor.examples() if example.name == "asia")
PATIENCE_SECONDS = 300


def probe(*arguments, **environment):
    """Runs window_probe.py, and gives the seconds from its launch to each thing that it saw."""
    launched = time.time()
    said = subprocess.check_output(
        [sys.executable, "-c", "import window_probe; window_probe.main()", *map(str, arguments)],
        cwd=HERE,
        env=os.environ | environment,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    lines = (line.split("\t") for line in said.splitlines())
    return {event: (float(when) - launched, float(stall)) for event, when, stall in lines}


def show(title, runs):
    print(title)
    for event in runs[0]:
        seconds, stall = map(statistics.median, zip(*(run[event] for run in runs), strict=True))
        print(f"  {event:28} {seconds:6.2f} s after launch, longest stall {1000 * stall:4.0f} ms")


def start():
    probe("idle")
    pairs = [(probe("bare")["painted"][0], probe("paint")["painted"][0]) for _ in range(15)]
    bare, ours = map(statistics.median, zip(*pairs, strict=True))
    print(f"Start screen: {ours:.3f} s, against {bare:.3f} s for a bare window: {ours / bare:.2f}x")
    show("Left alone", [probe("idle") for _ in range(3)])
    show("New network, clicked on the first frame", [probe("new") for _ in range(3)])
    show("bneditor asia.bif", [probe("beliefs", ASIA) for _ in range(3)])


def first():
    with tempfile.TemporaryDirectory() as empty:
        run = probe("beliefs", ASIA, NUMBA_CACHE_DIR=empty, XDG_CACHE_HOME=empty)
    show("bneditor asia.bif, the very first run", [run])


def commands():
    def seconds(*words, **environment):
        started = time.perf_counter()
        command = [sys.executable, "-m", "bneditor", *words]
        subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        return time.perf_counter() - started

    for words in (["--help"], ["check", ASIA], ["query", ASIA]):
        print(f"bneditor {words[0]}: {statistics.median(seconds(*words) for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as empty:
        first_run = seconds("query", ASIA, NUMBA_CACHE_DIR=empty)
    print(f"bneditor query, the very first run: {first_run:.2f} s")


def use(path):
    print(path.name)
    previous = 0.0
    for event, (seconds, stall) in probe("use", path.resolve()).items():
        print(f"  {event:28} {seconds - previous:6.2f} s, longest stall {1000 * stall:4.0f} ms")
        previous = seconds


def main(words):
    sections = {section.__name__: section for section in (start, first, commands)}
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home, XDG_CACHE_HOME=home)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if not words:
            bneditor.save(generated.banded(10_000), large := Path(home, "banded.bif"))
            words = [*sections, NETWORKS / "alarm.bif.gz", NETWORKS / "munin.bif.gz", large]
        for word in words:
            if word in sections:
                sections[word]()
            else:
                use(Path(word))


if __name__ == "__main__":
    main(sys.argv[1:])
