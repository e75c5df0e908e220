"""BIF, the Bayesian interchange format. It is also bneditor's own."""

import re

from bneditor.formats.bif.reader import read
from bneditor.formats.bif.writer import write
from bneditor.formats.format import Format, Reading

_OPENING = r"(?:\s+|//[^\n]*|/\*.*?\*/)*+(?:network|variable|probability)\b"

BIF = Format("bif", "BIF", (".bif",), write, Reading(re.compile(_OPENING, re.S | re.I), read))
