"""Other people's classifiers do in mcc what they do in scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import mcc

X, CODES = make_blobs(
    120, centers=[[0, 0, 0], [2, 2, 0], [0, 2, 2]], cluster_std=1.2, random_state=1
)
Y = np.array(["ant", "bee", "cow"])[CODES]
TABLE = pd.DataFrame({"site": np.resize(list("pqrst"), 120), **dict(zip("abc", X.T, strict=True))})
GAPPY = TABLE.assign(a=TABLE["a"].mask((CODES == 1) & (np.arange(120) % 2 == 0)))
WEIGHTS = np.random.default_rng(0).integers(0, 4, 120)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def logistic(**settings):
    return LogisticRegression(tol=1e-9, **settings)


def picking(columns, step=None):
    return make_pipeline(make_column_transformer((step or StandardScaler(), columns)), logistic())


def assert_alike(ours, theirs, rows=X):
    np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows), atol=1e-4)


def by_name(table):
    return table[["a", "b"]]


@pytest.mark.parametrize(
    ("y", "weights"), [(CODES + 1, {1: 20}), (Y, {"cow": 20}), (CODES * 1.0, {0: 3, 2: 9})]
)
def test_class_weight_keys_are_the_users_labels(y, weights):
    base = make_pipeline(StandardScaler(), logistic(class_weight=weights))
    assert_alike(mcc.ReductionClassifier(base, "multi").fit(X, y), base.fit(X, y))


@pytest.mark.parametrize("reduction", ["ova", "wlw", "ppc"])
def test_class_weight_in_every_subproblem_equals_row_weights(reduction):
    plain = make_pipeline(StandardScaler(), logistic())
    rows = mcc.ReductionClassifier(plain, reduction)
    rows.fit(X, Y, sample_weight=np.where(Y == "bee", 20, 1))
    setting = {"logisticregression__class_weight": {"bee": 20}}
    fixed = mcc.ReductionClassifier(clone(plain).set_params(**setting), reduction)
    assert_alike(fixed.fit(X, Y), rows)
    search = {name: [value] for name, value in setting.items()}
    assert_alike(clone(fixed).set_params(search=search, cv=2).fit(X, Y), rows)


def test_calibration_does_not_undo_class_weight():
    def share_of_cows(weights):
        model = mcc.ReductionClassifier(SVC(class_weight=weights), "wlw", cv=3).fit(X, Y)
        return (model.predict(X) == "cow").mean()

    assert share_of_cows({"cow": 10}) > share_of_cows(None) + 0.1


@pytest.mark.parametrize(
    "base",
    [
        GaussianNB(priors=[0.9, 0.1]),
        DecisionTreeClassifier(max_depth=2, monotonic_cst=[1, 1, 0], random_state=0),
        VotingClassifier([("a", logistic(class_weight={"ant": 9}))], voting="soft"),
    ],
)
def test_two_classes_keep_their_order_and_settings(base):
    rows, y = X[CODES < 2], Y[CODES < 2]
    if isinstance(base, VotingClassifier):  # It recodes its members' labels itself.
        theirs = base.estimators[0][1].fit(rows, y)
    else:
        theirs = base.fit(rows, y)
    assert_alike(mcc.ReductionClassifier(base, "wlw").fit(rows, y), theirs)


def test_the_margin_of_two_classes_keeps_its_sign():
    rows, y = X[CODES < 2], Y[CODES < 2]
    ours = mcc.ReductionClassifier(SVC(), "vpc", calibration="none").fit(rows, y)
    assert (ours.predict(rows) == SVC().fit(rows, y).predict(rows)).all()


@pytest.mark.parametrize(
    ("base", "table"),
    [
        (picking(["a", "b"]), TABLE),
        (picking([1, 2, 3]), TABLE),
        (picking([1, 2, 3]), TABLE.to_numpy()),
        (picking(["a"], SimpleImputer(strategy="median", add_indicator=True)), GAPPY),
        (picking("site", CountVectorizer()), TABLE.assign(site=[f"{y} is {y}" for y in Y])),
        (make_pipeline(FunctionTransformer(by_name), logistic()), TABLE),
        (make_pipeline(OneHotEncoder(), logistic()), TABLE[["site"]].assign(b=CODES // 2)),
        (HistGradientBoostingClassifier(max_iter=2, categorical_features=[0]), GAPPY),
    ],
)
def test_a_learner_that_picks_columns_gets_the_users_table(base, table):
    ours = pickle.loads(pickle.dumps(mcc.ReductionClassifier(base, "multi").fit(table, Y)))
    assert_alike(ours, clone(base).fit(table, Y), table[::-1])


def test_subproblems_searches_and_stacks_get_the_table_too():
    base = picking([1, 2, 3])
    theirs = OneVsRestClassifier(base).fit(TABLE, Y).predict(TABLE)
    assert (mcc.ReductionClassifier(base, "ova").fit(TABLE, Y).predict(TABLE) == theirs).all()
    open_ended = Pipeline([("pick", "passthrough"), ("model", logistic())])
    searched = mcc.ReductionClassifier(open_ended, "ova", {"pick": [base[0]]}, cv=2)
    assert (searched.fit(TABLE, Y).predict(TABLE) == theirs).all()
    stack = mcc.StackingCClassifier([base], "average", cv=2).fit(TABLE, Y)
    assert_alike(stack, base.fit(TABLE, Y), TABLE)


def test_gaps_are_filled_for_a_pipeline_that_refuses_them():
    filled = GAPPY.fillna({"a": GAPPY["a"].mean()})
    ours = mcc.ReductionClassifier(picking(["a", "b"]), "multi").fit(GAPPY, Y)
    theirs = picking(["a", "b"]).fit(filled, Y)
    np.testing.assert_allclose(ours.predict_proba(GAPPY), theirs.predict_proba(filled), atol=1e-6)


def test_input_chooses_what_a_learner_gets():
    numbers = pd.get_dummies(TABLE, dtype=float)
    logs = make_pipeline(FunctionTransformer(np.arcsinh), logistic())
    expected = clone(logs).fit(numbers, Y).predict_proba(numbers)
    unasked = mcc.ReductionClassifier(logs, "multi").fit(TABLE, Y)
    asked = mcc.ReductionClassifier(logs, "multi", input="numbers").fit(TABLE, Y)
    for model in (unasked, asked):
        np.testing.assert_allclose(model.predict_proba(TABLE), expected, atol=1e-4)
    native = HistGradientBoostingClassifier(max_iter=2)
    table = GAPPY.astype({"site": "category"})
    ours = mcc.ReductionClassifier(native, "multi", input="table").fit(table, Y)
    assert_alike(ours, native.fit(table, Y), table)


def test_a_learner_that_fails_on_the_table_is_told_how_to_get_numbers():
    base = picking([0, 1]).set_params(columntransformer__remainder="passthrough")
    table = TABLE[["a", "b", "site"]]
    with pytest.raises(mcc.InputError, match=r"could not convert string.*set `input` to numbers"):
        mcc.ReductionClassifier(base, "multi").fit(table, Y)
    ours = mcc.ReductionClassifier(base, "multi", input="numbers").fit(table, Y)
    numbers = pd.get_dummies(table, dtype=float)
    assert (ours.predict(table) == base.fit(numbers, Y).predict(numbers)).all()


def test_our_own_classifiers_keep_nominal_columns_when_nested():
    table = pd.DataFrame({"zone": pd.Categorical(np.arange(120) % 30)})
    y, tree = Y[np.arange(120) % 30], mcc.C45Classifier(min_leaf=4)
    nested = mcc.ReductionClassifier(make_pipeline(tree), "multi").fit(table, y)
    assert_alike(nested, tree.fit(table, y), table)
    assert nested.score(table, y) == 1


class Lenient(ClassifierMixin, BaseEstimator):
    """Like CatBoost and LightGBM, it takes settings that get_params does not list."""

    def set_params(self, **params):
        self.__dict__.update(params)
        return self

    def fit(self, X, y):
        self.tree_ = DecisionTreeClassifier(max_depth=self.depth).fit(X, y)
        return self

    def predict(self, X):
        return self.tree_.predict(X)


def test_searches_take_what_grid_search_takes():
    with pytest.warns(mcc.Notice, match="'depth' without declaring"):
        model = mcc.ReductionClassifier(Lenient(), "multi", {"depth": [1, 3]}, cv=2).fit(X, Y)
    assert model.subproblems_[0]["params"] == {"depth": 3}
    swapped = {"model": [KNeighborsClassifier()], "model__n_neighbors": [60, 7]}
    model = mcc.ReductionClassifier(Pipeline([("model", logistic())]), "multi", swapped, cv=2)
    assert model.fit(X, Y).subproblems_[0]["params"]["model__n_neighbors"] == 7


@pytest.mark.parametrize(
    "base",
    [logistic(), mcc.C45Classifier(), VotingClassifier([("a", logistic())], voting="soft")],
)
def test_a_whole_sample_weight_is_that_many_copies(base):
    weighted = mcc.ReductionClassifier(base, "ova").fit(X, Y, sample_weight=WEIGHTS)
    assert_alike(weighted, clone(weighted).fit(X.repeat(WEIGHTS, axis=0), Y.repeat(WEIGHTS)))


@pytest.mark.parametrize("scaler_asks", [False, True])
def test_weights_with_metadata_routing_on(scaler_asks):
    with config_context(enable_metadata_routing=True):
        base = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=scaler_asks),
            logistic(C=0.01).set_fit_request(sample_weight=True),
        )
        ours = mcc.ReductionClassifier(base, "multi").set_fit_request(sample_weight=True)
        outer = make_pipeline(ours).fit(X, Y, sample_weight=WEIGHTS)
        rows = WEIGHTS > 0
        assert_alike(outer, base.fit(X[rows], Y[rows], sample_weight=WEIGHTS[rows]))
        unasked = make_pipeline(StandardScaler(), logistic())
        balanced = mcc.ReductionClassifier(unasked, "ova", balanced=True)
        assert balanced.fit(X, Y).score(X, Y) > 0.7


class Sampler(FunctionTransformer):
    """Has the method by which imbalanced-learn's samplers are known."""

    def fit_resample(self, X, y):
        return X, y


