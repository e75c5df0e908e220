"""bneditor diagnose FILE"""

import argparse

from bneditor.analysis.diagnosis import Goal, diagnose, marked_hypotheses
from bneditor.cli.asking import add_analysis_arguments, open_with_evidence, target_of
from bneditor.cli.results import say_result
from bneditor.errors import ModelError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    for option in ("hypothesis", "test"):
        meaning = f"a {option}, in place of those marked in the file; may be repeated"
        parser.add_argument(f"--{option}", metavar="NAME", action="append", help=meaning)
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--leaders", action="store_true", help="tell the two leaders apart")
    goal.add_argument("--confirm", metavar="NAME=STATE", help="confirm or rule out one hypothesis")
    parser.add_argument("--per-cost", action="store_true", help="rank by information per cost")


def run(arguments: argparse.Namespace) -> int:
    network = open_with_evidence(arguments)
    if not (arguments.hypothesis or marked_hypotheses(network)):
        raise ModelError("The file marks no node as a hypothesis. Name one with --hypothesis.")
    goal: Goal = "leaders" if arguments.leaders else "all"
    if arguments.confirm:
        goal = target_of(network, arguments.confirm)
    diagnosis = diagnose(
        network,
        network.findings,
        network.interventions,
        hypotheses=arguments.hypothesis,
        tests=arguments.test,
        goal=goal,
        per_cost=arguments.per_cost,
    )
    say_result(diagnosis.result(), arguments)
    return 0
