"""What a combiner learns from, and what it returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.folds import Folds
from mcc.reductions.decoding import settle


@dataclass(frozen=True)
class Validation:
    """The members' predictions for rows that none of them was trained on."""

    probabilities: Floats
    """(rows, members, classes)."""
    labels: Ints
    folds: Folds
    """For a combiner that cross-validates."""
    seed: int = 0
    weights: Floats | None = None
    """Of the rows, with a mean of 1. Only the log-linear pool is ever given unequal ones."""

    @property
    def indicators(self) -> Floats:
        """Return (rows, classes): 1 for a row's own class, and 0 for the others."""
        return np.eye(self.probabilities.shape[2])[self.labels]


class Combination:
    """A fitted combiner."""

    def scores(self, probabilities: Floats) -> Floats:
        """Return (rows, classes) scores from (rows, members, classes). The highest score wins."""
        raise NotImplementedError


@dataclass
class Blend(Combination):
    """Each class's score is an intercept plus a weighted sum of the members' probabilities."""

    weights: Floats
    """(members, classes), or (members, input classes, classes) if every class sees every output."""
    intercepts: Floats
    info: dict[str, Any] = field(default_factory=dict)
    """What was chosen in fitting, as plain JSON."""

    @classmethod
    def of_members(cls, shares: Floats, n_classes: int) -> "Blend":
        """Give a member the same weight for every class."""
        return cls(np.repeat(shares[:, None], n_classes, axis=1), np.zeros(n_classes))

    def scores(self, probabilities: Floats) -> Floats:
        subscripts = "rmc,mc->rc" if self.weights.ndim == 2 else "rmi,mic->rc"
        return np.einsum(subscripts, probabilities, self.weights) + self.intercepts


def as_support(scores: Floats) -> Floats:
    """Clip scores at 0. In a row with none above 0, the highest takes all."""
    support = np.maximum(scores, 0.0, order="C")
    hopeless = ~support.any(axis=1)
    support[hopeless] = scores[hopeless] == scores[hopeless].max(axis=1, keepdims=True)
    return support


def decide(scores: Floats, precedence: Floats) -> tuple[Ints, Floats]:
    """Return classes and probabilities. Ties go by `precedence`: (1 or rows, classes)."""
    return settle(as_support(scores), precedence, False)
