"""Working out what each column of someone's table of scores holds."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mcc.common.errors import InputError
from mcc.data.formats.delimited.cells import Row
from mcc.data.formats.numerals import MISSING_NUMBERS, parse_number
from mcc.data.formats.table import find_column
from mcc.stats.metric_names import is_time, words
from mcc.stats.options import Layout

# Matched against a column's name in lower case, with only its letters and digits.
DATASET = "(dataset|data|problem|task|benchmark|corpus)s?(name|id)?"
METHOD = (
    "(method|reduction|algorithm|algo|classifier|clf|model|estimator|approach|framework|scheme)"
    "s?(name|id)?"
)
_REPEAT = (
    "(repeat|repetition|rep|replicate|run|trial|seed|iter(ation)?|resample|split|fold)(id|no)?"
)
METRIC_VALUE = ("score", "value", "mean", "result")
_ROW_NUMBER = "|unnamed0|index|id|no|nr|row"
_SIZE = re.compile(
    "[nk]|(n|no|nb|num|number)?(of)?(inst(ances)?|samples|examples|rows|obs(ervations)?|size"
    "|feat(ure)?s?|attr(ibute)?s?|columns|variables|dim(ension)?s?|classes|labels)"
)
_BOOKKEEPING = "(app)?version|tag"
_BUDGET = "constraint|(time)?(budget|limit)"
_SPREAD = re.compile(
    r"\b((standard|std) (dev\w*|err\w*)|s(t?d|tdd?ev|em?|tderr)|deviation|variance)\b"
)
_MOST_CONDITIONS = 50
_SWEPT_KEY = re.compile(r"(seed|ties|datasets|filter|prepare|splits|learners|reductions)(\..+)?")
# Papers and Weka mark a significant difference after the number.
_SCORE = re.compile(r"\**([^±(*]+?)[\s*]*((±|\+/?-).+|\(.+\))?[\s*v†‡•◦∘↑↓]*")
_BEGINS_AS_A_SCORE = re.compile(r"\W*\d*\.\d+(?![.\d])")


def parse_score(cell: str) -> float | None:
    """NaN if missing, None if no number. Of `85.2 ± 1.3` or `85.2 (1.3) *`, the first number."""
    if cell in MISSING_NUMBERS:
        return math.nan
    match = _SCORE.fullmatch(cell)
    return parse_number(match[1], ".") if match else None


def bare_name(name: str) -> str:
    """A column's name as the patterns see it. Weka begins the name of a key with `Key_`."""
    return re.sub(r"^key_|[\W_]", "", name.lower())


@dataclass
class Roles:
    """Which columns of a table of scores hold what, by position."""

    dataset: int | None
    repeats: list[int]
    learner: int | None
    methods: list[int]
    """Empty in a wide table, whose score columns are the methods."""
    selection: int | None
    metric: int | None
    groups: list[int]
    scores: list[int]
    unused: list[int]
    has_metric_per_row: bool
    """Whether the metric column only labels each row, and is not needed to tell rows apart."""


