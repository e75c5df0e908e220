"""Cross-validation beside two baselines, and external validation of a network as it stands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import Cases, Column
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.prepare import match_nodes
from bneditor.learning.cases.sequences import Recording, read_sequences, takes_sequences
from bneditor.learning.cases.table_match import chosen_rows, match
from bneditor.learning.parallel import run_in_parallel
from bneditor.learning.parameters.fit import fit
from bneditor.learning.prediction import (
    AnyPredictions,
    Predictions,
    QuantityPredictions,
    predict,
    predict_steps,
)
from bneditor.learning.predictor.inputs import with_numeric_outcome
from bneditor.learning.predictor.learn import FoldPredictor, is_altered
from bneditor.learning.structure.constraints import column_index
from bneditor.learning.structure.learn import accept_proposal, learn_structure, propose_arcs
from bneditor.learning.structure.options import (
    TARGETED,
    StructureOptions,
    require_seed,
    split_options,
    with_method,
)
from bneditor.learning.validation.baseline import Regressor
from bneditor.learning.validation.errors import Errors, QuantityValidation
from bneditor.learning.validation.folds import MAX_FOLDS, Folds, groups_in, weighted
from bneditor.learning.validation.leakage import (
    FoldVariables,
    locked_and_learned,
    remembered_options,
    was_shrunk,
    without_fitted_rules,
    without_learned_rows,
)
from bneditor.learning.validation.measures import Performance
from bneditor.learning.validation.summary import NAMES, Validation
from bneditor.model.learning_record import LearningRecord
from bneditor.model.network import Network
from bneditor.model.plain import require_chance
from bneditor.model.variable import Variable
from bneditor.text import with_commas

MAX_TARGET_STATES = 100

_GIVEN_ARCS = (
    "The arcs were taken as given. If they were learned from these cases, the figures flatter them."
)
_Tested = tuple[NDArray[np.intp], Floats, Floats, Floats, Floats]
"""A fold's rows and their weights, and then the figures of the network and the two baselines."""


