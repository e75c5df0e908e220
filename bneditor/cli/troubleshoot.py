"""bneditor troubleshoot FILE"""

import argparse

from bneditor.analysis.troubleshooting import troubleshoot
from bneditor.cli.asking import add_analysis_arguments, open_with_evidence
from bneditor.cli.results import say_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    network = open_with_evidence(arguments)
    say_result(troubleshoot(network, network.findings, network.interventions).result(), arguments)
    return 0
