"""Rows as points, and the kernel functions between them, for the learners that need only those."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.settings import Number, Positive, PositiveCount, Settings
from mcc.data.features import Features
from mcc.data.onehot import OneHot, power_of_two_near
from mcc.jit import kernel_with
from mcc.learners.base import Query
from mcc.learners.exponential import decay_of

Scaling = Annotated[bool | Literal["numbers"], Field(description="true, false or 'numbers'")]

_LARGEST_KERNEL_VALUE = 1e18


class KernelSettings(Settings):
    """A kernel, as in scikit-learn's SVC, and the scaling of the columns that it reads."""

    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    gamma: Positive | Literal["scale", "auto"] = Field(
        "scale", description="a number above 0, 'scale' or 'auto'"
    )
    degree: PositiveCount = 3
    coef0: Number = 0.0
    standardize: Scaling = False


def unused_by_kernel(settings: Any) -> tuple[str, ...]:
    unused = {"linear": ("gamma", "degree", "coef0"), "rbf": ("degree", "coef0")}
    return (unused | {"sigmoid": ("degree",), "poly": ()})[settings.kernel]


@kernel_with(fastmath={"contract"})
def _from_products(products: Floats, of_rows: Floats, of_columns: Floats, gamma: float) -> None:
    for row in range(len(products)):
        values, own = products[row], of_rows[row]
        for column in range(len(values)):
            lengths = own + of_columns[column]
            distance = lengths - 2 * values[column]
            # What is left between equal rows is rounding.
            values[column] = 0.0 if distance < 1e-14 * lengths else distance
        for column in range(len(values) if gamma else 0):
            values[column] = decay_of(min(gamma * values[column], 60.0))


def squared_distances(a: Floats, b: Floats, gamma: float = 0.0) -> Floats:
    """With a `gamma`, return exp(-gamma distance^2) instead."""
    values = a @ b.T
    _from_products(values, np.einsum("ij,ij->i", a, a), np.einsum("ij,ij->i", b, b), gamma)
    return values


class Kernel(NamedTuple):
    """A kernel function on the coordinates that `Points` gives. Its fields are in search order."""

    kind: str = "linear"
    degree: int = 1
    coef0: float = 0.0
    gamma: float = 1.0

    def between(self, a: Floats, b: Floats) -> Floats:
        if self.kind == "rbf":
            return squared_distances(a, b, self.gamma)
        values = a @ b.T
        if self.kind == "poly":
            values = (self.gamma * values + self.coef0) ** self.degree
        if not max(values.max(initial=0), -values.min(initial=0)) < _LARGEST_KERNEL_VALUE:
            raise InputError(
                f"The {self.kind} kernel overflows. Standardize the columns, or lower its settings."
            )
        return values


class Points:
    """The training rows as numbers, which all of a trainer's models share."""

    def __init__(
        self, features: Features, standardize: Scaling, has_intercept: bool = True
    ) -> None:
        self._one_hot, self._has_intercept = OneHot(features, standardize), has_intercept
        self._numbers = numbers = self._one_hot.transform(features)
        self._centre = numbers.mean(axis=0)
        self._unit = float(power_of_two_near(np.abs(numbers - self._centre).max(initial=0)))
        variance = (numbers / self._unit).var()
        self._scale_gamma = 1 / (numbers.shape[1] * variance) if variance else 1.0

    def kernel(self, settings: KernelSettings) -> Kernel:
        """Return the kernel that does for these coordinates what the settings do for the user's."""
        if settings.kernel == "linear":
            return Kernel()
        if settings.gamma == "scale":
            gamma = self._scale_gamma
        else:
            given = 1 / self._numbers.shape[1] if settings.gamma == "auto" else settings.gamma
            gamma = min(max(given * self._unit * self._unit, 1e-30), 1e30)
        if settings.kernel == "rbf":
            return Kernel("rbf", gamma=gamma)
        return Kernel("poly", settings.degree, settings.coef0, gamma)

    def coordinates(self, kind: str, query: Query | None = None) -> Floats:
        """Of the query, or else the training rows. Where it changes no model, they are centred and
        of about unit size, which keeps the precision of their products."""
        numbers = self._numbers
        if query:
            numbers = query.shared(self, lambda: self._one_hot.transform(query.features))
        if kind == "linear":
            return numbers - self._centre if self._has_intercept else numbers
        return (numbers - self._centre if kind == "rbf" else numbers) / self._unit