def cross_validate(
    cases: CaseSource,
    target: str,
    network: Network | None = None,
    *,
    folds: int = 10,
    groups: str | None = None,
    seed: int = 0,
    learn_arcs: bool | None = None,
    prior: float | None = None,
    choices: Choices | Mapping[str, Any] | None = None,
    job: Job | None = None,
    **options: Any,
) -> Validation | QuantityValidation:
    """Predict `target` in each fold from a network learned on the others.

    `options` are the fields of `StructureOptions` and of `Choices`. With no option for
    learning and no `network`, each fold learns a predictor. With `network` and no option
    for arcs, arcs that it learned are learned again in the same way, and others are its own.
    `learn_arcs` overrules that. `groups` names a column of patients or sites, each of which is
    held out whole. It is no input, unless it has a node.
    """
    given, job = network or Network(), job or Job()
    require_chance(given, [target] * (target in given), "Cross-validation")
    require_seed(seed)
    if not 2 <= folds <= MAX_FOLDS:
        raise ModelError(f"The number of folds must be from 2 to {MAX_FOLDS:,}.")
    options, chosen = split_options({**options, "choices": choices})
    if learn_arcs is not None and not learn_arcs and (options or not given):
        raise ModelError("With learn_arcs=False, give a network and no option for learning arcs.")
    repeats = learn_arcs is None and not options and given.learning_record.search is not None
    repeats = repeats and not is_altered(given)
    if takes_sequences(given):
        if learn_arcs or options:
            raise ModelError("Arcs over time aren't learned. Validate with the network's own.")
        sequences = read_sequences(given, cases, job=job, choices=chosen)
        return _validate_sequences(given, sequences, target, folds, groups, seed, prior, job)
    if learn_arcs is None:
        learn_arcs = network is None or bool(options) or repeats
    table, start = read_cases(cases, job=job), without_learned_rows(given)
    if groups == target:
        raise ModelError(f"“{target}” is the target, and can't also give the folds.")
    if groups and groups not in given:
        chosen = replace(chosen, leave_out=(*chosen.leave_out, groups))
    if learn_arcs and not repeats:
        whole = match(table, start, chosen, job)
    else:
        whole = match_nodes(start, table, job, chosen)
    if repeats:
        options = remembered_options(given, whole.cases.names)
    if not given:
        options["method"] = with_method({**options, "target": target}, prior)["method"]
    if options.get("method") in TARGETED:
        options.setdefault("target", target)
    if predicts := options.get("method") == "predictor":
        whole = with_numeric_outcome(whole, options["target"])
    variable = _require_target(whole.cases, target)
    owners = groups_in(whole.table[groups]) if groups else None
    if owners is None:
        dealt = Folds.of(whole.cases, target, folds, seed)
    else:
        dealt = Folds.of_groups(whole.cases, target, owners, folds, seed)
    dealt.require_enough(target)
    start, kinds = without_fitted_rules(start) if repeats else (start, {})
    variables, known = FoldVariables(whole, start, target), whole.cases[target].codes >= 0
    start = replace(start, learning_record=LearningRecord())
    shrink = prior is None and was_shrunk(given)
    regressor = Regressor(whole.cases, whole.numbers(), target)
    predictor = FoldPredictor(whole, given, target, options, prior) if predicts else None

    def test(fold: int, job: Job) -> _Tested:
        held_out = dealt.held_out(fold)
        rest, held_out = dealt.weights - held_out, held_out * known
        cut, every = variables.from_training(start, rest > 0, job)
        training, tested = weighted(every, rest), weighted(every, held_out)
        asked = tested
        if predictor:
            own = predictor.read(every)
            model, asked = predictor.learn(weighted(own, rest), seed, job), weighted(own, held_out)
        elif learn_arcs:
            proposal = propose_arcs(training, seed, network=cut, job=job, **options)
            model = accept_proposal(proposal, cut, prior=prior, job=job)
        else:
            model = fit(cut, training, prior, seed, shrink=shrink, job=job).network
        if kinds:
            others = [name for name in model if name not in kinds]
            model = fit(model, training, prior, seed, locked=others, rules=kinds, job=job).network
        return (
            np.flatnonzero(held_out),
            held_out[held_out > 0],
            _figures_of(predict(model, asked, target, job=job)),
            _naive(training, tested, variable, seed, prior, job),
            regressor.predict(rest, held_out > 0, seed, job),
        )

    cells = len(table) * len(table.columns)
    results = run_in_parallel(test, dealt.count, cells, "Testing the folds", job)
    rows, weights, *figures = map(np.concatenate, zip(*results, strict=True))
    found = _validation_of(whole.cases[target], dealt.count, rows, weights, owners, figures)
    read = predictor.notices if predictor else whole.cases.notices
    notices = [*read, *StructureOptions(**options).notices, *found.notices]
    if groups:
        notices.append(f"Each value of “{groups}” was held out whole.")
    if untested := dealt.weights[~known].sum():
        notices.append(f"“{target}” is missing in {untested:,.0f} cases, which were never tested.")
    if known.sum() > regressor.most_rows:
        notices.append(f"The regression learned from at most {regressor.most_rows:,} rows.")
    if predictor:
        notices.append("A predictor's cuts, arcs and tables were chosen in each fold.")
    elif variables.names:
        notices.append(f"Cut afresh in each fold: {with_commas(variables.names)}.")
    if unlocked := locked_and_learned(given):
        notices.append(f"Locked, but learned, and so learned again: {with_commas(unlocked)}.")
    if repeats:
        notices.append("The arcs were learned, and so were learned again in each fold.")
    if not learn_arcs:
        notices.append(_GIVEN_ARCS)
    notices += whole.unmatched() if repeats or not learn_arcs else []
    return replace(found, notices=tuple(notices))


def _validate_sequences(
    network: Network,
    sequences: Recording,
    target: str,
    folds: int,
    groups: str | None,
    seed: int,
    prior: float | None,
    job: Job,
) -> Validation | QuantityValidation:
    """Whole sequences are held out, since the steps of one depend on each other."""
    rows, counted, owners = _steps_to_test(network, sequences, target, groups)
    starts, start = np.flatnonzero(sequences.steps == 0), without_learned_rows(network)
    variable, truths = rows[target].variable, rows[target].codes
    whole = Cases.of_states([variable], np.maximum.reduceat(truths, starts)[:, None])
    dealt, regressor = Folds.of(whole, target, folds, seed), Regressor(rows, {}, target)
    dealt.require_enough(target, "sequences")
    shrink = prior is None and was_shrunk(network)

    def test(fold: int, job: Job) -> _Tested:
        held_out = dealt.held_out(fold) > 0
        inside = held_out[sequences.owners]
        model = fit(start, sequences.take(~held_out), prior, seed, shrink=shrink, job=job).network
        ours = predict_steps(model, sequences.take(held_out), target, job).probabilities
        training, tested = counted & ~inside, counted & inside
        return (
            np.flatnonzero(tested),
            np.ones(tested.sum()),
            ours[counted[inside]],
            _naive(rows.take(training), rows.take(tested), variable, seed, prior, job),
            regressor.predict(training.astype(float), tested, seed, job),
        )

    results = run_in_parallel(test, folds, sequences.states.size, "Testing the folds", job)
    used, weights, *figures = map(np.concatenate, zip(*results, strict=True))
    found = _validation_of(rows[target], folds, used, weights, owners, figures)
    notices = (*sequences.notices, "Whole sequences were held out.", *found.notices)
    return replace(found, notices=notices)


