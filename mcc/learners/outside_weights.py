"""Row weights for an outside classifier, and its settings that are given class by class.

A user writes `class_weight` for their own labels, but each subproblem has labels of its own.
"""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from mcc.common.arrays import Bools, Floats
from mcc.common.errors import InputError
from mcc.data.matching import places_among
from mcc.learners.learner import no_weights

_WEIGHTS = ("class_weight", "class_weights")
_PRIORS = ("priors", "class_prior")
_COUNTS = "sampling_strategy"


def _last_step(estimator: Any) -> tuple[str, Any]:
    """Return the classifier at the end of any Pipelines, after the prefix of its settings."""
    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _earlier_steps(estimator: Any) -> list[tuple[str, Any]]:
    if not isinstance(estimator, Pipeline):
        return []
    *earlier, (name, last) = estimator.steps
    return [*earlier, *((f"{name}__{inner}", step) for inner, step in _earlier_steps(last))]


def _takes_weights(estimator: Any) -> bool:
    """Say whether `fit` takes sample_weight, or hands it on as a search or a vote does."""
    if not hasattr(estimator, "fit") or has_fit_parameter(estimator, "sample_weight"):
        return True
    members = [each[-1] for each in getattr(estimator, "estimators", ())]
    members += [estimator.estimator] if hasattr(estimator, "estimator") else []
    hands_on = inspect.getfullargspec(inspect.unwrap(estimator.fit)).varkw is not None
    return hands_on and bool(members) and all(map(_takes_weights, members))


def weight_arguments(estimator: Any, purpose: str) -> list[str]:
    """Return the arguments of `fit` for row weights, or refuse `purpose`, which needs them.

    They go to the classifier, and to each step that asked for them with `set_fit_request`.
    """
    (prefix, last), earlier = _last_step(estimator), _earlier_steps(estimator)
    for _, step in earlier:
        if hasattr(step, "fit_resample"):
            raise InputError(
                f"The sampler {type(step).__name__} changes the rows, so they cannot be weighted "
                f"for {purpose}. Use the sampler or the weights, not both."
            )
    if not _takes_weights(last):
        raise no_weights(type(last).__name__, purpose)
    asking = [
        f"{name}__"
        for name, step in earlier
        if hasattr(step, "set_fit_request")
        and get_routing_for_object(step).consumes("fit", ["sample_weight"])
    ]
    return [f"{each}sample_weight" for each in [*asking, prefix]]


def _by_class(name: str, value: Any, classes: Sequence[Any]) -> Floats | None:
    """Return a setting's number for each class, or None if it is not given class by class."""
    setting = name.rpartition("__")[2]
    if isinstance(value, Mapping) and setting in (*_WEIGHTS, _COUNTS):
        keys, places = list(value), places_among(list(value), classes)
        # As in scikit-learn, a key to spare is harmless once every class has its own.
        if (places < 0).any() and len(set(places[places >= 0])) < len(classes):
            raise InputError(
                f"{name} has the key {keys[places.argmin()]!r}, which is no class of the training "
                f"rows. Its keys are your own labels: {', '.join(map(repr, classes[:10]))}."
            )
        numbers = np.full(len(classes), np.nan if setting == _COUNTS else 1.0)
        numbers[places[places >= 0]] = np.array(list(value.values()), float)[places >= 0]
        return numbers
    is_list = setting in ("class_weights", *_PRIORS) and np.shape(value) == (len(classes),)
    return np.array(value, float) if is_list else None


def class_settings(params: Mapping[str, Any], classes: Sequence[Any]) -> dict[str, Floats]:
    """Return, of an estimator's settings, those given class by class: a number for each class."""
    found = {name: _by_class(name, value, classes) for name, value in params.items()}
    for name, grids in params.items():
        if name.endswith(("param_grid", "param_distributions")):
            for grid in [grids] if isinstance(grids, Mapping) else grids:
                for key in (key for key in grid if key.endswith((*_WEIGHTS, _COUNTS))):
                    if any(isinstance(each, Mapping) for each in grid[key]):
                        raise InputError(
                            f"{name} tries dicts for {key}, whose labels mcc cannot recode "
                            "there. Move that grid to `search`."
                        )
    return {name: numbers for name, numbers in found.items() if numbers is not None}


def weight_settings(estimator: Any) -> list[str]:
    """Name the settings that would weigh the classes of the final classifier itself."""
    return [_last_step(estimator)[0] + each for each in _WEIGHTS]


def _recode_constant(classifier: Any, classes: Sequence[Any], sides: Bools) -> None:
    """DummyClassifier's `constant` is a label too. A subproblem without that class has no say."""
    if isinstance(classifier, DummyClassifier) and classifier.strategy == "constant":
        (place,) = places_among(np.ravel(classifier.constant).tolist(), classes)
        if place < 0:
            raise InputError(f"constant is {classifier.constant!r}, which is no class. Give one.")
        if sides[:, place].any():
            classifier.set_params(constant=int(sides[:, place].argmax()))
        else:
            classifier.set_params(strategy="uniform")


def recode(estimator: Any, classes: Sequence[Any], sides: Bools) -> Floats | None:
    """Rewrite the class-by-class settings for a subproblem; `sides` is (its labels, classes).

    Where one label joins classes of different weights, no setting can say so. Then the weight of
    each class is returned, for its rows.
    """
    of_rows = None
    _recode_constant(_last_step(estimator)[1], classes, sides)
    for name, numbers in class_settings(estimator.get_params(), classes).items():
        setting, of_sides = name.rpartition("__")[2], [numbers[side] for side in sides]
        value: Any
        if setting in _PRIORS:
            value = sides @ numbers / (sides @ numbers).sum()
        elif setting == _COUNTS and all(len(s) == 1 or np.isnan(s).all() for s in of_sides):
            value = {label: int(s[0]) for label, s in enumerate(of_sides) if not np.isnan(s[0])}
        elif setting in _WEIGHTS and not any(map(np.ptp, of_sides)):
            value = {label: float(s[0]) for label, s in enumerate(of_sides)}
        elif name in weight_settings(estimator):
            of_rows, value = numbers, dict.fromkeys(range(len(sides)), 1.0)
        else:
            raise InputError(
                f"{name} treats classes differently that this reduction puts on one side. Use a "
                "reduction of pairs, such as wlw, or weigh the rows with sample_weight."
            )
        estimator.set_params(**{name: value})
    return of_rows
