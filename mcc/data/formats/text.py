"""Bytes as text, however an editor or a spreadsheet saved them."""

import io
import unicodedata
from codecs import BOM_UTF8

import chardet

from mcc.common.errors import InputError, notice

_ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1250", "cp1251", "cp1252", "gb18030", "cp932",
]  # fmt: skip


def decode(content: bytes, where: str) -> str:
    """Decode in the encoding that chardet finds, and end every line with a line feed."""
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, prefer_superset=True
    )["encoding"]
    try:
        text = content.decode(encoding if encoding and content[:3] != BOM_UTF8 else "utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{where} holds binary data or damaged text. Save it as UTF-8 text.")
    if encoding and not (text.isascii() or encoding.lower().startswith("utf")):
        notice(f"{where} is not UTF-8, and was read as {encoding}.")
    # DOS programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def normalised(text: str) -> str:
    """Make equal what looks equal: the two ways to write an accent, and no-break spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
