"""Numbers as spreadsheets spell them: decimal commas, thousands, percent, money and debits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

BLANKS = ("", "?")
_ABSENT = "NA N/A n.a. NaN None null <NA> <null> #N/A #NV #DIV/0! #VALUE! #NUM! #REF! #NULL!"
MISSING_NUMBERS = frozenset(
    [*BLANKS, "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}", "\\N", "Null"]
    + [spell(word) for word in _ABSENT.split() for spell in (str, str.lower, str.upper)]
)
"""Missing among numbers, though ordinary words in a column of text."""

_GAPS = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_SIGNS = tuple("%$€£¥")
_MONEY = r"\s?[$€£¥]\s?"


class StoredNumber(str):
    """A cell that a workbook holds as a number, so that its point surely marks decimals."""


def _grammar(mark: str, other_mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other_mark}{_GAPS}][0-9]{{3}})+"
    return re.compile(
        rf"(?P<sign>[-+\N{{MINUS SIGN}}]?)(?:{_MONEY})?(?=[{mark}]?[0-9])"
        rf"(?P<whole>{grouped}|[0-9]*)(?:[{mark}](?P<fraction>[0-9]*))?"
        rf"(?:(?P<exponent>[eE][-+]?[0-9]+)|(?P<percent>\s?%)|{_MONEY})?"
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_FULL_WIDTH = {0xFEE0 + code: code for code in b"0123456789.,+-%"}
_DEBIT = re.compile(r"\((.+)\)")
_INFINITE = re.compile(r"(?i)[-+]?(inf|infinity|∞)", re.ASCII)


def parse_number(cell: str, mark: str) -> float | None:
    """Return the number that `cell` spells with this decimal mark, if it spells one."""
    if not cell.isascii():
        cell = cell.translate(_FULL_WIDTH)
    if debit := _DEBIT.fullmatch(cell):
        cell = f"-{debit[1]}"
    match = _GRAMMARS[mark].fullmatch(cell)
    if not match:
        return float("inf") if _INFINITE.fullmatch(cell) else None
    sign, whole, fraction, exponent, percent = match.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    number = float(f"0{digits}.{fraction}{'e-2' if percent else exponent}")
    return number if sign in ("", "+") else -number


def _could_be_number(cell: str, mark: str) -> bool:
    """Only its column can show whether `50-` is a debit or an open range."""
    return parse_number(cell.removesuffix("-"), mark) is not None


def is_number(cell: str) -> bool:
    return _could_be_number(cell, ".") or _could_be_number(cell, ",")


def unit_sign(cell: str) -> str:
    """Return the percent or currency sign of a number, if it has one."""
    return next((sign for sign in cell.translate(_FULL_WIDTH) if sign in _SIGNS), "")


def decimal_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """Return the mark that a file's numbers show, or None if they could have either."""
    marks = set()
    for column in columns:
        cells = set(column) - MISSING_NUMBERS
        fitting = [mark for mark in ".," if all(_could_be_number(cell, mark) for cell in cells)]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True)
class NumberFormat:
    """How a column wrote its numbers in training."""

    mark: str = "."
    unit: str | None = ""
    """A word such as mm, a currency sign, or the percent sign. None if it was not recorded."""
    is_grouped: bool = False
    """The other mark stood between thousands."""
    signs_last: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether `float` reads rightly all that it reads."""
        return self.mark == "." and self.unit != "%"

    @property
    def example(self) -> str:
        thousands = {".": ",", ",": "."}[self.mark] if self.is_grouped else ""
        return f"1{thousands}234{self.mark}5 {self.unit or ''}".strip()

    def read(self, cell: Any, shown: str | None = None) -> float | None:
        """Return a later cell's number, NaN for a gap, or None if its meaning is in doubt.

        `shown` is the decimal mark of the cell's own file. It never overrules training.
        """
        if isinstance(cell, StoredNumber) or not isinstance(cell, str):
            return float(cell)
        if (cell := cell.strip()) in MISSING_NUMBERS:
            return float("nan")
        if self.unit is None:
            cell = re.sub(r" [^\d%]+$", "", cell)
        elif self.unit not in _SIGNS:
            cell = cell.removesuffix(self.unit).rstrip()
        if self.signs_last and cell.endswith("-"):
            cell = f"-{cell[:-1]}"
        readings = {mark: parse_number(cell, mark) for mark in ".,"}
        numbers = set(readings.values()) - {None}
        if len(numbers) == 2:  # Such as 1,500.
            trained = self.mark if self.mark in cell or self.is_grouped else None
            numbers = {readings[mark] for mark in (trained, shown) if mark}
        if len(numbers) != 1:
            return None
        number, sign = numbers.pop(), unit_sign(cell)
        may_differ = not (sign and self.unit) and "%" not in (sign, self.unit)
        return number if self.unit in (sign, None) or may_differ or number == 0 else None
