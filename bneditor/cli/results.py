"""Printing the result of an analysis, as text, CSV or JSON, and saving its picture."""

import argparse
from dataclasses import replace
from itertools import starmap

from bneditor.analysis.branches import Branch, Route
from bneditor.analysis.results import Result, percent, to_csv, to_data, utility
from bneditor.cli.terminal import say, say_columns, say_json, say_lines

ROWS_IN_TEXT = 15


def add_output_arguments(parser: argparse.ArgumentParser, charts: bool = True) -> None:
    group = parser.add_argument_group("output")
    form = group.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON, with every row")
    form.add_argument("--csv", action="store_true", help="print CSV, with every row")
    group.add_argument("--table", metavar="N", type=int, help="only the Nth table, from 1")
    parser.set_defaults(picture=None)
    if charts:
        group.add_argument(
            "--picture", metavar="OUT", help="also save the charts: .svg, .png or .pdf"
        )


def say_result(result: Result, arguments: argparse.Namespace, most: int = ROWS_IN_TEXT) -> None:
    if arguments.table is not None:
        if not 1 <= arguments.table <= len(result.tables):
            raise argparse.ArgumentError(None, f"the result has no table {arguments.table}")
        result = replace(result, tables=[result.tables[arguments.table - 1]])
    if arguments.picture:
        _save_picture(result, arguments.picture)
    if arguments.json:
        say_json(to_data(result))
    elif arguments.csv:
        say_lines(to_csv(*result.tables))
    else:
        _say_text(result, most)


def _say_text(result: Result, most: int) -> None:
    say(result.sentence)
    if result.tree is not None:
        say()
        with result.accuracy.applied():
            say_columns(
                [("", "Probability", "Value", ""), *starmap(_outline_row, result.tree.walk())]
            )
        return
    for table in (table for table in result.tables if table.rows):
        say()
        say(table.title)
        titles = [column.title for column in table.columns]
        say_columns([titles, *map(table.texts, table.rows[:most])], "  ")
        if len(table.rows) > most:
            say(f"  and {len(table.rows) - most:,} more, which --csv lists")


def _outline_row(route: Route, branch: Branch) -> tuple[str, ...]:
    chance = "" if branch.probability is None else percent(branch.probability)
    return "  " * len(route) + branch.label, chance, utility(branch.value), "best" * branch.is_best


def _save_picture(result: Result, path: str) -> None:
    from bneditor.drawing.bar_chart import result_picture
    from bneditor.export.picture_files import save_picture

    save_picture(result_picture(result), path)
