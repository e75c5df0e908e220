"""bneditor page FILE OUT.html"""

import argparse

from bneditor.cli.opening import open_network
from bneditor.cli.terminal import complain, say
from bneditor.export.page import TABLES_NOTICE
from bneditor.export.page.publish import save_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("out", metavar="OUT.html")
    parser.add_argument("--title", metavar="TEXT", default="", help="by default the network's name")
    parser.add_argument("--notes", action="store_true", help="include the notes")
    for name in ("inputs", "outputs"):
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", metavar="NODE", help=f"the {name} of a form"
        )
    parser.epilog = (
        f"{TABLES_NOTICE} It opens with the findings that the file holds, or with those of its "
        "link, as in OUT.html#asia=yes&dysp=yes."
    )


def run(arguments: argparse.Namespace) -> int:
    left_out = save_page(
        open_network(arguments.file),
        arguments.out,
        arguments.title,
        notes=arguments.notes,
        inputs=arguments.inputs,
        outputs=arguments.outputs,
    )
    for sentence in left_out:
        complain(sentence)
    say(TABLES_NOTICE)
    say("The notes go with it." if arguments.notes else "Notes stay out, unless you add --notes.")
    return 0
