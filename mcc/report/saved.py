"""Small tables under report/data/, which stand in for predictions that were not published."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError
from mcc.common.spreadsheet import csv_text, restore

Columns = Mapping[str, type]


def _path(results: Path, name: str) -> Path:
    return results / "report" / "data" / f"{name}.csv"


def table_text(table: pd.DataFrame) -> str:
    """Floats get six digits."""
    rows = (
        [f"{cell:.6g}" if isinstance(cell, float) else cell for cell in row]
        for row in table.itertuples(index=False)
    )
    return csv_text([table.columns, *rows])


def save_table(results: Path, name: str, table: pd.DataFrame) -> None:
    """Figures use the reloaded table, as those of a published copy must."""
    write_atomically(_path(results, name), table_text(table))


def load_table(results: Path, name: str, columns: Columns) -> pd.DataFrame:
    """`columns` gives each name's type: str, int or float. A table never saved has no rows."""
    path, rows = _path(results, name), []
    try:
        if path.is_file():
            for line in csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"))):
                rows.append([kind(restore(line[column])) for column, kind in columns.items()])
    except (OSError, ValueError, KeyError, AttributeError, csv.Error) as error:
        raise InputError(
            f"{path} is damaged at line {len(rows) + 2} ({error!r}). Restore it, or delete it "
            "to make the report without its figures."
        ) from error
    return pd.DataFrame(rows, columns=list(columns))
