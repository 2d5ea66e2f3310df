"""Giving new rows the columns and types of the training rows. Nothing is guessed afresh."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.common.errors import InputError, notice, suggest
from mcc.common.prose import counted, listed, shortened
from mcc.data.formats.delimited.columns import typed_column
from mcc.data.formats.numerals import MISSING_NUMBERS, parse_number
from mcc.data.formats.table import RawColumn, loosely
from mcc.data.matching import Value, places_among
from mcc.data.schema import Schema
from mcc.data.sources.memory import as_categories, holds_numbers


@dataclass(frozen=True)
class Block:
    """Some new rows, under their own names, as the text or the types that they came with."""

    frame: pd.DataFrame
    where: str
    lines: Sequence[int]
    unit: str = "line"
    """What `lines` count."""
    mark: str | None = "."
    """The decimal mark of numbers that are written as text, if known."""

    def place(self, row: int) -> str:
        return f"{self.where}, {self.unit} {self.lines[row]}"


def positions(wanted: Sequence[str], names: Sequence[str], where: str) -> dict[str, int]:
    """Return the place among `names` of each wanted column that is there, case and spaces apart."""
    exact: dict[str, list[int]] = {}
    alike: dict[str, list[int]] = {}
    claimed = set(wanted)
    for place, name in enumerate(names):
        exact.setdefault(name, []).append(place)
        if name not in claimed:
            alike.setdefault(loosely(name), []).append(place)
    found = {}
    for name in wanted:
        places = exact.get(name) or alike.get(loosely(name), [])
        if len(places) > 1:
            raise InputError(f"{where} has {len(places)} columns named '{name}'. Keep only one.")
        if places:
            found[name] = places[0]
    return found


def required_positions(wanted: Sequence[str], names: Sequence[str], where: str) -> list[int]:
    found = positions(wanted, names, where)
    if missing := [name for name in wanted if name not in found]:
        hint = suggest(missing[0], set(names) - set(wanted))
        raise InputError(
            f"{where} has no column {listed([repr(name) for name in missing], 8, 'or')}. "
            + (hint if hint.endswith("?") else "Add what is missing, with empty cells if unknown.")
        )
    return [found[name] for name in wanted]


def _parsed(column: pd.Series, mark: str | None, place: Callable[[int], str]) -> Floats:
    cells = column.to_numpy(object)
    if mark != ",":
        with suppress(ValueError, TypeError):
            return cells.astype(float)
    text = as_categories(column)
    spellings = [*text.categories, ""]
    words = RawColumn.of(np.array(spellings, dtype=object)[text.codes])
    words = words.blanked(np.isin(words.spellings, list(MISSING_NUMBERS))[words.codes])
    with suppress(ValueError):
        if mark != ",":
            return words.as_numbers([float(word or "nan") for word in words.spellings])
    numbers = typed_column(words, str(column.name), mark, place)
    if isinstance(numbers, np.ndarray):
        return numbers
    known = list(filter(None, words.spellings))
    word = next((each for each in known if parse_number(each, mark or ".") is None), known[0])
    raise InputError(
        f"{place(words.first_row(word))}: '{shortened(word)}' is not a number, but column "
        f"'{column.name}' held numbers in training. Correct it, or leave it empty."
    )


def as_numbers(column: pd.Series, block: Block) -> Floats:
    if holds_numbers(column):
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        numbers = _parsed(column, block.mark, block.place)
    if np.isinf(numbers).any():
        raise InputError(
            f"{block.place(int(np.isinf(numbers).argmax()))}: column '{column.name}' holds an "
            "infinite value. Write a finite number there, or leave it empty."
        )
    return numbers


def as_trained(column: pd.Series, categories: Sequence[Value]) -> pd.Categorical:
    """Return the column with the trained categories first, and then any new ones."""
    given = as_categories(column)
    values = map(float, given.categories) if holds_numbers(column) else given.categories
    places = places_among(values, categories)
    new = given.categories[places < 0]
    places[places < 0] = len(categories) + np.arange(len(new))
    names = pd.Index([*categories, *new], dtype=str)
    return pd.Categorical.from_codes(np.append(places, -1)[given.codes], names)


class ColumnMatcher:
    """Conforms block after block to the training columns, and counts what it had not seen."""

    def __init__(self, schema: Schema) -> None:
        self._names = [each.name for each in schema.columns]
        self._trained = {c.name: c.categories for c in schema.columns if c.categories is not None}
        self._unseen: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._n_empty = 0

    def _categories(self, name: str, column: pd.Series) -> pd.Categorical:
        values = as_trained(column, self._trained[name])
        is_unseen = values.codes >= len(self._trained[name])
        if is_unseen.any():
            self._unseen[name] += int(is_unseen.sum())
            self._examples.setdefault(name, shortened(values[int(is_unseen.argmax())]))
        return values

    def features(self, block: Block) -> pd.DataFrame:
        places = required_positions(self._names, list(block.frame), block.where)
        columns: dict[str, object] = {}
        for name, (_, column) in zip(self._names, block.frame.iloc[:, places].items(), strict=True):
            is_text = name in self._trained
            columns[name] = self._categories(name, column) if is_text else as_numbers(column, block)
        features = pd.DataFrame(columns)
        self._n_empty += int(features.isna().all(axis=1).sum())
        return features

    def give_notices(self, where: str) -> None:
        if self._unseen:
            parts = [
                f"{count:,} in '{name}' (such as '{self._examples[name]}')"
                for name, count in self._unseen.items()
            ]
            notice(f"{where} has categories unseen in training. Rows with one: {listed(parts)}.")
        if self._n_empty:
            notice(
                f"{where} has {counted(self._n_empty, 'row')} with no value at all, which the "
                "model labels as it would a typical row."
            )
