"""A reduction's own settings are chosen in the inner folds, with the learner's."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import GaussianNB

import mcc
from mcc.common.errors import InputError
from mcc.selection.strategies import STRATEGIES, is_oracle
from tests.selection.test_strategies import FOLDS, GRID, rows

X, Y = rows(3, n_classes=4)
CV = PredefinedSplit(FOLDS)
POWERS = {"power": [0.05, 1, 20]}


class Borda(mcc.Coupling):
    power: float = 1.0

    def couple(self, r, counts):
        return (r**self.power).sum(axis=2)


class Chain(mcc.Reduction):
    """Pairs each class with the `reach` classes after it."""

    reach: int

    def code(self, training):
        one = np.eye(k := training.n_classes)
        return np.array(
            [one[i] - one[j] for i in range(k) for j in range(i + 1, k)[: self.reach]]
        ).T

    def fit(self, training):
        plus, minus = training.code > 0, training.code < 0
        return lambda s, X: (s.probability @ plus.T + (1 - s.probability) @ minus.T) ** 3


def rule(r, counts, power):
    return (r**power).sum(axis=2)


class Counted(GaussianNB):
    n_fits = 0

    def fit(self, X, y):
        Counted.n_fits += 1
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("reduction", "grid"),
    [(Borda(), POWERS), (rule, POWERS), (Chain, {"reach": [1, 3, 2]})],
)
def test_the_joint_choice_is_that_of_grid_search(reduction, grid):
    plain = mcc.ReductionClassifier(GaussianNB(), reduction, search_metric="log_loss")
    ours = clone(plain).set_params(cv=CV, search=GRID, reduction_search=grid).fit(X, Y)
    both = {f"estimator__{k}": v for k, v in GRID.items()}
    both |= {f"reduction__{k}": v for k, v in grid.items()}
    theirs = GridSearchCV(plain, both, cv=CV, scoring="neg_log_loss").fit(X, Y)
    (name,) = grid
    assert ours.reduction_params_ == {name: theirs.best_params_[f"reduction__{name}"]}
    assert ours.validation_score_ == pytest.approx(-theirs.best_score_, rel=1e-5)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@pytest.mark.parametrize("selection", [each for each in STRATEGIES if not is_oracle(each)])
def test_a_decoders_settings_cost_no_further_fit_under_any_strategy(selection):
    def fitted(grid):
        Counted.n_fits = 0
        model = mcc.ReductionClassifier(
            Counted(), Borda, {"var_smoothing": [1e-9, 1]}, selection, CV, reduction_search=grid
        )
        return model.fit(X, Y), Counted.n_fits

    model, n_fits = fitted(POWERS)
    alone = {power: fitted({"power": [power]}) for power in POWERS["power"]}
    assert model.validation_score_ == max(each.validation_score_ for each, _ in alone.values())
    same, its_fits = alone[model.reduction_params_["power"]]
    assert n_fits == its_fits
    np.testing.assert_array_equal(model.predict_proba(X), same.predict_proba(X))


def test_a_decoder_that_learns_is_not_judged_on_its_own_rows():
    noise = np.random.default_rng(0).permutation(Y)
    search = {"n_neighbors": [1, 15]}
    model = mcc.ReductionClassifier(GaussianNB(), "drcw", reduction_search=search).fit(X, noise)
    assert model.validation_score_ < 0.45


@pytest.mark.parametrize("search", [{"powr": [1]}, {"power": [1, "x"]}, {"power": 2}, "svm121"])
def test_a_wrong_search_is_refused(search):
    with pytest.raises(InputError, match="power"):
        mcc.ReductionClassifier(GaussianNB(), Borda, reduction_search=search).fit(X, Y)


@pytest.mark.parametrize("selection", ["shared", "independent"])
def test_a_search_minimises_costs_by_class_name(selection):
    def cost(true, predicted):
        return np.mean(np.where((true == "ill") & (predicted == "well"), 9, true != predicted))

    labels = np.array(["ill", "well"])[(Y > 0).astype(int)]
    grid = {"var_smoothing": [10, 1, 1e-9, 0.1]}
    metric = {"kind": "cost", "params": {"costs": {"ill": {"well": 9}}}}
    ours = mcc.ReductionClassifier(GaussianNB(), "wv", grid, selection, CV, search_metric=metric)
    scorer = make_scorer(cost, greater_is_better=False)
    theirs = GridSearchCV(GaussianNB(), grid, cv=CV, scoring=scorer).fit(X, labels)
    assert ours.fit(X, labels).validation_score_ == pytest.approx(-theirs.best_score_)
    with pytest.raises(InputError, match="no class 'ill'"):
        ours.fit(X, Y)
