"""Sources, and the choices for the report, as the plain data that a property holds, and back."""

from dataclasses import asdict
from typing import Any

from frozendict import frozendict

from bneditor.formats.records import checked, named_texts, texts_from
from bneditor.model.report_plan import Named, ReportPlan, Request
from bneditor.model.sources import Citations, Subject


def sources_data(sources: Citations) -> list[dict[str, Any]]:
    return [
        {key: dict(v) if key == "given" else v for key, v in subject._asdict().items() if v}
        | {"text": text}
        for subject, text in sources.items()
    ]


def sources_from(data: object) -> Citations:
    def subject(item: Any) -> Subject:
        state, parent = (checked(item.get(key, ""), str) for key in ("state", "parent"))
        step = checked(item.get("step", 0), int)
        return Subject(state, parent, named_texts(item.get("given", {})), step)

    items = (checked(each, dict) for each in checked(data, list))
    return frozendict({subject(each): checked(each["text"], str) for each in items})


def plan_data(plan: ReportPlan) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, Named):
            return asdict(value)
        return list(map(plain, value)) if isinstance(value, tuple) else value

    analyses = [[key, {k: plain(v) for k, v in options.items()}] for key, options in plan.analyses]
    given = {key: each for key, each in vars(plan).items() if each != getattr(ReportPlan, key)}
    return {key: analyses if key == "analyses" else plain(each) for key, each in given.items()}


def plan_from(data: object) -> ReportPlan:
    def value(saved: Any) -> Any:
        if isinstance(saved, dict):
            return Named(**named_texts(saved))
        return tuple(map(value, saved)) if isinstance(saved, list) else saved

    def request(key: object, options: object) -> Request:
        given = {name: value(each) for name, each in checked(options, dict).items()}
        return Request(checked(key, str), frozendict(given))

    def field(key: str, saved: Any) -> Any:
        if key == "analyses":
            return tuple(request(*checked(each, list)) for each in checked(saved, list))
        return checked(saved, str) if getattr(ReportPlan, key, None) == "" else texts_from(saved)

    return ReportPlan(**{key: field(key, saved) for key, saved in checked(data, dict).items()})
