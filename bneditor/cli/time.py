"""bneditor time FILE [SEQUENCE]"""

import argparse
from pathlib import Path

from bneditor.analysis.courses import Figures, View
from bneditor.cli.case_options import add_case_arguments, choices_of, open_cases
from bneditor.cli.evidence import pair_text, split_pairs
from bneditor.cli.numbers import not_negative
from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain, say, say_columns, say_json
from bneditor.editing.typed_findings import read_finding
from bneditor.errors import ModelError
from bneditor.formats.files import save
from bneditor.formats.storage import write_atomically
from bneditor.inference.engine import Engine
from bneditor.inference.identifiability import unidentified_text
from bneditor.model.evidence import (
    change_findings,
    enter_scenario,
    findings_over_time,
    intervene,
    retract,
    set_sequence,
    set_steps,
)
from bneditor.model.network import Network
from bneditor.model.unrolling import unroll
from bneditor.text import with_commas


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a network with arcs from earlier slices")
    add("cases", metavar="SEQUENCE", nargs="?", help="a table with a row for each step")
    add("--which", metavar="NAME", help="the sequence to use, if the table has several")
    add("--scenario", metavar="NAME", help="start from this saved scenario")
    add("--saved", action="store_true", help="start from the findings that the file holds")
    for flags, shape, meaning in (
        (("-e", "--evidence"), "NAME=S0,S1,,S3", "findings from step 0 on"),
        (("--do",), "NAME=STATE", "an intervention, at every step"),
    ):
        add(*flags, metavar=shape, help=meaning, action="append", default=[], type=pair_text)
    add("--target", metavar="NAME", help="only this node", action="append", default=[])
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", metavar="N", type=not_negative, help="how many in all")
    length.add_argument("--ahead", metavar="N", type=not_negative, help="predict N more")
    view = parser.add_mutually_exclusive_group()
    for flag, chosen, meaning in (
        ("--filtered", View.FILTERED, "beliefs given only the findings up to each step"),
        ("--most-probable", View.PATH, "the most probable path"),
    ):
        view.add_argument(flag, dest="view", action="store_const", const=chosen, help=meaning)
    add("--json", action="store_true", help="print JSON")
    add("--csv", metavar="OUT", type=Path, help="save the figures, and don't list them")
    add("--picture", metavar="OUT", type=Path, help="save the plots as SVG, PNG or PDF")
    add("--unroll", metavar="OUT", help="save the unrolled network, and compute nothing")
    add_case_arguments(parser, new_nodes=False)


def run(arguments: argparse.Namespace) -> int:
    sources = [Path(each).resolve() for each in (arguments.file, arguments.cases) if each]
    if arguments.csv and arguments.csv.resolve() in sources:
        raise argparse.ArgumentError(None, "--csv would replace a file that is read")
    network = _entered(open_network(arguments.file), arguments)
    if arguments.unroll:
        save(unroll(network), arguments.unroll, notify=complain)
        return 0
    engine, view = Engine(network), arguments.view or View.SMOOTHED
    path = engine.most_probable_path(network.entered) if view is View.PATH else None
    figures = Figures(network, view, engine.over_time(network.entered), path)
    for name in arguments.target or figures.course.withheld:
        figures.beliefs(name)  # Raises if it is withheld.
    if doubted := engine.query(network.entered).unidentified if network.interventions else {}:
        complain(unidentified_text(doubted))
    if not (is_exact := all(each.exact for each in figures.course.by_step)):
        complain("The figures are approximate.")
    if arguments.csv:
        write_atomically(arguments.csv, figures.csv_pieces(arguments.target))
    if arguments.picture:
        from bneditor.drawing.time_plots import course_picture
        from bneditor.export.picture_files import save_picture

        save_picture(course_picture(figures, arguments.target), arguments.picture)
    if arguments.json:
        say_json({**_data(figures, arguments.target), "exact": is_exact and not doubted})
        return 0
    say(figures.sentence)
    if not arguments.csv and not arguments.picture:
        headings, values = figures.table(arguments.target)
        rows = ([cell if path else f"{cell:.6f}" for cell in row] for row in values.tolist())
        say_columns([["step", *headings], *([str(step), *row] for step, row in enumerate(rows))])
    return 0


def _entered(network: Network, arguments: argparse.Namespace) -> Network:
    if arguments.scenario:
        network = enter_scenario(network, arguments.scenario)
    elif not arguments.saved and not network.entered.is_empty:
        complain("The file holds findings, which aren't used. --saved uses them.")
        network = retract(network)
    if arguments.cases:
        network = _with_sequence(network, arguments)
    typed = {
        variable.name: dict(enumerate(read_finding(variable, each) for each in text.split(",")))
        for variable, text in split_pairs(network, arguments.evidence)
    }
    if typed and network.entered.is_empty:
        network = set_steps(network, 1)
    network = change_findings(network, typed)
    for variable, state in split_pairs(network, arguments.do):
        network = intervene(network, variable.name, state)
    steps = network.steps + (arguments.ahead or 0)
    if arguments.steps is not None:
        steps = arguments.steps
        if any(len(track) > steps for track in findings_over_time(network).values()):
            complain("Findings past the last step aren't used.")
    return set_steps(network, steps)


def _with_sequence(network: Network, arguments: argparse.Namespace) -> Network:
    from bneditor.learning.cases.choices import Choices
    from bneditor.learning.cases.sequences import read_sequences

    with open_cases(arguments.cases, arguments) as table:
        recording = read_sequences(network, table, choices=Choices(**choices_of(arguments)))
    complain(*recording.notices)
    names = recording.names
    if arguments.which not in names and (arguments.which or len(names) > 1):
        raise ModelError(f"Choose a sequence with --which. There are {with_commas(names)}.")
    index = names.index(arguments.which) if arguments.which else 0
    return set_sequence(network, recording.findings(index), recording.length(index))


def _data(figures: Figures, names: list[str]) -> dict[str, object]:
    course, path, nodes = figures.course, figures.path, figures.nodes(names)
    data = {"steps": course.steps, "log_evidence": course.log_evidence}
    if path is not None:
        states = {node.name: path.states[node.name] for node in nodes}
        return {**data, "log_probability": path.log_probability, "path": states}
    beliefs = {
        node.name: dict(
            zip(figures.labels(node), figures.beliefs(node.name).T.tolist(), strict=True)
        )
        for node in nodes
    }
    return {**data, figures.view.lower(): beliefs}
