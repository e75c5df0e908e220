"""Times every feature once, on inputs that nothing was tuned to, to find what is out of proportion.

    xvfb-run python benchmarks/tour.py [python] [commands] [window] [INPUT ...] [--only PATTERN]

An input is a published network, or band-N for N generated nodes. Add :ROWS for the number of cases.
Python and the commands are timed in CPU seconds. The window is timed by the clock.
"""

import argparse
import cProfile
import os
import pstats
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import chdir
from functools import partial
from pathlib import Path

import generated
import tour_jobs
from responsiveness import NETWORKS, probe

import bneditor

INPUTS = ("insurance:2000", "munin3:1000", "band-300:1000", "band-3000:1000")


def python(subject, options):
    signal.signal(signal.SIGALRM, give_up)
    for title, work in tour_jobs.calls(subject):
        if re.search(options.only, title):
            profile = cProfile.Profile() if options.profile else None
            yield (
                title,
                outcome(partial(profile.runcall, work) if profile else work, options.patience),
            )
            if profile:
                pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(25)


class OutOfPatience(BaseException):
    pass


def give_up(*_):
    raise OutOfPatience


def outcome(work, patience):
    started = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, patience)
        work()
    except OutOfPatience:
        return f"over {patience:g}"
    except bneditor.Error as error:
        return f"{time.process_time() - started:.3f}, refused: {error}"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return f"{time.process_time() - started:.3f}"


def commands(subject, options):
    for words in tour_jobs.commands(subject):
        if re.search(options.only, words[0]):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [sys.executable, "-m", "bneditor", *words]
            run = subprocess.run(command, capture_output=True, text=True)
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            refusal = f", refused: {run.stderr.splitlines()[-1]}" if run.returncode else ""
            yield f"bneditor {words[0]}", f"{seconds:.3f}{refusal}"


def window(subject, options):
    previous = 0.0
    events = probe("tour", Path("network.bif").resolve())
    for event, (seconds, stall) in events.items():
        yield event, f"{seconds - previous:.2f}, longest stall {1000 * stall:.0f} ms"
        previous = seconds


def subject_of(word):
    name, _, rows = word.partition(":")
    if name.startswith("band-"):
        network = generated.banded(int(name.removeprefix("band-")))
    else:
        network = bneditor.load(NETWORKS / f"{name}.bif.gz")
    return tour_jobs.Subject(network, int(rows or 2_000))


def main():
    sections = {section.__name__: section for section in (python, commands, window)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--only", default="", help="the functions and commands to time")
    parser.add_argument("--patience", type=float, default=60, help="seconds for a function")
    parser.add_argument("--profile", action="store_true", help="show where a function's time goes")
    options = parser.parse_args()
    chosen = [sections[word] for word in options.words if word in sections] or sections.values()
    warnings.simplefilter("ignore")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for word in [word for word in options.words if word not in sections] or INPUTS:
        with tempfile.TemporaryDirectory() as home, chdir(home):
            os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
            subject = subject_of(word)
            for section in chosen:
                for title, figure in section(subject, options):
                    print(f"{word:18} {title:44} {figure}", flush=True)


if __name__ == "__main__":
    main()
