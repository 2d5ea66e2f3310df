"""Random tables, and trees written in plain recursive Python, for the learners' tests."""

import numpy as np
from scipy.special import xlogy
from scipy.stats import norm

from mcc.data.features import UNSEEN, Features
from mcc.learners.base import Query

TOLERANCE = 1e-6


def random_problem(seed, n_rows=90, n_classes=3, n_values=(0, 0, 3, 0, 2, 7)):
    """Return features with ties, noisy labels, and a query with unseen nominal values."""
    rng = np.random.default_rng(seed)
    n_values = np.array(n_values)
    numbers = rng.normal(size=(n_rows + 70, len(n_values)))
    numbers[:, 0] = numbers[:, 0].round()
    values = np.where(n_values, rng.integers(np.maximum(n_values, 1), size=numbers.shape), numbers)
    signal = np.sin(values) @ rng.normal(size=(len(n_values), n_classes))
    labels = (signal + 0.7 * rng.normal(size=signal.shape)).argmax(axis=1)
    values[-8:, n_values > 0] = UNSEEN
    features = Features(values, n_values)
    return features.take(slice(n_rows)), labels[:n_rows], Query(features.take(slice(n_rows, None)))


def bits(counts):
    """The entropy of a group, times its weight."""
    return -xlogy(counts, counts / max(np.sum(counts), 1e-300)).sum() / np.log(2)


def gini(counts):
    return counts.sum() - (counts**2).sum() / max(counts.sum(), 1)


class PlainTree:
    """A tree is None for a leaf, or (test, children); a test maps rows of values to branches."""

    def __init__(self, features, labels, n_classes, weights):
        self.X, self.n_values = features.values, features.n_values
        self.by_class = np.eye(n_classes)[labels] * weights[:, None]
        self.rows = np.flatnonzero(weights)

    def counts(self, rows):
        return self.by_class[rows].sum(axis=0)

    def parts(self, test, rows):
        branch_of, n_branches = test
        branches = branch_of(self.X[rows])
        return [rows[branches == branch] for branch in range(n_branches)]

    def table(self, test, rows):
        return np.array([self.counts(part) for part in self.parts(test, rows)])

    def cut(self, column, threshold):
        return (lambda X: X[:, column] >= threshold), 2

    def by_value(self, column):
        return (lambda X: X[:, column]), self.n_values[column]

    def one_value(self, column, code):
        return (lambda X: np.where(X[:, column] == UNSEEN, UNSEEN, X[:, column] != code)), 2

    def predict(self, tree, query):
        return np.array([self._walk(tree, self.rows, row) for row in query.features.values])

    def _walk(self, tree, rows, row):
        branch = int(tree[0][0](row[None])[0]) if tree else UNSEEN
        if branch != UNSEEN and len(part := self.parts(tree[0], rows)[branch]):
            return self._walk(tree[1][branch], part, row)
        return self.counts(rows) / self.counts(rows).sum()


class PlainC45(PlainTree):
    def __init__(self, *arguments, min_leaf=2, binary_splits=False):
        super().__init__(*arguments)
        self.min_leaf, self.binary_splits = min_leaf, binary_splits

    def _rate(self, test, rows, penalty=0.0):
        table = self.table(test, rows)
        gain = bits(table.sum(axis=0)) - sum(map(bits, table)) - penalty
        return gain / table.sum(), gain / bits(table.sum(axis=1)), test

    def _offer(self, column, rows):
        n, values = self.counts(rows).sum(), np.unique(self.X[rows, column])

        def n_large(test, least):
            return (self.table(test, rows).sum(axis=1) >= least - TOLERANCE).sum()

        if self.n_values[column]:
            tests = [self.one_value(column, code) for code in values]
            tests = tests if self.binary_splits else [self.by_value(column)]
            offers = [self._rate(each, rows) for each in tests if n_large(each, self.min_leaf) > 1]
            return max(offers, key=lambda offer: round(offer[1], 9), default=None)
        least = np.clip(0.1 * n / self.by_class.shape[1], self.min_leaf, 25)
        middles = ((values[1:] + values[:-1]) / 2)[np.diff(values) > 1e-5]
        middles = [each for each in middles if n_large(self.cut(column, each), least) > 1]
        if not middles:
            return None
        best = max(middles, key=lambda each: round(self._rate(self.cut(column, each), rows)[0], 9))
        known = self.X[self.rows, column]
        threshold = known[known < best + TOLERANCE].max() + TOLERANCE
        offer = self._rate(self.cut(column, threshold), rows, np.log2(len(middles)))
        return offer if offer[0] > TOLERANCE else None

    def errors(self, rows):
        return self.counts(rows).sum() - self.counts(rows).max()

    def total(self, tree, rows, measure):
        if tree is None:
            return measure(rows)
        parts = zip(tree[1], self.parts(tree[0], rows), strict=True)
        return sum(self.total(child, part, measure) for child, part in parts)

    def grow(self, rows):
        if self.errors(rows) < TOLERANCE or self.counts(rows).sum() < 2 * self.min_leaf:
            return None
        offers = list(filter(None, (self._offer(each, rows) for each in range(self.X.shape[1]))))
        if not offers:
            return None
        average = np.mean([offer[0] for offer in offers])
        offers = [offer for offer in offers if offer[0] >= average - 0.001]
        _, ratio, test = max(offers, key=lambda offer: round(offer[1], 9))
        if ratio < TOLERANCE:
            return None
        tree = test, [self.grow(part) for part in self.parts(test, rows)]
        return tree if self.total(tree, rows, self.errors) < self.errors(rows) - TOLERANCE else None

    def upper_limit(self, rows, confidence):
        n, errors, z = self.counts(rows).sum(), self.errors(rows), norm.isf(confidence)
        if n == 0:
            return 0.0
        f = (max(errors, 1) + 0.5) / n
        limit = n
        if f < 1:
            spread = np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))
            limit = n * (f + z**2 / (2 * n) + z * spread) / (1 + z**2 / n)
        return max(np.interp(errors, [0, 1], [n * (1 - confidence ** (1 / n)), limit]), errors)

    def prune(self, tree, rows, confidence, raising):
        if tree is None:
            return None

        def estimate(each):
            return self.total(each, rows, lambda part: self.upper_limit(part, confidence))

        parts = self.parts(tree[0], rows)
        pairs = zip(tree[1], parts, strict=True)
        tree = tree[0], [self.prune(child, part, confidence, raising) for child, part in pairs]
        sizes = [self.counts(part).sum() for part in parts]
        largest = tree[1][len(sizes) - 1 - np.argmax(sizes[::-1])]
        as_branch = estimate(largest) if raising else np.inf
        if estimate(None) < min(estimate(tree), as_branch) + 0.1 + TOLERANCE:
            return None
        if as_branch < estimate(tree) + 0.1 + TOLERANCE:
            return self.prune(largest, rows, confidence, raising)
        return tree
