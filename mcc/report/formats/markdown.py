"""Markdown as git hosts show it."""

import html
import re
from collections.abc import Iterator, Mapping

from tabulate import tabulate

from mcc.report.document import Figure, Paragraph, Section, Strong, Table, one_line
from mcc.report.formulas import unescaped

# An underscore between letters is no markup, and names such as log_loss read better unescaped.
_MARKUP = re.compile(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?= |-|$)")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(one_line(text).strip(), quote=False))


def _table(table: Table) -> str:
    header, *rows = (
        [f"**{escape(cell)}**" if isinstance(cell, Strong) else escape(cell) for cell in line]
        for line in table.grid()
    )
    return tabulate(rows, header, "pipe", colalign=table.alignments(), disable_numparse=True)


def _paragraph(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", escape(text))


def _chunks(section: Section, depth: int, images: Mapping[Figure, str]) -> Iterator[str]:
    if section.folded:
        yield f"<details><summary>{html.escape(one_line(section.title))}</summary>"
    elif section.title:
        yield f"{'#' * min(depth, 6)} {escape(section.title)}"
    for block in section.blocks:
        if isinstance(block, Section):
            yield from _chunks(block, depth + 1, images)
        elif isinstance(block, Paragraph):
            yield ("> **Note:** " if block.is_warning else "") + _paragraph(block.text)
        elif isinstance(block, Table):
            yield from (_paragraph(block.caption), _table(block))
        elif block in images:
            yield from (f"![{escape(block.name)}]({images[block]})", _paragraph(block.caption))
    if section.folded:
        yield "</details>"


def render(document: Section, images: Mapping[Figure, str] | None = None) -> str:
    """`images` holds the relative path of each figure to show."""
    source = "\n\n".join(_chunks(document, 1, images or {}))
    return unescaped(source, document.formulas, escape) + "\n"
