"""bneditor page FILE OUT.html"""

import argparse

from bneditor.cli.evidence import add_evidence_arguments, with_added_evidence
from bneditor.cli.opening import open_network
from bneditor.cli.steering import add_steering_arguments, steered, steering_given
from bneditor.cli.terminal import complain, say
from bneditor.export.page import LESSON_NOTICE, TABLES_NOTICE
from bneditor.export.page.lesson import save_lesson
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
    add_steering_arguments(parser)
    add_evidence_arguments(parser)
    parser.epilog = (
        f"{TABLES_NOTICE} It opens with the findings that the file holds, or with those of its "
        "link, as in OUT.html#asia=yes&dysp=yes. With --lesson or --stage it is a lesson of the "
        "Compile tab, and a link such as OUT.html#propagation/3 opens a step."
    )


def run(arguments: argparse.Namespace) -> int:
    network = with_added_evidence(open_network(arguments.file), arguments)
    if arguments.lesson or arguments.stage:
        if arguments.notes or arguments.inputs or arguments.outputs:
            raise argparse.ArgumentError(None, "a lesson has no --notes, --inputs or --outputs")
        steps, stage = steered(network, arguments), arguments.stage
        save_lesson(steps, arguments.out, arguments.title, stage=stage, selected=arguments.select)
        say(LESSON_NOTICE)
        return 0
    if given := steering_given(arguments):
        raise argparse.ArgumentError(None, f"{given[0]} steers a lesson: add --lesson or --stage")
    left_out = save_page(
        network,
        arguments.out,
        arguments.title,
        notes=arguments.notes,
        inputs=arguments.inputs,
        outputs=arguments.outputs,
    )
    complain(*left_out)
    say(TABLES_NOTICE)
    say("The notes go with it." if arguments.notes else "Notes stay out, unless you add --notes.")
    return 0
