"""StackingC over any classifiers, with the combiners that a stacking experiment compares."""

from collections.abc import Callable, Iterator
from functools import partial
from numbers import Integral
from typing import Any, Self

import joblib
import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.split import inner_folds
from mcc.errors import InputError
from mcc.estimators.base import TableClassifier, checked_groups, fixed_seed
from mcc.estimators.learners import BuiltInClassifier, learner_of
from mcc.identity import seed_of
from mcc.learners.base import LEFT_OUT, Model, Query
from mcc.learners.outside import OutsideTrainer
from mcc.stacking.combiners.base import Blend, Combination, Validation, decide
from mcc.stacking.combiners.registry import make_combiner


def _members(estimators: Any) -> list[Any]:
    if not isinstance(estimators, list | tuple) or not estimators:
        raise InputError(
            f"estimators is {estimators!r}. Give a list of classifiers, or of (name, classifier)."
        )
    members = [each[-1] if isinstance(each, tuple) and each else each for each in estimators]
    for member in members:
        learner_of(member)
    return members


def _training_labels(labels: Ints, folds: Ints) -> Iterator[Ints]:
    """Yield the labels with each fold left out. A class that lies in one fold always stays."""
    for fold in range(folds.max() + 1):
        held = folds == fold
        yield np.where(held & np.isin(labels, labels[~held]), LEFT_OUT, labels)


def _fit_member(
    estimator: Any, features: Features, labels: Ints, folds: Ints, seed: int
) -> tuple[Model, Floats]:
    """Return the model of all rows, and out-of-fold probabilities."""
    learner, n_classes = learner_of(estimator), labels.max() + 1
    fit: Callable[[Ints, int], Model]
    if isinstance(estimator, BuiltInClassifier) and learner.gives_probabilities:
        trainer = learner.bind(features, learner.row_weights(labels))
        fit = partial(trainer.fit, params=learner.params, seed=learner.seed)
    else:
        fit = partial(OutsideTrainer(features, estimator=estimator).fit, params={}, seed=seed)
    held_out = np.empty((len(labels), n_classes))
    for fold, known in enumerate(_training_labels(labels, folds)):
        query = Query(features.take(folds == fold))
        held_out[folds == fold] = fit(known, n_classes).probabilities(query)
    return fit(labels, n_classes), held_out


class StackingCClassifier(TableClassifier):
    """Combines classifiers' probabilities, class by class (Seewald 2002; Reid 2010, chapter 3).

    `combiner` is a name or a function, and docs/stacking.md describes them. It learns from `cv`
    folds of held-out predictions, and the members are then fitted to all rows. A linear combiner
    leaves `weights_` (members, classes) and `intercepts_`, and a penalised one `penalties_`;
    otherwise these are None.
    """

    def __init__(
        self,
        estimators: Any,
        combiner: Any = "sg-ridge",
        cv: int = 5,
        *,
        combiner_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.combiner = combiner
        self.cv = cv
        self.combiner_params = combiner_params
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in the folds."""
        members = _members(self.estimators)
        combiner = make_combiner(self.combiner, self.combiner_params or {})
        if not isinstance(self.cv, Integral) or self.cv < 2:
            raise InputError(f"cv is {self.cv!r}. Give a number of folds, at least 2.")
        features, labels = self._read_training(X, y)
        groups = checked_groups(groups, labels)
        seed = fixed_seed(self.random_state)
        folds = inner_folds(labels, self.cv, seed, groups)
        fits = joblib.Parallel(self.n_jobs, prefer="threads")(
            joblib.delayed(_fit_member)(member, features, labels, folds, seed_of(seed, place))
            for place, member in enumerate(members)
        )
        self._models: list[Model] = [model for model, _ in fits]
        held_out = np.stack([probabilities for _, probabilities in fits], axis=1)
        fitted = combiner(Validation(held_out, labels, folds, seed))
        self._combination: Combination = fitted
        self._precedence: Floats = np.bincount(labels)[None].astype(np.float64)
        self.weights_ = fitted.weights if isinstance(fitted, Blend) else None
        self.intercepts_ = fitted.intercepts if isinstance(fitted, Blend) else None
        self.penalties_ = fitted.info.get("penalties") if isinstance(fitted, Blend) else None
        return self

    def predict_proba(self, X: Any) -> Floats:
        query = Query(self._read(X))
        probabilities = np.stack([model.probabilities(query) for model in self._models], axis=1)
        return decide(self._combination.scores(probabilities), self._precedence)[1]
