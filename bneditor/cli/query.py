"""bneditor query FILE"""

import argparse
import math

from bneditor.cli.answers import say_beliefs, say_explanation, say_joint
from bneditor.cli.evidence import add_evidence_arguments
from bneditor.cli.numbers import not_negative, size_in_bytes
from bneditor.cli.opening import open_with_evidence
from bneditor.cli.terminal import complain
from bneditor.document.answers import start_engine
from bneditor.editing.tables.numbers import read_amount
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.beliefs import Estimate
from bneditor.inference.engine import Engine
from bneditor.inference.identifiability import unidentified, unidentified_text
from bneditor.job import Job

DEFAULT_SAMPLES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_evidence_arguments(parser)
    question = parser.add_argument_group("question")
    question.add_argument(
        "--target", metavar="NAME", action="append", help="only this node; may be repeated"
    )
    question.add_argument(
        "--above",
        metavar="X",
        type=read_amount,
        action="append",
        default=[],
        help="also the probability that a quantity exceeds X; may be repeated",
    )
    kind = question.add_mutually_exclusive_group()
    kind.add_argument("--joint", action="store_true", help="the joint posterior of the targets")
    kind.add_argument(
        "--most-probable",
        action="store_true",
        help="the likeliest states of all nodes, or of the targets with the rest summed out",
    )
    kind.add_argument("--approximate", action="store_true", help="sample, and give standard errors")
    question.add_argument(
        "--samples",
        metavar="N",
        type=not_negative,
        help=f"at least so many (default {DEFAULT_SAMPLES:,})",
    )
    question.add_argument("--seed", metavar="S", type=not_negative, help="for sampling (default 0)")
    parser.add_argument(
        "--memory-limit",
        metavar="SIZE",
        type=size_in_bytes,
        help="such as 500MB (default: half of what is free)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    if arguments.joint and not arguments.target:
        raise argparse.ArgumentError(None, "--joint needs a --target for each of its nodes")
    if not arguments.approximate and (arguments.samples, arguments.seed) != (None, None):
        raise argparse.ArgumentError(None, "--samples and --seed go with --approximate")
    if arguments.above and (arguments.joint or arguments.most_probable or arguments.approximate):
        raise argparse.ArgumentError(None, "--above goes with no other kind of question")
    asked = open_with_evidence(arguments)
    targets = arguments.target and [asked[name].name for name in dict.fromkeys(arguments.target)]
    engine = Engine(asked, arguments.memory_limit)
    try:
        _answer(engine, targets, arguments)
    except TooLarge as error:
        if arguments.joint or arguments.most_probable:
            raise
        engine.lower(asked.entered)  # Where this raises, no option would help.
        raise TooLarge(f"{error} Try --target, --approximate or --memory-limit.") from None
    return 0


def _answer(engine: Engine, targets: list[str] | None, arguments: argparse.Namespace) -> None:
    start_engine(Job())  # On the very first run, this has the kernels compiled side by side.
    network = engine.network
    names = targets or [name for name in network if name not in network.utilities]
    # Beliefs carry this warning themselves.
    are_together = arguments.joint or arguments.most_probable
    if doubted := unidentified(network, network.entered, names) if are_together else {}:
        complain(unidentified_text(doubted))
    if arguments.joint:
        say_joint(network, names, engine.joint(names, network.entered), arguments.json, not doubted)
    elif arguments.most_probable:
        say_explanation(engine.most_probable(network.entered, targets), arguments.json, not doubted)
    elif arguments.approximate:
        for name in (name for name in names if network[name].variable.is_quantity):
            raise ModelError(f"--approximate can't give the quantity “{name}”. Use --target.")
        wanted = arguments.samples or DEFAULT_SAMPLES
        estimates = engine.estimates(network.entered, seed=arguments.seed or 0)
        estimate = next(each for each in estimates if each.samples >= wanted)
        _warn_if_weak(estimate)
        say_beliefs(network, names, estimate, arguments.json)
    else:
        beliefs = engine.query(network.entered, targets=targets)
        say_beliefs(network, names, beliefs, arguments.json, arguments.above)


def _warn_if_weak(estimate: Estimate) -> None:
    if estimate.unreliable:
        complain(
            f"The effective sample is only {math.ceil(estimate.effective_samples)}, so neither "
            "these beliefs nor their errors can be trusted. Try more --samples."
        )
