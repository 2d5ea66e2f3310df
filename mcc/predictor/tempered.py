"""Calibration that never changes which class is the most probable."""

from dataclasses import dataclass

import numpy as np

from mcc.common.arrays import Floats, require
from mcc.learners.base import Model, Query


def temper(probabilities: Floats, power: float, doubt: float) -> Floats:
    """Raise to a power (temperature scaling, Guo et al. 2017), and share `doubt` among all classes.

    The power alone could do nothing for probabilities of 0 and 1.
    """
    raised = (probabilities / probabilities.max(axis=1, keepdims=True)) ** power
    return (1 - doubt) * raised / raised.sum(axis=1, keepdims=True) + doubt / raised.shape[1]


@dataclass(frozen=True, eq=False)
class Tempered(Model):
    """A model whose probabilities pass through `temper`."""

    model: Model
    power: float
    doubt: float

    def check(self) -> None:
        require(self.power > 0 and 0 <= self.doubt <= 1)

    def probabilities(self, query: Query) -> Floats:
        given = self.model.probabilities(query)
        tempered = temper(given, self.power, self.doubt)
        # Rounding may have levelled a narrow lead.
        rows = np.flatnonzero(tempered.argmax(axis=1) != given.argmax(axis=1))
        tempered[rows, given[rows].argmax(axis=1)] = np.nextafter(tempered[rows].max(axis=1), 2)
        return tempered
