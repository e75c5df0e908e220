"""bneditor relearn FILE CASES [OUT]"""

import argparse

from bneditor.cli.case_options import add_case_arguments, choices_of, open_cases, reading_of
from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain, say_lines
from bneditor.formats.files import save
from bneditor.learning.cases.choices import Choices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a network that was learned")
    parser.add_argument("cases", metavar="CASES", help="a table of cases")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("out", metavar="OUT", nargs="?", help="the network, learned again")
    what.add_argument("--python", action="store_true", help="only print the recipe as a script")
    add_case_arguments(parser, new_nodes=False)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.learning.recipe import recipe_script, relearn

    network = open_network(arguments.file)
    reading = {key: it for key, it in reading_of(arguments).items() if it not in (None, [])}
    changes = Choices.of(choices_of(arguments)).as_arguments()
    if arguments.python:
        if changes:
            raise argparse.ArgumentError(None, "--python prints the recipe as it was saved")
        say_lines(recipe_script(network, arguments.cases, arguments.file, **reading))
        return 0
    with open_cases(arguments.cases, arguments) as table:
        learned = relearn(network, table, **changes)
    complain(*learned.source.notices)
    save(learned, arguments.out, notify=complain)
    return 0
