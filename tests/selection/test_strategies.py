import itertools

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    ParameterSampler,
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import mcc
from mcc.data.features import Features
from mcc.data.folds import Splitter
from mcc.estimators.built_in import learner_of
from mcc.learners.base import Query
from mcc.learners.build import with_options
from mcc.learners.problem import Problem
from mcc.learners.space import SVM121
from mcc.reductions.registry import REDUCTIONS, make_reduction
from mcc.selection import strategies
from mcc.selection.criterion import Criterion
from mcc.selection.fitting import fit_method
from mcc.selection.memo import Memo
from mcc.selection.method import Method
from mcc.selection.resources import Resources
from mcc.selection.strategies import STRATEGIES, is_oracle

GRID = {"var_smoothing": [1e-9, 0.3, 3.0]}
FOLDS = np.arange(125) % 3


def rows(seed, n_classes=3, n_rows=125):
    X, y = make_classification(
        n_rows, 5, n_informative=4, n_redundant=0, n_classes=n_classes, random_state=seed
    )
    return X * [1, 2, 3, 0.5, 1], y


def chosen(model):
    return [each["params"] for each in model.subproblems_]


def searched(reduction, selection, X, y, **settings):
    folds = PredefinedSplit(FOLDS)
    return mcc.ReductionClassifier(GaussianNB(), reduction, GRID, selection, folds, **settings).fit(
        X, y
    )


@pytest.mark.parametrize(
    ("seed", "reduction"), list(enumerate(["ova", "wlw", "ppc", "drcw", "multi"]))
)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("accuracy", "accuracy"), ("macro_f1", "f1_macro"), ("kappa", make_scorer(cohen_kappa_score))],
)
def test_shared_chooses_as_grid_search_around_the_reduction(seed, reduction, ours, theirs):
    X, y = rows(seed)
    grid = {f"estimator__{name}": values for name, values in GRID.items()}
    plain = mcc.ReductionClassifier(GaussianNB(), reduction)
    search = GridSearchCV(plain, grid, cv=PredefinedSplit(FOLDS), scoring=theirs).fit(X, y)
    model = searched(reduction, "shared", X, y, search_metric=ours)
    assert model.validation_score_ == pytest.approx(search.best_score_)
    assert {each["var_smoothing"] for each in chosen(model)} == {*search.best_params_.values()}
    np.testing.assert_allclose(model.predict_proba(X), search.predict_proba(X))


@pytest.mark.parametrize("seed", range(3))
def test_independent_and_shared_sub_choose_from_each_subproblems_grid_search(seed):
    X, y = rows(seed)
    model, searches = searched("ppc", "independent", X, y), []
    for each in model.subproblems_:
        used = np.isin(y, each["positive"] + each["negative"])
        search = GridSearchCV(GaussianNB(), GRID, cv=PredefinedSplit(FOLDS[used]))
        searches.append(search.fit(X[used], np.isin(y[used], each["positive"])))
    assert chosen(model) == [search.best_params_ for search in searches]
    best = np.argmax(sum(search.cv_results_["mean_test_score"] for search in searches))
    assert chosen(searched("ppc", "shared-sub", X, y))[0] == searches[0].cv_results_["params"][best]


def brute_force_scores(X, y):
    """Return one-against-all's validation accuracy for every combination of settings."""
    held_out = {
        (label, value): cross_val_predict(
            GaussianNB(var_smoothing=value), X, y == label,
            cv=PredefinedSplit(FOLDS), method="predict_proba",
        )[:, 1]
        for label in range(3)
        for value in GRID["var_smoothing"]
    }  # fmt: skip
    scores = {}
    for values in itertools.product(GRID["var_smoothing"], repeat=3):
        right = np.argmax([held_out[each] for each in enumerate(values)], axis=0) == y
        scores[values] = round(np.mean([right[fold == FOLDS].mean() for fold in range(3)]), 12)
    return scores


