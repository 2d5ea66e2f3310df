"""The quick way through a regular block of rows: pandas's C parser."""

import io
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.data.formats.table import RawColumn

_WIDE = 1000
# Before 3.1, pandas by default misreads a long number's last bit, and that would change the splits.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_NUMBERS = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def read_in_bulk(
    text: str, start: int, is_numeric: Sequence[bool], missing: Collection[str], **dialect: Any
) -> list[Floats | RawColumn] | None:
    """Return a column for each flag from `text[start:]`, or None if a careful reader must try.

    A short row shows as empty words. Columns past the last flag must be empty throughout.
    """
    stream = io.BytesIO(text.encode())
    stream.seek(len(text[:start].encode()))
    try:
        frame = pd.read_csv(
            stream,
            header=None,
            dtype={n: float if flag else object for n, flag in enumerate(is_numeric)},
            na_values={n: list(missing) for n, flag in enumerate(is_numeric) if flag},
            low_memory=len(is_numeric) < _WIDE,
            keep_default_na=False,
            skipinitialspace=True,
            **_EXACT_NUMBERS,
            **dialect,
        )
    except (ValueError, OverflowError):
        return None
    arrays = [column.to_numpy() for _, column in frame.items()]
    arrays, surplus = arrays[: len(is_numeric)], arrays[len(is_numeric) :]
    if len(arrays) < len(is_numeric) or any((array != "").any() for array in surplus):
        return None
    # The message about an infinite value needs its line.
    if any(array.dtype == float and np.isinf(array).any() for array in arrays):
        return None
    return [array if array.dtype == float else RawColumn.of(array) for array in arrays]
