"""A chapter's comparison with what was published: for the top of its report, or for a terminal."""

from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from mcc.report.document import Block, Paragraph, Section
from mcc.report.formats import text
from mcc.report.saved import save_table
from mcc.thesis.bands import mean_scores, means_section
from mcc.thesis.exhibits import Chapter, exhibit_sections
from mcc.thesis.findings import Finding, judge
from mcc.thesis.setups import SETUPS
from mcc.thesis.sources import experiment_name, is_results_folder, read_chapter
from mcc.thesis.verdicts import brief_findings, findings_data, findings_section

CHAPTERS = ("chapter3", "chapter4", "chapter5", "kde", "replication")
_FALLBACK = "ran on built-in data in place of its own, so it is not compared with the thesis."
_EXHIBIT_FILES = ("table-*.csv", "figure-*.csv", "section-*.csv")


def load_chapter(name: str) -> Chapter:
    return import_module(f"mcc.thesis.{name}.contents").CHAPTER


def _is_fallback(name: str) -> bool:
    return name.endswith("-builtin") and name.startswith(CHAPTERS)


class Judged:
    """A chapter's results, with its claims judged and its tables and figures built."""

    def __init__(self, folder: Path, name: str, n_seeds: int | None = None) -> None:
        self._folder, self._name, self._chapter = folder, name, load_chapter(name)
        self._evidence = evidence = read_chapter(folder, name, n_seeds)
        self._sections, self._data = exhibit_sections(self._chapter, evidence)
        self._means: list[Section] = []
        if name in SETUPS and SETUPS[name].tables:
            self._data["means"] = mean_scores(name, evidence)
            self._means = [means_section(name, self._data["means"])]

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        return judge(self._chapter.rules, self._evidence)

    def text(self, with_claims: bool = True) -> str:
        claims = [brief_findings(self._findings, self._name)] if with_claims else []
        tables = Section(self._name, _printable(self._sections))
        return text.render(Section("", [tables, *self._means, *claims]))

    def blocks(self) -> list[Block]:
        """Return what its report opens with, and save their data in report/data/."""
        for stem, table in {**self._data, "claims": findings_data(self._findings)}.items():
            save_table(self._folder, stem, table.astype(object).where(table.notna(), ""))
        for pattern in _EXHIBIT_FILES:
            for file in (self._folder / "report" / "data").glob(pattern):
                if file.stem not in self._data:
                    file.unlink()
        opening = Paragraph(
            f"Our results beside {self._chapter.source}. {self._chapter.note} The data of the "
            "tables and figures is in data/. The general report on this experiment follows them, "
            "from Summary on."
        )
        claims = findings_section(self._findings, self._name)
        return [opening, claims, *self._means, *self._sections]


class NotJudged(NamedTuple):
    """A chapter's run on the data sets of its fallback."""

    name: str

    def text(self, with_claims: bool = True) -> str:
        return f"{self.name} {_FALLBACK}\n"

    def blocks(self) -> list[Block]:
        return [Paragraph(self.text().strip(), is_warning=True)]


def leading_blocks(path: Path) -> list[Block]:
    """What a report on `path` opens with, if it is a chapter."""
    name = experiment_name(path) if is_results_folder(path) else ""
    return compared(path).blocks() if name in CHAPTERS or _is_fallback(name) else []


def _printable(blocks: Sequence[Block]) -> list[Block]:
    """Unfold the sections for a terminal, and drop the notes on figures, which it cannot show."""
    return [
        block
        for _, block in Section("", blocks).walk()
        if not isinstance(block, Section)
        and not (isinstance(block, Paragraph) and block.text.startswith("Figure"))
    ]


def compared(folder: Path, n_seeds: int | None = None) -> Judged | NotJudged:
    """Judge the main experiment of a chapter, with the studies that lie beside it."""
    name = experiment_name(folder)
    return NotJudged(name) if _is_fallback(name) else Judged(folder, name, n_seeds)
