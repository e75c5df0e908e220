"""bneditor columns CASES [--network FILE]"""

import argparse

from bneditor.cli.case_options import add_case_arguments, choices_of, open_cases
from bneditor.cli.opening import open_network
from bneditor.cli.results import add_output_arguments, say_result
from bneditor.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a table of cases")
    parser.add_argument("--network", metavar="FILE", help="read the columns into its nodes")
    add_case_arguments(parser, new_nodes=True)
    add_output_arguments(parser, charts=False)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.learning.cases.overview import describe_columns

    network = open_network(arguments.network) if arguments.network else None
    with open_cases(arguments.cases, arguments) as table:
        overview = describe_columns(table, network, **choices_of(arguments))
    complain(*overview.notices)
    say_result(overview.result(), arguments, most=len(overview.columns))
    return 0
