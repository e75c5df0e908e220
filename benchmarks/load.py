"""Time `load` against pyAgrum's `loadBN`, on the networks of 20 nodes or more.

    python benchmarks/load.py [FOLDER]

Both read the same uncompressed file: first as published, then as bneditor saves it, with positions.
Last comes munin in every format, as bneditor writes it.
"""

import gzip
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import pyagrum

import bneditor

FEWEST_NODES = 20


def best_seconds(load, path):
    """In CPU time, the least of at least three runs and a fifth of a second."""
    times = []
    while len(times) < 3 or sum(times) < 0.2:
        start = time.process_time()
        load(str(path))
        times.append(time.process_time() - start)
    return min(times)


def compared(path, ratios):
    ours = best_seconds(bneditor.load, path)
    try:
        theirs = best_seconds(pyagrum.loadBN, path)
    except Exception:
        return f"{ours * 1e3:8.2f} {'refused':>8} {'':>6}"
    ratios.append(theirs / ours)
    return f"{ours * 1e3:8.2f} {theirs * 1e3:8.2f} {ratios[-1]:5.1f}x"


def longest_stall(path):
    """The most CPU time that a loading thread takes without letting this one run."""
    worker = threading.Thread(target=bneditor.load, args=(path,))
    longest, last = 0.0, time.process_time()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        now = time.process_time()
        longest, last = max(longest, now - last), now
    return longest


def with_positions(network):
    return network.replacing(
        replace(node, position=(node.id * 8.0, 40.0)) for node in network.nodes
    )


def every_format(network, scratch):
    """The formats take turns, so that a busy machine slows them alike."""
    paths = [scratch / f"munin.{ending}" for ending in ("bif", "xml", "net", "xdsl", "dne", "uai")]
    for path in paths:
        bneditor.save(network, path, notify=len)
    rounds = [[best_seconds(bneditor.load, path) for path in paths] for _ in range(5)]
    times = [min(column) for column in zip(*rounds, strict=True)]
    for path, seconds in zip(paths, times, strict=True):
        print(f"{path.name:12}{seconds * 1e3:8.2f} ms {seconds / times[0]:5.2f} of BIF's time")


def main(folder, scratch):
    published, saved = [], []
    print(
        f"{'ms':12}{'ours':>8} {'pyAgrum':>8} {'':6} | {'saved':>8} {'pyAgrum':>8} {'':6} | stall"
    )
    for packed in sorted(folder.glob("*.bif.gz")):
        plain, ours = scratch / packed.stem, scratch / "saved.bif"
        plain.write_bytes(gzip.decompress(packed.read_bytes()))
        network = bneditor.load(plain)
        if len(network) >= FEWEST_NODES:
            bneditor.save(with_positions(network), ours)
            print(
                f"{plain.stem:12}{compared(plain, published)} | {compared(ours, saved)} | "
                f"{longest_stall(plain) * 1e3:5.0f}"
            )
    for title, ratios in (("As published", published), ("As saved", saved)):
        print(f"{title}: geometric mean {geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")
    every_format(with_positions(bneditor.load(folder / "munin.bif.gz")), scratch)


if __name__ == "__main__":
    default = Path(__file__).resolve().parents[2] / "shared" / "networks"
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else default, Path(scratch))
