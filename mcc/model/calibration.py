"""Calibrating a model on its method's held-out predictions in the study."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from mcc.common.arrays import Bools, Floats, Ints
from mcc.model.choice import Choice
from mcc.predictor.predictor import Predictor
from mcc.predictor.tempered import Tempered, temper
from mcc.results.folder import stored_runs

_FOLDS = 5
_ENOUGH_NUMBERS = 300_000
_POWERS = (0.01, 20)
_STANDARD_ERRORS = 2


class HeldOut(NamedTuple):
    """A method's predictions for test rows, over the repeats."""

    probabilities: Floats
    labels: Ints
    units: Ints
    """From 0. The predictions of one row, or of one subject, share a number."""

    def take(self, rows: Bools) -> "HeldOut":
        return HeldOut(self.probabilities[rows], self.labels[rows], self.units[rows])

    def log_losses(self, probabilities: Floats) -> Floats:
        own = probabilities[np.arange(len(self.labels)), self.labels]
        return -np.log(np.maximum(own, 1e-15))

    def brier(self, probabilities: Floats) -> float:
        return float(((probabilities - np.eye(probabilities.shape[1])[self.labels]) ** 2).sum())


def held_out_predictions(folder: Path, choice: Choice, classes: list[str]) -> HeldOut | None:
    """Leave out the runs that had other classes, as under `max_classes`."""

    def is_chosen(entry: dict[str, Any]) -> bool:
        return all(entry[key] == getattr(choice, key) for key in ("dataset", "learner", "sweep"))

    parts, key = [], (choice.reduction, choice.selection)
    for run in stored_runs(folder, is_chosen):
        if key in run.methods and sorted(run.record.classes) == sorted(classes):
            record, probabilities = run.record, run.methods[key].probabilities
            units = record.rows if record.units is None else record.units
            parts.append((probabilities, record.labels, units))
            if sum(each[0].size for each in parts) > _ENOUGH_NUMBERS:
                break
    if not parts:
        return None
    probabilities, labels, units = map(np.concatenate, zip(*parts, strict=True))
    return HeldOut(probabilities.astype(float), labels, np.unique(units, return_inverse=True)[1])


def _best_setting(held: HeldOut) -> tuple[float, float]:
    """Return the power and doubt of least log loss. So few units can rule out only so much."""

    def loss(logs: Floats) -> float:
        return float(held.log_losses(temper(held.probabilities, *np.exp(logs))).mean())

    least_doubt = 1 / (len(held.labels) + 2)
    bounds = np.log([_POWERS, (least_doubt, 0.999)])
    power, doubt = np.exp(minimize(loss, np.log([1, 0.1]), bounds=bounds).x).tolist()
    return power, doubt


def helpful_setting(held: HeldOut) -> tuple[float, float] | None:
    """Return the setting of `temper`, if on other units than it is fitted to it does better.

    The log loss must fall by more than chance, and the Brier score must fall too.
    """
    n_units = int(held.units.max()) + 1
    if n_units < _FOLDS:
        return None
    folds = np.random.default_rng(0).permutation(n_units)[held.units] % _FOLDS
    tempered = np.empty_like(held.probabilities)
    for fold in range(_FOLDS):
        setting = _best_setting(held.take(folds != fold))
        tempered[folds == fold] = temper(held.probabilities[folds == fold], *setting)
    gains = np.bincount(held.units, held.log_losses(held.probabilities) - held.log_losses(tempered))
    is_clear = gains.mean() > _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(n_units)
    is_better = is_clear and held.brier(tempered) < held.brier(held.probabilities)
    return _best_setting(held) if is_better else None


def calibrated_on_study(predictor: Predictor, folder: Path, choice: Choice) -> Predictor:
    held = held_out_predictions(folder, choice, [*map(str, predictor.schema.classes)])
    setting = None if held is None else helpful_setting(held)
    return replace(predictor, model=Tempered(predictor.model, *setting)) if setting else predictor
