"""Artificial data sets, drawn from their published definitions.

They use `RandomState`, whose stream NumPy promises never to change.
"""

import itertools

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.special import chdtri

from mcc.data.bins import equal_frequency_bins

Generated = tuple[pd.DataFrame, np.ndarray]

# So many rows that samples of 450 hardly overlap, and count as fresh draws.
_POOL_ROWS = 45_000
_LIT_SEGMENTS = (
    *("1110111", "0010010", "1011101", "1011011", "0111010"),
    *("1101011", "1101111", "1010010", "1111111", "1111011"),
)


def _numbered(values: np.ndarray) -> pd.DataFrame:
    names = [f"x{number}" for number in range(1, values.shape[1] + 1)]
    return pd.DataFrame(values.round(4).astype(float), columns=names)


def waveform() -> Generated:
    """Noisy blends of two out of three triangular waves (Breiman et al. 1984)."""
    rng = RandomState(1)
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[11], [15], [7]])), 0)
    labels = rng.randint(3, size=5000)
    first, second = np.array([[1, 2], [0, 2], [0, 1]])[labels].T
    blend = rng.uniform(size=(len(labels), 1))
    signal = blend * waves[first] + (1 - blend) * waves[second]
    return _numbered(signal + rng.normal(size=signal.shape)), labels


def balance_scale() -> Generated:
    """Which way a scale tips, for all weights and distances from 1 to 5 (Siegler 1976)."""
    values = np.array(list(itertools.product(range(1, 6), repeat=4)))
    torque = values[:, 2] * values[:, 3] - values[:, 0] * values[:, 1]
    names = ["left-weight", "left-distance", "right-weight", "right-distance"]
    labels = np.array(["L", "B", "R"])[np.sign(torque) + 1]
    return pd.DataFrame(values.astype(float), columns=names), labels


def synthetic_control() -> Generated:
    """Six patterns of control chart, 100 of each (Alcock and Manolopoulos 1999)."""
    rng = RandomState(2)
    time = np.arange(1, 61)

    def each(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, size=(100, 1))

    patterns = {
        "normal": np.zeros((100, 60)),
        "cyclic": each(10, 15) * np.sin(2 * np.pi * time / each(10, 15)),
        "increasing": each(0.2, 0.5) * time,
        "decreasing": -each(0.2, 0.5) * time,
        "upward-shift": each(7.5, 20) * (time >= each(20, 40)),
        "downward-shift": -each(7.5, 20) * (time >= each(20, 40)),
    }
    charts = 30 + 2 * rng.uniform(-3, 3, size=(600, 60)) + np.vstack(list(patterns.values()))
    return _numbered(charts), np.repeat(list(patterns), 100)


def led() -> Generated:
    """A digit's 7 segments, each wrong 1 time in 10, and 17 idle lights (Breiman et al. 1984)."""
    rng = RandomState(3)
    labels = rng.randint(10, size=1000)
    segments = np.array([[light == "1" for light in digit] for digit in _LIT_SEGMENTS])[labels]
    faults = rng.uniform(size=segments.shape) < 0.1
    lights = np.hstack([segments ^ faults, rng.uniform(size=(len(labels), 17)) < 0.5])
    columns = {
        f"light{number}": pd.Categorical.from_codes(light.astype(int), ["off", "on"])
        for number, light in enumerate(lights.T, start=1)
    }
    return pd.DataFrame(columns), labels


def cylinder_bell_funnel() -> Generated:
    """A plateau, a rising ramp or a falling one, somewhere in 128 noisy steps (Saito 1994)."""
    rng = RandomState(8)
    time, labels = np.arange(1, 129), np.arange(900) % 3
    start = rng.randint(16, 33, size=(900, 1))
    length = rng.randint(32, 97, size=(900, 1))
    rise = (time - start) / length
    shapes = np.choose(labels[:, None], [np.ones_like(rise), rise, 1 - rise])
    heights = (6 + rng.normal(size=(900, 1))) * ((rise >= 0) & (rise <= 1))
    names = np.array(["cylinder", "bell", "funnel"])
    return _numbered(heights * shapes + rng.normal(size=shapes.shape)), names[labels]


def nested_spheres() -> Generated:
    """A Gaussian in ten dimensions, cut into three equally likely shells (Zhu et al. 2009)."""
    points = RandomState(9).normal(size=(3000, 10))
    return _numbered(points), np.digitize((points**2).sum(axis=1), chdtri(10, [2 / 3, 1 / 3])) + 1


def friedman() -> Generated:
    """A noisy function of five inputs out of ten (Friedman 1991), cut into fifths."""
    rng = RandomState(10)
    x = rng.uniform(size=(10, 3000))
    response = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return _numbered(x.T), equal_frequency_bins(response + rng.normal(size=3000), 5) + 1


def xor() -> Generated:
    """A cube whose opposite octants share a class (Leisch and Dimitriadou's `mlbench.xor`)."""
    points = RandomState(11).uniform(-1, 1, size=(3000, 3))
    agrees = (points[:, 1:] > 0) == (points[:, :1] > 0)
    return _numbered(points), agrees @ [1, 2] + 1


def hypercube() -> Generated:
    """Eight classes, each two Gaussians on a cube's corners, with idle columns (Guyon 2003)."""
    from sklearn.datasets import make_classification

    points, labels = make_classification(3000, 20, n_informative=8, n_classes=8, random_state=12)
    return _numbered(points), labels + 1


def _gaussians(centres: list[tuple[int, int]], deviation: float, seed: int) -> Generated:
    labels = np.arange(_POOL_ROWS) % len(centres)
    points = RandomState(seed).normal(np.array(centres)[labels], deviation)
    return _numbered(points), labels + 1


def linear() -> Generated:
    """Three unit Gaussians in a line, 1, 2 and 3 apart (Reid 2010, Section 4.3.2)."""
    return _gaussians([(0, 0), (0, 1), (0, 3)], 1.0, seed=4)


def sinusoidal() -> Generated:
    """A disc cut by a sine wave, and a Gaussian on its rim (Reid 2010, Section 4.3.2).

    The thesis gives no class sizes; here each class has about a third of the rows.
    """
    rng = RandomState(5)
    third = _POOL_ROWS // 3
    radius, angle = np.sqrt(rng.uniform(size=2 * third)), rng.uniform(0, 2 * np.pi, 2 * third)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    labels = np.where(y > 0.35 * np.sin(6.4 * np.pi * x), 1, 2)
    cloud = rng.normal((0, 1), np.sqrt(0.1), size=(third, 2))
    return _numbered(np.vstack([np.column_stack([x, y]), cloud])), np.append(labels, [3] * third)


# The thesis gives no variances for these two. With the deviations below, C4.5 on 300 rows
# scores about what it reports (99.2% and 84.5%), and so does a pruned scikit-learn tree.
_QUADRANTS = [(1, 1), (-1, 1), (-1, -1), (1, -1)]


def noiseless() -> Generated:
    """A narrow Gaussian in each quadrant (Reid 2010, Section 5.5.3.1)."""
    return _gaussians(_QUADRANTS, 0.32, seed=6)


def noisy() -> Generated:
    """A wide Gaussian in each quadrant (Reid 2010, Section 5.5.3.2)."""
    return _gaussians(_QUADRANTS, 0.685, seed=7)
