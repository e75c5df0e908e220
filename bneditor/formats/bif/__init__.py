"""BIF, the Bayesian interchange format. It is also bneditor's own."""

import re

from bneditor.formats.bif.reader import read
from bneditor.formats.bif.writer import write
from bneditor.formats.format import Format

BIF = Format(
    "BIF",
    (".bif",),
    re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+(?:network|variable|probability)\b", re.S | re.I),
    read,
    write,
)
