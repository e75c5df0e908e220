"""Potentials and beliefs as tables of text. One too large to show is summarised."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bneditor.arrays import Floats
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.steps import Table
from bneditor.text import percent_texts, probability_text, shortened, with_commas

MOST_ROWS = 12
SUMMARY_ROWS = 6
_MOST_LABEL_COLUMNS = 5
_MOST_STATES = 4


def number_text(log: float) -> str:
    return probability_text(log, digits=4)


def potential_table(material: Material, title: str, columns: Mapping[str, Potential]) -> Table:
    """Potentials over the same variables, side by side. The last one decides a summary's rows."""
    *_, last = columns.values()
    variables, shape = last.scope, last.values.shape
    cells, note = _shown_cells(last)
    headings = [*(material.names[variable] for variable in variables), *columns]
    numbers = [column.aligned(variables) for column in columns.values()]
    rows = []
    for cell in cells:
        index = tuple(map(int, np.unravel_index(cell, shape))) if shape else ()
        states = [material.states(v)[state] for v, state in zip(variables, index, strict=True)]
        rows.append([*states, *(number_text(float(logs[index])) for logs in numbers)])
    if len(variables) <= _MOST_LABEL_COLUMNS:
        return Table(title, headings, rows, len(variables), note=note)
    # With a row for each variable, the table is no wider however many there are.
    entries = ["Entry", *(str(number + 1) for number in range(len(rows)))]
    stressed = frozenset(range(len(variables), len(headings)))
    return Table(title, entries, list(zip(headings, *rows, strict=True)), 1, stressed, note)


def _shown_cells(potential: Potential) -> tuple[Sequence[int], str]:
    logs = potential.values.ravel()
    if logs.size <= MOST_ROWS:
        return range(logs.size), ""
    possible = np.flatnonzero(logs > -math.inf)
    if not possible.size:
        return range(SUMMARY_ROWS), f"All {logs.size:,} entries are 0."
    count = min(SUMMARY_ROWS, possible.size)
    largest = possible[np.argpartition(-logs[possible], count - 1)[:count]].tolist()
    zeros = logs.size - possible.size
    verb = "is" if zeros == 1 else "are"
    note = f"The {count} largest of {logs.size:,} entries" + (
        f"; {zeros:,} {verb} 0" if zeros else ""
    )
    return sorted(largest, key=lambda cell: (-logs[cell], cell)), f"{note}."


def belief_table(
    material: Material, title: str, belief: Callable[[int], Potential], selected: Sequence[int]
) -> Table:
    """A row for each node. If there are too many, the selected ones come first."""
    nodes = range(len(material.network))
    crowded = len(nodes) > MOST_ROWS
    shown = list(dict.fromkeys([*selected, *nodes]))[:MOST_ROWS] if crowded else list(nodes)
    rows = [
        [material.names[node], with_commas(belief_texts(material, belief(node)))] for node in shown
    ]
    return Table(
        title,
        ["Node", "Belief"],
        rows,
        labels=2,
        stressed=frozenset(row for row, node in enumerate(shown) if node in selected),
        note=f"{MOST_ROWS} of {len(nodes):,} nodes{', the selected first' * bool(selected)}."
        * crowded,
    )


def belief_texts(material: Material, belief: Potential) -> list[str]:
    """Such as "yes 8.8%", for each state, or for the likeliest few of many."""
    states, percents = material.states(belief.scope[0]), log_percent_texts(belief.values)
    texts = [f"{state} {percent}" for state, percent in zip(states, percents, strict=True)]
    if len(texts) > _MOST_STATES:
        texts = [texts[state] for state in np.argsort(-belief.values, kind="stable")]
    return shortened(texts, _MOST_STATES)


def log_percent_texts(logs: Floats) -> list[str]:
    """A distribution as percentages. A state too unlikely for a float doesn't read 0%."""
    return percent_texts(np.where(logs > -math.inf, np.maximum(np.exp(logs), 1e-300), 0).tolist())
