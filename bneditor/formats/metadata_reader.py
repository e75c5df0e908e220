"""Reading our own properties back. One that is damaged or no longer fits is left out."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from bneditor.arrays import Floats
from bneditor.formats import records
from bneditor.formats.draft import Draft
from bneditor.formats.fields import PLURALS, Field
from bneditor.formats.outside_edits import CHECKS, ROW_KEYS, OutsideEdits, Owner, is_uniform
from bneditor.formats.properties import PREFIX, Properties, data_of, text_of
from bneditor.formats.records import LOCK_WORDS, ORIGIN_WORDS, UNFIT, checked
from bneditor.model.cpd import CPD
from bneditor.model.family_changes import Family
from bneditor.model.rows import Origin, Rows
from bneditor.model.rule import Rule
from bneditor.model.variable import Kind

T = TypeVar("T")


class MetadataReader:
    """Takes our properties of the network, or of one node, one key at a time."""

    def __init__(self, owner: Owner, found: Properties, draft: Draft, format_name: str) -> None:
        self.properties = found
        self.edits = OutsideEdits(owner, list(map(text_of, found.take(CHECKS))), draft, format_name)
        self._owner = "the network" if owner is draft else f"“{owner.name}”"
        self._notices, self._version = draft.notices, draft.version

    def text(self, key: str, convert: Callable[[str], T]) -> T | None:
        return self._first(key, text_of, convert) if key in self.properties.ours else None

    def data(self, key: str, convert: Callable[[Any], T]) -> T | None:
        return self._first(key, data_of, convert) if key in self.properties.ours else None

    def each(self, key: str, convert: Callable[[Any], T]) -> list[T]:
        return self._all(key, data_of, convert)

    def name(self, identifier: str) -> tuple[str, str]:
        """Return the real name behind an identifier, as it was saved and as it is now."""
        saved = self.text("name", str)
        if saved and self.edits.overrules("name", saved):
            return saved, identifier
        return saved or identifier, saved or identifier

    def states(self, identifiers: tuple[str, ...]) -> tuple[str, ...]:
        def real_states(data: object) -> tuple[str, ...]:
            texts = checked(data, dict)
            return tuple(checked(texts.get(state) or state, str) for state in identifiers)

        return self.edits.states(self.data("states", real_states) or identifiers)

    def with_fields(
        self,
        target: T,
        fields: Iterable[Field],
        update: Callable[..., T],
        follow: Callable[[Any], Any] = lambda value: value,
    ) -> T:
        """Set on `target` each saved field that no later edit overrules.

        `update(target, name=value)` returns it with one field set, and `follow` brings a value
        up to date with other programs' edits. Either may raise one of `UNFIT`.
        """

        def read(field: Field, saved: Any) -> Any:
            return follow(field.read(saved))

        def updated(field: Field, saved: Any) -> T:
            value = read(field, saved)
            if self.edits.overrules(field.key, value):
                return target
            return update(target, **{field.name: value})

        for field in fields:
            if field.key not in self.properties.ours:
                continue
            decode = data_of if field.is_data else text_of
            if field.item_key:
                items = self._all(field.key, decode, partial(read, field))
                target = update(target, **{field.name: (*items, *getattr(target, field.name))})
            else:
                target = next(iter(self._all(field.key, decode, partial(updated, field))), target)
        return target

    def cpd(self, family: Family, values: Floats, counts: Floats | None, rule: Rule | None) -> CPD:
        """Add the rule and what is known of each row to the file's `values`, which always stay.

        `counts` is the rows' confidence, if the format has words for it.
        """
        rows = self._rows(values, counts, family[-1].kind, rule is not None)
        if rule is None:
            return CPD(family, rows)
        cpd, notice = CPD.from_file(family, rule, rows, self._version)
        if notice:
            self._notices.append(notice.replace("{}", self._owner))
        return cpd

    def leftovers(self) -> tuple[str, ...]:
        """Return the properties to be written back: other programs', and ours of unknown keys."""
        for key in PLURALS.keys() & self.properties.ours.keys():
            self.properties.take(key)
        return self.properties.leftovers()

    def _rows(self, values: Floats, counts: Floats | None, kind: Kind, has_rule: bool) -> Rows:
        shape, ours = values.shape, self.properties.ours
        is_edited = "numbers" in self.edits.checks and self.edits.changed("numbers")
        if is_edited and self.edits.changed("family"):
            if ours.keys() & {"locks", "confidence"}:
                self._notices.append(
                    f"The table of {self._owner} was rearranged outside bneditor, so its locks "
                    "and its rows' confidence were left out."
                )
            for key in ROW_KEYS:
                self.properties.take(key)
        origins = self.text("origins", lambda t: records.runs_from(t, ORIGIN_WORDS, shape[:-1]))
        locks = self.text("locks", lambda t: records.runs_from(t, LOCK_WORDS, shape).astype(bool))
        confidence = self.text("confidence", lambda t: records.counts_from(t, shape[:-1]))
        seen = self.text("seen", lambda t: records.counts_from(t, shape[:-1]))
        if origins is None:
            origin = Origin.GENERATED if has_rule else Origin.TYPED
            origins = np.full(shape[:-1], origin.value, np.uint8)
        elif is_edited or not self.edits.has_checks:
            blank = values[..., 0] == 0 if kind is Kind.UTILITY else is_uniform(values)
            filled = (origins == Origin.UNTOUCHED) & ~blank & (not has_rule)
            # Which rows were changed isn't known, so none can still claim to be learned.
            origins = np.where(
                filled | is_edited & (origins > Origin.GENERATED), Origin.TYPED, origins
            )
        confidence = confidence if counts is None else counts
        return Rows(values, origins, locks, confidence, None if is_edited else seen)

    def _first(
        self, key: str, decode: Callable[[str], Any], convert: Callable[[Any], T]
    ) -> T | None:
        restored = self._all(key, decode, convert)
        return restored[0] if restored else None

    def _all(self, key: str, decode: Callable[[str], Any], convert: Callable[[Any], T]) -> list[T]:
        restored = []
        for value in self.properties.take(key):
            try:
                restored.append(convert(decode(value)))
            except UNFIT:
                self._notices.append(
                    f"The property {PREFIX}{key} of {self._owner} is damaged or no longer fits, "
                    "and was left out."
                )
        return restored
