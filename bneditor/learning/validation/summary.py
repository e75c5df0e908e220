"""A validation in the shape that the window, the command line and exports take."""

import math
from dataclasses import dataclass

import numpy as np

from bneditor.analysis.plots import Axis, Curve, Plot
from bneditor.analysis.results import Bar, Column, Reportable, Result, Row, Table, Unit, percent
from bneditor.errors import ModelError
from bneditor.learning.validation.errors import QuantityValidation
from bneditor.learning.validation.estimates import estimate_table, how_tested
from bneditor.learning.validation.measures import Performance
from bneditor.model.rows import FEW_CASES
from bneditor.model.variable import Variable

NAMES = ("The network", "Naive Bayes", "Logistic regression")
DEFAULT_THRESHOLD = 0.5
_LOW_RECALL = 0.5
_MOST_MISSED = 2
_ROC_STEPS = 200
"""A curve is thinned to about this many points."""


@dataclass(frozen=True)
class Validation(Reportable):
    target: Variable
    folds: int
    """0 if the network was tested as it stood. It then has no baselines."""
    model: Performance
    baseline: Performance | None = None
    """Of naive Bayes."""
    regression: Performance | None = None
    """Of ridge logistic regression."""
    notices: tuple[str, ...] = ()

    @property
    def performances(self) -> dict[str, Performance]:
        found = zip(NAMES, (self.model, self.baseline, self.regression), strict=True)
        return {name: each for name, each in found if each}

    def result(self) -> Result:
        return describe_validation(self)


