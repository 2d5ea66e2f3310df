"""Boosting round by round: mcc computes the gradients, and XGBoost grows the trees."""

from importlib import import_module
from typing import Any

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.data.folds import Folds
from mcc.learners.boosting.bins import GAP

_GRAIN = np.float32(2.0**-24)
"""Gradients are multiples of this, so that their sums are exact in any order, on any threads."""
_LEAST_GAIN = 0.001
_LEAST_GAIN_IN_ROWS = 0.05
"""Where the classes are apart, the loss would go on falling by a steady share for ever."""
_ROUNDS_WITHOUT_FOLDS = 100


def _xgboost() -> Any:
    """Imported only for a fit, as it takes a while."""
    return import_module("xgboost")


def _rounded(values: Floats) -> Floats:
    return (np.rint(values / _GRAIN) * _GRAIN).reshape(-1, values.shape[-1]).T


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
        self.targets = (labels == outputs).astype(np.float32)
        self._matrix, self._weights = matrix, weights[:, None].astype(np.float32)
        own = {"num_target": self.intercepts.size, "base_score": 0, "seed_per_iteration": True}
        self.booster = _xgboost().Booster(options | own, [matrix])
        self.n_done = 0
        self._update(np.zeros((len(labels), self.intercepts.size), np.float32))

    def _update(self, sums: Floats) -> None:
        """Set the (models, outputs, rows) `probabilities` from the sums of the trees."""
        margins = np.ascontiguousarray(sums.T).reshape(*self.intercepts.shape, -1)
        margins = margins + self.intercepts[..., None].astype(np.float32)
        if margins.shape[1] == 1:
            self.probabilities = 0.5 + 0.5 * np.tanh(margins / 2)
        else:
            odds = np.exp(margins - margins.max(axis=1, keepdims=True))
            self.probabilities = odds / odds.sum(axis=1, keepdims=True)

    def advance(self) -> None:
        """Add a tree for each output of each model, by Newton's step for the log loss."""
        p, n_outputs = self.probabilities, len(self.targets)
        # All K classes step at once, so each goes (K - 1) / K of the way (Friedman 2001).
        damping = n_outputs / max(n_outputs - 1, 1)
        gradients = _rounded(self._weights * (p - self.targets))
        curvatures = _rounded(self._weights * damping * p * (1 - p))
        self.booster.boost(self._matrix, self.n_done, grad=gradients, hess=curvatures)
        self.n_done += 1
        sums = self.booster.predict(self._matrix, output_margin=True, validate_features=False)
        self._update(sums)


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

    def stop_early(self, folds: Folds, most_rounds: int, patience: int) -> tuple[int, Floats]:
        """Return the round with the best held-out Brier loss, and its output for `folds.tested`.

        The log loss would stop sooner, for a few sure mistakes, while accuracy still rises.
        """
        if not len(folds):
            return min(most_rounds, _ROUNDS_WITHOUT_FOLDS), np.zeros((0, self._labels.max() + 1))
        trained = np.array([~folds.left_out(train) for train, _ in folds])
        rounds = Rounds(self._matrix, self._labels, self._weights * trained, self._options)
        targets, shares = rounds.targets.T[folds.tested], self._weights[folds.tested]
        least, best_round, shares = np.inf, 0, shares / shares.mean()
        while rounds.n_done < min(best_round + patience, most_rounds):
            rounds.advance()
            held_out = rounds.probabilities[folds.numbers, :, folds.tested]
            loss = (shares[:, None] * np.square(held_out - targets)).sum()
            if loss < (1 - _LEAST_GAIN) * least - _LEAST_GAIN_IN_ROWS:
                least, best_round, best = loss, rounds.n_done, held_out.astype(np.float64)
        return best_round, best if best.shape[1] > 1 else np.c_[1 - best, best]
