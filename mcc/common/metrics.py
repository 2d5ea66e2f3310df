"""Metrics of (labels, predicted labels, probabilities), all as fractions or nats."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, suggest

Measure = Callable[[Ints, Ints, Floats], Any]


@dataclass(frozen=True)
class Metric:
    """A way to score predictions, and its direction."""

    measure: Measure
    higher_is_better: bool = True
    by_row: bool = False
    """Whether `measure` gives a value for each row, under any leading axes, to be averaged."""

    def __call__(self, labels: Ints, predicted: Ints, probabilities: Floats) -> float:
        value = self.measure(labels, predicted, probabilities)
        return float(np.mean(value) if self.by_row else value)


def _of_true_class(labels: Ints, probabilities: Floats) -> Floats:
    return probabilities[..., np.arange(len(labels)), labels]


def accuracy(labels: Ints, predicted: Ints, _: Floats) -> Any:
    """The share of rows that are classified rightly."""
    return predicted == labels


def rectified_brier(labels: Ints, _: Ints, probabilities: Floats) -> Floats:
    """One less the mean squared error of the probabilities, over rows and classes."""
    squares = np.einsum("...k,...k->...", probabilities, probabilities)
    errors = squares - 2 * _of_true_class(labels, probabilities) + 1
    return 1 - errors / probabilities.shape[-1]


def log_loss(labels: Ints, _: Ints, probabilities: Floats) -> Floats:
    """Minus the log of the true class's probability, floored at 2.2e-16; lower is better."""
    return -np.log(np.maximum(_of_true_class(labels, probabilities), np.finfo(float).eps)) + 0.0


def _tallies(labels: Ints, predicted: Ints, n_classes: int) -> list[Ints]:
    right = labels[labels == predicted]
    return [np.bincount(each, minlength=n_classes) for each in (right, labels, predicted)]


def balanced_accuracy(labels: Ints, predicted: Ints, probabilities: Floats) -> float:
    """The mean recall of the classes among the test rows."""
    right, true, _ = _tallies(labels, predicted, probabilities.shape[-1])
    return float(np.mean(right[true > 0] / true[true > 0]))


def macro_f1(labels: Ints, predicted: Ints, probabilities: Floats) -> float:
    """The mean F1 score of the classes that occur or are predicted."""
    right, true, claimed = _tallies(labels, predicted, probabilities.shape[-1])
    both = true + claimed
    return float(np.mean(2 * right[both > 0] / both[both > 0]))


def kappa(labels: Ints, predicted: Ints, probabilities: Floats) -> float:
    """Cohen's kappa: 1 if every row is right, and 0 for the accuracy of chance."""
    right, true, claimed = _tallies(labels, predicted, probabilities.shape[-1])
    by_chance, n = true @ claimed, len(labels)
    # With one class, always predicted, chance does as well.
    return float((n * right.sum() - by_chance) / (n * n - by_chance)) if by_chance < n * n else 0.0


METRICS = {
    "accuracy": Metric(accuracy, by_row=True),
    "rectified_brier": Metric(rectified_brier, by_row=True),
    "log_loss": Metric(log_loss, higher_is_better=False, by_row=True),
    "balanced_accuracy": Metric(balanced_accuracy),
    "macro_f1": Metric(macro_f1),
    "kappa": Metric(kappa),
}


def _call_own(
    function: Callable[..., Any],
    wants: tuple[int, ...],
    labels: Ints,
    predicted: Ints,
    probabilities: Floats,
) -> Any:
    given = labels, predicted, probabilities
    return function(*(given[place].copy() for place in wants))


def _wanted(function: Callable[..., Any]) -> tuple[int, ...]:
    """Tell f(y, predicted), f(y, probabilities) and f(y, predicted, probabilities) apart."""
    parameters = inspect.signature(function).parameters.values()
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if sum(each.default is each.empty for each in positional) > 2:
        return 0, 1, 2
    second = positional[1].name if len(positional) > 1 else ""
    return (0, 2) if "prob" in second or second in ("p", "y_score") else (0, 1)


def make_metric(
    kind: str | Callable[..., Any] | Metric,
    params: Mapping[str, Any] | None = None,
    higher_is_better: bool = True,
) -> Metric:
    """Return the metric of a name, or of a user's function."""
    if isinstance(kind, Metric):
        return kind
    if callable(kind):
        function = partial(kind, **(params or {}))
        return Metric(partial(_call_own, function, _wanted(function)), higher_is_better)
    if not isinstance(kind, str) or kind not in METRICS:
        raise InputError(f"There is no metric {kind!r}. {suggest(kind, METRICS)}")
    if params:
        raise InputError(f"The metric {kind} has no settings. Remove its params.")
    return METRICS[kind]
