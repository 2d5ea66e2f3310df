from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.linear_model import lars_path as reference_path
from sklearn.preprocessing import StandardScaler

from mcc.stacking.combiners import lars
from mcc.stacking.combiners.design import Design
from mcc.stacking.combiners.registry import make_combiner


def regression(n_rows, n_columns, seed=0):
    """Return correlated columns, so that weights leave the path as well as enter it."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=n_rows)
    values = truth[:, None] + 0.3 * random.normal(size=(n_rows, n_columns))
    target = (truth + random.normal(size=n_rows) > 0) * 1.0
    return Design(values, np.ones(n_columns, int)), target - target.mean()


@pytest.mark.parametrize("shape", [(80, 25), (20, 50)])
@pytest.mark.parametrize("penalty", [0.1, 0.01, 0.001])
def test_a_fraction_is_the_lasso_of_the_same_norm(shape, penalty):
    design, target = regression(*shape)
    expected = Lasso(penalty, tol=1e-13, max_iter=10**6).fit(design.values, target).coef_
    path = lars.lars_path(design, target)
    (weights,) = path.at(np.array([np.abs(expected).sum() / path.norms[-1]]))
    np.testing.assert_allclose(weights, expected, atol=1e-7)


def test_a_wide_path_ends_at_the_exact_fit_of_least_norm():
    design, target = regression(30, 90)
    path = lars.lars_path(design, target)
    least = linprog(np.ones(180), A_eq=np.hstack([design.values, -design.values]), b_eq=target)
    assert len(path.knots) > 30 and not path.is_capped
    np.testing.assert_allclose(path.knots[-1], least.x[:90] - least.x[90:], atol=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_knots_are_optimal_on_nearly_equal_columns(seed):
    random = np.random.default_rng(seed)
    n_rows = random.integers(8, 120)
    blur = random.normal(size=(n_rows, 60)) * 10.0 ** random.integers(-9, 0, size=60)
    design = Design(np.tile(random.random((n_rows, 15)), 4) + blur, np.ones(60, int))
    target = random.integers(2, size=n_rows) * 1.0
    target -= target.mean()
    path = lars.lars_path(design, target)
    for weights in path.knots[1:]:
        slopes = (target - design.values @ weights) @ design.values / n_rows
        used = np.abs(weights) > 1e-9
        # A column left out as collinear may be steeper by about the root of COLLINEAR.
        expected = np.abs(slopes).max() * np.sign(weights[used])
        np.testing.assert_allclose(slopes[used], expected, atol=1e-5)
    assert np.abs(slopes).max() < 1e-5


def test_the_ends_are_the_class_shares_and_least_squares(make_validation):
    validation, test = make_validation(), make_validation(seed=1).probabilities
    constant, saturated = (make_combiner("sg-lars", {"fraction": f})(validation) for f in (0, 1))
    np.testing.assert_allclose(constant.scores(test), 1 / 3)
    for label, target in enumerate(validation.indicators.T):
        inputs = validation.probabilities[:, :, label]
        oracle = LinearRegression().fit(inputs, target)
        expected = oracle.predict(test[:, :, label])
        np.testing.assert_allclose(saturated.scores(test)[:, label], expected, atol=1e-9)
        norm = np.abs(oracle.coef_) @ inputs.std(axis=0)
        assert saturated.info["saturated_norms"][label] == pytest.approx(norm)


def test_each_class_gets_the_fraction_of_least_held_out_error(make_validation):
    validation = make_validation(n_members=25)
    distinct = replace(validation, probabilities=validation.probabilities[:, :-3])
    chosen = make_combiner("sg-lars", {})(validation).info["fractions"]
    for label, target in enumerate(validation.indicators.T):
        inputs, errors = distinct.probabilities[:, :, label], np.zeros(101)
        for held in (validation.folds.numbers == fold for fold in range(5)):
            scaler, mean = StandardScaler().fit(inputs[~held]), target[~held].mean()
            *_, knots = reference_path(
                scaler.transform(inputs[~held]), target[~held] - mean, method="lasso"
            )
            norms = np.abs(knots).sum(axis=0)
            weights = [np.interp(lars.FRACTIONS, norms / norms[-1], each) for each in knots]
            predicted = scaler.transform(inputs[held]) @ weights + mean
            errors += np.square(predicted - target[held, None]).sum(axis=0)
        assert chosen[label] == lars.FRACTIONS[errors.argmin()]


def test_a_capped_path_is_recorded(make_validation, monkeypatch):
    validation = make_validation(n_rows=24, n_members=60)
    assert not any(make_combiner("sg-lars", {})(validation).info["capped"])
    monkeypatch.setattr(lars, "STEPS_PER_COLUMN", 1)
    assert all(make_combiner("sg-lars", {})(validation).info["capped"])
