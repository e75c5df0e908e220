"""bneditor sample FILE OUT.csv --rows N"""

import argparse

from bneditor.cli.evidence import add_evidence_arguments
from bneditor.cli.numbers import not_negative, probability
from bneditor.cli.opening import open_with_evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a network")
    parser.add_argument("target", metavar="OUT.csv", help="or .tsv")
    parser.add_argument("--rows", metavar="N", type=not_negative, required=True)
    parser.add_argument("--seed", metavar="S", type=not_negative, default=0)
    parser.add_argument(
        "--gaps", metavar="SHARE", type=probability, default=0.0, help="of cells to leave empty"
    )
    add_evidence_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.formats.cases.writer import write_cases
    from bneditor.learning.simulation import sample

    network = open_with_evidence(arguments)
    cases = sample(network, arguments.rows, arguments.seed, network.entered, missing=arguments.gaps)
    write_cases(cases, arguments.target)
    return 0
