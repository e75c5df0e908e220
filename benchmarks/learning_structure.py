"""Learning arcs against pyAgrum and R's bnlearn, from a CSV file to a network with tables.

python benchmarks/learning_structure.py [NETWORK...] [--rows N] [--shuffle] [--rscript PATH]

The machine must be idle: with any other work, pyAgrum's threads make it many times slower.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import bneditor
from bneditor.learning.structure.options import EFFORTS

NETWORKS = Path(__file__).resolve().parents[2] / "shared" / "networks"
SECONDS_EACH = 1.0
MOST_RUNS = 5

# R times itself, so its start isn't counted. It prints the seconds, then the arcs.
BNLEARN = f"""
suppressMessages(library(bnlearn))
times = c()
while (sum(times) < {SECONDS_EACH} && length(times) < {MOST_RUNS}) {{
  times = c(times, system.time({{
    cases = read.csv(commandArgs(TRUE)[1], colClasses="factor", na.strings="", check.names=FALSE)
    cases = cases[sapply(cases, nlevels) > 1]
    graph = hc(cases, score="bic")
    bn.fit(graph, cases, method="bayes")
  }})[3])
}}
cat(median(times), paste(arcs(graph)[, 1], arcs(graph)[, 2]), sep="\\n")
"""


def timed(learn):
    times = []
    while sum(times) < SECONDS_EACH and len(times) < MOST_RUNS:
        began = time.perf_counter()
        arcs = learn()
        times.append(time.perf_counter() - began)
    return statistics.median(times), arcs


def ours(effort, path):
    return timed(lambda: list(bneditor.learn_structure(path, effort=effort).arcs()))


def agrum(path):
    import pyagrum

    def learn():
        learner = pyagrum.BNLearner(str(path))
        learner.useGreedyHillClimbing()
        learner.useScoreBIC()
        learner.useNoPrior()
        graph = learner.learnDAG()
        learner.useSmoothingPrior(1)
        learner.learnParameters(graph)
        return [tuple(map(learner.nameFromId, arc)) for arc in graph.arcs()]

    return timed(learn)


def bnlearn(rscript, path):
    script = path.with_suffix(".R")
    script.write_text(BNLEARN)
    done = subprocess.run([rscript, script, path], capture_output=True, text=True, check=True)
    seconds, *arcs = done.stdout.strip().splitlines()
    return float(seconds), [tuple(arc.split()) for arc in arcs]


def peers(rscript):
    found = {"pyAgrum": agrum}
    probe = [rscript, "-e", "library(bnlearn)"]
    if shutil.which(rscript) and subprocess.run(probe, capture_output=True).returncode == 0:
        found["bnlearn hc"] = partial(bnlearn, rscript)
    else:
        print(f"bnlearn is skipped: {rscript} is missing, or can't load it. See --rscript.")
    return found


def bic(cases, arcs):
    """Worked out here, so that one formula judges all. Only states that occur count."""
    codes = {each.name: np.unique(each.codes, return_inverse=True)[1] for each in cases.columns}
    total = 0.0
    for name, own in codes.items():
        rows, row_count = np.zeros(len(cases), np.int64), 1
        for parent in (parent for parent, child in arcs if child == name):
            size = int(codes[parent].max()) + 1
            rows, row_count = rows * size + codes[parent], row_count * size
        for sign, cells in ((1, rows * (own.max() + 1) + own), (-1, rows)):
            counts = np.unique(cells, return_counts=True)[1]
            total += sign * (counts * np.log(counts)).sum()
        total -= math.log(len(cases)) / 2 * row_count * own.max()
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("networks", nargs="*", default=["insurance", "win95pts", "hailfinder"])
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0, help="for the cases")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--shuffle", action="store_true", help="the columns, from causal order")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    arguments = parser.parse_args()
    others = {} if arguments.alone else peers(arguments.rscript)
    contenders = {effort: partial(ours, effort) for effort in EFFORTS} | others
    os.environ["BNEDITOR_WAIT_FOR_COMPILER"] = "1"
    bneditor.learn_structure(bneditor.sample(bneditor.example("asia"), 100))
    print("Seconds, and BIC less that of the true arcs: higher is better.")
    print(f"| Network | True BIC | {' | '.join(contenders)} |")
    ratios = {effort: [] for effort in EFFORTS}
    for name in arguments.networks:
        network = bneditor.load(NETWORKS / f"{name}.bif.gz")
        cases = bneditor.sample(network, arguments.rows, seed=arguments.seed)
        if arguments.shuffle:
            cases = cases.select(np.random.default_rng(0).permutation(cases.names).tolist())
        with tempfile.TemporaryDirectory() as folder:
            bneditor.write_cases(cases, path := Path(folder) / "cases.csv")
            results = {who: run(path) for who, run in contenders.items()}
        true = bic(cases, list(network.arcs()))
        cells = [
            f"{took:.3g} s, {bic(cases, arcs) - true:+,.0f}" for took, arcs in results.values()
        ]
        print(f"| {name} | {true:,.0f} | {' | '.join(cells)} |", flush=True)
        for effort in EFFORTS if others else ():
            ratios[effort].append(min(results[who][0] for who in others) / results[effort][0])
    for effort in EFFORTS if others else ():
        print(f"{effort}: {statistics.geometric_mean(ratios[effort]):.1f}x the faster peer")


if __name__ == "__main__":
    main()