@pytest.mark.parametrize(
    ("base", "settings", "complaint"),
    [
        (SVC(kernel="precomputed"), {}, "precomputed"),
        (make_pipeline(KNeighborsClassifier(metric="precomputed")), {}, "precomputed"),
        (make_pipeline(CountVectorizer(), logistic()), {}, "CountVectorizer reads raw text"),
        (make_pipeline(Sampler(), logistic()), {"balanced": True}, "sampler Sampler.*balanced"),
        (make_pipeline(Sampler(), logistic(class_weight={"ant": 2})), {}, "Sampler.*class_weight"),
        (KNeighborsClassifier(), {"balanced": True}, "takes no sample_weight"),
        (logistic(class_weight={0: 2}), {}, "key 0.*'ant', 'bee', 'cow'"),
        (BaggingClassifier(logistic(class_weight={"ant": 2})), {}, "estimator__class_weight"),
        (GridSearchCV(logistic(), {"class_weight": [{"ant": 2}]}), {}, "Move that grid"),
        (logistic(), {"search": {"c": [1]}}, "Did you mean 'C'"),
        (logistic(), {"input": "tables"}, "Did you mean 'table'"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(base, settings, complaint):
    with pytest.raises(mcc.InputError, match=complaint):
        mcc.ReductionClassifier(base, "ova", **settings).fit(X, Y)


@pytest.mark.parametrize(
    ("rows", "arguments", "complaint"),
    [
        (list(Y), {}, "raw text"),
        (X, {"sample_weight": Y != "bee"}, "class 'bee'"),
        (X, {"sample_weight": [1, 2]}, "one weight for each row"),
        (X, {"sample_weights": WEIGHTS}, "Did you mean 'sample_weight'"),
    ],
)
def test_bad_arguments_of_fit_are_refused_by_name(rows, arguments, complaint):
    with pytest.raises(mcc.InputError, match=complaint):
        mcc.PPCClassifier(logistic()).fit(rows, Y, **arguments)


def test_catboost():
    catboost = pytest.importorskip("catboost")
    base = catboost.CatBoostClassifier(5, verbose=0, allow_writing_files=False, thread_count=1)
    model = mcc.ReductionClassifier(base, "wlw", {"depth": [1, 3]}, cv=2).fit(TABLE, Y)
    assert model.score(TABLE, Y) > 0.7
    base.set_params(cat_features=["site"], class_weights=[1, 1, 9])
    assert_alike(mcc.ReductionClassifier(base, "multi").fit(TABLE, Y), base.fit(TABLE, Y), TABLE)
    heavy = catboost.CatBoostClassifier(**base.get_params() | {"class_weights": {"cow": 99}})
    predicted = mcc.ReductionClassifier(heavy, "ova").fit(TABLE, Y).predict(TABLE)
    assert (predicted == "cow").mean() > 0.5


@pytest.mark.filterwarnings("ignore::mcc.Notice", "ignore:X does not have valid feature names")
def test_lightgbm():
    lightgbm = pytest.importorskip("lightgbm")
    base = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, class_weight={"cow": 2})
    ours = mcc.ReductionClassifier(base, "multi", {"min_data_in_leaf": [100, 5]}, cv=2).fit(X, Y)
    assert_alike(ours, base.set_params(min_data_in_leaf=5).fit(X, Y))


def test_imbalanced_learn():
    imblearn = pytest.importorskip("imblearn")
    sampler = imblearn.over_sampling.RandomOverSampler(
        sampling_strategy={"cow": 99}, random_state=0
    )
    base = imblearn.pipeline.make_pipeline(sampler, logistic())
    assert_alike(mcc.ReductionClassifier(base, "multi").fit(X, Y), base.fit(X, Y))
    with pytest.raises(mcc.InputError, match=r"RandomOverSampler.*balanced"):
        mcc.ReductionClassifier(base, "multi", balanced=True).fit(X, Y)


@pytest.mark.parametrize("reduction", ["multi", "ova", "vpc"])
def test_a_constant_is_one_of_the_users_labels(reduction):
    X, y = np.arange(30.0)[:, None], np.repeat([1, 2, 3], 10)
    model = mcc.ReductionClassifier(DummyClassifier(strategy="constant", constant=1), reduction)
    assert set(model.fit(X, y).predict(X)) == {1}
