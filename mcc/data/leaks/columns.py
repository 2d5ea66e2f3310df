"""Columns that no model should see: identifiers, and those that give the class away."""

import re

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.kinds import Kind

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|idx|index|key|uuid|no|nr|row|counter)\W*)|.*[a-z]I[Dd]|#")
SUBJECT_NAME = re.compile(
    r"(?i)(patient|subject|participant|speaker|donor|person)[ _.-]?(id|no|nr)?"
)
_ID_WORD = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|^id[A-Z]")
_ENOUGH_ROWS, _SCREENED_ROWS = 10, 5000
_SERIAL_DIGITS = 7
_EXCEPTIONS = 0.02
"""The share of the rows outside the largest class that a leak may get wrong."""


def is_whole(values: Floats) -> bool:
    return not (values % 1 > 0).any()


def is_identifier(name: str, cells: Floats, kind: Kind) -> bool:
    """Say whether a column does no more than tell the rows apart."""
    if kind in ("name", "identifier", "date", "text"):
        return kind in ("name", "identifier")
    known = cells[~np.isnan(cells)]
    if len(known) < 2 or not (is_whole(known[:_SCREENED_ROWS]) and is_whole(known)):
        return False
    values = np.unique(known)
    if len(values) < 0.95 * len(known):
        return False
    if ID_NAME.fullmatch(name) or SUBJECT_NAME.fullmatch(name) or _ID_WORD.search(name):
        return True
    if len(known) < _ENOUGH_ROWS:
        return False
    counts_rows = values[-1] - values[0] < 1.1 * len(known) or (np.diff(known) > 0).all()
    digits = np.log10(np.maximum(values[[0, -1]], 1)).astype(int) + 1
    is_serial = digits[0] == digits[1] >= _SERIAL_DIGITS or digits[1] > 2 * _SERIAL_DIGITS
    return kind == "category" or (len(values) == len(known) and bool(counts_rows or is_serial))


def gives_class_away(cells: Floats, labels: Ints, kind: Kind) -> bool:
    """Say whether each class has some of the values to itself, or for numbers a range of them."""
    step = len(cells) // _SCREENED_ROWS
    if (
        kind == "number"
        and step > 1
        and 10 * _EXCEPTIONS < _error(cells[::step], labels[::step], kind) < np.inf
    ):
        return False
    return kind != "text" and _error(cells, labels, kind) <= _EXCEPTIONS


def _error(cells: Floats, labels: Ints, kind: Kind) -> float:
    """Return the rows that the column gets wrong, as a share of those outside the largest class."""
    is_known = ~np.isnan(cells)
    ranks, labels = np.unique(cells[is_known], return_inverse=True)[1], labels[is_known]
    class_rows = np.bincount(labels, minlength=1)
    n_classes = int(np.count_nonzero(class_rows))
    if n_classes < 2 or len(labels) < max(_ENOUGH_ROWS, 3 * n_classes):
        return np.inf
    pairs, counts = np.unique(ranks * len(class_rows) + labels, return_counts=True)
    order = np.lexsort((-counts, pairs // len(class_rows)))
    commonest = order[np.diff(pairs[order] // len(class_rows), prepend=-1) > 0]
    n_wrong = len(labels) - counts[commonest].sum()
    if kind in ("number", "date"):
        n_changes = int(np.count_nonzero(np.diff(pairs[commonest] % len(class_rows))))
        n_wrong += max(0, n_changes - n_classes + 1) / 2
    elif len(commonest) > len(labels) / 2:
        return np.inf
    elif n_wrong:  # A value's only row tells nothing.
        n_wrong += np.count_nonzero(np.bincount(ranks) == 1)
    return float(n_wrong / (len(labels) - class_rows.max()))


def agreement(first: Ints, second: Ints, labels: Ints) -> float:
    """Return how often two arrays of labels agree beyond chance, from 0 to 1 (Cohen's kappa)."""
    chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
    return float(((first == second).mean() - chance) / max(1 - chance, 1e-9)) if len(first) else 0
