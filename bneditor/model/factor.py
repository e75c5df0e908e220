"""Factors: tables with an axis for each of some variables (Koller and Friedman, 2009)."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bneditor.arrays import Floats

V = TypeVar("V", bound=Hashable)


def align(array: NDArray[Any], own: Sequence[V], scope: Sequence[V]) -> NDArray[Any]:
    """View an array over the variables `own` so that it broadcasts against one over `scope`.

    Each variable that it lacks gets an axis of length one. Axes past `own` stay last.
    """
    if own == scope:
        return array
    order = [own.index(variable) for variable in scope if variable in own]
    moved = array.transpose([*order, *range(len(own), array.ndim)])
    return moved[(*[slice(None) if variable in own else None for variable in scope], ...)]


@dataclass(frozen=True, eq=False)
class Factor(Generic[V]):
    """A table of numbers. Its variables may be names, indices or any other keys."""

    scope: tuple[V, ...]
    values: Floats
    """With an axis for each variable of the scope."""

    def aligned(self, scope: Sequence[V]) -> Floats:
        """The values, ready to broadcast against a table over `scope`, which includes its own."""
        return align(self.values, self.scope, scope)

    def reduce(self, evidence: Mapping[V, int]) -> Self:
        """Keep the entries that agree with the observed states, and drop those variables."""
        index = [evidence.get(variable, slice(None)) for variable in self.scope]
        return type(self)(self._without(evidence), self.values[(*index, ...)])

    def marginal(self, kept: Sequence[V]) -> Self:
        """Sum out all but `kept`, which become the scope in the order given."""
        return type(self)(tuple(kept), np.asarray(self._sum(self._grouped(kept))))

    def __mul__(self, other: Self) -> Self:
        scope = (*self.scope, *other._without(self.scope))
        values = self._multiply(self.aligned(scope), other.aligned(scope))
        return type(self)(scope, np.asarray(values))

    @classmethod
    def product(cls, factors: Iterable[Self], sizes: Mapping[V, int]) -> Self:
        """Multiply factors into one over the keys of `sizes`, which include all their variables."""
        scope, values = tuple(sizes), np.full(tuple(sizes.values()), cls._multiply.identity, float)
        for factor in factors:
            cls._multiply(values, factor.aligned(scope), out=values)
        return cls(scope, values)

    def log(self) -> "LogFactor[V]":
        with np.errstate(divide="ignore"):
            return LogFactor(self.scope, np.asarray(np.log(self.values, dtype=np.float64)))

    _multiply: ClassVar[np.ufunc] = np.multiply

    @staticmethod
    def _sum(values: Floats) -> Floats:
        return np.asarray(values.sum(axis=-1))

    def _without(self, variables: Collection[V]) -> tuple[V, ...]:
        return tuple([variable for variable in self.scope if variable not in variables])

    def _grouped(self, kept: Sequence[V]) -> Floats:
        """The values with the axes of `kept` first, and all the others as one last axis."""
        ordered = self.aligned((*kept, *self._without(kept)))
        return ordered.reshape(*ordered.shape[: len(kept)], -1)


class LogFactor(Factor[V]):
    """A factor whose `values` are logarithms, so that no product underflows to 0."""

    _multiply = np.add

    @staticmethod
    def _sum(values: Floats) -> Floats:
        peaks = np.nan_to_num(values.max(axis=-1, keepdims=True), neginf=0)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.exp(values - peaks).sum(axis=-1)) + peaks[..., 0])

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.values)

    @property
    def log_total(self) -> float:
        return float(self.marginal(()).values)

    @property
    def all_zero(self) -> bool:
        return bool(self.values.max() == -math.inf)

    def normalised(self) -> Self:
        """Divide by the sum, unless that is 0."""
        return self if self.all_zero else type(self)(self.scope, self.values - self.log_total)

    def __truediv__(self, other: Self) -> Self:
        """Divide by a factor over some of the same variables, with 0 / 0 taken as 0."""
        divisor = np.nan_to_num(other.aligned(self.scope), neginf=0)
        return type(self)(self.scope, self.values - divisor)


def sum_product(factors: Iterable[Factor[V]], kept: Sequence[V]) -> Factor[V]:
    """Multiply factors and sum out all but `kept`, without building the whole product."""
    labels = {variable: label for label, variable in enumerate(kept)}
    operands: list[Any] = []
    for factor in factors:
        operands += factor.values, [labels.setdefault(v, len(labels)) for v in factor.scope]
    return Factor(tuple(kept), np.asarray(np.einsum(*operands, range(len(kept)))))
