"""Giving new rows the columns and types of the training rows. Nothing is guessed afresh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcc.common.arrays import Bools
from mcc.common.errors import InputError, notice, suggest
from mcc.common.prose import counted, listed, shortened
from mcc.data.dataset import is_nominal
from mcc.data.features import UNSEEN
from mcc.data.formats.numerals import BLANKS
from mcc.data.formats.table import cell_text, distinct_values, loosely
from mcc.data.matching import Value, places_among
from mcc.data.schema import Schema, numbers_at_once
from mcc.data.sources.memory import as_categories


@dataclass(frozen=True)
class Block:
    """Some new rows, under their own names, as the text or the types that they came with."""

    frame: pd.DataFrame
    where: str
    lines: Sequence[int]
    unit: str = "line"
    """What `lines` count."""
    mark: str | None = None
    """The decimal mark that the file's own numbers show, if any."""

    def place(self, row: int) -> str:
        return f"{self.where}, {self.unit} {self.lines[row]}"

    def take(self, rows: Bools) -> "Block":
        return replace(self, frame=self.frame[rows], lines=np.asarray(self.lines)[rows].tolist())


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


def as_trained(column: pd.Series, categories: Sequence[Value]) -> pd.Categorical:
    """Return the column with the trained categories first, and then any new ones."""
    codes, values = distinct_values(column)
    texts, places = [cell_text(value) for value in values], places_among(values, categories)
    new = dict.fromkeys(texts[n] for n in np.flatnonzero(places < 0) if texts[n] not in BLANKS)
    names = [*categories, *(new if is_nominal(column) else sorted(new))]
    if new:
        place_of = {name: place for place, name in enumerate(names)}
        places = np.where(places < 0, [place_of.get(text, -1) for text in texts], places)
    return pd.Categorical.from_codes(np.append(places, -1)[codes], pd.Index(names, dtype=str))


class ColumnMatcher:
    """Conforms block after block to the training columns, and counts what it had not seen."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._unseen: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._n_empty = 0

    def count_unseen(self, table: pd.DataFrame) -> None:
        """Note the new categories of a table whose columns are in training's order."""
        for place, column in enumerate(self._schema.columns):
            if column.categories is None or column.pools_rare:
                continue
            if len(rows := np.flatnonzero(column.codes(table.iloc[:, place]) == UNSEEN)):
                self._unseen[column.name] += len(rows)
                self._examples.setdefault(column.name, shortened(str(table.iat[rows[0], place])))

    def conformed(self, block: Block) -> pd.DataFrame:
        """Return the training columns, as float64 and categories. Refuse a cell by its line."""
        columns, notation = self._schema.columns, self._schema.notation
        names = [each.name for each in columns]
        table = block.frame.iloc[:, required_positions(names, list(block.frame), block.where)]
        values, others = numbers_at_once(table, columns, notation)
        if not len(others):
            return pd.DataFrame(values, columns=names)
        typed: dict[str, object] = dict(zip(names, values.T, strict=True))
        for place in others.tolist():
            cells, column = table.iloc[:, place], columns[place]
            cells.name = name = column.name
            if name in notation.dates:
                notation.instants(cells, block.place)
            if name in notation.dates or column.pools_rare:
                typed[name] = as_categories(cells)
            elif column.categories is None:
                typed[name] = notation.as_numbers(cells, block.place, block.mark)
            else:
                typed[name] = as_trained(cells, column.categories)
        return pd.DataFrame(typed)

    def features(self, block: Block) -> pd.DataFrame:
        """Conform a block, and count what the notices will mention."""
        table = self.conformed(block)
        self.count_unseen(table)
        self._n_empty += int(table.isna().to_numpy().all(axis=1).sum())
        return table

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
