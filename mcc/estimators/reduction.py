"""Any reduction over any classifier, with any way of choosing its hyperparameters."""

from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.costs import Costs
from mcc.common.metrics import make_metric
from mcc.common.settings import check_names, one_of
from mcc.estimators.base import TableClassifier
from mcc.estimators.built_in import estimator_of, learner_of
from mcc.learners.build import fixed_seed, with_options
from mcc.learners.learner import Learner
from mcc.reductions.base import Reduction
from mcc.reductions.decoding import Ties
from mcc.reductions.registry import REDUCTION_NAMES
from mcc.reductions.search import first_candidate, settings_of, with_settings
from mcc.selection.criterion import Criterion, SearchTies
from mcc.selection.method import Method
from mcc.selection.strategies import check_selection

_OF_REDUCTION = "reduction__"


@dataclass(eq=False, repr=False)
class ReductionClassifier(TableClassifier):
    """A multiclass classifier made of binary ones. docs/python.md describes each setting.

    After `fit`, `code_matrix_` has a row for each class and a column for each model, and
    `subproblems_` has, for each model, its `positive` and `negative` classes and the `params`
    that the search chose. `reduction_params_` is what `reduction_search` chose, and
    `validation_score_` the score that the search maximised.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": None}

    estimator: Any
    reduction: Any = "ppc"
    search: Any = None
    selection: str = "shared"
    cv: Any = 5
    _: KW_ONLY
    reduction_params: dict[str, Any] | None = None
    reduction_search: Any = None
    rest_estimator: Any = None
    rest_search: Any = None
    calibration: str = "auto"
    search_metric: Any = "accuracy"
    search_ties: str = "brier"
    ties: str = "larger-class"
    balanced: bool = False
    input: str = "auto"
    random_state: Any = 0
    n_jobs: int | None = None
    n_candidates: int | None = None
    rest_candidates: int | None = None

    def _reduction(self) -> Reduction:
        return first_candidate(self.reduction, self.reduction_params or {}, self.reduction_search)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The reduction's settings are among the deep ones, as `reduction__NAME`."""
        params = super().get_params(deep)
        with suppress(ValueError, TypeError):  # As in scikit-learn, only `fit` refuses a setting.
            settings = settings_of(self._reduction()) if deep else {}
            params |= {f"{_OF_REDUCTION}{name}": value for name, value in settings.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        names = [name for name in params if name.startswith(_OF_REDUCTION)]
        settings = {name.removeprefix(_OF_REDUCTION): params.pop(name) for name in names}
        super().set_params(**params)
        now = self.get_params() if settings else {}
        settings = {k: v for k, v in settings.items() if now.get(_OF_REDUCTION + k, self) is not v}
        if isinstance(self.reduction, Reduction) and not self.reduction_params:
            self.reduction = with_settings(self.reduction, settings)
        elif settings:
            self.reduction_params = {**(self.reduction_params or {}), **settings}
        return self

    def _method(self, seed: int) -> Method:
        check_selection(self.selection)

        def learner(estimator: Any, search: Any, n_candidates: int | None) -> Learner:
            plain = learner_of(estimator, self.input)
            return with_options(plain, search, n_candidates, seed, self.calibration, self.balanced)

        rest = None
        if self.rest_estimator is not None:
            rest = learner(self.rest_estimator, self.rest_search, self.rest_candidates)
        search_ties = one_of("search_ties", self.search_ties, SearchTies)
        return Method(
            learner(self.estimator, self.search, self.n_candidates),
            self._reduction(),
            self.selection,
            Criterion(make_metric(self.search_metric), search_ties),
            one_of("ties", self.ties, Ties),
            rest and replace(rest, key="rest"),
            self.reduction_search,
        )

    @classmethod
    def _of(cls, method: Method, cv: int, seed: int) -> "ReductionClassifier":
        """Return the classifier that builds this method."""
        learner, rest, reduction = method.learner, method.rest_learner, method.reduction
        name = REDUCTION_NAMES.get(type(reduction))
        return cls(
            estimator_of(learner), name or reduction, learner.search,
            method.selection, cv,
            reduction_params=reduction.model_dump(exclude_unset=True) if name else None,
            reduction_search=method.search,
            rest_estimator=rest and estimator_of(rest), rest_search=rest and rest.search,
            calibration=learner.calibration, search_metric=method.criterion.metric,
            search_ties=method.criterion.ties, ties=method.ties,
            balanced=all(each.balanced for each in (learner, rest) if each),
            input=getattr(rest if hasattr(rest, "input") else learner, "input", "auto"),
            random_state=seed, n_candidates=learner.n_candidates,
            rest_candidates=rest.n_candidates if rest else None,
        )  # fmt: skip

    def fit(self, X: Any, y: Any, groups: Any = None, **fit_params: Any) -> Self:
        """Rows of one group, such as a patient, stay together in the inner folds.

        `fit_params` may hold `sample_weight`, if the learner takes weights. As in scikit-learn's
        OneVsRestClassifier, that depends on the learner, so the signature does not promise it.
        """
        check_names(fit_params, ["sample_weight"], "fit")
        seed = fixed_seed(self.random_state)
        method = self._method(seed)
        self._tuning = self._fit(method, X, y, seed, groups, **fit_params)
        if isinstance(costs := method.criterion.metric.measure, Costs):
            costs.check_names(self.classes_.tolist())
        self.validation_score_ = self._tuning.selected.validation
        self.reduction_params_ = self._tuning.reduction_params
        self.joint_search_ = self._tuning.selected.how or None
        return self

    # Made on demand, since for a thousand classes they take gigabytes.
    @property
    def code_matrix_(self) -> Ints:
        return np.asarray(self._tuning.code)

    @property
    def subproblems_(self) -> list[dict[str, Any]]:
        return self._tuning.describe(self.classes_.tolist())


@dataclass(eq=False, repr=False)
class PPCClassifier(ReductionClassifier):
    """Probabilistic pairwise classification (Reid 2010): `ReductionClassifier` fixed to "ppc"."""

    reduction: Any = field(default="ppc", init=False)
    reduction_params: dict[str, Any] | None = field(default=None, init=False)
    reduction_search: Any = field(default=None, init=False)
