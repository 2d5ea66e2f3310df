"""From XGBoost's documented JSON model to mcc's own arrays."""

import json
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.learners.boosting.bins import GAP, Binned
from mcc.learners.boosting.model import SET_BYTES, GradientTrees
from mcc.learners.code import bounds_of

_FIELDS = {
    "left_children": np.int32,
    "split_indices": np.uint32,
    "split_conditions": np.float32,
    "default_left": np.bool_,
    "split_type": np.bool_,
    "categories": np.uint8,
    "categories_sizes": np.int32,
}


def _as_arrays(entry: dict[str, Any]) -> Any:
    """Shrink each tree as soon as it is parsed, since Python's lists take ten times the room."""
    if "left_children" not in entry:
        return entry
    return [np.array(entry[name], dtype) for name, dtype in _FIELDS.items()]


def _sets(is_nominal: Any, gap_goes_right: Any, members: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Return the distinct sets of codes that go right, and each node's place among them."""
    bits = np.zeros((2 + len(sizes), SET_BYTES), np.uint8)
    owners = 2 + np.repeat(np.arange(len(sizes)), sizes)
    np.bitwise_or.at(bits, (owners, members >> 3), 1 << (members & 7))
    # The first two serve all numeric tests: no code, and the gap alone.
    bits[np.r_[False, True, gap_goes_right[is_nominal]], GAP >> 3] |= 1 << (GAP & 7)
    sets, places = np.unique(bits.view(f"V{SET_BYTES}").ravel(), return_inverse=True)
    own = np.where(is_nominal, 1 + np.cumsum(is_nominal), gap_goes_right)
    return sets.view(np.uint8).reshape(-1, SET_BYTES), places[own].astype(np.uint32)


def converted(
    booster: Any, binned: Binned, rows: Ints, intercepts: Floats, shrinkage: float
) -> GradientTrees:
    """Return the model of a booster that was fitted to these rows' bins, its leaves shrunk."""
    saved = json.loads(booster.save_raw("json"), object_hook=_as_arrays)
    trees = saved["learner"]["gradient_booster"]["model"]["trees"]
    sizes = np.array([len(tree[0]) for tree in trees])
    lefts, columns, numbers, gap_goes_left, is_nominal, *categories = map(
        np.concatenate, zip(*trees, strict=True)
    )
    roots, numbers = bounds_of(sizes)[:-1], numbers.astype(np.float64)
    is_numeric = (lefts > 0) & ~is_nominal
    numbers[is_numeric] = binned.thresholds(rows, columns[is_numeric], numbers[is_numeric])
    numbers[is_nominal] = np.inf
    numbers[lefts < 0] *= shrinkage
    lefts = np.where(lefts > 0, lefts + np.repeat(roots, sizes), 0).astype(np.uint32)
    sets, set_of = _sets(is_nominal, ~gap_goes_left, *categories)
    return GradientTrees(binned.coding, intercepts, roots, columns, numbers, set_of, lefts, sets)
