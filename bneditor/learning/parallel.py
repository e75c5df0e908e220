"""Runs folds, resamples and batches of cases on several threads. Kernels release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bneditor.inference.case_engine import CaseEngine
from bneditor.inference.case_propagation import States
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network

Result = TypeVar("Result")

_FEWEST_CELLS_TO_SHARE = 200_000
_MOST_CELLS_TO_HOLD_TWICE = 10_000_000


class EnginePair:
    """Always two, however many cores there are, so that sums come out the same everywhere."""

    def __init__(self, network: Network) -> None:
        self._cells = Engine(network).cells
        self._engines = CaseEngine(network), CaseEngine(network)

    def update(self, network: Network) -> None:
        for engine in self._engines:
            engine.update(network)

    def share(self, count: int, work: Callable[[CaseEngine, slice], Result]) -> list[Result]:
        """The results of `work` on one or two runs of `count` cases, in order."""
        first, second = self._engines
        if count * self._cells < _FEWEST_CELLS_TO_SHARE or self._cells > _MOST_CELLS_TO_HOLD_TWICE:
            return [work(first, slice(None))]
        with ThreadPoolExecutor(1) as helper:
            later = helper.submit(work, second, slice(count // 2, None))
            return [work(first, slice(count // 2)), later.result()]


def distinct_cases(states: States) -> tuple[States, NDArray[np.intp]]:
    """Return each different row once, and each case's index among them.

    They come sorted, so that the engine can keep many messages from one case to the next.
    """
    width, data = (
        states.shape[1] * states.itemsize,
        pa.py_buffer(np.ascontiguousarray(states).ravel()),
    )
    # Hashing leaves few rows to sort.
    coded = pa.Array.from_buffers(pa.binary(width), len(states), [None, data]).dictionary_encode()
    rows = np.frombuffer(coded.dictionary.buffers()[1], f"V{width}", len(coded.dictionary))
    distinct, ranks = np.unique(rows, return_inverse=True)
    return distinct.view(np.int16).reshape(-1, states.shape[1]), ranks[coded.indices.to_numpy()]


Outcome = TypeVar("Outcome")

_MOST_THREADS = 4
"""More would mostly wait for the GIL."""
_MOST_CELLS = 30_000_000
"""The most cells of cases in all threads together, since each thread copies them."""
_SECONDS_BETWEEN_REPORTS = 0.05


def run_in_parallel(
    work: Callable[[int, Job], Outcome], count: int, cells: int, stage: str, job: Job
) -> list[Outcome]:
    """Call `work(number, job)` for `count` numbers. `cells` is the size of the cases."""
    threads = max(1, min(os.cpu_count() or 1, _MOST_THREADS, _MOST_CELLS // max(cells, 1)))
    jobs = [Job() for _ in range(count)]
    # BLAS's own threads would fight these for the cores, and make small fits many times slower.
    pool, limits = ThreadPoolExecutor(threads), threadpool_limits(1)
    try:
        waiting = set(futures := [pool.submit(work, *each) for each in enumerate(jobs)])
        while waiting:
            job.report(stage, count - len(waiting), count)
            done, waiting = wait(waiting, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
            for future in done:
                future.result()
        return [future.result() for future in futures]
    finally:
        for each in jobs:
            each.cancel()
        pool.shutdown(cancel_futures=True)
        limits.restore_original_limits()
