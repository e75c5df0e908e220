"""The options that say how a table of cases is read, and how arcs are learned from it."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from bneditor.errors import FileError, ModelError, UnclearSequences
from bneditor.formats.spreadsheets import read_row_numbers
from bneditor.learning.cases.choices import MISSING_MARKS
from bneditor.learning.structure.options import EFFORTS, METHODS, SCORES, StructureOptions

if TYPE_CHECKING:
    from bneditor.formats.cases.table import Cases


def add_case_arguments(parser: argparse.ArgumentParser, *, new_nodes: bool) -> None:
    group = parser.add_argument_group("reading the cases (what isn't given is found from the file)")
    group.add_argument("--sheet", help="of a workbook; by default the largest")
    group.add_argument(
        "--separator", metavar="CHARACTER", type=lambda text: text.replace(r"\t", "\t")
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="the first row")
    for flag, meaning in (("--skip-rows", "that are no cases"), ("--keep-rows", "never to skip")):
        group.add_argument(
            flag,
            metavar="2,50-52",
            type=_row_numbers,
            action="extend",
            default=[],
            help=f"rows {meaning}, numbered from 1",
        )
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--sequence", metavar="COLUMN", help='over time: whose a row is, or ""')
    group.add_argument("--time", metavar="COLUMN", help='over time: when a row was, or ""')
    group.add_argument(
        "--no-remembered",
        dest="remembered",
        action="store_false",
        help="don't read the cases as the network's were read",
    )
    group.add_argument("--where", metavar="FORMULA", help='the rows to use, such as "Age >= 18"')
    group = parser.add_argument_group("meaning (each option may be repeated)")
    options: list[tuple[str, str, Callable[[str], object], str]] = [
        ("--missing", "TEXT", str, f"a mark for a gap, besides {' '.join(MISSING_MARKS)}"),
        ("--missing-in", "COLUMN=TEXT", _pair, "a mark for a gap in one column"),
        ("--leave-out", "COLUMN", str, "a column not to use"),
        ("--only", "COLUMN", str, "a column to use; all others are left out"),
        ("--node", "COLUMN=NODE", _pair, "the node that a column belongs to"),
        ("--state", "COLUMN:VALUE=STATE", _correction, "the state that a value means"),
    ]
    if new_nodes:
        group.add_argument("--counts", metavar="COLUMN", help="how many cases each row stands for")
        group.add_argument(
            "--quantities", action="store_true", help="keep all measurements as quantities"
        )
        options += [
            ("--quantity", "COLUMN", str, "keep its numbers as a quantity, without intervals"),
            ("--keep", "COLUMN", str, "take its values as states, whatever they look like"),
            ("--cut", "COLUMN=1.5,4", _thresholds, "discretise a column at these thresholds"),
        ]
    for flag, shape, kind, meaning in options:
        group.add_argument(
            flag, metavar=shape, type=kind, help=meaning, action="append", default=[]
        )


def reading_of(arguments: argparse.Namespace) -> dict[str, Any]:
    keys = ("sheet", "separator", "encoding", "header", "skip_rows", "keep_rows")
    return {key: getattr(arguments, key) for key in keys}


def choices_of(arguments: argparse.Namespace) -> dict[str, Any]:
    states: dict[str, dict[str, str]] = {}
    for column, value, state in arguments.state:
        states.setdefault(column, {})[value] = state
    missing_in: dict[str, list[str]] = {}
    for column, mark in arguments.missing_in:
        missing_in.setdefault(column, []).append(mark)
    return {
        **{key: getattr(arguments, key) for key in ("sequence", "time", "where", "remembered")},
        "only": arguments.only or None,
        "missing_in": missing_in,
        "missing": (*MISSING_MARKS, *arguments.missing),
        "decimal": arguments.decimal,
        "leave_out": arguments.leave_out,
        "nodes": dict(arguments.node),
        "states": states,
        "counts": getattr(arguments, "counts", None),
        "keep": getattr(arguments, "keep", ()),
        "quantities": getattr(arguments, "quantities", False) or getattr(arguments, "quantity", ()),
        "cut": dict(getattr(arguments, "cut", ())),
    }


@contextmanager
def open_cases(path: str, arguments: argparse.Namespace) -> Iterator["Cases"]:
    """Read a table as the options say. Errors in using it name its file."""
    from bneditor.formats.cases.reader import read_cases  # Help needn't wait for Arrow.

    with naming(path):
        yield read_cases(path, **reading_of(arguments))


@contextmanager
def naming(path: str) -> Iterator[None]:
    """An error that gives a line says of which file."""
    try:
        yield
    except UnclearSequences as error:
        raise ModelError(
            f'{error} Use --sequence COLUMN and --time COLUMN, with "" for none.'
        ) from None
    except FileError as error:
        if error.line is None:
            raise
        raise FileError(f"{path}: {error}") from None


def _row_numbers(text: str) -> list[int]:
    try:
        return read_row_numbers(text)
    except ModelError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _pair(text: str) -> tuple[str, str]:
    left, sign, right = text.rpartition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"“{text}” needs an =")
    return left, right


def _correction(text: str) -> tuple[str, str, str]:
    cell, state = _pair(text)
    column, sign, value = cell.partition(":")
    if not sign:
        raise argparse.ArgumentTypeError(f"“{text}” needs a : after the column's name")
    return column, value, state


def _thresholds(text: str) -> tuple[str, list[float]]:
    column, numbers = _pair(text)
    try:
        return column, [float(number) for number in numbers.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{numbers}” is not a list such as 1.5,4") from None


def add_structure_arguments(parser: argparse.ArgumentParser) -> None:
    """All but --target, which each command describes for itself."""
    add = parser.add_argument_group("learning the arcs").add_argument
    add("--method", choices=METHODS, help="the default is search, or predictor for a target alone")
    add("--score", choices=SCORES, help="what the search maximises; the default is bic")
    add("--effort", choices=EFFORTS, help="of the search; the default is normal")
    add("--equivalent-cases", type=float, metavar="N", help="for bdeu; the default is 1")
    add("--significance", type=float, metavar="P", help="for pc; the default is 0.01")
    arc: dict[str, Any] = {"action": "append", "nargs": 2, "metavar": ("PARENT", "CHILD")}
    add("--require", dest="required", help="an arc that must be there", **arc)
    add("--forbid", dest="forbidden", help="an arc that mustn't", **arc)
    add(
        "--tier",
        dest="tiers",
        action="append",
        nargs="+",
        metavar="NAME",
        help="once for each tier, earliest first; the other columns come after a single tier",
    )
    add("--max-parents", type=int, metavar="N", help="the most parents that a node may have")


def structure_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as keywords for `learn_structure`."""
    given = {field.name: getattr(arguments, field.name) for field in fields(StructureOptions)}
    return {name: value for name, value in given.items() if value is not None}
