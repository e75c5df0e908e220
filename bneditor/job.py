"""A handle on long work, through which another thread watches it or stops it."""

import numpy as np

from bneditor.errors import Cancelled

STOP, DONE, TOTAL = range(3)


class Job:
    def __init__(self) -> None:
        self.stage = ""
        """What is being done, in a few words for the user."""
        # An array, so that compiled kernels can read and write it without the GIL.
        self.signals = np.zeros(3, np.int64)

    @property
    def fraction(self) -> float | None:
        """How much of the stage is done, if that is known."""
        _, done, total = self.signals.tolist()
        return min(done / total, 1.0) if total else None

    @property
    def cancelled(self) -> bool:
        return bool(self.signals[STOP])

    def cancel(self) -> None:
        self.signals[STOP] = 1

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """For the work to call as it goes. Raises `Cancelled` once it should stop."""
        self.stage = stage
        self.signals[DONE] = done
        self.signals[TOTAL] = total
        self.check()

    def check(self) -> None:
        if self.signals[STOP]:
            raise Cancelled("Cancelled.")
