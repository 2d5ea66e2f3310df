"""An .xlsx workbook's table, as the rows of text that its CSV would have."""

import datetime
import io
import re
import warnings
from collections import defaultdict
from typing import Any

from mcc.common import limits
from mcc.common.errors import InputError, notice
from mcc.data.formats.archive import opened
from mcc.data.formats.delimited.rows import Row
from mcc.data.formats.files import MB, refusing_damage
from mcc.data.formats.numerals import StoredNumber
from mcc.data.formats.table import cell_text
from mcc.data.formats.text import normalised

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')
_CALCULATE = "Open the workbook in a spreadsheet program, recalculate it, and save it."


def workbook_rows(content: bytes, where: str) -> list[Row]:
    """Return the rows of the first visible sheet that holds a table."""
    with opened(content, where) as archive:
        names = archive.namelist()
        if not (parts := [name for name in names if name.startswith("xl/worksheets/")]):
            raise InputError(
                f"{where} is a zip file, but not an .xlsx workbook. Save a spreadsheet as .xlsx "
                "or CSV; give a collection of data files the suffix .zip."
            )
        has_formulas = any(_FORMULA.search(archive.read(name)) for name in parts)
        settings = archive.read("xl/workbook.xml") if "xl/workbook.xml" in names else b""
    import openpyxl

    with refusing_damage(where), warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it does not keep.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        title, rows = _first_table(sheets, where)
        if has_formulas:
            formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[title]
            formulas.reset_dimensions()
            _check_formulas(
                formulas, book[title], bool(_AWAITS_CALCULATION.search(settings)), where
            )
    if len(sheets) > 1:
        notice(f"{where} has {len(sheets)} sheets: read '{title}', the first with a table.")
    return rows


def _check_formulas(formulas: Any, values: Any, awaits_calculation: bool, where: str) -> None:
    """A program that writes formulas cannot calculate them, and stores nothing or else 0."""
    by_column = defaultdict(list)
    for written, stored in zip(formulas.iter_rows(), values.iter_rows(), strict=True):
        for formula, cell in zip(written, stored, strict=True):
            if formula.data_type == "f":
                by_column[cell.column].append(cell)
    cells = [cell for column in by_column.values() for cell in column]
    # A formula that gave an empty text has the type str.
    empty = [cell for cell in cells if cell.value is None and cell.data_type != "str"]
    if empty or (awaits_calculation and cells and all(cell.value == 0 for cell in cells)):
        raise InputError(
            f"{where}: the formula in cell {(empty or cells)[0].coordinate} has never been "
            f"calculated. {_CALCULATE}"
        )
    for column in by_column.values():
        if len(column) > 1 and all(cell.value == 0 for cell in column):
            notice(
                f"{where}: every formula in column {column[0].column_letter} gives 0, so they may "
                f"never have been calculated. {_CALCULATE}"
            )


def _first_table(sheets: list[Any], where: str) -> tuple[str, list[Row]]:
    for sheet in sheets:
        # Some programs record a wrong size for the sheet.
        sheet.reset_dimensions()
        rows, n_cells = [], 0
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            n_cells += len(values) + 1
            limits.UNPACKED_MB.check(n_cells * 8 / MB, where)
            if any(cells := [_text(value) for value in values]):
                rows.append(Row(number, cells))
        if sum(len(row.cells) - row.cells.count("") > 1 for row in rows) > 1:
            return sheet.title, rows
    raise InputError(f"{where} is empty: no sheet holds a table. Give it a header and rows.")


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return StoredNumber(cell_text(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return normalised(str(value)).strip()
