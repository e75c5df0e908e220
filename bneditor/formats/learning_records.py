"""A network's `LearningRecord` as the plain data that a property holds, and back."""

from keyword import iskeyword
from typing import Any

from frozendict import frozendict

from bneditor.formats.records import checked, finite_from, texts_from
from bneditor.model.learning_record import (
    Arcs,
    ColumnRecord,
    LearningRecord,
    Options,
    SearchRecord,
    plain,
    thawed,
)

_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("method", "score", "effort"), str),
    **dict.fromkeys(("equivalent_cases", "significance"), float),
    "max_parents": int,
}
_TEXTS = ("decimal", "counts", "sequence", "time", "where")


def learning_data(record: LearningRecord) -> dict[str, Any]:
    """Empty if nothing was learned. Fields that have their defaults are left out."""
    data = _differing(record, LearningRecord())
    if record.columns:
        blank = ColumnRecord("")
        data["columns"] = {name: _differing(each, blank) for name, each in record.columns.items()}
    if record.search is not None:
        data["search"] = _differing(record.search, SearchRecord())
    return data


def learning_from(data: Any) -> LearningRecord:
    def options(key: str) -> Options | None:
        return _options_from(data[key]) if key in data else None

    columns = checked(checked(data, dict).get("columns", {}), dict)
    if data.get("decimal") not in (None, ".", ","):
        raise ValueError("a point or a comma expected")
    return LearningRecord(
        frozendict({name: _column_from(checked(each, dict)) for name, each in columns.items()}),
        texts_from(data["missing"]) if "missing" in data else None,
        leave_out=texts_from(data.get("leave_out", [])),
        search=_search_from(checked(data["search"], dict)) if "search" in data else None,
        choices=options("choices"),
        tables=options("tables"),
        clusters=options("clusters"),
        **{key: _text_from(data.get(key)) for key in _TEXTS},
    )


def _differing(record: object, blank: object) -> dict[str, Any]:
    changed = {key: value for key, value in vars(record).items() if value != vars(blank)[key]}
    return {key: thawed(value) for key, value in changed.items()}


def _options_from(data: object) -> Options:
    """Their names are written into scripts, and so must be nothing but names."""
    options = checked(data, dict)
    if not all(name.isascii() and name.isidentifier() and not iskeyword(name) for name in options):
        raise ValueError("names of options expected")
    typed = {name: kind(options[name]) for name, kind in _SETTINGS.items() if name in options}
    return frozendict(plain(options | typed))


def _text_from(data: object) -> str | None:
    return None if data is None else checked(data, str)


def _column_from(data: dict[str, Any]) -> ColumnRecord:
    span = tuple(map(finite_from, checked(data.get("span", []), list)))
    if len(span) not in (0, 2):
        raise ValueError("two numbers expected")
    states = checked(data.get("states", {}), dict)
    return ColumnRecord(
        checked(data["heading"], str),
        texts_from(data.get("missing", [])),
        frozendict({text: _text_from(state) for text, state in states.items()}),
        span,
    )


def _search_from(data: dict[str, Any]) -> SearchRecord:
    def arcs(key: str) -> Arcs:
        return tuple((a, b) for a, b in map(texts_from, checked(data.get(key, []), list)))

    return SearchRecord(
        _options_from(data.get("options", {})),
        _text_from(data.get("target")),
        arcs("required"),
        arcs("forbidden"),
        tuple(map(texts_from, checked(data.get("tiers", []), list))),
        arcs("found"),
        texts_from(data.get("nodes", [])),
        checked(data.get("seed", 0), int),
        _options_from(data.get("fitting", {})),
    )
