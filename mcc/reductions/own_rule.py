"""A user's coupling rule: `couple(r, counts, **params)`, from r[n, K, K] to p[n, K]."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.errors import InputError
from mcc.reductions.base import Coupling


class OwnRule(Coupling):
    citation = "your own"
    function: Callable[..., Any]
    params: dict[str, Any]

    def couple(self, r: Floats, counts: Ints) -> Floats:
        support = np.asarray(self.function(r, counts.copy(), **self.params), dtype=np.float64)
        name = getattr(self.function, "__name__", "The coupling rule")
        if support.shape != r.shape[:2]:
            raise InputError(
                f"{name} returned shape {support.shape} for r of shape {r.shape}. "
                f"Return one probability for each row and class: shape {r.shape[:2]}."
            )
        if not np.isfinite(support).all() or (support < -1e-9).any():
            raise InputError(
                f"{name} returned a negative, infinite or NaN value. Return probabilities; note "
                "that r can hold 0 and 1, and that its diagonal is 0."
            )
        return np.maximum(support, 0)
