"""Decorators for compiled code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit

from mcc.common.errors import notice
from mcc.jit.cache import kernel_folder
from mcc.jit.pipeline import InnerCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

if config.DISABLE_JIT:
    notice("NUMBA_DISABLE_JIT is ignored: mcc's vector kernels exist only as machine code.")
    config.DISABLE_JIT = 0


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Like `kernel`, with more `numba.njit` options, such as those below."""
    is_inner = options.get("no_cpython_wrapper", False)
    # Each is set, or a callee would inherit its caller's, and be compiled again for another caller.
    common = {"_nrt": True, "fastmath": False, "forceinline": False, "no_cfunc_wrapper": True}

    def compile_lazily(function: Function) -> Function:
        folder = None if is_inner else kernel_folder()
        # numba reads the folder when it decorates, so other libraries keep their own.
        others_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        compiled = njit(
            cache=folder is not None,
            nogil=True,
            error_model="numpy",
            pipeline_class=InnerCompiler if is_inner else KernelCompiler,
            **common | options,
        )(function)
        config.CACHE_DIR = others_folder
        return cast(Function, compiled)

    return compile_lazily


def kernel(function: Function) -> Function:
    """Compile a function over arrays on its first call from Python. It releases the GIL."""
    return kernel_with()(function)


ALLOCATING: dict[str, Any] = {"no_cpython_wrapper": True}
"""For a function that only kernels call."""

INNER = {**ALLOCATING, "_nrt": False}
"""For one that also allocates nothing, and so need not count references."""

INLINED = {**INNER, "forceinline": True}
"""Where a call, which copies the header of each array, would cost more than the body."""

int64: Any = np.int64
"""Wraps a constant that reaches a callee, which numba would compile again for each literal."""
