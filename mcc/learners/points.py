"""Rows as points, and the kernel functions between them, for the learners that need only those."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.common.settings import Number, Positive, PositiveCount, Settings
from mcc.data.features import Features
from mcc.data.scaling import OneHot, power_of_two_near
from mcc.jit import kernel_with
from mcc.learners.base import Query
from mcc.learners.exponential import decay_of

Scaling = Annotated[bool | Literal["numbers"], Field(description="true, false or 'numbers'")]
Origin = Callable[[Floats, int], Floats] | None
"""A statistic along an axis, or None for a model with no intercept, whose origin must stay."""

_LARGEST_KERNEL_VALUE = 1e18


class KernelSettings(Settings):
    """A kernel, as in scikit-learn's SVC, and the scaling of the columns that it reads."""

    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    gamma: Positive | Literal["scale", "auto"] = Field(
        "scale", description="a number above 0, 'scale' or 'auto'"
    )
    degree: PositiveCount = 3
    coef0: Number = 0.0
    standardize: Scaling = "numbers"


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


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Turns rows into points. Centring and a unit near their size keep products precise."""

    one_hot: OneHot
    origin: Floats
    unit: float

    def place(self, numbers: Floats) -> Floats:
        return (numbers - self.origin) / self.unit

    def __call__(self, query: Query) -> Floats:
        numbers = query.shared(self.one_hot, lambda: self.one_hot.transform(query.features))
        return self.place(numbers)


class Points:
    """The training rows as numbers, which all of a trainer's fits share."""

    def __init__(
        self, features: Features, standardize: Scaling, linear_origin: Origin = np.mean
    ) -> None:
        one_hot = OneHot.fit(features, standardize)
        self._numbers = numbers = one_hot.transform(features)
        centre, zero = numbers.mean(axis=0), np.zeros(numbers.shape[1])
        self._unit = float(power_of_two_near(np.abs(numbers - centre).max(initial=0)))
        variance = (numbers / self._unit).var()
        self._scale_gamma = 1 / (numbers.shape[1] * variance) if variance else 1.0
        origin = linear_origin(numbers, 0) if linear_origin else zero
        self.axes = {
            "linear": Coordinates(one_hot, origin, 1.0),
            "rbf": Coordinates(one_hot, centre, self._unit),
            "poly": Coordinates(one_hot, zero, self._unit),
        }
        """For each kind of kernel, moved and scaled only in ways that change none of its models."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self._numbers.shape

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

    def coordinates(self, kind: str, rows: Ints | slice = slice(None)) -> Floats:
        return self.axes[kind].place(self._numbers[rows])
