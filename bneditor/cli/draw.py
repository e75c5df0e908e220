"""bneditor draw FILE OUT"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bneditor.cli.evidence import add_evidence_arguments, with_added_evidence
from bneditor.cli.opening import open_network
from bneditor.cli.steering import add_steering_arguments, steered
from bneditor.cli.terminal import complain
from bneditor.drawing.colours import DARK, LIGHT
from bneditor.errors import TooLarge
from bneditor.inference.engine import Engine
from bneditor.model.network import Network
from bneditor.teaching.steps import Stage

if TYPE_CHECKING:
    from bneditor.teaching.timeline import Timeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("out", metavar="OUT", type=Path, help=".svg, .png, .pdf, or .tex for TikZ")
    add_steering_arguments(parser)
    steps = parser.add_argument_group("slides (of the stage, if one is given)")
    which = steps.add_mutually_exclusive_group()
    which.add_argument(
        "--step", metavar="N", help="one step, counted from 1, or a list such as 3-9,12"
    )
    which.add_argument("--slides", action="store_true", help="every step")
    which.add_argument("--summary", action="store_true", help="one slide for each stage")
    parser.add_argument("--dark", action="store_true", help="use the dark colours")
    add_evidence_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    out, several = arguments.out, arguments.slides or arguments.summary
    several = several or not (arguments.step or "1").strip().isdigit()
    tikz = out.suffix.lower() == ".tex"
    if out.suffix.lower() not in (".svg", ".png", ".pdf", ".tex"):
        raise argparse.ArgumentError(None, "OUT must end in .svg, .png, .pdf or .tex")
    if tikz and several:
        raise argparse.ArgumentError(
            None, "a .tex file holds one graph: choose a --stage or --step"
        )
    network = with_added_evidence(open_network(arguments.file), arguments)
    if (
        arguments.stage in (None, Stage.NETWORK)
        and not (tikz or several or arguments.lesson)
        and arguments.step is None
    ):
        _draw_canvas(network, arguments)
    else:
        _draw_steps(network, arguments, as_slides=several or not (tikz or arguments.step is None))
    return 0


def _draw_canvas(network: Network, arguments: argparse.Namespace) -> None:
    from bneditor.drawing.network_picture import network_picture
    from bneditor.export.picture_files import save_picture

    try:
        beliefs = Engine(network).query(network.entered)
    except TooLarge as error:
        beliefs = None
        complain(f"The bars are left empty. {error}")
    colours = DARK if arguments.dark else LIGHT
    save_picture(network_picture(network, beliefs, colours), arguments.out)


def _draw_steps(network: Network, arguments: argparse.Namespace, as_slides: bool) -> None:
    from bneditor.export.slides import save_graph, save_slides

    steps = steered(network, arguments)
    numbers, colours = _chosen(steps, arguments), DARK if arguments.dark else LIGHT
    if as_slides:
        save_slides(steps, arguments.out, numbers, selected=arguments.select, colours=colours)
    else:
        save_graph(steps, arguments.out, numbers[0], selected=arguments.select, colours=colours)


def _chosen(steps: Timeline, arguments: argparse.Namespace) -> Sequence[int]:
    from bneditor.drawing.stages.slides import steps_among

    stage = arguments.stage
    summaries = list(map(steps.summary, [stage] if stage else steps.spans))
    span = steps.spans[stage] if stage else range(len(steps))
    if arguments.step is not None:
        return steps_among(arguments.step, span)
    return span if arguments.slides else summaries
