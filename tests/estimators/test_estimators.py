import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import mcc
from mcc.reductions.registry import REDUCTIONS

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")

PUBLIC = [
    mcc.C45Classifier(),
    mcc.NeighborsClassifier(),
    mcc.ForestClassifier(10),
    mcc.SVMClassifier(),
    mcc.ReductionClassifier(mcc.SVMClassifier(), "wlw", {"C": [1, 10]}, cv=3),
    mcc.PPCClassifier(mcc.C45Classifier(), ties="random"),
    mcc.AutoClassifier(),
    mcc.LogisticClassifier(),
    mcc.LeastSquaresClassifier(standardize=True),
]
each_public = pytest.mark.parametrize("estimator", PUBLIC, ids=lambda each: type(each).__name__)


def mixed_table(n_rows=90, n_classes=3):
    rng, labels = np.random.default_rng(0), np.arange(n_rows) % n_classes
    X = pd.DataFrame(
        {
            "size": np.where(rng.random(n_rows) < 0.1, np.nan, labels + rng.normal(0, 0.1, n_rows)),
            "colour": pd.Categorical(np.array(["red", "green", "blue"])[labels]),
            "note": [f"row {row}" if row % 7 else None for row in range(n_rows)],
            "count": pd.array([None, *labels[1:]], dtype="Int64"),
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    return X, np.array(["oak", "01", "ash"], dtype=object)[labels]


@each_public
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [
        (each["check_name"], each["exception"]) for each in results if each["status"] == "failed"
    ] == []
    assert sum(each["status"] == "passed" for each in results) > 40


@each_public
def test_in_a_pipeline_a_search_and_a_calibrator(estimator):
    X, y = load_iris(return_X_y=True)
    calibrated = CalibratedClassifierCV(estimator, cv=2)
    pipeline = make_pipeline(StandardScaler(), calibrated)
    search = GridSearchCV(pipeline, {"standardscaler__with_mean": [True]}, cv=2).fit(X, y)
    assert pickle.loads(pickle.dumps(search)).score(X, y) > 0.9


@each_public
@pytest.mark.parametrize("n_classes", [2, 3])
def test_mixed_tables_with_unseen_values_and_a_class_of_one_row(estimator, n_classes):
    X, y = mixed_table(n_classes=n_classes)
    y[5] = "lone"
    model = estimator.fit(X[:60], y[:60])
    later = X[60:].assign(colour=X["colour"][60:].cat.set_categories(["red", "green", "blue"]))
    assert model.classes_.tolist() == sorted(set(y))
    assert model.score(later, y[60:]) > 0.85
    probabilities = model.predict_proba(later.assign(colour="violet", constant=5.0))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", sorted(REDUCTIONS.keys() - {"ecoc", "ppc-no-pair-and-no-weight"}))
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_reduction_learns_pickles_and_ignores_threads(name, n_classes):
    X, y = mixed_table(n_classes=n_classes)
    if n_classes == 3:
        y[5] = "lone"
    model = mcc.ReductionClassifier(mcc.ForestClassifier(10), name).fit(X[:60], y[:60])
    probabilities = pickle.loads(pickle.dumps(model)).predict_proba(X[60:])
    assert model.score(X[60:], y[60:]) >= (0.5 if (name, n_classes) == ("ppc-no-pair", 2) else 0.85)
    threaded = model.set_params(n_jobs=2).fit(X[:60], y[:60])
    assert (threaded.predict_proba(X[60:]) == probabilities).all()


@pytest.mark.parametrize("base", [LogisticRegression(), SVC(gamma=0.1, tol=1e-8)])
def test_ova_and_vpc_agree_with_scikit_learn(base):
    X, y = make_classification(300, 8, n_informative=6, n_classes=5, random_state=0)

    def ours(reduction):
        return mcc.ReductionClassifier(base, reduction, calibration="none").fit(X[:150], y[:150])

    assert (
        ours("ova").predict(X) == OneVsRestClassifier(base).fit(X[:150], y[:150]).predict(X)
    ).all()
    pairs = OneVsOneClassifier(base).fit(X[:150], y[:150])
    votes = np.sort(pairs.decision_function(X).round(), axis=1)
    untied = votes[:, -1] > votes[:, -2]
    assert untied.mean() > 0.8
    assert (ours("vpc").predict(X) == pairs.predict(X))[untied].all()


def test_ppc_of_two_classes_is_the_one_model():
    X, y = mixed_table(n_classes=2)
    model = mcc.PPCClassifier(LogisticRegression()).fit(X[["count"]][1:], y[1:])
    plain = LogisticRegression().fit(X[["count"]][1:], y[1:])
    assert model.subproblems_ == [{"positive": ["01"], "negative": ["oak"], "params": {}}]
    expected = plain.predict_proba(X[["count"]][1:])
    np.testing.assert_allclose(model.predict_proba(X[["count"]][1:]), expected, atol=1e-6)


def test_the_rest_models_can_have_their_own_learner_and_search():
    X, y = load_iris(return_X_y=True)
    model = mcc.PPCClassifier(
        mcc.SVMClassifier(), {"C": [2.0]},
        rest_estimator=mcc.C45Classifier(), rest_search={"min_leaf": [70, 3]},
    ).fit(X, y)  # fmt: skip
    assert [each["params"] for each in model.subproblems_] == [{"C": 2}] * 3 + [{"min_leaf": 3}] * 3
    assert model.score(X, y) > 0.95


def test_an_own_matrix_and_an_own_rule():
    X, y = load_iris(return_X_y=True)
    matrix = {"matrix": np.array([[1, 0], [-1, 1], [-1, -1]]), "decoding": "loss-weighted"}
    coded = mcc.ReductionClassifier(mcc.C45Classifier(), "ecoc", reduction_params=matrix).fit(X, y)
    assert [each["negative"] for each in coded.subproblems_] == [[1, 2], [2]]
    assert coded.score(X, y) > 0.95
    own = mcc.ReductionClassifier(mcc.C45Classifier(), lambda r, counts: r.sum(axis=2)).fit(X, y)
    weighted = mcc.ReductionClassifier(mcc.C45Classifier(), "wv").fit(X, y)
    np.testing.assert_allclose(own.predict_proba(X), weighted.predict_proba(X))


@pytest.mark.parametrize(
    "base",
    [mcc.C45Classifier(), mcc.SVMClassifier(), mcc.NeighborsClassifier(15), LogisticRegression()],
)
def test_balanced_weights_raise_a_rare_classs_recall(base):
    rng, y = np.random.default_rng(0), np.tile([0] * 10 + [1] * 9 + [2], 50)
    X = rng.normal(size=(1000, 2)) + np.array([[0, 0], [3, 0], [0, 1.2]])[y]

    def recall(balanced):
        model = mcc.ReductionClassifier(base, "wlw", balanced=balanced)
        return (model.fit(X[:500], y[:500]).predict(X[500:][y[500:] == 2]) == 2).mean()

    assert recall(True) > recall(False) + 0.1


def test_groups_govern_the_inner_folds():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    X, y = (
        rng.normal(size=(60, 5))[groups] + rng.normal(0, 0.01, (240, 5)),
        rng.integers(3, size=60)[groups],
    )
    model = mcc.ReductionClassifier(mcc.NeighborsClassifier(), "vpc", {"n_neighbors": [1, 2]})
    assert model.fit(X, y).validation_score_ > 0.95
    assert model.fit(X, y, groups=[f"patient {each}" for each in groups]).validation_score_ < 0.5


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"reduction": "ppcc"}, "Did you mean 'ppc'"),
        ({"selection": "shared-oracle", "search": {"C": [1]}}, "needs test rows"),
        ({"search": {"c": [1]}}, "Did you mean 'C'"),
        ({"search": {"C": 1}}, "list of values"),
        ({"reduction": "multi"}, "no multiclass form"),
        ({"cv": [([0, 1], [1, 2])]}, "other rows to test"),
        ({"estimator": mcc.SVMClassifier(C=0)}, "above 0"),
        ({"estimator": SVC}, "instance"),
    ],
)
def test_bad_settings_name_their_cure(settings, complaint):
    model = mcc.ReductionClassifier(**{"estimator": mcc.SVMClassifier(), **settings})
    with pytest.raises(mcc.InputError, match=complaint):
        model.fit(*load_iris(return_X_y=True))


def test_an_infinite_value_is_refused_by_row_and_column():
    X, y = mixed_table()
    X.loc[7, "size"] = -np.inf
    with pytest.raises(mcc.InputError, match=r"Row 7.*'size'"):
        mcc.ForestClassifier().fit(X, y)
