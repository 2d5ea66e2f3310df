import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier

import mcc
from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.batch import Batch
from mcc.learners.linear.logistic import LogisticTrainer
from mcc.learners.registry import trainer_of
from mcc.reductions.codes import all_pairs

X, y = load_iris(return_X_y=True)


@pytest.mark.parametrize("other", [np.nan, 0.1 + 0.2], ids=["gaps", "rounding"])
@pytest.mark.parametrize(
    "model",
    [mcc.NeighborsClassifier(), mcc.SVMClassifier(gamma=0.2), mcc.LogisticClassifier()],
    ids=repr,
)
def test_a_column_that_is_constant_but_for_rounding_is_ignored(model, other):
    column = np.where(np.arange(150) % 7, 0.3, other)
    with_it = clone(model).fit(np.c_[X, column], y).predict(np.c_[X + 0.2, np.full(150, 0.4)])
    assert (with_it == clone(model).fit(X, y).predict(X + 0.2)).mean() > 0.95


@pytest.mark.parametrize("kind", ["c45", "knn", "adaboost", "stump", "forest"])
@pytest.mark.parametrize("weight", [2.0**-7, 2.0**-900])
def test_weights_too_small_to_be_counts_act_as_if_their_mean_were_one(kind, weight):
    rows, weights = Features.numeric(X), np.tile([0.5, 1.5], 75)
    small, plain = (
        trainer_of(kind)(rows, weights * scale).fit(y, 3, {}, 0).probabilities(Query(rows))
        for scale in (weight, 1)
    )
    np.testing.assert_allclose(small, plain)


def test_scikit_learn_can_boost_c45():
    assert AdaBoostClassifier(mcc.C45Classifier(), n_estimators=5).fit(X, y).score(X, y) > 0.97


@pytest.mark.parametrize("n_noise", [0, 120])
@pytest.mark.parametrize("cells", [(-99999, 999999), (999999, -99999), (-1e10, 1e10)])
def test_pairwise_logistic_regression_reaches_its_optimum_despite_sentinels(cells, n_noise):
    values = np.c_[X, np.random.default_rng(0).normal(size=(150, n_noise))]
    values[[0, 50], 2] = cells
    rows, batch = Features.numeric(values), Batch(all_pairs(3), y)
    models = LogisticTrainer(rows).fit_batch(batch, {})
    margins = models.outputs(Query(rows))[:, 0]
    units = Query(Features.numeric(np.eye(values.shape[1] + 1)[:, 1:]))
    for place, at_units in enumerate(models.outputs(units)[:, 0]):
        used = (labels := batch.labels_of(place)) >= 0
        slopes = (labels - expit(margins[place]))[used]
        gradient = at_units[1:] - at_units[0] - slopes @ values[used]
        assert np.abs(np.r_[np.delete(gradient, 2), slopes.sum()]).max() < 1e-3
