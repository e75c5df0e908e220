"""What a module must offer to be a file format."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bneditor.formats.draft import Draft
from bneditor.model.network import Network


class Written(NamedTuple):
    text: str
    notices: tuple[str, ...] = ()
    """What the user should know about this file, such as what it leaves out."""


class Reading(NamedTuple):
    opening: re.Pattern[str]
    """Matches from the start of any text in this format, and of none in another."""
    read: Callable[[str], Draft]


@dataclass(frozen=True)
class Format:
    key: str
    """What `save` and `bneditor convert` know it by."""
    name: str
    extensions: tuple[str, ...]
    """In lower case, with the dot."""
    write: Callable[[Network], Written]
    reading: Reading | None = None
