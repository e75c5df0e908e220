"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import errno
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from bneditor.analysis.registry import ANALYSES
from bneditor.cli.terminal import complain
from bneditor.errors import Error, NotIdentifiable

GROUPS = {
    "ask": {
        "query": "compute beliefs, given findings",
        "time": "filter, smooth, predict or unroll a dynamic network",
    },
    "analyse": {each.command: each.summary for each in ANALYSES if each.summary},
    "work with cases": {
        "columns": "list the columns of a table, and how each is read",
        "learn": "learn a network, or its tables, from a table of cases",
        "relearn": "learn a network again from other cases, by its saved recipe",
        "validate": "cross-validate the prediction of one column from the others",
        "predict": "score a table of cases",
        "complete": "fill the gaps in a table of cases",
        "sample": "draw cases from a network",
    },
    "inspect and export": {
        "check": "list a network's errors and notes, and run its expectations",
        "compile": "show how a network compiles to a junction tree",
        "draw": "draw a network, or a stage of its compilation",
        "report": "write a report, as HTML or PDF",
        "page": "publish a network as one interactive HTML file",
        "convert": "save a network in another format",
    },
    "set up": {
        "launcher": "add bneditor to a Linux desktop's menus",
        "self-test": "try this installation, in the real window",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}

FAILED, INTERRUPTED = 1, 130
# Into a file or a pipe, Windows would write a code page that lacks most letters.
_ENCODING = "utf-8" if sys.platform == "win32" else None
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 for a bad file, model or evidence. Bad usage exits with 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_ENCODING, errors="backslashreplace")
    warnings.simplefilter("ignore", NotIdentifiable)  # Commands and the window say it themselves.
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        if sys.stdout:
            sys.stdout.flush()
    except Error as error:
        complain(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        complain("There isn't enough memory.")
    except Exception as error:
        if _is_closed_pipe(error):
            # The reader has gone, as `head` does. Python would flush again on leaving.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        elif os.environ.get("PYTHONDEVMODE") or sys.flags.dev_mode:  # A bundle sets no flags.
            raise
        else:
            complain(_explain(error))
    else:
        return status
    return FAILED


def _is_closed_pipe(fault: Exception) -> bool:
    return isinstance(fault, OSError) and fault.errno in _CLOSED_PIPE and fault.filename is None


def _explain(fault: Exception) -> str:
    from bneditor.ui.system_needs import advice_on, missing_libraries

    # Pictures need Qt, and Qt needs libraries that a server may lack.
    if isinstance(fault, ImportError) and (missing := missing_libraries(for_x11=False)):
        return advice_on(missing)
    return f"An unexpected fault: {fault!r}. Set PYTHONDEVMODE=1 to see where it is."


def _run(words: list[str]) -> int:
    # Only the chosen command is imported, so that none waits for another's libraries.
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        summary = f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
        parser = argparse.ArgumentParser(prog=f"bneditor {name}", description=summary)
    else:
        name, parser = "window", _main_parser()
    # An analysis needs no module of its own.
    module = f"{__name__}.{name.replace('-', '_')}"
    command = import_module(module if find_spec(module) else f"{__name__}.analyses")
    parser.set_defaults(command=name)
    command.add_arguments(parser)
    arguments = parser.parse_args(words)
    try:
        return int(command.run(arguments))
    except argparse.ArgumentError as error:
        parser.error(str(error))


def _main_parser() -> argparse.ArgumentParser:
    width = max(map(len, COMMANDS))
    listed = "".join(
        f"{title}:\n" + "".join(f"  {name:<{width}}  {group[name]}\n" for name in group) + "\n"
        for title, group in GROUPS.items()
    )
    return argparse.ArgumentParser(
        prog="bneditor",
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND ...",
        description="An editor for Bayesian networks. Without a command, it opens the window.",
        epilog=f"{listed}bneditor COMMAND --help lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
