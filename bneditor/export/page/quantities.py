"""Quantities on a page: the coarsest fixed grids that agree with the engine, and their error."""

import math
from typing import Any

from bneditor.errors import ModelError, TooLarge
from bneditor.export.page.grid_trials import GridError, cells_of, error_of, trials_of
from bneditor.export.page.model import page_model
from bneditor.inference.quantities.cells import Cells
from bneditor.inference.quantities.fixed_grid import FixedGrids
from bneditor.job import Job
from bneditor.model.network import Network

MAX_ERROR = 0.1
"""As `GridError.worst`."""
_GOOD_ERROR = 0.03
_QUICK_WORK = 12_000_000
"""The multiplications of a click that feels immediate."""
_MOST_CELLS = 8_000_000


def quantity_model(diagram: Network, job: Job) -> dict[str, Any]:
    """As `page_model`, with each quantity's `cells`, and the error that was measured."""
    saved = [each for each in (diagram.entered, *diagram.scenarios) if each.tracks]
    saved += [e for e in (diagram.entered, *diagram.scenarios) if e.interventions and not e.tracks]
    trials, grids = trials_of(diagram, saved, job), FixedGrids(diagram, job)
    best, least = dict[str, Any](), GridError(share=math.inf)
    for convolved in (True, False)[: 1 + bool(grids.sums)]:
        for level in range(1, 4):
            try:
                grid = grids.at(level, convolved, _MOST_CELLS)
                model = page_model(diagram, job, grid)
            except TooLarge:
                if best or not convolved or level > 1:
                    break
                raise
            if model["work"] > _QUICK_WORK and least.worst <= MAX_ERROR:
                break
            error = error_of(diagram, grid, cells := cells_of(grid, job), trials, job)
            if error.worst < least.worst or not best:
                units = {v: diagram[grid.owners[v]].unit for v in cells}
                listed = {v: _data(own, units[v]) for v, own in cells.items()}
                best, least = model | {"cells": listed}, error
            if least.worst <= _GOOD_ERROR:
                break
        if least.worst <= MAX_ERROR:
            break
    if not least.worst <= MAX_ERROR:
        raise ModelError(
            f"No grid that fits on a page follows “{least.blamed}” to within {MAX_ERROR:.0%}. "
            "Its tails may be too long, or findings may leave it too narrow or too far out."
        )
    sizes = {"share": least.share, "probability": least.probability, "utility": least.utility}
    return best | {"error": sizes | {"trials": least.trials}}


def _data(cells: Cells, unit: str) -> dict[str, Any]:
    return vars(cells) | {"low": cells.low.tolist(), "high": cells.high.tolist(), "unit": unit}
