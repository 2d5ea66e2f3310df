"""A metric as a function of sums over blocks of test rows, which makes it quick to resample.

A row's block follows from its unit alone (its group, or else itself), so it is the same in every
repeat. A resample is then a weight for each block, and costs the same however many rows there are.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.metrics import Metric
from mcc.results.folder import StoredRun

BASELINE = ("", "", "")
"""The learner, reduction and selection of the method that always names the largest class."""
_BLOCKS = 256
_JACKKNIFE_BLOCKS = 20


class Predictions(NamedTuple):
    """The arguments of a metric."""

    labels: Ints
    predicted: Ints
    probabilities: Floats

    def at(self, rows: Ints) -> "Predictions":
        return Predictions(self.labels[rows], self.predicted[rows], self.probabilities[rows])


@dataclass(frozen=True)
class Additive:
    """How to resample a metric. Only changes in `score` are used, so a constant may be added."""

    sums: Callable[[Metric, Predictions, Ints, int], Floats]
    """From each row's block and the number of blocks, to (blocks, statistics)."""
    score: Callable[[Floats], Floats]
    """From (..., statistics) to (...)."""
    n_blocks: int = _BLOCKS
    on_many_rows: Callable[[Floats, Floats], Floats] = lambda _, plain: plain
    """From `score` over all splits together and the plain mean, to the score on a large test set.

    They differ for a metric that is no mean over rows: on few rows, a worst class looks worse.
    """


class SplitSums(NamedTuple):
    """One method's sums on one split."""

    key: tuple[str, ...]
    """As `Experiment.keys`."""
    classes: tuple[str, ...]
    sums: Floats
    score: float = np.nan
    """For the baseline alone: the others' are in `scores.csv`."""
    n_units: int = 0
    """For the baseline alone: the groups, or else rows, that any repeat tested."""


def _blocks_of(units: Ints, n_blocks: int) -> Ints:
    """The first units get a block each. The others are scattered by SplitMix64's hash."""
    mixed = units.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    scattered = ((mixed >> np.uint64(32)) % np.uint64(n_blocks)).astype(np.int64)
    return np.where(units < n_blocks, units, scattered)


def _row_sums(metric: Metric, rows: Predictions, blocks: Ints, n_blocks: int) -> Floats:
    values = metric.measure(*rows)
    return np.column_stack([np.bincount(blocks, each, n_blocks) for each in (values, None)])


def _mean(sums: Floats) -> Floats:
    """From some totals and then their counts, the mean of the means that exist."""
    totals, counts = np.split(sums, 2, axis=-1)
    means = np.divide(totals, counts, out=np.zeros_like(totals), where=counts > 0)
    return means.sum(axis=-1) / np.maximum((counts > 0).sum(axis=-1), 1)


def _by_class(
    rows: Predictions, blocks: Ints, n_blocks: int, *pieces: tuple[Ints, Floats | None]
) -> Floats:
    """Add up each piece, a class and a weight for every row, into (blocks, pieces * classes)."""
    k = rows.probabilities.shape[1]
    flat = (np.bincount(blocks * k + classes, weights, n_blocks * k) for classes, weights in pieces)
    return np.hstack([each.reshape(n_blocks, k) for each in flat])


def _tally_sums(_: Metric, rows: Predictions, blocks: Ints, n_blocks: int) -> Floats:
    labels, predicted, _probabilities = rows
    pieces = (labels, 1.0 * (labels == predicted)), (labels, None), (predicted, None)
    return _by_class(rows, blocks, n_blocks, *pieces)


def _of_tallies(measure: Callable[..., Floats], sums: Floats) -> Floats:
    return measure(*np.split(sums, 3, axis=-1))