def describe_validation(
    validation: Validation | QuantityValidation,
    state: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Result:
    """Describe a validation in a headline, tables and plots.

    The curves are for one state against the rest: the rarest, unless `state` is given.
    A case counts as that state where its probability is at least `threshold`.
    """
    if isinstance(validation, QuantityValidation):
        return validation.result()
    target = validation.target
    index = rarest_state(validation) if state is None else target.index(state)
    about = f"{target.name} = {target.states[index]}"
    pairs = list(validation.performances.items())
    rocs = [_roc(name, each, index) for name, each in pairs]
    bins = [(name, np.array(each.calibration(index)).tolist()) for name, each in pairs]
    rates = [Column(title, Unit.PERCENT) for title in ("False positives", "True positives")]
    shares = [Column(title, Unit.PERCENT) for title in ("Predicted", "Observed")]
    tables = [
        _scores(pairs),
        _confusion(validation),
        _by_state(validation),
        Table(
            f"Calibration for {about}",
            [Column("Model"), *shares, Column("Cases")],
            [Row((name, *each)) for name, parts in bins for each in zip(*parts, strict=True)],
        ),
        Table(
            f"ROC for {about}",
            [Column("Model"), *rates],
            [Row((name, *each)) for name, xs, ys, *_ in rocs for each in zip(xs, ys, strict=True)],
        ),
        estimate_table(f"95% intervals, for {about}", {n: e.estimates(index) for n, e in pairs}),
        threshold_table(validation, index, threshold),
    ]
    curves = [_calibration(name, each, index) for name, each in pairs]
    plots = [
        _plot(tables[4].title, "False positives", "True positives", rocs),
        _plot(tables[3].title, "Predicted", "Observed", curves, points=True),
        _threshold_plot(validation.model, index, about, threshold),
    ]
    return Result(f"Validation of {target.name}", _verdict(validation), tables, plots=plots)


def threshold_table(validation: Validation, state: int, threshold: float) -> Table:
    if not 0 <= threshold <= 1:
        raise ModelError(f"A threshold is a probability from 0 to 1, not {threshold:g}.")
    title = f"Saying “{validation.target.states[state]}” from {100 * threshold:g}% up"
    measures = validation.model.at_threshold(state, threshold)
    return estimate_table(title, {NAMES[0]: measures}, Unit.PERCENT)


def _threshold_plot(model: Performance, state: int, about: str, threshold: float) -> Plot:
    steps = np.linspace(0, 1, _ROC_STEPS + 1)
    rates = zip(("Sensitivity", "Specificity"), model.rates(state, steps), strict=True)
    curves = [Curve(name, steps, ys) for name, ys in rates if not np.isnan(ys).any()]
    plot = _plot(f"Threshold for {about}", "Threshold", "", curves)
    return plot._replace(diagonal=False, thresholds=(threshold,))


def rarest_state(validation: Validation) -> int:
    cases = validation.model.confusion.sum(axis=1)
    return int(np.where(cases > 0, cases, np.inf).argmin())


def _verdict(validation: Validation) -> str:
    model = validation.model
    cases, found = model.confusion.sum(axis=1), model.confusion.diagonal()
    states, total = validation.target.states, cases.sum()
    recall = np.divide(found, cases, out=np.ones_like(cases), where=cases > 0)
    missed = [
        f"{f'only {found[state]:,.0f}' if found[state] else 'none'} of the {cases[state]:,.0f} "
        f"case{'s' * int(cases[state] != 1)} of {validation.target.name} = {states[state]}"
        for state in np.lexsort((-cases, recall)).tolist()
        if recall[state] < _LOW_RECALL
    ]
    more = len(missed) - _MOST_MISSED
    listed = missed[:_MOST_MISSED] + [f"under half of {more:,} more"] * (more > 0)
    guess = f"always guessing “{states[int(cases.argmax())]}” ({percent(cases.max() / total)})"
    said = [f"Finds {', and '.join(listed)}."] * bool(missed)
    said.append(
        f"Right in {percent(model.accuracy)} of {how_tested(model, validation.folds)}, "
        f"{_against_guess(model)} {guess}."
    )
    if validation.baseline and validation.regression:
        others = {"naive Bayes": validation.baseline, "logistic regression": validation.regression}
        scores = (f"{name}: {percent(each.accuracy)}." for name, each in others.items())
        said += [*(text[0].upper() + text[1:] for text in scores), _comparison(model, others)]
    return " ".join(said)


def _against_guess(model: Performance) -> str:
    """By McNemar's test (1947), on the cases that only one of the two gets right."""
    confusion, commonest = model.confusion, int(model.confusion.sum(axis=1).argmax())
    gained = confusion.trace() - confusion[commonest, commonest]
    lost = confusion[commonest].sum() - confusion[commonest, commonest]
    if gained <= lost:
        return "no better than"
    return "better than" if gained - lost > 2 * math.sqrt(gained + lost) else "hardly better than"


def _comparison(model: Performance, others: dict[str, Performance]) -> str:
    """By the 95% interval of the difference in log score, paired by case."""
    if not math.isfinite(sum(each.log_score for each in (model, *others.values()))):
        return "A true state was given probability 0, which a prior above 0 prevents."
    verdicts = []
    for name, other in others.items():
        gains, mean = model.logs - other.logs, model.log_score - other.log_score
        is_clear = abs(mean) > model.margin(gains - mean) + 1e-9
        how = ("better" if mean > 0 else "worse") if is_clear else "not clearly better or worse"
        verdicts.append(f"{how} than those of {name}")
    return f"Its probabilities are {', and '.join(verdicts)}."


def _scores(pairs: list[tuple[str, Performance]]) -> Table:
    columns = [
        Column("Model"),
        Column("Accuracy", Unit.PERCENT),
        Column("AUC", Unit.PERCENT),
        Column("Brier"),
        Column("Log score"),
    ]
    rows = [
        Row(
            (name, each.accuracy, each.auc(), each.brier, each.log_score),
            name,
            f"{percent(each.accuracy)} right",
            [Bar(each.accuracy, series=index)],
        )
        for index, (name, each) in enumerate(pairs)
    ]
    return Table("Scores", columns, rows, span=(0, 1))


def _confusion(validation: Validation) -> Table:
    states = validation.target.states
    counts = validation.model.confusion.tolist()
    columns = [Column("True state"), *(Column(f"Said {state}") for state in states)]
    rows = [Row((state, *said)) for state, said in zip(states, counts, strict=True)]
    return Table("Confusion matrix", columns, rows)


def _by_state(validation: Validation) -> Table:
    model, rows = validation.model, []
    true, said = model.confusion.sum(axis=1), model.confusion.sum(axis=0)
    for index, state in enumerate(validation.target.states):
        right, others = model.confusion[index, index], true.sum() - true[index]
        ratios = (right, true[index]), (others - said[index] + right, others), (right, said[index])
        shares = [float(part / whole) if whole else None for part, whole in ratios]
        rows.append(Row((state, *shares, model.auc(index))))
    rates = [Column(title, Unit.PERCENT) for title in ("Sensitivity", "Specificity", "Precision")]
    return Table("By state", [Column("State"), *rates, Column("AUC", Unit.PERCENT)], rows)


def _plot(title: str, across: str, up: str, curves: list[Curve], points: bool = False) -> Plot:
    """All curves but the first are dashed, so that colour is not the only signal."""
    curves = [curve._replace(series=index, dashed=index > 0) for index, curve in enumerate(curves)]
    x, y = (Axis(name, (0, 1), percent=True) for name in (across, up))
    return Plot(title, curves, x, y, points, diagonal=True)


def _calibration(name: str, performance: Performance, state: int) -> Curve:
    """A share of very few cases would only be noise. The table has them all."""
    said, seen, cases = performance.calibration(state)
    return Curve(name, said[cases >= FEW_CASES].tolist(), seen[cases >= FEW_CASES].tolist())


def _roc(name: str, performance: Performance, state: int) -> Curve:
    if (curve := performance.roc(state)) is None:
        return Curve(name, (), ())
    steps = np.floor((curve[0] + curve[1]) * _ROC_STEPS / 2)
    jumps = np.diff(steps) > 0
    kept = np.append(True, jumps) | np.append(jumps, True)
    return Curve(name, curve[0][kept].tolist(), curve[1][kept].tolist())
