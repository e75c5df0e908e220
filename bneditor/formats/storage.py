"""Reads text from files, and writes files so that no failure or kill can lose them."""

import gzip
import io
import os
import secrets
import shutil
import socket
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from bneditor.errors import FileError
from bneditor.formats.encoding import encoding_of
from bneditor.formats.limits import GZIP_ALLOWANCE, MAX_FILE_BYTES, MAX_GZIP_RATIO

GZIP_MARK = b"\x1f\x8b"
PIECE_BYTES = 2**20
RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)
"""Windows refuses to replace a file that is open, and virus scanners open new files briefly."""
LEFTOVER_SECONDS = 24 * 3600
"""After this long, a temporary file is abandoned whichever computer made it."""


def read_text(path: Path) -> tuple[str, tuple[str, ...]]:
    """Read a file's text, gzipped or not. It comes with a notice if its encoding is a guess."""
    _finish_killed_overwrite(path)
    try:
        with path.open("rb") as file:
            too_large = f"The file is larger than the limit of {MAX_FILE_BYTES >> 20:,} MB."
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise FileError(too_large)
            data = b"".join(_pieces_within(file, MAX_FILE_BYTES, too_large))
    except OSError as error:
        raise FileError(f"“{path}” can't be read: {error.strerror}.") from error
    if data.startswith(GZIP_MARK):
        data = b"".join(unpacked_pieces(io.BytesIO(data), len(data), MAX_FILE_BYTES))
    encoding = encoding_of(io.BytesIO(data))
    try:
        return data.decode(encoding.name).removeprefix("\ufeff"), encoding.notices
    except UnicodeError:
        raise FileError(f"The file isn't text in {encoding.name} throughout.") from None


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace a file's content, or raise `FileError` and leave the file whole.

    The file keeps its symbolic and hard links, owner, permissions and extended attributes.
    """
    target = Path(os.path.realpath(path))
    clear_leftovers(target.parent)
    _finish_killed_overwrite(target)
    temporary = target.parent / f"{_our_prefix()}{os.getpid()}-{secrets.token_hex(4)}.tmp"
    try:
        exists = target.exists()
        # Renaming would get round both of these.
        if exists and not target.is_file():
            raise FileError(f"“{path}” can't be saved: it isn't an ordinary file.")
        if exists and not os.access(target, os.W_OK):
            raise FileError(f"“{path}” can't be saved: it is read-only.")
        with temporary.open("xb") as file:
            may_rename = not exists or _copy_identity(target, temporary)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        _retry(partial(os.replace if may_rename else _overwrite, temporary, target), path)
    except OSError as error:
        raise FileError(f"“{path}” can't be saved: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    _sync_folder(target.parent)


def clear_leftovers(folder: Path) -> None:
    """Delete the temporary files that killed saves have left in a folder."""
    with suppress(OSError):
        for file in folder.glob(".bneditor-*.tmp"):
            with suppress(OSError):
                if _is_abandoned(file):
                    file.unlink()


def _our_prefix() -> str:
    return f".bneditor-{zlib.crc32(os.fsencode(socket.gethostname())):08x}-"


def _is_abandoned(temporary: Path) -> bool:
    from psutil import pid_exists  # It is slow to import, and seldom needed.

    pid = temporary.name.removeprefix(_our_prefix()).partition("-")[0]
    if pid.isdecimal() and len(pid) < 10 and not pid_exists(int(pid)):
        return True
    return time.time() - temporary.stat().st_mtime > LEFTOVER_SECONDS


def _copy_identity(target: Path, temporary: Path) -> bool:
    """Make `temporary` like `target`, and say whether renaming it would then lose nothing."""
    status, ours = target.stat(), temporary.stat()
    owner = status.st_uid, status.st_gid
    if owner != (ours.st_uid, ours.st_gid):
        with suppress(OSError):
            os.chown(temporary, *owner)
    shutil.copystat(target, temporary)
    os.utime(temporary)
    ours = temporary.stat()
    # On macOS, Python can't copy extended attributes.
    return status.st_nlink <= 1 and owner == (ours.st_uid, ours.st_gid) and sys.platform != "darwin"


def _retry(replace: Callable[[], object], path: Path) -> None:
    for seconds in (0, *RETRY_SECONDS):
        time.sleep(seconds)
        with suppress(PermissionError):
            replace()
            return
    raise FileError(
        f"“{path}” can't be saved: another program probably has it open, such as Excel, a virus "
        "scanner or a backup. Close it there and try again, or save under another name."
    )


def _journal_of(target: Path) -> Path:
    """Where a file's new content waits while the file is overwritten."""
    return target.resolve().with_name(f".bneditor-{target.stat().st_ino}.new")


def _overwrite(temporary: Path, target: Path) -> None:
    """Write into the file itself. If that is cut short, the journal lets it be finished."""
    journal = _journal_of(target)
    with target.open("r+b") as file:
        temporary.replace(journal)
        _sync_folder(journal.parent)
        try:
            with journal.open("rb") as new:
                file.truncate()
                _copy_rest(new, file)
        except OSError as error:
            raise FileError(
                f"“{target}” is only partly saved: {error.strerror}. All of it is in “{journal}”, "
                "from where it is completed when it is next opened."
            ) from error
    journal.unlink(missing_ok=True)


def _finish_killed_overwrite(target: Path) -> None:
    """Complete a file that holds only the start of its journal. Any other file stays as it is."""
    with suppress(OSError):
        journal = _journal_of(target)
        # In a shared folder, a stranger's journal must not add to our file.
        if journal.lstat().st_uid not in (target.stat().st_uid, _our_user()):
            return
        with target.open("r+b") as file, journal.open("rb") as new:
            while (piece := file.read(PIECE_BYTES)) and piece == new.read(len(piece)):
                pass
            if not piece:
                _copy_rest(new, file)
        journal.unlink()


def _our_user() -> int:
    return 0 if sys.platform == "win32" else os.getuid()


def _copy_rest(new: BinaryIO, file: BinaryIO) -> None:
    shutil.copyfileobj(new, file, PIECE_BYTES)
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Makes the renaming survive a power cut, on the systems that let a folder be synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def unpacked_pieces(file: BinaryIO, size: int, most: int = sys.maxsize) -> Iterator[bytes]:
    """Unpack a gzipped file of `size` bytes, unless it swells past `most` or beyond all reason."""
    limit = min(max(GZIP_ALLOWANCE, MAX_GZIP_RATIO * size), most)
    too_large = f"The file unpacks to more than {limit >> 20:,} MB, the limit for one of its size."
    try:
        yield from _pieces_within(gzip.GzipFile(fileobj=file), limit, too_large)
    except (OSError, EOFError, zlib.error):
        raise FileError("The file is gzipped, but damaged or cut short.") from None


def _pieces_within(file: io.BufferedIOBase, limit: int, complaint: str) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        limit -= len(piece)
        if limit < 0:
            raise FileError(complaint)
        yield piece
