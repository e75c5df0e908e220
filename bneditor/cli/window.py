"""bneditor [FILE]"""

import argparse
from pathlib import Path

from bneditor.errors import FileError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a network to open")
    parser.add_argument("--version", action="store_true", help="show the version and exit")


def run(arguments: argparse.Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(f"bneditor {version('bneditor')}")
        return 0
    if arguments.file is not None and not arguments.file.exists():
        raise FileError(f"“{arguments.file}” is neither a file nor a command. See bneditor --help.")
    from bneditor.ui.app import run as run_window

    return run_window(arguments.file)
