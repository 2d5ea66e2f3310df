"""Boosting, against XGBoost used directly on the user's table."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit, logit, softmax
from sklearn.utils.estimator_checks import check_estimator

import mcc
from mcc.data.features import Features
from mcc.data.folds import Folds, Split, Splitter
from mcc.learners.base import Query
from mcc.learners.batch import LEFT_OUT
from mcc.learners.boosting.bins import Binned
from mcc.learners.boosting.learner import BoostingTrainer, tree_options

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")

FIXED = {"n_estimators": 12, "patience": None, "max_features": 1.0, "learning_rate": 0.3}


def table(n_rows, n_classes, seed=0):
    """Few distinct values, so that both ways of binning give each a bin."""
    rng, y = np.random.default_rng(seed), np.arange(n_rows) % n_classes
    X = pd.DataFrame(rng.normal(y[:, None] / 2, size=(n_rows, 2)).round(1)).add_prefix("x")
    X["zone"] = pd.Categorical((3 * y + rng.integers(6, size=n_rows)) % 11)
    return X.mask(rng.random(X.shape) < 0.05 + 0.1 * (y[:, None] == 1)), y


def directly(X, y, weights, settings):
    """Return XGBoost's probabilities for its training rows."""
    n_classes, settings = y.max() + 1, BoostingTrainer.settings(settings)
    weights = weights / weights.mean()
    logs = np.log(np.bincount(y, weights) + 1 / n_classes)
    options = tree_options(settings, *X.shape, n_classes) | {"nthread": 1}

    def matrix(X, **given):
        margins = np.tile(logs if n_classes > 2 else np.diff(logs), (len(X), 1))
        return xgboost.DMatrix(X, base_margin=margins, enable_categorical=True, **given)

    def newton(margins, _):
        p, w = softmax(margins, axis=1), weights[:, None]
        return w * (p - np.eye(n_classes)[y]), w * p * (1 - p) * n_classes / (n_classes - 1)

    if n_classes == 2:
        options["objective"], rows, objective = "binary:logistic", {"weight": weights}, None
    else:
        options, rows, objective = options | {"num_class": n_classes}, {}, newton
    booster = xgboost.train(
        options, matrix(X, label=y, **rows), settings.n_estimators, obj=objective
    )
    margins = booster.predict(matrix(X), output_margin=True)
    return softmax(margins if n_classes > 2 else np.c_[0 * margins, margins], axis=1)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_predicts_as_xgboost_does_with_gaps_categories_and_weights(n_classes, monkeypatch):
    (X, y), weights = table(900, n_classes), np.random.default_rng(1).uniform(1, 9, 900)
    expected = directly(X, y, weights, FIXED)
    model = mcc.BoostingClassifier(**FIXED).fit(X, y, sample_weight=weights)
    monkeypatch.setitem(sys.modules, "xgboost", None)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-5)


def test_scikit_learns_checks():
    results = check_estimator(
        mcc.BoostingClassifier(3, learning_rate=0.5), on_fail=None, on_skip=None
    )
    failed = {each["check_name"] for each in results if each["status"] == "failed"}
    # Only the weights' ratios count, and repeated rows would fall into other folds.
    assert all(name.startswith("check_sample_weight_equivalence") for name in failed)


def test_it_stops_at_the_round_that_suits_the_held_out_rows():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    X = rng.normal(y[:, None] / 2, size=(600, 3)).round().clip(-1, 2)
    trainer, test = BoostingTrainer(Features.numeric(X)), np.arange(400, 600)
    settings = FIXED | {"max_leaves": 8, "learning_rate": 0.2}
    trainer.splitter = Splitter(Folds([Split(np.arange(400), test)], 600))
    chosen = trainer.fit(y, 2, settings | {"n_estimators": 99, "patience": 8}, 0).n_rounds
    labels, query = np.where(np.arange(600) < 400, y, LEFT_OUT), Query(Features.numeric(X[test]))
    fold = trainer.fit(labels, 2, settings | {"n_estimators": chosen + 8}, 0)

    def loss(n_rounds):
        p = replace(fold, roots=fold.roots[:n_rounds]).probabilities(query)[:, 1]
        briers = [2 * np.square(expit(0.8**k * logit(p)) - y[test]).sum() for k in range(6)]
        return min(briers) + np.sum((p > 0.5) != y[test])

    losses = list(map(loss, range(1, chosen + 9)))
    assert chosen > 1 and losses[chosen - 1] < min(losses) + 0.3


