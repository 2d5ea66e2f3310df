"""CSV, TSV, aligned text and workbooks: tables whose names and types must be inferred."""

import csv
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from mcc.arrays import Floats
from mcc.data.bulk import read_in_bulk
from mcc.data.columns import text_column, typed_column
from mcc.data.layout import is_note, looks_like_data, table_rows
from mcc.data.numerals import BLANKS, MISSING_NUMBERS, decimal_mark
from mcc.data.rows import SPACES, WIDE_GAPS, Row, find_separator, lines_of, split_rows
from mcc.data.table import Table, Words, default_target, find_column
from mcc.data.workbook import workbook_rows
from mcc.errors import InputError, Notice, notice

_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 20_000
_TARGET_NAMES = ("class", "label", "target")
_SUMMARY_WORDS = ("total", "totals", "grand total", "sum", "mean", "average")


@dataclass(frozen=True)
class _Request:
    where: str
    target: str | None
    as_text: Sequence[str]


@dataclass(frozen=True)
class _Head:
    """What the top of a table shows."""

    names: list[str]
    """Empty for an index, which is dropped."""
    target: str
    first_data_row: int
    mark: str | None

    def text_columns(self, request: _Request) -> set[str]:
        names = [name for name in self.names if name]
        return {self.target, *(find_column(name, names, request.where) for name in request.as_text)}


def read_workbook(content: bytes, where: str, target: str | None, as_text: Sequence[str]) -> Table:
    rows = table_rows(workbook_rows(content, where), where, is_sheet=True)
    return _from_rows(rows, "", _Request(where, target, as_text))


def read_delimited(text: str, where: str, target: str | None, as_text: Sequence[str]) -> Table:
    """Read a table. The target and the columns in `as_text` stay as they are written."""
    request = _Request(where, target, as_text)
    separator = find_separator(text)
    rows = split_rows(text, separator, where)
    sample = list(islice(rows, _SAMPLE_ROWS))
    is_long = len(sample) == _SAMPLE_ROWS or sum(len(row.cells) for row in sample) > _SAMPLE_CELLS
    if is_long and (table := _in_bulk(text, separator, sample, request)):
        return table
    return _from_rows(table_rows([*sample, *rows], where), separator, request)


def _has_header(top: Row, body: list[Row], target: str | None) -> bool:
    if not body or not looks_like_data(top, body):
        return True
    numbered = top.cells[1:] if not top.cells[0] else top.cells
    if len(numbered) > 2 and numbered == [str(number) for number in range(len(numbered))]:
        return True
    # Wavelengths or years can be names too, if the target's name is among them.
    return any(
        (cell == target or cell.lower() in _TARGET_NAMES)
        and all(row.cells[position] != cell for row in body)
        for position, cell in enumerate(top.cells)
    )


