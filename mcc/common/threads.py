"""Threads within one run, for kernels that release the GIL. Their number changes no result."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALLOWED: ContextVar[int] = ContextVar("the threads that the running code may use")

_LEAST_MICROSECONDS = 2000
"""Less work than this does not repay a thread."""


class Once:
    """Computes the value of each key once, whichever thread asks first."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __call__(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._lock:
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    """Within this block, work takes this many threads unless it asks for fewer."""
    token = _ALLOWED.set(usable_threads(threads))
    try:
        yield
    finally:
        _ALLOWED.reset(token)


def usable_threads(wanted: int | None = None) -> int:
    """Return how many threads to take here, so that nested work shares the cores."""
    allowed = _ALLOWED.get(wanted or 1)
    return min(allowed, wanted or allowed)


def thread_shares(n_items: int, microseconds: float) -> list[slice]:
    """Divide items, which take about this long in all, into a run for each thread."""
    if (most := min(n_items, int(microseconds / _LEAST_MICROSECONDS))) < 2:
        return [slice(0, n_items)]
    n = min(usable_threads(), most)
    return [slice(n_items * share // n, n_items * (share + 1) // n) for share in range(n)]


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    if len(items) < 2 or (n := usable_threads(threads)) == 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(n, "mcc", _ALLOWED.set, (max(n // len(items), 1),))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
