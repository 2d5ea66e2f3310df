"""Binary models' scores as the coordinates in which the KDE methods estimate densities."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.data.scaling import Standardiser

_FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class ScoreSpace:
    """The training rows on some standardised score columns, or on their principal components."""

    columns: Ints
    standardise: Standardiser
    axes: Floats | None
    points: Floats

    @classmethod
    def fit(cls, raw: Floats, columns: Ints, variance: float | None) -> "ScoreSpace":
        """Keep the fewest components that hold this share of the `variance`; None skips PCA."""
        own = raw[:, columns].astype(np.float64, copy=False)
        varies = np.ptp(own, axis=0) > 1e-12 * np.abs(own).max(axis=0)
        space = cls(columns[varies], Standardiser.fit(own[:, varies]), None, np.empty(0))
        if variance and varies.any():
            _, singular, axes = np.linalg.svd(space.place(raw), full_matrices=False)
            explained = np.cumsum(singular**2)
            n_axes = np.count_nonzero(explained < (variance - 1e-12) * explained[-1]) + 1
            space = replace(space, axes=axes[:n_axes].T)
        return replace(space, points=space.place(raw))

    @cached_property
    def half_norms(self) -> Floats:
        return np.einsum("ij,ij->i", self.points, self.points) / 2

    def place(self, raw: Floats) -> Floats:
        with np.errstate(over="ignore"):
            points = self.standardise(raw[:, self.columns]).clip(-_FARTHEST, _FARTHEST)
        points /= np.sqrt(max(len(self.columns), 1))
        return points if self.axes is None else points @ self.axes
