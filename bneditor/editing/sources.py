"""Citing a source for a node, a state, an arc or some rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

from frozendict import frozendict

from bneditor.errors import ModelError, TooLarge
from bneditor.model.network import Network
from bneditor.model.sources import Subject, citing

MAX_CITED_ROWS = 5_000


def set_source(
    network: Network,
    name: str,
    text: str,
    *,
    state: str = "",
    parent: str = "",
    given: Mapping[str, str] | Iterable[Mapping[str, str]] = (),
    step: int = 0,
) -> Network:
    """Note where a node's numbers came from. An empty `text` removes the note.

    It is about one `state`, the arc from one `parent`, or the rows in which the parents are as
    `given`, in the table that holds at `step`. With none of them it is about the whole node.
    """
    node = network[name]
    cpd, rows = node.definition_at(step), [given] if isinstance(given, Mapping) else list(given)
    if not isinstance(text, str) or bool(state) + bool(parent) + bool(rows) > 1:
        raise ModelError("A source is text, for just one of a state, a parent and some rows.")
    if state:
        node.variable.index(state)
    if parent and all(each.name != parent for table in node.cpds for each in table.family[:-1]):
        raise ModelError(f"There is no arc from “{parent}” to “{name}”.")
    parents, subjects = {each.name: each for each in cpd.family[:-1]}, []
    for row in rows:
        for other, its_state in row.items():
            if other not in parents:
                raise ModelError(f"There is no arc from “{other}” to “{name}”.")
            parents[other].index(its_state)
        for states in product(*([row[n]] if n in row else p.states for n, p in parents.items())):
            subjects.append(Subject("", "", frozendict(zip(parents, states, strict=True)), cpd.lag))
            if len(subjects) > MAX_CITED_ROWS:
                raise TooLarge(f"For over {MAX_CITED_ROWS:,} rows, give the node a source.")
    subjects = subjects if rows and parents else [Subject(state, parent)]
    sources = citing(node.cited, cpd.family, subjects, text.strip())
    return network.replacing([replace(node, sources=sources)])
