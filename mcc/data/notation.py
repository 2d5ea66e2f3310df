"""How the training table wrote its numbers and dates, by which all later tables are read."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, notice
from mcc.common.prose import listed, shortened
from mcc.data.dates import DateFormat, seconds_of
from mcc.data.formats.delimited.columns import typed_column
from mcc.data.formats.numerals import MISSING_NUMBERS, NumberFormat, is_number, unit_sign
from mcc.data.formats.table import RawColumn, as_floats, distinct_texts, holds_numbers, holds_text
from mcc.data.kinds import has_many_values

Place = Callable[[int], str]
"""Says where a row is, for a message."""

_FEW_NUMBERS = 10


def _row(row: int) -> str:
    return f"Row {row} (from 0)"


def _spells_numbers(texts: Collection[str], counts: Ints) -> bool:
    """Bare digits that someone keeps as text are codes, and a few plain numbers are grades."""
    known = [text for text in texts if text not in MISSING_NUMBERS]
    if not all(is_number(text.partition(" ")[0]) and text[-1] != "-" for text in known):
        return False
    has_unit = len(known) > _FEW_NUMBERS and (" " in known[0] or bool(unit_sign(known[0])))
    return has_unit or (has_many_values(counts) and not all(map(str.isdigit, known)))


@dataclass(frozen=True)
class Notation:
    """What a table showed of the way it is written. Plain numbers need no entry."""

    mark: str | None = None
    """The file's decimal mark, if it showed one."""
    numbers: dict[str, NumberFormat] = field(default_factory=dict)
    dates: dict[str, DateFormat] = field(default_factory=dict)
    target: str = ""
    unnamed: list[str] = field(default_factory=list)
    """Of a file with no header: what mcc calls each of its columns, in order."""
    units: list[str] = field(default_factory=list)
    """The cells of a row of units below the header."""

    def with_text_of(self, table: pd.DataFrame, order: str | None = None) -> "Notation":
        """Add the columns whose text or objects are dates, or numbers such as 12%."""
        numbers, dates = dict(self.numbers), {}
        for place, (name, dtype) in enumerate(zip(map(str, table), table.dtypes, strict=True)):
            if types.is_datetime64_any_dtype(dtype):
                dates[name] = DateFormat(order)
            elif dtype.kind in "OSU" and holds_text(column := table.iloc[:, place]):
                codes, texts = distinct_texts(column)
                if found := DateFormat.of(texts, order):
                    dates[name] = found
                    if found.absent:
                        strays = listed([f"'{shortened(each)}'" for each in found.absent])
                        notice(f"Column '{name}' holds dates, so {strays} counts as missing.")
                elif _spells_numbers(texts, np.bincount(codes[codes >= 0])):
                    words = RawColumn(codes, [*texts, ""])
                    if written := typed_column(words, name, self.mark, _row)[1]:
                        numbers[name] = written
        return replace(self, numbers=numbers, dates=dates)

    def only(self, names: Collection[str]) -> "Notation":
        """Forget all columns but these and the target."""
        kept = {*names, self.target}
        numbers = {name: each for name, each in self.numbers.items() if name in kept}
        dates = {name: each for name, each in self.dates.items() if name in kept}
        return replace(self, numbers=numbers, dates=dates)

    def number_format(self, name: str) -> NumberFormat:
        return self.numbers.get(name) or NumberFormat(self.mark or ".")

    def as_numbers(
        self, column: pd.Series, place: Place = _row, shown: str | None = None
    ) -> Floats:
        """Read a column that held numbers in training. `shown` is its own file's decimal mark."""
        written = self.number_format(str(column.name))
        numbers = None
        if (written.is_plain and shown != ",") or holds_numbers(column):
            with suppress(ValueError):
                numbers = as_floats(column)
        if numbers is None:
            codes, cells = pd.factorize(column.to_numpy(object))
            meanings = [written.read(cell, shown) for cell in cells]
            if None in meanings:
                stray = meanings.index(None)
                raise InputError(
                    f"{place(int((codes == stray).argmax()))}: '{shortened(str(cells[stray]))}' is "
                    f"not a number as column '{column.name}' wrote them in training, such as "
                    f"{written.example}. Write it so, or leave it empty."
                )
            numbers = np.array([*meanings, np.nan])[codes]
        if np.isinf(numbers).any():
            raise InputError(
                f"{place(int(np.isinf(numbers).argmax()))}: column '{column.name}' holds an "
                "infinite value (inf). Write a finite number there, or leave it empty."
            )
        return numbers

    def instants(self, column: pd.Series, place: Place = _row) -> Floats:
        """Read dates as seconds since 1970. A column that held numbers stays numbers."""
        if types.is_datetime64_any_dtype(column):
            return seconds_of(column)
        if (written := self.dates.get(str(column.name))) is None:
            return self.as_numbers(column, place)
        codes, texts = distinct_texts(column)
        seconds = written.read(texts)
        for stray in np.flatnonzero(np.isnan(seconds)):
            if written.is_gap(text := texts[stray]):
                continue
            cell = f"{place(int((codes == stray).argmax()))}: '{shortened(text)}'"
            if not written.order and np.isfinite(DateFormat("day-first").read([text])[0]):
                raise InputError(
                    f"{cell} in column '{column.name}' could have the day or the month first, and "
                    "the training rows do not show which. Write dates as 2024-12-31, or give the "
                    "data set `dates: day-first` or `dates: month-first`."
                )
            raise InputError(
                f"{cell} is not a date as column '{column.name}' wrote them in training"
                f"{f' ({written.order})' if written.order else ''}. Write it as 2024-12-31, or "
                "leave it empty."
            )
        return np.append(seconds, np.nan)[codes]
