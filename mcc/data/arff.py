"""ARFF and KEEL rows: dense or sparse, as Weka reads them.

pandas reads a regular body at once. Whatever it cannot vouch for is read line by line, which
also finds the line of an error.
"""

import csv
import re

import numpy as np
import pandas as pd

from mcc import limits
from mcc.arrays import Floats
from mcc.data import arff_header as syntax
from mcc.data.arff_header import Attribute, Header
from mcc.data.bulk import read_in_bulk
from mcc.data.files import MB
from mcc.data.table import Table, Words, shortened
from mcc.errors import InputError, suggest

_MISSING = ("?", "<null>")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([-+.\deE]+)\s*\}$")
_SPARSE_ENTRY = re.compile(r"([0-9]{1,9})\s+(.+)")
_SPARSE_ENTRIES = re.compile(rf"(?:(?<=\s)(?:{syntax.QUOTED})|[^,])++")


class _BadWord(Exception):
    """Carries the word, and what is wrong with it."""


def read_arff(text: str, where: str) -> Table:
    header = syntax.read_header(text, where)
    body = text[header.body_start :]
    lines = None
    columns = _columns_in_bulk(body, header.attributes)
    if columns is None:
        columns, lines = _columns_by_line(body, header, where)
    named = {each.name: column for each, column in zip(header.attributes, columns, strict=True)}
    for name in header.unused:
        del named[name]
    return Table(pd.DataFrame(named, copy=False), header.target, lines)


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


def _interpreted(words: Words, attribute: Attribute) -> Floats | pd.Categorical:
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
    return syntax.is_quoted(word) or re.fullmatch(r"""[^'"{}]+""", word) is not None


def _columns_in_bulk(body: str, attributes: list[Attribute]) -> list[object] | None:
    is_numeric = [attribute.kind == "numeric" for attribute in attributes]
    found = read_in_bulk(body, is_numeric, _MISSING, comment="%", quoting=csv.QUOTE_NONE)
    if found is None:
        return None
    if not all(all(map(_is_whole, each.spellings)) for each in found if isinstance(each, Words)):
        return None
    try:
        return [
            _interpreted(column, attribute) if isinstance(column, Words) else column
            for column, attribute in zip(found, attributes, strict=True)
        ]
    except _BadWord:
        return None


def _columns_by_line(body: str, header: Header, where: str) -> tuple[list[object], list[int]]:
    attributes = header.attributes
    texts = {
        number: line
        for number, line in enumerate(
            map(syntax.without_comment, body.split("\n")), header.body_line
        )
        if line
    }
    limits.UNPACKED_MB.check(len(texts) * len(attributes) * 8 / MB, where)
    omitted = [_omitted_word(attribute) for attribute in attributes]
    rows = [_words(line, omitted, f"{where}, line {number}") for number, line in texts.items()]
    if not rows:
        raise InputError(f"{where} has no rows after @data. Get a complete copy of it.")
    lines = list(texts)
    columns: list[object] = []
    for attribute, cells in zip(attributes, zip(*rows, strict=True), strict=True):
        words = Words.of(cells)
        try:
            columns.append(_interpreted(words, attribute))
        except _BadWord as error:
            word, problem = error.args
            raise InputError(f"{where}, line {lines[words.first_row(word)]}: {problem}") from None
    return columns, lines


def _omitted_word(attribute: Attribute) -> str:
    """Spell the value that a sparse row leaves out."""
    if attribute.kind == "numeric":
        return "0"
    if not attribute.values:
        return "?"
    escaped = attribute.values[0].replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"


def _words(line: str, omitted: list[str], place: str) -> list[str]:
    if line.endswith("}") and (weight := _WEIGHT.search(line)):
        if not re.fullmatch(r"1(\.0*)?", weight[1]):
            raise InputError(
                f"{place}: the row has the instance weight {weight[1]}, and mcc counts all rows "
                "equally. Remove the weights, or repeat the rows."
            )
        line = line[: weight.start()].rstrip(", \t")
    if line.startswith("{"):
        return _sparse_words(line, omitted, place)
    words = syntax.split_at_commas(line)
    if len(words) != len(omitted):
        spaced = syntax.split_at_any_gap(line)
        if len(spaced) != len(omitted):
            raise InputError(
                f"{place}: the row has {len(words if ',' in line else spaced)} values, but there "
                f"are {len(omitted)} attributes. Complete or remove the row, and quote any value "
                "that holds a comma."
            )
        words = spaced
    for word in words:
        if word.startswith(("'", '"')) and not syntax.is_quoted(word):
            raise InputError(f"{place}: the quotes in {shortened(word)} do not pair. Close them.")
    return words


def _sparse_words(line: str, omitted: list[str], place: str) -> list[str]:
    line = line.rstrip(", \t")
    if not line.endswith("}"):
        raise InputError(f"{place}: the sparse row does not end with }}. Complete or remove it.")
    words, seen = omitted.copy(), set()
    for entry in filter(None, map(str.strip, _SPARSE_ENTRIES.findall(line[1:-1]))):
        match = _SPARSE_ENTRY.fullmatch(entry)
        if not match or (index := int(match[1])) >= len(words) or index in seen:
            raise InputError(
                f"{place}: cannot place '{shortened(entry)}'. Write sparse entries as "
                f"`INDEX VALUE`, with each index from 0 to {len(words) - 1} at most once."
            )
        words[index] = match[2]
        seen.add(index)
    return words
