"""One data set, from any source, with its columns given their roles."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.formats.table import ParsedFile, find_column, number_as_label
from mcc.data.given import merge_pairs, splits_of_column
from mcc.data.read import read_table
from mcc.data.sources.paths import DataSource, find_one_source
from mcc.data.spec import DatasetEntry


class _UsedColumns(NamedTuple):
    """The columns that a data set uses, by their names in its first file."""

    features: Sequence[str]
    target: str
    group: str | None
    fold: str | None


def load_dataset(
    path: str | os.PathLike[str], target: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a data file of any format, or `builtin:NAME`, `public:NAME` or `openml:ID`.

    Returns the features, whose columns are float64 or categorical, and the labels, as
    categorical text. `target` defaults to the column named class, or else the last. Rows without
    a label are dropped with a notice. Raises `InputError` for a broken or ambiguous file.
    """
    if not os.fspath(path):
        raise InputError("The path is empty. Name a data file.")
    dataset = load_one(DatasetEntry(path=os.fspath(path), target=target or None))
    return dataset.X, dataset.y


def load_one(entry: DatasetEntry, base: Path = Path()) -> Dataset:
    """Load an entry whose path must stand for a single data set."""
    source = find_one_source(entry.path, base)
    return load(source, entry, base, entry.name or source.stem)


def load(source: DataSource, entry: DatasetEntry, base: Path, name: str) -> Dataset:
    where = source.label
    table = read_table(source, entry.target, [*entry.drop, *filter(None, [entry.group])])
    names = list(table.frame)
    target = find_column(entry.target or table.target, names, where)
    if not entry.target and table.stated_target not in (None, target):
        notice(
            f"{where}: took '{target}' for the target, but its CLASSINDEX comment says "
            f"'{table.stated_target}'. Choose one with `target`."
        )
    group = find_column(entry.group, names, where) if entry.group else None
    fold = find_column(entry.fold, names, where) if entry.fold else None
    left_out = {find_column(each, names, where) for each in entry.non_features}
    if target in left_out:
        raise InputError(
            f"{where}: '{target}' is the target, so it cannot be dropped or be the group or the "
            "fold. Name the column of labels with `target`."
        )
    features = [each for each in names if each not in left_out and each != target]
    if not features:
        raise InputError(
            f"{where} has no column to learn from, only the target '{target}'. "
            "Check `drop`, and the file's separator."
        )
    roles = _UsedColumns(features, target, group, fold)
    frame, given = _checked_rows(table, roles, where), None
    if entry.file_pairs:
        frame, given = merge_pairs(_read_pairs(entry, base, frame, len(table.frame), roles), where)
    elif fold:
        given = splits_of_column(frame[fold], where)
        if group and (n_folds := frame.groupby(group, observed=True)[fold].nunique()).max() > 1:
            raise InputError(
                f"{where}: the group '{n_folds.idxmax()}' is in several folds. "
                "Keep each group in one fold, or remove `group`."
            )
    # Groups are numbered as they first appear, so that their spelling does not matter.
    groups = pd.factorize(frame[group])[0].astype(np.int64) if group else None
    return Dataset(name, where, frame[features], frame[target], groups, given)


def _as_text(column: pd.Series) -> pd.Series:
    if is_nominal(column):
        return column
    codes, numbers = pd.factorize(column + 0.0, sort=True)
    names = pd.Index([number_as_label(number) for number in numbers], dtype=str)
    return pd.Series(pd.Categorical.from_codes(codes, names), column.index)


def _checked_rows(table: ParsedFile, roles: _UsedColumns, where: str) -> pd.DataFrame:
    """Return the labelled rows, with labels, groups and folds as text."""

    def place(row: int) -> str:
        line = f", line {table.lines[row]}" if table.lines else ""
        return f"{where}{line} (data row {row + 1})"

    features, target, group, fold = roles
    as_text = list(dict.fromkeys(name for name in (target, group, fold) if name is not None))
    frame = table.frame[[*features, *as_text]]
    is_labelled = frame[target].notna()
    if not is_labelled.any():
        raise InputError(
            f"{where}: no row has a label in '{target}'. Choose another column with `target`."
        )
    if not is_labelled.all():
        notice(
            f"{where}: dropped {(~is_labelled).sum():,} of {len(frame):,} rows, "
            f"which have no label in '{target}'."
        )
        frame = frame[is_labelled]
    for name, column in frame.items():
        if not is_nominal(column) and (is_infinite := np.isinf(column.to_numpy())).any():
            raise InputError(
                f"{place(frame.index[is_infinite.argmax()])}: column '{name}' holds an infinite "
                "value. Write a finite number or ? there, or drop the column."
            )
    for role, column_name in ("group", group), ("fold", fold):
        if column_name and frame[column_name].hasnans:
            raise InputError(
                f"{place(frame[column_name].isna().idxmax())}: the {role} column '{column_name}' "
                f"is empty. Give every row a {role}."
            )
    frame = frame.copy(deep=False)
    for name in as_text:
        frame[name] = _as_text(frame[name])
    return frame


def _read_pairs(
    entry: DatasetEntry, base: Path, first: pd.DataFrame, n_read: int, roles: _UsedColumns
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield the training and test rows of each pair of files, given the first training file's."""

    def read(path: str) -> pd.DataFrame:
        nonlocal n_read
        rows, n_rows = _rows_like(first, find_one_source(path, base), roles)
        rows.index += n_read
        n_read += n_rows
        return rows

    for place, pair in enumerate(entry.file_pairs):
        train, test = read(pair.train) if place else first, read(pair.test)
        if roles.group and (shared := set(train[roles.group]) & set(test[roles.group])):
            raise InputError(
                f"{pair.test}: the group '{min(shared)}' is in the training file too. "
                "Keep each group in one file, or remove `group`."
            )
        yield train, test


def _rows_like(
    first: pd.DataFrame, source: DataSource, roles: _UsedColumns
) -> tuple[pd.DataFrame, int]:
    """Read a further file with the columns of the first. Also count its rows, labelled or not."""
    where = source.label
    nominal = [name for name, column in first.items() if is_nominal(column)]
    table = read_table(source, roles.target, nominal).with_omitted(roles.features)
    own_names = [find_column(name, table.frame.columns, where) for name in first]
    aligned = replace(table, frame=table.frame[own_names].set_axis(first.columns, axis=1))
    rows = _checked_rows(aligned, roles, where)
    for name in roles.features:
        if is_nominal(first[name]):
            rows[name] = _as_text(rows[name])
        elif is_nominal(rows[name]):
            raise InputError(
                f"{where}: column '{name}' holds text, but numbers in the training file. "
                "Correct it, or drop the column."
            )
    return rows, len(table.frame)
