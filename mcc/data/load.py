"""One data set, from any source, with its columns given their roles."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from mcc.common.arrays import Ints
from mcc.common.errors import InputError, in_pythons_terms, notice
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.formats.table import ParsedFile, find_column, number_as_label
from mcc.data.given import merge_pairs, splits_of_column
from mcc.data.matching import in_one_case
from mcc.data.new_rows.pairs import read_pairs, report_unlabelled
from mcc.data.notation import Notation
from mcc.data.read import read_table
from mcc.data.sources.paths import DataSource, find_one_source
from mcc.data.spec import DatasetEntry


class _UsedColumns(NamedTuple):
    """The columns that a data set uses, by their names in its first file."""

    features: Sequence[str]
    target: str
    group: str | None
    fold: str | None
    time: str | None


@in_pythons_terms()
def load_dataset(
    path: str | os.PathLike[str], target: str | None = None, *, encoding: str | None = None,
    label_case: Literal["merge", "keep"] = "merge",
) -> tuple[pd.DataFrame, pd.Series]:  # fmt: skip
    """Read a data file of any format, or `builtin:NAME`, `public:NAME` or `openml:ID`.

    Returns the features, whose columns are float64 or categorical, and the labels, as
    categorical text. `target` defaults to the column named class, or else the last. Rows without
    a label are dropped with a notice. Raises `InputError` for a broken or ambiguous file.
    """
    if not os.fspath(path):
        raise InputError("The path is empty. Name a data file.")
    entry = DatasetEntry(
        path=os.fspath(path), target=target or None, encoding=encoding, label_case=label_case
    )
    dataset = load_one(entry)
    return dataset.X, dataset.y


def load_one(entry: DatasetEntry, base: Path = Path()) -> Dataset:
    """Load an entry whose path must stand for a single data set."""
    source = find_one_source(entry.path, base)
    return load(source, entry, base, entry.name or source.stem)


def load(source: DataSource, entry: DatasetEntry, base: Path, name: str) -> Dataset:
    where = source.label
    as_text = [name for name in [*entry.drop, entry.group] if name and name != entry.time]
    table = read_table(source, entry.target, as_text, encoding=entry.encoding)
    names = list(table.frame)
    target = find_column(entry.target or table.target, names, where)
    if not entry.target and table.stated_target not in (None, target):
        notice(
            f"{where}: took '{target}' for the target, but its CLASSINDEX comment says "
            f"'{table.stated_target}'. Choose one with `target`."
        )
    group, fold, time = (
        each and find_column(each, names, where) for each in (entry.group, entry.fold, entry.time)
    )
    left_out = {find_column(each, names, where) for each in entry.non_features}
    if target in left_out or target == time:
        raise InputError(
            f"{where}: '{target}' is the target, so it cannot be dropped or be the group, the "
            "fold or the time. Name the column of labels with `target`."
        )
    features = [each for each in names if each not in left_out and each != target]
    if not features:
        raise InputError(
            f"{where} has no column to learn from, only the target '{target}'. "
            "Check `drop`, and the file's separator."
        )
    roles = _UsedColumns(features, target, group, fold, time)
    frame, given = _checked_rows(table, roles, where), None
    unnamed = [] if table.has_names else names
    notation = Notation(table.mark, table.numbers, {}, target, unnamed, table.units).with_text_of(
        frame[list(dict.fromkeys([*features, time or features[0]]))], entry.dates
    )
    if entry.file_pairs:
        pairs = read_pairs(entry, base, frame, len(table.frame), group, notation)
        frame, given = merge_pairs(pairs, where)
    elif fold:
        given = splits_of_column(frame[fold], where)
        if group and (n_folds := frame.groupby(group, observed=True)[fold].nunique()).max() > 1:
            raise InputError(
                f"{where}: the group '{n_folds.idxmax()}' is in several folds. "
                "Keep each group in one fold, or remove `group`."
            )
    is_declared = table.declares_values or source.scheme in ("public", "openml")
    labels = frame[target]
    if entry.label_case == "merge" and not is_declared:
        labels = in_one_case(labels, where)
    groups = _groups(frame[group], where) if group else None
    times = _time_ranks(frame[time], notation, where) if time else None
    return Dataset(
        name, where, frame[features], labels, groups, given, times, entry.family, notation
    )


def _groups(column: pd.Series, where: str) -> Ints:
    """Number the groups as they first appear, so that their spelling does not matter."""
    if n_gaps := column.isna().sum():
        notice(f"{where}: rows with no '{column.name}' ({n_gaps:,}) count as one group.")
    return pd.factorize(column, use_na_sentinel=False)[0].astype(np.int64)


def _time_ranks(column: pd.Series, notation: Notation, where: str) -> Ints:
    try:
        instants = notation.instants(column, lambda _: where)
    except InputError:
        if column.name in notation.dates:
            raise
        raise InputError(
            f"{where}: the time column '{column.name}' holds neither dates nor numbers. "
            "Write its dates as 2024-12-31, or name another."
        ) from None
    if n_gaps := np.isnan(instants).sum():
        notice(f"{where}: rows with no '{column.name}' ({n_gaps:,}) count as the earliest.")
    ranks = np.unique(np.where(np.isnan(instants), -np.inf, instants), return_inverse=True)[1]
    return ranks.astype(np.int64)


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

    features, target, group, fold, time = roles
    as_text = list(dict.fromkeys(name for name in (target, group, fold) if name is not None))
    frame = table.frame[list(dict.fromkeys([*features, *as_text, time or target]))]
    is_labelled = frame[target].notna()
    report_unlabelled(int(is_labelled.sum()), len(frame), target, where)
    if not is_labelled.all():
        frame = frame[is_labelled]
    for name, column in frame.items():
        if not is_nominal(column) and (is_infinite := np.isinf(column.to_numpy())).any():
            raise InputError(
                f"{place(frame.index[is_infinite.argmax()])}: column '{name}' holds an infinite "
                "value. Write a finite number or ? there, or drop the column."
            )
    if fold and frame[fold].hasnans:
        raise InputError(
            f"{place(frame[fold].isna().idxmax())}: the fold column '{fold}' is empty. "
            "Give every row a fold."
        )
    frame = frame.copy(deep=False)
    for name in as_text:
        frame[name] = _as_text(frame[name])
    return frame
