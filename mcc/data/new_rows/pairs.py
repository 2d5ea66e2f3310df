"""The further files of a data set that is given as pairs of training and test files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.data.dataset import is_nominal
from mcc.data.formats.numerals import is_number
from mcc.data.given import stacked
from mcc.data.new_rows.blocks import read_blocks
from mcc.data.new_rows.columns import ColumnMatcher, required_positions
from mcc.data.notation import Notation
from mcc.data.schema import Column, Schema
from mcc.data.sources.memory import as_categories
from mcc.data.spec import DatasetEntry


def report_unlabelled(n_labelled: int, n_rows: int, target: str, where: str) -> None:
    if not n_labelled:
        raise InputError(
            f"{where}: no row has a label in '{target}'. Choose another column with `target`."
        )
    if n_labelled < n_rows:
        notice(
            f"{where}: dropped {n_rows - n_labelled:,} of {n_rows:,} rows, "
            f"which have no label in '{target}'."
        )


def read_pairs(
    entry: DatasetEntry, base: Path, first: pd.DataFrame, n_read: int, group: str | None,
    notation: Notation,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:  # fmt: skip
    """Yield the training and test rows of each pair of files, given the first training file's."""
    columns = [
        Column(str(name), list(cells.cat.categories) if is_nominal(cells) else None)
        for name, cells in first.items()
    ]
    # Open dates in the first file are refused later, unless they are to be read as categories.
    settled = {name: each for name, each in notation.dates.items() if not each.is_open}
    schema = Schema(columns, [], replace(notation, dates=settled))

    def read(path: str) -> pd.DataFrame:
        nonlocal n_read
        rows, n_rows = _later_rows(path, schema, entry.encoding, base)
        rows.index += n_read
        n_read += n_rows
        return rows

    for place, pair in enumerate(entry.file_pairs):
        train, test = read(pair.train) if place else first, read(pair.test)
        if group and (shared := set(train[group].dropna()) & set(test[group])):
            raise InputError(
                f"{pair.test}: the group '{min(shared)}' is in the training file too. "
                "Keep each group in one file, or remove `group`."
            )
        labels = set(test[notation.target])
        if labels.isdisjoint(train[notation.target]) and not all(map(is_number, labels)):
            raise InputError(
                f"{pair.test}: none of its labels ({listed(sorted(labels), 3)}) is a class of "
                f"{pair.train}. Spell them alike."
            )
        yield train, test


def _later_rows(
    path: str, schema: Schema, encoding: str | None, base: Path
) -> tuple[pd.DataFrame, int]:
    """Read a further file's labelled rows as the first was read. Also count all its rows."""
    matcher, target, parts, n_rows = ColumnMatcher(schema), schema.notation.target, [], 0
    for block in read_blocks(path, schema, encoding, base=base):
        (place,) = required_positions([target], list(block.frame), block.where)
        is_labelled = as_categories(block.frame.iloc[:, place]).codes >= 0
        rows = matcher.conformed(block.take(is_labelled))
        parts.append(rows.set_axis(n_rows + np.flatnonzero(is_labelled)))
        n_rows += len(is_labelled)
    report_unlabelled(sum(map(len, parts)), n_rows, target, block.where)
    return reduce(stacked, parts), n_rows
