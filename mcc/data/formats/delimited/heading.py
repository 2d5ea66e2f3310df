"""What the top of an untyped table shows: its names, its target and its decimal mark."""

from dataclasses import dataclass

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.spreadsheet import restore
from mcc.data.formats.delimited.layout import looks_like_data
from mcc.data.formats.delimited.rows import Row
from mcc.data.formats.numerals import MISSING_NUMBERS, StoredNumber, decimal_mark, is_number
from mcc.data.formats.table import default_target, find_column

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_CELLS = 500, 1000, 10_000
_TARGET_NAMES = ("class", "label", "target")


@dataclass(frozen=True)
class Heading:
    """The column names, target and decimal mark of a delimited file or a sheet."""

    names: list[str]
    """Empty for an index, which is dropped."""
    target: str
    n_rows: int
    """How many rows lie above the data: none, the names, or the names and their units."""
    mark: str | None
    units: list[str]


def column_name(cell: str) -> str:
    return restore(cell.replace("\n", " "))


def read_heading(rows: list[Row], separator: str | None, target: str | None, where: str) -> Heading:
    """`separator` is None for a workbook."""
    top, below = rows[0], rows[1:_SAMPLE_ROWS]
    if not below:
        raise InputError(f"{where} has a header but no rows. Get a complete copy of it.")
    has_header = _has_header(top, below, target)
    written = [column_name(cell) if has_header else "" for cell in top.cells]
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
    target = target or default_target(list(filter(None, written)) or names)
    target = find_column(target, list(filter(None, names)), where)
    n_rows = int(has_header)
    if has_header and _is_units(below[0], below[1:], names.index(target)):
        notice(f"{where}: took line {below[0].line} for the columns' units, not for data.")
        n_rows += 1
    sample = rows[n_rows:_SAMPLE_ROWS][: max(10, _SAMPLE_CELLS // len(names))]
    columns = zip(names, zip(*(row.cells for row in sample), strict=True), strict=True)
    features = [cells for name, cells in columns if name != target]
    units = sorted(set(below[0].cells)) if n_rows > 1 else []
    return Heading(names, target, n_rows, _file_mark(features[:_SAMPLE_COLUMNS], separator), units)


def _has_header(top: Row, below: list[Row], target: str | None) -> bool:
    if not looks_like_data(top, below):
        return True
    numbered = top.cells if top.cells[0] else top.cells[1:]
    if len(numbered) > 2 and numbered == [str(number) for number in range(len(numbered))]:
        return True
    # Wavelengths or years can be names too, if the target's name is among them.
    return any(
        (cell == target or cell.lower() in _TARGET_NAMES)
        and all(row.cells[position] != cell for row in below)
        for position, cell in enumerate(top.cells)
    )


def _is_units(row: Row, below: list[Row], target_position: int) -> bool:
    """Units stand above numbers, hold none, and have no label that could be a class."""
    if len(below) < 2 or any(map(is_number, row.cells)):
        return False
    has_units = any(
        cell not in MISSING_NUMBERS and is_number(under)
        for cell, under in zip(row.cells, below[0].cells, strict=True)
    )
    label = row.cells[target_position]
    is_placeholder = not any(map(str.isalnum, label)) or label.startswith(("(", "["))
    is_class = label and any(each.cells[target_position] == label for each in below)
    return has_units and is_placeholder and not is_class


def _file_mark(features: list[tuple[str, ...]], separator: str | None) -> str | None:
    mark = decimal_mark(features)
    if separator is None:
        stored = (cell for cells in features for cell in cells if isinstance(cell, StoredNumber))
        return "." if any("." in cell for cell in stored) else mark or "."
    # Semicolons are what spreadsheets write where the comma marks decimals.
    if mark is None and separator == ";":
        has_points = any("." in cell and is_number(cell) for cells in features for cell in cells)
        return None if has_points else ","
    return mark
