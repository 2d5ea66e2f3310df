"""Boosting round by round: mcc computes the gradients, and XGBoost grows the trees."""

from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.folds import Folds
from mcc.learners.boosting.bins import GAP

_GRAIN = np.float32(2.0**-24)
"""Gradients are multiples of this, so that their sums are exact in any order, on any threads."""


def as_matrix(cells: Ints, is_nominal: Any) -> Any:
    import xgboost

    return xgboost.QuantileDMatrix(
        cells, missing=GAP, feature_types=np.where(is_nominal, "c", "q").tolist(),
        enable_categorical=True, max_bin=GAP + 1, nthread=1,
    )  # fmt: skip


def _rounded(values: Floats) -> Floats:
    return (np.rint(values / _GRAIN) * _GRAIN).reshape(-1, values.shape[-1]).T


class Rounds:
    """Several models of one matrix, which differ in their row weights and grow side by side.

    A row that weighs nothing in a model is held out of it, and its predictions come for free.
    """

    def __init__(self, matrix: Any, labels: Ints, weights: Floats, options: dict[str, Any]) -> None:
        """`weights` is (models, rows), and every label from 0 up has a row."""
        import xgboost

        n_classes = labels.max() + 1
        # One more row, shared by all classes, leaves a chance to a class that a fold lacks.
        totals = np.array([np.bincount(labels, each) for each in weights]) + 1 / n_classes
        logs = np.log(totals)
        self.intercepts = logs if n_classes > 2 else np.diff(logs)
        """(models, outputs)."""
        outputs = np.arange(n_classes)[-self.intercepts.shape[1] :, None]
        self.targets = (labels == outputs).astype(np.float32)
        self._matrix, self._weights = matrix, weights[:, None].astype(np.float32)
        own = {"num_target": self.intercepts.size, "base_score": 0, "seed_per_iteration": True}
        self.booster = xgboost.Booster(options | own, [matrix])
        self.n_done = 0
        self._update(np.zeros((len(labels), self.intercepts.size), np.float32))

    def _update(self, sums: Floats) -> None:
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
        # All classes step at once, so each steps less far (Friedman 2001, eq. 32).
        damping = n_outputs / max(n_outputs - 1, 1)
        gradients = _rounded(self._weights * (p - self.targets))
        curvatures = _rounded(self._weights * damping * p * (1 - p))
        self.booster.boost(self._matrix, self.n_done, grad=gradients, hess=curvatures)
        self.n_done += 1
        sums = self.booster.predict(self._matrix, output_margin=True, validate_features=False)
        self._update(sums)


def stop_early(
    matrix: Any, labels: Ints, weights: Floats, options: dict[str, Any], folds: Folds,
    most_rounds: int, patience: int,
) -> tuple[int, Floats]:  # fmt: skip
    """Return the round with the best held-out Brier loss, and its probabilities of `folds.tested`.

    The log loss would stop sooner, while accuracy still rises, for a few sure mistakes.
    """
    trained = np.array([~folds.left_out(train) for train, _ in folds])
    rounds = Rounds(matrix, labels, weights * trained, options)
    targets, shares = rounds.targets.T[folds.tested], weights[folds.tested]
    least, best = np.inf, (0, targets)
    while rounds.n_done < min(best[0] + patience, most_rounds):
        rounds.advance()
        held_out = rounds.probabilities[folds.numbers, :, folds.tested]
        loss = np.average(np.square(held_out - targets).sum(axis=1), weights=shares)
        if loss < 0.999 * least - 1e-5:
            least, best = loss, (rounds.n_done, held_out)
    return best
