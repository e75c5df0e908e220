"""Notes of where a node's numbers, states and arcs came from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from frozendict import frozendict

from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family, Sources
from bneditor.model.findings import state_after
from bneditor.model.variable import Variable


class Subject(NamedTuple):
    """What a source is cited for: a state, an arc, some rows or, with none of them, the node."""

    state: str = ""
    parent: str = ""
    """As the family has it, such as "Rain (t-1)"."""
    given: frozendict[str, str] = frozendict()
    """The rows in which these parents are in these states."""
    step: int = 0
    """The first at which the table with those rows holds."""


Citations = frozendict[Subject, str]


def source_text(source: str | None) -> str:
    """Give the line that a tooltip ends with, or nothing without a source."""
    return f"\nSource: {source[:600]}" if source else ""


def row_given(cpd: CPD, row: int) -> frozendict[str, str]:
    """Name the parents' states in a row, where the last parent changes fastest."""
    given = {}
    for parent in reversed(cpd.family[:-1]):
        row, state = divmod(row, len(parent.states))
        given[parent.name] = parent.states[state]
    return frozendict(given)


def row_sources(sources: Citations, cpd: CPD, row: int) -> list[str]:
    states = (row_given(cpd, row) if sources else {}).items()
    rows = (each for each in sources if each.given and each.step == cpd.lag)
    return [sources[each] for each in rows if each.given.items() <= states]


def fitted_sources(sources: Citations, cpds: Sequence[CPD]) -> Citations:
    """Drop the sources of what is gone. Rows that lose a parent keep those of all their parts."""
    tables = {cpd.lag: {each.name: each.states for each in cpd.family[:-1]} for cpd in cpds}
    parents = {"", *(name for table in tables.values() for name in table)}
    kept = []
    for subject, text in sources.items():
        table = tables.get(subject.step, {})
        given = frozendict({name: state for name, state in subject.given.items() if name in table})
        if (
            subject.parent in parents
            and (subject.step in tables or not subject.given)
            and subject.state in ("", *cpds[0].family[-1].states)
            and all(state in table[name] for name, state in given.items())
        ):
            kept.append((subject._replace(given=given, step=subject.step if given else 0), text))
    return joined_sources(kept)


def sources_after(
    sources: Citations, own: str, old: Variable, new: Variable, states: Sources
) -> Citations:
    """Follow a change to the name or the states of a parent, or of the node `own` itself."""

    def renamed(name: str) -> str | None:
        lag = name.removeprefix(f"{old.name} (t-").removesuffix(")")
        is_lagged = lag.isdecimal() and name == f"{old.name} (t-{lag})"
        return new.name + name[len(old.name) :] if name == old.name or is_lagged else None

    def follow(subject: Subject) -> Subject | None:
        given = {
            renamed(name) or name: state_after(state, old, new, states) if renamed(name) else state
            for name, state in subject.given.items()
        }
        is_own = subject.state and own == old.name
        state = state_after(subject.state, old, new, states) if is_own else subject.state
        kept = frozendict({name: each for name, each in given.items() if each})
        if state is None or len(kept) < len(given):
            return None
        return Subject(state, renamed(subject.parent) or subject.parent, kept, subject.step)

    return joined_sources(
        (now, text) for subject, text in sources.items() if (now := follow(subject))
    )


def copied_sources(sources: Citations, cpds: Sequence[CPD], copies: Sequence[CPD]) -> Citations:
    """Give the sources of some tables to their copies, whose parents have other names or lags."""
    pairs = list(zip(cpds, copies, strict=True))
    members = (each for a, b in pairs for each in zip(a.family[:-1], b.family[:-1], strict=False))
    names, steps = {a.name: b.name for a, b in members}, {a.lag: b.lag for a, b in pairs}
    moved = {}
    for (state, parent, given, step), text in fitted_sources(sources, cpds).items():
        rows = frozendict({names[name]: each for name, each in given.items()})
        moved[Subject(state, names.get(parent, ""), rows, steps[step] if rows else 0)] = text
    return frozendict(moved)


def citing(sources: Citations, family: Family, subjects: Iterable[Subject], text: str) -> Citations:
    """Give some subjects a source, in place of what they had. An empty text removes it."""
    found = dict(sources)
    # A source from before an arc was added names fewer parents, and covers several rows.
    scopes = {frozenset(each.given) for each in found if each.given}
    for subject in subjects:
        for scope in sorted((each for each in scopes if each < subject.given.keys()), key=sorted):
            wide = subject._replace(given=frozendict({name: subject.given[name] for name in scope}))
            if old := found.pop(wide, ""):
                for rest in _others(wide, subject, family):
                    found.setdefault(rest, old)
                    scopes.add(frozenset(rest.given))
        found[subject] = text
    return frozendict({subject: each for subject, each in found.items() if each})


def _others(rows: Subject, row: Subject, family: Family) -> Iterator[Subject]:
    """Split off from `rows` all that aren't `row`."""
    given = rows.given
    for parent in (p for p in family[:-1] if p.name in row.given and p.name not in rows.given):
        others = (state for state in parent.states if state != row.given[parent.name])
        yield from (rows._replace(given=given.set(parent.name, state)) for state in others)
        given = given.set(parent.name, row.given[parent.name])


def joined_sources(pairs: Iterable[tuple[Subject, str]]) -> Citations:
    texts: dict[Subject, dict[str, None]] = {}
    for subject, text in pairs:
        texts.setdefault(subject, {})[text] = None
    return frozendict({subject: "; ".join(each) for subject, each in texts.items()})
