"""What a careful reader would point out in a column: dates, and numbers that may mean missing."""

import re
from itertools import takewhile

import numpy as np

from bneditor.arrays import Floats
from bneditor.learning.cases.column_spec import ColumnProfile
from bneditor.learning.cases.discretise import Spread
from bneditor.text import listed, shortest_text

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE = re.compile(
    r"""(?ix) ( \d{4} ([-/.]) \d\d? \2 \d\d? | \d\d? ([-/.]) \d\d? \3 (\d\d){1,2}
    | (\d\d?[-\ ]?)? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) [a-z]*\.? [-\ ]?
      (\d\d?,?\ )? (\d\d){1,2} ) ([T\ ]\d\d?:\d\d.*)?"""
)
_CODE = re.compile(r"-?(9+[6-9]?|7{2,}|8{2,})(\.9+)?|-[1-9]|0")
"""The numbers that surveys and instruments write for a gap."""
_SAMPLE, _NEIGHBOURS, _MOST_CODES = 50, 10, 3


def holds_dates(profile: ColumnProfile) -> bool:
    """Whether nearly all of a sample of its values are written as dates."""
    if profile.column.numbers is not None:
        return False
    indices = np.flatnonzero(~profile.gaps & ~profile.doubtful)[:_SAMPLE]
    texts = profile.column.texts.take(indices).to_pylist()
    return sum(bool(_DATE.fullmatch(text)) for text in texts) > 0.9 * len(texts)


def spikes_in(spread: Spread) -> tuple[float, ...]:
    """Find usual codes for a gap that lie apart from the other numbers, or heap up at an end."""
    numbers, rows = spread
    return (*_outer_spikes(numbers, rows), *_outer_spikes(numbers[::-1], rows[::-1])[::-1])


def spike_notice(spikes: tuple[float, ...]) -> str:
    stand = "stands" if len(spikes) == 1 else "stand"
    return f"{listed(map(shortest_text, spikes))} {stand} out, and may mean missing."


def _outer_spikes(numbers: Floats, rows: Floats) -> tuple[float, ...]:
    outer = numbers[: min(_MOST_CODES, max(len(numbers) - 2, 0))].tolist()
    codes = list(takewhile(lambda number: _CODE.fullmatch(shortest_text(number)), outer))
    for count in range(1, len(codes) + 1):
        code, rest = codes[count - 1], numbers[count:]
        gap, step = abs(rest[0] - code), np.median(np.abs(np.diff(rest[:_NEIGHBOURS])))
        own, usual = rows[count - 1], np.median(rows[count : count + _NEIGHBOURS])
        is_far = gap > abs(rest[-1] - rest[0]) / 2 and gap > 2 * step
        is_apart = gap > 3 * step and own >= 3 * usual
        # Many true measurements heap at 0, and small counts do at any number.
        is_heaped = (
            code != 0 and len(rest) > _NEIGHBOURS and own >= 10 * rows[count : count + 3].max()
        )
        if is_far or is_apart or is_heaped:
            return tuple(codes[:count])
    return ()
