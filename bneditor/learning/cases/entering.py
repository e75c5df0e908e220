"""Enters one case as a network's findings."""

from collections.abc import Collection

from bneditor.errors import FileError
from bneditor.learning.cases.matching import Matching
from bneditor.learning.cases.meaning import UNKNOWN
from bneditor.model.network import Network
from bneditor.model.observing import retract, set_finding


def enter_case(
    network: Network, matching: Matching, row: int, withheld: Collection[str] = ()
) -> Network:
    """The row's values take the place of all findings. Interventions on other nodes stay."""
    network = retract(network, network.findings)
    for place, meaning in enumerate(matching.meanings):
        variable, state = meaning.variable, meaning.state_at(row)
        if variable is None or variable.name not in network or variable.name in withheld:
            continue
        if state == UNKNOWN:
            raise FileError(meaning.complaint(row), matching.table.line(row), place + 1)
        if state is not None and state >= 0:
            network = set_finding(network, variable.name, variable.states[state])
    return network
