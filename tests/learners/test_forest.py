import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.ensemble import RandomForestClassifier

from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.trees.columns import rows_in_use
from mcc.learners.trees.forest import ForestTrainer
from mcc.learners.trees.sampling import bootstrap
from tests.learners.tree_helpers import PlainTree, bits, gini, random_problem


def grow_with_all_columns(plain, rows, impurity):
    tests = []
    for column, n_values in enumerate(plain.n_values):
        values = np.unique(plain.X[rows, column])
        cuts = [plain.cut(column, middle) for middle in (values[1:] + values[:-1]) / 2]
        tests += [plain.by_value(column)] if n_values else cuts
    costs = np.round([sum(map(impurity, plain.table(test, rows))) for test in tests], 9)
    if not len(rows) or not tests or costs.min() > impurity(plain.counts(rows)) - 1e-6:
        return None
    test = tests[costs.argmin()]
    return test, [grow_with_all_columns(plain, part, impurity) for part in plain.parts(test, rows)]


@pytest.mark.parametrize(("criterion", "impurity"), [("entropy", bits), ("gini", gini)])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_with_all_columns_it_averages_greedy_trees_on_the_bags(n_classes, criterion, impurity):
    features, labels, query = random_problem(n_classes, 60, n_classes)
    weights, expected = np.ones(60), []
    for tree in range(3):
        times = bootstrap(rows_in_use(labels, weights), weights, 7, tree)
        plain = PlainTree(features, labels, n_classes, times)
        expected.append(plain.predict(grow_with_all_columns(plain, plain.rows, impurity), query))
    params = {"n_estimators": 3, "max_features": 6, "criterion": criterion}
    model = ForestTrainer(features).fit(labels, n_classes, params, 7)
    np.testing.assert_allclose(model.probabilities(query), np.mean(expected, axis=0), atol=1e-12)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize("n_rows", [2, 9, 64, 65, 300, 9000])
def test_the_two_class_path_grows_the_trees_of_the_general_one(n_rows, criterion):
    features, labels, query = random_problem(n_rows, n_rows, 2, (0, 0, 3, 0, 2, 0, 90))
    trainer = ForestTrainer(features, np.r_[900.0, np.ones(n_rows - 1)] if n_rows > 300 else None)
    params = {"n_estimators": 5, "criterion": criterion, "max_features": 2}
    two, three = (trainer.fit(labels, n, params, 1).probabilities(query) for n in (2, 3))
    np.testing.assert_array_equal(two, three[:, :2])


@pytest.mark.parametrize(
    ("params", "n_tried"), [({}, 5), ({"criterion": "gini", "max_features": "sqrt"}, 3)]
)
def test_probabilities_are_near_those_of_scikit_learn(params, n_tried):
    features, labels, query = random_problem(0, 150, n_values=[0] * 15)
    model = ForestTrainer(features).fit(labels, 3, {**params, "n_estimators": 2000}, 0)
    criterion = params.get("criterion", "entropy")
    peer = RandomForestClassifier(300, criterion=criterion, max_features=n_tried, random_state=0)
    expected = peer.fit(features.values, labels).predict_proba(query.features.values)
    assert np.abs(model.probabilities(query) - expected).mean() < 0.03


@pytest.mark.parametrize(
    ("n_columns", "rule", "n_tried"), [(14, None, 4), (15, None, 5), (15, "sqrt", 3)]
)
def test_the_rules_for_the_number_of_columns(n_columns, rule, n_tried):
    features, labels, query = random_problem(0, n_values=[0] * n_columns)
    by_rule, by_number = (
        ForestTrainer(features).fit(labels, 3, {"max_features": each}, 0)
        for each in (rule, n_tried)
    )
    np.testing.assert_array_equal(by_rule.probabilities(query), by_number.probabilities(query))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_node_draws_columns_until_one_has_a_gain(n_classes):
    labels = np.arange(80) % 2
    features = Features.numeric(np.c_[np.ones((80, 30)), labels])
    model = ForestTrainer(features).fit(labels, n_classes, {"max_features": 1}, 0)
    np.testing.assert_array_equal(model.probabilities(Query(features))[:, 1], labels)


@pytest.mark.parametrize("weights", [np.ones(12), np.linspace(0.2, 3, 12)])
def test_bags_draw_rows_in_proportion_to_their_weights(weights):
    rows = rows_in_use(np.zeros(12, np.int64), weights)
    times = np.array([bootstrap(rows, weights, 3, member) for member in range(2000)])
    assert (times.sum(axis=1) == 12).all()
    assert chisquare(times.sum(axis=0), times.sum() * weights / weights.sum()).pvalue > 0.01


def test_neighbouring_seeds_share_no_bags():
    weights = np.ones(50)
    rows = rows_in_use(np.zeros(50, np.int64), weights)
    bags = {bootstrap(rows, weights, seed, tree).tobytes() for seed, tree in np.ndindex(20, 20)}
    assert len(bags) == 400
