"""Any reduction over any classifier, with any way of choosing its hyperparameters."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self, get_args

import joblib
import numpy as np
from sklearn.model_selection import check_cv

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, suggest
from mcc.common.metrics import make_metric
from mcc.common.settings import check_names
from mcc.estimators.base import TableClassifier, checked_groups, fixed_seed
from mcc.estimators.built_in import checked_weights
from mcc.estimators.learners import learner_of
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.reductions.checks import try_out
from mcc.reductions.decoding import Ties
from mcc.reductions.registry import make_reduction
from mcc.selection.criterion import Criterion, SearchTies
from mcc.selection.fitting import fit_method
from mcc.selection.method import Method
from mcc.selection.strategies import check_selection


def _one_of(name: str, value: Any, options: Any) -> Any:
    if value not in get_args(options):
        raise InputError(f"{name} cannot be {value!r}. {suggest(value, get_args(options))}")
    return value


def _folds(cv: Any, values: Floats, labels: Ints, groups: Any) -> int | Ints:
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise InputError(f"cv is {cv}. Use at least 2 folds.")
        return int(cv)
    folds, times_tested = np.zeros((2, len(labels)), dtype=np.int64)
    splits = list(check_cv(cv, labels, classifier=True).split(values, labels, groups))
    for fold, (_, test) in enumerate(splits):
        folds[test] = fold
        times_tested[test] += 1
    if (times_tested != 1).any() or any(len(a) + len(b) != len(labels) for a, b in splits):
        raise InputError(
            "cv must test each row exactly once and train on all the others. "
            "Use a number of folds, or a splitter such as StratifiedKFold or GroupKFold."
        )
    return folds


def _weighted(problem: Problem, weights: Floats) -> Problem:
    """Return the problem with these row weights, less the rows that weigh nothing."""
    kept, cv, groups = weights > 0, problem.cv, problem.groups
    if len(absent := np.setdiff1d(problem.labels, problem.labels[kept])):
        assert problem.classes
        raise InputError(
            f"Every row of the class {problem.classes[absent[0]]!r} has a sample_weight of zero. "
            "Drop those rows, or give them some weight."
        )
    return replace(
        problem,
        features=problem.features.take(kept),
        labels=problem.labels[kept],
        cv=cv if isinstance(cv, int) else np.unique(cv[kept], return_inverse=True)[1],
        groups=None if groups is None else groups[kept],
        weights=weights[kept],
    )


class ReductionClassifier(TableClassifier):
    """A multiclass classifier made of binary ones. docs/python.md describes each setting.

    After `fit`, `code_matrix_` has a row for each class and a column for each model, and
    `subproblems_` has, for each model, its `positive` and `negative` classes and the `params`
    that the search chose. `validation_score_` is the score that the search maximised.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": None}

    def __init__(
        self,
        estimator: Any,
        reduction: Any = "ppc",
        search: Any = None,
        selection: str = "shared",
        cv: Any = 5,
        *,
        reduction_params: dict[str, Any] | None = None,
        rest_estimator: Any = None,
        rest_search: Any = None,
        calibration: str = "auto",
        search_metric: Any = "accuracy",
        search_ties: str = "first",
        ties: str = "larger-class",
        balanced: bool = False,
        input: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        n_candidates: int | None = None,
        rest_candidates: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.reduction = reduction
        self.search = search
        self.selection = selection
        self.cv = cv
        self.reduction_params = reduction_params
        self.rest_estimator = rest_estimator
        self.rest_search = rest_search
        self.calibration = calibration
        self.search_metric = search_metric
        self.search_ties = search_ties
        self.ties = ties
        self.balanced = balanced
        self.input = input
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.n_candidates = n_candidates
        self.rest_candidates = rest_candidates

    def _method(self, seed: int, is_weighted: bool) -> Method:
        check_selection(self.selection)

        def learner(estimator: Any, search: Any, n_candidates: int | None) -> Learner:
            settings = self.calibration, self.balanced, self.input, is_weighted
            return learner_of(estimator, search, *settings, (n_candidates, seed))

        rest = None
        if self.rest_estimator is not None:
            rest = learner(self.rest_estimator, self.rest_search, self.rest_candidates)
        search_ties = _one_of("search_ties", self.search_ties, SearchTies)
        return Method(
            learner(self.estimator, self.search, self.n_candidates),
            make_reduction(self.reduction, self.reduction_params or {}),
            self.selection,
            Criterion(make_metric(self.search_metric), search_ties),
            _one_of("ties", self.ties, Ties),
            rest and replace(rest, key="rest"),
        )

    def fit(self, X: Any, y: Any, groups: Any = None, **fit_params: Any) -> Self:
        """Rows of one group, such as a patient, stay together in the inner folds.

        `fit_params` may hold `sample_weight`, if the learner takes weights. As in scikit-learn's
        OneVsRestClassifier, that depends on the learner, so the signature does not promise it.
        """
        check_names(fit_params, ["sample_weight"], "fit")
        sample_weight = fit_params.get("sample_weight")
        seed = fixed_seed(self.random_state)
        method = self._method(seed, is_weighted=sample_weight is not None)
        features, labels = self._read_training(X, y, [method.learner, method.rest_learner])
        groups, classes = checked_groups(groups, labels), self.classes_.tolist()
        folds = _folds(self.cv, features.values, labels, groups)
        problem = Problem(features, labels, seed, folds, groups, classes=classes)
        if sample_weight is not None:
            problem = _weighted(problem, checked_weights(sample_weight, len(labels)))
        try_out(method.reduction, problem)
        self._fitted = fit_method(method, problem, threads=joblib.effective_n_jobs(self.n_jobs))
        self.validation_score_ = self._fitted.selected.validation
        self.joint_search_ = self._fitted.selected.how or None
        return self

    # Made on demand, since for a thousand classes they take gigabytes.
    @property
    def code_matrix_(self) -> Ints:
        return np.asarray(self._fitted.code)

    @property
    def subproblems_(self) -> list[dict[str, Any]]:
        return self._fitted.describe(self.classes_.tolist())

    def predict_proba(self, X: Any) -> Floats:
        features = self._read(X)
        return self._fitted.predict(features)[1]


class PPCClassifier(ReductionClassifier):
    """Probabilistic pairwise classification (Reid 2010): `ReductionClassifier` fixed to "ppc"."""

    reduction = "ppc"
    reduction_params = None

    def __init__(
        self,
        estimator: Any,
        search: Any = None,
        selection: str = "shared",
        cv: Any = 5,
        *,
        rest_estimator: Any = None,
        rest_search: Any = None,
        calibration: str = "auto",
        search_metric: Any = "accuracy",
        search_ties: str = "first",
        ties: str = "larger-class",
        balanced: bool = False,
        input: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        n_candidates: int | None = None,
        rest_candidates: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.search = search
        self.selection = selection
        self.cv = cv
        self.rest_estimator = rest_estimator
        self.rest_search = rest_search
        self.calibration = calibration
        self.search_metric = search_metric
        self.search_ties = search_ties
        self.ties = ties
        self.balanced = balanced
        self.input = input
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.n_candidates = n_candidates
        self.rest_candidates = rest_candidates
