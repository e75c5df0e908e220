"""A scikit-learn classifier. No other module imports this one, or scikit-learn."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from bneditor.arrays import Floats
from bneditor.formats.cases.table import MISSING, Cases, Column
from bneditor.job import Job
from bneditor.learning.cases.discretise import interval_variable, roundest_between
from bneditor.learning.prediction import Predictions, predict
from bneditor.learning.predictor.effects import in_intervals
from bneditor.learning.predictor.predictor import Predictor
from bneditor.learning.structure.options import StructureOptions
from bneditor.model.variable import Variable, quantity_variable, unused_name

_AS_GIVEN: dict[str, Any] = {"dtype": None, "ensure_all_finite": False}


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learn a predictor, which is `network_` after `fit`. Inputs may be words, or missing.

    `max_parents` limits each input's parents, of which the outcome is one.
    """

    def __init__(self, max_parents: int | None = None) -> None:
        self.max_parents = max_parents

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the network. A weight is how many cases its row stands for."""
        kinds = [str(kind) for kind in getattr(X, "dtypes", ())]
        table, labels = validate_data(self, X, y, **_AS_GIVEN)
        check_classification_targets(labels)
        weights = np.ones(len(table))
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, ensure_non_negative=True)
        if weights.shape != (len(table),) or not weights.any():
            raise ValueError("Give one sample weight for each row, and not all of them zero.")
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(table.shape[1])])
        self.inputs_ = [
            _variable(name, values, kinds[at : at + 1] == ["category"])
            for at, (name, values) in enumerate(zip(names, table[weights > 0].T, strict=True))
        ]
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.target_ = unused_name("Outcome", list(names))
        outcome = Column.of_states(Variable(self.target_, tuple(map(str, self.classes_))), codes)
        cases = Cases((*_columns(self.inputs_, table), outcome), weights.astype(float))
        options = StructureOptions("predictor", target=self.target_, max_parents=self.max_parents)
        free = [variable.name for variable in self.inputs_ if variable.is_quantity]
        self.network_ = Predictor.of(cases, options, free, 0, Job()).network(Job())
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's posterior. A word that no training case had counts as missing."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **_AS_GIVEN)
        found = predict(self.network_, Cases(_columns(self.inputs_, table)), self.target_)
        assert isinstance(found, Predictions)
        return found.probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _texts(values: NDArray[Any]) -> list[str]:
    """Each value as text, which is empty for a gap."""
    gaps = ("nan", "None", "<NA>", "NaT")
    return [v if isinstance(v, str) else "" if str(v) in gaps else str(v) for v in values.tolist()]


def _numbers(values: NDArray[Any]) -> Floats:
    if values.dtype.kind not in "biuf":
        pairs = zip(values, _texts(values), strict=True)
        values = np.array([float(value) if text else np.nan for value, text in pairs])
    return np.asarray(check_array(values, ensure_2d=False, ensure_all_finite="allow-nan"), float)


def _variable(name: str, values: NDArray[Any], is_category: bool) -> Variable:
    if is_category or any(_texts(values[[not isinstance(v, Real) for v in values.tolist()]])):
        return Variable(name, tuple(sorted({*_texts(values)} - {""})) or ("none",))
    numbers = _numbers(values)
    distinct = np.unique(numbers[~np.isnan(numbers)]).tolist()
    if len(distinct) > 2:
        return quantity_variable(name)
    return interval_variable(name, map(roundest_between, distinct, distinct[1:]))


def _columns(variables: Sequence[Variable], table: NDArray[Any]) -> tuple[Column, ...]:
    columns = []
    for variable, values in zip(variables, table.T, strict=True):
        if variable.bounds is None:
            indices = {state: index for index, state in enumerate(variable.states)}
            codes = np.array([indices.get(text, MISSING) for text in _texts(values)])
            columns.append(Column.of_states(variable, codes))
        else:
            numbers = _numbers(values)
            known = ~np.isnan(numbers)
            codes = np.where(known, known.cumsum() - 1, MISSING)
            column = Column(variable.name, None, codes, variable, numbers[known])
            columns.append(column if variable.is_quantity else in_intervals(column, variable))
    return tuple(columns)
