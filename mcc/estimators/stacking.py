"""StackingC over any classifiers, with the combiners that a stacking experiment compares."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from mcc.common.errors import InputError
from mcc.estimators.base import TableClassifier
from mcc.estimators.built_in import learner_of
from mcc.learners.build import fixed_seed
from mcc.learners.learner import Learner
from mcc.selection.method import Method
from mcc.stacking.combiners.base import Blend
from mcc.stacking.combiners.registry import make_combiner
from mcc.stacking.stack import StackLearner


def _members(estimators: Any, input: str) -> list[Learner]:
    if not isinstance(estimators, list | tuple) or not estimators:
        raise InputError(
            f"estimators is {estimators!r}. Give a list of classifiers, or of (name, classifier)."
        )
    unnamed = [each[-1] if isinstance(each, tuple) and each else each for each in estimators]
    return [learner_of(each, input) for each in unnamed]


@dataclass(eq=False, repr=False)
class StackingCClassifier(TableClassifier):
    """Combines classifiers' probabilities, class by class (Seewald 2002; Reid 2010, chapter 3).

    `combiner` is a name or a function, and docs/stacking.md describes them. It learns from `cv`
    folds of held-out predictions, and the members are then fitted to all rows. A linear combiner
    leaves `weights_` (members, classes) and `intercepts_`, and a penalised one `penalties_`;
    otherwise these are None.
    """

    estimators: Any
    combiner: Any = "sg-ridge"
    cv: Any = 5
    _: KW_ONLY
    combiner_params: dict[str, Any] | None = None
    input: str = "auto"
    random_state: Any = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group, such as a patient, stay together in the folds."""
        members = _members(self.estimators, self.input)
        combiner = make_combiner(self.combiner, self.combiner_params or {})
        method = Method.alone(StackLearner(members=members, combiner=combiner), "larger-class")
        self._fit(method, X, y, fixed_seed(self.random_state), groups)
        fitted = self._predictor.whole_model.combination
        self.weights_ = fitted.weights if isinstance(fitted, Blend) else None
        self.intercepts_ = fitted.intercepts if isinstance(fitted, Blend) else None
        self.penalties_ = fitted.info.get("penalties") if isinstance(fitted, Blend) else None
        return self
