"""The checker's problems with formulas that have no table to show their gaps in."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bneditor.editing.problems import Problem, Severity
from bneditor.errors import Error
from bneditor.job import Job
from bneditor.model.evidence import split_name
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.prior_sample import PriorSample
from bneditor.model.rules.formula import expression_of
from bneditor.model.supports import supports
from bneditor.model.unrolling import unroll
from bneditor.text import listed

_STEPS_TRIED = 10


def formula_problems(network: Network, job: Job) -> Iterator[Problem]:
    """Find the formulas that can have no value, each with a case in which it has none."""
    suspects = {
        name
        for name, support in supports(network).items()
        if not support.defined or support.low == support.high in (np.inf, -np.inf)
    }
    plain = network
    if suspects and (network.temporal_arcs or network.stepwise):
        steps = max(
            [min(network.steps, _STEPS_TRIED), *(lag + 1 for *_, lag in network.temporal_arcs)]
        )
        with suppress(Error):
            plain = unroll(network, steps)
    for wide in (False, True):
        owners = {name: name if name in network else split_name(name)[0] for name in plain.computed}
        names = [name for name, owner in owners.items() if owner in suspects]
        if not names:
            return
        job.check()
        sample = PriorSample(plain, names, wide)
        for name in names:
            if owners[name] in suspects and name in sample.numbers:
                for problem in _gaps(plain[name], network[owners[name]], sample, wide):
                    suspects.remove(problem.node or "")
                    yield problem


def _gaps(copy: Node, node: Node, sample: PriorSample, wide: bool) -> Iterator[Problem]:
    results, parents = sample.numbers[copy.name], expression_of(copy.cpd).parents
    gaps = np.isnan(results)
    if np.isinf(results).all() and (copy.variable.is_quantity or copy.kind == "utility"):
        gaps = ~gaps
    for parent in parents:
        gaps &= np.isfinite(sample.numbers.get(parent.name, 0))  # That is the parent's problem.
    if not gaps.any():
        return
    case = gaps.argmax()
    example = listed(
        (
            f"{parent.name} = {sample.numbers[parent.name][case]:.4g}"
            if parent.name in sample.numbers
            else f"{parent.name} = {parent.states[sample.states[parent.name][case]]}"
            for parent in parents
        ),
        4,
    )
    share = gaps.mean()
    often = f" in about {100 * share:.2g}% of cases" if share < 0.99 else ""
    where = f", such as where {example}" if parents and (often or wide) else ""
    message = (
        f"The formula of “{node.label}” has no value{' in rare cases' if wide else often}{where}. "
        "Keep its arguments in range, with Max, Clip or If."
    )
    yield Problem(Severity.NOTE if wide else Severity.ERROR, message, node.name)
