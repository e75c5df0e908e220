"""How much memory a tree may take, and the refusal when it would take more."""

import math

import psutil

from bneditor.errors import TooLarge
from bneditor.inference.compilation import Compilation
from bneditor.inference.elimination import HOPELESS_CELLS

SHARE_OF_FREE_MEMORY = 0.5
MOST_BYTES = 24e9
"""However much is free. It keeps every count of cells and rows within 31 bits."""
_ALWAYS_FREE = 32 << 20


def allowance(limit: int | None, wanted: float) -> float:
    """The bytes that may be used, by a job that wants `wanted` at the most."""
    if limit is not None:
        return min(float(limit), MOST_BYTES)
    # Asking the system takes longer than compiling a small network.
    if wanted <= _ALWAYS_FREE:
        return float(_ALWAYS_FREE)
    return min(psutil.virtual_memory().available * SHARE_OF_FREE_MEMORY, MOST_BYTES)


def too_large(compilation: Compilation, needed: float, allowed: float) -> TooLarge:
    cells, nodes = compilation.cells, compilation.costliest_nodes(5)
    if cells >= HOPELESS_CELLS:
        size = f"more than {HOPELESS_CELLS:.0e} cells"
    else:
        counted = f"{cells:,}" if cells < 1e12 else f"{cells:.2g}"
        size = f"{counted} cells, or up to {bytes_text(needed)}"
    blame = f" The nodes that cost most are {', '.join(nodes)}." if nodes else ""
    return TooLarge(
        f"An exact answer needs a tree of {size}. "
        f"The memory limit is {bytes_text(allowed)}.{blame}",
        cells,
        nodes,
    )


def bytes_text(count: float) -> str:
    units = ("bytes", "kB", "MB", "GB", "TB")
    power = min(int(math.log10(max(count, 1)) // 3), len(units) - 1)
    return f"{count / 1000**power:.3g} {units[power]}"
