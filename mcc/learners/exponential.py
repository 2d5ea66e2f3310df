"""The exponential, in forms that vectorise and fuse; NumPy's need a pass per step."""

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import INLINED, kernel_with

f32 = np.float32


@kernel_with(**INLINED, fastmath={"contract"})
def _split_exp(x: np.float32) -> tuple[np.float32, np.float32]:
    """Return a power of two and a small rest, with exp(x) = power (1 + rest), for |x| < 80."""
    doublings = np.floor(x * f32(1.44269504) + f32(0.5))
    r = x - doublings * f32(0.693359375) + doublings * f32(2.12194440e-4)
    series = f32(1 / 120) + r * (f32(1 / 720) + r * f32(1 / 5040))
    series = f32(1 / 2) + r * (f32(1 / 6) + r * (f32(1 / 24) + r * series))
    power = np.int32((np.int32(doublings) + np.int32(127)) << np.int32(23)).view(np.float32)
    return power, r + r * r * series


@kernel_with(fastmath={"contract"})
def decay_less_one(values: Floats, rate: float, out: Floats) -> None:
    """Set `out`, a separate array, to exp(-rate x) - 1 for flat float32 values from 0 up."""
    for place in range(len(values)):
        power, rest = _split_exp(max(values[place] * f32(-rate), f32(-20)))
        out[place] = power * rest + (power - f32(1))


@kernel_with(fastmath={"contract"})
def rough_sigmoids(scores: Floats, bounds: Ints, sigmoids: Floats, probability: Floats) -> None:
    """Write 1 / (1 + exp(slope x + offset)) for each stretch of flat float32 scores."""
    for number in range(len(sigmoids)):
        slope, offset = f32(sigmoids[number, 0]), f32(sigmoids[number, 1])
        for place in range(np.uint64(bounds[number]), np.uint64(bounds[number + 1])):
            power, rest = _split_exp(min(max(scores[place] * slope + offset, f32(-60)), f32(60)))
            probability[place] = f32(1) / (power * rest + (power + f32(1)))


@kernel_with(**INLINED, fastmath={"contract"})
def decay_of(x: float) -> float:
    """Return exp(-|x|) to 13 digits, in a form that vectorises; libm's does not."""
    x = max(-abs(x), -700.0)
    halvings = np.floor(x * 1.4426950408889634 + 0.5)
    rest = x - halvings * 0.6931471805599453
    series = 1.0
    for term in range(11, 0, -1):
        series = 1.0 + series * rest * (1.0 / term)
    return series * np.int64((np.int64(halvings) + 1023) << 52).view(np.float64)
