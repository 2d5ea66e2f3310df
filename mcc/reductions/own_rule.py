"""A user's coupling rule: `couple(r, counts, **params)`, from r[n, K, K] to p[n, K]."""

from collections.abc import Callable
from typing import Any

from mcc.common.arrays import Floats, Ints
from mcc.reductions.base import Coupling


class OwnRule(Coupling):
    """A coupling given as a plain function."""

    function: Callable[..., Any]
    params: dict[str, Any]

    @property
    def title(self) -> str:
        return getattr(self.function, "__name__", "The coupling rule")

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return self.function(r, counts, **self.params)
