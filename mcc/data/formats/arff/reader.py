"""ARFF and KEEL files, as Weka reads them.

pandas reads a regular body at once. Whatever it cannot vouch for is read line by line, which
also finds the line of an error.
"""

import csv
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.common.errors import InputError, suggest
from mcc.common.prose import shortened
from mcc.data.formats.arff import header as syntax
from mcc.data.formats.arff.header import Attribute, Header
from mcc.data.formats.arff.rows import read_rows
from mcc.data.formats.bulk import read_in_bulk
from mcc.data.formats.table import ParsedFile, RawColumn

_MISSING = ("?", "<null>")
_UNMASK = {1: ",", 2: "%", 3: "\\\\", 4: "\\'"}


class _BadWord(Exception):
    """A value does not fit its attribute. Carries the value as written, and the message."""


def read_arff(text: str, where: str, as_text: Collection[str] = ()) -> ParsedFile:
    header = syntax.read_header(text, where)
    for place, each in enumerate(header.attributes if as_text else ()):
        if each.kind == "numeric" and each.name in as_text:
            header.attributes[place] = Attribute(each.name, "text")
    lines = None
    columns = _columns_in_bulk(text, header.body_start, header.attributes)
    if columns is None and (masked := _masked(text[header.body_start :])):
        columns = _columns_in_bulk(masked, 0, header.attributes, _UNMASK)
    if columns is None:
        columns, lines = _columns_by_line(text[header.body_start :], header, where)
    pairs = zip(header.attributes, columns, strict=True)
    named = {each.name: column for each, column in pairs if each.name not in header.unused}
    stated = syntax.stated_target(text[: header.body_start], list(named))
    return ParsedFile(
        pd.DataFrame(named, copy=False), header.target, lines, stated, declares_values=True
    )


def _number(word: str, attribute: Attribute) -> float:
    if word in _MISSING:
        return np.nan
    try:
        return float(syntax.unquoted(word).replace("_", "?"))
    except ValueError:
        raise _BadWord(
            word,
            f"'{shortened(word)}' is not a number, but '{attribute.name}' is numeric. "
            "Write a missing value as ?.",
        ) from None


def _interpreted(words: RawColumn, attribute: Attribute) -> Floats | pd.Categorical:
    if attribute.kind == "numeric":
        return words.as_numbers([_number(word, attribute) for word in words.spellings])
    values = [None if word in _MISSING else syntax.unquoted(word) for word in words.spellings]
    if attribute.kind == "text":
        return words.as_nominal(values)
    allowed = {None, *attribute.values}
    for word, value in zip(words.spellings, values, strict=True):
        if value not in allowed:
            raise _BadWord(
                word,
                f"'{shortened(str(value))}' is not a declared value of '{attribute.name}'. Add it "
                f"to the @attribute line, or correct it. {suggest(value, attribute.values)}",
            )
    return words.as_nominal(values, attribute.values)


def _is_whole(word: str) -> bool:
    """Say whether pandas, which is not told of quotes, has cut out exactly one value."""
    return syntax.is_quoted(word) or re.fullmatch(r"""[^'"{},%]+""", word) is not None


def _masked(body: str) -> str | None:
    """Hide the commas and percent signs that stand inside quotes, if there is a sure way to."""
    quote = "'" if "'" in body else '"'
    if quote not in body or any(chr(code) in body for code in _UNMASK):
        return None
    parts = body.replace("\\\\", "\3").replace("\\'", "\4").split(quote)
    quoted = quote.join(parts[1::2])
    if "\n" in quoted or len(parts) < 3:
        return None
    parts[1::2] = quoted.replace(",", "\1").replace("%", "\2").split(quote)
    return quote.join(parts)


def _columns_in_bulk(
    text: str, start: int, attributes: list[Attribute], unmask: dict[int, str] | None = None
) -> list[object] | None:
    is_numeric = [attribute.kind == "numeric" for attribute in attributes]
    found = read_in_bulk(text, start, is_numeric, _MISSING, comment="%", quoting=csv.QUOTE_NONE)
    if found is None:
        return None
    columns: list[object] = list(found)
    for position, column in enumerate(found):
        if isinstance(column, RawColumn):
            words = RawColumn(
                column.codes, [word.translate(unmask or {}) for word in column.spellings]
            )
            if not all(map(_is_whole, words.spellings)):
                return None
            try:
                columns[position] = _interpreted(words, attributes[position])
            except _BadWord:
                return None
    return columns


def _columns_by_line(body: str, header: Header, where: str) -> tuple[list[object], list[int]]:
    found, lines = read_rows(body, header, where)
    columns: list[object] = []
    for attribute, words in zip(header.attributes, found, strict=True):
        try:
            columns.append(_interpreted(words, attribute))
        except _BadWord as error:
            word, problem = error.args
            raise InputError(f"{where}, line {lines[words.first_row(word)]}: {problem}") from None
    return columns, lines