def test_on_noise_it_stays_unsure():
    X, y = np.random.default_rng(0).normal(size=(900, 3)), np.arange(600) % 2
    assert abs(mcc.BoostingClassifier().fit(X[:600], y).predict_proba(X[600:]) - 0.5).mean() < 0.08


def test_a_class_within_one_group_does_not_stop_it_at_once():
    y = np.arange(60) % 3
    model = mcc.BoostingClassifier(30).fit(y[:, None], y, groups=y)
    assert model.predict_proba([[0], [1], [2]]).diagonal().min() > 0.8


def test_groups_keep_it_from_boosting_on_to_learn_them_by_heart():
    rng, groups = np.random.default_rng(0), np.arange(400) // 5
    X, y = rng.normal(size=(80, 4))[groups] + rng.normal(0, 0.001, (400, 4)), groups % 2
    model = mcc.BoostingClassifier(60, patience=5)
    assert model.fit(X, y, groups).n_rounds_ + 10 < model.fit(X, y).n_rounds_


def test_any_number_of_threads_gives_the_same_model():
    rng, y = np.random.default_rng(0), np.arange(6000) % 3
    X, weights = rng.normal(y[:, None] / 9, size=(6000, 8)), rng.lognormal(0, 3, 6000)
    model = mcc.BoostingClassifier(4)
    one, two = (
        model.set_params(n_jobs=n).fit(X, y, None, weights).predict_proba(X) for n in (1, 2)
    )
    assert (one == two).all()


def test_all_subproblems_share_one_binning(monkeypatch):
    calls, binned = [], Binned.of
    monkeypatch.setattr(Binned, "of", lambda *given: calls.append(1) or binned(*given))
    X, y = table(120, 4)
    mcc.PPCClassifier(mcc.BoostingClassifier(3)).fit(X, y)
    assert len(calls) == 1


@pytest.mark.parametrize(("start", "step"), [(1.7e18, 512), (0, 1e-300), (-8e307, 1e306)])
def test_a_threshold_lies_midway_in_double_precision(start, step):
    places = np.r_[0:20, 20:60, 60:80]
    labels = np.repeat([0, LEFT_OUT, 1], [20, 40, 20])
    trainer = BoostingTrainer(Features.numeric(start + step * places[:, None]))
    shares = trainer.fit(labels, 2, FIXED, 0).probabilities(Query(trainer.features))
    assert (shares.argmax(axis=1) == (places >= 40)).all()


def test_a_gap_is_information_only_where_training_had_gaps():
    y = np.arange(60) % 2
    told = mcc.BoostingClassifier(**FIXED).fit(np.where(y, np.nan, 1.0)[:, None], y)
    assert told.predict([[np.nan], [1.0], [7.0]]).tolist() == [1, 0, 0]
    X = np.arange(60.0)[:, None]
    untold = mcc.BoostingClassifier(**FIXED).fit(X, abs(X[:, 0] - 30) < 10)
    assert (untold.predict_proba([[np.nan]]) == untold.predict_proba([[X.mean()]])).all()


def test_the_commonest_of_very_many_categories_keep_their_own_bins():
    codes = np.r_[0:400, np.repeat([400, 401], 50)]
    rows = Features(codes[:, None].astype(float), np.array([402]))
    model = BoostingTrainer(rows).fit(1 * (codes == 401), 2, FIXED, 0)
    new = replace(rows, values=np.array([[401.0], [400], [399], [-1]]))
    assert model.probabilities(Query(new)).argmax(axis=1).tolist() == [1, 0, 0, 0]


def test_a_loop_among_the_nodes_is_refused():
    model = mcc.BoostingClassifier(**FIXED).fit(*table(90, 3))._predictor.whole_model
    model.check()
    with pytest.raises(ValueError, match="do not fit"):
        replace(model, lefts=np.minimum(model.lefts, 1)).check()
