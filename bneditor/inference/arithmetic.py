"""What the kernels share: the ways to combine numbers, and the ways in which they end."""

import math

from bneditor.inference.jit import subkernel

FINISHED, CANCELLED, UNDERFLOW, OVER_LIMIT = range(4)

LEAST_SAFE = 1e-290
"""A product that falls below this is computed again in logs."""


@subkernel
def add_logs(a: float, b: float) -> float:
    if a < b:
        a, b = b, a
    return a if b == -math.inf else a + math.log1p(math.exp(b - a))
