"""XDSL, the format of GeNIe and SMILE."""

from functools import partial

from bneditor.formats.format import Format, Reading
from bneditor.formats.xdsl.reader import read
from bneditor.formats.xdsl.writer import write
from bneditor.formats.xml_tree import opening_with

# Other readers of XDSL drop GeNIe's noisy-MAX and deterministic nodes without a word.
XDSL = Format("xdsl", "GeNIe", (".xdsl",), write, Reading(opening_with("smile"), read))
XDSL_WITH_RULES = Format(
    "xdsl-rules", "GeNIe with rules", (".xdsl",), partial(write, with_rules=True)
)
