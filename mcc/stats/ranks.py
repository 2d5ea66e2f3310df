"""Tests on the methods' ranks over data sets (Demsar 2006, JMLR 7, section 3.2.2)."""

import math
from dataclasses import dataclass
from functools import cache

from scipy import special
from scipy.stats import studentized_range

from mcc.common.arrays import Floats


@dataclass(frozen=True)
class Friedman:
    """The result of Friedman's test, and of Iman and Davenport's F form of it."""

    chi2: float
    df: int
    p: float
    iman_davenport_f: float
    """Infinite where every data set ranks the methods alike."""
    iman_davenport_p: float


def friedman(ranks: Floats, correct_ties: bool = True) -> Friedman:
    """Test whether any methods differ, from (data sets, methods) ranks; at least two of each."""
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    spread = (centred**2).sum() if correct_ties else n * k * (k * k - 1) / 12
    if spread == 0:
        return Friedman(0.0, k - 1, 1.0, 0.0, 1.0)
    chi2 = float((k - 1) * (centred.sum(axis=0) ** 2).sum() / spread)
    disagreement = n * (k - 1) - chi2
    if disagreement > 1e-9:
        f = (n - 1) * chi2 / disagreement
        f_p = float(special.fdtrc(k - 1, (k - 1) * (n - 1), f))
    else:
        # The F approximation would claim p = 0; this is the exact chance of full agreement.
        orders = math.factorial(k)
        for rank in set(ranks[0]):
            orders //= math.factorial(int((ranks[0] == rank).sum()))
        f, f_p = math.inf, math.exp((1 - n) * math.log(orders))
    return Friedman(chi2, k - 1, float(special.chdtrc(k - 1, chi2)), f, f_p)


def _standard_error(n_methods: int, n_datasets: int) -> float:
    return math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))


def rank_z_p(rank_gap: float, n_methods: int, n_datasets: int) -> float:
    """The two-sided, unadjusted p of a difference between two mean ranks."""
    return float(2 * special.ndtr(-abs(rank_gap) / _standard_error(n_methods, n_datasets)))


@cache
def nemenyi_p(rank_gap: float, n_methods: int, n_datasets: int) -> float:
    """The p of a difference between two mean ranks, which already allows for all pairs."""
    q = abs(rank_gap) * math.sqrt(2) / _standard_error(n_methods, n_datasets)
    return float(studentized_range.sf(q, n_methods, math.inf))


def critical_difference(n_methods: int, n_datasets: int, alpha: float) -> float:
    """The least difference of mean ranks that Nemenyi's test calls significant."""
    q = studentized_range.isf(alpha, n_methods, math.inf)
    return float(q / math.sqrt(2) * _standard_error(n_methods, n_datasets))
