"""CPU time in two parts, fitting and predicting, less what a process does only once."""

import builtins
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba.core import event

from mcc.common.arrays import Floats


class _Thread(threading.local):
    """One thread's warm-up: how deep it is in one, since when, and the seconds so far."""

    depth, started, seconds = 0, 0.0, 0.0


class _Clock(event.Listener):
    """Warm-up is importing a module, and compiling or loading a kernel."""

    def __init__(self) -> None:
        self._thread, self._lock = _Thread(), threading.Lock()
        self._warm_up = self._predicting = 0.0

    def on_start(self, _: object = None) -> None:
        if not self._thread.depth:
            self._thread.started = time.thread_time()
        self._thread.depth += 1

    def on_end(self, _: object = None) -> None:
        self._thread.depth -= 1
        if not self._thread.depth:
            seconds = time.thread_time() - self._thread.started
            self._thread.seconds += seconds
            with self._lock:
                self._warm_up += seconds

    @contextmanager
    def without_warm_up(self) -> Iterator[None]:
        plain_import = builtins.__import__

        def timed_import(*args: Any, **kwargs: Any) -> Any:
            self.on_start()
            try:
                return plain_import(*args, **kwargs)
            finally:
                self.on_end()

        builtins.__import__ = timed_import
        try:
            with event.install_listener("numba:compiler_lock", self):
                yield
        finally:
            builtins.__import__ = plain_import

    def _of_process(self) -> float:
        return time.process_time() - self._warm_up

    def _of_thread(self) -> float:
        return time.thread_time() - self._thread.seconds

    @contextmanager
    def predicting(self, is_alone: bool = True) -> Iterator[None]:
        """Count a block as predicting. It `is_alone` unless other threads are fitting meanwhile."""
        now: Callable[[], float] = self._of_process if is_alone else self._of_thread
        started = now()
        yield
        with self._lock:
            self._predicting += now() - started

    def __call__(self) -> Floats:
        """Return the seconds of fitting and of predicting, since some moment."""
        return np.array([self._of_process() - self._predicting, self._predicting])


CLOCK = _Clock()
