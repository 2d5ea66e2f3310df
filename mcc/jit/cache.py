"""Where numba keeps the compiled kernels."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba

from mcc.common.folders import cache_folder

_PACKAGE = Path(__file__).resolve().parents[1]


@cache
def kernel_folder() -> Path | None:
    """Return a folder named by a hash of all kernel files, or None if it cannot be written.

    numba alone would miss an edit to a function that a kernel calls from another file.
    """
    sources = (file.read_bytes() for file in sorted(_PACKAGE.rglob("*.py")))
    kernels = [
        each for each in sources if b"\nfrom mcc.jit import" in each or b"\nfrom numba" in each
    ]
    key = hashlib.sha256(b"".join(kernels)).hexdigest()[:16]
    folder = cache_folder() / "kernels" / f"{numba.__version__}-{key}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None
