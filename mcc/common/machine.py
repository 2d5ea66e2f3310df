"""How much memory this machine, or the container or batch job within it, has to give."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

_USABLE_SHARE = 0.75
"""The rest is for the system, the libraries and the error of an estimate."""
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By controller, in versions 2 and 1 of Linux's control groups."""


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """Yield the memory limits of this process's control group, and of those that contain it."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text("utf-8", "replace").splitlines() if listing.exists() else ():
        _, controller, group = line.split(":", 2)
        own = PurePosixPath(group.lstrip("/"))
        for folder in (own, *own.parents) if controller in _LIMIT_FILES else ():
            file = root / "sys/fs/cgroup" / controller / folder / _LIMIT_FILES[controller]
            with suppress(OSError, ValueError):  # Where there is no limit: no file, or "max".
                yield int(file.read_bytes())


@cache
def usable_memory() -> float:
    """Return the bytes that all of mcc's processes together may plan to use."""
    return _USABLE_SHARE * min([psutil.virtual_memory().total, *cgroup_limits()])
