"""CSV, TSV, aligned text and workbooks: tables whose names and types must be inferred.

pandas reads a long, regular body at once. Whatever it cannot vouch for is read row by row,
which also finds the line of an error.
"""

import csv
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd

from mcc.common.arrays import Bools, Floats
from mcc.common.errors import InputError, Notice, notice
from mcc.data.formats.bulk import read_in_bulk
from mcc.data.formats.delimited.columns import text_column, typed_column
from mcc.data.formats.delimited.heading import Heading, read_heading
from mcc.data.formats.delimited.layout import is_note, table_rows
from mcc.data.formats.delimited.rows import (
    SPACES,
    WIDE_GAPS,
    Row,
    find_separator,
    lines_of,
    rows_to_sample,
    split_rows,
)
from mcc.data.formats.numerals import BLANKS, MISSING_NUMBERS, NumberFormat
from mcc.data.formats.table import ParsedFile, RawColumn, find_column, matching_column

_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")


@dataclass(frozen=True)
class Request:
    """What the caller asks of a file: its target, and the columns to keep as written."""

    where: str
    target: str | None
    as_text: Sequence[str]
    needs_labels: bool

    def heading(self, rows: list[Row], separator: str | None) -> Heading:
        return read_heading(rows, separator, self.target, self.where)

    def text_columns(self, heading: Heading) -> set[str]:
        names = list(filter(None, heading.names))
        wanted = [n for n in self.as_text if self.needs_labels or matching_column(n, names)]
        return {heading.target, *(find_column(name, names, self.where) for name in wanted)}


def read_sheet(rows: list[Row], request: Request) -> ParsedFile:
    rows = table_rows(rows, request.where, is_sheet=True)
    return _from_rows(rows, None, request)


def read_delimited(text: str, request: Request) -> ParsedFile:
    """Read a table. The target and the columns in `as_text` stay as they are written."""
    where = request.where
    separator = find_separator(text)
    rows = split_rows(text, separator, where)
    n_sampled = rows_to_sample(text)
    sample = list(islice(rows, n_sampled))
    if len(sample) == n_sampled and (table := _in_bulk(text, separator, sample, request)):
        return table
    return _from_rows(table_rows([*sample, *rows], where), separator, request)


def _from_rows(rows: list[Row], separator: str | None, request: Request) -> ParsedFile:
    heading = request.heading(rows, separator)
    body = rows[heading.n_rows :]
    *others, word = (row.cells[0] for row in body)
    if _SUMMARY.fullmatch(word) and len(others) > 1 and word not in others:
        notice(f"{request.where}: took line {body.pop().line} ('{word}') for a summary, not data.")
    columns = [RawColumn.of(cells) for cells in zip(*(row.cells for row in body), strict=True)]
    return _typed(columns, heading, request, [row.line for row in body])


def _typed(
    columns: Sequence[RawColumn | Floats],
    heading: Heading,
    request: Request,
    lines: list[int] | None,
) -> ParsedFile:
    def place(row: int) -> str:
        return f"{request.where}, " + (f"line {lines[row]}" if lines else f"data row {row + 1}")

    named = {name: column for name, column in zip(heading.names, columns, strict=True) if name}
    # A row with no label is dropped later, and must not decide any column's type.
    is_unlabelled = _is_blank(named[heading.target], BLANKS) & request.needs_labels
    as_text = request.text_columns(heading)
    typed: dict[str, object] = {}
    numbers = {}
    for name, column in named.items():
        if not isinstance(column, RawColumn):
            typed[name] = column
        elif name in as_text:
            typed[name] = text_column(column.blanked(is_unlabelled))
        else:
            words = column.blanked(is_unlabelled)
            typed[name], written = typed_column(words, name, heading.mark, place)
            if written and written != NumberFormat(heading.mark or "."):
                numbers[name] = written
    return ParsedFile(
        pd.DataFrame(typed, copy=False), heading.target, lines, has_names=heading.n_rows > 0,
        mark=heading.mark, numbers=numbers, units=heading.units,
    )  # fmt: skip


