"""The built-in learners as scikit-learn classifiers."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mcc.common.arrays import Floats
from mcc.common.settings import one_of
from mcc.estimators.base import TableClassifier
from mcc.learners.build import CommonSettings, built_in_learner, outside_learner
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.outside_input import Input
from mcc.learners.registry import trainer_of
from mcc.selection.method import Method


@dataclass(eq=False, repr=False, kw_only=True)
class BuiltInClassifier(TableClassifier):
    """A registered learner on all classes at once, or else on coupled pairs of them."""

    _kind: ClassVar[str]
    n_jobs: int | None = None
    """Threads, as in scikit-learn: -1 is one for each core. The model is the same for any."""

    def _learner(self) -> Learner:
        names = {*trainer_of(self._kind).settings_model.model_fields, *CommonSettings.model_fields}
        settings = {name: value for name, value in self.get_params().items() if name in names}
        return built_in_learner(self._kind, settings)

    def _fit_alone(self, X: Any, y: Any, groups: Any, sample_weight: Any = None) -> None:
        learner = self._learner()
        self._fit(Method.alone(learner), X, y, learner.seed, groups, sample_weight)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in any folds that it draws."""
        self._fit_alone(X, y, groups)
        return self


class NamedClassifier(BuiltInClassifier):
    """Any registered learner by its name, for those that have no class of their own."""

    def __init__(self, kind: str, **settings: Any) -> None:
        self.kind = kind
        self.__dict__.update(self._defaults() | settings)

    @property
    def _kind(self) -> str:  # type: ignore[override]
        return self.kind

    def _defaults(self) -> dict[str, Any]:
        return dict(trainer_of(self.kind).settings({})) | dict(CommonSettings())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("kind", "n_jobs", *self._defaults())}


@dataclass(eq=False, repr=False)
class C45Classifier(BuiltInClassifier):
    """A C4.5 decision tree (Quinlan 1993) that behaves as Weka's J48 does.

    `confidence` sets how hard it prunes (lower is harder), and `min_leaf` the least rows in two
    branches of a split.
    """

    _kind, _keeps_declared_categories = "c45", True
    _: KW_ONLY
    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    binary_splits: bool = False
    reduced_error_pruning: bool = False
    subtree_raising: bool = True
    balanced: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A whole-number weight acts as that many copies of the row."""
        self._fit_alone(X, y, None, sample_weight)
        self.n_leaves_: int = getattr(self._predictor.whole_model, "n_leaves", 1)
        return self


@dataclass(eq=False, repr=False)
class NeighborsClassifier(BuiltInClassifier):
    """Nearest neighbours on range-scaled columns (Aha et al. 1991), as in Weka's IBk.

    Rows that tie with the last neighbour all vote.
    """

    _kind = "knn"
    n_neighbors: int = 1
    _: KW_ONLY
    balanced: bool = False


@dataclass(eq=False, repr=False)
class ForestClassifier(BuiltInClassifier):
    """A random forest (Breiman 2001) of unpruned trees, as in Weka.

    By default a node tries floor(log2(d + 1)) + 1 of the d columns.
    """

    _kind = "forest"
    n_estimators: int = 100
    _: KW_ONLY
    max_features: int | str | None = None
    criterion: str = "entropy"
    balanced: bool = False
    random_state: Any = 0


@dataclass(eq=False, repr=False)
class BoostingClassifier(BuiltInClassifier):
    """Gradient-boosted trees (Friedman 2001), which take gaps and categories as they are.

    It boosts until `patience` rounds bring held-out rows no gain, for `n_estimators` rounds at
    most, and then fits the best number, `n_rounds_`, to all rows. `patience=None` fits them all.
    `max_features` is the share of the columns that a node tries. By default that and `max_leaves`
    follow the table's shape.
    """

    _kind = "boosting"
    n_estimators: int = 1000
    _: KW_ONLY
    learning_rate: float = 0.1
    max_leaves: int | None = None
    max_features: float | None = None
    l2: float = 1.0
    patience: int | None = 20
    balanced: bool = False
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Rows of one group stay together in the folds. Only the weights' ratios matter."""
        self._fit_alone(X, y, groups, sample_weight)
        self.n_rounds_: int = getattr(self._predictor.whole_model, "n_rounds", 0)
        return self


