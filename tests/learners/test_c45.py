import numpy as np
import pytest

from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.trees.c45 import C45Trainer
from tests.learners.tree_helpers import PlainC45, random_problem

VARIANTS = [
    {},
    {"unpruned": True},
    {"binary_splits": True},
    {"subtree_raising": False},
    {"confidence": 0.05},
    {"confidence": 0.5, "min_leaf": 1},
    {"confidence": 0.75, "min_leaf": 5},
]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("seed", "params"), list(enumerate(VARIANTS)))
def test_it_matches_a_plain_recursive_c45(seed, params, weighted):
    features, labels, query = random_problem(seed, n_rows=70)
    weights = np.random.default_rng(seed).exponential(1.5, 70) if weighted else np.ones(70)
    growth = {name: params[name] for name in ("min_leaf", "binary_splits") if name in params}
    plain = PlainC45(features, labels, 3, weights, **growth)
    tree = plain.grow(plain.rows)
    if not params.get("unpruned"):
        pruning = params.get("confidence", 0.25), params.get("subtree_raising", True)
        tree = plain.prune(tree, plain.rows, *pruning)
    model = C45Trainer(features, weights).fit(labels, 3, params, 0)
    assert model.n_leaves == plain.total(tree, plain.rows, lambda _: 1)
    np.testing.assert_allclose(model.probabilities(query), plain.predict(tree, query), atol=1e-12)


@pytest.mark.parametrize("params", [*VARIANTS, {"reduced_error_pruning": True}])
def test_integer_weights_equal_repeated_rows(params):
    for seed in range(20):
        features, labels, query = random_problem(seed, n_values=(0, 0, 3, 40))
        times = np.random.default_rng(seed).integers(4, size=len(labels))
        rows = np.repeat(np.arange(len(labels)), times)
        weighted = C45Trainer(features, times.astype(float)).fit(labels, 3, params, 0)
        repeated = C45Trainer(features.take(rows)).fit(labels[rows], 3, params, 0)
        np.testing.assert_array_equal(weighted.probabilities(query), repeated.probabilities(query))


@pytest.mark.parametrize("binary_splits", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_reduced_error_pruning_keeps_what_helps_on_every_third_row(seed, binary_splits):
    features, labels, query = random_problem(seed)
    held = np.concatenate([np.flatnonzero(labels == label)[2::3] for label in range(3)])
    weights = 1.0 - np.isin(np.arange(len(labels)), held)
    plain = PlainC45(features, labels, 3, weights, binary_splits=binary_splits)

    def prune(tree, rows, held, guess):
        guess = plain.counts(rows).argmax() if len(rows) else guess
        as_leaf = (labels[held] != guess).sum()
        if tree is None:
            return None, as_leaf
        parts = zip(tree[1], plain.parts(tree[0], rows), plain.parts(tree[0], held), strict=True)
        children, errors = zip(*(prune(*part, guess) for part in parts), strict=True)
        return ((tree[0], children), sum(errors)) if sum(errors) < as_leaf else (None, as_leaf)

    tree, _ = prune(plain.grow(plain.rows), plain.rows, held, None)
    params = {"reduced_error_pruning": True, "binary_splits": binary_splits}
    model = C45Trainer(features).fit(labels, 3, params, 0)
    np.testing.assert_allclose(model.probabilities(query), plain.predict(tree, query), atol=1e-12)


def test_unpruned_overrides_reduced_error_pruning():
    features, labels, query = random_problem(0)
    trainer = C45Trainer(features)
    both = trainer.fit(labels, 3, {"unpruned": True, "reduced_error_pruning": True}, 0)
    unpruned = trainer.fit(labels, 3, {"unpruned": True}, 0)
    np.testing.assert_array_equal(both.probabilities(query), unpruned.probabilities(query))


def test_a_chain_deeper_than_the_recursion_limit_is_fitted():
    n_codes = 1100
    features = Features(np.arange(n_codes, dtype=float)[:, None], np.array([n_codes]))
    labels = np.arange(n_codes)
    params = {"binary_splits": True, "unpruned": True, "min_leaf": 1}
    model = C45Trainer(features).fit(labels, n_codes, params, 0)
    assert model.n_leaves == n_codes
    np.testing.assert_array_equal(model.probabilities(Query(features)), np.eye(n_codes))
