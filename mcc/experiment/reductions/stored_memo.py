"""The binary models' test scores in a run's record, from which a new decoder needs no fit."""

import math
from typing import Any

import numpy as np

from mcc.common.arrays import Floats
from mcc.selection.ledger import Work
from mcc.selection.memo import Entry, Memo

_FREE_BYTES = 2**13
_BYTES_FOR_A_SECOND = 2**16
"""Scores are stored if they take at most this much for each CPU second of fitting."""


def pack(memo: Memo) -> tuple[dict[str, Any], Floats]:
    """Return the lasting entries as JSON and one array, unless fitting again is cheaper."""
    kept = [entry for entry in memo.entries if entry.is_lasting]
    worth = _FREE_BYTES + _BYTES_FOR_A_SECOND * np.sum([work.seconds for work in memo.ledger.works])
    if sum(entry.values.nbytes for entry in kept) > worth:
        return {}, np.zeros(0)
    number = {entry.work: place for place, entry in enumerate(memo.entries)}
    about = [
        [
            entry.key if entry.is_lasting else "",
            entry.values.shape if entry.is_lasting else [0],
            entry.work.seconds.round(7).tolist(),
            [[number[earlier], part] for earlier, part in entry.work.needed.items()],
        ]
        for entry in memo.entries
    ]
    parts = [part for entry in kept for part in (entry.ids.view(np.float64), entry.values.ravel())]
    return {"blocks": about}, np.concatenate([[], *parts])


def unpack(about: dict[str, Any], flat: Floats) -> Memo:
    memo = Memo()
    works = memo.ledger.works
    for key, shape, seconds, needed in about.get("blocks", ()):
        ids, values, flat = np.split(flat, np.cumsum([shape[0], math.prod(shape)]))
        shares = {works[number]: part for number, part in needed}
        works.append(Work(len(ids), np.array(seconds), shares))
        entry = Entry(key, ids.view(np.int64), values.reshape(shape), works[-1], bool(key))
        memo.entries.append(entry)
    return memo
