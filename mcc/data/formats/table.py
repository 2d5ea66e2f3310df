"""The columns that readers build, and how a column is found by its name."""

import datetime
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.arrays import Bools, Floats, Ints
from mcc.common.errors import InputError, suggest
from mcc.data.formats.numerals import BLANKS, NumberFormat
from mcc.data.formats.text import normalised


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """What a reader returns: every column of a file, labels included, as float64 or categories."""

    frame: pd.DataFrame
    target: str
    """The column of labels, unless the user names another."""
    lines: Sequence[int] | None = None
    """Each row's line in the file, where the reader kept count."""
    stated_target: str | None = None
    """The column that a comment in the file calls the class."""
    omits_zeros: bool = False
    """The format does not mention a column whose values are all zero."""
    has_names: bool = True
    declares_values: bool = False
    mark: str | None = None
    """The decimal mark of a file without types, if it showed one."""
    numbers: dict[str, NumberFormat] = field(default_factory=dict)
    """How such a file wrote those columns whose numbers are not plain."""
    units: list[str] = field(default_factory=list)


class RawColumn(NamedTuple):
    """A column of cells with no type yet: its distinct spellings, and each row's code for one."""

    codes: Ints
    spellings: list[str]
    """In order of first appearance."""

    @classmethod
    def of(cls, cells: Sequence[str] | np.ndarray) -> "RawColumn":
        codes, spellings = pd.factorize(np.asarray(cells, dtype=object))
        return cls(codes, [spelling.strip() for spelling in spellings])

    def first_row(self, spelling: str) -> int:
        return int((self.codes == self.spellings.index(spelling)).argmax())

    def blanked(self, rows: Bools) -> "RawColumn":
        """Return the column with these rows emptied."""
        if not rows.any():
            return self
        codes, kept = pd.factorize(np.where(rows, -1, self.codes))
        return RawColumn(codes, [self.spellings[code] if code >= 0 else "" for code in kept])

    def as_numbers(self, meanings: Sequence[float | None]) -> Floats:
        """Return the column, given what each spelling means; None is missing."""
        return np.array(meanings, dtype=float)[self.codes]

    def as_nominal(
        self, meanings: Sequence[str | None], categories: Sequence[str] | None = None
    ) -> pd.Categorical:
        if categories is None:
            # Unlike a set, a dict keeps the file's order, which is often nearly sorted.
            categories = sorted(each for each in dict.fromkeys(meanings) if each is not None)
        index = pd.Index(categories, dtype=str)
        codes = index.get_indexer(pd.Index(meanings, dtype=object))
        return pd.Categorical.from_codes(codes[self.codes], index)


def default_target(names: Sequence[str]) -> str:
    return next((name for name in names if name.lower() == "class"), names[-1])


def loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def matching_column(name: str, names: Collection[str]) -> str | None:
    """Return the column called `name`, or the only one that differs just in case or spacing."""
    if name in names:
        return name
    alike = [each for each in names if loosely(each) == loosely(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, names: Collection[str], where: str) -> str:
    if (found := matching_column(name, names)) is None:
        raise InputError(f"{where} has no column '{name}'. {suggest(name, names)}")
    return found


def number_as_label(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def cell_text(value: object) -> str:
    """Spell a value of any type as a CSV file would."""
    if isinstance(value, float | np.floating):
        return number_as_label(float(value))
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, pd.Timestamp):
        value = str(value).removesuffix(" 00:00:00")
    return normalised(str(value)).strip()


def holds_numbers(column: pd.Series) -> bool:
    if column.dtype.kind in "iufm":
        return True
    numeric = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
    return types.infer_dtype(column.dropna()) in numeric


def holds_text(column: pd.Series) -> bool:
    """Say whether a column of no numeric type has anything that is read as text, such as a date."""
    texts = str, bytes, datetime.date, datetime.time
    return column.dtype != object or any(isinstance(value, texts) for value in column)


def as_floats(column: pd.Series) -> Floats:
    """A length of time counts in seconds."""
    numbers = column.dt.total_seconds() if column.dtype.kind == "m" else column
    return numbers.to_numpy(np.float64, na_value=np.nan)


def distinct_values(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Return each row's place among the column's values or declared categories; -1 is a gap."""
    if isinstance(given := column.array, pd.Categorical):
        return given.codes, given.categories.tolist()
    codes, values = pd.factorize(given)
    return codes, list(values)


def distinct_texts(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each row's place among the texts that the column holds, or -1 for a gap."""
    codes, values = pd.factorize(column)
    places: dict[str, int] = {}
    own = [
        -1 if text in BLANKS else places.setdefault(text, len(places))
        for text in map(cell_text, values.tolist())
    ]
    return np.array([*own, -1])[codes], list(places)