@dataclass(eq=False, repr=False)
class SVMClassifier(BuiltInClassifier):
    """A support vector machine with Platt's probabilities.

    `C` and the kernel are as in scikit-learn's SVC. Numeric columns are standardised first.
    Alone, it joins pairwise models by Wu, Lin & Weng's method and predicts the most probable
    class; `random_state` draws the folds on which the probabilities are fitted.
    """

    _kind = "svm"
    C: float = 1.0
    gamma: float | str = "scale"
    _: KW_ONLY
    standardize: bool | str = "numbers"
    balanced: bool = False
    random_state: Any = 0
    kernel: str = "rbf"
    degree: int = 3
    coef0: float = 0.0

    def pairwise_margins(self, X: Any) -> Floats:
        """Return (rows, pairs) decision values, positive for the first class of each pair."""
        table = self._new_table(X)
        model: Any = self._predictor.model
        return model.scorer(self._predictor.query(table).features).raw

    def decision_function(self, X: Any) -> Floats:
        """Return the margin of `classes_[1]`, or for more classes the log-probabilities."""
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return -self.pairwise_margins(X)[:, 0]
        return np.log(np.maximum(self.predict_proba(X), 1e-300))


@dataclass(eq=False, repr=False)
class LogisticClassifier(BuiltInClassifier):
    """Logistic regression with scikit-learn's objective. Alone, it is one multinomial model."""

    _kind = "logistic"
    C: float = 1.0
    _: KW_ONLY
    standardize: bool | str = "numbers"
    balanced: bool = False


@dataclass(eq=False, repr=False)
class LeastSquaresClassifier(BuiltInClassifier):
    """Kernel ridge regression on +1 and -1 (Rifkin & Klautau 2004), as scikit-learn's KernelRidge.

    Alone, it sets each class against all others. Its probabilities are a softmax of those outputs,
    as sharp as their leave-one-out log loss advises.
    """

    _kind = "rlsc"
    alpha: float = 1.0
    gamma: float | str = "scale"
    _: KW_ONLY
    kernel: str = "rbf"
    degree: int = 3
    coef0: float = 0.0
    standardize: bool | str = "numbers"
    balanced: bool = False


@dataclass(eq=False, repr=False)
class AutoClassifier(BuiltInClassifier):
    """A small, varied library of classifiers, pooled by their out-of-fold predictions.

    It needs no settings. Past 1,200 rows the library is built around boosting; `boosting=False`
    goes without. After `fit`, `members_` is a table of the members' weights and settings.
    """

    _kind = "auto"
    _: KW_ONLY
    boosting: bool = True
    balanced: bool = False
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in the folds."""
        self._fit_alone(X, y, groups)
        stack = self._predictor.whole_model
        members = {"weight": stack.combination.weights[:, 0], "params": [*stack.settings.values()]}
        self.members_ = pd.DataFrame(members, pd.Index(stack.settings, name="name"))
        return self


CLASSES = {
    each._kind: each for each in BuiltInClassifier.__subclasses__() if each is not NamedClassifier
}


def learner_of(estimator: Any, input: Any = "auto") -> Learner:
    """Return any classifier as a learner. mcc's own then share their work between subproblems."""
    one_of("input", input, Input)
    # A subclass that overrides `fit` expects it to be called.
    if isinstance(estimator, BuiltInClassifier) and estimator.fit.__module__.startswith("mcc."):
        return estimator._learner()
    return outside_learner(estimator, input)


def estimator_of(learner: Learner) -> Any:
    """Undo `learner_of`."""
    if isinstance(learner, OutsideLearner):
        return learner.estimator
    classifier: Any = (
        CLASSES[learner.kind]() if learner.kind in CLASSES else NamedClassifier(learner.kind)
    )
    vars(classifier).update(learner.params, balanced=learner.balanced)
    if hasattr(classifier, "random_state"):
        classifier.random_state = learner.seed
    return classifier
