"""Opening and saving networks, in whichever format."""

import gzip
from os import PathLike
from pathlib import Path

from bneditor.errors import FileError
from bneditor.formats.bif import BIF
from bneditor.formats.building import build
from bneditor.formats.format import Format
from bneditor.formats.limits import GZIP_ALLOWANCE, MAX_FILE_BYTES, MAX_GZIP_RATIO
from bneditor.formats.storage import read_text, write_atomically
from bneditor.formats.xmlbif import XMLBIF
from bneditor.model.network import Network

FORMATS = (BIF, XMLBIF)


def load(path: str | PathLike[str]) -> Network:
    """Open a file, gzipped or not. Its content decides the format. Raises `FileError`."""
    return loads(read_text(Path(path)))


def loads(text: str) -> Network:
    """Read a network from text in any of the formats. Raises `FileError`."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for known in FORMATS:
        if known.opening.match(text):
            return build(known.read(text), known.name)
    if not text.strip():
        raise FileError("The file is empty.")
    names = " or ".join(known.name for known in FORMATS)
    raise FileError(f"This isn't a network in {names}. It begins “{_beginning(text)}”.", 1, 1)


def save(network: Network, path: str | PathLike[str]) -> tuple[str, ...]:
    """Save in the format that the extension names, gzipped if `.gz` follows it.

    Returns notices for the user. Raises `FileError`, and then leaves any old file whole.
    """
    path = Path(path)
    packed = path.suffix.lower() == ".gz"
    chosen = _format_for(path.with_suffix("") if packed else path)
    assert chosen.write is not None
    text, notices = chosen.write(network)
    data = text.encode()
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"The file would be past the limit of {MAX_FILE_BYTES >> 20:,} MB.")
    write_atomically(path, _packed(data) if packed else data)
    return notices


def dumps(network: Network) -> str:
    """The text of the BIF file that `save` would write."""
    assert BIF.write is not None
    return BIF.write(network).text


def _format_for(path: Path) -> Format:
    writable = {ending: known for known in FORMATS if known.write for ending in known.extensions}
    if path.suffix.lower() not in writable:
        endings = " or ".join(writable)
        raise FileError(f"“{path.name}” names no format that can be saved. End it in {endings}.")
    return writable[path.suffix.lower()]


def _packed(data: bytes) -> bytes:
    packed = gzip.compress(data, compresslevel=6, mtime=0)
    if len(data) > max(GZIP_ALLOWANCE, MAX_GZIP_RATIO * len(packed)):
        raise FileError("Gzipped, this network would unpack past the limit. Save it without .gz.")
    return packed


def _beginning(text: str) -> str:
    line = text.lstrip()[:30].splitlines()[0]
    return "".join(letter if letter.isprintable() else "�" for letter in line)
