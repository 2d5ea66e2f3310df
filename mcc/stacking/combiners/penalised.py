"""Stacking by penalised regression on each class's indicator (Reid 2010, Section 3.2).

The thesis cross-validates each class's penalty but names neither the folds nor the loss: we take
the squared error on the validation folds. Its lasso searches fractions of the saturated solution's
norm, which `lars.py` does. The lasso here searches a logarithmic grid, like the elastic net's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from mcc.common.arrays import Floats
from mcc.data.folds import Folds, Split
from mcc.stacking.combiners.base import Blend, Validation
from mcc.stacking.combiners.design import Design, DistinctColumns
from mcc.stacking.combiners.elastic_net import elastic_net_path
from mcc.stacking.combiners.ridge import ridge_path

Path = Callable[[Design, Floats, Sequence[float]], Iterator[Floats]]

HOPELESS_FACTOR = 10
"""A sparse search ends once the penalty is this far below the best, and the error has risen."""


class _Regression:
    """One set of inputs, to be fitted to any target. Targets share the decompositions."""

    def __init__(self, inputs: Floats, folds: Folds, path: Path) -> None:
        self._columns = DistinctColumns(inputs)
        self._folds, self._path = folds, path

    @cached_property
    def _design(self) -> Design:
        return Design(self._columns.values, self._columns.copies)

    @cached_property
    def _fold_designs(self) -> list[tuple[Split, Design]]:
        values, copies = self._columns.values, self._columns.copies
        return [(f, Design(values[f.train], copies)) for f in self._folds if len(f.train)]

    def _fold_errors(
        self, fold: Split, design: Design, target: Floats, penalties: Sequence[float]
    ) -> Iterator[float]:
        inputs, mean = self._columns.values[fold.test], target[fold.train].mean()
        for scaled in self._path(design, target[fold.train] - mean, penalties):
            weights, intercept = design.unscaled(scaled, mean)
            yield np.square(inputs @ weights + intercept - target[fold.test]).sum()

    def errors(self, target: Floats, penalties: Sequence[float], stop_early: bool) -> Floats:
        """Return each penalty's out-of-fold squared error, or infinity if it was not reached."""
        errors = np.full(len(penalties), np.inf)
        folds = [self._fold_errors(*fold, target, penalties) for fold in self._fold_designs]
        for place, fold_errors in enumerate(zip(*folds, strict=True)):
            errors[place] = sum(fold_errors)
            # The last of equals, since all the penalties that keep no member tie.
            best = int(np.flatnonzero(errors == errors.min())[-1])
            is_far = penalties[place] * HOPELESS_FACTOR <= penalties[best]
            if stop_early and is_far and errors[place] > errors[best]:
                break
        return errors

    def fit(self, target: Floats, penalty: float) -> tuple[Floats, float]:
        (scaled,) = self._path(self._design, target - target.mean(), [penalty])
        weights, intercept = self._design.unscaled(scaled, target.mean())
        return self._columns.shared_evenly(weights), intercept


def _stack(
    regression_of: Callable[[int], _Regression],
    targets: Floats,
    grid: Sequence[float],
    shared: bool = False,
    stop_early: bool = False,
) -> Blend:
    """Choose the penalties, the strongest where errors tie, and refit on all validation rows."""
    grid = sorted(grid, reverse=True)
    if shared and len(grid) > 1:
        errors = [
            regression_of(label).errors(target, grid, stop_early=False)
            for label, target in enumerate(targets.T)
        ]
        grid = [grid[np.sum(errors, axis=0).argmin()]]
    penalties, fits = [], []
    for label, target in enumerate(targets.T):
        regression = regression_of(label)
        best = regression.errors(target, grid, stop_early).argmin() if len(grid) > 1 else 0
        penalties.append(float(grid[best]))
        fits.append(regression.fit(target, grid[best]))
    weights, intercepts = zip(*fits, strict=True)
    return Blend(np.column_stack(weights), np.array(intercepts), {"penalties": penalties})


def _own_class(validation: Validation, path: Path) -> Callable[[int], _Regression]:
    """StackingC (Seewald 2002): a class's regression sees the probabilities of that class only."""
    return lambda label: _Regression(validation.probabilities[:, :, label], validation.folds, path)


def ridge(validation: Validation, penalty: Sequence[float], shared: bool) -> Blend:
    return _stack(_own_class(validation, ridge_path), validation.indicators, penalty, shared)


def elastic_net(
    validation: Validation, penalty: Sequence[float], shared: bool, alpha: float = 1.0
) -> Blend:
    """`alpha` is the lasso's share of the penalty."""
    regression_of = _own_class(validation, partial(elastic_net_path, alpha=alpha))
    return _stack(regression_of, validation.indicators, penalty, shared, stop_early=True)


def multi_response(validation: Validation, penalty: Sequence[float], shared: bool) -> Blend:
    """Every class sees every output (Ting & Witten 1999), here under a ridge penalty."""
    n_rows, n_members, n_classes = validation.probabilities.shape
    inputs = validation.probabilities.reshape(n_rows, -1)
    regression = _Regression(inputs, validation.folds, ridge_path)
    blend = _stack(lambda _: regression, validation.indicators, penalty, shared)
    blend.weights = blend.weights.reshape(n_members, n_classes, n_classes)
    return blend
