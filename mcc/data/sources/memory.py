"""Tables that Python hands over, which a config's data sets name as `memory:NAME`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mcc.common.errors import InputError
from mcc.data.formats.numerals import BLANKS
from mcc.data.formats.table import ParsedFile, as_floats, cell_text, holds_numbers

_TABLES: ContextVar[Mapping[str, pd.DataFrame]] = ContextVar("tables")


@contextmanager
def tables_in_memory(tables: Mapping[str, pd.DataFrame]) -> Iterator[None]:
    """Offer tables, whose labels come last, to whatever is loaded inside the block."""
    token = _TABLES.set(tables)
    try:
        yield
    finally:
        _TABLES.reset(token)


def memory_table(name: str) -> ParsedFile:
    if name not in _TABLES.get({}):
        raise InputError(f"There is no table '{name}' in memory. Give its X and y to mcc.run.")
    frame = _TABLES.get()[name]
    return ParsedFile(frame, frame.columns[-1])


def as_frame(X: Any, where: str) -> pd.DataFrame:
    """Return any table with text for names. An array's are those of a file without a header."""
    if isinstance(X, pd.DataFrame):
        return X.rename(columns=str)
    if sparse.issparse(X):
        X = X.toarray()
    cells = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
    if cells.ndim != 2:
        raise InputError(f"{where} is not a table of rows and columns. Give a DataFrame.")
    names = [f"column{number + 1}" for number in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names).infer_objects()


def as_categories(column: pd.Series) -> pd.Categorical:
    """Return the values as text: in their declared order if they have one, or else sorted."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.cat.codes.to_numpy(), [*map(cell_text, column.cat.categories)]
        categories = pd.Index(texts, dtype=str).unique()
    else:
        codes, values = pd.factorize(column)
        texts = [*map(cell_text, values)]
        categories = pd.Index(sorted(set(texts) - set(BLANKS)), dtype=str)
    places = np.append(categories.get_indexer(pd.Index(texts, dtype=str)), -1)
    return pd.Categorical.from_codes(places[codes], categories)


def check_aligned(X: Any, where: str = "", **others: Any) -> None:
    """Rows are joined by position, which is wrong if only one side was sorted or shuffled."""
    for name, other in others.items():
        if isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame):
            own, its = X.index, other.index
            if not own.equals(its) and own.isin(its).all() and its.isin(own).all():
                raise InputError(
                    f"{where}X and {name} have the same index in different orders, so their rows "
                    f"would not match. Give {name}.loc[X.index], or {name}.to_numpy() if the "
                    "positions do match."
                )


def labelled_table(X: Any, y: Any, where: str) -> pd.DataFrame:
    """Join features and labels, row by row, with the types that a reader would give them."""
    frame = as_frame(X, f"{where}: X")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{where}: two columns of X are named '{twice}'. Rename one of them.")
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if np.shape(y) != (len(frame),):
        raise InputError(
            f"{where}: X has {len(frame):,} rows, but y has the shape {np.shape(y)}. "
            "Give one label for each row."
        )
    check_aligned(X, f"{where}: ", y=y)
    labels = pd.Series(y)
    target = "class" if labels.name is None else str(labels.name)
    classes = as_categories(labels)
    if target in frame and list(as_categories(frame[target])) == list(classes):
        raise InputError(
            f"{where}: X holds the labels too, in its column '{target}'. Remove that column from X."
        )
    while target in frame:
        target += "_"
    columns = {
        name: as_floats(column) if holds_numbers(column) else as_categories(column)
        for name, column in frame.items()
    }
    return pd.DataFrame(columns | {target: classes})
