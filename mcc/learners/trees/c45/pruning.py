"""Collapsing, error-based pruning (Quinlan 1993) and reduced-error pruning (Quinlan 1987)."""

import math

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.jit import ALLOCATING, INNER, int64, kernel_with
from mcc.learners.trees.c45.draft import (
    COLUMN,
    END_CHILD,
    FIRST_CHILD,
    MAJORITY,
    NO_NODE,
    PARENT,
    START,
    STOP,
    Draft,
    divide,
    find_child,
    is_inner,
    weigh,
)
from mcc.learners.trees.c45.splits import LEAF, TOLERANCE, Sample
from mcc.learners.trees.columns import Columns

SIMPLICITY_BONUS = 0.1 + TOLERANCE
Confidence = tuple[float, float]
"""The confidence factor, and the normal deviate that has that much of the tail above it."""


@kernel_with(**INNER)
def collapse(draft: Draft, n_nodes: int) -> None:
    """Make a leaf of every subtree whose leaves make no fewer errors than that leaf would."""
    for node in range(n_nodes - 1, -1, -1):
        errors = draft.tree_errors[node]
        if not is_inner(draft, node) or draft.leaf_errors[node] <= errors + TOLERANCE:
            draft.nodes[node, COLUMN], errors = LEAF, draft.leaf_errors[node]
        if node:
            draft.tree_errors[draft.nodes[node, PARENT]] += errors


@kernel_with(**ALLOCATING)
def hold_out_third(labels: Ints, weights: Floats, n_classes: int) -> Floats:
    """Return each row's share of every third unit of its class's weight."""
    seen, held = np.zeros(n_classes), np.zeros(len(labels))
    for row in range(len(labels)):
        if labels[row] >= 0:
            before = seen[labels[row]]
            after = before + weights[row]
            share = after // 3 + max(after % 3 - 2, 0.0) - max(before - 2, 0.0)
            held[row], seen[labels[row]] = min(max(share, 0.0), weights[row]), after % 3
    return held


@kernel_with(**INNER)
def count_held_errors(
    columns: Columns, sample: Sample, draft: Draft, n_nodes: int, held: Floats
) -> None:
    """Replace the training errors by those on held-out weight, for `collapse` to prune by."""
    for node in range(n_nodes):
        draft.leaf_errors[node] = draft.tree_errors[node] = 0.0
    for row in range(len(held)):
        node = int64(0)
        while held[row] > 0:
            error = held[row] * (sample.labels[row] != draft.nodes[node, MAJORITY])
            draft.leaf_errors[node] += error
            if not is_inner(draft, node):
                break
            column, cut = draft.nodes[node, COLUMN], draft.cuts[node]
            value = columns.values[column, row]
            if columns.n_values[column]:
                branch = int(value != cut) if sample.binary_splits else int(value)
            else:
                branch = int(value >= cut)
            child = find_child(draft, node, int64(branch))
            if child == NO_NODE:
                draft.tree_errors[node] += error
                break
            node = child


@kernel_with(**INNER)
def _upper_limit(n: float, errors: float, confidence: Confidence) -> float:
    """Estimate a leaf's errors on new rows, and never as fewer than it makes in training."""
    factor, z = confidence
    rate = min((max(errors, 1.0) + 0.5) / n, 1.0)
    if rate < 1:
        spread = math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        rate = (rate + z * z / (2 * n) + z * spread) / (1 + z * z / n)
    limit = n * rate
    if errors < 1:
        # The normal approximation fails here: go linearly to the exact limit for no errors.
        limit = errors * limit + (1 - errors) * n * (1 - factor ** (1 / n))
    return max(limit, errors)


@kernel_with(**INNER)
def _descend(
    columns: Columns, sample: Sample, draft: Draft, confidence: Confidence, stack: Ints, top: int
) -> tuple[int, float, int]:
    """Replace the node at `stack[top - 1]` by its inner children.

    Return the new top, the estimated errors of its other children, and its largest child.
    """
    top -= 1
    estimate, largest, largest_weight = 0.0, NO_NODE, 0.0
    for index in range(divide(columns, sample, draft, stack[top])):
        group = draft.groups[index]
        n, errors = weigh(sample, draft, group[2], group[3])
        if n >= largest_weight - TOLERANCE:
            largest, largest_weight = group[1], n
        if is_inner(draft, group[1]):
            stack[top] = group[1]
            top += 1
        else:
            estimate += _upper_limit(n, errors, confidence)
    return top, estimate, largest


@kernel_with(**INNER)
def _raised_estimate(
    columns: Columns, sample: Sample, draft: Draft, confidence: Confidence, stack: Ints, node: int
) -> float:
    """Estimate the errors of the subtree at `stack[0]` if it had all the rows of `node`.

    Give up once the estimate is too high to change what becomes of `node`.
    """
    for field in (START, STOP):
        draft.nodes[stack[0], field] = draft.nodes[node, field]
    total, top = 0.0, int64(1)
    while top and total <= draft.tree_errors[node] + SIMPLICITY_BONUS:
        top, estimate, _ = _descend(columns, sample, draft, confidence, stack, top)
        total += estimate
    return total


@kernel_with(**ALLOCATING)
def prune(
    columns: Columns, sample: Sample, draft: Draft, confidence: Confidence, raising: bool
) -> None:
    """Prune children first. On the stack, `~node` waits for the children of `node`."""
    nodes, estimates = draft.nodes, draft.tree_errors
    stack, largest = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
    stack[0], top = 0, int64(is_inner(draft, int64(0)))
    while top:
        node = stack[top - 1]
        if node >= 0:
            stack[top - 1], stack[top] = ~node, node
            top, estimates[node], largest[node] = _descend(
                columns, sample, draft, confidence, stack, top + 1
            )
            continue
        node, top = ~node, top - 1
        n, errors = weigh(sample, draft, nodes[node, START], nodes[node, STOP])
        as_leaf, as_branch = _upper_limit(n, errors, confidence), np.inf
        if raising and is_inner(draft, largest[node]):
            stack[top] = largest[node]
            as_branch = _raised_estimate(columns, sample, draft, confidence, stack[top:], node)
        if as_leaf < min(estimates[node], as_branch) + SIMPLICITY_BONUS:
            nodes[node, COLUMN], estimates[node] = LEAF, as_leaf
        elif as_branch < estimates[node] + SIMPLICITY_BONUS:
            for field in (COLUMN, FIRST_CHILD, END_CHILD):
                nodes[node, field] = nodes[largest[node], field]
            draft.cuts[node] = draft.cuts[largest[node]]
            stack[top], top = node, top + 1
            continue
        if node:
            estimates[nodes[node, PARENT]] += estimates[node]
