"""External validation: a network as it stands, on cases that it never saw."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.prepare import match_nodes
from bneditor.learning.cases.sequences import read_sequences, takes_sequences
from bneditor.learning.cases.table_match import chosen_rows
from bneditor.learning.prediction import predict, predict_steps
from bneditor.learning.validation.cross_validation import (
    figures_of,
    require_target,
    steps_to_test,
    validation_of,
)
from bneditor.learning.validation.errors import QuantityValidation
from bneditor.learning.validation.folds import groups_in
from bneditor.learning.validation.summary import Validation
from bneditor.model.network import Network
from bneditor.model.plain import require_chance

_FROZEN = "Nothing was learned. If the network came from these very cases, the figures flatter it."


def validate(
    network: Network,
    cases: CaseSource,
    target: str,
    *,
    groups: str | None = None,
    job: Job | None = None,
    **choices: Any,
) -> Validation | QuantityValidation:
    """Measure how well a network predicts `target` in new cases, and learn nothing from them.

    `groups` names a column of patients or sites, for the intervals. `choices` are those of
    `Choices`.
    """
    job, target = job or Job(), network[target].name
    require_chance(network, [target], "Validation")
    table, chosen = chosen_rows(read_cases(cases, job=job), network, Choices.of(**choices))
    owners: NDArray[np.intp] | None
    if takes_sequences(network):
        sequences = read_sequences(network, table, job=job, choices=chosen)
        rows, counted, owners = steps_to_test(network, sequences, target, groups)
        figures = predict_steps(network, sequences, target, job).probabilities
        notices = sequences.notices
    else:
        rows = match_nodes(network, table, job, chosen).cases
        require_target(rows, target)
        found = predict(network, table, target, job, choices=chosen)
        figures, notices, counted = figures_of(found), found.notices, rows[target].codes >= 0
        owners = groups_in(table[groups]) if groups else None
    if not (tested := rows.weights * counted).any():
        raise ModelError(f"No case has a value of “{target}”, to test the network against.")
    used = np.flatnonzero(tested)
    validation = validation_of(rows[target], 0, used, tested[used], owners, [figures[used]])
    return replace(validation, notices=(*notices, *validation.notices, _FROZEN))
