"""bneditor report FILE OUT"""

import argparse
from pathlib import Path
from typing import Any

from bneditor.analysis.options import Flag, Names, Number, Target
from bneditor.analysis.registry import Analysis
from bneditor.cli.analyses import READERS, read_target
from bneditor.cli.opening import open_network
from bneditor.model.network import Network

_LISTS = {
    "targets": ("--target", "NODE", "a node that the answer is about"),
    "scenarios": ("--scenario", "NAME", "a scenario to include, in place of all"),
    "leave_out": ("--leave-out", "SECTION", "such as appendix, notes or decision_tree"),
}
_TEXTS = {
    "question": "what the report answers, in your words",
    "prepared_by": "a name for the signatures",
    "checked_by": "another",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("out", metavar="OUT", help="ending in .html or .pdf")
    parser.add_argument("--title", metavar="TEXT", help="by default the network's name")
    for key, words in _TEXTS.items():
        parser.add_argument(f"--{key.replace('_', '-')}", metavar="TEXT", help=words)
    for key, (flag, what, words) in _LISTS.items():
        parser.add_argument(flag, dest=key, action="append", metavar=what, help=words)
    parser.add_argument(
        "--add",
        action="append",
        nargs="+",
        default=[],
        metavar=("ANALYSIS", "OPTION=VALUE"),
        help="an analysis to add, such as: threshold input=Price",
    )
    parser.epilog = "The findings, and any choice that isn't given here, are those of the file."


def run(arguments: argparse.Namespace) -> int:
    from bneditor.analysis.report_choices import add_to_report, analysis_named, set_report
    from bneditor.export.report import save_report  # It loads Qt.

    network = open_network(arguments.file)
    given = {key: getattr(arguments, key) for key in (*_TEXTS, *_LISTS)}
    network = set_report(network, **{key: each for key, each in given.items() if each is not None})
    for key, *options in arguments.add:
        analysis = analysis_named(key)
        chosen = dict(_option(network, analysis, each) for each in options)
        network = add_to_report(network, analysis, **chosen)
    title = arguments.title or network.report.title or network.name
    save_report(network, arguments.out, title or Path(arguments.file).name.partition(".")[0])
    return 0


def _option(network: Network, analysis: Analysis, text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    key = key.replace("-", "_")
    match next((each for each in analysis.options if each.key == key), None):
        case Number(unit=unit):
            try:
                return key, READERS[unit][0](value)
            except (argparse.ArgumentTypeError, ValueError) as error:
                raise argparse.ArgumentError(None, f"{key}: {error}") from None
        case Target():
            return key, read_target(network, value)
        case Names():
            return key, value.split(",")
        case Flag():
            return key, {"": True, "yes": True, "no": False}.get(value, value)
    return key, value
