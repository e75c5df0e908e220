"""Scoring a map's cells from file to file, by the command line.

python benchmarks/batches.py [ROWS]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

import bneditor

RIVER = Path(__file__).resolve().parents[2] / "shared" / "faults" / "river.bif"
INPUTS = ["Land use", "Riparian cover", "Rainfall", "Water temp (°C)", "Flow regime", "Sediment"]
TARGETS = ["Fish population", "Habitat quality", "Restock"]
PART, GAPS = 100_000, 0.03


def write_map(path, rows):
    network, random = bneditor.load(RIVER), np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, PART):
            cells = np.arange(start, min(start + PART, rows))
            columns = {"cell": cells, "x": cells % 3000 * 25, "y": cells // 3000 * 25}
            for name in INPUTS:
                states = random.choice(network[name].states, len(cells))
                columns[name] = np.where(random.random(len(cells)) < GAPS, "", states)
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not start))


def main():
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
    os.environ["BNEDITOR_WAIT_FOR_COMPILER"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        source, scored = Path(folder) / "map.csv", Path(folder) / "scored.csv"
        command = [sys.executable, "-m", "bneditor", "predict", RIVER, source, scored]
        for count in 100, rows:
            write_map(source, count)
            began = time.perf_counter()
            subprocess.run([*command, *(f"--target={name}" for name in TARGETS)], check=True)
            took = time.perf_counter() - began
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"{rows:,} rows, {len(TARGETS)} targets: {took:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