@pytest.mark.parametrize("seed", range(3))
def test_full_joint_equals_a_brute_force(seed):
    X, y = rows(seed)
    model, scores = searched("ova", "full-joint", X, y), brute_force_scores(X, y)
    assert model.joint_search_ == "exact"
    assert tuple(each["var_smoothing"] for each in chosen(model)) == max(scores, key=scores.get)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_full_joint_is_labelled_and_ends_at_a_local_optimum(seed, monkeypatch):
    monkeypatch.setattr(strategies, "MOST_JOINT_COMBINATIONS", 5)
    X, y = rows(seed)
    with pytest.warns(mcc.Notice, match="coordinate ascent"):
        model = searched("ova", "full-joint", X, y)
    scores, found = brute_force_scores(X, y), tuple(each["var_smoothing"] for each in chosen(model))
    assert model.joint_search_ == "coordinate-ascent"
    assert scores[found] >= max(score for values, score in scores.items() if len({*values}) == 1)
    nearby = [s for values, s in scores.items() if np.not_equal(values, found).sum() <= 1]
    assert scores[found] == max(nearby)


def test_svm121_has_the_thesiss_grids():
    space = SVM121()
    exponents = np.log2([space.candidates[each]["gamma"] for each in space.first[:7]])
    np.testing.assert_allclose(exponents, [-5, -1.666, 1.666, 5, 8.333, 11.666, 15], atol=1e-3)
    for choice in space.first:
        fine = [space.candidates[each] for each in space.after(choice)]
        assert {each["C"] for each in fine} == {space.candidates[choice]["C"]}
    assert [fine[-1]["C"], fine[0]["gamma"], fine[-1]["gamma"]] == [2**15, 2**-40, 2**15]
    assert space.n_candidates == 121
    assert space.after(space.after(1)[0]) is None


@pytest.mark.parametrize("selection", ["shared", "shared-sub", "independent", "full-joint"])
def test_a_random_search_is_a_grid_of_scikit_learns_draws(selection):
    X, y = rows(0)
    search = {"var_smoothing": loguniform(1e-3, 10)}
    drawn = [each["var_smoothing"] for each in ParameterSampler(search, 4, random_state=7)]
    random, listed = (
        mcc.ReductionClassifier(GaussianNB(), "ova", s, selection, n_candidates=n, random_state=7)
        for s, n in [(search, 4), ({"var_smoothing": drawn}, None)]
    )
    assert chosen(random.fit(X, y)) == chosen(listed.fit(X, y))


def test_the_brier_rule_settles_only_ties():
    curve = np.array([[0.8, 0.9, np.nan, 0.9, 0.9], [0.99, 0.6, np.nan, 0.7, 0.7]])
    assert Criterion(ties="brier").best(curve) == 3
    X, y = np.repeat(np.eye(3), 20, axis=0), np.repeat([0, 1, 2], 20)
    X += np.random.default_rng(0).normal(0, 0.01, X.shape)
    for ties, expected in [("first", 0.01), ("brier", 100)]:
        model = mcc.ReductionClassifier(
            LogisticRegression(), "wlw", {"C": [0.01, 100]}, search_ties=ties
        )
        assert chosen(model.fit(X, y))[0] == {"C": expected}


def problem_for(test_labels=None, n_classes=4):
    X, y = rows(0, n_classes, 120)
    test = Features.numeric(X[80:]), y[80:] if test_labels is None else test_labels
    return Problem(Features.numeric(X[:80]), y[:80], 0, Splitter(3), test=test)


def accuracy(fitted, problem):
    features, labels = problem.test
    return (fitted.model.probabilities(Query(features)).argmax(axis=1) == labels).mean()


