"""Fitting a table to the width of a page, by estimating what LaTeX will make of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mcc.report.document import Strong, Table

# In points: the narrow line of LaTeX's article class, and the margin on each side of a column.
_LINE, MARGIN = 345, 2
_SIX_POINTS = r"fontsize{6}{7}\selectfont"
_POINTS_PER_EM = {"footnotesize": 8.5, "scriptsize": 8.0, _SIX_POINTS: 7.35, "tiny": 6.8}
_EMS = dict.fromkeys(" .,:;'!()[]ijlftr-", 0.33) | dict.fromkeys("±+=<>%mw", 0.8)
_BREAKS = re.compile(r"(?<=[ /_+-])|(?<=[a-z]\.)|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Setting:
    """A way to set a table."""

    size: str
    is_stacked: bool = False
    """Whether deviations go below their means, and long headings take several lines."""


_SETTINGS = [
    Setting("footnotesize"),
    Setting("scriptsize"),
    Setting("scriptsize", is_stacked=True),
    Setting(_SIX_POINTS, is_stacked=True),
    Setting("tiny", is_stacked=True),
]


def heading_lines(heading: str) -> list[str]:
    """Break a heading at its joints, into lines about as wide as a score."""
    lines = [""]
    for piece in _BREAKS.split(heading):
        is_in_formula = lines[-1].count("$") % 2
        if lines[-1] and len(lines[-1] + piece.rstrip()) > 7 and not is_in_formula:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def without_deviation(cell: str) -> tuple[str, str]:
    """Split `0.95 ± 0.01` into `0.95`, as strong as the cell was, and `±0.01`."""
    mean, sign, deviation = cell.partition(" ± ")
    return type(cell)(mean), sign.strip() + deviation


def _points(text: str, size: str) -> float:
    plain = text.replace(" ± ", "±")
    # A character that pdflatex lacks is written out as its code point.
    ems = sum(_EMS.get(c, 4.5 if ord(c) > 0x2BFF else 0.75 if c.isupper() else 0.5) for c in plain)
    return ems * _POINTS_PER_EM[size] * (1.14 if isinstance(text, Strong) else 1)


def _column_points(column: Sequence[str], is_label: bool, setting: Setting) -> float:
    if is_label or not setting.is_stacked:
        return max(_points(cell, setting.size) for cell in column)
    means, deviations = zip(*map(without_deviation, column), strict=True)
    widths = [_points(each, setting.size) for each in (*heading_lines(column[0]), *means[1:])]
    return max(widths + [_points(each, "tiny") for each in deviations[1:]])


def _fitting(table: Table, settings: Sequence[Setting]) -> Setting | None:
    columns = list(zip(table.header, *table.rows, *table.footer, strict=True))
    for setting in settings:
        widths = [
            _column_points(column, place < table.label_columns, setting)
            for place, column in enumerate(columns)
        ]
        if sum(widths) + 2 * MARGIN * (len(columns) - 1) <= _LINE:
            return setting
    return None


def fitted(table: Table) -> list[tuple[Table, Setting]]:
    """The whole table in the largest type that fits, or else its parts in type that reads well."""
    if setting := _fitting(table, _SETTINGS):
        return [(table, setting)]
    for characters in (150, 120, 90, 70):
        parts = table.in_parts(characters)
        if all(_fitting(part, _SETTINGS[:3]) for part in parts):
            break
    return [(part, _fitting(part, _SETTINGS) or _SETTINGS[-1]) for part in parts]
