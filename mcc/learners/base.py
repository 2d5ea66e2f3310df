"""What every learner offers: many fits on one training set, with the costly part shared."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.data.features import Features

Params = Mapping[str, Any]
Shared = TypeVar("Shared")

LEFT_OUT = -1
"""The label of a training row that a fit must not use."""


class Query:
    """Rows to score, with room for work that many models share, such as distances."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self._shared: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        with self._lock:
            if key not in self._shared:
                self._shared[key] = compute()
            return self._shared[key]


class Scores(NamedTuple):
    """The output of binary models, as two arrays of one shape."""

    raw: Floats
    """Positive for the +1 side: a margin, or 2p - 1 where only a probability exists."""
    probability: Floats
    """Of the +1 side."""


class Request(NamedTuple):
    labels: Ints
    n_classes: int | None
    """None for a binary subproblem, whose scores have no axis of classes."""
    candidates: Sequence[Params]
    seed: int


class Model:
    """A fitted model. It pickles, and any number of threads may use it."""

    def probabilities(self, query: Query) -> Floats:
        """Return (rows, n_classes) probabilities."""
        raise NotImplementedError

    def scores(self, query: Query) -> Scores:
        """Score rows with a two-class model, whose label 1 is the +1 side."""
        probability = self.probabilities(query)[:, 1]
        return Scores(2 * probability - 1, probability)


class Trainer:
    """One learner bound to one training set. Any number of threads may call `fit`."""

    gives_probabilities: ClassVar[bool] = True
    uses_seed: ClassVar[bool] = True
    groups: Ints | None = None
    """Rows that stay together, for a learner that draws folds of its own."""

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        self.features = features
        self.weights = np.ones(len(features)) if weights is None else weights

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        """Fit to the rows whose int64 label is not LEFT_OUT, just as if the others were absent.

        `params` holds the settings that differ from the learner's defaults. Some of the
        `n_classes` may have no rows. The model depends on the arguments alone.
        """
        raise NotImplementedError

    def grid_margins(
        self, requests: Sequence[Request], rows: Ints | Query, threads: int
    ) -> list[Floats] | None:
        """Do the work of `grid.grid_scores`, if there is a quicker way than fit by fit."""
        return None
