"""bneditor predict FILE CASES OUT.csv --target NAME"""

import argparse

from bneditor.cli.case_options import add_case_arguments, choices_of, naming, reading_of
from bneditor.cli.opening import open_for_cases
from bneditor.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a network")
    parser.add_argument("cases", metavar="CASES", help="a table of cases")
    parser.add_argument("scored", metavar="OUT.csv", help="the cases, with columns added")
    parser.add_argument(
        "--target", metavar="NAME", action="append", required=True, help="may be repeated"
    )
    add_case_arguments(parser, new_nodes=False)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.formats.cases.reader import stream_cases
    from bneditor.formats.cases.writer import require_other_file
    from bneditor.learning.prediction import predict_file

    network = open_for_cases(arguments.file)
    require_other_file(arguments.cases, arguments.scored)
    cases = stream_cases(arguments.cases, **reading_of(arguments))
    with naming(arguments.cases):
        scored = predict_file(
            network, cases, arguments.scored, arguments.target, **choices_of(arguments)
        )
    complain(*scored.notices)
    return 0
