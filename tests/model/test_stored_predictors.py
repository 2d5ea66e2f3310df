"""Every built-in method becomes JSON and plain arrays, and comes back predicting the same."""

import copy
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import mcc
from mcc.config.build import build_object
from mcc.config.user_code import UserCode
from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.learners.registry import LEARNERS
from mcc.learners.trees.extra import ExtraTreesTrainer
from mcc.predictor.stored import StoredPredictor
from mcc.reductions.registry import REDUCTIONS
from mcc.stacking.combiners.registry import COMBINERS

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")


def table(n_rows, n_columns=3):
    rng, y = np.random.default_rng(n_rows), np.arange(n_rows) % 4
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns)) + y[:, None]).add_prefix("x")
    return X.assign(kind=rng.choice(list("abc"), n_rows)), y


def built_in(kind, **params):
    return build_object(kind, params, UserCode(""))


TREE = mcc.C45Classifier()
MODELS = {
    **{kind: built_in(kind) for kind in LEARNERS},
    **{
        f"{kind} pairs": mcc.PPCClassifier(built_in(kind)) for kind in ("forest", "knn", "logistic")
    },
    **{f"linear {k}": built_in(k, kernel="linear") for k in ("svm", "rlsc", "kernel-svm")},
    **{name: mcc.ReductionClassifier(TREE, name) for name in REDUCTIONS.keys() - {"ecoc"}},
    **{name: mcc.StackingCClassifier([TREE, built_in("lda")], name) for name in COMBINERS},
    "isotonic": mcc.ReductionClassifier(
        TREE, "ova", reduction_params={"decoding": "loss-weighted"}, calibration="isotonic"
    ),
}


def stored(model, n_rows, n_columns=3):
    fitted = copy.deepcopy(model).fit(*table(n_rows, n_columns))
    parts = StoredPredictor.of(fitted._predictor)
    assert not parts.pickles
    return fitted, StoredPredictor(json.loads(json.dumps(parts.nodes)), parts.arrays)


@pytest.mark.parametrize("name", sorted(MODELS))
def test_it_predicts_the_same_and_damage_never_crashes(name):
    (fitted, parts), (new, _) = stored(MODELS[name], 320 if name == "auto" else 48), table(30)
    expected = fitted.predict_proba(new)
    np.testing.assert_allclose(parts.predictor().probabilities(new), expected, atol=1e-7)
    for place, array in list(enumerate(parts.arrays))[:25]:
        is_whole = array.dtype.kind in "iu"
        for damaged in (array[:-1], *([array + 100, 0 * array, ~array] if is_whole else [])):
            arrays = [*parts.arrays[:place], damaged, *parts.arrays[place + 1 :]]
            with suppress(Exception), np.errstate(all="ignore"):
                StoredPredictor(parts.nodes, arrays).predictor().probabilities(new)


@pytest.mark.parametrize(
    "name", ["lda", "logistic pairs", "linear svm", "linear rlsc", "linear kernel-svm"]
)
def test_a_linear_models_size_does_not_follow_its_rows(name):
    few, many = (sum(a.size for a in stored(MODELS[name], n, 30)[1].arrays) for n in (40, 200))
    assert many == pytest.approx(few, rel=0.05)


def test_a_cycle_of_tests_is_refused():
    _, parts = stored(TREE, 48)
    (tree,) = (node["fields"] for node in parts.nodes if node.get("part") == "c45")
    parts.arrays[parts.nodes[tree["links"]["node"]]["array"]][:] = 0
    with pytest.raises(ValueError, match="do not fit"):
        parts.predictor()


def test_extra_trees_predict_as_scikit_learn_does():
    from sklearn.ensemble import ExtraTreesClassifier

    rng, y = np.random.default_rng(0), np.arange(200) % 3 * 2
    X = (rng.normal(size=(200, 3)) + y[:, None] / 3).round()
    ours = ExtraTreesTrainer(Features.numeric(X[:150])).fit(y[:150], 5, {}, 7)
    scaled = (X - X[:150].mean(axis=0)) / X[:150].std(axis=0)
    theirs = ExtraTreesClassifier(30, max_features=0.5, random_state=7).fit(scaled[:150], y[:150])
    shares = ours.probabilities(Query(Features.numeric(X)))
    np.testing.assert_allclose(shares[:, ::2], theirs.predict_proba(scaled), atol=1e-12)
