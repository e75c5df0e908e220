"""Opening the file that a command is given."""

from os import PathLike

from bneditor.cli.printing import complain
from bneditor.errors import FileError
from bneditor.formats.files import load
from bneditor.model.network import Network


def open_network(path: str | PathLike[str]) -> Network:
    """Notices go to stderr, so that stdout holds the result alone."""
    try:
        network = load(path)
    except FileError as error:
        if isinstance(error.__cause__, OSError):
            raise  # It names the file already.
        raise FileError(f"{path}: {error}") from None
    for notice in network.source.notices:
        complain(notice)
    return network
