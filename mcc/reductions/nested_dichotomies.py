"""Ensembles of nested dichotomies (Frank & Kramer 2004), on the public interface alone.

A tree splits the classes in two, recursively, and each of its K - 1 inner nodes is a column of the
code. A class's probability is the product of the branch probabilities on its path.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from mcc import Reduction


def _decode(trees: list[np.ndarray], scores: Any, X: np.ndarray) -> np.ndarray:
    p = scores.probability.astype(np.float64)
    left, right = (np.hsplit(np.log(np.maximum(q, 1e-300)), len(trees)) for q in (p, 1 - p))
    paths = zip(trees, left, right, strict=True)
    return np.mean([np.exp(a @ (t > 0).T + b @ (t < 0).T) for t, a, b in paths], axis=0)


class NestedDichotomies(Reduction):
    """The mean of random trees that split the classes in two, recursively."""

    citation = "Frank & Kramer 2004"

    n_trees: int = Field(20, ge=1, le=10_000)
    split: Literal["random", "balanced", "nearest"] = "random"
    """`balanced` halves the classes (Dong et al. 2005). `nearest` draws two, and each other class
    joins the one with the nearer centroid (after Leathart et al. 2016)."""

    def _goes_left(self, centroids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Divide some classes, given their centroids, so that neither side is empty."""
        if self.split == "balanced":
            return rng.permutation(len(centroids)) % 2 == 0
        if self.split == "nearest":
            pair = rng.choice(len(centroids), 2, replace=False)
            left = np.linalg.norm(centroids[:, None] - centroids[pair], axis=2).argmin(axis=1) == 0
            left[pair] = True, False
            return left
        left = np.zeros(len(centroids), bool)
        while left.all() or not left.any():
            left = rng.random(len(centroids)) < 0.5
        return left

    def _tree(self, centroids: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
        waiting = [np.arange(len(centroids))]
        while waiting:
            classes = waiting.pop()
            left = self._goes_left(centroids[classes], rng)
            column = np.zeros(len(centroids), np.int8)
            # The lowest class is always +1, so a node that trees share is one column, fitted once.
            column[classes] = np.where(left == left[0], 1, -1)
            yield column
            waiting += [side for side in (classes[left], classes[~left]) if len(side) > 1]

    def code(self, training: Any) -> np.ndarray:
        """Return the trees side by side, K - 1 columns each."""
        # With the labels in the seed, each split of the data draws other trees.
        rng = np.random.default_rng([training.random_state, *training.y])
        spread = training.X.std(axis=0)
        X = training.X / np.where(spread > 0, spread, 1)
        centroids = np.array([X[training.y == c].mean(axis=0) for c in range(training.n_classes)])
        return np.array([c for _ in range(self.n_trees) for c in self._tree(centroids, rng)]).T

    def fit(self, training: Any) -> Any:
        return partial(_decode, np.hsplit(training.code.astype(np.int8), self.n_trees))
