"""Opening and saving networks, in whichever format."""

import gzip
import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from bneditor.errors import FileError, ModelError, TooLarge
from bneditor.formats.agena import AGENA
from bneditor.formats.bif import BIF
from bneditor.formats.causal_graphs import DAGITTY, MODEL_STRING
from bneditor.formats.dot import DOT
from bneditor.formats.draft import Draft
from bneditor.formats.format import Format, Written
from bneditor.formats.hugin import HUGIN, HUGIN_WITH_CLASSES, HUGIN_WITH_RULES
from bneditor.formats.hugin.classes import with_classes_beside
from bneditor.formats.limits import GZIP_ALLOWANCE, MAX_FILE_BYTES, MAX_GZIP_RATIO
from bneditor.formats.netica import NETICA
from bneditor.formats.network_builder import build
from bneditor.formats.outside_edits import with_checks
from bneditor.formats.storage import read_text, write_atomically
from bneditor.formats.uai import UAI
from bneditor.formats.unreadable import advice_for
from bneditor.formats.xdsl import XDSL, XDSL_WITH_RULES
from bneditor.formats.xmlbif import XMLBIF
from bneditor.model.network import Network

FORMATS = (
    BIF,
    XDSL,
    XDSL_WITH_RULES,
    HUGIN,
    HUGIN_WITH_RULES,
    HUGIN_WITH_CLASSES,
    NETICA,
    AGENA,
    XMLBIF,
    UAI,
    DAGITTY,
    MODEL_STRING,
    DOT,
)
"""Of those that share an extension, the first is the default."""


class Export(NamedTuple):
    """A file that is ready to be written."""

    data: bytes
    notices: tuple[str, ...]


def load(path: str | PathLike[str], *, accept_changes: bool = False) -> Network:
    """Open a file, gzipped or not. Its content decides the format. Raises `FileError`.

    That is `NeedsConsent` if the file opens only with changes, unless they are accepted.
    """
    path, text = Path(path), ""
    try:
        text, notices = read_text(path)
        chosen = _format_of(text)
    except FileError as error:
        if isinstance(error.__cause__, OSError) or not (advice := advice_for(path, text)):
            raise
        raise FileError(advice) from None
    if chosen is HUGIN:
        text = with_classes_beside(text, path)
    return _read(text, chosen, accept_changes, notices)


def loads(text: str, *, accept_changes: bool = False) -> Network:
    """Read a network from the text of a file. Arguments and errors are as for `load`."""
    return _read(text, _format_of(text), accept_changes)


def save(
    network: Network,
    path: str | PathLike[str],
    format: str | None = None,
    notify: Callable[[str], object] | None = None,
) -> tuple[str, ...]:
    """Save in `format`, or the one that the extension names, gzipped if `.gz` ends the name.

    Returns notices for the user. `notify` gets them before anything is written, and without it
    Python warns of what another format loses. Raises `FileError`, and leaves any old file whole.
    """
    path = Path(path)
    data, notices = prepare_export(network, path, format)
    for notice in notices:
        if notify is not None:
            notify(notice)
        elif format_for(path, format) is not BIF:
            warnings.warn(notice, stacklevel=2)
    write_atomically(path, data)
    return notices


def losses(
    network: Network, path: str | PathLike[str], format: str | None = None
) -> tuple[str, ...]:
    """Return the notices that `save` would give. Nothing is written."""
    return prepare_export(network, Path(path), format).notices


def dumps(network: Network, format: str = BIF.key) -> str:
    """Return the text of the file that `save` would write."""
    return _written(network, format_for(Path(), format)).text


def prepare_export(network: Network, path: Path, format: str | None = None) -> Export:
    text, notices = _written(network, format_for(path, format))
    data = text.encode()
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"The file would be past the limit of {MAX_FILE_BYTES >> 20:,} MB.")
    return Export(_packed(data) if path.suffix.lower() == ".gz" else data, notices)


def format_for(path: Path, key: str | None = None) -> Format:
    ending = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()
    for known in FORMATS:
        if known.key == key or (key is None and ending in known.extensions):
            return known
    if key is not None:
        keys = ", ".join(known.key for known in FORMATS)
        raise FileError(f"There is no format “{key}”. There are {keys}.")
    endings = ", ".join(dict.fromkeys(known.extensions[0] for known in FORMATS))
    raise FileError(f"“{path.name}” names no format that can be saved. End it in {endings}.")


def _written(network: Network, chosen: Format) -> Written:
    try:
        text, notices = chosen.write(network)
    except (ModelError, TooLarge) as error:
        raise FileError(str(error)) from None
    return Written(with_checks(text, _draft_of), notices)


def _draft_of(text: str) -> Draft:
    reading = _format_of(text).reading
    assert reading is not None
    return reading.read(text)


def _format_of(text: str) -> Format:
    opening = _with_line_feeds(text)
    for known in FORMATS:
        if known.reading and known.reading.opening.match(opening):
            return known
    if not text.strip():
        raise FileError("The file is empty.")
    names = ", ".join(known.name for known in FORMATS if known.reading)
    cause = f"This isn't a network in a known format ({names}). It begins “{_beginning(text)}”."
    raise FileError(cause, 1, 1)


def _read(
    text: str, chosen: Format, accept_changes: bool, notices: tuple[str, ...] = ()
) -> Network:
    assert chosen.reading is not None
    draft = chosen.reading.read(_with_line_feeds(text))
    draft.notices += notices
    # Built first, so that nobody consents to a file that then fails.
    network = build(draft, chosen.name)
    if not accept_changes:
        draft.require_no_changes()
    return network


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _packed(data: bytes) -> bytes:
    packed = gzip.compress(data, compresslevel=6, mtime=0)
    if len(data) > max(GZIP_ALLOWANCE, MAX_GZIP_RATIO * len(packed)):
        raise FileError("Gzipped, this network would unpack past the limit. Save it without .gz.")
    return packed


def _beginning(text: str) -> str:
    line = text.lstrip()[:30].splitlines()[0]
    return "".join(letter if letter.isprintable() else "�" for letter in line)
