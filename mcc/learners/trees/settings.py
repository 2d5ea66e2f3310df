"""Checks on what a caller passes, since a kernel would run off its arrays without a word."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np

from mcc.errors import InputError, suggest
from mcc.learners.base import Params


def with_defaults(defaults: Params, params: Params) -> Params:
    for name in params:
        if name not in defaults:
            cure = suggest(name, defaults) if defaults else "It takes no settings."
            raise InputError(f"'{name}' is no setting of this learner. {cure}")
    return {**defaults, **params}


def positive_integer(settings: Params, name: str) -> int:
    value = settings[name]
    if type(value) is bool or not isinstance(value, int | Integral) or not 1 <= int(value) < 2**31:
        raise InputError(f"{name} is {value!r}. Set it to a whole number, 1 or more.")
    return int(value)


def number_between(settings: Params, name: str, low: float, high: float) -> float:
    value = settings[name]
    if not isinstance(value, float | int | np.floating | np.integer) or not low < value < high:
        raise InputError(f"{name} is {value!r}. Set it to a number between {low} and {high}.")
    return float(value)


def flag(settings: Params, name: str) -> bool:
    if settings[name] not in (False, True):
        raise InputError(f"{name} is {settings[name]!r}. Set it to true or false.")
    return bool(settings[name])


def one_of(settings: Params, name: str, choices: Collection[str]) -> Any:
    if settings[name] not in choices:
        raise InputError(f"{name} is {settings[name]!r}. {suggest(settings[name], choices)}")
    return settings[name]
