"""Finding a column of times by which later rows are harder than a random split suggests."""

import re

import numpy as np

from mcc.common.arrays import Floats
from mcc.data.folds import Split, renumbered
from mcc.data.kinds import Kind
from mcc.data.leaks.columns import is_whole
from mcc.data.leaks.probe import MOST_ROWS, Gain, Probe
from mcc.data.periods import rolling_periods

_TIME_NAME = re.compile(
    r"(?i)(^|[\W_])(t|ts|yr|at|on)$|time|date|year|season|quarter|month|week|day|period|wave|epoch"
)
_OTHER_EVENT = re.compile(r"(?i)birth|born|dob|built|remod|founded|earliest|expir")
"""Dates of these say nothing of when the row was made."""
_YEARS, _YYYYMMDD, _UNIX = (1800, 2100), (18000101, 21001231), (3e8, 4e12)
_FEW_ROWS = 60


def is_time(name: str, cells: Floats, kind: Kind) -> bool:
    """Take dates, years, and numbers that are called a time and rise or fall through the file.

    Other numbers called a time are mostly durations.
    """
    known = cells[~np.isnan(cells)]
    if len(known) < 0.9 * len(cells) or _OTHER_EVENT.search(name) or not np.ptp(known):
        return False
    if kind != "number":
        return kind == "date"
    is_year, *is_stamp = (
        a <= known.min() and known.max() <= b for a, b in (_YEARS, _YYYYMMDD, _UNIX)
    )
    if not _TIME_NAME.search(name):
        return is_year and is_whole(known) and known.min() >= 1900 and known.max() <= 2040
    steps = np.diff(known)
    return is_year or any(is_stamp) or bool((steps >= 0).all() or (steps <= 0).all())


def _gain(probe: Probe, time: str, subject: str | None) -> Gain:
    """Return what a quick model gains on late rows from being trained on others of their time."""
    rng = np.random.default_rng(0)
    probe = probe.take(np.sort(rng.permutation(len(probe.labels))[:MOST_ROWS]))
    times = renumbered(np.nan_to_num(probe.columns[time], nan=-np.inf))
    groups = None if subject is None else renumbered(probe.columns[subject])
    periods = reversed(rolling_periods(times, 2, 1 / 3))
    forward = [Split(*map(np.flatnonzero, each.sides(times, groups, rng))) for each in periods]
    if subject:
        probe = probe.without({subject})
    return probe.gain(probe.random_folds(groups), forward, groups)


def find_drift(probe: Probe, times: list[str], subject: str | None) -> tuple[str, Gain] | None:
    """Return the time by which later rows prove harder, if any does, and by how much.

    A date is finer than a year, and of several the latest is likeliest to be the row's own.
    """
    if len(probe.labels) < _FEW_ROWS or not times:
        return None
    name = max(times, key=lambda n: (probe.kinds[n] == "date", np.nanmedian(probe.columns[n])))
    gain = _gain(probe, name, subject)
    if subject and gain.size > 0 and not gain.is_clear:
        # Whole subjects make a noisy test. Unless they explain it all, a loss without them counts.
        gain = _gain(probe.without({subject}), name, None)
    return (name, gain) if gain.is_clear else None
