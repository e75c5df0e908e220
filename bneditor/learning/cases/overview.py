"""Every column of a table at a glance."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from frozendict import frozendict

from bneditor.analysis.results import Column, Reportable, Result, Row, Table, Unit
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import MISSING
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices
from bneditor.learning.cases.column_spec import ColumnProfile, ColumnSpec, Use
from bneditor.learning.cases.oddities import holds_dates, spike_notice, spikes_in
from bneditor.learning.cases.table_match import Matching, match
from bneditor.model.network import Network
from bneditor.text import counted

MOST_BARS = 12
_BLOCKS = " ▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    """What its values are: "numbers", "dates", "text" or "empty"."""
    taken_as: str
    distinct: int
    missing: float
    """The share of the rows."""
    histogram: tuple[int, ...]
    """Rows in equal steps from the least number to the greatest, or of its first states."""
    spikes: tuple[float, ...]
    """Numbers that may be codes for a gap."""
    unknown: int
    """How many cells fit no state of its node."""

    @classmethod
    def of(cls, spec: ColumnSpec, profile: ColumnProfile) -> "ColumnSummary":
        gaps = profile.gaps if spec.lookup is None else spec.lookup == MISSING
        tally = np.where(gaps, 0, profile.tally)
        numbers, rows = spread = profile.spread
        distinct, bars = np.count_nonzero(tally), -np.sort(-tally[tally > 0])[:MOST_BARS]
        kind = "dates" if holds_dates(profile) else "text" if distinct else "empty"
        if spec.use is Use.STATES:
            bars = spec.coded.tally()[:MOST_BARS]
        if is_numeric := rows.sum() > tally.sum() / 2:
            kind = "numbers"
            distinct = len(numbers) + np.count_nonzero(tally[np.isnan(profile.numbers)])
            bars = rows
            if len(rows) > MOST_BARS:
                bars = np.histogram(numbers, MOST_BARS, weights=rows)[0]
        is_used = is_numeric and spec.use not in (Use.LEFT_OUT, Use.COUNTS)
        return cls(
            spec.column.name,
            kind,
            spec.summary,
            int(distinct),
            float(1 - tally.sum() / max(len(spec.column.codes), 1)),
            tuple(map(int, bars)),
            spikes_in(spread) if is_used else (),
            len(spec.unknown_rows),
        )

    @property
    def remark(self) -> str:
        """What needs a look, if anything does."""
        if self.unknown:
            return f"{counted(self.unknown, 'unknown cell')}."
        if self.kind == "dates" and self.taken_as != Use.LEFT_OUT.value:
            return "Each date is a state, so a later date will be unknown."
        return spike_notice(self.spikes) if self.spikes else ""


@dataclass(frozen=True)
class Overview(Reportable):
    rows: int
    columns: dict[str, ColumnSummary]
    notices: tuple[str, ...]

    def result(self) -> Result:
        titles = map(Column, ("Column", "Kind", "Taken as", "Distinct"))
        headings = [*titles, Column("Missing", Unit.PERCENT), Column("Shape"), Column("Remark")]
        rows = [
            Row([c.name, c.kind, c.taken_as, c.distinct, c.missing, _blocks(c.histogram), c.remark])
            for c in self.columns.values()
        ]
        size = f"{counted(self.rows, 'row')} and {counted(len(rows), 'column')}."
        return Result("Columns", size, [Table("Columns", headings, rows)])


def describe_columns(
    cases: CaseSource, network: Network | None = None, *, job: Job | None = None, **choices: Any
) -> Overview:
    """Summarise each column as it is read with these `choices`, into the nodes of `network`."""
    table = read_cases(cases, job=job)
    matching = match(table, network or Network(), Choices.of(**choices), job or Job())
    columns = {each.name: each for each in summaries(matching)}
    return Overview(len(matching.table), columns, matching.notices)


def summaries(
    matching: Matching, known: Mapping[ColumnSpec, ColumnSummary] = frozendict()
) -> list[ColumnSummary]:
    """Summarise the columns, but for those whose specs are `known`."""
    pairs = zip(matching.meanings, matching.surveys, strict=True)
    return [known.get(spec) or ColumnSummary.of(spec, profile) for spec, profile in pairs]


def _blocks(heights: tuple[int, ...]) -> str:
    return "".join(_BLOCKS[-(-8 * height // max(*heights, 1))] for height in heights)
