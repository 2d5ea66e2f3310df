"""numba options for kernels that only kernels call. They save compile time as well as run time."""

from typing import Any

import numpy as np

ALLOCATING: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

INNER = {**ALLOCATING, "_nrt": False}
"""For one that allocates nothing, and so need not count references."""

INLINED = {**INNER, "forceinline": True}
"""Where a call, which copies the header of each array, would cost more than the body."""

MERGED = {**INNER, "inline": "always"}
"""For a step with one caller and large callees, which each level would optimise again."""

int64: Any = np.int64
"""Wraps a constant that reaches a callee, which numba would compile again for each literal."""
