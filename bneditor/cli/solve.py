"""bneditor solve FILE"""

import argparse
import math
from typing import Any

from bneditor.analysis.best_policy import best_policy
from bneditor.analysis.registry import BEST_POLICY
from bneditor.cli import analyses
from bneditor.cli.opening import open_with_evidence
from bneditor.cli.terminal import say_json
from bneditor.inference.decisions.policy import Policy
from bneditor.inference.decisions.solution import Solution

add_arguments = analyses.add_arguments


def run(arguments: argparse.Namespace) -> int:
    """The best policy has a JSON of its own. All else is as for any analysis."""
    whole = arguments.json and arguments.table is None and not arguments.picture
    if not whole or analyses.chosen_analysis(arguments) is not BEST_POLICY:
        return analyses.run(arguments)
    network = open_with_evidence(arguments)
    best = best_policy(network, network.entered)
    say_json(_data(best.solution) | best.query.accuracy.data)
    return 0


def _data(solution: Solution) -> dict[str, Any]:
    return {
        "expected_utility": solution.expected_utility,
        "options": solution.options,
        "policies": {name: _policy_data(policy) for name, policy in solution.policies.items()},
        "utilities": solution.utilities,
        "made": solution.made,
        "criteria": solution.by_criterion(),
        "certainty_equivalent": solution.certainty_equivalent,
        "locally_best": solution.is_local,
    }


def _policy_data(policy: Policy) -> list[dict[str, Any]]:
    options = policy.family[-1].states
    return [
        {
            "given": dict(zip(policy.parents, case, strict=True)),
            "best": best,
            "values": {o: v for o, v in zip(options, values, strict=True) if not math.isnan(v)},
        }
        for case, best, values in policy.cases()
    ]
