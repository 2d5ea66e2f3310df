"""The rows of an ARFF file, dense or sparse, read one line at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd

from mcc.common import limits
from mcc.common.errors import InputError
from mcc.common.prose import shortened
from mcc.data.formats.arff import header as syntax
from mcc.data.formats.arff.header import Attribute, Header
from mcc.data.formats.files import MB
from mcc.data.formats.table import RawColumn

_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([-+.\deE]+)\s*\}$")
_SPARSE_ENTRY = rf"""\s*+([0-9]{{1,9}})\s++({syntax.QUOTED}|[^,\s'"]++)\s*+(?:,|$)"""
_SPARSE_ENTRIES = re.compile(_SPARSE_ENTRY)
_SPARSE_START = re.compile(rf"(?:{_SPARSE_ENTRY})*+\s*")


def read_rows(body: str, header: Header, where: str) -> tuple[Iterator[RawColumn], list[int]]:
    """Return each attribute's words, quotes and all, and each row's line."""
    numbered = enumerate(map(syntax.without_comment, body.split("\n")), header.body_line)
    lines = {number: line for number, line in numbered if line}
    if not lines:
        raise InputError(f"{where} has no rows after @data. Get a complete copy of it.")
    width = len(header.attributes)
    limits.UNPACKED_MB.check(len(lines) * width * 8 / MB, where)
    code_of: dict[str, int] = defaultdict(count().__next__)
    codes = np.empty((len(lines), width), dtype=np.int32)
    codes[:] = [code_of[_omitted_word(attribute)] for attribute in header.attributes]
    for row, (number, written) in zip(codes, lines.items(), strict=True):
        place = f"{where}, line {number}"
        line = _without_weight(written, place)
        if line.startswith("{"):
            entries = _sparse_entries(line, width, place)
            row[list(entries)] = [code_of[word] for word in entries.values()]
        else:
            row[:] = [code_of[word] for word in _dense_words(line, width, place)]
    spellings = np.array(list(code_of), dtype=object)
    factorized = map(pd.factorize, codes.T)
    return (RawColumn(column, spellings[used].tolist()) for column, used in factorized), list(lines)


def _omitted_word(attribute: Attribute) -> str:
    """Spell the value that a sparse row leaves out."""
    if attribute.kind == "numeric":
        return "0"
    return syntax.quoted(attribute.values[0]) if attribute.values else "?"


def _without_weight(line: str, place: str) -> str:
    if not line.endswith("}") or not (weight := _WEIGHT.search(line, max(0, line.rfind("{")))):
        return line
    if not re.fullmatch(r"1(\.0*)?", weight[1]):
        raise InputError(
            f"{place}: the row has the instance weight {weight[1]}, and mcc counts all rows "
            "equally. Remove the weights, or repeat the rows."
        )
    return line[: weight.start()].rstrip(", \t")


def _dense_words(line: str, width: int, place: str) -> list[str]:
    words = syntax.split_at_commas(line)
    if len(words) != width:
        spaced = syntax.split_at_any_gap(line)
        if len(spaced) != width:
            raise InputError(
                f"{place}: the row has {len(words if ',' in line else spaced)} values, but there "
                f"are {width} attributes. Complete or remove the row, and quote any value that "
                "holds a comma."
            )
        words = spaced
    if "" in words:
        raise InputError(
            f"{place}: value {words.index('') + 1} is empty. Write a missing one as ?."
        )
    for word in words if "'" in line or '"' in line else ():
        if word.startswith(("'", '"')) and not syntax.is_quoted(word):
            raise InputError(f"{place}: the quotes in {shortened(word)} do not pair. Close them.")
    return words


def _sparse_entries(line: str, width: int, place: str) -> dict[int, str]:
    line = line.rstrip(", \t")
    if not line.endswith("}"):
        raise InputError(f"{place}: the sparse row does not end with }}. Complete or remove it.")
    inside = line[1:-1]
    if rest := _SPARSE_START.sub("", inside, count=1):
        raise InputError(
            f"{place}: cannot read '{shortened(rest)}'. Write sparse entries as `INDEX VALUE`, "
            "with commas between."
        )
    pairs = _SPARSE_ENTRIES.findall(inside)
    entries = {int(index): word for index, word in pairs}
    if len(entries) < len(pairs) or max(entries, default=0) >= width:
        raise InputError(
            f"{place}: an index is repeated or too large. Use each of 0 to {width - 1} once."
        )
    return entries
