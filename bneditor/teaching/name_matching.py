"""Pairs a teacher's nodes and states with a student's, whose spelling is their own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher

from bneditor.analysis.version_matching import renamed_nodes
from bneditor.learning.cases.spelling import folded, name_key
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.state_order import guess_order
from bneditor.model.variable import Variable

_ALIKE = 0.88
"""Dyspnea passes for dyspnoea, but not hypotension for hypertension."""
_MOST_COMPARED = 40_000
_NUMBERED = re.compile(r"(?:node|[a-z])_?\d+", re.IGNORECASE)

_Spellings = Mapping[str, Sequence[str]]


def matched_nodes(ours: Network, theirs: Network) -> tuple[dict[str, str], list[str]]:
    """Return their name for each node of ours that they have, and which of these are guesses."""
    pairs: dict[str, str] = {}
    for spell in (lambda node: [node.label], _spellings):
        spelt = [{node.name: spell(node) for node in each.nodes} for each in (ours, theirs)]
        for key in str, folded, _key:
            _pair(pairs, spelt[0], spelt[1], key)
    sure = len(pairs)
    _pair_misspelt(pairs, spelt[0], spelt[1])
    for was, now in renamed_nodes(ours, theirs):
        # Any two tables that nobody has filled in are alike.
        cpd = ours[was].cpd
        is_blank = cpd.has_table and ours[was].table.min() == ours[was].table.max()
        if not (was in pairs or now in pairs.values() or is_blank):
            pairs[was] = now
    return pairs, list(pairs)[sure:]


def matched_states(ours: Variable, theirs: Variable) -> dict[str, str]:
    """Return their name for each state of ours that they have, in whatever order."""
    pairs: dict[str, str] = {}
    one, other = ({state: [state] for state in each.states} for each in (ours, theirs))
    for key in str, folded, _key:
        _pair(pairs, one, other, key)
    _pair_misspelt(pairs, one, other)
    # Words of a known rank, such as yes and no against True and False, pair up by it.
    (order, sure), (their_order, they_are_sure) = guess_order(ours), guess_order(theirs)
    is_numeric = any(map(str.isdigit, "".join(ours.states))) and any(
        map(str.isdigit, "".join(theirs.states))
    )
    if sure and they_are_sure and len(order) == len(their_order) and not is_numeric:
        ranked = {ours.states[a]: theirs.states[b] for a, b in zip(order, their_order, strict=True)}
        if pairs.items() <= ranked.items():
            return ranked
    return pairs


def _spellings(node: Node) -> list[str]:
    """Behind a title, a name such as Node3 is the editor's and means nothing."""
    return [node.label] if _NUMBERED.fullmatch(node.name) else [node.label, node.name]


def _key(text: str) -> str:
    """Without case, accents, spaces or a question mark. Beside a digit, a point or dash counts."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if c not in "?'’")
    text = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    parts = re.split(r"(\d[-.]\d|^-(?=\d)|-$)", text)
    return "".join(part if index % 2 else name_key(part) for index, part in enumerate(parts))


def _pair(
    pairs: dict[str, str], ours: _Spellings, theirs: _Spellings, key: Callable[[str], str]
) -> None:
    taken, keyed = set(pairs.values()), dict[str, set[str]]()
    for name in (name for name in theirs if name not in taken):
        for text in theirs[name]:
            keyed.setdefault(key(text), set()).add(name)
    fits = {
        name: {other for text in texts for other in keyed.get(key(text), ())}
        for name, texts in ours.items()
        if name not in pairs
    }
    pairs |= _unrivalled(fits)


def _pair_misspelt(pairs: dict[str, str], ours: _Spellings, theirs: _Spellings) -> None:
    taken = set(pairs.values())
    lost = {name: list(map(_key, ours[name])) for name in ours if name not in pairs}
    spare = {name: list(map(_key, theirs[name])) for name in theirs if name not in taken}
    if len(lost) * len(spare) <= _MOST_COMPARED:
        fits = {
            name: {n for n, keys in spare.items() if any(_near(a, b) for a in texts for b in keys)}
            for name, texts in lost.items()
        }
        pairs |= _unrivalled(fits)


def _near(one: str, other: str) -> bool:
    """A slip of the keys leaves the start, which may negate, and the digits and signs alone."""
    marks = [(text[:2], re.sub(r"[^\W\d]", "", text)) for text in (one, other)]
    return marks[0] == marks[1] and SequenceMatcher(None, one[:80], other[:80]).ratio() >= _ALIKE


def _unrivalled(fits: Mapping[str, set[str]]) -> dict[str, str]:
    """Where several fit, none is paired."""
    claims = Counter(other for others in fits.values() for other in others)
    only = {name: min(others) for name, others in fits.items() if len(others) == 1}
    return {name: other for name, other in only.items() if claims[other] == 1}
