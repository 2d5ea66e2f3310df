"""Ridge regression for many penalties from one eigendecomposition."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcc.common.arrays import Floats
from mcc.stacking.combiners.design import Design

THESIS_PENALTIES = (1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1, 0.1, 0.01, 0.0001)
"""Reid (2010), Section 3.3.2."""


def ridge_path(design: Design, target: Floats, penalties: Sequence[float]) -> Iterator[Floats]:
    """Yield the minimiser of |target - Z w|^2 + penalty |w|^2 for each penalty.

    `target` is centred. The penalty applies to standardised columns, as in Matlab's `ridge`.
    """
    values, vectors = design.spectrum
    shrinkage = 1 / (values[:, None] + np.asarray(penalties))
    if design.is_wide:
        duals = vectors @ (shrinkage * (target @ vectors)[:, None])
        yield from duals.T @ design.values * design.copies
    else:
        roots = np.sqrt(design.copies)
        projections = (target @ design.values * roots) @ vectors
        yield from (vectors @ (shrinkage * projections[:, None])).T * roots
