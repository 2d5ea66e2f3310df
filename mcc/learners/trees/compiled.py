"""Building blocks for the inner loops of the tree kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mcc.jit import kernel_with

inner = kernel_with(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For a kernel that only kernels call and that allocates nothing, so counts no references."""

inlined = kernel_with(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)
"""Like `inner`, where a call would cost more than the body."""

int64: Any = np.int64
"""Wraps a constant that reaches a callee, which numba would compile again for each literal."""


@intrinsic
def lowest_bit(_context: Any, _word: Any) -> Any:
    """Return the index of the lowest set bit of a uint64, or 64 if there is none."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.uint64(types.uint64), generate
