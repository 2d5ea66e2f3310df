"""Dates and times, as seconds since 1970 and as calendar parts.

A cell is cut into its day and its time of day, so that pandas parses each day once.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.data.formats.numerals import MISSING_NUMBERS

_DAY_SECONDS = 86_400
_CLOCK = re.compile(
    r"(?i)(?:^|[T ])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:\.\d+)?))?\s?(?P<half>[ap]m)?"
    r"\s?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?(?= |$)"
)
_YEAR_FIRST = re.compile(r"\d{4}(([-/.])\d\d?\2\d\d?|-\d\d|年\d\d?月\d\d?日)")
_YEAR_LAST = re.compile(r"\d\d?([-/.]) ?\d\d?\1 ?\d{4}|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\2\d\d")
_MONTH = re.compile(
    r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(|r?uary|ch|il|e|y|ust|t|t?ember|ober)\b"
)
_DECORATION = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_WITH_MONTH_NAME = ("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%b %Y", "%Y %b %d")
_IN_ORDER = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}
_FEW_STRAYS, _SAMPLE = 5, 30

CALENDAR: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "month": lambda days: days.astype("M8[M]").astype(np.int64) % 12,
    "day": lambda days: (days - days.astype("M8[M]")).astype(np.int64),
    "weekday": lambda days: (days.astype(np.int64) + 3) % 7,
}
"""Each part, counted from 0, of an array of days."""


def calendar_parts(seconds: Floats) -> dict[str, Floats]:
    """Return the month, the day of the month, the weekday and the hour, with NaN for gaps."""
    days = (np.nan_to_num(seconds) // _DAY_SECONDS).astype(np.int64).astype("M8[D]")
    parts = {name: np.where(np.isnan(seconds), np.nan, of(days)) for name, of in CALENDAR.items()}
    return parts | {"hour": seconds % _DAY_SECONDS / 3600}


def seconds_of(moments: pd.Series | pd.DatetimeIndex) -> Floats:
    """Count pandas' own dates in seconds. One with no time zone is taken to be in UTC."""
    stamps = pd.DatetimeIndex(moments)
    naive = stamps.tz_convert(None) if stamps.tz else stamps
    return (naive.to_numpy("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _day_and_clock(cell: str) -> tuple[str, float]:
    """Return the text without its time of day, and that time in seconds, in UTC."""
    if not (clock := _CLOCK.search(cell)):
        return cell, 0.0
    hour, minute, second, half, sign, hours, minutes = clock.groups("0")
    on_24 = int(hour) if half == "0" else int(hour) % 12 + 12 * (half.lower() == "pm")
    ahead = (60 * int(hours) + int(minutes)) * (-1 if sign == "-" else 1)
    day = (cell[: clock.start()] + cell[clock.end() :]).strip(", ") or "1970-01-01"
    return day, 60 * (60 * on_24 + int(minute) - ahead) + float(second)


def _parsed(days: Sequence[str], formats: Sequence[str]) -> Floats:
    words = np.array([" ".join(re.findall(r"\d+|[A-Za-z]+", day)) for day in days], dtype=object)
    seconds = np.full(len(days), np.nan)
    for each in formats:
        if (left := np.isnan(seconds)).any():
            seconds[left] = seconds_of(pd.to_datetime(words[left], format=each, errors="coerce"))
    return seconds


def _days(days: Sequence[str], order: str | None) -> Floats:
    """Return each day's first second, or NaN. With no `order`, 01/02/2022 is NaN too."""
    seconds = np.full(len(days), np.nan)
    year_first, named, year_last = (
        [place for place, day in enumerate(days) if fits(day)]
        for fits in (_YEAR_FIRST.fullmatch, _MONTH.search, _YEAR_LAST.fullmatch)
    )
    seconds[year_first] = _parsed([days[n] for n in year_first], ("%Y %m %d", "%Y %m"))
    plain = [_MONTH.sub(r"\1", _DECORATION.sub("", days[n])) for n in named]
    seconds[named] = _parsed(plain, _WITH_MONTH_NAME)
    numeric = [days[n] for n in year_last]
    if order:
        seconds[year_last] = _parsed(numeric, _IN_ORDER[order])
    elif numeric:
        day_first, month_first = (_parsed(numeric, formats) for formats in _IN_ORDER.values())
        # Those who write dates with points put the day first.
        month_first[["." in day for day in numeric]] = np.nan
        differ = np.abs(day_first - month_first) > 0
        seconds[year_last] = np.where(differ, np.nan, np.fmax(day_first, month_first))
    return seconds


@dataclass(frozen=True)
class DateFormat:
    """How a column writes its dates."""

    order: str | None = None
    """day-first or month-first, where the training rows or the user have settled that."""
    absent: list[str] = field(default_factory=list)
    """The few texts, such as "unknown", that stood where a date was missing."""
    is_open: bool = False
    """Some of the training dates could have the day or the month first."""

    def is_gap(self, cell: str) -> bool:
        return cell in MISSING_NUMBERS or cell in self.absent

    def read(self, cells: Sequence[str]) -> Floats:
        """Return seconds since 1970, or NaN for a cell that is no date."""
        pairs = [_day_and_clock(cell) for cell in cells]
        places: dict[str, int] = {}
        codes = [places.setdefault(day, len(places)) for day, _ in pairs]
        return _days(list(places), self.order)[codes] + [clock for _, clock in pairs]

    @classmethod
    def of(cls, cells: Sequence[str], order: str | None = None) -> "DateFormat | None":
        """Learn from a column's distinct cells. Return None unless nearly all are dates."""
        cells = [cell for cell in cells if cell not in MISSING_NUMBERS]
        sample = [cell for cell in cells[:_SAMPLE] if len(cell) < 50 and re.search(r"\d\d", cell)]
        if not sample or all(np.isnan(cls(each).read(sample)).all() for each in _IN_ORDER):
            return None
        readings = {each: cls(each).read(cells) for each in ([order] if order else _IN_ORDER)}
        n_read = {each: np.isfinite(seconds).sum() for each, seconds in readings.items()}
        best = max(n_read, key=n_read.__getitem__)
        strays = sorted(cells[n] for n in np.flatnonzero(np.isnan(readings[best])))
        if len(strays) > min(_FEW_STRAYS, len(cells) / 5):
            return None
        # Codes such as 4711-02 can pass for dates too.
        if not 1600 < 1970 + np.nanmedian(readings[best]) / (365.25 * _DAY_SECONDS) < 2200:
            return None
        if order or len(set(n_read.values())) > 1:
            return cls(best, strays)
        return cls(None, strays, bool(np.isfinite(cls().read(cells)).sum() < n_read[best]))
