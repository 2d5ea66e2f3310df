"""Plain text for a terminal. Figures are left out."""

import textwrap
import unicodedata

from mcc.report.document import Paragraph, Section, Table, one_line

_WIDTH = 120


def _shown_width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
    )


def _wrapped(text: str) -> str:
    return textwrap.fill(one_line(text), 100, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> str:
    grid = [[one_line(cell) for cell in line] for line in table.grid()]
    widths = [max(map(_shown_width, column)) for column in zip(*grid, strict=True)]
    lines = []
    for line in grid:
        cells = []
        for cell, width, left in zip(line, widths, table.aligns_left(), strict=True):
            padding = " " * (width - _shown_width(cell))
            cells.append(cell + padding if left else padding + cell)
        lines.append("  ".join(cells).rstrip())
    rule = "  ".join("-" * width for width in widths)
    if table.footer and table.rows:
        lines.insert(-len(table.footer), rule)
    return "\n".join([_wrapped(table.caption), lines[0], rule, *lines[1:]])


def render(document: Section) -> str:
    chunks = []
    for depth, block in document.walk():
        if isinstance(block, Section) and block.title:
            rule = ("=" if depth <= 2 else "-") * _shown_width(block.title)
            chunks.append(f"{one_line(block.title)}\n{rule}")
        elif isinstance(block, Paragraph):
            chunks.append(_wrapped(f"Note: {block.text}" if block.is_warning else block.text))
        elif isinstance(block, Table):
            chunks += map(_table, block.in_parts(_WIDTH))
    return "\n\n".join(chunks) + "\n"
