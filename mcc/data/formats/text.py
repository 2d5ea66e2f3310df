"""Bytes as text, however an editor or a spreadsheet saved them."""

import unicodedata
from codecs import BOM_UTF8

import chardet

from mcc.common.errors import InputError, notice

_ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1250", "cp1251", "cp1252", "gb18030", "cp932",
]  # fmt: skip


def decode(content: bytes, where: str, given: str | None = None) -> str:
    """Decode in the given encoding, or that which chardet finds. Lines end with a line feed."""
    encoding = given or chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, prefer_superset=True
    )["encoding"]  # fmt: skip
    try:
        text = content.decode(encoding if encoding and content[:3] != BOM_UTF8 else "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding '{given}'. Name one such as utf-8, cp1252 or shift_jis."
        ) from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        problem = f"is not {given} text" if given else "holds binary data or damaged text"
        raise InputError(f"{where} {problem}. Save it as UTF-8 text, or name its `encoding`.")
    if encoding and not (given or text.isascii() or encoding.lower().startswith("utf")):
        notice(
            f"{where} is not UTF-8, and was read as {encoding}. If its letters look wrong, give "
            "its `encoding`."
        )
    # DOS programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\r" not in text:
        return text
    text = text.replace("\r\r\n", "\n\n").replace("\r\n", "\n")
    # Where lines end in line feeds, a few bare carriage returns are part of some cell's text.
    return text.replace("\r", " " if 10 * text.count("\r") < text.count("\n") else "\n")


def normalised(text: str) -> str:
    """Make equal what looks equal: the two ways to write an accent, and no-break spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
