"""Ensemble selection (Caruana, Niculescu-Mizil, Crew & Ksikes 2004).

Members are added greedily, with replacement. We minimise the Brier loss, settle ties by the lower
index and keep the best prefix.
"""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.stacking.combiners.base import Blend, Validation


def _greedy_counts(products: Floats, steps: int, start: int) -> Ints:
    """Return how often each member is picked.

    `products[a, b]` is the inner product of two members' errors, so an ensemble's loss is
    `counts @ products @ counts / counts.sum() ** 2`.
    """
    own_losses = products.diagonal()
    counts = np.zeros(len(products), dtype=np.int64)
    counts[np.argsort(own_losses, kind="stable")[:start]] = 1
    prefixes = [counts.copy()] if start else []
    for _ in range(steps):
        counts[np.argmin(2 * products @ counts + own_losses)] += 1
        prefixes.append(counts.copy())
    return min(prefixes, key=lambda each: each @ products @ each / each.sum() ** 2)


def _error_products(validation: Validation, rows_at_once: int = 128) -> Floats:
    n_rows, n_members, _ = validation.probabilities.shape
    indicators = validation.indicators
    products = np.zeros((n_members, n_members))
    for first in range(0, n_rows, rows_at_once):
        rows = slice(first, first + rows_at_once)
        errors = validation.probabilities[rows] - indicators[rows, None, :]
        by_member = errors.transpose(1, 0, 2).reshape(n_members, -1)
        products += by_member @ by_member.T
    return products


def ensemble_selection(validation: Validation, steps: int, start: int, bags: int) -> Blend:
    """Begin with the `start` best members. With `bags`, average runs on halves of the library."""
    _, n_members, n_classes = validation.probabilities.shape
    products = _error_products(validation)
    random = np.random.default_rng(validation.seed)
    halves = [np.sort(random.permutation(n_members)[: (n_members + 1) // 2]) for _ in range(bags)]
    shares = np.zeros(n_members)
    for members in halves or [np.arange(n_members)]:
        counts = _greedy_counts(products[np.ix_(members, members)], steps, start)
        shares[members] += counts / counts.sum()
    return Blend.of_members(shares / shares.sum(), n_classes)
