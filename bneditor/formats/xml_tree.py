"""XML as a tree that knows where each element began. No entity is expanded, nothing is fetched."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from bneditor.errors import FileError
from bneditor.formats.limits import MAX_XML_DEPTH

PIECE_LETTERS = 2**18

# The text is decoded already, and XMLBIF 0.2 spells this line in a way that parsers refuse.
_DECLARATION = re.compile(r"\s*<\?xml\b[^>]*>", re.I)


@dataclass(slots=True)
class Element:
    tag: str
    """In upper case, without any namespace."""
    attributes: dict[str, str]
    at: int
    """The offset of its start in the text."""
    children: "list[Element]" = field(default_factory=list)
    parts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()

    def all(self, *tags: str) -> "list[Element]":
        return [child for child in self.children if child.tag in tags]

    def texts(self, *tags: str) -> list[str]:
        return [child.text for child in self.all(*tags)]


def parse_xml(text: str) -> Element:
    """The root element. Lines must end in a bare line feed."""
    if declaration := _DECLARATION.match(text):
        text = re.sub(r".", " ", declaration[0]) + text[declaration.end() :]
    return _TreeBuilder(text).parse()


class _TreeBuilder:
    def __init__(self, text: str) -> None:
        self._text = text
        self._line, self._line_start = 1, 0
        self._open = [Element("", {}, 0)]
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._open.pop()
        parser.CharacterDataHandler = lambda part: self._open[-1].parts.append(part)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def parse(self) -> Element:
        try:
            for start in range(0, len(self._text), PIECE_LETTERS):
                self._parser.Parse(self._text[start : start + PIECE_LETTERS], False)
            self._parser.Parse("", True)
        except expat.ExpatError as error:
            cause = f"The XML is faulty: {expat.ErrorString(error.code)}."
            raise FileError(cause, error.lineno, error.offset + 1) from None
        except UnicodeEncodeError:
            raise FileError("The XML is faulty: it holds an invalid character.") from None
        return self._open[0].children[0]

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_XML_DEPTH:
            raise self._error(f"Elements are nested more than {MAX_XML_DEPTH} deep, the limit.")
        while self._line < self._parser.CurrentLineNumber:
            self._line += 1
            self._line_start = self._text.find("\n", self._line_start) + 1
        element = Element(
            tag.rpartition(":")[2].upper(),
            {key.upper(): value for key, value in attributes.items()},
            self._line_start + self._parser.CurrentColumnNumber,
        )
        self._open[-1].children.append(element)
        self._open.append(element)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(f"The file uses the XML entity “{name}”. Entities are never expanded.")

    def _error(self, cause: str) -> FileError:
        return FileError(
            cause, self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1
        )
