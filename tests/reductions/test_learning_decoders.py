import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import make_blobs
from sklearn.tree import DecisionTreeClassifier

import mcc
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.btc import ClassTree
from tests.reductions.decoding import fitted, normalised, scores_of, support

LABELS = np.arange(60) % 4
RNG = np.random.default_rng(0)
R = RNG.random((25, 6))


def at(X):
    return Features.numeric(np.asarray(X, float))


def test_dcs_is_weighted_voting_among_the_classes_nearby():
    everywhere = fitted("dcs", LABELS, X=np.arange(60.0)[:, None])
    expected = support("wv", R, [15] * 4)
    np.testing.assert_allclose(everywhere(scores_of(R), at(RNG.uniform(0, 60, (25, 1)))), expected)

    labels = np.repeat([0, 1, 2, 3], [30, 15, 15, 15])
    in_a_row = fitted("dcs", labels, X=np.arange(75.0)[:, None])
    lone, grown, two = in_a_row(scores_of(R[:3]), at([[0], [20], [29.5]]))
    assert lone.tolist() == [1, 0, 0, 0]
    np.testing.assert_allclose(grown, [R[1, 0], 1 - R[1, 0], 0, 0])
    np.testing.assert_allclose(two, [R[2, 0], 1 - R[2, 0], 0, 0])


def test_drcw_halves_weighted_votes_at_equal_distances_and_favours_the_near():
    for X, query in [
        (np.eye(4)[LABELS], np.zeros((25, 4))),
        (np.zeros((60, 1)), np.zeros((25, 1))),
    ]:
        result = fitted("drcw", LABELS, X=X)(scores_of(R), at(query))
        np.testing.assert_allclose(result, support("wv", R, [15] * 4) / 2)
    decoder = fitted("drcw", np.array([0, 1]), X=np.array([[0.0], [3.0]]))
    np.testing.assert_allclose(decoder(scores_of(np.array([[0.5]])), at([[1]])), [[0.4, 0.1]])


@pytest.mark.parametrize("seed", range(5))
def test_no_btc_path_has_more_than_k_less_one_models(seed):
    rng, n_classes = np.random.default_rng(seed), 6
    lowest, highest = np.sort(rng.random((2, n_classes, 15)), axis=0)
    tree = ClassTree(rng.normal(size=(n_classes, 2)), lowest, highest, 0.05)

    def depth(classes):
        if len(classes) == 1:
            return 0
        _, left, right = tree.split(classes)
        assert {*left, *right} == set(classes)
        return 1 + max(depth(left), depth(right))

    assert 3 <= depth(tuple(range(n_classes))) <= n_classes - 1


def test_btc_separates_distinct_classes():
    X, y = make_blobs(200, centers=np.eye(6) * 20, random_state=0)
    model = mcc.ReductionClassifier(mcc.SVMClassifier(), "btc").fit(X[:120], y[:120])
    assert model.score(X[120:], y[120:]) == 1


def test_nest_is_voting_except_on_tied_rows():
    X, y = make_blobs(900, centers=6, cluster_std=5, random_state=0)

    def fit(reduction):
        stump = DecisionTreeClassifier(max_depth=2, random_state=0)
        return mcc.ReductionClassifier(stump, reduction).fit(X[:500], y[:500])

    votes = fit("all-pairs").predict_proba(X)
    is_tied = np.isclose(votes, votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    agree = fit("nest").predict(X) == fit("vpc").predict(X)
    assert agree[~is_tied].all()
    assert not agree[is_tied].all()


def test_nest_is_voting_on_tied_rows_too_if_no_training_row_ties():
    X, y = make_blobs(900, centers=6, cluster_std=5, random_state=0)

    def fit(reduction):
        flawless_in_sample = DecisionTreeClassifier(random_state=0)
        return mcc.ReductionClassifier(flawless_in_sample, reduction).fit(X[:500], y[:500])

    votes = fit("all-pairs").predict_proba(X)
    is_tied = np.isclose(votes, votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    assert is_tied[500:].any() and not is_tied[:500].any()
    np.testing.assert_array_equal(fit("nest").predict(X), fit("vpc").predict(X))


def kde(name, labels, training, queries):
    decoder = fitted(name, labels, Scores(training, training))
    return normalised(decoder(Scores(queries, queries), at(np.zeros((len(queries), 1)))))


@pytest.mark.parametrize("name", ["kde", "kde-global", "kde-tuned"])
def test_kde_ignores_the_centre_and_scale_of_each_score(name):
    training = RNG.normal(size=(60, 6)) + RNG.normal(size=(4, 6))[LABELS]
    scale, shift = RNG.uniform(0.01, 100, 6), RNG.normal(size=6) * 50
    moved = kde(name, LABELS, training * scale + shift, R * scale + shift)
    np.testing.assert_allclose(moved, kde(name, LABELS, training, R), atol=1e-8)
    assert np.isfinite(kde(name, LABELS, training, R * 1e9)).all()


@pytest.mark.parametrize("name", ["kde", "kde-global"])
def test_kde_of_two_classes_is_bayes_rule_with_scotts_bandwidth(name):
    labels = (np.arange(40) < 12).astype(int)
    training, queries = RNG.normal(size=40) + labels, np.linspace(-1, 2, 7)
    masses = [
        norm.pdf(queries[:, None], own, own.std(ddof=1) * len(own) ** -0.2).sum(axis=1)
        for own in (training[labels == 0], training[labels == 1])
    ]
    result = kde(name, labels, training[:, None], queries[:, None])
    np.testing.assert_allclose(result, normalised(np.column_stack(masses)))


@pytest.mark.parametrize("name", ["kde", "kde-global", "kde-tuned"])
def test_kde_of_constant_scores_is_the_prior(name):
    labels = np.repeat([0, 1, 2], [1, 3, 6])
    result = kde(name, labels, np.ones((10, 3)), R[:2, :3])
    np.testing.assert_allclose(result, [[0.1, 0.3, 0.6]] * 2)
