"""The corrected resampled t test, for the repeats of one data set (Nadeau and Bengio 2003)."""

import math

from scipy import special

from mcc.common.arrays import Floats
from mcc.stats.effect import Effect


def corrected_t(differences: Floats, test_fraction: float, alpha: float) -> tuple[float, Effect]:
    """Return the two-sided p and the mean difference. Needs two repeats or more.

    Repeats share training rows, so the variance of their mean is (1/n + test/train) times the
    variance of one, not 1/n times.
    """
    n, mean = len(differences), float(differences.mean())
    if differences.min() == differences.max():
        # No spread to scale by: all that can be said is that n repeats agree in sign.
        return (2.0 ** (1 - n) if mean else 1.0), Effect(mean, mean, mean, 1 - alpha)
    error = math.sqrt((1 / n + test_fraction / (1 - test_fraction)) * differences.var(ddof=1))
    margin = float(special.stdtrit(n - 1, 1 - alpha / 2)) * error
    p = float(2 * special.stdtr(n - 1, -abs(mean) / error))
    return p, Effect(mean, mean - margin, mean + margin, 1 - alpha)
