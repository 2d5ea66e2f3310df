"""Pairwise coupling by least squares (Wu, Lin & Weng 2004, their second method)."""

from mcc.common.arrays import Floats, Ints
from mcc.learners.coupling import couple_by_least_squares
from mcc.reductions.base import Coupling


class WuLinWeng(Coupling):
    """Probabilities that fit the pairwise ones best in squared error, as in LIBSVM."""

    citation = "Wu, Lin & Weng 2004"

    def couple(self, r: Floats, counts: Ints) -> Floats:
        return couple_by_least_squares(r)
