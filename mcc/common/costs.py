"""A cost matrix, by the names of the classes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, suggest
from mcc.common.settings import Number, Settings

_ClassName = Annotated[str, BeforeValidator(str)]


class _Params(Settings):
    """The params of the metric `cost`."""

    costs: dict[_ClassName, dict[_ClassName, Number]] = Field(
        min_length=1, description="{true class: {predicted class: cost}}, as in {ill: {well: 10}}"
    )


@dataclass(frozen=True, eq=False)
class Costs:
    """The mean cost of a row, from `costs: {true: {predicted: cost}}`; lower is better.

    An error that is not listed costs 1, and a right answer 0.
    """

    named: Mapping[str, Mapping[str, float]]
    matrix: Floats | None = None
    """By the places of the true and the predicted class, once the classes are known."""

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> "Costs":
        return cls(_Params.checked(params, "The metric cost").costs)

    def check_names(self, classes: Collection[object]) -> None:
        known = list(dict.fromkeys(map(str, classes)))
        for name in [*self.named, *(name for row in self.named.values() for name in row)]:
            if name not in known:
                raise InputError(f"There is no class {name!r} to cost. {suggest(name, known)}")

    def for_classes(self, classes: Sequence[object]) -> "Costs":
        """A split may lack a class that the costs name."""
        places, matrix = (
            {str(name): at for at, name in enumerate(classes)},
            1 - np.eye(len(classes)),
        )
        for true in self.named.keys() & places:
            for predicted in self.named[true].keys() & places:
                matrix[places[true], places[predicted]] = self.named[true][predicted]
        return replace(self, matrix=matrix)

    def of_wrong_sides(self, code: Ints) -> Floats:
        """Return the (K, L) cost of a binary model's error: the mean over the other side."""
        assert self.matrix is not None
        to_positive, to_negative = (
            self.matrix @ side / side.sum(0) for side in (code > 0, code < 0)
        )
        return np.where(code > 0, to_negative, to_positive) - self.matrix.diagonal()[:, None]

    def __call__(self, labels: Ints, predicted: Ints, _: Floats) -> Floats:
        assert self.matrix is not None, "Call for_classes first."
        return self.matrix[labels, predicted]
