"""A chapter's numbered tables and figures, each with the data behind it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import NamedTuple

import pandas as pd

from mcc.report.document import Block, Draw, Figure, Paragraph, Section, Table
from mcc.thesis.checks import Rule
from mcc.thesis.evidence import Evidence, MissingError


class Shown(NamedTuple):
    """A built table, figure or paragraph, with the numbers to save beside it."""

    block: Table | Figure | Paragraph
    data: pd.DataFrame | None = None
    """None where an extract already saves the numbers."""


def figure(caption: str, draw: Draw, data: pd.DataFrame | None = None) -> Shown:
    return Shown(Figure("", caption, draw), data)


@dataclass(frozen=True)
class Exhibit:
    """A numbered table or figure of the thesis, and the function that builds ours."""

    label: str
    """As in the thesis, such as "Table 5.8"."""
    build: Callable[[Evidence], Shown | list[Shown]]
    folded_as: str = ""
    """A title under which it is folded away, for a long table."""


@dataclass(frozen=True)
class Chapter:
    """A chapter of the thesis, or a paper: the rule of each claim, and its exhibits by topic."""

    source: str
    """What it is compared with, such as "chapter 5 of Reid (2010)"."""
    rules: Mapping[str, Rule]
    topics: Mapping[str, Sequence[Exhibit]]
    note: str = "A numbered table or figure stands for the one published, and shows the first seed."
    """The second sentence of its report."""


def _labelled(exhibit: Exhibit, evidence: Evidence, data: dict[str, pd.DataFrame]) -> list[Block]:
    try:
        built = exhibit.build(evidence)
    except MissingError as error:
        return [Paragraph(f"{exhibit.label} is left out. {error}")]
    parts = built if isinstance(built, list) else [built]
    blocks: list[Block] = []
    for letter, (block, numbers) in zip(ascii_lowercase, parts, strict=False):
        label = exhibit.label + (letter if len(parts) > 1 else "")
        name = re.sub(r"\W+", "-", label.lower())
        if isinstance(block, Figure):
            block = replace(block, name=name)
        if not isinstance(block, Paragraph):
            block = replace(block, caption=f"{label}. {block.caption}")
        if numbers is not None:
            data[name] = numbers
        blocks.append(block)
    if exhibit.folded_as:
        return [Section(f"{exhibit.label}: {exhibit.folded_as}", blocks, folded=True)]
    return blocks


def exhibit_sections(
    chapter: Chapter, evidence: Evidence
) -> tuple[list[Section], dict[str, pd.DataFrame]]:
    """Return a section for each topic, and each exhibit's data by the stem of its file."""
    data: dict[str, pd.DataFrame] = {}
    sections = [
        Section(title, [block for each in exhibits for block in _labelled(each, evidence, data)])
        for title, exhibits in chapter.topics.items()
    ]
    return sections, data
