"""Checking what a config or an estimator says of a learner, and making the `Learner`."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from numbers import Integral
from typing import Any

from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_random_state

from mcc.common.errors import InputError, notice
from mcc.common.settings import Flag, Settings, check_names, one_of
from mcc.learners.base import Params
from mcc.learners.learner import Calibration, Learner
from mcc.learners.outside import OutsideLearner, check_reads_rows, configured
from mcc.learners.outside_input import Input, parts_of
from mcc.learners.registry import trainer_of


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


class CommonSettings(Settings):
    """What every built-in learner takes, beside its own settings."""

    balanced: Flag = False
    random_state: Any = 0


def fixed_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def built_in_learner(kind: str, settings: Params) -> Learner:
    trainer, common = trainer_of(kind), CommonSettings.model_fields
    check_names(settings, {**trainer.settings_model.model_fields, **common}, kind)
    own = trainer.settings_model.checked(
        {k: settings[k] for k in settings if k not in common}, kind
    )
    shared = CommonSettings.checked({k: settings[k] for k in settings if k in common}, kind)
    seed = fixed_seed(shared.random_state)
    return Learner(trainer=trainer, params=dict(own), seed=seed, balanced=shared.balanced)


def outside_learner(estimator: Any, input: Any = "auto") -> Learner:
    _check_is_a_classifier(estimator)
    check_reads_rows(estimator)
    return OutsideLearner(estimator=estimator, input=one_of("input", input, Input))


def with_options(
    learner: Learner,
    search: Any = None,
    n_candidates: int | None = None,
    draw_seed: int = 0,
    calibration: Any = "auto",
    balanced: bool = False,
) -> Learner:
    """Return the learner with a search, a calibration and class weights, all checked."""
    learner = replace(
        learner,
        search=search,
        n_candidates=n_candidates,
        draw_seed=draw_seed,
        calibration=one_of("calibration", calibration or "none", Calibration),
        balanced=CommonSettings.checked({"balanced": balanced}, "It").balanced or learner.balanced,
    )
    candidates = learner.space.candidates
    if isinstance(learner, OutsideLearner):
        _check_candidates(learner.estimator, candidates)
    else:
        searchable = [each for each in learner.params if each not in learner.trainer.fixed]
        searched = {key for candidate in candidates for key in candidate}
        check_names(sorted(searched), searchable, f"In a search, {learner.kind}")
    if learner.balanced:
        learner.check_takes_weights("balanced classes (in a config, `class_weight`)")
    return learner
