"""The stump, AdaBoost.M1 and bagging, and the prefixes of every ensemble."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.trees.adaboost import AdaBoostTrainer
from mcc.learners.trees.bagging import BaggingTrainer
from mcc.learners.trees.c45 import C45Trainer
from mcc.learners.trees.columns import rows_in_use
from mcc.learners.trees.forest import ForestTrainer
from mcc.learners.trees.sampling import bootstrap
from mcc.learners.trees.stump import StumpTrainer
from tests.learners.tree_helpers import PlainTree, bits, random_problem

PEER_STUMP = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0)


@pytest.mark.parametrize("seed", range(5))
def test_a_numeric_stump_is_scikit_learns(seed):
    features, labels, query = random_problem(seed, n_values=[0] * 5)
    weights = np.random.default_rng(seed).exponential(size=len(labels))
    model = StumpTrainer(features, weights).fit(labels, 3, {}, 0)
    expected = PEER_STUMP.fit(features.values, labels, weights).predict_proba(query.features.values)
    np.testing.assert_allclose(model.probabilities(query), expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_a_nominal_stump_sets_the_best_value_apart(seed):
    features, labels, query = random_problem(seed, n_values=[5, 5, 5])
    plain = PlainTree(features, labels, 3, np.ones(len(labels)))
    tests = [plain.one_value(column, code) for column, code in np.ndindex(3, 5)]
    best = min(tests, key=lambda test: sum(map(bits, plain.table(test, plain.rows))))
    model = StumpTrainer(features).fit(labels, 3, {}, 0)
    np.testing.assert_allclose(model.probabilities(query), plain.predict((best, [None] * 2), query))


def test_boosted_stumps_on_two_classes_are_scikit_learns():
    features, labels, query = random_problem(1, 200, 2, n_values=[0] * 5)
    model = AdaBoostTrainer(features).fit(labels, 2, {"base": "stump", "n_estimators": 15}, 0)
    peer = AdaBoostClassifier(PEER_STUMP, n_estimators=15, random_state=0)
    peer.fit(features.values, labels)
    np.testing.assert_allclose(model.votes, peer.estimator_weights_[peer.estimator_weights_ > 1e-9])
    predicted = model.probabilities(query).argmax(axis=1)
    np.testing.assert_array_equal(predicted, peer.predict(query.features.values))


@pytest.mark.parametrize("binary_splits", [False, True])
def test_boosted_c45_follows_the_paper(binary_splits):
    features, labels, query = random_problem(2, 200)
    params, weights, votes = {"binary_splits": binary_splits}, np.ones(200), 0
    for _ in range(5):
        tree = C45Trainer(features, weights).fit(labels, 3, params, 0)
        right = tree.probabilities(Query(features)).argmax(axis=1) == labels
        beta = weights[~right].sum() / weights[right].sum()
        votes += np.log(1 / beta) * np.eye(3)[tree.probabilities(query).argmax(axis=1)]
        weights = weights * beta**right / np.mean(weights * beta**right)
    model = AdaBoostTrainer(features).fit(labels, 3, {**params, "n_estimators": 5}, 0)
    np.testing.assert_allclose(model.probabilities(query), softmax(votes, axis=1), atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 6], ids=["perfect", "worse than half"])
def test_boosting_that_cannot_go_on_is_its_first_member(n_classes):
    labels = np.arange(60) % n_classes
    features = Features.numeric(labels[:, None])
    boosted = AdaBoostTrainer(features).fit(labels, n_classes, {"base": "stump"}, 0)
    stump, query = StumpTrainer(features).fit(labels, n_classes, {}, 0), Query(features)
    np.testing.assert_array_equal(boosted.probabilities(query), stump.probabilities(query))


def test_bagging_averages_c45_over_resampled_rows():
    features, labels, query = random_problem(3)
    params, weights, expected = {"binary_splits": True}, np.ones(len(labels)), []
    for member in range(4):
        times = bootstrap(rows_in_use(labels, weights), weights, 5, member)
        rows = np.repeat(np.arange(len(labels)), times)
        tree = C45Trainer(features.take(rows)).fit(labels[rows], 3, params, 0)
        expected.append(tree.probabilities(query))
    model = BaggingTrainer(features).fit(labels, 3, {**params, "n_estimators": 4}, 5)
    np.testing.assert_allclose(model.probabilities(query), np.mean(expected, axis=0))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", [ForestTrainer, AdaBoostTrainer, BaggingTrainer])
def test_a_prefix_is_the_smaller_ensemble(kind, n_classes):
    features, labels, query = random_problem(4, n_classes=n_classes)
    trainer = kind(features)
    large = trainer.fit(labels, n_classes, {"n_estimators": 12}, 9)
    for size in (1, 2, 7):
        expected = trainer.fit(labels, n_classes, {"n_estimators": size}, 9).probabilities(query)
        np.testing.assert_array_equal(large.prefix(size).probabilities(query), expected)
        assert not np.array_equal(large.probabilities(query), expected)