@pytest.mark.filterwarnings("ignore::mcc.Notice")
@pytest.mark.parametrize("selection", STRATEGIES)
def test_only_the_oracles_notice_the_test_labels(selection):
    def choices(test_labels):
        learner = with_options(learner_of(mcc.SVMClassifier()), "svm121")
        method = Method(learner, make_reduction("ppc", {}), selection, ties="random")
        return fit_method(method, problem_for(test_labels)).tuning.describe(range(4))

    assert (choices(None) != choices(np.arange(40) % 4)) == is_oracle(selection)


@pytest.mark.filterwarnings("ignore::mcc.Notice")
@pytest.mark.parametrize("name", sorted(REDUCTIONS.keys() - {"ecoc"}))
def test_every_strategy_works_with_every_reduction(name):
    learners = [with_options(learner_of(mcc.C45Classifier()), {"min_leaf": [40, 2]})]
    if name != "multi":
        learners.append(with_options(learner_of(mcc.SVMClassifier()), {"gamma": [1e4, 0.05]}))
    reduction = make_reduction(name, {"n_trees": 3} if name == "nested-dichotomies" else {})
    for learner in learners:
        problem, memo = problem_for(n_classes=3), Resources(Memo())
        for selection in STRATEGIES:
            fitted = fit_method(Method(learner, reduction, selection), problem, memo)
            assert accuracy(fitted, problem) > (0.1 if name.endswith("and-no-weight") else 0.42)


def test_the_shared_oracle_reports_its_own_test_accuracy():
    learner = with_options(learner_of(mcc.SVMClassifier()), {"C": [1, 10], "gamma": [0.01, 0.1]})
    method = Method(learner, make_reduction("wlw", {}), "shared-oracle", ties="first")
    fitted = fit_method(method, problem := problem_for())
    assert accuracy(fitted, problem) == pytest.approx(fitted.tuning.selected.validation)


def test_strategies_and_decoders_share_their_fits():
    fits = []

    class Counted(GaussianNB):
        def fit(self, X, y):
            fits.append(self.var_smoothing)
            return super().fit(X, y)

    learner, problem, memo = (
        with_options(learner_of(Counted()), GRID),
        problem_for(),
        Resources(Memo()),
    )
    for name, selection in itertools.product(["vpc", "ht", "wlw"], ["shared", "independent"]):
        fit_method(Method(learner, make_reduction(name, {}), selection), problem, memo)
    searched = 6 * 3 * 3
    assert searched + 6 <= len(fits) <= searched + 6 * 3


@pytest.mark.parametrize(
    ("estimator", "grid", "good"),
    [
        (KNeighborsClassifier(), {"n_neighbors": [5000, 3]}, {"n_neighbors": 3}),
        (mcc.SVMClassifier(), {"C": [-1, 2]}, {"C": 2}),
    ],
)
@pytest.mark.parametrize("selection", ["shared", "independent", "shared-sub", "full-joint"])
def test_a_failing_candidate_is_left_out_with_a_notice(estimator, grid, good, selection):
    with pytest.warns(mcc.Notice, match="failed to fit"):
        model = mcc.ReductionClassifier(estimator, "wlw", grid, selection).fit(*rows(0))
    assert chosen(model) == [good] * 3


@pytest.mark.filterwarnings("ignore::mcc.Notice")
def test_a_search_with_no_working_candidate_is_an_error():
    with pytest.raises(mcc.InputError, match="Every candidate"):
        mcc.ReductionClassifier(LogisticRegression(), "ova", {"C": [-1, -2]}).fit(*rows(0))


def test_a_class_with_fewer_rows_than_folds_gives_a_notice_and_is_still_learnt():
    y = np.repeat([0, 1, 2], [30, 30, 3])
    X = np.random.default_rng(0).normal(size=(63, 3)) + 8 * np.eye(3)[y]
    with pytest.warns(mcc.Notice, match="fewer training rows than the 5 inner folds"):
        model = mcc.PPCClassifier(mcc.SVMClassifier(standardize=True), "svm121").fit(X, y)
    assert model.score(X, y) == 1
