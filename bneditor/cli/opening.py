"""Opening the file that a command is given."""

import argparse
from os import PathLike

from bneditor.cli.evidence import with_evidence
from bneditor.cli.terminal import complain
from bneditor.errors import FileError, NeedsConsent
from bneditor.formats.files import load
from bneditor.model.findings import describe_finding
from bneditor.model.network import Network
from bneditor.text import shortened

MOST_FINDINGS_NAMED = 5


def open_network(path: str | PathLike[str], accept_changes: bool = False) -> Network:
    """Load a file. Its notices go to stderr, so that stdout holds the result alone."""
    try:
        network = load(path, accept_changes=accept_changes)
    except NeedsConsent as error:
        offer = f"`bneditor convert --accept-changes` opens it with changes. {error.changes}"
        raise FileError(f"{path}: {error}\n{offer}") from None
    except FileError as error:
        if isinstance(error.__cause__, OSError):
            raise  # It names the file already.
        raise FileError(f"{path}: {error}") from None
    complain(*network.source.notices)
    return network


def open_for_cases(path: str) -> Network:
    """Load a file to use on cases, and say so if it holds findings."""
    network = open_network(path)
    if not network.entered.is_empty:
        complain("The file holds findings, which aren't used. Each case has its own.")
    return network


def open_with_evidence(arguments: argparse.Namespace) -> Network:
    """Load a file with the options' findings in place of its own, and say if those differ."""
    saved = open_network(arguments.file)
    asked = with_evidence(saved, arguments)
    _mention_unused(saved, asked)
    return asked


def _mention_unused(saved: Network, asked: Network) -> None:
    unused = [
        describe_finding(saved[name].variable, finding)
        for name, finding in saved.findings.items()
        if asked.findings.get(name) != finding
    ]
    unused += [
        f"do({name} = {state})"
        for name, state in saved.interventions.items()
        if asked.interventions.get(name) != state
    ]
    if unused:
        listed = "; ".join(shortened(unused, MOST_FINDINGS_NAMED))
        complain(f"The file holds other findings, which were not used: {listed}")
