"""bneditor validate CASES --target NAME [--network FILE]"""

import argparse
from dataclasses import replace

from bneditor.cli.case_options import (
    add_case_arguments,
    add_structure_arguments,
    choices_of,
    open_cases,
    structure_options,
)
from bneditor.cli.numbers import not_negative, probability
from bneditor.cli.opening import open_network
from bneditor.cli.results import add_output_arguments, say_result
from bneditor.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a CSV or TSV file, or a workbook")
    parser.add_argument("--target", metavar="NAME", required=True, help="the column to predict")
    parser.add_argument(
        "--network", metavar="FILE", help="validate it; only arcs that it learned are learned again"
    )
    parser.add_argument(
        "--frozen", action="store_true", help="test --network as it stands, on new cases"
    )
    parser.add_argument("--groups", metavar="COLUMN", help="hold out whole patients or sites")
    parser.add_argument("--folds", metavar="N", type=not_negative, default=10, help="(10)")
    parser.add_argument("--positive", metavar="STATE", help="for the curves; by default the rarest")
    parser.add_argument(
        "--threshold",
        metavar="P",
        type=probability,
        default=0.5,
        help="for saying that state (0.5)",
    )
    parser.add_argument("--prior", metavar="N", type=float, help="added to every count")
    parser.add_argument("--seed", metavar="S", type=not_negative, default=0)
    add_structure_arguments(parser)
    add_case_arguments(parser, new_nodes=True)
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from bneditor.learning.validation.evaluation import cross_validate, validate
    from bneditor.learning.validation.summary import describe_validation

    network = open_network(arguments.network) if arguments.network else None
    options = structure_options(arguments)
    if arguments.frozen and (network is None or len(options) > 1 or arguments.prior is not None):
        raise argparse.ArgumentError(None, "--frozen needs --network, and learns nothing")
    with open_cases(arguments.cases, arguments) as cases:
        options |= {"groups": arguments.groups, "choices": choices_of(arguments)}
        if network is not None and arguments.frozen:
            validation = validate(network, cases, **options)
        else:
            options |= {name: vars(arguments)[name] for name in ("folds", "seed", "prior")}
            validation = cross_validate(cases, network=network, **options)
    complain(*validation.notices)
    result = describe_validation(validation, arguments.positive, arguments.threshold)
    if result.plots and not (arguments.json or arguments.csv or arguments.table):
        # Two hold the points of the curves, which nobody reads as text.
        result = replace(result, tables=[*result.tables[:3], *result.tables[5:]])
    say_result(result, arguments, most=20)
    return 0
