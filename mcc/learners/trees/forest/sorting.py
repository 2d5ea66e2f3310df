"""Sorting a node's rows on one column, by rank and with few unpredictable jumps.

An entry is a uint64 with a row in its high half. Its key has the row's rank there instead. Both
carry the same low half, so that whoever reads the keys need not look anything up by row.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel_with
from mcc.learners import lanes
from mcc.learners.trees.bits import bit_length

HALF, LOW = np.uint64(32), np.uint64(2**32 - 1)
FEW_BITS = 6
FEW = 2**FEW_BITS
"""Up to this many keys are each compared with all others."""
WIDEST_DIGIT = 11
_FIRST_NORMAL = 2**23
"""From here to past 2^30, integers are in the same order when their bits are read as float32."""


class Sorter(NamedTuple):
    """Scratch space."""

    keys: Ints
    spare: Ints
    tallies: Ints
    few: Floats
    """FEW distinct numbers, and then the place of each in their order."""
    few_bits: Ints
    """The same memory as `few`."""


@kernel_with(**ALLOCATING)
def new_sorter(n: int) -> Sorter:
    keys, spare = np.empty(n, np.uint64), np.empty(n, np.uint64)
    few = np.zeros(2 * FEW, np.float32)
    return Sorter(keys, spare, np.empty(2**WIDEST_DIGIT, np.uint32), few, few.view(np.uint32))


@kernel_with(**INLINED)
def _sort_few(sorter: Sorter, keys: Ints, result: Ints) -> None:
    few, one, nothing = sorter.few, lanes.splat(1), lanes.splat(0)
    for index in range(len(keys)):
        rank = np.int64(keys[index] >> HALF)
        sorter.few_bits[index] = _FIRST_NORMAL + (rank << FEW_BITS) + index
    for start in range(0, len(keys), lanes.WIDTH):
        own, places = lanes.load(few, start), nothing
        for index in range(len(keys)):
            places = places + lanes.where(lanes.splat(few[index]) < own, one, nothing)
        lanes.store(few, FEW + start, places)
    for index in range(len(keys)):
        result[np.uint32(few[FEW + index])] = keys[index]


@kernel_with(**INLINED)
def _sort_on_digit(tallies: Ints, keys: Ints, shift: np.uint64, result: Ints) -> None:
    mask, total = np.uint64(len(tallies) - 1), np.uint32(0)
    for digit in range(len(tallies)):
        tallies[digit] = 0
    for index in range(len(keys)):
        tallies[(keys[index] >> shift) & mask] += 1
    for digit in range(len(tallies)):
        tallies[digit], total = total, np.uint32(total + tallies[digit])
    for index in range(len(keys)):
        key = keys[index]
        place = tallies[(key >> shift) & mask]
        result[place], tallies[(key >> shift) & mask] = key, place + 1


@kernel_with(**INNER)
def sort_keys(sorter: Sorter, ranks: Ints, column: int, entries: Ints) -> bool:
    """Write the keys to `sorter.keys` by rising rank; or return False, if all have one rank."""
    keys, spare = sorter.spare[: len(entries)], sorter.keys[: len(entries)]
    first, differing = np.uint64(ranks[entries[0] >> HALF, column]), np.uint64(0)
    for index in range(len(entries)):
        rank = np.uint64(ranks[entries[index] >> HALF, np.uint64(column)])
        keys[index] = (rank << HALF) | (entries[index] & LOW)
        differing |= rank ^ first
    if not differing:
        return False
    if len(keys) <= FEW and len(ranks) <= 2 ** (30 - FEW_BITS):
        _sort_few(sorter, keys, spare)
        return True
    n_bits, widest = bit_length(differing), min(bit_length(np.uint64(len(keys))) + 1, WIDEST_DIGIT)
    n_digits = (n_bits + widest - 1) // widest
    width = (n_bits + n_digits - 1) // n_digits
    for digit in range(n_digits):
        _sort_on_digit(sorter.tallies[: 1 << width], keys, HALF + np.uint64(digit * width), spare)
        keys, spare = spare, keys
    for index in range(0 if n_digits % 2 else len(keys)):
        spare[index] = keys[index]
    return True
