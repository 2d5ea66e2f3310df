"""Writing a data set as ARFF or CSV, and saving what a command has made."""

import re
from pathlib import Path

import arff
import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.spreadsheet import protect
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.formats.arff.header import quoted
from mcc.data.formats.numerals import BLANKS, is_number
from mcc.data.formats.table import number_as_label

# liac-arff leaves words such as `?` and `{a}` unquoted, and spells control characters in octal.
# A space makes it quote; lone surrogates, which no text holds, mark what to undo afterwards.
_FORCE_QUOTES = " \ud800"
_HIDE_CONTROLS = {code: 0xD800 + code for code in range(1, 32) if chr(code) not in "\t\n\r"}
_SHOW_CONTROLS = {hidden: code for code, hidden in _HIDE_CONTROLS.items()}


def _whole_table(dataset: Dataset) -> pd.DataFrame:
    return pd.concat([dataset.X, dataset.y], axis=1)


def _arff_word(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.+-]+", text)
    return text if is_plain else text.translate(_HIDE_CONTROLS) + _FORCE_QUOTES


def _arff_name(name: object) -> str:
    """Escape a name, which liac-arff does only for values."""
    return _arff_word(quoted(str(name))[1:-1])


def as_arff(dataset: Dataset) -> str:
    attributes, columns = [], []
    for name, column in _whole_table(dataset).items():
        if is_nominal(column):
            words = {value: _arff_word(value) for value in column.cat.categories}
            kind: object = list(words.values())
        else:
            words, kind = {value: number_as_label(value) for value in column.dropna()}, "NUMERIC"
        attributes.append((_arff_name(name), kind))
        columns.append([words.get(value) for value in column])
    rows = list(zip(*columns, strict=True))
    text = arff.dumps(
        {"relation": _arff_name(dataset.name), "attributes": attributes, "data": rows}
    )
    return text.replace(_FORCE_QUOTES, "").translate(_SHOW_CONTROLS)


def as_csv(dataset: Dataset) -> str:
    for name, column in dataset.X.items():
        values = column.cat.categories if is_nominal(column) else []
        if len(values) and (all(map(is_number, values)) or any(each in BLANKS for each in values)):
            notice(
                f"CSV cannot show that values such as those of '{name}' are categories, and not "
                "numbers or missing. Export as ARFF to keep the types."
            )
            break
    table = _whole_table(dataset).apply(
        lambda column: column.cat.rename_categories(protect) if is_nominal(column) else column
    )
    table = table.rename(columns=protect)
    return table.to_csv(index=False, lineterminator="\n", float_format=number_as_label)


def exported(dataset: Dataset, file_format: str | None, path: Path | None) -> str:
    """Return the text in the given format, or else that of `path`'s suffix, or else CSV."""
    file_format = file_format or (path.suffix.lower().lstrip(".") if path else "csv")
    if file_format not in ("arff", "csv"):
        raise InputError(f"{path} ends in neither .arff nor .csv. Rename it, or give --format.")
    return as_arff(dataset) if file_format == "arff" else as_csv(dataset)


def save(text: str, path: Path, force: bool) -> None:
    """Write UTF-8, and replace a file that holds anything only if forced."""
    try:
        if not force and path.is_file() and path.stat().st_size:
            raise InputError(f"{path} exists. Choose another file with --out, or add --force.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Choose another file with --out."
        ) from None
