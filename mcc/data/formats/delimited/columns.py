"""Whether a column of untyped cells holds numbers or text."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.common.errors import InputError, notice
from mcc.common.prose import shortened
from mcc.common.spreadsheet import restore
from mcc.data.formats.numerals import (
    BLANKS,
    MISSING_NUMBERS,
    NumberFormat,
    is_number,
    parse_number,
    unit_sign,
)
from mcc.data.formats.table import RawColumn

# So many distinct numbers are measurements, and so few words among them are slips.
_MANY_NUMBERS, _FEW_WORDS = 10, 5


def text_column(words: RawColumn) -> pd.Categorical:
    return words.as_nominal([None if word in BLANKS else restore(word) for word in words.spellings])


def typed_column(
    words: RawColumn, name: str, mark: str | None, place: Callable[[int], str]
) -> tuple[Floats, NumberFormat] | tuple[pd.Categorical, None]:
    """`mark` is the file's decimal mark, if known; `place` describes where a row is."""
    text, known = words, [word for word in words.spellings if word not in MISSING_NUMBERS]
    if not known and {"None", "none"} & set(words.spellings):
        return text_column(text), None
    if unit := _common_unit(known):
        notice(f"{place(words.first_row(known[0]))}: read column '{name}' as numbers of {unit}.")
        words = RawColumn(words.codes, [word.removesuffix(f" {unit}") for word in words.spellings])
        known = [word.removesuffix(f" {unit}") for word in known]
    if dashed := [word for word in known if word.endswith("-") and is_number(word)]:
        problem = f"{place(words.first_row(dashed[0]))}: '{dashed[0]}' in column '{name}'"
        if _are_debits(dashed, known):
            notice(f"{problem} is read as a negative number, as are others that end in a dash.")
            signed = {word: f"-{word[:-1]}" for word in dashed}
            words = RawColumn(words.codes, [signed.get(word, word) for word in words.spellings])
            known = [signed.get(word, word) for word in known]
        elif all(map(is_number, known)):
            notice(
                f"{problem} may be a range or a grade, so the column is read as categories. "
                "If it is a negative number, put the sign first."
            )
            return text_column(text), None
    readings = {each: numbers for each in ".," if (numbers := _read(known, each)) is not None}
    if not readings:
        _report_stray_words(words, known, name, mark or ".", place)
        return text_column(text), None
    if len(readings) == 2 and mark is None:
        for word in known:
            if "," in word and readings["."][word] != readings[","][word]:
                raise InputError(
                    f"{place(words.first_row(word))}: the comma of '{word}' in column '{name}' "
                    "could mark decimals or thousands. Save numbers with a decimal point and "
                    "without grouping."
                )
    own_mark = mark if mark and mark in readings else next(iter(readings))
    numbers, characters = readings[own_mark], set("".join(known))
    sign = _common_sign(words, numbers, name, place) if unit_sign("".join(characters)) else ""
    is_grouped = bool(characters & {".", ","} - {own_mark})
    written = NumberFormat(own_mark, unit or sign, is_grouped, bool(dashed))
    return words.as_numbers([numbers.get(word) for word in words.spellings]), written


def _are_debits(dashed: list[str], known: list[str]) -> bool:
    """Ledgers put the sign last: on some of a column's amounts, and never also first."""
    are_amounts = len(known) > _MANY_NUMBERS or any("." in word or "," in word for word in known)
    is_only_sign = all(is_number(word) and not word.startswith("-") for word in known)
    return are_amounts and is_only_sign and len(dashed) < len(known)


def _common_sign(
    words: RawColumn, numbers: dict[str, float], name: str, place: Callable[[int], str]
) -> str:
    """Beside 5%, a bare 6 could be 6% or 600%. Beside $5 it is $6, but €6 is not."""
    examples = {unit_sign(word): word for word in reversed(numbers) if numbers[word]}
    if "%" not in examples:
        examples.pop("", None)
    if len(examples) > 1:
        first, second, *_ = sorted(examples.values(), key=words.first_row)
        raise InputError(
            f"{place(words.first_row(second))}: column '{name}' has both '{first}' and '{second}', "
            "which may be on different scales. Write all its numbers alike, or drop the column."
        )
    return next(iter(examples), "")


def _common_unit(cells: list[str]) -> str | None:
    """Return the `mm` of `18 mm`, `4.5 mm` and so on, if all cells are like that."""
    unit = cells[0].rpartition(" ")[2] if len(cells) > 2 else ""
    is_common = all(
        cell.endswith(f" {unit}") and is_number(cell.removesuffix(f" {unit}")) for cell in cells
    )
    return unit if is_common and unit[:1] not in "0123456789%$€£¥" else None


def _read(cells: list[str], mark: str) -> dict[str, float] | None:
    numbers = {}
    for cell in cells:
        if (number := parse_number(cell, mark)) is None:
            return None
        numbers[cell] = number
    return numbers


def _report_stray_words(
    words: RawColumn, known: list[str], name: str, mark: str, place: Callable[[int], str]
) -> None:
    """Do not let a slip such as `12..5` quietly turn measurements into categories."""
    if not any(map(is_number, known[:100])):
        return
    strays = [word for word in known if parse_number(word, mark) is None]
    n_numbers = len(known) - len(strays)
    has_decimals = any(mark in word and is_number(word) for word in known)
    if n_numbers <= len(strays) or not (has_decimals or n_numbers > _MANY_NUMBERS):
        return
    stray_set = set(strays)
    share = np.array([word in stray_set for word in words.spellings])[words.codes].mean()
    problem = (
        f"{place(words.first_row(strays[0]))}: '{shortened(strays[0])}' is not a number, "
        f"unlike most of column '{name}'"
    )
    if n_numbers > _MANY_NUMBERS and len(strays) <= _FEW_WORDS and share <= 0.1:
        raise InputError(f"{problem}. Correct it, write ? if it is missing, or drop the column.")
    notice(f"{problem}, so the whole column is read as categories.")
