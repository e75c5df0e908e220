"""Converting the parts of a network to the plain data that our properties hold, and back.

A file may have been edited, so reading checks every type. Each reader raises one of `UNFIT`.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from frozendict import frozendict
from numpy.typing import NDArray

from bneditor.arrays import Floats
from bneditor.errors import Error
from bneditor.model.annotations import Annotation, AnnotationKind
from bneditor.model.comments import Anchor, Comment, ParentState
from bneditor.model.criteria import Criterion
from bneditor.model.evidence import MAX_STEPS
from bneditor.model.expectations import BeliefExpectation, Expectation, TrendExpectation
from bneditor.model.family_changes import Family
from bneditor.model.findings import Finding, Readings
from bneditor.model.group import Group
from bneditor.model.node import Point, checked_field
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.rows import Origin
from bneditor.model.rule import Rule
from bneditor.model.scenarios import Scenario, Track
from bneditor.model.variable import Kind, Range
from bneditor.text import shortest_text

UNFIT = (Error, ValueError, TypeError, LookupError, OverflowError, RecursionError)

ORIGIN_WORDS = {
    "untouched": Origin.UNTOUCHED,
    "generated": Origin.GENERATED,
    "kept": Origin.KEPT,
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


def numbers_from(data: object) -> tuple[float, ...]:
    return tuple(map(float, checked(data, list)))


def kind_text(kind: Kind) -> str:
    """Empty for a utility, which every format holds apart from the other nodes."""
    return kind.value if kind is Kind.DECISION else ""


def comments_data(comments: Iterable[Comment]) -> list[list[object]]:
    return [[each.text, each.anchor.value, each.row, each.step] for each in comments]


def comments_from(data: Any) -> tuple[Comment, ...]:
    return tuple(
        Comment(
            checked(text, str),
            Anchor(anchor),
            tuple(ParentState(*map(checked, each, (str, str, int, int))) for each in row),
            checked(step, int),
        )
        for text, anchor, row, step in checked(data, list)
    )


def finite_from(data: Any) -> float:
    if not math.isfinite(number := float(data)):
        raise ValueError("a finite number expected")
    return number


def _amount_from(text: str) -> float:
    if not 0 <= (amount := float(text)) < math.inf:
        raise ValueError("a finite number, 0 or more, expected")
    return amount


def runs_text(array: NDArray[Any], words: Mapping[str, int]) -> str:
    """Such as "typed 3, untouched 1", in the order of the table's rows or cells."""
    return _runs_text(array, {int(value): word for word, value in words.items()}.__getitem__)


