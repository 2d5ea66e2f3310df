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
from mcc.data.dataset import is_nominal
from mcc.data.formats.delimited.columns import typed_column
from mcc.data.formats.numerals import MISSING_NUMBERS, parse_number
from mcc.data.formats.table import RawColumn, cell_text, loosely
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


class Vocabulary:
    """The values that a column of text, or the target, had in training."""

    def __init__(self, trained: pd.Series) -> None:
        self._categories = trained.cat.categories
        self.seen = set(trained.cat.remove_unused_categories().cat.categories)
        spellings: dict[object, list[str]] = {}
        for value in self._categories:
            for key in {cell_text(value), self._meaning(value)}:
                spellings.setdefault(key, []).append(value)
        self._only = {key: found[0] for key, found in spellings.items() if len(found) == 1}

    @staticmethod
    def _meaning(text: str) -> object:
        """What is left of `007` or `TRUE` once another program has given it a type."""
        if text.lower() in ("true", "false"):
            return text.lower()
        with suppress(ValueError):
            return float(text)
        return text

    def _spelt_as_trained(self, text: str, was_a_number: bool) -> str:
        if text in self._categories:
            return text
        meaning = self._meaning(text)
        # As text, 7 and 007 are different codes, but 7.0 is how pandas writes 7 beside a gap.
        is_same = was_a_number or isinstance(meaning, str) or text.endswith(".0")
        return self._only.get(text) or (self._only.get(meaning, text) if is_same else text)

    def match(self, column: pd.Series) -> pd.Categorical:
        """Return the column with the trained categories first, and then any new ones."""
        given, were_numbers = as_categories(column), holds_numbers(column)
        texts = [self._spelt_as_trained(text, were_numbers) for text in given.categories]
        categories = self._categories.append(pd.Index(texts, dtype=str)).unique()
        places = np.append(categories.get_indexer(pd.Index(texts, dtype=str)), -1)
        return pd.Categorical.from_codes(places[given.codes], categories)


class ColumnMatcher:
    """Conforms block after block to the training columns, and counts what it had not seen."""

    def __init__(self, trained: pd.DataFrame) -> None:
        self._names = list(trained)
        self._vocabularies = {n: Vocabulary(c) for n, c in trained.items() if is_nominal(c)}
        self._unseen: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._n_empty = 0

    def _categories(self, name: str, column: pd.Series) -> pd.Categorical:
        vocabulary = self._vocabularies[name]
        values = vocabulary.match(column)
        is_unseen = np.append(~values.categories.isin(vocabulary.seen), False)[values.codes]
        if is_unseen.any():
            self._unseen[name] += int(is_unseen.sum())
            self._examples.setdefault(name, shortened(values[int(is_unseen.argmax())]))
        return values

    def features(self, block: Block) -> pd.DataFrame:
        places = required_positions(self._names, list(block.frame), block.where)
        columns: dict[str, object] = {}
        for name, (_, column) in zip(self._names, block.frame.iloc[:, places].items(), strict=True):
            is_text = name in self._vocabularies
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
