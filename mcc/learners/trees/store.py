"""The one form of all fitted trees: tests of the kind `value < threshold`, and nothing else.

A nominal split becomes a small search tree over its codes, so prediction has a single loop, and
a split costs room only for the values that reached it.

A link that is 0 or more names a test. Otherwise `~link` names a leaf: below `n_classes` it is
certain of that class, and from there on it is a row of `mixtures`. A slot is an index into
`links`, which holds the links below and above each test's threshold.
"""

from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INLINED, INNER, kernel_with

ROOT = -1
"""The slot of a tree's root while it grows."""
TESTS, MIXTURES, LAST_ROOT = range(3)


class TreeArrays(NamedTuple):
    """The tests and leaves of one or more trees, while they are written."""

    columns: Ints
    thresholds: Floats
    links: Ints
    mixtures: Floats
    """(leaves of more than one class, n_classes) frequencies."""
    state: Ints
    """The numbers of TESTS and MIXTURES in use, and the link in the ROOT slot."""


@kernel_with(**ALLOCATING)
def new_store(n_tests: int, n_mixtures: int, n_classes: int) -> TreeArrays:
    return TreeArrays(
        np.empty(n_tests, np.uint32),
        np.empty(n_tests),
        np.empty(2 * n_tests, np.int32),
        np.empty((n_mixtures, n_classes)),
        np.zeros(3, np.int64),
    )


@kernel_with(**ALLOCATING)
def resized(store: TreeArrays, n_tests: int, n_mixtures: int) -> TreeArrays:
    """Copy a store into one with just this much room."""
    copy = new_store(n_tests, n_mixtures, store.mixtures.shape[1])
    for test in range(store.state[TESTS]):
        copy.columns[test] = store.columns[test]
        copy.thresholds[test] = store.thresholds[test]
    for slot in range(2 * store.state[TESTS]):
        copy.links[slot] = store.links[slot]
    for leaf in range(store.state[MIXTURES]):
        for label in range(store.mixtures.shape[1]):
            copy.mixtures[leaf, label] = store.mixtures[leaf, label]
    for index in range(len(store.state)):
        copy.state[index] = store.state[index]
    return copy


@kernel_with(**INLINED)
def lacks_room(store: TreeArrays, n_rows: int) -> bool:
    """Say whether a tree over this many rows could overflow: 2n nodes, with two tests for each."""
    spare_tests = len(store.columns) - store.state[TESTS]
    return spare_tests < 4 * n_rows or len(store.mixtures) - store.state[MIXTURES] <= 2 * n_rows


@kernel_with(**ALLOCATING)
def enlarged(store: TreeArrays, n_rows: int) -> TreeArrays:
    n_tests, n_mixtures = store.state[TESTS], store.state[MIXTURES]
    return resized(store, 2 * n_tests + 8 * n_rows, 2 * n_mixtures + 3 * n_rows + 1)


@kernel_with(**INLINED)
def set_link(store: TreeArrays, slot: int, link: int) -> None:
    if slot == ROOT:
        store.state[LAST_ROOT] = link
    else:
        store.links[slot] = link


@kernel_with(**INLINED)
def add_test(store: TreeArrays, column: int, threshold: float) -> int:
    """Return a new test, whose slots are 2 * test (below) and 2 * test + 1."""
    test = store.state[TESTS]
    store.state[TESTS] += 1
    store.columns[test], store.thresholds[test] = column, threshold
    return test


@kernel_with(**INNER)
def add_leaf(store: TreeArrays, counts: Floats) -> int:
    """Return the link to a leaf with these class weights. With no weight at all it is uniform."""
    total, n_present, present = 0.0, 0, 0
    for label in range(len(counts)):
        total += counts[label]
        if counts[label] > 0:
            n_present, present = n_present + 1, label
    if n_present == 1:
        return ~present
    leaf = store.state[MIXTURES]
    store.state[MIXTURES] += 1
    for label in range(len(counts)):
        store.mixtures[leaf, label] = counts[label] / total if n_present else 1 / len(counts)
    return ~(len(counts) + leaf)


@kernel_with(**INNER)
def add_value_test(
    store: TreeArrays, column: int, code: float, unseen: int
) -> tuple[int, int, int]:
    """Split one nominal code from the rest. Return the link, and the slots of those two."""
    first = add_test(store, column, code)
    equal = add_test(store, column, code + 1)
    other = add_test(store, column, 0.0)
    store.links[2 * first], store.links[2 * first + 1] = other, equal
    store.links[2 * equal + 1], store.links[2 * other] = other, unseen
    return first, 2 * equal, 2 * other + 1


@kernel_with(**INNER)
def add_branches(store: TreeArrays, column: int, branches: Ints, fallback: int) -> int:
    """Split on rising nominal codes, which `branches` holds, and replace each by its slot.

    Every other code leads to the link `fallback`. Return the link to the split.
    """
    before = store.state[TESTS] - 1
    for index in range(len(branches)):
        code = branches[index]
        if index == 0 or store.thresholds[store.state[TESTS] - 1] != code:
            add_test(store, column, float(code))
        branches[index] = add_test(store, column, code + 1.0) - before
    # Numbered from 1 in rising order, the tests form a balanced tree by their lowest set bits.
    count = store.state[TESTS] - 1 - before
    root = 1
    for number in range(1, count + 1):
        test, step = before + number, (number & -number) // 2
        if 2 * step == number:
            root = number
        store.links[2 * test] = test - step if step else fallback
        while number + step > count:
            step //= 2
        store.links[2 * test + 1] = test + step if step else fallback
    for index in range(len(branches)):
        upper = branches[index]
        branches[index] = 2 * (before + upper) - (0 if upper % 2 else 1)
    return before + root
