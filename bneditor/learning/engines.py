"""Shares many cases between two engines, which run side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bneditor.inference.case_engine import CaseEngine
from bneditor.inference.case_propagation import States
from bneditor.inference.engine import Engine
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
    """Each different row once, and where each case is among them.

    They come sorted, so that the engine can keep many messages from one case to the next.
    """
    rows = np.ascontiguousarray(states).view(f"V{states.shape[1] * states.itemsize}").ravel()
    distinct, places = np.unique(rows, return_inverse=True)
    return distinct.view(np.int16).reshape(-1, states.shape[1]), places
