"""The signed-rank test (Wilcoxon 1945) and its estimate of the shift (Hodges and Lehmann 1963)."""

import math
from functools import lru_cache

import numpy as np
from scipy import special, stats

from mcc.common.arrays import Floats
from mcc.stats.effect import Effect

# The exact distribution costs n cubed; past this the normal one is as good.
_MOST_EXACT = 200


@lru_cache(maxsize=256)
def _null_cdf(weights: tuple[int, ...]) -> Floats:
    """P(sum <= s) for each s, where every weight is included by the toss of a coin."""
    mass = np.zeros(sum(weights) + 1)
    mass[0] = 1.0
    for weight in weights:
        mass[weight:] += mass[:-weight].copy()
        mass /= 2
    return np.cumsum(mass)


def signed_ranks(differences: Floats) -> Floats:
    """The mid-ranks of the non-zero differences' sizes, each with its difference's sign."""
    nonzero = differences[differences != 0]
    return np.sign(nonzero) * stats.rankdata(np.abs(nonzero))


def wilcoxon_p(differences: Floats, tie_free: bool = False) -> float:
    """Two-sided p with zeros dropped, exact over all signs of the actual mid-ranks.

    `tie_free` reads p as from a printed table, as Reid (2010) does: the statistic is rounded down,
    and the null distribution is that of the ranks 1 to n.
    """
    signed = signed_ranks(differences)
    ranks = np.abs(signed)
    if not len(ranks):
        return 1.0
    smaller_sum = (ranks.sum() - abs(signed.sum())) / 2
    if len(ranks) > _MOST_EXACT:
        tail = special.ndtr(-abs(signed.sum()) / math.sqrt((ranks**2).sum()))
    elif tie_free:
        tail = _null_cdf(tuple(range(1, len(ranks) + 1)))[int(smaller_sum)]
    else:
        tail = _null_cdf(tuple(sorted(int(2 * rank) for rank in ranks)))[int(2 * smaller_sum)]
    return min(1.0, 2 * float(tail))


def hodges_lehmann(differences: Floats, alpha: float) -> Effect:
    """The median of the differences' pairwise means, with the signed-rank interval."""
    n = len(differences)
    first, second = np.triu_indices(n)
    means = np.sort((differences[first] + differences[second]) / 2)
    confidence = 1 - alpha
    if n > _MOST_EXACT:
        deviation = math.sqrt(n * (n + 1) * (2 * n + 1) / 24)
        trimmed = int(n * (n + 1) / 4 + special.ndtri(alpha / 2) * deviation)
    else:
        cdf = _null_cdf(tuple(range(1, n + 1)))
        trimmed = int(np.searchsorted(cdf, alpha / 2, side="right")) - 1
        if trimmed < 0:
            trimmed, confidence = 0, 1 - 2 * float(cdf[0])
    low, high = float(means[trimmed]), float(means[-1 - trimmed])
    return Effect(float(np.median(means)), low, high, confidence)
