"""The values that the built-in learners' settings may take."""

import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from mcc.errors import InputError, suggest
from mcc.learners.base import Params


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) < 2**31


def _is_positive(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf


def _is_among(*names: str | None) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str | None) and value in names


_COUNT = _is_count, "a whole number from 1"
_SWITCH = (lambda value: isinstance(value, bool | np.bool_)), "true or false"
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "C": (_is_positive, "a number above 0"),
    "gamma": (
        lambda value: _is_positive(value) or _is_among("scale", "auto")(value),
        "a number above 0, 'scale' or 'auto'",
    ),
    "confidence": (lambda value: _is_positive(value) and value < 1, "a number between 0 and 1"),
    "max_features": (
        lambda value: _is_count(value) or _is_among(None, "sqrt")(value),
        "a whole number from 1, 'sqrt' or null",
    ),
    "criterion": (_is_among("entropy", "gini"), "'entropy' or 'gini'"),
    "balanced": _SWITCH,
    **dict.fromkeys(("min_leaf", "n_estimators", "n_neighbors"), _COUNT),
    **dict.fromkeys(
        ("unpruned", "binary_splits", "reduced_error_pruning", "subtree_raising", "standardize"),
        _SWITCH,
    ),
}


def check_names(names: Collection[str], valid: Collection[str], owner: str) -> None:
    for name in names:
        if name not in valid:
            cure = suggest(name, valid) if valid else "It takes none."
            raise InputError(f"{owner} has no setting {name!r}. {cure}")


def check_values(params: Params) -> None:
    for name, value in params.items():
        if name in _RULES and not _RULES[name][0](value):
            raise InputError(f"The setting {name} is {value!r}. Make it {_RULES[name][1]}.")
