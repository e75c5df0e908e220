"""bneditor check FILE, or FILES... --against RUBRIC"""

import argparse
from pathlib import Path
from typing import Any

from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain, say, say_json, say_lines
from bneditor.editing.checker import check
from bneditor.editing.problems import Problem, Severity
from bneditor.text import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="or, to mark, files and folders")
    parser.add_argument(
        "--against", metavar="RUBRIC", help="mark by this network's arcs and expectations, as CSV"
    )
    parser.add_argument(
        "--csv", metavar="OUT", type=Path, help="save the marks, and don't list them"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = (
        "The status is 1 if there is an error, or an expectation isn't met. Marking gives 0."
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.against is not None:
        return _mark(arguments)
    file, *more = arguments.files
    if more or arguments.csv:
        raise argparse.ArgumentError(None, "several files, and --csv, need --against RUBRIC")
    network = open_network(file)
    problems = check(network)
    errors = sum(problem.severity == Severity.ERROR for problem in problems)
    notes, expected = len(problems) - errors, len(network.expectations)
    met = expected - sum(problem.expectation is not None for problem in problems)
    if arguments.json:
        totals = {"errors": errors, "notes": notes, "expectations": expected, "met": met}
        say_json({**totals, "problems": list(map(_data, problems))})
    else:
        for problem in problems:
            say(f"{problem.severity}: {problem.message}")
        summary = f"{counted(errors, 'error', none='0')}, {counted(notes, 'note', none='0')}."
        say(summary + (f" {met} of {counted(expected, 'expectation')} met." if expected else ""))
    if errors:
        complain(f"{file} has {counted(errors, 'error')}.")
    return 1 if errors else 0


def _mark(arguments: argparse.Namespace) -> int:
    from bneditor.analysis.results import to_csv, to_data
    from bneditor.teaching.marks import mark_networks

    if arguments.csv and arguments.csv.suffix.lower() != ".csv":
        # A glob after --csv would otherwise overwrite the first student's file.
        raise argparse.ArgumentError(None, "OUT must end in .csv")
    rubric = open_network(arguments.against)
    marks = mark_networks(arguments.files, rubric, skip=arguments.against)
    result = marks.result()
    if arguments.csv:
        marks.save(arguments.csv)
    if arguments.json:
        say_json(to_data(result))
    elif not arguments.csv:
        say_lines(to_csv(*result.tables))
    complain(result.sentence)
    return 0


def _data(problem: Problem) -> dict[str, Any]:
    return {
        "severity": problem.severity,
        "message": problem.message,
        "node": problem.node,
        "cell": problem.cell,
        "expectation": problem.expectation,
    }
