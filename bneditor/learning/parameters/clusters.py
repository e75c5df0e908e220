"""Clustering: a hidden class on which every column depends, with its size chosen by BIC."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.cases.prepare import add_variable, prepare_cases
from bneditor.learning.cases.records import given_options, with_recipe
from bneditor.learning.parameters.fit import fit
from bneditor.model.edits import add_node, update_nodes
from bneditor.model.network import Network
from bneditor.model.node import Role
from bneditor.model.state_edits import rename_state, reorder_states
from bneditor.model.variable import unused_name
from bneditor.text import percent_texts

MOST_CLASSES = 20
RESTARTS = 3
_PATIENCE = 2
_MOST_ITERATIONS = 200


@dataclass(frozen=True)
class Clustering:
    network: Network
    name: str
    """Of the hidden node. Its states run from the largest class to the smallest."""
    scores: Mapping[int, float]
    """The BIC of each size that was tried. Higher is better."""
    notices: tuple[str, ...]

    @property
    def summary(self) -> str:
        shares = percent_texts(self.network[self.name].table.tolist())
        if len(shares) == 1:
            return "One class holds all the cases."
        return f"{len(shares)} classes, with {', '.join(shares)} of the cases."


def cluster(
    cases: CaseSource,
    sizes: Iterable[int] | int | None = None,
    name: str = "Class",
    prior: float | None = None,
    seed: int = 0,
    restarts: int = RESTARTS,
    *,
    watch: Callable[[int, float], object] | None = None,
    job: Job | None = None,
    **choices: Any,
) -> Clustering:
    """Fit a latent class model (Lazarsfeld and Henry 1968) to the cases.

    Without `sizes`, it tries 1, 2, 3, ... classes until two in a row score no better.
    `watch` is told each size's score as it comes. `choices` are the fields of `Choices`.
    """
    job = job or Job()
    cases = prepare_cases(cases, job=job, **choices)
    name = unused_name(name, cases)
    tried = range(1, MOST_CLASSES + 1) if sizes is None else sizes
    tried = [tried] if isinstance(tried, int) else list(tried)
    if not tried or min(tried) < 1:
        raise ModelError("There must be at least one class.")
    scores: dict[int, float] = {}
    for size in tried:
        start = _classes_over(cases, name, size)
        fitted = fit(start, cases, prior, seed, _MOST_ITERATIONS, restarts, job=job)
        penalty = _free_parameters(start) / 2 * math.log(cases.weights.sum())
        scores[size] = fitted.log_likelihoods[-1] - penalty
        if watch is not None:
            watch(size, scores[size])
        best_size = max(scores, key=scores.__getitem__)
        if size == best_size:
            best = fitted.network
        if sizes is None and size >= best_size + _PATIENCE:
            break
    options = given_options(cluster, locals() | {"sizes": None if sizes is None else tried})
    best = with_recipe(best, clusters=options, tables=None)
    return Clustering(_largest_first(best, name), name, scores, cases.notices)


def _classes_over(cases: Cases, name: str, size: int) -> Network:
    network = add_node(Network(), name, [f"unsorted {number}" for number in range(size)])
    for variable in cases.variables:
        network = add_variable(network, variable, [name])
    return update_nodes(network, [name], role=Role.HYPOTHESIS)


def _free_parameters(network: Network) -> int:
    """A quantity has a mean and a deviation in each class."""
    classes = len(network.nodes[0].states)
    return sum(2 * classes if n.is_computed else n.table[..., 1:].size for n in network.nodes)


def _largest_first(network: Network, name: str) -> Network:
    node = network[name]
    order = [node.states[index] for index in np.argsort(-node.table, kind="stable")]
    network = reorder_states(network, name, order)
    for number, state in enumerate(order, 1):
        network = rename_state(network, name, state, f"class {number}")
    return network
