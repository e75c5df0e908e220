"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bneditor.cli.printing import complain
from bneditor.errors import Error

COMMANDS = {
    "check": "list a network's errors and notes, and run its expectations",
    "query": "compute beliefs, given findings",
    "compile": "show how a network compiles to a junction tree",
    "draw": "draw a network, or a stage of its compilation",
    "time": "filter, smooth and predict in a dynamic network, or unroll it",
    "solve": "find the best policy for the decisions, and what information is worth",
    "diagnose": "rank the hypotheses, and the tests to make next",
    "troubleshoot": "find the cheapest order of checks and repairs",
    "explain": "show what each finding did to a belief, and which don't fit",
    "sensitivity": "show which findings, or which table entries, would move a belief",
    "scenarios": "compare the scenarios that a file holds",
    "influence": "rank the arcs by their strength",
    "intervals": "give credible intervals for a belief, and the rows most worth refining",
    "diff": "compare two versions of a network",
    "report": "write a report, as HTML or PDF",
    "validate": "cross-validate the prediction of one column from the others",
    "convert": "save a network in another format",
    "learn": "learn a network, or its tables, from a table of cases",
    "predict": "score a table of cases",
    "complete": "fill the gaps in a table of cases",
    "sample": "draw cases from a network",
    "launcher": "add bneditor to a Linux desktop's menu, and have it open .bif files",
    "self-test": "try this installation, in the real window",
}

FAILED, INTERRUPTED = 1, 130
# Into a file or a pipe, Windows would write a code page that lacks most letters.
_ENCODING = "utf-8" if sys.platform == "win32" else None


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 for a bad file, model or evidence. Bad usage exits with 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_ENCODING, errors="backslashreplace")
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        if sys.stdout:
            sys.stdout.flush()
    except Error as error:
        complain(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would flush again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        complain("There isn't enough memory.")
    except Exception as error:
        if os.environ.get("PYTHONDEVMODE") or sys.flags.dev_mode:  # A bundle sets no flags.
            raise
        complain(_explain(error))
    else:
        return status
    return FAILED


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
    command = import_module(f"{__name__}.{name.replace('-', '_')}")
    command.add_arguments(parser)
    arguments = parser.parse_args(words)
    try:
        return int(command.run(arguments))
    except argparse.ArgumentError as error:
        parser.error(str(error))


def _main_parser() -> argparse.ArgumentParser:
    width = max(map(len, COMMANDS))
    listed = "\n".join(f"  {name:<{width}}  {summary}" for name, summary in COMMANDS.items())
    return argparse.ArgumentParser(
        prog="bneditor",
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND ...",
        description="An editor for Bayesian networks. Without a command, it opens the window.",
        epilog=f"commands:\n{listed}\n\nbneditor COMMAND --help lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
