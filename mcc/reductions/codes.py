"""Code matrices: a row for each class, a column for each binary model; 0 leaves a class out."""

import itertools
import math
from functools import lru_cache

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError
from mcc.learners.code import Code

MOST_EXHAUSTIVE_CLASSES = 11
RANDOM_TRIES = 10_000
"""Up to 100 classes. Beyond, a try costs K^2 and all come out much alike, so there are fewer."""


@lru_cache(maxsize=4)
def all_pairs(n_classes: int) -> Code:
    if n_classes == 2:
        return Code.of(np.array([[1], [-1]]))
    pairs = np.column_stack(np.triu_indices(n_classes, 1))
    signs, others = np.tile(np.array([1, -1], np.int8), len(pairs)), np.zeros(len(pairs), np.int8)
    return Code(n_classes, 2 * np.arange(len(pairs) + 1), pairs.ravel(), signs, others)


@lru_cache(maxsize=4)
def pairs_and_rests(n_classes: int, orientations: int, with_rests: bool) -> Code:
    """Return all pairs 0, 1 or 2 times, the second reversed; then each pair against the rest."""
    pairs = all_pairs(n_classes)
    if not with_rests and orientations < 2:
        return pairs.take(np.arange(len(pairs) * orientations))
    if n_classes == 2:
        return Code.of(np.array([[1, -1], [-1, 1]]))
    signs = np.concatenate(
        [pairs.signs, -pairs.signs][:orientations] + [abs(pairs.signs)] * with_rests
    )
    others = np.concatenate([pairs.others] * orientations + [pairs.others - 1] * with_rests)
    classes = np.tile(pairs.classes, orientations + with_rests)
    return Code(n_classes, 2 * np.arange(len(others) + 1), classes, signs, others)


def one_against_all(n_classes: int) -> Ints:
    return (2 * np.eye(n_classes, dtype=np.int8) - 1)[:, : 1 if n_classes == 2 else None]


def _every_column(n_classes: int, entries: tuple[int, ...]) -> Ints:
    columns = [
        column
        for column in itertools.product(entries, repeat=n_classes)
        if -1 in column and 1 in column[: column.index(-1)]
    ]
    return np.array(columns, dtype=np.int8).T


def exhaustive(n_classes: int) -> Ints:
    if n_classes > MOST_EXHAUSTIVE_CLASSES:
        raise InputError(
            f"ecoc-exhaustive is refused above {MOST_EXHAUSTIVE_CLASSES} classes: {n_classes} "
            f"would need 2^{n_classes - 1} - 1 models. Use ecoc-dense instead."
        )
    return _every_column(n_classes, (1, -1))


def minimal(n_classes: int) -> Ints:
    """Row c is c in binary, with 0 written -1."""
    powers = np.arange((n_classes - 1).bit_length())[::-1]
    return (2 * (np.arange(n_classes)[:, None] >> powers & 1) - 1).astype(np.int8)


def _valid_columns(n_classes: int, count: int, sparse: bool, rng: np.random.Generator) -> Ints:
    """Draw columns with both signs, each turned so that its first sign is +1."""
    entries = np.array([1, -1, 0, 0] if sparse else [1, -1], dtype=np.int8)
    columns = entries[rng.integers(len(entries), size=(count, n_classes), dtype=np.int8)]
    columns = columns[(columns.max(axis=1) > 0) & (columns.min(axis=1) < 0)]
    return columns * columns[np.arange(len(columns)), (columns != 0).argmax(axis=1), None]


def _random_matrices(
    n_classes: int, length: int, sparse: bool, count: int, rng: np.random.Generator
) -> Ints:
    """Return up to `count` (L, K) matrices: the first L distinct columns of separate streams."""
    stream = 2 * length if n_classes > 8 else 8 * length
    columns = _valid_columns(n_classes, count * stream, sparse, rng)
    columns = columns[: len(columns) // stream * stream].reshape(-1, stream, n_classes)
    names = columns @ rng.integers(2**62, size=n_classes)
    order = np.argsort(names, axis=1, kind="stable")
    is_new = np.ones(names.shape, dtype=bool)
    sorted_names = np.take_along_axis(names, order, axis=1)
    np.put_along_axis(is_new, order[:, 1:], sorted_names[:, 1:] != sorted_names[:, :-1], axis=1)
    rank = is_new.cumsum(axis=1)
    kept = is_new & (rank <= length) & (rank[:, -1:] >= length)
    return columns[kept].reshape(-1, length, n_classes)


@lru_cache(maxsize=64)
def random_code(n_classes: int, sparse: bool, seed: int) -> Ints:
    """Return the random code, of 10,000, whose nearest rows lie farthest apart."""
    length = math.ceil((15 if sparse else 10) * math.log2(n_classes))
    n_valid = (3**n_classes + 1) // 2 - 2**n_classes if sparse else 2 ** (n_classes - 1) - 1
    if length >= n_valid:
        return _every_column(n_classes, (1, 0, -1) if sparse else (1, -1))
    rng = np.random.default_rng([seed, n_classes])
    first, second = np.triu_indices(n_classes, 1)
    best, best_overlap, tried = None, np.inf, 0
    while tried < RANDOM_TRIES * min(100 / n_classes, 1) ** 2 or best is None:
        batch = max(1, min(500, 2**21 // n_classes**2))
        matrices = _random_matrices(n_classes, length, sparse, batch, rng).astype(np.float32)
        tried += len(matrices)
        # The distance of two rows is (L - overlap) / 2.
        overlap = (matrices.mT @ matrices)[:, first, second]
        all_opposed = ((abs(matrices.mT) @ abs(matrices))[:, first, second] > overlap).all(axis=1)
        worst = np.where(all_opposed, overlap.max(axis=1), np.inf)
        if worst.min(initial=np.inf) < best_overlap:
            best, best_overlap = matrices[worst.argmin()].T.astype(np.int8), worst.min()
    return best


def flaw_of(code: Ints) -> str | None:
    """Say why a matrix cannot serve as a code, if it cannot."""
    seen: dict[bytes, int] = {}
    for number, column in enumerate(code.T, start=1):
        if column.max() < 1 or column.min() > -1:
            return f"column {number} needs both a 1 and a -1"
        twin = seen.setdefault((column * column[column != 0][0]).tobytes(), number)
        if twin != number:
            return f"columns {twin} and {number} are the same split: remove one"
    opposed = (code > 0).astype(float) @ (code < 0).T
    for a, b in np.argwhere(np.triu(opposed + opposed.T == 0, 1))[:1]:
        return f"rows {a + 1} and {b + 1} need opposite signs in some column"
    return None
