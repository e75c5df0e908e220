"""What a network remembers of its learning: how cases are read, and its arcs and tables found."""

from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

from frozendict import frozendict

from bneditor.model.family_changes import Sources
from bneditor.model.findings import state_after
from bneditor.model.variable import Variable

Arcs = tuple[tuple[str, str], ...]
Options = frozendict[str, Any]
"""Keyword arguments, as `plain` data. The items of a tuple and the keys of a mapping name nodes."""
NameFor = Callable[[str], str | None]


def plain(value: object) -> Any:
    """Freeze texts, numbers, and collections of them. Anything else raises `TypeError`."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return frozendict({str(key): plain(item) for key, item in value.items()})
    if isinstance(value, Collection):
        return tuple(map(plain, value))
    raise TypeError("plain data expected")


def thawed(value: Any) -> Any:
    """Give `plain` data in dictionaries and lists."""
    if isinstance(value, Mapping):
        return {key: thawed(item) for key, item in value.items()}
    return list(map(thawed, value)) if isinstance(value, tuple) else value


def _renamed(options: Options, name_for: NameFor) -> Options:
    def follow(value: Any) -> Any:
        if isinstance(value, Mapping):
            return frozendict({new: item for old, item in value.items() if (new := name_for(old))})
        if isinstance(value, tuple):
            items = (name_for(item) if isinstance(item, str) else follow(item) for item in value)
            return tuple(item for item in items if item is not None)
        return value

    return frozendict({name: follow(value) for name, value in options.items()})


@dataclass(frozen=True)
class ColumnRecord:
    """The column that a node was learned from."""

    heading: str
    missing: tuple[str, ...] = ()
    """Marks for a gap in this column alone."""
    states: frozendict[str, str | None] = field(default_factory=frozendict)
    """The state that each of some values means, or None for a gap."""
    span: tuple[float, ...] = ()
    """The least and the greatest number, if the column held numbers."""

    def after(self, old: Variable, new: Variable, sources: Sources) -> "ColumnRecord":
        """A state's old name goes on meaning that state. A value whose state is gone is dropped."""
        own = {state: state for state in old.states if old.bounds is None}
        states: dict[str, str | None] = {}
        for text, state in {**own, **self.states}.items():
            if state is None:
                states[text] = None
            elif (now := state_after(state, old, new, sources)) not in (None, text):
                states[text] = now
        return replace(self, states=frozendict(states))


@dataclass(frozen=True)
class SearchRecord:
    """How the arcs were learned, so that they can be learned again in the same way."""

    options: Options = field(default_factory=frozendict)
    """All but the next four."""
    target: str | None = None
    required: Arcs = ()
    forbidden: Arcs = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    found: Arcs = ()
    nodes: tuple[str, ...] = ()
    """Those between which arcs were sought."""
    seed: int = 0
    fitting: Options = field(default_factory=frozendict)
    """The options for the tables, when the arcs were accepted."""

    def renamed(self, name_for: NameFor) -> "SearchRecord":
        """With other names for the nodes. One whose name is None is dropped."""

        def arcs(old: Arcs) -> Arcs:
            pairs = ((name_for(parent), name_for(child)) for parent, child in old)
            return tuple((parent, child) for parent, child in pairs if parent and child)

        return SearchRecord(
            _renamed(self.options, name_for),
            self.target and name_for(self.target),
            arcs(self.required),
            arcs(self.forbidden),
            tuple(tuple(filter(None, map(name_for, tier))) for tier in self.tiers),
            arcs(self.found),
            tuple(filter(None, map(name_for, self.nodes))),
            self.seed,
            _renamed(self.fitting, name_for),
        )


@dataclass(frozen=True)
class LearningRecord:
    """The fields between `columns` and `choices` are those of `Choices`. None means not chosen."""

    columns: frozendict[str, ColumnRecord] = field(default_factory=frozendict)
    """By the names of their nodes."""
    missing: tuple[str, ...] | None = None
    decimal: str | None = None
    counts: str | None = None
    leave_out: tuple[str, ...] = ()
    sequence: str | None = None
    time: str | None = None
    where: str | None = None
    choices: Options | None = None
    """As they were given, if they made every node from a column and no state has changed."""
    search: SearchRecord | None = None
    tables: Options | None = None
    """The options of `fit`, if it was the last to learn the tables."""
    clusters: Options | None = None
    """The options of `cluster`, if that made the network."""

    def after(self, old: Variable, new: Variable, sources: Sources) -> "LearningRecord":
        """Follow a change to a node's name or states."""
        record = self
        if old.name in self.columns:
            columns = dict(self.columns)
            columns[new.name] = columns.pop(old.name).after(old, new, sources)
            choices = self.choices if replace(old, name=new.name) == new else None
            if choices is not None and new.name != old.name:
                nodes = {**choices.get("nodes", {}), columns[new.name].heading: new.name}
                choices = choices.set("nodes", frozendict(nodes))
            record = replace(self, columns=frozendict(columns), choices=choices)
        if new.name == old.name:
            return record
        return record._following(lambda name: new.name if name == old.name else name)

    def adopting(self, other: "LearningRecord", names: Container[str]) -> "LearningRecord":
        """Take over how another network read some nodes' columns, and found their arcs."""
        taken = {each.heading for each in self.columns.values()}
        columns = {
            name: replace(each, missing=(*each.missing, *(other.missing or ())))
            for name, each in other.columns.items()
            if name in names and each.heading not in taken
        }
        search = self.search
        if other.search and columns:
            theirs = other.search.renamed(lambda name: name if name in columns else None)
            if search is not None:
                found, nodes = search.found + theirs.found, search.nodes + theirs.nodes
                theirs = replace(search, found=found, nodes=nodes)
            search = theirs
        return replace(self, columns=frozendict({**self.columns, **columns}), search=search)

    def without(self, names: Container[str]) -> "LearningRecord":
        """Forget some nodes."""
        columns = {name: each for name, each in self.columns.items() if name not in names}
        choices = self.choices if len(columns) == len(self.columns) else None
        kept = replace(self, columns=frozendict(columns), choices=choices)
        return kept._following(lambda name: None if name in names else name)

    def _following(self, name_for: NameFor) -> "LearningRecord":
        tables = self.tables and _renamed(self.tables, name_for)
        return replace(self, search=self.search and self.search.renamed(name_for), tables=tables)