def _steps_to_test(
    network: Network, sequences: Recording, target: str, groups: str | None
) -> tuple[Cases, NDArray[np.bool_], NDArray[np.intp]]:
    """Give the steps as cases, those at which the target is tested, and each one's sequence."""
    if groups:
        raise ModelError("Over time, each sequence is a group. Give no other column of groups.")
    variables = [Variable(node.name, node.states) for node in sequences.nodes]
    seen = [v.name for v, c in zip(variables, sequences.states.T, strict=True) if c.max() >= 0]
    rows = Cases.of_states(variables, sequences.states).select(seen)
    _require_target(rows, target)
    # A target that exists once is tested once for each sequence, at its last row.
    is_last = np.append(sequences.steps[1:] == 0, True)
    counted = (rows[target].codes >= 0) & (is_last | network[target].variable.repeats)
    return rows, counted, sequences.owners.astype(np.intp)


def _naive(
    training: Cases, tested: Cases, target: Variable, seed: int, prior: float | None, job: Job
) -> Floats:
    """The figures of naive Bayes, or for a quantity those of its own distribution."""
    known = training.select([target.name]) if target.is_quantity else training
    naive = learn_structure(known, seed, prior=prior, job=job, method="naive", target=target.name)
    if not target.is_quantity:
        return _figures_of(predict(naive, tested, target.name, job=job))
    own = Engine(naive).query().quantities[target.name]
    return np.tile([own.mean, own.quantile(0.05), own.quantile(0.95)], (len(tested), 1))


def _figures_of(found: AnyPredictions) -> Floats:
    """Give a row for each case: its probabilities, or a quantity's mean and 90% interval."""
    if isinstance(found, Predictions):
        return found.probabilities
    assert isinstance(found, QuantityPredictions)
    return np.column_stack([found.means, found.percentiles[5], found.percentiles[95]])


def _validation_of(
    target: Column,
    folds: int,
    rows: NDArray[np.intp],
    weights: Floats,
    owners: NDArray[np.intp] | None,
    figures: Sequence[Floats],
) -> Validation | QuantityValidation:
    """Gather the `figures` of the network, and of any baselines, for some rows of the target."""
    groups = None if owners is None else np.unique(owners[rows], return_inverse=True)[1]
    variable, guess = target.variable, "the mean" if target.variable.is_quantity else "even odds"
    notices = tuple(
        f"{name} found {impossible:,.0f} cases impossible, and gave {guess}."
        for name, each in zip(NAMES, figures, strict=False)
        if (impossible := weights[np.isnan(each[:, 0])].sum())
    )
    if variable.is_quantity:
        numbers = target.row_numbers[rows]
        plain = figures[1] if folds else np.average(numbers, weights=weights)
        filled = (np.where(np.isnan(each), plain, each) for each in figures)
        errors: list[Any] = [
            Errors(numbers, a[:, 0], a[:, 1], a[:, 2], weights, groups) for a in filled
        ]
        return replace(QuantityValidation(variable, folds, *errors), notices=notices)
    truths = target.codes[rows].astype(np.intp)
    filled = (np.nan_to_num(each, nan=1 / each.shape[1]) for each in figures)
    found: list[Any] = [Performance(truths, a, weights, groups) for a in filled]
    return replace(Validation(variable, folds, *found), notices=notices)


def _require_target(cases: Cases, target: str) -> Variable:
    variable = cases.variables[column_index(target, cases.names)]
    if not variable.is_quantity and not 2 <= len(variable.states) <= MAX_TARGET_STATES:
        raise ModelError(
            f"A target needs from 2 to {MAX_TARGET_STATES} states. "
            f"“{target}” has {len(variable.states):,}."
        )
    if len(cases.columns) < 2:
        raise ModelError(f"No other column is in use, to predict “{target}” from.")
    return variable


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
        rows, counted, owners = _steps_to_test(network, sequences, target, groups)
        figures = predict_steps(network, sequences, target, job).probabilities
        notices = sequences.notices
    else:
        rows = match_nodes(network, table, job, chosen).cases
        _require_target(rows, target)
        found = predict(network, table, target, job, choices=chosen)
        figures, notices, counted = _figures_of(found), found.notices, rows[target].codes >= 0
        owners = groups_in(table[groups]) if groups else None
    if not (tested := rows.weights * counted).any():
        raise ModelError(f"No case has a value of “{target}”, to test the network against.")
    used = np.flatnonzero(tested)
    validation = _validation_of(rows[target], 0, used, tested[used], owners, [figures[used]])
    return replace(validation, notices=(*notices, *validation.notices, _FROZEN))