class _RoleFinder:
    """A table's columns, which `find_roles` takes one by one as it gives each a role."""

    def __init__(self, header: Row, body: list[Row], where: str) -> None:
        self.names, self.where = header.cells, where
        self.cells = list(zip(*(row.cells for row in body), strict=True))
        self.free = list(range(len(self.names)))

    def known(self, column: int) -> list[str]:
        return [cell for cell in self.cells[column] if cell not in MISSING_NUMBERS]

    def is_numeric(self, column: int) -> bool:
        known = [parse_score(cell) for cell in self.known(column)]
        return known.count(None) <= len(known) / 2

    def begins_as_scores(self, column: int) -> bool:
        known = self.known(column)
        return sum(bool(_BEGINS_AS_A_SCORE.match(cell)) for cell in known) > len(known) / 2

    def holds_names(self, column: int) -> bool:
        """Scores have fractions, while names are words or whole numbers."""
        numbers = [cell for cell in set(self.known(column)) if parse_score(cell) is not None]
        is_whole = all(cell.removesuffix(".0").isdecimal() for cell in numbers)
        return is_whole or not self.is_numeric(column)

    def take(self, pattern: str) -> int | None:
        for column in self.free:
            if re.fullmatch(pattern, bare_name(self.names[column])) and self.holds_names(column):
                self.free.remove(column)
                return column
        return None

    def take_named(self, names: Sequence[str]) -> list[int]:
        found = [self.names.index(find_column(name, self.names, self.where)) for name in names]
        for column in found:
            if column not in self.free:
                raise InputError(f"'{self.names[column]}' is given two roles. Give it one.")
            self.free.remove(column)
        return found

    def take_first_of_text(self) -> int | None:
        column = next((each for each in self.free if not self.is_numeric(each)), None)
        if column is not None:
            self.free.remove(column)
        return column

    def take_row_numbers(self) -> int | None:
        is_unclaimed = 0 in self.free and self.is_numeric(0)
        return self.take(_ROW_NUMBER) if is_unclaimed else None

    def n_distinct(self, columns: Sequence[int | None]) -> int:
        return len(set(zip(*(self.cells[c] for c in columns if c is not None), strict=True)))

    def repeats_itself(self, columns: Sequence[int | None]) -> bool:
        return 0 < self.n_distinct(columns) < len(self.cells[0])

    def is_condition(self, column: int, methods: list[int]) -> bool:
        """Whether it could be a budget or a noise level: a few values, each shared by methods."""
        values = pd.Series(self.cells[methods[0]] if methods else range(len(self.cells[0])))
        n_methods = values.groupby(list(self.cells[column])).nunique()
        return len(n_methods) <= _MOST_CONDITIONS and n_methods.min() > 1

    def numbers(self, columns: list[int]) -> pd.DataFrame:
        return pd.DataFrame({c: map(parse_score, self.cells[c]) for c in columns}, dtype=float)

    def beside_the_methods(self, columns: list[int]) -> list[int]:
        """Of a wide table's columns of numbers, those named as times or as sizes of data sets."""
        values = self.numbers(columns)
        timed = [column for column in columns if is_time(self.names[column])]
        typical = values.drop(columns=timed).median(axis=1)
        is_far = values.sub(typical, axis=0).abs().div(typical.abs(), axis=0).median() > 0.25
        # Nearly all, since a row of means may follow.
        is_whole = (values % 1 == 0).sum() > 0.7 * values.count()
        found = [column for column in timed if is_far[column]]
        for column in columns:
            name = bare_name(self.names[column])
            is_size = self.names[column].startswith("#") or _SIZE.fullmatch(name)
            is_count = is_whole[column] and is_far[column] and not is_whole.all()
            if is_size and (len(name) > 1 or is_count):  # A method may well be called K.
                found.append(column)
        return found if len(found) < len(columns) else []

    def mixtures(self, columns: list[int]) -> list[int]:
        """Of a long table's metrics, those that copy now one of the others and now another."""
        values, found = self.numbers(columns).abs(), []
        for column in (c for c in columns if self.names[c].lower() in METRIC_VALUE):
            rows = values[values[column].notna()]
            is_copy = rows.drop(columns=column).sub(rows[column], axis=0).abs() < 1e-5
            if is_copy.any(axis=1).mean() > 0.9 and not is_copy.all().any():
                found.append(column)
        return found


def _take_methods(columns: _RoleFinder, dataset: int | None) -> tuple[int | None, list[int]]:
    """Return the column of learners, if there is one beside the methods', and the methods'."""
    method, learner = columns.take(METHOD), columns.take("learners?(name|id)?")
    if method is None:
        method, learner = learner, None
    settings = columns.take("schemeoptions|candidate")
    if method is not None and columns.is_numeric(method) and not columns.repeats_itself([dataset]):
        # One row for each data set: this is a method that happens to be called "model".
        columns.free, method = sorted([*columns.free, method]), None
    return learner, [each for each in (method, settings) if each is not None]


