import numpy as np
import pytest
from scipy.optimize import lsq_linear
from sklearn.linear_model import ElasticNet, LassoLars, LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcc.common.errors import Notice
from mcc.stacking.combiners import elastic_net
from mcc.stacking.combiners.design import Design
from mcc.stacking.combiners.registry import make_combiner
from mcc.stacking.combiners.unpenalised import basic_solution

SHAPES = [(120, 12), (24, 40)]


def fit(kind, validation, **params):
    return make_combiner(kind, params)(validation)


def scaled(regressor):
    return make_pipeline(StandardScaler(), regressor)


def by_class(regressor, validation, test):
    return np.column_stack(
        [
            regressor.fit(validation.probabilities[:, :, label], target).predict(test[:, :, label])
            for label, target in enumerate(validation.indicators.T)
        ]
    )


def held_out_errors(regressors, validation):
    """Return (classes, regressors) squared errors."""
    split = PredefinedSplit(validation.folds.numbers)

    def error(regressor, label):
        inputs, target = validation.probabilities[:, :, label], validation.indicators[:, label]
        return np.square(cross_val_predict(regressor, inputs, target, cv=split) - target).sum()

    return np.array([[error(each, label) for each in regressors] for label in range(3)])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("kind", "params", "oracle"),
    [
        ("sg-ridge", {"penalty": 3}, Ridge(3)),
        ("sg-lasso", {"penalty": 0.02}, ElasticNet(0.02, l1_ratio=1, tol=1e-12, max_iter=10**5)),
        (
            "sg-elastic-net",
            {"penalty": 0.03, "alpha": 0.3},
            ElasticNet(0.03, l1_ratio=0.3, tol=1e-12, max_iter=10**5),
        ),
    ],
)
def test_fixed_penalties_match_scikit_learn(make_validation, shape, kind, params, oracle):
    validation, test = make_validation(*shape), make_validation(*shape, seed=1).probabilities
    scores = fit(kind, validation, **params).scores(test)
    np.testing.assert_allclose(scores, by_class(scaled(oracle), validation, test), atol=1e-6)


def test_full_stacking_is_ridge_on_every_output(make_validation):
    validation, test = make_validation(), make_validation(seed=1).probabilities
    oracle = scaled(Ridge(5)).fit(validation.probabilities.reshape(120, -1), validation.indicators)
    scores = fit("sg-full", validation, penalty=5).scores(test)
    np.testing.assert_allclose(scores, oracle.predict(test.reshape(120, -1)), atol=1e-9)


def test_each_class_gets_its_own_best_penalty_unless_shared(make_validation):
    validation, grid = make_validation(seed=2), np.geomspace(10, 1000, 9)
    # The members know nothing of the first class, which then wants the strongest penalty.
    validation.probabilities[:, :, 0] = np.random.default_rng(0).random((120, 12))
    errors = held_out_errors([scaled(Ridge(penalty)) for penalty in grid], validation)
    own = fit("sg-ridge", validation, penalty=list(grid)).info["penalties"]
    assert own == list(grid[errors.argmin(axis=1)])
    assert len(set(own)) > 1
    shared = fit("sg-shared", validation, penalty=list(grid)).info["penalties"]
    assert shared == [grid[errors.sum(axis=0).argmin()]] * 3


def test_the_lasso_chooses_the_penalty_that_lars_would(make_validation):
    validation, grid = make_validation(n_members=30), np.array([0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4])
    distinct = type(validation)(
        validation.probabilities[:, :-3], validation.labels, validation.folds
    )
    errors = held_out_errors([scaled(LassoLars(penalty)) for penalty in grid], distinct)
    chosen = fit("sg-lasso", validation, penalty=list(grid)).info["penalties"]
    assert chosen == list(grid[errors.argmin(axis=1)])


@pytest.mark.parametrize("seed", range(12))
def test_paths_are_optimal_on_nearly_equal_columns(seed):
    random = np.random.default_rng(seed)
    n_rows, alpha = random.integers(8, 90), random.choice([0.05, 0.5, 1.0])
    sources = random.random((n_rows, 15))
    blur = random.normal(size=(n_rows, 60)) * 10.0 ** random.integers(-9, 0, size=60)
    design = Design(np.tile(sources, 4) + blur, random.integers(1, 4, size=60))
    target = (sources[:, 0] + random.normal(size=n_rows) > 0.5) * 1.0
    target -= target.mean()
    path = elastic_net.elastic_net_path(design, target, elastic_net.PENALTIES, alpha)
    for penalty, weights in zip(elastic_net.PENALTIES, path, strict=True):
        slopes = (target - design.values @ weights) @ design.values / n_rows
        slopes -= penalty * (1 - alpha) * weights / design.copies
        used = weights != 0
        np.testing.assert_allclose(
            slopes[used], penalty * alpha * np.sign(weights[used]), atol=1e-7
        )
        assert np.all(np.abs(slopes[~used]) <= penalty * alpha + 1e-7)


def test_a_capped_path_gives_a_notice(make_validation, monkeypatch):
    monkeypatch.setattr(elastic_net, "CHANGES_PER_COLUMN", 0)
    monkeypatch.setattr(elastic_net, "_minimise", elastic_net._minimise.py_func)
    with pytest.warns(Notice, match="iteration cap"):
        fit("sg-lasso", make_validation(), penalty=0.01)


def test_a_large_lasso_penalty_leaves_the_class_shares(make_validation):
    blend = fit("sg-lasso", make_validation(n_rows=100), penalty=0.5)
    assert not blend.weights.any()
    np.testing.assert_allclose(blend.intercepts, [0.34, 0.33, 0.33])


def test_linear_stacking_is_least_squares(make_validation):
    validation, test = make_validation(), make_validation(seed=1).probabilities
    expected = by_class(LinearRegression(), validation, test)
    np.testing.assert_allclose(fit("sg-linear", validation).scores(test), expected, atol=1e-9)


def test_a_basic_solution_fits_exactly_with_as_many_weights_as_the_rank():
    random = np.random.default_rng(0)
    inputs = random.random((10, 6)) @ random.random((6, 30))
    target = inputs @ random.random(30)
    weights = basic_solution(inputs, target)
    assert np.count_nonzero(weights) == 6
    np.testing.assert_allclose(inputs @ weights, target)


def test_nonnegative_weights_match_a_bounded_solver(make_validation):
    validation = make_validation()
    blend = fit("sg-nonnegative", validation)
    inputs = np.column_stack([np.ones(120), validation.probabilities[:, :, 0]])
    bounds = [-np.inf] + [0] * 12, np.inf
    oracle = lsq_linear(inputs, validation.indicators[:, 0], bounds, "bvls", tol=1e-14)
    assert blend.weights.min() == 0
    scores = blend.scores(validation.probabilities)[:, 0]
    np.testing.assert_allclose(scores, inputs @ oracle.x, atol=1e-5)


def test_the_lasso_search_outlasts_a_bad_first_step(make_validation, monkeypatch):
    validation = make_validation()

    def path(design, target, penalties, alpha):
        """Keeps no member at first, then takes one step the wrong way."""
        exact = elastic_net.elastic_net_path(design, target, penalties, alpha)
        for penalty, weights in zip(penalties, exact, strict=True):
            yield weights * np.sign(0.06 - penalty) * (penalty < 0.08)

    monkeypatch.setattr("mcc.stacking.combiners.penalised.elastic_net_path", path)
    assert max(fit("sg-lasso", validation).info["penalties"]) < 0.06
