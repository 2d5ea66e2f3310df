"""The Bayesian signed-rank test (Benavoli et al. 2014; with a rope, Benavoli et al. 2017)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mcc.common.arrays import Floats
from mcc.stats.ties import rounded

_SAMPLES = 50_000
_MOST_WEIGHTS = 10_000_000
_PRIOR_STRENGTH = 0.5


@dataclass(frozen=True)
class Posterior:
    """The probabilities that a leads by more than the rope, that neither does, and that b does."""

    a_better: float
    equivalent: float
    b_better: float


@lru_cache(maxsize=1)
def _weights(n: int) -> Floats:
    samples = min(_SAMPLES, _MOST_WEIGHTS // n)
    # A fixed seed: the same table must always get the same conclusion.
    return np.random.default_rng(0).dirichlet([_PRIOR_STRENGTH, *[1.0] * n], samples)


def posterior_samples(advantages: Floats, rope: float) -> Floats:
    """Return (3, samples) of the chances that a leads, that neither does, and that b does.

    `advantages` is positive where a is better. The prior is one pseudo-observation at zero.
    """
    points = np.concatenate([[0.0], advantages])
    means = rounded((points[:, None] + points) / 2)
    weights = _weights(len(advantages))
    a_mass, b_mass = (
        ((weights @ np.heaviside(side * means - rope, 0.5)) * weights).sum(axis=1)
        for side in (1, -1)
    )
    return np.array([a_mass, 1 - a_mass - b_mass, b_mass])


def bayesian_signed_rank(advantages: Floats, rope: float) -> Posterior:
    masses = posterior_samples(advantages, rope)
    is_largest = masses == masses.max(axis=0)
    return Posterior(*(is_largest / is_largest.sum(axis=0)).mean(axis=1).tolist())
