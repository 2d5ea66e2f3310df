import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier

from mcc import LogisticClassifier, NeighborsClassifier, ReductionClassifier, SVMClassifier
from mcc.data.features import Features
from mcc.reductions.base import pair_matrix
from mcc.reductions.decoding import FittedDecoder
from mcc.reductions.hastie_tibshirani import couple_by_scaling
from mcc.reductions.voting import WeightedVote
from tests.reductions.decoding import consistent, normalised, scored, scores_of, support

WEKA = json.loads((Path(__file__).parent / "weka_ht.json").read_text(encoding="utf-8"))


@pytest.fixture(params=[2, 3, 4, 7])
def case(request):
    """Class probabilities, unrelated pairwise probabilities, and class sizes."""
    n_classes, rng = request.param, np.random.default_rng(request.param)
    r = rng.random((60, n_classes * (n_classes - 1) // 2))
    return rng.dirichlet(np.full(n_classes, 2), 60), r, rng.integers(5, 50, n_classes)


@pytest.mark.parametrize("name", ["ht", "wlw"])
def test_coupling_recovers_consistent_probabilities(name, case):
    p, _, counts = case
    np.testing.assert_allclose(support(name, consistent(p), counts), p, atol=1e-5)


@pytest.mark.parametrize("weka", WEKA, ids=[each["name"] for each in WEKA])
def test_ht_at_wekas_tolerance_gives_wekas_result(weka):
    p = couple_by_scaling(np.array([weka["r"]], float), np.array(weka["n"], float), 1e-3, 1000)
    np.testing.assert_allclose(p[0], weka["p"], atol=1e-6)


def test_wlw_minimises_its_objective(case):
    _, upper, counts = case
    r = pair_matrix(upper, len(counts))[0]
    best = minimize(
        lambda p: ((r.T * p[:, None] - r * p) ** 2).sum(),
        np.full(len(counts), 1 / len(counts)),
        constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
        tol=1e-14,
    )
    np.testing.assert_allclose(support("wlw", upper, counts)[0], best.x, atol=1e-5)


@pytest.mark.parametrize("name", ["vpc", "wv", "ht", "wlw", "ddag", "lvpc", "nd"])
def test_certain_pairs_give_finite_support(name, case):
    _, r, counts = case
    result = support(name, r.round(), counts)
    assert np.isfinite(result).all()
    assert (result >= 0).all()


def test_votes_add_up_to_the_number_of_pairs(case):
    _, r, counts = case
    r[::2, 0] = 0.5
    assert (support("vpc", r, counts).sum(axis=1) == r.shape[1]).all()


def test_weighted_votes_rank_as_consistent_probabilities(case):
    p, _, counts = case
    assert (support("wv", consistent(p), counts).argsort() == p.argsort()).all()


def test_ddag_finds_a_class_that_beats_all_others(case):
    _, r, counts = case
    votes = support("vpc", r, counts)
    has_one = votes.max(axis=1) == len(counts) - 1
    assert has_one.any()
    assert (support("ddag", r, counts).argmax(1) == votes.argmax(1))[has_one].all()


def test_ddag_compares_first_with_last():
    # 0 beats 1, 2 beats 0, 1 beats 2: so 0 goes out first, and then 2.
    assert support("ddag", np.array([[0.9, 0.1, 0.9]]), [1, 1, 1]).argmax() == 1


def test_lvpc_is_weighted_voting_for_equal_classes_and_favours_large_ones(case):
    _, r, counts = case
    equal = np.full(len(counts), 9)
    np.testing.assert_allclose(support("lvpc", r, equal), support("wv", r, equal))
    np.testing.assert_allclose(support("lvpc", np.array([[0.6]]), [1, 3]), [[0.5, 0.5]])


def test_only_an_unbeaten_class_is_wholly_non_dominated(case):
    _, r, counts = case
    is_unbeaten = support("vpc", r, counts) == len(counts) - 1
    assert ((support("nd", r, counts) == 1) == is_unbeaten).all()


def test_ppc_recovers_consistent_probabilities(case):
    p, _, counts = case
    first, second = np.triu_indices(len(counts), 1)
    q = (p[:, first] + p[:, second])[:, : None if len(counts) > 2 else 0]
    np.testing.assert_allclose(normalised(support("ppc", np.hstack([consistent(p), q]), counts)), p)


class AlwaysSecond(DummyClassifier):
    def predict_proba(self, X):
        return np.tile([0.0, 1.0], (len(X), 1))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_both_orientations_cancel_a_bias_toward_one_side_and_change_no_symmetric_learner(n_classes):
    X, y = load_iris(return_X_y=True)
    X, y = X[y >= 3 - n_classes], y[y >= 3 - n_classes]

    def probabilities(learner, both, kind="ppc"):
        model = ReductionClassifier(learner, kind, reduction_params={"both_orientations": both})
        return model.fit(X, y).predict_proba(X)

    for learner in (LogisticClassifier(), NeighborsClassifier(5), SVMClassifier()):
        once, twice = (probabilities(learner, both) for both in (False, True))
        np.testing.assert_allclose(twice, once, atol=0.01)
    if n_classes > 2:  # With two, an outside learner always keeps the user's positive class.
        biased = AlwaysSecond()
        assert np.ptp(probabilities(biased, False, "ppc-no-weight")) > 0.5
        np.testing.assert_allclose(probabilities(biased, True, "ppc-no-weight"), 1 / n_classes)


def test_ppcs_ablations_hold_one_term_constant():
    rng, counts = np.random.default_rng(0), [3, 4, 5, 6]
    r, q, constant = rng.random((9, 6)), rng.random((9, 6)), np.full((9, 6), 0.5)
    weighted_votes = normalised(support("wv", r, counts))
    for name, given in [("ppc", np.hstack([r, constant])), ("ppc-no-weight", r)]:
        np.testing.assert_allclose(normalised(support(name, given, counts)), weighted_votes)
    no_pair = support("ppc", np.hstack([constant, q]), counts)
    np.testing.assert_allclose(support("ppc-no-pair", q, counts), no_pair)
    assert np.ptp(support("ppc-no-pair-and-no-weight", r[:, :0], counts)) == 0


def verdict_on_a_tie(ties, X, seed=0):
    counts = np.array([2, 9, 9])
    judge = FittedDecoder.fit(
        WeightedVote(), scored(WeightedVote(), np.repeat([0, 1, 2], counts)), ties, seed
    )
    predicted, probabilities = judge(scores_of(np.full((len(X), 3), 0.5)), Features.numeric(X))
    assert (probabilities.argmax(axis=1) == predicted).all()
    np.testing.assert_allclose(probabilities, 1 / 3)
    return predicted


def test_each_tie_rule():
    X = np.arange(900.0)[:, None]
    assert set(verdict_on_a_tie("first", X)) == {0}
    assert set(verdict_on_a_tie("larger-class", X)) == {1}
    drawn = verdict_on_a_tie("random", X)
    assert np.bincount(drawn).min() > 250
    assert (verdict_on_a_tie("random", X[::-7]) == drawn[::-7]).all()
    assert (verdict_on_a_tie("random", X, seed=1) != drawn).any()
