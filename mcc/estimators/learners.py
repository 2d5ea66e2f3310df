"""From any scikit-learn classifier to a `Learner`: mcc's own run on their shared kernels."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from typing import Any, get_args

from sklearn.base import BaseEstimator, is_regressor

from mcc.common.errors import InputError, notice, suggest
from mcc.common.settings import check_names
from mcc.estimators.built_in import BuiltInClassifier, CommonSettings
from mcc.learners.base import Params
from mcc.learners.learner import Calibration, Learner
from mcc.learners.outside import OutsideLearner, check_reads_rows, configured
from mcc.learners.outside_input import Input, parts_of
from mcc.learners.outside_weights import no_weights, weight_arguments
from mcc.learners.space import make_space


def _check_is_a_classifier(estimator: Any) -> None:
    if isinstance(estimator, type) or not all(
        hasattr(estimator, method) for method in ("fit", "predict", "get_params")
    ):
        raise InputError(
            f"{estimator!r} is not a scikit-learn classifier. Give an instance that has fit, "
            "predict and get_params."
        )
    if isinstance(estimator, BaseEstimator) and is_regressor(estimator):
        raise InputError(
            f"{type(estimator).__name__} is not a scikit-learn classifier, but a regressor. "
            "Choose another."
        )


def _check_candidates(estimator: Any, candidates: Sequence[Params]) -> None:
    """Accept the names that `set_params` accepts, as GridSearchCV does."""
    name = type(estimator).__name__
    listed = {*estimator.get_params()}
    for candidate in candidates:
        if candidate.keys() <= listed:
            continue
        try:
            tried = configured(estimator, candidate)
        except (ValueError, AttributeError):
            check_names(candidate, listed, f"In a search, {name}")
            raise
        declared = {each for part in parts_of(tried) for each in signature(type(part)).parameters}
        for key in candidate.keys() - listed:
            if key.rpartition("__")[2] not in declared:
                notice(
                    f"In a search, {name} takes {key!r} without declaring it. If that is no alias "
                    "but a slip, it may have no effect."
                )
        listed |= candidate.keys()


def _check_takes_weights(learner: Learner, name: str, purpose: str) -> None:
    if isinstance(learner, OutsideLearner):
        weight_arguments(learner.estimator, purpose)
    elif not learner.trainer.takes_weights:
        raise no_weights(name, purpose)


def learner_of(
    estimator: Any,
    search: Any = None,
    calibration: Any = "auto",
    balanced: bool = False,
    input: Any = "auto",
    is_weighted: bool = False,
    drawn: tuple[int | None, int] = (None, 0),
) -> Learner:
    """Check a classifier and its settings.

    `is_weighted` says that its rows will have weights. For a random search, `drawn` holds the
    number of candidates and their seed.
    """
    name, calibration = type(estimator).__name__, calibration or "none"
    balanced = CommonSettings.checked({"balanced": balanced}, name).balanced
    if calibration not in get_args(Calibration):
        cure = suggest(calibration, get_args(Calibration))
        raise InputError(f"There is no calibration {calibration!r}. {cure}")
    if input not in get_args(Input):
        raise InputError(f"input cannot be {input!r}. {suggest(input, get_args(Input))}")
    space = make_space(search, *drawn)
    candidates = space.candidates
    # A subclass that overrides `fit` expects it to be called.
    if isinstance(estimator, BuiltInClassifier) and estimator.fit.__module__.startswith("mcc."):
        learner, name = estimator._learner(), estimator._kind
        searchable = [each for each in learner.params if each not in learner.trainer.fixed]
        searched = {key for candidate in candidates for key in candidate}
        check_names(sorted(searched), searchable, f"In a search, {name}")
    else:
        _check_is_a_classifier(estimator)
        check_reads_rows(estimator)
        _check_candidates(estimator, candidates)
        learner = OutsideLearner(estimator=estimator, input=input)
    balanced = learner.balanced or balanced
    if balanced:
        _check_takes_weights(learner, name, "balanced classes (in a config, `class_weight`)")
    if is_weighted:
        _check_takes_weights(learner, name, "the sample_weight given")
    return replace(learner, space=space, calibration=calibration, balanced=balanced)
