"""bneditor convert IN OUT"""

import argparse

from bneditor.cli.opening import open_network
from bneditor.cli.printing import complain
from bneditor.drawing.layout import with_positions
from bneditor.formats.files import save


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a network in any format that can be read")
    parser.add_argument("target", metavar="OUT", help="the extension names the format")


def run(arguments: argparse.Namespace) -> int:
    network = open_network(arguments.source)
    # Once saved, positions count as meant for our cards, so make room now, as the window does.
    if network.source.foreign and any(node.position for node in network.nodes):
        network = with_positions(network)
    for notice in save(network, arguments.target):
        complain(notice)
    return 0
