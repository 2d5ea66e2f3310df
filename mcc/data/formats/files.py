"""Reading and unpacking a file within the size limits, and refusing what is not a table."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcc.common import limits
from mcc.common.errors import InputError, suggest
from mcc.data.formats.text import decode, normalised

MB = 2**20
_KEPT_UNMEASURED = 128 * MB
_PACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text document",
    b"SQLite format 3": "an SQLite database",
    b"\x93NUMPY": "a single NumPy array",
}


def read_bytes(path: Path, where: str) -> bytes:
    try:
        limits.FILE_MB.check(path.stat().st_size / MB, where)
        if path.is_dir():
            raise InputError(f"{where} is a folder. Name one of the files in it.")
        with path.open("rb") as stream:
            # A pipe has no size to check beforehand.
            return stream.read() if path.is_file() else _read_within(limits.FILE_MB, stream, where)
    except FileNotFoundError:
        raise InputError(f"{where} does not exist. {_nearest_file(path)}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {where}: {error.strerror}. Check its path and permissions."
        ) from None


def _nearest_file(path: Path) -> str:
    hint = suggest(path.name, sorted(each.name for each in path.parent.glob("*")))
    return hint if hint.endswith("?") else "Check the path."


def _read_within(limit: limits.Limit, stream: Any, where: str) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(4 * MB):
        size += len(piece)
        limit.check(size / MB, where)
        pieces.append(piece)
    return b"".join(pieces)


def unpacked(content: bytes, where: str) -> bytes:
    """Undo gzip, bzip2 or xz, known by their first bytes and not by the file's name."""
    for signature, open_packed in _PACKERS.items():
        if re.match(signature, content):
            with refusing_damage(where):
                return _unpack_within_limit(open_packed(io.BytesIO(content)), where)
    return content


def _unpack_within_limit(stream: Any, where: str) -> bytes:
    """Large content is measured before it is kept, so that too much is refused in little memory."""
    pieces, size = [], 0
    while piece := stream.read(4 * MB):
        size += len(piece)
        limits.UNPACKED_MB.check(size / MB, where)
        if size <= _KEPT_UNMEASURED:
            pieces.append(piece)
    if size <= _KEPT_UNMEASURED:
        return b"".join(pieces)
    stream.seek(0)
    return stream.read()


@contextmanager
def refusing_damage(where: str) -> Iterator[None]:
    """Guard a block that unpacks a file. The libraries for that share no type of error."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{where} is damaged or cut short ({error}). Get a fresh copy of it."
        ) from None


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def table_text(content: bytes, where: str, encoding: str | None = None) -> str:
    """Decode a file that should hold a table, and say what it is if it plainly does not."""
    for signature, kind in _OTHER_FORMATS.items():
        if content.startswith(signature):
            raise InputError(f"{where} is {kind}. Save it as CSV, ARFF, .xlsx, Parquet or .npz.")
    text = normalised(decode(content, where, encoding))
    if not text or text.isspace():
        raise InputError(f"{where} is empty. Save or download it again.")
    start = text[:2000].lstrip().lower()
    if start.startswith("version https://git-lfs"):
        raise InputError(f"{where} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    if re.match(r"<(!doctype|!--|\?xml|(html|head|body|table|meta)[\s>])", start):
        raise InputError(
            f"{where} is an HTML or XML page, not a table. Download the raw file instead."
        )
    if re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[', start):
        raise InputError(f"{where} is JSON, not a table. Save it as CSV, ARFF or .xlsx.")
    return text
