"""What every tree and neighbour trainer promises, on ordinary and on awkward tables."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mcc.common.errors import InputError
from mcc.data.features import UNSEEN, Features
from mcc.learners.base import Query
from mcc.learners.batch import LEFT_OUT
from mcc.learners.knn import NeighborsTrainer
from mcc.learners.trees.adaboost import AdaBoostTrainer
from mcc.learners.trees.bagging import BaggingTrainer
from mcc.learners.trees.c45 import C45Trainer
from mcc.learners.trees.forest import ForestTrainer
from mcc.learners.trees.stump import StumpTrainer
from tests.learners.tree_helpers import random_problem

LEARNERS = {
    "c45": (C45Trainer, {}),
    "c45 binary": (C45Trainer, {"binary_splits": True}),
    "c45 reduced error": (C45Trainer, {"reduced_error_pruning": True}),
    "forest": (ForestTrainer, {"n_estimators": 10}),
    "knn": (NeighborsTrainer, {"n_neighbors": 3}),
    "stump": (StumpTrainer, {}),
    "boosted c45": (AdaBoostTrainer, {"n_estimators": 4}),
    "boosted stumps": (AdaBoostTrainer, {"n_estimators": 4, "base": "stump"}),
    "bagging": (BaggingTrainer, {"n_estimators": 3}),
}
LARGEST = np.finfo(float).max


@pytest.fixture(params=LEARNERS.values(), ids=LEARNERS)
def learner(request):
    return request.param


@pytest.fixture
def predict(learner):
    def fit_and_score(features, labels, n_classes, query=None, weights=None):
        model = learner[0](features, weights).fit(labels, n_classes, learner[1], 11)
        return model.probabilities(query or Query(features))

    return fit_and_score


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_left_out_and_weightless_rows_are_as_good_as_absent(predict, n_classes, weighted):
    for seed in range(5):
        features, labels, query = random_problem(seed, 150, n_classes, (0, 0, 3, 0, 2, 30))
        rng = np.random.default_rng(seed)
        kept, weights = rng.random(150) < 0.6, (0.5 + rng.exponential(size=150)) ** weighted
        absent = predict(features.take(kept), labels[kept], n_classes, query, weights[kept])
        left_out = predict(features, np.where(kept, labels, LEFT_OUT), n_classes, query, weights)
        weightless = predict(features, labels, n_classes, query, weights * kept)
        np.testing.assert_array_equal(left_out, absent)
        np.testing.assert_array_equal(weightless, absent)


def test_threads_and_pickles_change_nothing(learner):
    features, labels, query = random_problem(0, 300)
    kind, params = learner
    trainer = kind(features)

    def fit(seed):
        return trainer.fit(np.roll(labels, seed) % 2, 2, params, seed)

    expected = [fit(seed).probabilities(Query(query.features)) for seed in range(12)]
    with ThreadPoolExecutor(3) as pool:
        models = pickle.loads(pickle.dumps(list(pool.map(fit, range(12)))))
        scored = list(pool.map(lambda model: model.probabilities(query), models))
    np.testing.assert_array_equal(scored, expected)


@pytest.mark.parametrize("n_rows", [0, 1, 63, 64, 65])
def test_a_rows_probabilities_do_not_depend_on_the_other_rows(predict, n_rows):
    features, labels, query = random_problem(1)
    some = predict(features, labels, 3, Query(query.features.take(slice(70 - n_rows, 70))))
    np.testing.assert_array_equal(some, predict(features, labels, 3, query)[70 - n_rows :])


@pytest.mark.parametrize("n_classes", [1, 2, 3])
def test_one_row_or_one_class_predicts_that_class(predict, n_classes):
    for n_rows in (1, 20):
        features, _, query = random_problem(0, n_rows)
        probabilities = predict(features, np.full(n_rows, n_classes - 1), n_classes, query)
        assert (probabilities.argmax(axis=1) == n_classes - 1).all()
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_no_rows_at_all_give_equal_probabilities(predict, n_classes):
    features, labels, _ = random_problem(0)
    probabilities = predict(features, np.full_like(labels, LEFT_OUT), n_classes)
    np.testing.assert_allclose(probabilities, 1 / n_classes)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_values", [[], [0, 4]], ids=["no columns", "constant columns"])
def test_columns_that_say_nothing_give_the_prior(predict, n_values, n_classes):
    features = Features(np.ones((600, len(n_values))), np.array(n_values, dtype=np.int64))
    probabilities = predict(features, (np.arange(600) % 4 == 0).astype(np.int64), n_classes)
    np.testing.assert_allclose(probabilities[:, 1], 0.25, atol=0.03)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "values", [(-LARGEST, LARGEST), (np.nextafter(LARGEST, 0), LARGEST), (2.0**53, 2.0**53 + 2)]
)
def test_values_at_the_limits_of_float64_are_told_apart(learner, predict, values, n_classes):
    if learner[0] is NeighborsTrainer and values[0] > 0:
        pytest.skip("To a learner that scales columns, values one rounding apart are equal.")
    labels = np.arange(60) % 2
    probabilities = predict(Features.numeric(np.array(values)[labels, None]), labels, n_classes)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), labels)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", [C45Trainer, ForestTrainer, NeighborsTrainer])
def test_thousands_of_nominal_values_each_keep_their_class(kind, n_classes):
    rng = np.random.default_rng(0)
    codes, classes = rng.permutation(5000), rng.integers(2, size=1200)
    features = Features(np.repeat(codes[:1200], 12)[:, None].astype(float), np.array([5000]))
    params = {"n_estimators": 10} if kind is ForestTrainer else {}
    model = kind(features).fit(np.repeat(classes, 12), n_classes, params, 0)
    points = np.r_[codes[:1300], UNSEEN][:, None]
    probabilities = model.probabilities(Query(Features(points, features.n_values)))
    np.testing.assert_array_equal(probabilities[:1200].argmax(axis=1), classes)
    np.testing.assert_allclose(probabilities[1200:, 1], classes.mean(), atol=0.01)


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        (C45Trainer, {"confidance": 0.1}, "Did you mean 'confidence'"),
        (C45Trainer, {"confidence": 1}, "between 0 and 1"),
        (C45Trainer, {"unpruned": "maybe"}, "true or false"),
        (ForestTrainer, {"n_estimators": 0}, "1 or more"),
        (ForestTrainer, {"max_features": 0.5}, "whole number"),
        (ForestTrainer, {"criterion": "giny"}, "'entropy' or 'gini'"),
        (NeighborsTrainer, {"n_neighbors": -1}, "1 or more"),
        (AdaBoostTrainer, {"base": "forest"}, "'c45' or 'stump'"),
        (StumpTrainer, {"depth": 2}, "takes no settings"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cure(kind, params, message):
    with pytest.raises(InputError, match=message):
        kind.settings(params)
