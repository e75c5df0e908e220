"""A strategy in words: what each decision does, in the cases that can come up."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from bneditor.analysis.query import Query
from bneditor.arrays import Floats
from bneditor.inference.decisions.best_policy import joints_under
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.solution import Solution
from bneditor.job import Job

_MOST_CASES = 4


def strategy_text(query: Query, solution: Solution, job: Job) -> str:
    """Such as "Test = yes; Treat = yes if Result = positive, else no"."""
    varying = query.open_decisions or set(solution.policies)
    joint = joints_under(solution, job)
    rules: dict[str, list[tuple[int | None, str]]] = {}
    for name in solution.diagram.decisions:
        if name in varying:
            text = _rule_text(query, joint, solution.policies[name])
            rules.setdefault(query.source(name), []).append((query.origin(name).step, text))
    parts = []
    for name, steps in rules.items():
        for text, run in groupby(steps, key=lambda each: each[1]):
            span = [step for step, _ in run]
            when = " to ".join(map(str, dict.fromkeys([span[0], span[-1]])))
            label = query.model.label_of(name) + f" [{when}]" * (len(span) < len(steps))
            parts.append(f"{label} = {text}")
    return "; ".join(parts)


def _rule_text(query: Query, joint: Callable[[Sequence[str]], Floats], policy: Policy) -> str:
    options = policy.family[-1].states
    if len(np.unique(policy.choices)) == 1:
        return options[int(policy.choices.flat[0])]
    cases = np.argwhere(joint(policy.parents) > 0)
    choices, axes = policy.choices[tuple(cases.T)], list(range(cases.shape[1]))
    for axis in list(axes):
        # Leave out each parent without which the cases still tell the choices apart.
        rest = [each for each in axes if each != axis]
        keys = [tuple(case) for case in cases[:, rest].tolist()]
        if len(set(keys)) == len(set(zip(keys, choices.tolist(), strict=True))):
            axes = rest
    step = query.origin(policy.decision).step

    def name(axis: int) -> str:
        source, at = query.origin(policy.parents[axis])
        return query.model.label_of(source) + f" [{at}]" * (at not in (None, step))

    by_option = {
        options[option]: np.unique(cases[choices == option][:, axes], axis=0).tolist()
        for option in map(int, np.unique(choices))
    }
    *special, usual = sorted(by_option, key=lambda option: len(by_option[option]))
    if sum(len(by_option[option]) for option in special) > _MOST_CASES:
        return f"{' or '.join(by_option)}, by {', '.join(map(name, axes))}"

    def case_text(case: list[int]) -> str:
        pairs = zip(axes, case, strict=True)
        return " and ".join(f"{name(a)} = {policy.family[a].states[s]}" for a, s in pairs)

    rules = [f"{o} if {' or '.join(map(case_text, by_option[o]))}, else " for o in special]
    return "".join(rules) + usual
