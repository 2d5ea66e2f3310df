"""Boosting round by round: mcc computes the gradients, and XGBoost grows the trees."""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.data.folds import Folds
from mcc.learners.boosting.bins import GAP

_GRAIN = np.float32(2.0**-24)
"""Gradients are multiples of this, so that their sums are exact in any order, on any threads."""
_SHRINKAGES = 0.8 ** np.arange(6, dtype=np.float32)
_LEAST_GAIN = 0.001
_LEAST_GAIN_IN_ROWS = 0.1
"""Where the classes are apart, the loss would go on falling by a steady share for ever."""
_ROUNDS_WITHOUT_FOLDS = 100


def _xgboost() -> Any:
    """Imported only for a fit, as it takes a while."""
    return import_module("xgboost")


def _rounded(values: Floats) -> Floats:
    return (np.rint(values / _GRAIN) * _GRAIN).reshape(-1, values.shape[-1]).T


def _probabilities(margins: Floats) -> Floats:
    """From (..., outputs, rows) margins. A lone output is the second of two classes."""
    if margins.shape[-2] == 1:
        return 0.5 + 0.5 * np.tanh(margins / 2)
    odds = np.exp(margins - margins.max(axis=-2, keepdims=True))
    return odds / odds.sum(axis=-2, keepdims=True)


def _of_all_classes(probabilities: Floats) -> Floats:
    if probabilities.shape[-2] > 1:
        return probabilities
    return np.concatenate([1 - probabilities, probabilities], axis=-2)


class Stop(NamedTuple):
    """What held-out rows chose."""

    n_rounds: int
    shrinkage: float
    """The factor for all leaves."""
    out_of_fold: Floats
    """Before that factor."""


class Rounds:
    """Several models of one matrix, which differ in their row weights and grow side by side.

    A row that weighs nothing in a model is held out of it, and its predictions come for free.
    """

    def __init__(self, matrix: Any, labels: Ints, weights: Floats, options: dict[str, Any]) -> None:
        """`weights` is (models, rows), and every label from 0 up has a row."""
        n_classes = labels.max() + 1
        # One more row, shared by all classes, leaves a chance to a class that a fold lacks.
        logs = np.log(np.array([np.bincount(labels, each) for each in weights]) + 1 / n_classes)
        self.intercepts = logs if n_classes > 2 else np.diff(logs)
        """(models, outputs)."""
        outputs = np.arange(n_classes)[-self.intercepts.shape[1] :, None]
        self._targets = (labels == outputs).astype(np.float32)
        self._matrix, self._weights = matrix, weights[:, None].astype(np.float32)
        own = {"num_target": self.intercepts.size, "base_score": 0, "seed_per_iteration": True}
        self.booster = _xgboost().Booster(options | own, [matrix])
        self.n_done = 0
        self.sums = np.zeros((*self.intercepts.shape, len(labels)), np.float32)
        """(models, outputs, rows), of the trees' leaves."""

    def advance(self) -> None:
        """Add a tree for each output of each model, by Newton's step for the log loss."""
        p = _probabilities(self.sums + self.intercepts[..., None].astype(np.float32))
        n_outputs = len(self._targets)
        # All K classes step at once, so each goes (K - 1) / K of the way (Friedman 2001).
        damping = n_outputs / max(n_outputs - 1, 1)
        gradients = _rounded(self._weights * (p - self._targets))
        curvatures = _rounded(self._weights * damping * p * (1 - p))
        self.booster.boost(self._matrix, self.n_done, grad=gradients, hess=curvatures)
        self.n_done += 1
        sums = self.booster.predict(self._matrix, output_margin=True, validate_features=False)
        self.sums = np.ascontiguousarray(sums.T).reshape(self.sums.shape)


class Grower:
    """Some binned rows with their labels and weights, and XGBoost's `options` for their trees."""

    def __init__(
        self, cells: Ints, is_nominal: Bools, labels: Ints, weights: Floats, options: dict[str, Any]
    ) -> None:
        self._labels, self._weights, self._options = labels, weights / weights.mean(), options
        self._matrix = _xgboost().QuantileDMatrix(
            cells, missing=GAP, feature_types=np.where(is_nominal, "c", "q").tolist(),
            enable_categorical=True, max_bin=GAP + 1, nthread=1,
        )  # fmt: skip

    def on_all_rows(self, n_rounds: int) -> Rounds:
        rounds = Rounds(self._matrix, self._labels, self._weights[None], self._options)
        for _ in range(n_rounds):
            rounds.advance()
        return rounds

    def stop_early(self, folds: Folds, most_rounds: int, patience: int) -> Stop:
        """Minimise the held-out errors plus the Brier loss, under the best of `_SHRINKAGES`.

        Boosting grows too sure well before it stops getting better at telling classes apart, so
        a loss of its own probabilities would stop it too soon.
        """
        n_classes, labels = self._labels.max() + 1, self._labels[folds.tested]
        if not len(folds):
            return Stop(min(most_rounds, _ROUNDS_WITHOUT_FOLDS), 1, np.zeros((0, n_classes)))
        trained = np.array([~folds.left_out(train) for train, _ in folds])
        rounds = Rounds(self._matrix, self._labels, self._weights * trained, self._options)
        intercepts = np.ascontiguousarray(rounds.intercepts[folds.numbers].T, np.float32)
        targets, weights = labels == np.arange(n_classes)[:, None], self._weights[folds.tested]
        least, best, weights = np.inf, Stop(0, 1, targets.T), weights / weights.mean()
        while rounds.n_done < min(best.n_rounds + patience, most_rounds):
            rounds.advance()
            sums = np.ascontiguousarray(rounds.sums[folds.numbers, :, folds.tested].T)
            p = _of_all_classes(_probabilities(intercepts + _SHRINKAGES[:, None, None] * sums))
            briers = (np.square(p - targets).sum(axis=1) * weights).sum(axis=1)
            loss = briers.min() + weights[p[0].argmax(axis=0) != labels].sum()
            if loss < (1 - _LEAST_GAIN) * least - _LEAST_GAIN_IN_ROWS:
                shrinkage = float(_SHRINKAGES[briers.argmin()])
                least, best = loss, Stop(rounds.n_done, shrinkage, p[0].T.astype(np.float64))
        return best
