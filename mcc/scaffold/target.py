"""Which column of a user's table is likely to hold the labels."""

import re

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.data.dataset import is_nominal
from mcc.data.formats.numerals import MISSING_NUMBERS, is_number
from mcc.data.formats.table import ParsedFile
from mcc.data.leaks.columns import ID_NAME

MANY_CLASSES = 20
_TARGET_NAME = re.compile(r"(?i)(class|target)?[ _]?(labels?|target|class)|y")
_WORDS_OF_A_SENTENCE = 5


def likely_target(table: ParsedFile, where: str) -> str:
    """Improve on the reader's default where that is just the last column."""
    frame = table.frame
    if table.stated_target:
        return table.stated_target
    if table.target.lower() == "class" or table.target != frame.columns[-1]:
        return table.target
    if named := [name for name in frame if _TARGET_NAME.fullmatch(name)]:
        best = max(reversed(named), key=len)
        if best != "y" or "x" not in frame:
            return best
    if not (flaw := _flaw(table.target, frame[table.target])):
        return table.target
    problem = f"{where}: the last column, '{table.target}', {flaw}"
    if not (others := possible_targets(frame)):
        raise InputError(f"{problem}, and no other looks like labels. Name them with --target.")
    notice(f"{problem}, so '{others[-1]}' is the target. If that is wrong, use --target.")
    return others[-1]


def possible_targets(frame: pd.DataFrame) -> list[str]:
    """List the columns that could hold classes, the likeliest last: text with few values."""
    ranks = {}
    for name, column in frame.items():
        n_values = column.nunique()
        are_few, is_text = n_values <= MANY_CLASSES, not is_numeric(column)
        if (are_few or is_text) and n_values <= len(column) / 2 and not _flaw(str(name), column):
            ranks[str(name)] = are_few, is_text
    return sorted(ranks, key=ranks.__getitem__)


def is_numeric(column: pd.Series) -> bool:
    """Say whether a column holds numbers, even if it was read as text."""
    if not is_nominal(column):
        return True
    return all(is_number(value) or value in MISSING_NUMBERS for value in column.cat.categories)


def _flaw(name: str, column: pd.Series) -> str | None:
    """Say why a column cannot be the target, if it cannot."""
    n_values, n_filled = column.nunique(), column.count()
    if n_filled < len(column) / 2:
        return "is mostly empty"
    if n_values < 2:
        return "has a single value"
    if ID_NAME.fullmatch(name) and column.is_unique:
        return "looks like an identifier"
    if is_numeric(column):
        return None
    n_words = pd.Series(column.cat.categories).str.split().str.len().mean()
    are_sentences = n_values > MANY_CLASSES and n_words >= _WORDS_OF_A_SENTENCE
    return "is free text" if are_sentences or n_values > max(2, n_filled / 2) else None
