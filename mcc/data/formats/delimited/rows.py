"""Delimited text as rows of cells, with its separator found from the text itself."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mcc.common.errors import InputError
from mcc.data.formats.numerals import is_number

SPACES, WIDE_GAPS = " ", "  "
# In order of preference: a comma is often also a decimal mark, or part of a text.
_SEPARATORS = ("\t", ";", "|", ",")
_ALIGNED_CELL = {
    SPACES: re.compile(r'"((?:[^"]|"")*+)"(?!\S)|([^ \t]+)'),
    WIDE_GAPS: re.compile(r'"((?:[^"]|"")*+)"(?!\S)|([^ \t]++(?: [^ \t]++)*+)'),
}
_DECLARATION = re.compile(r'\s*"?sep=(\\t|[^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 600, 200_000


class Row(NamedTuple):
    """A row of a table as text, before any cell is given a type."""

    line: int
    """Counted from 1, over every line of the file."""
    cells: list[str]


def lines_of(text: str) -> Iterator[str]:
    """Yield lines with their ends, without copying a large text."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def split_rows(text: str, separator: str, where: str, keeps_empty: bool = False) -> Iterator[Row]:
    """Yield the rows that hold anything, with each cell unquoted and trimmed.

    With `keeps_empty`, a line of empty cells is a row too, though a blank line never is.
    """
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration.group().count("\n") + text[declaration.end() :]
    split = _aligned_rows if separator in _ALIGNED_CELL else _separated_rows
    for line, cells in split(text, separator, where):
        if any(cells := [cell.strip() for cell in cells]) or (keeps_empty and cells):
            yield Row(line, cells)


def _aligned_rows(text: str, separator: str, where: str) -> Iterator[Row]:
    for number, line in enumerate(lines_of(text), start=1):
        found = _ALIGNED_CELL[separator].findall(line.strip())
        yield Row(number, [bare or quoted.replace('""', '"') for quoted, bare in found])


def _separated_rows(text: str, separator: str, where: str) -> Iterator[Row]:
    taken: list[str] = []

    def recorded_lines() -> Iterator[str]:
        for line in lines_of(text):
            taken.append(line)
            yield line

    reader = csv.reader(recorded_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            yield Row(number, next(reader))
        except StopIteration:
            return
        except csv.Error:
            yield Row(number, _leniently(taken, separator, f"{where}, line {number}"))


def _leniently(lines: list[str], separator: str, place: str) -> list[str]:
    """Read a row with text after a closing quote, unless a quote has swallowed other rows."""
    if len(lines) == 1 and lines[0].replace('\\"', "").count('"') % 2 == 0:
        escape = "\\" if '\\"' in lines[0] else None
        with suppress(csv.Error, ValueError):
            return next(
                csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)
            )
    raise InputError(
        f"{place}: a quote opens here and is not closed, or a cell is far too long. "
        'Close the quote, and write a quote inside a cell as "".'
    )


def rows_to_sample(text: str) -> int:
    """Say how many rows to judge a file by: fewer where they are very long."""
    if len(text) <= _SAMPLE_CHARACTERS:
        return _SAMPLE_ROWS
    return min(_SAMPLE_ROWS, max(20, text.count("\n", 0, _SAMPLE_CHARACTERS)))


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = []
    with suppress(InputError):
        for row in islice(split_rows(text, separator, ""), rows_to_sample(text)):
            rows.append(row.cells)
    return [cells for cells in rows if not cells[0].startswith("#")] or rows


def _agreement(rows: list[list[str]]) -> int:
    """Count the rows that have the commonest number of cells, other than one."""
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)


def find_separator(text: str) -> str:
    """Return the separator that gives the most rows the same number of cells."""
    if declaration := _DECLARATION.match(text):
        return declaration[1].replace("\\t", "\t")
    samples = {each: _sample(text, each) for each in (*_SEPARATORS, *_ALIGNED_CELL)}
    agreement = {each: _agreement(rows) for each, rows in samples.items()}
    best = max(_SEPARATORS, key=agreement.__getitem__)
    aligned = max(_ALIGNED_CELL, key=agreement.__getitem__)
    if agreement[aligned] <= agreement[best]:
        return best
    is_unconvincing = agreement[best] < len(samples[best]) / 2
    holders = [cell for cells in samples[aligned] for cell in cells if best in cell]
    is_padding_or_decimal = all(map(is_number, holders)) and (best != "\t" or "\t\t" in text)
    return aligned if is_unconvincing or is_padding_or_decimal else best
