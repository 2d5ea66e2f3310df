"""StackingC by the posterior mean of the weights, as Reid (2010), Section 3.5, proposes.

Both models regress a class's centred indicator y on standardised columns Z, with Gaussian noise of
variance s^2 and the prior 1/s^2. The prior's strength is integrated out, so no folds are needed.
"""

from functools import partial

import numpy as np
from scipy.linalg.blas import dtrmv, dtrsv
from scipy.special import softmax

from mcc.common.arrays import Floats
from mcc.stacking.combiners.base import Blend, Validation
from mcc.stacking.combiners.design import Design, DistinctColumns
from mcc.stacking.combiners.ridge import ridge_path
from mcc.stacking.combiners.unpenalised import class_by_class

PENALTIES = np.logspace(-2, 6, 81)
"""The ridge penalties that are equally likely beforehand."""
LASSO_RATE = 0.01
"""Of the exponential prior on the lasso's penalty, whose mean is therefore 100."""
_LEAST_SQUARES = 1e-12
"""A floor for the residual sum of squares, which one perfect member takes to 0."""


def ridge_posterior(design: Design, target: Floats) -> tuple[Floats, Floats]:
    """Return the mean weights and each penalty's probability, if w ~ N(0, s^2 / penalty)."""
    weights = np.array(list(ridge_path(design, target, PENALTIES.tolist())))
    squares = np.maximum(target @ target - weights @ (target @ design.values), _LEAST_SQUARES)
    log_determinants = np.log1p(design.spectrum[0][:, None] / PENALTIES).sum(axis=0)
    chances = softmax(-(log_determinants + (len(target) - 1) * np.log(squares)) / 2)
    return chances @ weights, chances


def lasso_posterior(
    design: Design, target: Floats, sweeps: int, rng: np.random.Generator
) -> Floats:
    """Return the mean weights if each is Laplace with scale s / penalty (Park & Casella 2008).

    This is their Gibbs sampler, but it draws the weights one at a time, which spares a Cholesky
    factorisation in each sweep. It starts at the ridge's answer, and drops the first fifth.
    """
    n_rows, n_columns = design.values.shape
    products, norms = target @ design.values, design.gram.diagonal()
    # Drawing the weights in turn is one Gauss-Seidel step, with noise added to its right side.
    lower = np.asfortranarray(np.tril(design.gram))
    weights, chances = ridge_posterior(design, target)
    precisions = np.full(n_columns, PENALTIES[chances.argmax()])
    total, burn_in = np.zeros(n_columns), sweeps // 5
    for sweep in range(sweeps):
        np.fill_diagonal(lower, 0)
        from_later = dtrmv(lower, weights, lower=1, trans=1)
        fitted = 2 * weights @ from_later + (norms + precisions) @ weights**2
        squares = max(target @ target - 2 * products @ weights + fitted, _LEAST_SQUARES)
        noise = np.sqrt(squares / rng.chisquare(n_rows - 1 + n_columns))
        np.fill_diagonal(lower, norms + precisions)
        jitter = noise * np.sqrt(norms + precisions) * rng.standard_normal(n_columns)
        weights = dtrsv(lower, products - from_later + jitter, lower=1)
        sizes = np.abs(weights) / noise
        penalty = rng.gamma(n_columns + 1, 1 / (sizes.sum() + LASSO_RATE))
        precisions = rng.wald(penalty / sizes, penalty**2)
        total += weights * (sweep >= burn_in)
    return total / (sweeps - burn_in)


def _ridge(columns: DistinctColumns, target: Floats) -> tuple[Floats, float]:
    design = Design(columns.values, columns.copies)
    scaled, _ = ridge_posterior(design, target - target.mean())
    weights, intercept = design.unscaled(scaled, target.mean())
    return columns.shared_evenly(weights), intercept


def _lasso(
    sweeps: int, seed: int, columns: DistinctColumns, target: Floats
) -> tuple[Floats, float]:
    design = Design(columns.values, np.ones_like(columns.copies))  # Equal columns count once.
    scaled = lasso_posterior(design, target - target.mean(), sweeps, np.random.default_rng(seed))
    weights, intercept = design.unscaled(scaled, target.mean())
    return columns.shared_evenly(weights), intercept


def bayesian_ridge(validation: Validation) -> Blend:
    return class_by_class(validation, _ridge)


def bayesian_lasso(validation: Validation, sweeps: int) -> Blend:
    return class_by_class(validation, partial(_lasso, sweeps, validation.seed))
