"""bneditor compile FILE"""

import argparse
from collections.abc import Iterable

from bneditor.cli.opening import open_network
from bneditor.cli.terminal import say, say_columns, say_json
from bneditor.errors import ModelError
from bneditor.inference.engine import Engine
from bneditor.model.graph import cycles
from bneditor.text import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    network = open_network(arguments.file)
    if found := cycles(network):
        raise ModelError(f"“{found[0][0]}” lies on a cycle, so the network can't be compiled.")
    compiled = Engine(network).compile()

    def named(groups: Iterable[Iterable[int]]) -> list[list[str]]:
        return [[compiled.factors.names[variable] for variable in group] for group in groups]

    moral = named(marriage[:2] for marriage in compiled.marriages)
    fill_ins = named(
        edge for step in range(len(compiled.order)) for edge in compiled.fill_ins(step)
    )
    cliques = named(compiled.cliques)
    if arguments.json:
        added = {"moral_edges": moral, "fill_ins": fill_ins}
        say_json({**added, "cliques": cliques, "cells": compiled.cells})
        return 0
    for noun, edges in (("moral edge", moral), ("fill-in", fill_ins)):
        say(counted(len(edges), noun, none="0"))
        say_columns([(first, "—", second) for first, second in edges], "  ")
    say(counted(len(cliques), "clique"))
    sized = zip(compiled.clique_cells, cliques, strict=True)
    say_columns([(counted(cells, "cell"), ", ".join(clique)) for cells, clique in sized], "  ")
    say(f"{counted(compiled.cells, 'cell')} in all")
    return 0
