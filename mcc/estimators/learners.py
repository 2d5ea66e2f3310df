"""From any scikit-learn classifier to a `Learner`: mcc's own run on their shared kernels."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, get_args

from sklearn.base import BaseEstimator, is_regressor

from mcc.errors import InputError, suggest
from mcc.estimators.base import TableClassifier, fixed_seed
from mcc.learners.base import Params
from mcc.learners.outside import OutsideTrainer, weight_argument
from mcc.learners.settings import check_names, check_values
from mcc.selection.learner import Calibration, Learner
from mcc.selection.space import make_space


class BuiltInClassifier(TableClassifier):
    _trainer: ClassVar[Any]

    def _learner(self) -> Learner:
        params = self.get_params()
        check_values(params)
        return Learner(
            bind=self._trainer,
            params={
                name: value for name, value in params.items() if name in self._trainer.defaults
            },
            check=check_values,
            gives_probabilities=self._trainer.gives_probabilities,
            seed=fixed_seed(params.get("random_state", 0)),
            balanced=params["balanced"],
        )


def _found_out_by_fitting(_: Params) -> None:
    pass


def _outside_learner(estimator: Any, balanced: bool) -> Learner:
    name = type(estimator).__name__
    if isinstance(estimator, type) or not all(
        hasattr(estimator, method) for method in ("fit", "predict", "get_params")
    ):
        raise InputError(
            f"{estimator!r} is not a scikit-learn classifier. Give an instance that has fit, "
            "predict and get_params."
        )
    if isinstance(estimator, BaseEstimator) and is_regressor(estimator):
        raise InputError(
            f"{name} is not a scikit-learn classifier, but a regressor. Choose another."
        )
    if balanced and weight_argument(estimator) is None:
        raise InputError(
            f"{name} takes no sample_weight, so its classes cannot be balanced. "
            "In a config, give it `class_weight: null`."
        )
    gives_margins = hasattr(estimator, "decision_function")
    gives_probabilities = hasattr(estimator, "predict_proba") or not gives_margins
    bind = partial(OutsideTrainer, estimator=estimator)
    return Learner(bind, {}, _found_out_by_fitting, gives_probabilities)


def learner_of(
    estimator: Any, search: Any = None, calibration: Any = "auto", balanced: bool = False
) -> Learner:
    check_values({"balanced": balanced})
    calibration = calibration or "none"
    if calibration not in get_args(Calibration):
        cure = suggest(calibration, get_args(Calibration))
        raise InputError(f"There is no calibration {calibration!r}. {cure}")
    # A subclass that overrides `fit` expects it to be called.
    if isinstance(estimator, BuiltInClassifier) and estimator.fit.__module__.startswith("mcc."):
        learner = estimator._learner()
        settings = learner.params
    else:
        learner = _outside_learner(estimator, balanced)
        settings = estimator.get_params()
    space = None if search is None else make_space(search)
    if space is not None:
        searched = {name for candidate in space.first.candidates for name in candidate}
        check_names(sorted(searched), settings, f"In a search, {type(estimator).__name__}")
    balanced = learner.balanced or balanced
    return replace(learner, space=space, calibration=calibration, balanced=balanced)
