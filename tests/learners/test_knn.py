import pickle

import numpy as np
import pytest

from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.batch import LEFT_OUT
from mcc.learners.knn import NeighborsTrainer
from tests.learners.tree_helpers import random_problem


def plain_knn(features, labels, weights, query, k):
    low, span = features.values.min(axis=0), np.ptp(features.values, axis=0)
    ours, theirs = features.values[None], query.features.values[:, None]
    squares = ((ours - low) / span - (theirs - low) / span) ** 2
    distances = np.where(features.n_values, ours != theirs, squares).cumsum(axis=2)[..., -1]
    bound = np.sort(distances)[:, min(k, len(labels)) - 1]
    votes = (distances <= bound[:, None]) * weights @ np.eye(3)[labels] + 1 / weights.sum()
    return votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("memory", ["1024", "0"])
@pytest.mark.parametrize("n_values", [(0, 0, 3, 0), (2, 3)], ids=["mixed", "many ties"])
@pytest.mark.parametrize("k", [1, 4, 500])
def test_it_matches_a_full_distance_matrix_within_any_memory(k, n_values, memory, monkeypatch):
    monkeypatch.setenv("MCC_MEMORY_MB", memory)
    features, labels, query = random_problem(k, n_values=n_values)
    weights = np.random.default_rng(k).exponential(1.5, len(labels))
    model = NeighborsTrainer(features, weights).fit(labels, 3, {"n_neighbors": k}, 0)
    expected = plain_knn(features, labels, weights, query, k)
    np.testing.assert_allclose(model.probabilities(query), expected, atol=1e-12)


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("step", [1.0, 1e-4, 1e-9])
def test_the_screen_loses_no_neighbour_to_rounding(k, step):
    rng = np.random.default_rng(k)
    values = rng.integers(2, size=(2100, 3)) + step * rng.integers(9, size=(2100, 3))
    values[-9:, 0] = 10.0 ** np.arange(1, 90, 10)
    features, labels = Features.numeric(values[:2001]), rng.integers(3, size=2001)
    query = Query(Features.numeric(values[2001:]))
    model = NeighborsTrainer(features).fit(labels, 3, {"n_neighbors": k}, 0)
    expected = plain_knn(features, labels, np.ones(2001), query, k)
    np.testing.assert_allclose(model.probabilities(query), expected, atol=1e-12)


def test_one_query_serves_models_of_other_tables_rows_and_k():
    _, labels, query = random_problem(0)
    for seed, n_left_out, k in np.ndindex(2, 2, 2):
        kept = np.where(np.arange(len(labels)) < 30 * n_left_out, LEFT_OUT, labels)
        model = NeighborsTrainer(random_problem(seed)[0]).fit(kept, 3, {"n_neighbors": k + 1}, 0)
        shared = pickle.loads(pickle.dumps(model)).probabilities(query)
        np.testing.assert_array_equal(shared, model.probabilities(Query(query.features)))


def test_a_column_that_is_constant_in_training_is_ignored():
    features = Features.numeric(np.array([[5.0, 0], [5, 1]]))
    model = NeighborsTrainer(features).fit(np.array([0, 1]), 2, {}, 0)
    probabilities = model.probabilities(Query(Features.numeric(np.array([[1e300, 0.9]]))))
    np.testing.assert_allclose(probabilities, [[0.25, 0.75]])
