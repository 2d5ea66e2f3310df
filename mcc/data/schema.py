"""How a table's cells become numbers. It is learnt from training rows, and reads all later ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats, Ints, require
from mcc.common.errors import notice
from mcc.data.dates import calendar_parts
from mcc.data.features import UNSEEN, Features
from mcc.data.formats.table import distinct_texts, distinct_values, holds_text
from mcc.data.kinds import has_many_values, kind_of_texts
from mcc.data.matching import Value, places_among, plain
from mcc.data.notation import Notation
from mcc.data.words import FEWEST_ROWS, Words


def _categories(column: pd.Series, declared: bool) -> list[Value]:
    if isinstance(given := column.array, pd.Categorical):
        is_seen = np.bincount(given.codes + 1, minlength=len(given.categories) + 1)[1:] > 0
        return [plain(value) for value in given.categories[is_seen | declared].tolist()]
    by_text = {str(value): plain(value) for value in column.dropna().unique()}
    return [by_text[text] for text in sorted(by_text)]


def _fills(values: Floats, is_nominal: Sequence[bool]) -> Floats:
    """Return each column's mean or mode, and 0 for a column with no values at all."""
    known = ~np.isnan(values)
    fills = np.where(known, values, 0.0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    # Rounding must not make a constant column vary.
    fills = np.fmax(np.fmin(fills, np.fmax.reduce(values)), np.fmin.reduce(values))
    for column in np.flatnonzero(is_nominal):
        codes = values[known[:, column], column].astype(np.intp)
        fills[column] = np.bincount(codes[codes >= 0], minlength=1).argmax()
    return fills


@dataclass(frozen=True)
class Column:
    """What the training rows showed of one column.

    It gives one feature in its own place: a number, an instant or a category's code. The features
    of its `calendar`, its `words` and its gaps follow those of all columns.
    """

    name: str
    categories: list[Value] | None
    """None for a column of numbers or dates."""
    fill: float = 0.0
    """Stands in a gap: the mean, the code of the gaps' own category, or else the commonest code."""
    marks_gaps: bool = False
    """A further feature says whether the number was missing."""
    calendar: dict[str, float] = field(default_factory=dict)
    """The parts of a date that vary, each with its mean."""
    pools_rare: bool = False
    """The column has very many values, so all but `categories` share the next code."""
    words: Words | None = None

    @classmethod
    def of_text(cls, name: str, column: pd.Series, declared: bool) -> "Column":
        codes, texts = distinct_texts(column)
        if not has_many_values(counts := np.bincount(codes[codes >= 0])):
            return cls(name, _categories(column, declared))
        kind = kind_of_texts(texts, counts)
        common: list[Value] = [*sorted(texts[n] for n in np.flatnonzero(counts >= FEWEST_ROWS))]
        words = None if kind == "identifier" else Words.fit(texts, counts, kind == "category")
        if not (common or words):
            notice(f"Column '{name}' holds texts that only tell the rows apart, so it is not used.")
        return cls(name, common, pools_rare=True, words=words)

    def check(self) -> None:
        require(self.categories is None or 0 <= self.fill <= self.n_codes)

    @property
    def n_codes(self) -> int:
        """Count the codes of its values, or return 0 for numbers."""
        return len(self.categories or ()) + self.pools_rare

    def codes(self, cells: pd.Series) -> Floats:
        assert self.categories is not None
        codes, values = distinct_texts(cells) if self.pools_rare else distinct_values(cells)
        places = places_among(values, self.categories)
        other = len(self.categories) if self.pools_rare else UNSEEN
        return np.append(np.where(places < 0, other, places), np.nan)[codes]

    def further_features(self, own: Floats, table: pd.DataFrame, place: int) -> list[Floats]:
        """Given its own feature, return the others, as `further_layout` lists them."""
        parts = calendar_parts(own) if self.calendar else {}
        features = [parts[name] for name in self.calendar]
        if self.words:
            codes, texts = distinct_texts(table.iloc[:, place])
            features += list(self.words.read([*texts, ""])[codes].T)
        return [*features, np.isnan(own) * 1.0] if self.marks_gaps else features

    def further_layout(self) -> list[tuple[int, float]]:
        """Return each further feature's number of categories, and its fill."""
        n_directions = self.words.directions.shape[1] if self.words else 0
        fills = [*self.calendar.values(), *[0.0] * n_directions]
        return [(0, fill) for fill in fills] + [(2, 0.0)] * self.marks_gaps


def numbers_at_once(
    table: pd.DataFrame, columns: Sequence[Column], notation: Notation
) -> tuple[Floats, Ints]:
    """Return a matrix with the columns that are finite numbers already, and the others' places."""
    is_ready = np.array(
        [
            dtype.kind in "fiu" and each.categories is None and each.name not in notation.dates
            for each, dtype in zip(columns, table.dtypes.tolist(), strict=True)
        ]
    )
    if is_ready.all():
        values = np.ascontiguousarray(table.to_numpy(np.float64, na_value=np.nan))
    else:
        values = np.zeros(table.shape)
        values[:, is_ready] = table.iloc[:, is_ready].to_numpy(np.float64, na_value=np.nan)
    return values, np.flatnonzero(~is_ready | np.isinf(values).any(axis=0))


def _own_features(table: pd.DataFrame, columns: Sequence[Column], notation: Notation) -> Floats:
    """Return a number, an instant or a code for each cell, and NaN for a gap."""
    values, others = numbers_at_once(table, columns, notation)
    for place in others.tolist():
        cells, column = table.iloc[:, place], columns[place]
        if column.categories is None:
            values[:, place] = notation.instants(cells.rename(column.name))
        else:
            values[:, place] = column.codes(cells)
    return values


def _with_gaps_marked(columns: Sequence[Column], values: Floats) -> Iterable[Column]:
    """Give gaps their own category, or an indicator, which columns with the same gaps share."""
    gaps, patterns = np.isnan(values), set()
    are_partial = np.asarray(gaps.any(axis=0) & ~gaps.all(axis=0))
    for column, its, is_partial in zip(columns, gaps.T, are_partial, strict=True):
        if is_partial and column.categories is not None:
            yield replace(column, fill=float(column.n_codes))
        elif is_partial and its.tobytes() not in patterns:
            patterns.add(its.tobytes())
            yield replace(column, marks_gaps=True)
        else:
            yield column


def _calendar(seconds: Floats) -> dict[str, float]:
    parts = calendar_parts(seconds[~np.isnan(seconds)])
    return {name: float(part.mean()) for name, part in parts.items() if (part != part[:1]).any()}


@dataclass(frozen=True)
class Schema:
    """A table's columns and classes, and the way that it was written, as JSON values and arrays."""

    columns: list[Column]
    classes: list[Value]
    notation: Notation = field(default_factory=Notation)

    @classmethod
    def fit(
        cls, table: pd.DataFrame, classes: Iterable[Any], declared: bool = False,
        notation: Notation | None = None, is_plain: bool = False,
    ) -> "Schema":  # fmt: skip
        """Learn from training rows. With `declared`, keep categories that no row has, like Weka.

        With `is_plain`, dates and text are categories, and gaps are only filled.
        """
        names = [str(name) for name in table.columns]
        notation = (notation or Notation().with_text_of(table)).only(names)
        notation = replace(notation, dates={}) if is_plain else notation
        columns = []
        for place, (name, dtype) in enumerate(zip(names, table.dtypes, strict=True)):
            is_written = name in notation.dates or (name in notation.numbers and not is_plain)
            if dtype.kind not in "OSU" or is_written or not holds_text(table.iloc[:, place]):
                columns.append(Column(name, None))
            elif is_plain:
                columns.append(Column(name, _categories(table.iloc[:, place], declared)))
            else:
                columns.append(Column.of_text(name, table.iloc[:, place], declared))
        values = _own_features(table, columns, notation)
        fills = _fills(values, [each.categories is not None for each in columns]).tolist()
        columns = [
            replace(each, fill=fill, calendar=_calendar(own) if each.name in notation.dates else {})
            for each, fill, own in zip(columns, fills, values.T, strict=True)
        ]
        marked = columns if is_plain else list(_with_gaps_marked(columns, values))
        return cls(marked, [plain(each) for each in classes], notation)

    @cached_property
    def _layout(self) -> list[tuple[int, float]]:
        """Each feature's number of categories, and its fill."""
        own = [
            (0 if each.categories is None else max(each.n_codes, int(each.fill) + 1), each.fill)
            for each in self.columns
        ]
        return own + [feature for each in self.columns for feature in each.further_layout()]

    @cached_property
    def n_values(self) -> Ints:
        """See `Features.n_values`."""
        return np.array([size for size, _ in self._layout], dtype=np.int64)

    def read(self, table: Any, keep_table: bool = False) -> Features:
        """Encode a DataFrame or an array whose columns are in the training table's order."""
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
        values = _own_features(frame, self.columns, self.notation)
        if len(self.n_values) > len(self.columns):
            further = (
                feature
                for place, column in enumerate(self.columns)
                for feature in column.further_features(values[:, place], frame, place)
            )
            values = np.ascontiguousarray(np.column_stack([values, *further]))
        gaps = np.isnan(values)
        if has_gaps := gaps.any():
            values = np.where(gaps, [fill for _, fill in self._layout], values)
        return Features(
            values, self.n_values, gaps if has_gaps else None, table if keep_table else None
        )

    def labels(self, y: pd.Series) -> Ints:
        """Return each row's place among the classes, or -1 for a gap or another class."""
        codes, values = pd.factorize(y)
        return np.append(places_among(values.tolist(), self.classes), -1)[codes]
