"""The engine against its peers: a click, and the first answer. docs/performance.md has the method.

python benchmarks/engine.py [NETWORK...] [--alone]
"""

import argparse
import multiprocessing
import random
import resource
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from engine_contenders import CONTENDERS, PEERS
from generated import GENERATED

import bneditor

NETWORKS = Path(__file__).resolve().parents[2] / "shared" / "networks"
MEMORY_CAP = 8 << 30
SECONDS_CAP = 45
PATIENCE = 1.0
CLICKS = 200
FEWEST_CLICKS = 10
MOST_FINDINGS = 8
TOLERANCE = 1e-3
"""One peer computes in single precision."""


def sampled_case(network, chance):
    case = {}
    while len(case) < len(network):
        for name, node in network.items():
            if name not in case and all(parent in case for parent in node.parents):
                row = node.table[tuple(network[p].states.index(case[p]) for p in node.parents)]
                case[name] = chance.choices(node.states, row)[0]
    return case


def clicks_on(network):
    """A walk that adds or retracts one finding at a time, and never comes to the same set twice."""
    chance = random.Random(1)
    case, names = sampled_case(network, chance), list(network)
    walk, seen = [{}], {frozenset()}
    for _ in range(20 * CLICKS):
        given = list(walk[-1])
        retract = given and (len(given) == MOST_FINDINGS or chance.random() < 0.4)
        found = frozenset(given) ^ {chance.choice(given if retract else names)}
        if found not in seen and len(walk) <= CLICKS:
            seen.add(found)
            walk.append({name: case[name] for name in sorted(found)})
    return walk[1:]


def timed(work, *arguments):
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def one_round(contender, clicks, patience):
    """A new engine's first answer, and then its clicks until `patience` runs out."""
    contender.engine = None
    first = timed(contender.start)[0] + timed(contender.answer, {})[0]
    times = []
    for evidence in clicks:
        seconds, posteriors = timed(contender.answer, evidence)
        times.append(seconds)
        if len(times) == FEWEST_CLICKS:
            checked = posteriors
        if len(times) >= FEWEST_CLICKS and sum(times) > patience:
            break
    return first, times, checked


def measure(name, network, clicks, results):
    """Runs in a process of its own. Each figure is the median of its rounds."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    warm_up = CONTENDERS[name](GENERATED["grid-10"]())
    warm_up.start()
    warm_up.answer({"n0": "s0"})
    contender, began, firsts, rounds = CONTENDERS[name](network), time.perf_counter(), [], []
    try:
        while (spent := time.perf_counter() - began) < 0.5 or (len(rounds) < 3 and spent < 8):
            first, times, posteriors = one_round(contender, clicks, PATIENCE)
            firsts.append(first)
            rounds.append(times)
        shared = min(map(len, rounds))
        results.send(
            {
                "first": statistics.median(firsts),
                "clicks": np.median([times[:shared] for times in rounds], axis=0).tolist(),
                "posteriors": posteriors,
                "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
            }
        )
    except Exception as failure:
        results.send({"failure": repr(failure)})


def run(name, network, clicks):
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(name, network, clicks, sender))
    process.start()
    sender.close()
    try:
        figures = receiver.recv() if receiver.poll(SECONDS_CAP if name in PEERS else None) else {}
    except EOFError:
        figures = {}
    process.kill()
    process.join()
    return figures


def disagreement(ours, theirs):
    differences = [
        np.abs(np.subtract(list(own.values()), other)).max()
        for own, other in zip(ours["posteriors"], theirs["posteriors"], strict=True)
        # One peer gives an observed node a uniform posterior.
        if max(own.values()) < 1
    ]
    return max(differences, default=0)


def compare(title, network, peers):
    """Prints a row. Returns the ratios for a click and the first answer, and the peer's time."""
    clicks = clicks_on(network)
    ours = run("bneditor", network, clicks)
    figures = {name: run(name, network, clicks) for name in peers}
    clicked = {name: each for name, each in figures.items() if "clicks" in each}
    for name, each in clicked.items():
        if not (difference := disagreement(ours, each)) < TOLERANCE:
            print(f"{name} differs by {difference:.2g} on {title}", file=sys.stderr)
    click, first = statistics.mean(ours["clicks"]), ours["first"]
    click_ratio = first_ratio = None
    cells = [
        title,
        f"{len(network):,}",
        milliseconds(click),
        "–",
        "–",
        milliseconds(first),
        "–",
        "–",
    ]
    if clicked:
        # A slow engine does fewer clicks. Two are compared on those that both did.
        ratios = {
            name: ratio_on_shared(each["clicks"], ours["clicks"]) for name, each in clicked.items()
        }
        best = min(ratios, key=ratios.get)
        click_ratio = ratios[best]
        cells[3:5] = (
            f"{milliseconds(statistics.mean(clicked[best]['clicks']))} ({best})",
            f"{click_ratio:.1f}",
        )
    firsts = [each["first"] for each in figures.values() if "first" in each]
    if firsts:
        first_ratio = min(firsts) / first
        cells[6:8] = milliseconds(min(firsts)), f"{first_ratio:.1f}"
    print(f"| {' | '.join(cells)} | {ours['peak'] / 1e6:,.0f} |", flush=True)
    return click_ratio, first_ratio, min(firsts, default=0)


def ratio_on_shared(theirs, ours):
    return sum(theirs[: len(ours)]) / sum(ours[: len(theirs)])


def milliseconds(seconds):
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def summarise(label, ratios):
    if ratios := [ratio for ratio in ratios if ratio]:
        mean = statistics.geometric_mean(ratios)
        print(f"{label}: geometric mean {mean:.1f}x, least {min(ratios):.1f}x, of {len(ratios)}")


def main():
    real = [path.name.split(".")[0] for path in sorted(NETWORKS.glob("*.bif.gz"))]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "networks", nargs="*", help=f"of those in ../shared, or {', '.join(GENERATED)}"
    )
    parser.add_argument("--generated", action="store_true", help="all the generated networks")
    parser.add_argument("--alone", action="store_true", help="without the peers")
    options = parser.parse_args()
    print("| Network | Nodes | Click, ms | Peer | Ratio | First, ms | Peer | Ratio | Peak, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    rows = []
    for name in options.networks or (GENERATED if options.generated else real):
        network = (
            GENERATED[name]() if name in GENERATED else bneditor.load(NETWORKS / f"{name}.bif.gz")
        )
        rows.append(compare(name, network, () if options.alone else PEERS))
    summarise("Click", [click for click, _, _ in rows])
    summarise("First answer", [first for _, first, _ in rows])
    summarise(
        "First answer, peer 10 ms or more", [first for _, first, peer in rows if peer >= 0.01]
    )


if __name__ == "__main__":
    main()
