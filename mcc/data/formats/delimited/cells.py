"""A delimited or ARFF file or a workbook as rows of text, for tables that are not data sets."""

import csv
import io
import re
from pathlib import Path

import pandas as pd

from mcc.data.formats import files
from mcc.data.formats.arff.header import is_arff, unquoted
from mcc.data.formats.arff.reader import read_arff
from mcc.data.formats.delimited.layout import table_rows
from mcc.data.formats.delimited.rows import Row, find_separator, split_rows
from mcc.data.formats.numerals import decimal_mark
from mcc.data.formats.workbook import workbook_rows

__all__ = ["Row", "frame_rows", "read_cells"]

_WEKA_QUOTED = re.compile(r"(?m)(?:^|(?<=,))'(?:[^'\\\n]|\\.)*'(?=,|$)")
_NUMERALS = re.compile(r"[-+\N{MINUS SIGN}\d.,eE%±()/*\s]+")


def read_cells(path: Path, encoding: str | None = None) -> list[Row]:
    """Return the table's rows, header first, each with its line and all of one width.

    Titles, notes and empty rows are left out, and decimal commas become points.
    """
    where = str(path)
    content = files.unpacked(files.read_bytes(path, where), where)
    if files.is_zip(content):
        header, *body = table_rows(workbook_rows(content, where), where, is_sheet=True)
    else:
        text = files.table_text(content, where, encoding)
        if is_arff(text):
            return frame_rows(read_arff(text, where).frame)
        if text.startswith("Key_Dataset,"):
            text = _requoted(text)
        header, *body = table_rows(list(split_rows(text, find_separator(text), where)), where)
    if decimal_mark(zip(*(row.cells for row in body), strict=True)) == ".":
        return [header, *body]
    return [header, *(Row(row.line, [_with_point(cell) for cell in row.cells]) for row in body)]


def frame_rows(frame: pd.DataFrame) -> list[Row]:
    """Return the rows that the frame's CSV file would have, with its index."""
    lines = csv.reader(io.StringIO(frame.to_csv(), newline=""))
    return [Row(number, [cell.strip() for cell in cells]) for number, cells in enumerate(lines, 1)]


def _requoted(text: str) -> str:
    """Weka's Experimenter quotes the cells of its CSV as ARFF does."""
    return _WEKA_QUOTED.sub(
        lambda m: '"' + unquoted(m[0]).replace('"', '""').replace("\n", " ") + '"', text
    )


def _with_point(cell: str) -> str:
    """Convert `1.234,5`, and also `85,2 ± 1,3`."""
    if "," not in cell or not _NUMERALS.fullmatch(cell):
        return cell
    ungrouped = re.sub(r"(?<=\d)[.\s](?=\d{3}[.,\s])", "", cell)
    return ungrouped if "." in ungrouped else ungrouped.replace(",", ".")