def _head(rows: list[Row], separator: str, request: _Request) -> _Head:
    top, where = rows[0], request.where
    has_header = _has_header(top, rows[1:_SAMPLE_ROWS], request.target)
    if len(rows) == 1:
        raise InputError(f"{where} has a header but no rows. Get a complete copy of it.")
    written = [" ".join(cell.split("\n")) if has_header else "" for cell in top.cells]
    names = [name or f"column{number}" for number, name in enumerate(written, start=1)]
    if has_header and written[0] in ("", "Unnamed: 0"):
        names[0] = written[0] = ""
    if (repeated := pd.Index(names).duplicated()).any():
        raise InputError(
            f"{where}, line {top.line}: two columns are named '{names[repeated.argmax()]}'. "
            "Rename one of them."
        )
    if not any(names):
        raise InputError(f"{where} has no named column. Give it a header.")
    target = request.target or default_target(list(filter(None, written)) or names)
    target = find_column(target, list(filter(None, names)), where)
    sample = rows[has_header:][: max(10, min(_SAMPLE_ROWS // 2, _SAMPLE_CELLS // len(names)))]
    columns = zip(names, zip(*(row.cells for row in sample), strict=True), strict=True)
    features = [cells for name, cells in columns if name != target]
    mark = decimal_mark(features) if separator else "."
    # Semicolons are what spreadsheets write where the comma marks decimals.
    if mark is None and separator == ";" and not any("." in "".join(cells) for cells in features):
        mark = ","
    return _Head(names, target, int(has_header), mark)


def _from_rows(rows: list[Row], separator: str, request: _Request) -> Table:
    head = _head(rows, separator, request)
    body = rows[head.first_data_row :]
    if _is_summary(body):
        notice(f"{request.where}: took line {body[-1].line} ('{body[-1].cells[0]}') for a summary.")
        body.pop()
    columns = [Words.of(cells) for cells in zip(*(row.cells for row in body), strict=True)]
    return _typed(columns, head, request, [row.line for row in body])


def _is_summary(body: list[Row]) -> bool:
    """Recognise a last row of totals or means."""
    word = body[-1].cells[0]
    is_alone = len(body) > 2 and all(row.cells[0] != word for row in body[:-1])
    return word.lower().rstrip(":") in _SUMMARY_WORDS and is_alone


def _typed(
    columns: Sequence[Words | Floats], head: _Head, request: _Request, lines: list[int] | None
) -> Table:
    def place(row: int) -> str:
        return f"{request.where}, " + (f"line {lines[row]}" if lines else f"data row {row + 1}")

    named = {name: column for name, column in zip(head.names, columns, strict=True) if name}
    labels = named[head.target]
    assert isinstance(labels, Words)
    # A row with no label, such as one of units, is dropped later and must not decide any type.
    is_unlabelled = np.array([word in BLANKS for word in labels.spellings])[labels.codes]
    as_text = head.text_columns(request)
    typed: dict[str, object] = {}
    for name, column in named.items():
        if not isinstance(column, Words):
            typed[name] = column
        elif name in as_text:
            typed[name] = text_column(column.blanked(is_unlabelled))
        else:
            typed[name] = typed_column(column.blanked(is_unlabelled), name, head.mark, place)
    return Table(pd.DataFrame(typed, copy=False), head.target, lines)


def _in_bulk(text: str, separator: str, sample: list[Row], request: _Request) -> Table | None:
    """Read a long file that goes on as its first rows do; return None for any other."""
    if separator == WIDE_GAPS or not separator.isascii() or '\\"' in text:
        return None
    with warnings.catch_warnings():
        # The sample's last rows are not the file's.
        warnings.simplefilter("ignore", Notice)
        rows = table_rows(sample, request.where)
    head = _head(rows, separator, request)
    data = rows[head.first_data_row :]
    as_split = {row.line: row.cells for row in sample}
    if any(as_split[row.line][: len(row.cells)] != row.cells for row in data[:_SAMPLE_ROWS]):
        return None
    body = _from_line(text, data[0].line, separator)
    mark, as_text = head.mark or ".", head.text_columns(request)
    is_numeric = [
        name not in as_text and _are_plain_numbers([row.cells[n] for row in data[:50]], mark)
        for n, name in enumerate(head.names)
    ]
    pattern = r"\s+" if separator == SPACES else separator
    columns = read_in_bulk(body, is_numeric, MISSING_NUMBERS, sep=pattern, decimal=mark)
    if columns is None or not _is_regular(columns, body, separator, rows[0]):
        return None
    try:
        return _typed(columns, head, request, lines=None)
    except InputError:
        # Reading line by line will find the same fault, and its line.
        return None


def _from_line(text: str, line: int, separator: str) -> str:
    body = text[sum(map(len, islice(lines_of(text), line - 1))) :]
    if f"\n{separator}{separator}" in body or f"\n{separator}\n" in body:
        return re.sub(rf"\n[{re.escape(separator)} ]+(?=\n|\Z)", "", body)
    return body


def _are_plain_numbers(cells: list[str], mark: str) -> bool:
    plain = re.compile(rf"[-+]?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    known = [cell for cell in cells if cell not in MISSING_NUMBERS]
    return bool(known) and all(map(plain.fullmatch, known))


def _is_regular(columns: list[Words | Floats], body: str, separator: str, top: Row) -> bool:
    """Rule out what pandas passes in silence: notes, stray quotes, a second header, short rows."""
    texts = [
        (cell, each)
        for cell, each in zip(top.cells, columns, strict=True)
        if isinstance(each, Words)
    ]
    if len(texts) == len(columns) and all(cell in words.spellings for cell, words in texts):
        return False
    if any("\n" in word or word.startswith("# ") for _, words in texts for word in words.spellings):
        return False
    last_line = body[-100_000:].rstrip("\n").rpartition("\n")[2]
    for last in split_rows(last_line.replace('"', ""), separator, ""):
        if is_note(last) or last.cells[0].lower().rstrip(":") in _SUMMARY_WORDS:
            return False
    edge = columns[-1]
    if not ("" in edge.spellings if isinstance(edge, Words) else np.isnan(edge).any()):
        return True
    if separator == SPACES:
        return all(len(row.cells) == len(columns) for row in split_rows(body, SPACES, ""))
    if '"' not in body:
        return all(line.count(separator) >= len(columns) - 1 for line in body.split("\n") if line)
    rows = csv.reader(lines_of(body), delimiter=separator, skipinitialspace=True)
    try:
        return all(len(cells) >= len(columns) for cells in rows if cells)
    except csv.Error:
        return False
