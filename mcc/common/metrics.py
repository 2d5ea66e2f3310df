"""Metrics of (labels, predicted labels, probabilities), all as fractions or nats."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.costs import Costs
from mcc.common.errors import InputError, suggest

Measure = Callable[[Ints, Ints, Floats], Any]
OfTallies = Callable[[Floats, Floats, Floats], Floats]
"""Of (..., K) counts of each class's rows: those classified rightly, the true and the predicted."""


@dataclass(frozen=True)
class Metric:
    """A way to score predictions, and its direction."""

    measure: Measure
    higher_is_better: bool = True
    by_row: bool = False
    """Whether `measure` gives a value for each row, under any leading axes, to be averaged."""
    reads_probabilities: bool = False
    of_tallies: OfTallies | None = None
    """The same metric, where it needs no more than counts."""

    def for_classes(self, classes: Sequence[object]) -> "Metric":
        """Return the metric for labels that are places in `classes`. Costs go by these names."""
        if isinstance(self.measure, Costs):
            return replace(self, measure=self.measure.for_classes(classes))
        return self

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


def auc(labels: Ints, _: Ints, probabilities: Floats) -> float:
    """The mean AUC over pairs of the classes among the test rows (Hand & Till 2001)."""
    present, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(present) < 2:
        return 0.5
    total = 0.0
    for label, scores in zip(present, probabilities.T[present], strict=True):
        own, is_other = np.sort(scores[labels == label]), labels != label
        # The share of the class's rows that each other row beats. A tie counts half.
        beaten = sum(own.searchsorted(scores[is_other], side) for side in ("left", "right"))
        total += np.sum((1 - beaten / (2 * len(own))) / counts[places[is_other]])
    return total / (len(present) * (len(present) - 1))


def _ratio(above: Floats, below: Floats) -> Floats:
    """Divide, with 0 for 0 / 0."""
    return above / np.where(below > 0, below, 1)


def balanced_accuracy(right: Floats, true: Floats, _: Floats) -> Floats:
    """The mean recall of the classes among the test rows."""
    return _ratio(_ratio(right, true).sum(-1), (true > 0).sum(-1))


def g_mean(right: Floats, true: Floats, _: Floats) -> Floats:
    """The geometric mean recall of the classes among the test rows."""
    recalls = np.where(true > 0, _ratio(right, true), 1)
    return (recalls ** _ratio(np.ones(1), (true > 0).sum(-1, keepdims=True))).prod(-1)


def macro_f1(right: Floats, true: Floats, claimed: Floats) -> Floats:
    """The mean F1 score of the classes that occur or are predicted."""
    return _ratio(_ratio(2 * right, true + claimed).sum(-1), (true + claimed > 0).sum(-1))


def kappa(right: Floats, true: Floats, claimed: Floats) -> Floats:
    """Cohen's kappa: 1 if every row is right, and 0 for the accuracy of chance."""
    by_chance, n = (true * claimed).sum(-1), true.sum(-1)
    return _ratio(n * right.sum(-1) - by_chance, n * n - by_chance)


def matthews(right: Floats, true: Floats, claimed: Floats) -> Floats:
    """Matthews' correlation of the true and the predicted classes: 1 at best, 0 for chance."""
    n = true.sum(-1)
    spreads = (n * n - (true * true).sum(-1)) * (n * n - (claimed * claimed).sum(-1))
    return _ratio(n * right.sum(-1) - (true * claimed).sum(-1), np.sqrt(np.maximum(spreads, 0)))


def _tallied(of_tallies: OfTallies, labels: Ints, predicted: Ints, probabilities: Floats) -> Floats:
    rows, n_classes = (labels[labels == predicted], labels, predicted), probabilities.shape[-1]
    return of_tallies(*(np.bincount(each, minlength=n_classes).astype(float) for each in rows))


def _from_tallies(of_tallies: OfTallies) -> Metric:
    return Metric(wraps(of_tallies)(partial(_tallied, of_tallies)), of_tallies=of_tallies)


METRICS = {
    "accuracy": Metric(accuracy, by_row=True),
    "rectified_brier": Metric(rectified_brier, by_row=True, reads_probabilities=True),
    "log_loss": Metric(log_loss, higher_is_better=False, by_row=True, reads_probabilities=True),
    "balanced_accuracy": _from_tallies(balanced_accuracy),
    "macro_f1": _from_tallies(macro_f1),
    "kappa": _from_tallies(kappa),
    "auc": Metric(auc, reads_probabilities=True),
    "mcc": _from_tallies(matthews),
    "g_mean": _from_tallies(g_mean),
}
COST = "cost"
"""The one built-in metric that needs params."""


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
    kind: str | Callable[..., Any] | Metric | Mapping[str, Any],
    params: Mapping[str, Any] | None = None,
    higher_is_better: bool = True,
) -> Metric:
    """Return the metric of a name, of a user's function, or of a `{kind, params}`."""
    if isinstance(kind, Metric):
        return kind
    if isinstance(kind, Mapping) and "kind" in kind:
        return make_metric(kind["kind"], kind.get("params"), kind.get("higher_is_better", True))
    if callable(kind):
        function = partial(kind, **(params or {}))
        wants = _wanted(function)
        measure = partial(_call_own, function, wants)
        return Metric(measure, higher_is_better, reads_probabilities=2 in wants)
    if kind == COST:
        return Metric(Costs.of(params or {}), higher_is_better=False, by_row=True)
    if not isinstance(kind, str) or kind not in METRICS:
        raise InputError(f"There is no metric {kind!r}. {suggest(kind, [*METRICS, COST])}")
    if params:
        raise InputError(f"The metric {kind} has no settings. Remove its params.")
    return METRICS[kind]
