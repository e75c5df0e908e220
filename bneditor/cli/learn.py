"""bneditor learn CASES OUT [--network FILE]"""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from bneditor.cli.case_options import (
    add_case_arguments,
    add_structure_arguments,
    choices_of,
    open_cases,
    structure_options,
)
from bneditor.cli.numbers import not_negative
from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain, say, say_columns
from bneditor.formats.files import save
from bneditor.learning.structure.options import with_method
from bneditor.model.network import Network

if TYPE_CHECKING:
    from bneditor.formats.cases.table import Cases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a CSV or TSV file, or a workbook")
    parser.add_argument("out", metavar="OUT", help="the learned network")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--network", metavar="FILE", help="keep its arcs, and learn its tables")
    source.add_argument(
        "--clusters",
        metavar="N",
        nargs="?",
        const=0,
        type=not_negative,
        help="learn a hidden class over all columns; without N, of the size that scores best",
    )
    parser.add_argument("--prior", metavar="N", type=float, help="added to every count")
    parser.add_argument("--seed", metavar="S", type=not_negative, default=0)
    group = parser.add_argument_group("with --network")
    group.add_argument(
        "--update",
        metavar="N",
        type=float,
        help="update the tables; a row without a confidence of its own counts as N cases",
    )
    group.add_argument("--lock", metavar="NAME", action="append", default=[], help="keep a table")
    group.add_argument(
        "--rule",
        metavar=("NAME", "KIND"),
        nargs=2,
        action="append",
        default=[],
        help="fit a rule: logistic, ordinal or noisy-or",
    )
    group.add_argument("--shrink", action="store_true", help="draw sparse rows to a simpler model")
    group.add_argument(
        "--restarts", metavar="N", type=not_negative, help="how many starts EM makes"
    )
    group.add_argument("--max-iterations", metavar="N", type=not_negative, help="of EM (100)")
    add_structure_arguments(parser)
    parser.add_argument("--target", metavar="NAME", help="the outcome that is to be predicted")
    parser.add_argument(
        "--resamples",
        metavar="N",
        type=not_negative,
        help="list the learned arcs, with their strengths over N resamples",
    )
    add_case_arguments(parser, new_nodes=True)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.network and (arguments.lock or arguments.update is not None):
        raise argparse.ArgumentError(None, "--lock and --update need --network")
    if not arguments.network and (arguments.rule or arguments.shrink):
        raise argparse.ArgumentError(None, "--rule and --shrink need --network")
    if not arguments.network and arguments.max_iterations is not None:
        raise argparse.ArgumentError(None, "--max-iterations needs --network")
    if not arguments.network and arguments.clusters is None and arguments.restarts is not None:
        raise argparse.ArgumentError(None, "--restarts needs --network or --clusters")
    about_arcs = structure_options(arguments) or arguments.resamples is not None
    if about_arcs and (arguments.network or arguments.clusters is not None):
        raise argparse.ArgumentError(None, "no arcs are learned with --network or --clusters")
    with open_cases(arguments.cases, arguments) as table:
        network = (_fitted if arguments.network else _from_nothing)(table, arguments)
    save(network, arguments.out, notify=complain)
    return 0


def _fitted(table: "Cases", arguments: argparse.Namespace) -> Network:
    from bneditor.learning.parameters.fit import fit

    given = {"max_iterations": arguments.max_iterations, "confidence": arguments.update}
    result = fit(
        open_network(arguments.network),
        table,
        arguments.prior,
        arguments.seed,
        restarts=arguments.restarts,
        locked=arguments.lock,
        rules=dict(arguments.rule),
        shrink=arguments.shrink,
        update=arguments.update is not None,
        **{name: value for name, value in given.items() if value is not None},
        **choices_of(arguments),
    )
    complain(*result.notices)
    say(result.summary)
    return result.network


def _from_nothing(table: "Cases", arguments: argparse.Namespace) -> Network:
    from bneditor.learning.cases.prepare import prepare_cases
    from bneditor.learning.parameters.clusters import RESTARTS, cluster
    from bneditor.learning.structure.learn import accept_proposal, propose_arcs, weigh_arcs

    if arguments.clusters is not None:
        cases = prepare_cases(table, **choices_of(arguments))
        complain(*cases.notices)
        found = cluster(
            replace(cases, notices=()),
            arguments.clusters or None,
            prior=arguments.prior,
            seed=arguments.seed,
            restarts=arguments.restarts or RESTARTS,
        )
        say(found.summary)
        return found.network
    options = with_method(structure_options(arguments), arguments.prior)
    proposal = propose_arcs(table, arguments.seed, **options, **choices_of(arguments))
    network = accept_proposal(proposal, prior=arguments.prior)
    complain(*proposal.notices)
    say(f"Learned {len(network):,} nodes and {proposal.summary()}")
    if arguments.resamples is not None:
        weighed = weigh_arcs(proposal, arguments.resamples) if arguments.resamples else proposal
        (arcs,) = weighed.result().tables
        say_columns([[each.title for each in arcs.columns], *map(arcs.texts, arcs.rows)], "  ")
    return network
