"""A document, whatever its format. All text is plain: each format does its own escaping."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

Draw = Callable[[], "matplotlib.figure.Figure"]


class Strong(str):
    """A table cell that stands out, such as the best score of its row."""


class Name(str):
    """A table cell that names something, so that its column aligns left wherever it stands."""


@dataclass(frozen=True)
class Paragraph:
    """Running text. A warning is shown as a note that stands out."""

    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Table:
    """A captioned table whose cells are already formatted as text."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    label_columns: int = 1
    """How many columns name the row. They align left, and the others right."""
    footer: Sequence[Sequence[str]] = ()
    """Rows below a line, such as means."""
    remarks: Sequence[str] = ()
    """A sentence for each row: a last column, or in LaTeX a paragraph after the table."""
    remarks_title: str = "Conclusion"
    label: str = ""
    """What a paper refers to it by, once made safe and unique."""

    def grid(self) -> list[list[str]]:
        """The header, rows and footer, with the remarks as a column."""
        lines = [list(line) for line in (self.header, *self.rows, *self.footer)]
        if self.remarks:
            remarks = [self.remarks_title, *self.remarks, *[""] * len(self.footer)]
            lines = [[*line, remark] for line, remark in zip(lines, remarks, strict=True)]
        return lines

    def alignments(self) -> list[str]:
        """Whether each column of the grid aligns "left" or "right"."""
        sides = ["left"] * self.label_columns + ["right"] * (len(self.header) - self.label_columns)
        for column, cell in enumerate(self.rows[0] if self.rows else ()):
            sides[column] = "left" if isinstance(cell, Name) else sides[column]
        return [*sides, "left"] if self.remarks else sides

    def in_parts(self, width: float) -> list["Table"]:
        """Cut into tables of about `width` characters, each with the label columns."""
        lines = [self.header, *self.rows, *self.footer]
        widths = [max(map(len, column)) + 2 for column in zip(*lines, strict=True)]
        labels = list(range(self.label_columns))
        parts = [labels.copy()]
        for column in range(self.label_columns, len(widths)):
            if parts[-1] != labels and sum(widths[c] for c in [*parts[-1], column]) > width:
                parts.append(labels.copy())
            parts[-1].append(column)
        return [
            replace(
                self,
                caption=self.caption + ("" if part is parts[0] else " (continued)"),
                header=[self.header[column] for column in part],
                rows=[[row[column] for column in part] for row in self.rows],
                footer=[[row[column] for column in part] for row in self.footer],
                remarks=self.remarks if part is parts[-1] else (),
            )
            for part in parts
        ]


@dataclass(frozen=True)
class Figure:
    """A captioned figure, which is not drawn until a format needs it."""

    name: str
    """The stem of its files, once made safe and unique."""
    caption: str
    draw: Draw
    """Called only by formats that show figures, and under the report's style."""
    numbers: "tuple[str, pd.DataFrame] | None" = field(default=None, compare=False)
    """The name of a table under data/, and the rows that this figure adds to it."""


@dataclass(frozen=True)
class Section:
    """A titled list of blocks, which may be sections too. A whole document is one section."""

    title: str
    blocks: Sequence["Block"] = ()
    folded: bool = False
    """Closed until the reader opens it, in formats that can."""
    formulas: Sequence[str] = ()
    """Of a whole document: the pieces of text, such as `$x^2$`, that are mathematics."""

    def walk(self, depth: int = 1) -> Iterator[tuple[int, "Block"]]:
        """Yield itself and all that it holds in reading order, each with its section's depth."""
        yield depth, self
        for block in self.blocks:
            if isinstance(block, Section):
                yield from block.walk(depth + 1)
            else:
                yield depth, block


Block = Paragraph | Table | Figure | Section


def one_line(text: str) -> str:
    """A name may hold line breaks or control characters, which no format can show."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def decimals_for(typical: float) -> int:
    """Enough decimals to show four digits of a score of this size: 0.7658, 76.58."""
    if not math.isfinite(typical) or typical == 0 or 0.01 <= abs(typical) < 10:
        return 4
    return min(max(3 - math.floor(math.log10(abs(typical))), 0), 12)
