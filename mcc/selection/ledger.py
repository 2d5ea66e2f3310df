"""CPU time of shared work, so that each method reports what it would cost alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from mcc.common.arrays import Bools, Floats, Ints
from mcc.selection.clock import CLOCK


@dataclass(eq=False)
class Work:
    """One computation of several values."""

    size: int
    seconds: Floats = field(default_factory=lambda: np.zeros(2))
    """Of fitting and of predicting, without those of the earlier work that it `needed`."""
    needed: dict["Work", float] = field(default_factory=dict)
    """The share that it used of each."""


class Ledger:
    """Records each piece of shared work, and who uses which of its values."""

    def __init__(self) -> None:
        self.works: list[Work] = []
        self._uses: list[dict[Work, Bools]] = [{}]
        """Those of the method being timed, and then of each computation in progress."""
        self._shared_seconds = np.zeros(2)

    def _unshared_clock(self) -> Floats:
        return CLOCK() - self._shared_seconds

    @contextmanager
    def recording(self, size: int) -> Iterator[Work]:
        work, started = Work(size), self._unshared_clock()
        self._uses.append({})
        try:
            yield work
        finally:
            work.needed = {earlier: used.mean() for earlier, used in self._uses.pop().items()}
        work.seconds = self._unshared_clock() - started
        self._shared_seconds += work.seconds
        self.works.append(work)

    def use(self, work: Work, places: Ints | slice) -> None:
        self._uses[-1].setdefault(work, np.zeros(work.size, bool))[places] = True

    def charge(self, seconds: Floats) -> None:
        """Move CPU time between runs that share a fit: positive for one that did not make it."""
        self._shared_seconds -= seconds

    def stopwatch(self) -> Callable[[], Floats]:
        """Start timing a method. Calling the result gives its `CLOCK` seconds so far."""
        self._uses[0].clear()
        started = self._unshared_clock()

        def seconds() -> Floats:
            shares = {work: used.mean() for work, used in self._uses[0].items()}
            for work in reversed(self.works):  # A work needs only earlier ones.
                for earlier, part in work.needed.items():
                    shares[earlier] = max(shares.get(earlier, 0), shares.get(work, 0) * part)
            charged = sum(work.seconds * share for work, share in shares.items())
            return self._unshared_clock() - started + charged

        return seconds