def runs_from(text: str, words: Mapping[str, int], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    return _runs_from(text, words.__getitem__, shape, np.uint8)


def counts_text(counts: Floats) -> str:
    """Such as "20 3, none 1": three rows of 20 cases, and one without a number."""
    return _runs_text(
        np.nan_to_num(counts, nan=-1), lambda n: "none" if n < 0 else shortest_text(n)
    )


def counts_from(text: str, shape: tuple[int, ...]) -> Floats:
    return _runs_from(text, lambda w: math.nan if w == "none" else _amount_from(w), shape, float)


def _runs_text(array: NDArray[Any], word_for: Callable[[Any], str]) -> str:
    flat = array.ravel()
    edges = [0, *(np.flatnonzero(flat[1:] != flat[:-1]) + 1).tolist(), flat.size]
    return ", ".join(
        f"{word_for(flat[start].item())} {end - start}" for start, end in pairwise(edges)
    )


def _runs_from(
    text: str, value_of: Callable[[str], float], shape: tuple[int, ...], kind: type
) -> NDArray[Any]:
    runs = [run.split() for run in text.split(",")]
    counts = [int(count) for _, count in runs]
    if sum(counts) != math.prod(shape) or min(counts) < 1:
        raise ValueError("the table has another size")
    return np.array([value_of(word) for word, _ in runs], kind).repeat(counts).reshape(shape)


def rule_data(rule: Rule) -> dict[str, Any]:
    return {"kind": rule.kind, "parameters": rule.to_data()}


def rule_from(data: Any, family: Family) -> Rule:
    from bneditor.model.rules import RULES  # Most files have no need of them.

    return RULES[data["kind"]].from_data(checked(data["parameters"], dict), family)


def findings_from(data: object) -> frozendict[str, Finding]:
    return frozendict({name: _finding_from(each) for name, each in checked(data, dict).items()})


def constants_from(data: object) -> frozendict[str, float]:
    return frozendict({name: finite_from(value) for name, value in checked(data, dict).items()})


def criteria_data(criteria: Iterable[Criterion]) -> list[dict[str, Any]]:
    return [asdict(each) for each in criteria]


def criteria_from(data: object) -> tuple[Criterion, ...]:
    criteria = (Criterion(**checked(each, dict)) for each in checked(data, list))
    return tuple({each.name: each for each in criteria}.values())


def named_texts(data: object) -> frozendict[str, str]:
    return frozendict({name: checked(text, str) for name, text in checked(data, dict).items()})


def risk_data(attitude: RiskAttitude) -> dict[str, Any]:
    return (
        {"tolerance": attitude.tolerance} if attitude.tolerance else {"formula": attitude.formula}
    )


def risk_from(data: object) -> RiskAttitude:
    found = checked(data, dict)
    return RiskAttitude(found.get("tolerance"), found.get("formula", ""))


def _findings_data(findings: Mapping[str, Finding]) -> dict[str, object]:
    return {name: _finding_data(each) for name, each in findings.items()}


def scenario_data(scenario: Scenario) -> dict[str, Any]:
    """The findings are in `series` if it takes more than a new network's step 0 to hold them."""
    data = {"name": scenario.name, "findings": {}, "interventions": dict(scenario.interventions)}
    if scenario == Scenario(scenario.name, scenario.findings, scenario.interventions):
        return data | {"findings": _findings_data(scenario.findings)}
    tracks = {name: list(map(_finding_data, track)) for name, track in scenario.tracks.items()}
    series = {"steps": scenario.steps, "shown": scenario.shown_step, "findings": tracks}
    return data | {"series": series}


def scenario_from(data: Any) -> Scenario:
    return joined(
        replace(
            series_from(data["series"]) if "series" in data else Scenario(),
            name=checked(data["name"], str),
        ),
        findings_from(data["findings"]),
        interventions_from(data["interventions"]),
    )


def interventions_from(data: object) -> dict[str, str | float]:
    forced = checked(data, dict).items()
    return {name: to if isinstance(to, str) else finite_from(to) for name, to in forced}


def series_from(data: Any) -> Scenario:
    steps, shown = checked(data["steps"], int), checked(data["shown"], int)
    tracks = {
        name: Track.of(
            each if each is None else _finding_from(each) for each in checked(track, list)
        )
        for name, track in checked(data["findings"], dict).items()
    }
    if not 0 <= shown < steps <= MAX_STEPS or any(len(each) > steps for each in tracks.values()):
        raise ValueError("steps within the series expected")
    return Scenario("", tracks, {}, steps, shown)


def joined(
    series: Scenario, findings: Mapping[str, Finding], forced: Mapping[str, str | float]
) -> Scenario:
    """Add the interventions, and the findings that a file holds for the step on show."""
    at_step = {name: {series.shown_step: finding} for name, finding in findings.items()}
    return replace(series.changed(at_step), interventions=frozendict(forced))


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
        point_from(data["position"]),
        point_from(data["size"]),
        data["colour"],
    )


def group_data(group: Group) -> dict[str, Any]:
    """Only what differs from a new group's."""
    values = {field.name: getattr(group, field.name) for field in fields(group)}
    return {key: dict(value) if key == "links" else value for key, value in values.items() if value}


def group_from(data: Any) -> Group:
    links = checked(checked(data, dict).get("links", {}), dict)
    return Group(
        checked(data["path"], str),
        texts_from(data.get("outputs", [])),
        checked(data.get("folded", False), bool),
        checked_field("colour", data.get("colour", ""), "a group"),
        checked(data.get("is_template", False), bool),
        texts_from(data.get("inputs", [])),
        checked(data.get("template", ""), str),
        frozendict({name: checked(own, str) for name, own in links.items()}),
    )


def expectation_data(expectation: Expectation) -> dict[str, Any]:
    data = {field.name: getattr(expectation, field.name) for field in fields(expectation)}
    data |= {key: float(data[key]) for key in ("at_least", "at_most") if key in data}
    kind = "belief" if isinstance(expectation, BeliefExpectation) else "trend"
    return {"kind": kind, **data, "findings": _findings_data(expectation.findings)}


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


def _finding_data(finding: Finding | None) -> object:
    if isinstance(finding, Range):
        return {"range": [finding.low, finding.high], "open": [finding.low_open, finding.high_open]}
    return {"readings": finding.values} if isinstance(finding, Readings) else finding


def _finding_from(data: Any) -> Finding:
    if isinstance(data, dict) and "readings" in data:
        return Readings(numbers_from(data["readings"]))
    if isinstance(data, dict):
        (low, high), (low_open, high_open) = numbers_from(data["range"]), map(bool, data["open"])
        return Range(low, high, low_open, high_open)
    if isinstance(data, str):
        return data
    return tuple(map(float, data)) if isinstance(data, list) else float(data)


def point_from(data: object) -> Point:
    x, y = map(finite_from, checked(data, list))
    return x, y
