"""No built-in learner's predictions depend on units, label names or column dtypes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import mcc
from mcc.config.build import build_object
from mcc.config.user_code import UserCode
from mcc.learners.registry import LEARNERS, trainer_of

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")
each_learner = pytest.mark.parametrize("kind", LEARNERS)
each_seed = pytest.mark.parametrize("seed", [0, 1])
N_TRAINING = 60


def draw(seed):
    rng, y = np.random.default_rng(seed), np.arange(2 * N_TRAINING) % 3
    X = pd.DataFrame(
        {
            "length": rng.normal(y * 3, 1),
            "mass": rng.normal((y == 1) * 3, 1),
            "count": rng.poisson(3 + 3 * y).astype(float),
            "flag": (rng.random(len(y)) < 0.2 + 0.3 * y).astype(float),
            "zone": pd.Categorical(
                np.where(rng.random(len(y)) < 0.7, y, rng.integers(4, size=len(y)))
            ),
        }
    )
    X.loc[rng.random(len(y)) < 0.05, "mass"] = np.nan
    return X, y


def fitted(kind, X, y):
    few = {"n_estimators": 25} if "n_estimators" in trainer_of(kind).batched else {}
    return build_object(kind, few, UserCode("")).fit(X[:N_TRAINING], y[:N_TRAINING])


@cache
def reference(kind, seed):
    X, y = draw(seed)
    model = fitted(kind, X, y)
    assert model.score(X[N_TRAINING:], y[N_TRAINING:]) > 0.5
    return model.predict_proba(X[N_TRAINING:])


@each_learner
@each_seed
def test_units(kind, seed):
    X, y = draw(seed)
    # Powers of two round nothing, so no tie can fall the other way.
    for name, power in zip(["length", "mass", "count"], np.roll([-40, -20, 30], seed), strict=True):
        X[name] *= 2.0**power
    probabilities = fitted(kind, X, y).predict_proba(X[N_TRAINING:])
    np.testing.assert_allclose(probabilities, reference(kind, seed), atol=1e-6)


@each_learner
@each_seed
def test_label_names(kind, seed):
    X, y = draw(seed)
    in_order = np.array([["01", "1", "ü"], [-5, 7, 100]][seed])
    model = fitted(kind, X, in_order[y])
    assert (model.classes_ == in_order).all()
    assert (model.predict_proba(X[N_TRAINING:]) == reference(kind, seed)).all()
    # Another order draws other random numbers, and settles ties otherwise.
    shuffled = np.roll(in_order, 1)
    probabilities = fitted(kind, X, shuffled[y]).predict_proba(X[N_TRAINING:])
    gaps = abs(np.roll(probabilities, 1, axis=1) - reference(kind, seed)).max(axis=1)
    assert (gaps < 0.35).mean() >= 0.9


@each_learner
@each_seed
def test_column_dtypes(kind, seed):
    X, y = draw(seed)
    one = X.astype({"mass": "Float64", "count": "uint8", "flag": bool, "zone": str})
    other = X.astype({"length": object, "count": "Int64", "flag": "boolean", "zone": float})
    other = other.astype({"zone": "category"})
    training, later = (one, other) if seed else (other, one)
    probabilities = fitted(kind, training, y).predict_proba(later[N_TRAINING:])
    assert (probabilities == reference(kind, seed)).all()


@pytest.mark.parametrize(
    ("known", "given"),
    [
        ([1, 2, 3], pd.Series([1, 2, 3, None]).astype("category")),
        ([1, 2, 3], [1, 2, 3, None]),
        ([1, 2, 3], ["1.0", "2.0", "3.0", None]),
        ([1.0, 2.0, 3.0], pd.array([1, 2, 3, None], dtype="Int64")),
        (["01", "02", "x"], [1.0, 2.0, "x", None]),
        (["FALSE", "TRUE", "x"], [False, True, "x", None]),
        (["1.1", "1.10", "1.100"], ["1.1", "1.10", "1.100", None]),
        ([2**60, 2**60 + 1, 2**60 + 2], pd.array([2**60, 2**60 + 1, 2**60 + 2, None], "Int64")),
    ],
)
def test_categories_are_known_again_once_a_column_has_a_gap(known, given):
    model = mcc.C45Classifier().fit(pd.DataFrame({"zone": pd.Categorical(known * 9)}), [*"abc"] * 9)
    assert model.predict(pd.DataFrame({"zone": given}))[:3].tolist() == [*"abc"]
