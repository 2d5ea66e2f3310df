"""Formats that another library reads: NumPy's .npz, Parquet and LIBSVM's sparse text."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcc.common import limits
from mcc.common.errors import InputError
from mcc.common.prose import shortened
from mcc.data.formats.archive import opened
from mcc.data.formats.files import MB, refusing_damage
from mcc.data.formats.numerals import BLANKS
from mcc.data.formats.table import ParsedFile, RawColumn, cell_text, default_target, matching_column
from mcc.data.formats.text import normalised

_NUMBER = r"[-+]?[\d.]++(?:[eE][-+]?\d+)?"
_ENTRY = rf"(?:\d++|qid):{_NUMBER}"
_LIBSVM_START = re.compile(
    rf"(?:\s*+(?:#.*|{_NUMBER}[ \t]*)\n)*+\s*+"  # Comments, and rows of nothing but zeros.
    rf"(?:{_NUMBER}(?:,{_NUMBER})*[ \t]+)?{_ENTRY}(?:[ \t]+{_ENTRY}|[ \t]*(?:#|\n|$))"
)


def _check_size(n_columns: int, n_values: int, where: str) -> None:
    limits.COLUMNS.check(n_columns, where)
    limits.UNPACKED_MB.check(n_values * 8 / MB, where)
    if not n_values:
        raise InputError(f"{where} holds no values. Get a complete copy of it.")


def _numbered(matrix: np.ndarray, first: int = 1, prefix: str = "column") -> pd.DataFrame:
    names = [f"{prefix}{number}" for number in range(first, first + matrix.shape[1])]
    return pd.DataFrame(matrix.astype(float, copy=False), columns=names, copy=False)


def _categories(values: Any) -> pd.Categorical:
    """Return values of any type as the text that a CSV file of them would give."""
    codes, distinct = pd.factorize(pd.Series(values))
    words = [cell_text(value) for value in distinct]
    # A missing value has the code -1, and so the last meaning.
    meanings = [*(None if word in BLANKS else word for word in words), None]
    return RawColumn(codes, words).as_nominal(meanings)


def is_npz(content: bytes, where: str) -> bool:
    with opened(content, where) as archive:
        return any(name.endswith(".npy") for name in archive.namelist())


def read_npz(
    content: bytes, where: str, target: str | None, named: Sequence[str], needs_labels: bool
) -> ParsedFile:
    """Read the matrix X and the labels y. Another array becomes a column only if it is `named`."""
    with refusing_damage(where), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        matrix_name, labels_name = (matching_column(name, arrays.files) for name in "Xy")
        if target:
            labels_name = matching_column(target, arrays.files)
        if matrix_name is None or (needs_labels and not target and labels_name is None):
            raise InputError(
                f"{where} has no array named {'y' if matrix_name else 'X'}, only "
                f"{shortened(', '.join(arrays.files))}. Save it with "
                "numpy.savez(file, X=features, y=labels)."
            )
        matrix = _array(arrays, matrix_name, where)
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"{where}: X has the shape {matrix.shape} and the type {matrix.dtype}, but must "
                "be a matrix of numbers. Save X.reshape(len(X), -1).astype(float)."
            )
        _check_size(matrix.shape[1], matrix.size, where)
        wanted = {labels_name, *(matching_column(name, arrays.files) for name in named)}
        columns = {
            name: _one_for_each_row(_array(arrays, name, where), name, len(matrix), where)
            for name in arrays.files
            if name in wanted - {matrix_name}
        }
    frame = pd.concat([_numbered(matrix), pd.DataFrame(columns)], axis=1)
    return ParsedFile(frame, labels_name or "y", has_names=False)


def _array(arrays: Any, name: str, where: str) -> np.ndarray:
    try:
        return np.asarray(arrays[name])
    except MemoryError:
        raise ValueError(f"{name} claims more values than the file holds") from None
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            f"{where}: {name} holds Python objects, and unpickling them could run code. "
            f"Save {name}.astype(float), or {name}.astype(str) for labels."
        ) from None


def _one_for_each_row(array: np.ndarray, name: str, n_rows: int, where: str) -> pd.Categorical:
    if array.shape not in ((n_rows,), (n_rows, 1)) or array.dtype.kind == "V":
        raise InputError(
            f"{where}: {name} has the shape {array.shape}, but X has {n_rows:,} rows. Give it one "
            f"plain value for each; for one-hot labels, save {name}.argmax(axis=1)."
        )
    return _categories(array.ravel().tolist())


def is_parquet(content: bytes) -> bool:
    # The fifth byte tells it from a table whose first column is called PAR1.
    return content.startswith(b"PAR1\x15")


def read_parquet(
    content: bytes, where: str, target: str | None, named: Sequence[str]
) -> ParsedFile:
    """Read a Parquet file. The target and the `named` columns become text.

    A pandas index is left out, unless it is one of those.
    """
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError(
            f"{where} is a Parquet file, which needs pyarrow. "
            "Run `pip install 'mcc-bench[parquet]'`, or save it as CSV."
        ) from None
    with refusing_damage(where):
        file = parquet.ParquetFile(io.BytesIO(content))
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        n_values = sum(
            each.column(n).num_values for each in groups for n in range(each.num_columns)
        )
        _check_size(file.metadata.num_columns, n_values, where)
        limits.UNPACKED_MB.check(sum(each.total_byte_size for each in groups) / MB, where)
        table = file.read().flatten()
        notes = table.schema.pandas_metadata or {}
        index = [name for name in notes.get("index_columns", []) if isinstance(name, str)]
        wanted = {matching_column(name, index) for name in filter(None, [target, *named])}
        stored = [
            (normalised(name), column)
            for name, column in zip(table.column_names, table.columns, strict=True)
            if name in wanted or not (name in index or name.startswith("__index_level_"))
        ]
        names = [name for name, _ in stored]
        target = target or default_target([name for name in names if name not in index])
        as_text = {matching_column(name, names) for name in named}
        # Only pandas's own notes say that a column of integers holds categories.
        kinds = {each["name"]: each["pandas_type"] for each in notes.get("columns", [])}
        as_text |= {name for name, kind in kinds.items() if kind == "categorical"}
        labels = matching_column(target, names)
        frame = pd.concat(
            [
                _from_arrow(name, column, name in as_text, name == labels, where)
                for name, column in stored
            ],
            axis=1,
        )
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{where}: two columns are named '{repeated}'. Rename one of them.")
    return ParsedFile(frame, labels or target)


def _from_arrow(
    name: str, column: Any, is_named: bool, is_target: bool, where: str
) -> pd.DataFrame:
    """Return one column, or one for each place of a column of vectors."""
    from pyarrow import compute, float64, types

    def is_numeric(kind: Any) -> bool:
        return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)

    if is_numeric(column.type) and not (is_named or is_target):
        return pd.DataFrame({name: column.cast(float64(), safe=False).to_numpy()})
    if not types.is_nested(column.type):
        return pd.DataFrame({name: _categories(column.to_pandas(integer_object_nulls=True))})
    if is_target:
        raise InputError(f"{where}: '{name}' holds lists, not labels. Name another `target`.")
    if is_named:
        return pd.DataFrame({name: _categories(list(map(str, column.to_pylist())))})
    is_vectors = hasattr(column.type, "value_type") and is_numeric(column.type.value_type)
    if not is_vectors or column.null_count or len(compute.list_value_length(column).unique()) > 1:
        raise InputError(
            f"{where}: column '{name}' holds nested values, other than a vector of one length in "
            "every row. Drop the column."
        )
    values = compute.list_flatten(column).cast(float64(), safe=False).to_numpy()
    limits.COLUMNS.check(len(values) / len(column), where)
    return _numbered(values.reshape(len(column), -1), prefix=f"{name}.")


def is_libsvm(text: str) -> bool:
    return _LIBSVM_START.match(text, 0, 100_000) is not None


def read_libsvm(text: str, where: str, needs_labels: bool) -> ParsedFile:
    """Name each column by its index as written, so that it means the same in every file."""
    from sklearn.datasets import load_svmlight_file

    content = text.encode()
    stream = io.BytesIO(content)
    try:
        # Read as multilabel, a row may also have no label.
        matrix, labels = load_svmlight_file(stream, zero_based=True, multilabel=True)
    except (ValueError, OverflowError) as error:
        line = content.count(b"\n", 0, stream.tell() - 1) + 1
        raise InputError(
            f"{where}, line {line}: not a LIBSVM row ({shortened(str(error))}). Write a number "
            "for the label, then INDEX:VALUE entries with rising indices."
        ) from None
    if several := [row for row, each in enumerate(labels, start=1) if len(each) > 1]:
        raise InputError(f"{where}, data row {several[0]}: the row has several labels. Keep one.")
    first = min(1, matrix.indices.min(initial=1))
    n_columns = matrix.shape[1] - int(first)
    _check_size(n_columns, len(labels) * n_columns, where)
    frame = _numbered(matrix[:, first:].toarray(), first)
    if needs_labels or any(labels):
        frame["class"] = _categories([each[0] if each else None for each in labels])
    return ParsedFile(frame, "class", omits_zeros=True, has_names=False)
