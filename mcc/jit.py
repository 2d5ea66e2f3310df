"""The decorator for compiled kernels, with a cache that is never stale and never fatal."""

import getpass
import hashlib
import inspect
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from mcc.folders import cache_folder, safe_name

Function = TypeVar("Function", bound=Callable[..., Any])
_ROOT = Path(__file__).resolve().parent.parent


@cache
def _source_stamp(path: Path) -> str:
    """Hash a file with the kernel files that it imports, which numba's own stamp overlooks."""
    source = path.read_text(encoding="utf-8")
    if "from mcc.jit import" not in source and "numba" not in source:
        return ""
    modules = re.findall(r"^from (mcc\.[\w.]+) import", source, flags=re.MULTILINE)
    files = [_ROOT.joinpath(*module.split(".")).with_suffix(".py") for module in modules]
    stamps = "".join(_source_stamp(file) for file in files if file.is_file())
    return hashlib.sha256((source + stamps).encode()).hexdigest()[:16]


def _private_temp_folder() -> Path:
    folder = Path(tempfile.gettempdir()) / f"mcc-{safe_name(getpass.getuser())}"
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)  # Fails on another user's folder, whose code must not be loaded.
    return folder


@cache
def _writable_cache() -> Path | None:
    for find in (cache_folder, _private_temp_folder):
        try:
            folder = find() / "kernels"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except (OSError, KeyError):
            continue
        return folder
    return None


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Like `kernel`, with more `numba.njit` options. Import callees as `from mcc.x import f`."""
    options.setdefault("_nrt", True)  # Or a kernel that a leaf calls would inherit its setting.

    def compile_lazily(function: Function) -> Function:
        folder, users_folder = _writable_cache(), numba.config.CACHE_DIR
        if folder is not None:
            numba.config.CACHE_DIR = str(folder / _source_stamp(Path(inspect.getfile(function))))
        try:
            njit = numba.njit(cache=folder is not None, nogil=True, error_model="numpy", **options)
            return cast(Function, njit(function))
        finally:
            numba.config.CACHE_DIR = users_folder

    return compile_lazily


def kernel(function: Function) -> Function:
    """Compile a function over arrays on first call. It releases the GIL."""
    return kernel_with()(function)


def leaf_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, so it counts no references to arrays, and is inlined."""
    return kernel_with(_nrt=False, forceinline=True)(function)
