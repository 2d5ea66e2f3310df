"""The built-in learners as scikit-learn classifiers."""

from typing import Any, Self

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.settings import Flag, Settings, check_names
from mcc.estimators.base import TableClassifier, checked_groups, fixed_seed
from mcc.learners.base import Params, Query
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.selection.fitting import multiclass_trainer


class CommonSettings(Settings):
    """What every built-in classifier takes, beside its learner's own settings."""

    balanced: Flag = False
    random_state: Any = 0


def checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.array(np.ones(n_rows) if sample_weight is None else sample_weight, np.float64)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}. Give one weight for each row.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError("Each sample weight must be finite and not negative, and not all zero.")
    return weights


class BuiltInClassifier(TableClassifier):
    """A registered learner on all classes at once, or else on coupled pairs of them."""

    _kind: str

    def _learner(self) -> Learner:
        trainer, params = trainer_of(self._kind), self.get_params()

        def those_of(model: type[Settings]) -> Any:
            given = {name: params[name] for name in model.model_fields if name in params}
            return model.checked(given, self._kind)

        common, own = those_of(CommonSettings), dict(those_of(trainer.settings_model))
        seed = fixed_seed(common.random_state)
        return Learner(trainer=trainer, params=own, seed=seed, balanced=common.balanced)

    def _fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        learner = self._learner()
        features, labels = self._read_training(X, y)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(labels))
        groups = checked_groups(groups, labels)
        problem = Problem(features, labels, learner.seed, groups=groups, weights=weights)
        self._model = multiclass_trainer(learner, problem).fit(
            labels, len(self.classes_), learner.params, learner.seed
        )
        return self

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y)

    def predict_proba(self, X: Any) -> Floats:
        query = Query(self._read(X))
        return self._model.probabilities(query)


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
        return {name: getattr(self, name) for name in ("kind", *self._defaults())}


class C45Classifier(BuiltInClassifier):
    """A C4.5 decision tree (Quinlan 1993) that behaves as Weka's J48 does.

    `confidence` sets how hard it prunes (lower is harder), and `min_leaf` the least rows in two
    branches of a split.
    """

    _kind = "c45"

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_leaf: int = 2,
        unpruned: bool = False,
        binary_splits: bool = False,
        reduced_error_pruning: bool = False,
        subtree_raising: bool = True,
        balanced: bool = False,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.unpruned = unpruned
        self.binary_splits = binary_splits
        self.reduced_error_pruning = reduced_error_pruning
        self.subtree_raising = subtree_raising
        self.balanced = balanced

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A whole-number weight acts as that many copies of the row."""
        self._fit(X, y, sample_weight)
        self.n_leaves_: int = self._model.n_leaves  # type: ignore[attr-defined]
        return self


class NeighborsClassifier(BuiltInClassifier):
    """Nearest neighbours on range-scaled columns (Aha et al. 1991), as in Weka's IBk.

    Rows that tie with the last neighbour all vote.
    """

    _kind = "knn"

    def __init__(self, n_neighbors: int = 1, *, balanced: bool = False) -> None:
        self.n_neighbors = n_neighbors
        self.balanced = balanced


class ForestClassifier(BuiltInClassifier):
    """A random forest (Breiman 2001) of unpruned trees, as in Weka.

    By default a node tries floor(log2(d + 1)) + 1 of the d columns.
    """

    _kind = "forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: int | str | None = None,
        criterion: str = "entropy",
        balanced: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.criterion = criterion
        self.balanced = balanced
        self.random_state = random_state


class SVMClassifier(BuiltInClassifier):
    """A support vector machine with Platt's probabilities.

    `C` and the kernel are as in scikit-learn's SVC. It rescales its input only if `standardize`.
    Alone, it joins pairwise models by Wu, Lin & Weng's method and predicts the most probable
    class; `random_state` draws the folds on which the probabilities are fitted.
    """

    _kind = "svm"

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        *,
        standardize: bool | str = False,
        balanced: bool = False,
        random_state: Any = 0,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.standardize = standardize
        self.balanced = balanced
        self.random_state = random_state

    def pairwise_margins(self, X: Any) -> Floats:
        """Return (rows, pairs) decision values, positive for the first class of each pair."""
        features = self._read(X)
        return self._model.fitted.scorer(features).raw  # type: ignore[attr-defined]

    def decision_function(self, X: Any) -> Floats:
        """Return the margin of `classes_[1]`, or for more classes the log-probabilities."""
        self._read(X)
        if len(self.classes_) == 2:
            return -self.pairwise_margins(X)[:, 0]
        return np.log(np.maximum(self.predict_proba(X), 1e-300))


class LogisticClassifier(BuiltInClassifier):
    """Logistic regression with scikit-learn's objective. Alone, it is one multinomial model."""

    _kind = "logistic"

    def __init__(
        self, C: float = 1.0, *, standardize: bool | str = False, balanced: bool = False
    ) -> None:
        self.C = C
        self.standardize = standardize
        self.balanced = balanced


class LeastSquaresClassifier(BuiltInClassifier):
    """Kernel ridge regression on +1 and -1 (Rifkin & Klautau 2004), as scikit-learn's KernelRidge.

    Alone, it sets each class against all others. Its probabilities are a softmax of those outputs,
    as sharp as their leave-one-out log loss advises.
    """

    _kind = "rlsc"

    def __init__(
        self,
        alpha: float = 1.0,
        gamma: float | str = "scale",
        *,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        standardize: bool | str = False,
        balanced: bool = False,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.standardize = standardize
        self.balanced = balanced


class AutoClassifier(BuiltInClassifier):
    """A small, varied library of classifiers, pooled by their out-of-fold predictions.

    It needs no settings, and is meant for tables of up to a few thousand rows: on larger ones it
    leaves out its slower members. After `fit`, `members_` is a table of their weights and settings.
    `recipe="average"` gives version 1.0's mean of one-against-all forests and a tuned pairwise SVM.
    """

    _kind = "auto"

    def __init__(
        self, *, recipe: str = "pool", balanced: bool = False, random_state: Any = 0
    ) -> None:
        self.recipe = recipe
        self.balanced = balanced
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in the folds."""
        model: Any = self._fit(X, y, groups=groups)._model
        self.members_ = pd.DataFrame(model.members).set_index("name")
        return self


CLASSES = {
    each._kind: each for each in BuiltInClassifier.__subclasses__() if each is not NamedClassifier
}


def built_in_classifier(kind: str, settings: Params) -> BuiltInClassifier:
    """Return a learner's own class if it has one, with its settings checked."""
    valid = {**trainer_of(kind).settings_model.model_fields, **CommonSettings.model_fields}
    check_names(settings, valid, kind)
    classifier = CLASSES[kind]() if kind in CLASSES else NamedClassifier(kind)
    classifier.__dict__.update(settings)
    classifier._learner()
    return classifier
