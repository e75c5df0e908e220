"""The options that say how arcs are learned, for `learn` and `validate`."""

import argparse
from dataclasses import fields
from typing import Any

from bneditor.learning.structure.options import EFFORTS, METHODS, SCORES, StructureOptions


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
