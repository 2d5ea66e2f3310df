"""Ties, zeros and ranks that floating-point noise cannot disturb."""

from decimal import Context

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from mcc.common.arrays import Floats

_DIGITS = 12
_DECIMAL = Context(prec=_DIGITS)


def rounded(scores: ArrayLike) -> Floats:
    """Round to 12 significant digits, so that 0.30000000000000004 ties with 0.3."""
    values = np.asarray(scores, dtype=float)
    return np.array([float(f"{each:.{_DIGITS}g}") for each in values.flat]).reshape(values.shape)


def differences(a: ArrayLike, b: ArrayLike) -> Floats:
    """Return a - b, subtracted in decimal, so that 0.8 - 0.7 ties with 0.3 - 0.2."""
    left, right = (map(_DECIMAL.create_decimal, np.asarray(x, float).tolist()) for x in (a, b))
    return np.array([float(_DECIMAL.subtract(x, y)) for x, y in zip(left, right, strict=True)])


def rank_rows(scores: ArrayLike, higher_is_better: bool = True) -> Floats:
    """Rank the methods (columns) on each data set (row), with 1 for the best. Ties share a mean."""
    return rankdata(-rounded(scores) if higher_is_better else rounded(scores), axis=1)
