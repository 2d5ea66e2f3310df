"""Threads within one run, for kernels that release the GIL. Their number changes no result."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALLOWED: ContextVar[int] = ContextVar("the threads that the running code may use")

_LEAST_MICROSECONDS = 2000
"""Less work than this does not repay a thread."""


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
    n = max(min(usable_threads(), n_items, int(microseconds / _LEAST_MICROSECONDS)), 1)
    return [slice(n_items * share // n, n_items * (share + 1) // n) for share in range(n)]


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    if len(items) < 2 or (threads := usable_threads(threads)) == 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads, "mcc", _ALLOWED.set, (max(threads // len(items), 1),))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
