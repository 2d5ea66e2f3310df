"""StackingC over any classifiers, with the combiners that a stacking experiment compares."""

from numbers import Integral
from typing import Any, Self

import joblib
import numpy as np

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.identity import seed_of
from mcc.data.split import inner_folds
from mcc.estimators.base import TableClassifier, checked_groups, fixed_seed
from mcc.estimators.learners import learner_of
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.problem import Problem
from mcc.stacking.combiners.base import Blend, decide
from mcc.stacking.combiners.registry import make_combiner
from mcc.stacking.stack import Stack, fit_member


def _members(estimators: Any, input: str) -> list[Learner]:
    if not isinstance(estimators, list | tuple) or not estimators:
        raise InputError(
            f"estimators is {estimators!r}. Give a list of classifiers, or of (name, classifier)."
        )
    unnamed = [each[-1] if isinstance(each, tuple) and each else each for each in estimators]
    return [e if isinstance(e, Learner) else learner_of(e, input=input) for e in unnamed]


def _seed_of_member(learner: Learner, seed: int, place: int) -> int:
    return seed_of(seed, place) if isinstance(learner, OutsideLearner) else learner.seed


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
        input: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.combiner = combiner
        self.cv = cv
        self.combiner_params = combiner_params
        self.input = input
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in the folds."""
        members = _members(self.estimators, self.input)
        combiner = make_combiner(self.combiner, self.combiner_params or {})
        if not isinstance(self.cv, Integral) or self.cv < 2:
            raise InputError(f"cv is {self.cv!r}. Give a number of folds, at least 2.")
        features, labels = self._read_training(X, y, members)
        groups = checked_groups(groups, labels)
        seed = fixed_seed(self.random_state)
        folds = inner_folds(labels, self.cv, seed, groups)
        problem = Problem(features, labels, seed, folds, groups, classes=self.classes_.tolist())
        fits = joblib.Parallel(self.n_jobs, prefer="threads")(
            joblib.delayed(fit_member)(member, problem, _seed_of_member(member, seed, place))
            for place, member in enumerate(members)
        )
        self._stack: Stack = Stack.fit(fits, combiner, problem)
        fitted = self._stack.combination
        self._precedence: Floats = np.bincount(labels)[None].astype(np.float64)
        self.weights_ = fitted.weights if isinstance(fitted, Blend) else None
        self.intercepts_ = fitted.intercepts if isinstance(fitted, Blend) else None
        self.penalties_ = fitted.info.get("penalties") if isinstance(fitted, Blend) else None
        return self

    def predict_proba(self, X: Any) -> Floats:
        features = self._read(X)
        return decide(self._stack.scores(features), self._precedence)[1]
