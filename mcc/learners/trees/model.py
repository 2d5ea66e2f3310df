"""Prediction with one tree, or with the mean of many."""

from dataclasses import dataclass, replace

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.jit import kernel
from mcc.learners.base import Model, Query


@kernel
def _add_frequencies(trees: tuple, values: Floats, weight: float, sums: Floats) -> None:
    roots, columns, thresholds, links, mixtures = trees
    n_classes = mixtures.shape[1]
    for root in roots:
        for row in range(len(values)):
            link = root
            while link >= 0:
                link = links[2 * link + (values[row, columns[link]] >= thresholds[link])]
            if ~link < n_classes:
                sums[row, ~link] += weight
            else:
                for label in range(n_classes):
                    sums[row, label] += weight * mixtures[~link - n_classes, label]


@dataclass(eq=False)
class Trees(Model):
    """The mean of the class frequencies at the leaves. `store` describes the arrays."""

    roots: Ints
    columns: Ints
    thresholds: Floats
    links: Ints
    mixtures: Floats

    def probabilities(self, query: Query) -> Floats:
        sums = np.zeros((len(query.features), self.mixtures.shape[1]))
        self.add_frequencies(query, 1.0, sums)
        if len(self.roots) > 1:
            sums /= len(self.roots)
        return sums

    def add_frequencies(self, query: Query, weight: float, sums: Floats) -> None:
        """Add `weight` times every tree's frequencies to the (rows, n_classes) `sums`."""
        trees = self.roots, self.columns, self.thresholds, self.links, self.mixtures
        _add_frequencies(trees, query.features.values, weight, sums)

    def with_certain_leaves(self) -> "Trees":
        """Return trees that give all the probability to each leaf's first most frequent class."""
        classes = np.r_[np.arange(self.mixtures.shape[1]), self.mixtures.argmax(axis=1)]
        roots, links = self.roots.copy(), self.links.copy()
        for each in (roots, links):
            each[each < 0] = ~classes[~each[each < 0]]
        return Trees(roots, self.columns, self.thresholds, links, self.mixtures[:0].copy())

    def prefix(self, n_estimators: int) -> "Trees":
        """Return the model that a fit with only this many trees gives."""
        return replace(self, roots=self.roots[:n_estimators])
