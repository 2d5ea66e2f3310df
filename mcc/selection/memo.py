"""What one run has already worked out, and what each piece cost."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcc.common.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from mcc.selection.prefixes import Prefixes

_FREE_BYTES = 2**13
_BYTES_FOR_A_SECOND = 2**16
"""Scores are stored with a run if they take at most this much for each CPU second of fitting."""

Use = dict["Entry", Bools]


@dataclass(eq=False)
class Entry:
    """Values that were computed together, one for each of `ids`."""

    key: str
    ids: Ints
    values: NDArray[Any]
    seconds: float
    """Without those of the blocks that it `needed`."""
    needed: dict["Entry", float] = field(default_factory=dict)
    """The share that it used of each."""
    is_lasting: bool = False

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.ids)

    def find(self, ids: Ints) -> Ints:
        """Return each id's place here, or -1."""
        ranks = np.searchsorted(self.ids, ids, sorter=self._order)
        places = self._order[np.minimum(ranks, len(self.ids) - 1)]
        return np.where(self.ids[places] == ids, places, -1)


class Memo:
    """Results by subproblem, which methods share. Each is charged the time of all that it uses."""

    def __init__(self) -> None:
        self._blocks: list[Entry] = []
        self._objects: dict[str, Any] = {}
        self._uses: list[Use] = [{}]
        self._computing = 0.0
        self.prefixes: Prefixes | None = None
        """Set if the run shares its ensembles with runs of other sizes."""

    def _with(self, key: str) -> list[Entry]:
        return [block for block in self._blocks if block.key == key]

    def lacks(self, key: str, ids: Ints) -> Bools:
        missing = np.ones(len(ids), bool)
        for block in self._with(key):
            missing &= block.find(ids) < 0
        return missing

    def recall(
        self, key: str, ids: Ints, compute: Callable[[Ints], NDArray[Any]], lasting: bool = False
    ) -> NDArray[Any]:
        """Return a read-only value for each id. `compute` gets the places that lack one.

        `lasting` values may be stored with the run.
        """
        if len(missing := np.flatnonzero(self.lacks(key, ids))):
            missing = missing[np.sort(np.unique(ids[missing], return_index=True)[1])]
            started = self._own_clock()
            self._uses.append({})
            try:
                values = compute(missing)
            finally:
                needed = {block: used.mean() for block, used in self._uses.pop().items()}
            seconds = self._own_clock() - started
            self._computing += seconds
            self._blocks.append(Entry(key, ids[missing], values, seconds, needed, lasting))
        result = None
        for block in self._with(key):
            if np.array_equal(block.ids, ids):
                self._uses[-1][block] = np.ones(len(ids), bool)
                return block.values
            if (is_here := (places := block.find(ids)) >= 0).any():
                if result is None:
                    result = np.empty((len(ids), *block.values.shape[1:]), block.values.dtype)
                result[is_here] = block.values[places[is_here]]
                used = self._uses[-1].setdefault(block, np.zeros(len(block.ids), bool))
                used[places[is_here]] = True
        assert result is not None
        return result

    def shared(self, key: str, make: Callable[[], Any]) -> Any:
        """Return one object for all methods. Only the first is charged for it."""
        if key not in self._objects:
            self._objects[key] = make()
        return self._objects[key]

    def _own_clock(self) -> float:
        return time.process_time() - self._computing

    def charge(self, seconds: float) -> None:
        """Add time that another run spent on this one's behalf, or take off the reverse."""
        self._computing -= seconds

    def stopwatch(self) -> Callable[[], float]:
        """Start timing a method. The result tells its CPU seconds so far."""
        self._uses[0].clear()
        started = self._own_clock()

        def seconds() -> float:
            shares = {block: used.mean() for block, used in self._uses[0].items()}
            for block in reversed(self._blocks):  # A block needs only earlier ones.
                for earlier, part in block.needed.items():
                    shares[earlier] = max(shares.get(earlier, 0), shares.get(block, 0) * part)
            charged = sum(block.seconds * share for block, share in shares.items())
            return float(self._own_clock() - started + charged)

        return seconds

    def pack(self) -> tuple[dict[str, Any], Floats]:
        """Return the lasting part as JSON and one array, unless fitting again is cheaper."""
        kept = [block for block in self._blocks if block.is_lasting]
        worth = _FREE_BYTES + _BYTES_FOR_A_SECOND * sum(block.seconds for block in self._blocks)
        if sum(block.values.nbytes for block in kept) > worth:
            return {}, np.zeros(0)
        number = {block: place for place, block in enumerate(self._blocks)}
        about = [
            [
                block.key if block.is_lasting else "",
                block.values.shape if block.is_lasting else [0],
                round(block.seconds, 7),
                [[number[earlier], part] for earlier, part in block.needed.items()],
            ]
            for block in self._blocks
        ]
        parts = [
            part for block in kept for part in (block.ids.view(np.float64), block.values.ravel())
        ]
        return {"blocks": about}, np.concatenate([[], *parts])

    @classmethod
    def unpack(cls, about: dict[str, Any], flat: Floats) -> "Memo":
        memo = cls()
        for key, shape, seconds, needed in about.get("blocks", ()):
            ids, values, flat = np.split(flat, np.cumsum([shape[0], math.prod(shape)]))
            earlier = {memo._blocks[number]: part for number, part in needed}
            memo._blocks.append(
                Entry(key, ids.view(np.int64), values.reshape(shape), seconds, earlier, bool(key))
            )
        return memo
