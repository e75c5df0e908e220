"""The parts of a network as the plain data that our properties hold, and back.

A file may have been edited, so reading checks every type. Each reader raises one of `UNFIT`.
"""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from frozendict import frozendict
from numpy.typing import NDArray

from bneditor.errors import Error
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.changes import Family
from bneditor.model.definition import Generator
from bneditor.model.expectations import BeliefExpectation, Expectation, TrendExpectation
from bneditor.model.findings import Finding
from bneditor.model.node import Point
from bneditor.model.rows import Origin

UNFIT = (Error, ValueError, TypeError, LookupError, OverflowError, RecursionError)

ORIGIN_WORDS = {
    "untouched": Origin.UNTOUCHED,
    "generated": Origin.GENERATED,
    "learned": Origin.LEARNED,
    "typed": Origin.TYPED,
}
LOCK_WORDS = {"free": 0, "locked": 1}

T = TypeVar("T")


def checked(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{kind.__name__} expected")
    return value


def texts_from(data: object) -> tuple[str, ...]:
    return tuple(checked(text, str) for text in checked(data, list))


def colour_from(text: object) -> str:
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", colour := checked(text, str)):
        raise ValueError("#rrggbb expected")
    return colour


def runs_text(array: NDArray[Any], words: Mapping[str, int]) -> str:
    """Such as "typed 3, untouched 1", in the order of the table's rows or cells."""
    flat = array.ravel()
    word_for = {int(value): word for word, value in words.items()}
    edges = [0, *(np.flatnonzero(flat[1:] != flat[:-1]) + 1).tolist(), flat.size]
    return ", ".join(
        f"{word_for[int(flat[start])]} {end - start}" for start, end in pairwise(edges)
    )


def runs_from(text: str, words: Mapping[str, int], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    runs = [run.split() for run in text.split(",")]
    counts = [int(count) for _, count in runs]
    if sum(counts) != math.prod(shape) or min(counts) < 1:
        raise ValueError("the table has another size")
    return np.array([words[word] for word, _ in runs], np.uint8).repeat(counts).reshape(shape)


def generator_data(generator: Generator) -> dict[str, Any]:
    return {"kind": generator.kind, "parameters": generator.to_data()}


def generator_from(data: Any, family: Family) -> Generator:
    from bneditor.model.generators import GENERATORS  # Most files have no need of them.

    return GENERATORS[data["kind"]].from_data(checked(data["parameters"], dict), family)


def findings_from(data: object) -> frozendict[str, Finding]:
    return frozendict({name: _finding_from(each) for name, each in checked(data, dict).items()})


def annotation_data(annotation: Annotation) -> dict[str, Any]:
    return {
        "kind": annotation.kind.value,
        "position": list(map(float, annotation.position)),
        "size": list(map(float, annotation.size)),
        "colour": annotation.colour,
        "text": annotation.text,
    }


def annotation_from(data: Any) -> Annotation:
    return Annotation(
        AnnotationKind(data["kind"]),
        checked(data["text"], str),
        _point_from(data["position"]),
        _point_from(data["size"]),
        colour_from(data["colour"]),
    )


def expectation_data(expectation: Expectation) -> dict[str, Any]:
    if isinstance(expectation, BeliefExpectation):
        return {
            "kind": "belief",
            "node": expectation.node,
            "state": expectation.state,
            "at_least": float(expectation.at_least),
            "at_most": float(expectation.at_most),
            "findings": dict(expectation.findings),
        }
    return {
        "kind": "trend",
        "cause": expectation.cause,
        "effect": expectation.effect,
        "cause_order": expectation.cause_order,
        "effect_order": expectation.effect_order,
        "rising": expectation.rising,
        "findings": dict(expectation.findings),
    }


def expectation_from(data: Any) -> Expectation:
    if data["kind"] == "belief":
        return BeliefExpectation(
            checked(data["node"], str),
            checked(data["state"], str),
            float(data["at_least"]),
            float(data["at_most"]),
            findings_from(data["findings"]),
        )
    if data["kind"] == "trend":
        return TrendExpectation(
            checked(data["cause"], str),
            checked(data["effect"], str),
            texts_from(data["cause_order"]),
            texts_from(data["effect_order"]),
            checked(data["rising"], bool),
            findings_from(data["findings"]),
        )
    raise ValueError("belief or trend expected")


def _finding_from(data: Any) -> Finding:
    if isinstance(data, str):
        return data
    return tuple(map(float, data)) if isinstance(data, list) else float(data)


def _point_from(data: object) -> Point:
    x, y = map(float, checked(data, list))
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError("finite numbers expected")
    return x, y
