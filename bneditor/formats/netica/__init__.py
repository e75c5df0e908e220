"""DNET, the text format of Netica."""

import re

from bneditor.formats.format import Format, Reading
from bneditor.formats.netica.reader import read
from bneditor.formats.netica.writer import write

_OPENING = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+bnet\b", re.S)

NETICA = Format("dne", "Netica", (".dne", ".dnet"), write, Reading(_OPENING, read))
