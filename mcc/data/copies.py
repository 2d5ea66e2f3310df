"""Identical rows: whether they are copies of each other, or equal by chance.

A copy on the other side of a split gives its label away. But in a coarse table, such as seven LED
segments, new rows equal old ones too, and keeping equal rows together would understate a model.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from mcc.common.arrays import Floats, Ints

Hashes = NDArray[np.uint64]

_MOST_CUTS = 32
_EXCESS, _LEVEL = 2, 0.01
"""Copies are so many times what chance gives, and so unlikely under it."""
_CROWDED = 5
"""Rows for each distinct one, from which a table may have no rarer rows left to judge by."""
_COMMON_SHARE, _COMMON_ROWS = 0.1, 20
"""A row that stands this often, such as one of only zeros, will come again among new rows."""


def row_hashes(values: Floats, columns: slice = slice(None)) -> Hashes:
    """Hash each row. The hashes of some columns and of all the others add up to the whole."""
    factors = np.random.default_rng(0).integers(2**63, size=(values.shape[1],), dtype=np.uint64)
    hashes, step = np.empty(len(values), np.uint64), max(1, 2**16 // max(1, values.shape[1]))
    for start in range(0, len(values), step):
        # Zero and NaN each have several bit patterns.
        block = values[start : start + step, columns] + 0.0
        block[np.isnan(block)] = np.nan
        bits = block.view(np.uint64)
        hashes[start : start + step] = (bits ^ (bits >> 32)) @ (2 * factors[columns] + 1)
    return hashes


def real_copies(values: Floats, labels: Ints, even_by_chance: bool = False) -> Ints | None:
    """Number the rows so that copies share a number, or return None if there are no copies."""
    hashes = row_hashes(values)
    if np.diff(np.sort(hashes)).all():
        return None
    _, first, kinds, counts = np.unique(hashes, True, True, True)
    if even_by_chance:
        return first[kinds]
    is_common = counts > max(_COMMON_ROWS, _COMMON_SHARE * len(values))
    n_repeated = np.count_nonzero((counts > 1) & ~is_common)
    if not n_repeated or _is_crowded(values[first], kinds, labels):
        return None
    expected = _repeated_by_chance(values[first], counts)
    if n_repeated < _EXCESS * expected or special.pdtrc(n_repeated - 1, expected) > _LEVEL:
        return None
    return np.where(is_common[kinds], np.arange(len(values)), first[kinds])


def _is_crowded(distinct: Floats, kinds: Ints, labels: Ints) -> bool:
    """Say whether a few kinds of row fill the table, and nothing suggests that they were copied."""
    if len(kinds) < _CROWDED * len(distinct) and distinct.shape[1] > 1:
        return False
    n_labelled = len(np.unique(kinds * (labels.max() + 1) + labels))
    is_measured = (distinct % 1 > 0).any(axis=0) & np.diff(np.sort(distinct.T)).all(axis=1)
    return not is_measured.any() and (n_labelled > 1.25 * len(distinct) or distinct.shape[1] < 3)


def _repeated_by_chance(distinct: Floats, counts: Ints) -> float:
    """Return how many of the distinct rows would stand more than once, had none been copied.

    Cut the columns in two. The other rows that agree with a row on just one side tell how many
    should agree on both, as in a 2 x 2 table. Dependent sides give too few, so take the best cut.
    """
    whole, n_columns, most = row_hashes(distinct), distinct.shape[1], 0.0
    places = np.unique(np.linspace(0, n_columns - 1, _MOST_CUTS).astype(int))
    for cut in [*(slice(p, p + 1) for p in places), *(slice(p) for p in places[2:-1])]:
        part = row_hashes(distinct, cut)
        sides = (np.unique(side, return_inverse=True)[1] for side in (part, whole - part))
        left, right = (np.bincount(side, counts)[side] - counts for side in sides)
        rates = left * right / np.maximum(counts.sum() - counts - left - right, 1)
        # The chance that a Poisson count is 2 or more, given that it is 1 or more.
        most = max(most, float((1 - 1 / special.exprel(rates)).sum()))
    return most


def tied_groups(
    values: Floats, labels: Ints, groups: Ints | None, even_by_chance: bool = False
) -> Ints | None:
    """Return `groups`, joined so that no copies are in different ones."""
    copies = real_copies(values, labels, even_by_chance)
    if copies is None or groups is None:
        return groups if copies is None else copies
    numbers = np.unique(groups, return_inverse=True)[1]
    if (numbers == numbers[copies]).all():
        return groups
    size = numbers.max() + 1
    links = sparse.coo_array((np.ones(len(copies)), (numbers, numbers[copies])), (size, size))
    joined = connected_components(links, directed=False)[1].astype(np.int64)[numbers]
    # Rows that recur all over the table would chain most groups into one, and leave none to test.
    is_chained = np.bincount(joined).max() > max(len(joined) / 2, np.bincount(numbers).max())
    return groups if is_chained and not even_by_chance else joined
