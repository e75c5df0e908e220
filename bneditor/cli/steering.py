"""The options that choose a lesson and steer it."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from bneditor.cli.numbers import not_negative
from bneditor.cli.terminal import complain
from bneditor.model.network import Network
from bneditor.teaching.choices import DEFAULT_ORDER, HUGIN, ORDERS, SCHEMES
from bneditor.teaching.lessons.registry import LESSON_OF, LESSONS
from bneditor.teaching.steps import Stage

if TYPE_CHECKING:
    from bneditor.teaching.timeline import Timeline


def add_steering_arguments(parser: argparse.ArgumentParser) -> None:
    lessons, stages = [lesson.name for lesson in LESSONS], list(map(str, LESSON_OF))
    parser.add_argument("--lesson", choices=lessons, help="by default, that of the stage")
    parser.add_argument(
        "--stage", choices=stages, metavar="STAGE", help=f"one of {', '.join(stages)}"
    )
    steering = parser.add_argument_group("steering (options that take a NAME may be repeated)")
    steering.add_argument("--order", choices=ORDERS, default=DEFAULT_ORDER, help="of elimination")
    steering.add_argument("--scheme", choices=SCHEMES, default=HUGIN, help="of propagation")
    for flag, meaning in (
        ("--first", "eliminate this node by hand, before the order goes on"),
        ("--root", "collect messages at a clique that holds this node"),
        ("--cutset", "condition on this node, for Pearl's messages"),
        ("--select", "light this node up"),
    ):
        steering.add_argument(flag, metavar="NAME", action="append", default=[], help=meaning)
    steering.add_argument("--query", metavar="NODE", default="", help="the node to ask about")
    steering.add_argument("--cause", metavar="NODE", default="", help="the node to intervene on")
    steering.add_argument(
        "--seed", type=not_negative, default=0, help="for lessons that draw samples"
    )
    steering.add_argument(
        "--merges",
        metavar="N",
        type=not_negative,
        default=0,
        help="remove N loops by merging nodes",
    )


def steering_given(arguments: argparse.Namespace) -> list[str]:
    """The options that are not at their defaults."""
    add_steering_arguments(parser := argparse.ArgumentParser())
    defaults = vars(parser.parse_args([]))
    return [f"--{key}" for key, default in defaults.items() if getattr(arguments, key) != default]


def steered(network: Network, arguments: argparse.Namespace) -> Timeline:
    """The lesson that the options ask for. It warns of findings that clash."""
    from bneditor.teaching.timeline import timeline

    steps = timeline(
        network,
        order=arguments.order,
        first=arguments.first,
        root=arguments.root,
        cutset=arguments.cutset,
        query=arguments.query,
        merges=arguments.merges,
        lesson=arguments.lesson or LESSON_OF[arguments.stage or Stage.NETWORK].name,
        cause=arguments.cause,
        seed=arguments.seed,
        scheme=arguments.scheme,
    )
    if steps.material.clash:
        complain(steps.material.clash)
    return steps
