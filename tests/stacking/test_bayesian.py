"""The posterior means, against integrals taken on a grid."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from mcc.stacking.combiners.bayesian import LASSO_RATE, PENALTIES, lasso_posterior, ridge_posterior
from mcc.stacking.combiners.design import Design


def problem(n_rows, copies, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_rows, len(copies))) + rng.normal(size=(n_rows, 1))
    target = 0.5 * values[:, 0] + rng.normal(size=n_rows)
    return Design(values, np.array(copies)), target - target.mean()


@pytest.mark.parametrize("copies", [[1, 2, 1], [1] * 9 + [3]], ids=["tall", "wide"])
def test_the_ridge_averages_over_the_noise_and_the_penalty(copies):
    design, target = problem(8, copies)
    # Centring takes one dimension away, so work in the other seven.
    basis = np.linalg.svd(np.eye(8) - 1 / 8)[0][:, :7]
    Z, y = basis.T @ np.repeat(design.values, copies, axis=1), basis.T @ target
    noises, evidence, means = np.logspace(-4, 2, 400), [], []
    for penalty in PENALTIES:
        covariance = np.eye(7) + Z @ Z.T / penalty
        densities = multivariate_normal(cov=covariance).pdf(y / noises[:, None]) / noises**7
        evidence.append(densities.sum())
        means.append(Z.T @ np.linalg.solve(covariance, y) / penalty)
    expected = np.add.reduceat(np.average(means, 0, evidence), np.cumsum([0, *copies[:-1]]))
    np.testing.assert_allclose(ridge_posterior(design, target)[0], expected, rtol=1e-5)


def test_the_lasso_samples_its_posterior():
    design, target = problem(100, [1, 1])
    axis = np.sinh(np.linspace(-6, 6, 201)) / 100  # Fine near 0, where the prior has its peak.
    weights = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    cells = np.outer(np.gradient(axis), np.gradient(axis)).ravel()
    squares = np.square(target - weights @ design.values.T).sum(axis=1)
    noise = np.geomspace(0.6, 1.8, 30)[:, None]
    # With the penalty integrated out, the prior of two weights is s^-2 (rate + |w| / s)^-3.
    prior = -2 * np.log(noise) - 3 * np.log(LASSO_RATE + np.abs(weights).sum(axis=1) / noise)
    chances = softmax(prior - 99 * np.log(noise) - squares / (2 * noise**2) + np.log(cells))
    sampled = lasso_posterior(design, target, 4000, np.random.default_rng(0))
    np.testing.assert_allclose(sampled, chances.sum(axis=0) @ weights, atol=0.01)
    assert np.abs(sampled - ridge_posterior(design, target)[0]).max() > 0.02
