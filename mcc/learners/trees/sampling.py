"""Random numbers and bootstrap samples that depend only on a seed and a member's number.

The generator is SplitMix64 (Steele, Lea & Flood 2014). Its state is an array of one uint64.
"""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel, kernel_with

_STEP = np.uint64(0x9E3779B97F4A7C15)


def as_seed(seed: int) -> int:
    """Fold any integer into the int64 that the kernels take."""
    return int(seed) % 2**63


@kernel_with(**INLINED)
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel_with(**INLINED)
def start_stream(state: Ints, seed: int, member: int) -> None:
    state[0] = _mix(_mix(np.uint64(seed) + _STEP) + np.uint64(member) * _STEP)


@kernel_with(**INLINED)
def _next_bits(state: Ints) -> np.uint64:
    state[0] += _STEP
    return _mix(state[0])


@kernel_with(**INLINED)
def random_below(state: Ints, bound: int) -> np.uint64:
    return ((_next_bits(state) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)


@kernel_with(**ALLOCATING)
def running_weights(rows: Ints, weights: Floats) -> Floats:
    """Return the cumulative weights of `rows`, or nothing if all are equal."""
    running = np.empty(len(rows))
    total, equal = 0.0, True
    for index in range(len(rows)):
        total += weights[rows[index]]
        running[index] = total
        equal &= weights[rows[index]] == weights[rows[0]]
    return running[: 0 if equal else len(rows)]


@kernel_with(**INNER)
def _weighted_index(state: Ints, running: Floats) -> int:
    target = (_next_bits(state) >> np.uint64(11)) * 2.0**-53 * running[-1]
    low, high = 0, len(running) - 1
    while low < high:
        middle = (low + high) // 2
        if running[middle] > target:
            high = middle
        else:
            low = middle + 1
    return low


@kernel_with(**INNER)
def draw_bootstrap(state: Ints, rows: Ints, running: Floats, times: Ints) -> None:
    """Draw len(rows) of `rows` in proportion to weight; `times[row]` counts a row's draws."""
    for row in rows:
        times[row] = 0
    if len(running):
        for _ in range(len(rows)):
            times[rows[_weighted_index(state, running)]] += 1
    else:
        for _ in range(len(rows)):
            times[rows[random_below(state, len(rows))]] += 1


@kernel
def bootstrap(rows: Ints, weights: Floats, seed: int, member: int) -> Ints:
    """Return how often one member of an ensemble draws each row."""
    state, times = np.zeros(1, np.uint64), np.zeros(len(weights), np.int64)
    start_stream(state, seed, member)
    draw_bootstrap(state, rows, running_weights(rows, weights), times)
    return times