def _auc_sums(_: Metric, rows: Predictions, blocks: Ints, n_blocks: int) -> Floats:
    """DeLong's placement values: twice the share of its pairs that each row orders rightly."""
    labels, counts = rows.labels, np.bincount(rows.labels)
    placements, present = np.zeros(len(labels)), np.flatnonzero(counts)
    for label in present:
        is_own = labels == label
        levels = np.unique(rows.probabilities[:, label], return_inverse=True)[1]
        own, others = (np.bincount(levels, side / counts[labels]) for side in (is_own, ~is_own))
        others_below, own_above = np.cumsum(others) - others / 2, 1 - np.cumsum(own) + own / 2
        placements += np.where(is_own, others_below[levels], own_above[levels])
    placements /= max(len(present) - 1, 1)
    return _by_class(rows, blocks, n_blocks, (labels, placements), (labels, None))


def _score(metric: Metric, rows: Predictions) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):
            score = metric(*rows)
    except Exception:  # A user's metric may need a class that these rows lack.
        return np.nan
    return score if np.isfinite(score) else np.nan


def _jackknife_sums(metric: Metric, rows: Predictions, blocks: Ints, n_blocks: int) -> Floats:
    """What leaving out each block does to any function. For a mean over rows this is exact."""
    sizes, whole = np.bincount(blocks, minlength=n_blocks), _score(metric, rows)
    changes = np.zeros(n_blocks)
    for block in np.flatnonzero((sizes > 0) & (sizes < len(blocks))):
        changes[block] = whole - _score(metric, rows.at(np.flatnonzero(blocks != block)))
    totals = np.nan_to_num(changes) * (len(blocks) - sizes)
    # Their mean is the jackknife's correction of bias, unless the metric grows with the rows.
    twice = _score(metric, rows.at(np.tile(np.arange(len(blocks)), 2)))
    if not np.isclose(twice, whole):
        totals -= sizes * totals.sum() / len(blocks)
    return np.column_stack([totals, sizes])


JACKKNIFE = Additive(_jackknife_sums, _mean, _JACKKNIFE_BLOCKS, np.add)


def additive_form(kind: str, metric: Metric) -> Additive:
    """Return the way to resample the built-in metric of this name."""
    if metric.by_row:
        return Additive(_row_sums, _mean)
    if metric.of_tallies:
        score = partial(_of_tallies, metric.of_tallies)
        return Additive(_tally_sums, score, on_many_rows=lambda pooled, _: pooled)
    return Additive(_auc_sums, _mean) if kind == "auc" else JACKKNIFE


def split_sums(
    runs: Iterable[StoredRun], sweep: list[str], metric: Metric, form: Additive
) -> Iterator[SplitSums]:
    """Yield every method's sums, and last the baseline's, whose probabilities are class shares."""
    splits: dict[tuple, dict[str, tuple[Ints, Ints]]] = defaultdict(dict)
    for run in runs:
        record, repeat = run.record, str(run.repeat)
        classes, values = tuple(record.classes), tuple(run.sweep.get(key, "") for key in sweep)
        units = record.rows if record.units is None else record.units
        splits[run.dataset, values, classes][repeat] = record.labels, units
        bound, blocks = metric.for_classes(classes), _blocks_of(units, form.n_blocks)
        for method, outcome in run.methods.items():
            rows = Predictions(record.labels, outcome.predicted, outcome.probabilities)
            key = run.dataset, repeat, run.learner, *method, *values
            yield SplitSums(key, classes, form.sums(bound, rows, blocks, form.n_blocks))
    for (dataset, values, classes), repeats in splits.items():
        all_labels, all_units = np.concatenate([*repeats.values()], axis=1)
        shares = np.bincount(all_labels, minlength=len(classes)) / len(all_labels)
        bound, n_units = metric.for_classes(classes), len(np.unique(all_units))
        for repeat, (labels, units) in repeats.items():
            probabilities = np.tile(shares, (len(labels), 1))
            rows = Predictions(labels, probabilities.argmax(axis=1), probabilities)
            sums = form.sums(bound, rows, _blocks_of(units, form.n_blocks), form.n_blocks)
            key = dataset, repeat, *BASELINE, *values
            yield SplitSums(key, classes, sums, _score(bound, rows), n_units)
