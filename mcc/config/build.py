"""From a config's `{kind, params}` to objects."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from mcc.common.errors import InputError, suggest
from mcc.common.metrics import Metric, make_metric
from mcc.common.settings import check_names
from mcc.config.common import MetricEntry
from mcc.config.user_code import UserCode, is_dotted
from mcc.estimators.built_in import CLASSES, estimator_of, learner_of
from mcc.learners.build import built_in_learner
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.outside_input import parts_of
from mcc.learners.registry import LEARNERS


def registered_name(kind: str) -> str:
    """Return `svm` for `mcc.SVMClassifier`, and so on; any other kind stays as it is."""
    return next((name for name, each in CLASSES.items() if kind == f"mcc.{each.__name__}"), kind)


@contextmanager
def trying_out(name: str) -> Iterator[None]:
    """Turn a fault in a user's code, met before the run starts, into a refusal."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} failed when tried out, with {type(error).__name__}: "
            f"{str(error).rstrip('.')}. Correct it or its params."
        ) from error


def function_or_name(kind: str, code: UserCode) -> str | Callable[..., Any]:
    return code.load(kind) if is_dotted(kind) else kind


def _is_spec(value: Any) -> bool:
    return isinstance(value, dict) and "kind" in value and value.keys() <= {"kind", "params"}


def build_value(value: Any, code: UserCode) -> Any:
    """Replace each `{kind, params}` in some config data by its object."""
    if _is_spec(value):
        return build_object(value["kind"], value.get("params") or {}, code)
    if isinstance(value, dict):
        return {key: build_value(each, code) for key, each in value.items()}
    if not isinstance(value, list):
        return value
    built = [build_value(each, code) for each in value]
    is_named_step = len(value) > 1 and isinstance(value[0], str) and _is_spec(value[1])
    return tuple(built) if is_named_step else built


def _settings(kind: Any, params: Any, code: UserCode) -> dict[str, Any]:
    if not isinstance(kind, str) or not (is_dotted(kind) or kind in LEARNERS):
        raise InputError(
            f"There is no learner {kind!r}. {suggest(kind, LEARNERS)} "
            "Any scikit-learn classifier works too, by its dotted path."
        )
    if not isinstance(params, Mapping):
        raise InputError(f"The params of {kind} must be a mapping, as in {{name: value}}.")
    return {name: build_value(value, code) for name, value in params.items()}


def plain_learner(kind: str, params: Any, code: UserCode, input: str = "auto") -> Learner:
    """Return the learner of a `{kind, params}`, without a search."""
    if (name := registered_name(kind)) in LEARNERS:
        return built_in_learner(name, _settings(name, params, code))
    return learner_of(build_object(kind, params, code), input)


def build_object(kind: Any, params: Any, code: UserCode) -> Any:
    settings = _settings(kind, params, code)
    if (kind := registered_name(kind)) in LEARNERS:
        return estimator_of(built_in_learner(kind, settings))
    code.stamps_within(params)  # So that the object can import what a setting names.
    maker = code.load(kind)
    with trying_out(kind):
        parameters = inspect.signature(maker).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            check_names(settings, parameters, kind)
        for name, value in settings.items():
            default = getattr(parameters.get(name), "default", None)
            if isinstance(value, list) and isinstance(default, tuple):
                settings[name] = tuple(value)  # YAML has no tuples.
            elif name in ("steps", "estimators") and isinstance(value, list):
                settings[name] = [
                    tuple(each) if isinstance(each, list | tuple) else (f"step{place}", each)
                    for place, each in enumerate(value)
                ]
        needs_data = (
            inspect.isfunction(maker)
            and not settings
            and any(
                each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
                for each in parameters.values()
            )
        )
        return maker if needs_data else maker(**settings)


def check_outside_params(learner: Learner) -> None:
    """Have scikit-learn refuse a wrong value now, rather than in every run."""
    if isinstance(learner, OutsideLearner):
        with trying_out(type(learner.estimator).__name__):
            for part in parts_of(learner.estimator):
                if hasattr(part, "_parameter_constraints"):
                    part._validate_params()


def build_metric(entry: MetricEntry, code: UserCode) -> Metric:
    """Return a metric. A user's own has been tried on a few rows."""
    if not is_dotted(entry.kind):
        return make_metric(entry.kind, entry.params)
    with trying_out(entry.kind):
        metric = make_metric(code.load(entry.kind), entry.params, entry.higher_is_better)
        probabilities = np.random.default_rng(0).dirichlet(np.ones(3), size=12)
        metric(np.arange(12) % 3, probabilities.argmax(axis=1), probabilities)
    return metric
