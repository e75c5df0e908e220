"""bneditor complete FILE CASES OUT.csv"""

import argparse

from bneditor.cli.case_options import add_case_arguments, choices_of, open_cases
from bneditor.cli.numbers import not_negative
from bneditor.cli.opening import open_for_cases
from bneditor.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a network")
    parser.add_argument("cases", metavar="CASES", help="a table of cases")
    parser.add_argument("completed", metavar="OUT.csv", help="the cases, with their gaps filled")
    parser.add_argument("--best", action="store_true", help="the most probable values, not a draw")
    parser.add_argument("--seed", metavar="S", type=not_negative, default=0)
    add_case_arguments(parser, new_nodes=False)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.formats.cases.writer import require_other_file, write_cases
    from bneditor.learning.imputation import complete_cases

    network = open_for_cases(arguments.file)
    require_other_file(arguments.cases, arguments.completed)
    with open_cases(arguments.cases, arguments) as table:
        completed = complete_cases(
            network, table, arguments.best, arguments.seed, **choices_of(arguments)
        )
    write_cases(completed, arguments.completed)
    complain(*completed.notices)
    return 0
