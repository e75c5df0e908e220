"""bneditor convert IN OUT"""

import argparse
from pathlib import Path

from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain
from bneditor.drawing.layout import with_positions
from bneditor.errors import FileError
from bneditor.formats.files import FORMATS, format_for, save

_DRAWN = ("xdsl", "xdsl-rules", "net", "dne")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a network in any format that can be read")
    parser.add_argument("target", metavar="OUT", help="the extension names the format")
    parser.add_argument(
        "--format", choices=[known.key for known in FORMATS], help="in place of the extension's"
    )
    parser.add_argument(
        "--accept-changes",
        action="store_true",
        help="open IN even if that changes its model",
    )
    parser.add_argument(
        "--strict", action="store_true", help="write nothing if OUT can't show everything"
    )


def run(arguments: argparse.Namespace) -> int:
    network = open_network(arguments.source, arguments.accept_changes)
    # These programs would pile up nodes that have no position.
    is_drawn = format_for(Path(arguments.target), arguments.format).key in _DRAWN
    if is_drawn or (network.source.foreign and any(node.position for node in network.nodes)):
        network = with_positions(network)
    save(network, arguments.target, arguments.format, _refuse if arguments.strict else complain)
    return 0


def _refuse(notice: str) -> None:
    raise FileError(f"Nothing was written. {notice}")
