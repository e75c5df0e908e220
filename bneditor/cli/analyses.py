"""The commands that run analyses. Their arguments are made from the registry."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bneditor.analysis.options import (
    CaseTable,
    Choice,
    Flag,
    Names,
    Number,
    Option,
    OtherFile,
    Target,
)
from bneditor.analysis.registry import ANALYSES, Analysis
from bneditor.cli.case_options import add_case_arguments, choices_of, open_cases
from bneditor.cli.evidence import add_evidence_arguments, split_pairs
from bneditor.cli.numbers import not_negative, probability
from bneditor.cli.opening import open_network, open_with_evidence
from bneditor.cli.results import add_output_arguments, say_result
from bneditor.editing.tables.numbers import read_amount
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import step_named
from bneditor.model.network import Network


def add_arguments(parser: argparse.ArgumentParser) -> None:
    analyses = _analyses_of(parser.get_default("command"))
    options = _options_of(analyses)
    for file in (each for each in options.values() if isinstance(each, OtherFile)):
        parser.add_argument(file.flag, **_argument(file))
    parser.add_argument("file", metavar="FILE")
    switches: dict[str, dict[str, str]] = {}
    for analysis in (each for each in analyses if each.switch and each.switch not in options):
        flag, _, value = analysis.switch.partition(" ")
        switches.setdefault(flag, {})[value] = analysis.title[0].lower() + analysis.title[1:]
    for flag, titles in switches.items():
        how: dict[str, Any] = {"choices": titles, "required": True}
        if "" in titles:
            how = {"action": "store_const", "const": ""}
        parser.add_argument(flag, help=f"give the {' or the '.join(titles.values())}", **how)
    for option in (each for each in options.values() if not isinstance(each, OtherFile)):
        parser.add_argument(option.flag, **_argument(option))
    if any(isinstance(each, CaseTable) for each in options.values()):
        add_case_arguments(parser, new_nodes=False)
    if analyses[0].takes_evidence:
        add_evidence_arguments(parser)
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    analysis = chosen_analysis(arguments)
    network = (
        open_with_evidence(arguments) if analysis.takes_evidence else open_network(arguments.file)
    )
    options: dict[str, Any] = {}
    with ExitStack() as reading:
        for flag, option in _options_of([analysis]).items():
            if (given := _given(arguments, flag)) is not None and isinstance(option, CaseTable):
                table = reading.enter_context(open_cases(given, arguments))
                options |= {option.key: table, **choices_of(arguments)}
            elif given is not None:
                options |= _keywords(option, given, network)
        result = analysis.result(Engine(network), Job(), **options)
    say_result(result, arguments, analysis.rows_in_text)
    return 0


def chosen_analysis(arguments: argparse.Namespace) -> Analysis:
    """Find which of a command's analyses is asked for, and check that the options fit it."""
    analyses = _analyses_of(arguments.command)
    picked = [each for each in analyses if each.switch and _is_on(arguments, each.switch)]
    if len(picked) > 1:
        raise _usage(f"{picked[0].switch} can't be combined with {picked[1].switch}")
    analysis = (picked or analyses)[0]
    own = _options_of([analysis])
    given = [flag for flag in _options_of(analyses) if _given(arguments, flag) is not None]
    for flag in given:
        if flag not in own:
            owners = (each.switch for each in analyses if flag in _options_of([each]))
            raise _usage(f"{flag} goes with {' or '.join(owners)}")
        if clashing := set(own[flag].excludes).intersection(given):
            raise _usage(f"{flag} can't be combined with {clashing.pop()}")
    if missing := [flag for flag, option in own.items() if option.required and flag not in given]:
        raise _usage(f"{analysis.switch or arguments.command} needs {' and '.join(missing)}")
    return analysis


def _analyses_of(command: str) -> list[Analysis]:
    return [each for each in ANALYSES if each.command == command]


def _options_of(analyses: list[Analysis]) -> dict[str, Option]:
    return {option.flag: option for each in analyses for option in each.options if option.flag}


def _given(arguments: argparse.Namespace, flag: str) -> Any:
    given = getattr(arguments, flag.lstrip("-").replace("-", "_"))
    return None if given == [] else given


def _is_on(arguments: argparse.Namespace, switch: str) -> bool:
    flag, _, value = switch.partition(" ")
    given = _given(arguments, flag)
    return bool(given == value) if value else given is not None


def _usage(message: str) -> argparse.ArgumentError:
    return argparse.ArgumentError(None, message)


def _argument(option: Option) -> dict[str, Any]:
    """Give the keywords of `add_argument`."""
    plain = {"help": option.help.replace("%", "%%"), "metavar": "NAME"}
    match option:
        case Target():
            return plain | {"metavar": "NAME[=STATE]"}
        case Names() if option.flag.startswith("-"):
            return plain | {"action": "append", "help": f"{plain['help']}; may be repeated"}
        case Names():
            return plain | {"nargs": "*", "metavar": option.flag.upper()}
        case OtherFile() | CaseTable():
            return plain | {"metavar": option.flag.lstrip("-").upper()}
        case Flag():
            return plain | {"action": "store_const", "const": option.value}
        case Choice():
            return plain | {"choices": list(option.values.values()), "metavar": None}
        case Number():
            read, metavar = READERS[option.unit]
            return plain | {"type": read, "metavar": metavar}
    return plain


def _keywords(option: Option, given: Any, network: Network) -> dict[str, Any]:
    if isinstance(option, OtherFile):
        return {option.key: open_network(given), f"{option.key}_name": Path(given).name}
    return {option.key: read_target(network, given) if isinstance(option, Target) else given}


def read_target(network: Network, text: str) -> tuple[str, str]:
    """Read NAME=STATE, or NAME for its first state."""
    if text in network or "=" not in text:
        return text, network[step_named(network, text)[0]].states[0]
    ((variable, state),) = split_pairs(network, [text])
    return variable.name, state


READERS: dict[str, tuple[Callable[[str], float], str]] = {
    "probability": (probability, "P"),
    "utility": (read_amount, "X"),
    "whole": (not_negative, "N"),
    "real": (float, "X"),
}
