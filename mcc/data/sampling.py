"""Random samples of rows that respect their classes."""

import numpy as np
from numpy.random import Generator

from mcc.common.arrays import Bools, Ints
from mcc.data.spec import Prepare


def shuffled_by_class(labels: Ints, rng: Generator) -> Ints:
    """Return all positions, class after class, in random order within each."""
    order = rng.permutation(len(labels))
    return order[np.argsort(labels[order], kind="stable")]


def choose(labels: Ints, quotas: Ints, rng: Generator) -> Bools:
    """Mark `quotas[k]` random rows of each class k, or all of a smaller class."""
    order = shuffled_by_class(labels, rng)
    counts = np.bincount(labels)
    ends = np.cumsum(counts) - counts + quotas
    chosen = np.empty(len(labels), dtype=bool)
    chosen[order] = np.arange(len(labels)) < ends[labels[order]]
    return chosen


def proportional_quotas(counts: Ints, total: int, rng: Generator) -> Ints:
    """Share `total` rows among classes by largest remainder, with at least one for each.

    The sum passes `total` only where there are more classes than that.
    """
    exact = counts * (total / counts.sum())
    quotas = np.maximum(exact.astype(np.int64), counts > 0)
    jitter = rng.random(len(counts)) * 1e-9
    while (excess := quotas.sum() - total) > 0 and quotas.max() > 1:
        quotas[np.where(quotas > 1, quotas - exact + jitter, -np.inf).argmax()] -= 1
    if excess < 0:
        shortfall = np.where(quotas < counts, exact - quotas + jitter, -np.inf)
        quotas[np.argsort(-shortfall)[:-excess]] += 1
    return quotas


def stratified(labels: Ints, total: int, rng: Generator) -> Bools:
    """Mark `total` random rows in the classes' proportions, leaving no class out."""
    return choose(labels, proportional_quotas(np.bincount(labels), total, rng), rng)


def nested_share(labels: Ints, share: float, rng: Generator) -> Bools:
    """Mark a share of the rows, evenly from each class and at least one. More includes less."""
    order, counts = shuffled_by_class(labels, rng), np.bincount(labels)
    places = np.empty(len(labels))
    places[order] = np.arange(len(labels)) - (np.cumsum(counts) - counts)[labels[order]]
    turns = np.where(places > 0, (places + rng.random(len(counts))[labels]) / counts[labels], 0)
    n_rows = max(round(share * len(labels)), int(np.count_nonzero(counts)))
    return np.argsort(np.argsort(turns, kind="stable")) < n_rows


def with_guarantee(labels: Ints, total: int, rows_per_class: int, rng: Generator) -> Bools:
    """Mark `rows_per_class` rows of each class, or what fits, then fill up at random."""
    counts = np.bincount(labels)
    if np.minimum(counts, rows_per_class).sum() > total:
        rows_per_class = max(1, total // int(np.count_nonzero(counts)))
    chosen = choose(labels, np.full(len(counts), rows_per_class), rng)
    missing = max(0, total - int(chosen.sum()))
    chosen[rng.choice(np.flatnonzero(~chosen), missing, replace=False)] = True
    return chosen


def sample_rows(labels: Ints, settings: Prepare, rng: Generator) -> Ints:
    """Return the sorted positions that take part in one repeat."""
    rows = np.arange(len(labels), dtype=np.int64)
    if settings.max_classes and len(classes := np.unique(labels)) > settings.max_classes:
        rows = rows[np.isin(labels, rng.choice(classes, settings.max_classes, replace=False))]
    if settings.max_rows and len(rows) > settings.max_rows:
        if settings.rows_per_class:
            chosen = with_guarantee(labels[rows], settings.max_rows, settings.rows_per_class, rng)
        else:
            chosen = stratified(labels[rows], settings.max_rows, rng)
        rows = rows[chosen]
    if settings.subsample_rows and len(rows) > settings.subsample_rows:
        rows = rows[stratified(labels[rows], settings.subsample_rows, rng)]
    return rows