def _is_blank(column: RawColumn | Floats, blanks: Sequence[str] = ("",)) -> Bools:
    if isinstance(column, RawColumn):
        return np.array([word in blanks for word in column.spellings])[column.codes]
    return np.isnan(column)


def _in_bulk(text: str, separator: str, sample: list[Row], request: Request) -> ParsedFile | None:
    """Read a file that goes on as its first rows do; return None for any other."""
    if separator == WIDE_GAPS or not separator.isascii() or ("\\" in text and '\\"' in text):
        return None
    # The sample's last rows are not the file's.
    with warnings.catch_warnings(action="ignore", category=Notice):
        rows = table_rows(sample, request.where)
    heading = request.heading(rows, separator)
    data = rows[heading.n_rows :]
    as_split = {row.line: row.cells for row in sample}
    if any(as_split[row.line][: len(row.cells)] != row.cells for row in data):
        return None
    start = sum(map(len, islice(lines_of(text), data[0].line - 1)))
    mark, as_text = heading.mark or ".", request.text_columns(heading)
    plain = re.compile(rf"[-+]?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    is_numeric = [
        name not in as_text and _all_match(plain, set(cells) - MISSING_NUMBERS)
        for name, *cells in zip(heading.names, *(row.cells for row in data[:50]), strict=True)
    ]
    pattern = r"\s+" if separator == SPACES else separator
    read = partial(read_in_bulk, text, start, is_numeric, sep=pattern, decimal=mark)
    # pandas pays for each word for missing in each column, which tells in a wide table.
    seen = MISSING_NUMBERS & {*BLANKS, "NA", *chain.from_iterable(row.cells for row in data)}
    columns = read(seen) or read(MISSING_NUMBERS)
    if columns is None or _has_other_text(columns, text, separator, rows[0]):
        return None
    if _is_blank(columns[-1]).any():
        if _has_short_rows(text[start:], separator, len(columns)):
            return None
        columns = _without_empty_rows(columns)
    try:
        return _typed(columns, heading, request, lines=None)
    except InputError:
        return None


def _all_match(pattern: re.Pattern[str], cells: set[str]) -> bool:
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _has_other_text(columns: list[RawColumn | Floats], text: str, separator: str, top: Row) -> bool:
    """Look for what pandas takes for data: a second header, stray quotes, comments, footnotes."""
    texts = [column.spellings for column in columns if isinstance(column, RawColumn)]
    if len(texts) == len(columns) and all(map(list.__contains__, texts, top.cells)):
        return True
    if any("\n" in joined or "\0# " in f"\0{joined}" for joined in map("\0".join, texts)):
        return True
    last_line = text[-1_000_000:].rstrip(f"\n {separator}").rpartition("\n")[2]
    return any(
        is_note(last) or _SUMMARY.fullmatch(last.cells[0])
        for last in split_rows(last_line.replace('"', ""), separator, "")
    )


def _has_short_rows(body: str, separator: str, width: int) -> bool:
    if separator == SPACES:
        return any(len(row.cells) < width for row in split_rows(body, SPACES, ""))
    if '"' not in body:
        return any(line.count(separator) < width - 1 for line in body.split("\n") if line)
    rows = csv.reader(lines_of(body), delimiter=separator, skipinitialspace=True)
    try:
        return any(0 < len(cells) < width for cells in rows)
    except csv.Error:
        return True


def _without_empty_rows(columns: list[RawColumn | Floats]) -> list[RawColumn | Floats]:
    kept = ~np.logical_and.reduce([_is_blank(column) for column in columns])
    if kept.all():
        return columns
    return [
        RawColumn(column.codes[kept], column.spellings)
        if isinstance(column, RawColumn)
        else column[kept]
        for column in columns
    ]