def _is_no_score(name: str) -> bool:
    return bool(_SPREAD.search(words(name)) or re.fullmatch(_BOOKKEEPING, bare_name(name)))


def find_roles(header: Row, body: list[Row], where: str, layout: Layout) -> Roles:
    columns = _RoleFinder(header, body, where)
    columns.free = [c for c in columns.free if columns.names[c] not in layout.ignore]
    given = columns.take_named([layout.dataset_column] if layout.dataset_column else [])
    methods = columns.take_named(layout.method_column)
    repeats = columns.take_named(layout.repeat_column)
    kept = columns.take_named([name for name in layout.keep if name in columns.names])
    dataset, row_numbers = given[0] if given else columns.take(DATASET), columns.take_row_numbers()
    learner, methods = (None, methods) if methods else _take_methods(columns, dataset)
    selection = columns.take("selection") if methods else None
    metric = columns.take("(metric|measure)(name)?")
    # In mcc's own scores, a swept key such as `seed` must not be taken for a repeat.
    is_ours = learner is not None and selection is not None
    groups = [c for c in columns.free if is_ours and _SWEPT_KEY.fullmatch(columns.names[c])]
    columns.free = [column for column in columns.free if column not in groups]
    like_repeats = list(iter(lambda: columns.take(_REPEAT), None))
    repeats = repeats or like_repeats.copy()
    if dataset is None:
        dataset = columns.take_first_of_text()
    if dataset is None and not repeats:
        if methods or row_numbers is None:
            raise InputError(
                f"{where}, line {header.line}: no column names the data sets. Name one with "
                "--dataset-column. If the rows are repeats on one data set, number them in a "
                "column 'repeat'; if each column is a data set, add --transpose."
            )
        dataset = row_numbers
    keys = [dataset, learner, selection, *groups]
    if not methods and columns.repeats_itself([*keys, metric, *repeats]):
        methods = [each for each in [columns.take_first_of_text()] if each is not None]
    keys += methods
    # A seed that each run drew for itself would hide how the rows are paired or grouped.
    seeds = [c for c in repeats if "seed" in bare_name(columns.names[c])]
    is_drawn = len(seeds) < len(repeats) or columns.n_distinct(seeds) > len(body) / 2
    seeds = seeds if is_drawn and not layout.repeat_column else []
    keys += [column for column in repeats if column not in seeds]
    text = [column for column in columns.free if not columns.is_numeric(column)]
    budgets = [c for c in columns.free if re.fullmatch(_BUDGET, bare_name(columns.names[c]))]
    for column in sorted({*text, *budgets}):
        known = [*keys, metric, *groups]
        tells_apart = columns.n_distinct([*known, column]) > columns.n_distinct(known)
        if is_ours or (tells_apart and columns.is_condition(column, methods)):
            groups.append(column)
    if len(seeds) == len(repeats) or columns.repeats_itself([*keys, metric, *groups]):
        keys += seeds
    repeats, rest = [c for c in repeats if c in keys], [c for c in columns.free if c not in groups]
    # A method with marks that we do not know must be refused, not passed over.
    unused = [c for c in rest if c in text and (methods or not columns.begins_as_scores(c))]
    unused += [c for c in rest if c not in text and _is_no_score(columns.names[c])]
    scores = [column for column in rest if column not in unused]
    if not methods:
        unused += columns.beside_the_methods(scores)
    elif metric is None:
        unused += columns.mixtures(scores)
    scores = sorted(kept + [column for column in scores if column not in unused])
    unused = sorted(unused + [column for column in like_repeats if column not in repeats])
    per_row = metric is not None and not columns.repeats_itself([*keys, *groups])
    return Roles(
        dataset, repeats, learner, methods, selection, metric, groups, scores, unused, per_row
    )
