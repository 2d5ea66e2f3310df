"""A cache by subproblem, through which the methods of a run share their fits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcc.common.arrays import Bools, Ints
from mcc.selection.ledger import Ledger, Work


@dataclass(eq=False)
class Entry:
    """Values that were computed together, one for each of `ids`."""

    key: str
    ids: Ints
    values: NDArray[Any]
    work: Work
    is_lasting: bool
    """Whether it may be stored with the run."""

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.ids)

    def find(self, ids: Ints) -> Ints:
        """Return each id's place here, or -1."""
        ranks = np.searchsorted(self.ids, ids, sorter=self._order)
        places = self._order[np.minimum(ranks, len(self.ids) - 1)]
        return np.where(self.ids[places] == ids, places, -1)


class Memo:
    """Values by key and subproblem, each computed once. Its ledger keeps track of their cost."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.ledger = Ledger()
        self._objects: dict[str, Any] = {}

    def _with(self, key: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.key == key]

    def lacks(self, key: str, ids: Ints) -> Bools:
        missing = np.ones(len(ids), bool)
        for entry in self._with(key):
            missing &= entry.find(ids) < 0
        return missing

    def recall(
        self, key: str, ids: Ints, compute: Callable[[Ints], NDArray[Any]], lasting: bool = False
    ) -> NDArray[Any]:
        """Return a read-only value for each id. `compute` gets the places that lack one."""
        if len(missing := np.flatnonzero(self.lacks(key, ids))):
            missing = missing[np.sort(np.unique(ids[missing], return_index=True)[1])]
            with self.ledger.recording(len(missing)) as work:
                values = compute(missing)
            self.entries.append(Entry(key, ids[missing], values, work, lasting))
        result = None
        for entry in self._with(key):
            if np.array_equal(entry.ids, ids):
                self.ledger.use(entry.work, slice(None))
                return entry.values
            if (is_here := (places := entry.find(ids)) >= 0).any():
                if result is None:
                    result = np.empty((len(ids), *entry.values.shape[1:]), entry.values.dtype)
                result[is_here] = entry.values[places[is_here]]
                self.ledger.use(entry.work, places[is_here])
        assert result is not None
        return result

    def shared(self, key: str, make: Callable[[], Any]) -> Any:
        """Return one object for all methods. Only the first is charged for it."""
        if key not in self._objects:
            self._objects[key] = make()
        return self._objects[key]
