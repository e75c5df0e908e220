"""XMLBIF, which Weka, JavaBayes and others use. Versions 0.2 and 0.3 are read, and 0.3 written."""

from bneditor.formats.format import Format, Reading
from bneditor.formats.xml_tree import opening_with
from bneditor.formats.xmlbif.reader import read
from bneditor.formats.xmlbif.writer import write

XMLBIF = Format(
    "xmlbif",
    "XMLBIF",
    (".xml", ".xmlbif", ".bifxml", ".xbif"),
    write,
    Reading(opening_with("BIF"), read),
)
