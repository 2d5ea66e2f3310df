"""Writing a document into a folder, in every format."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mcc.common.atomic import write_atomically
from mcc.report.document import Figure, Section
from mcc.report.figures.export import export
from mcc.report.formats import csv, html, latex, markdown
from mcc.report.saved import table_text

_FIGURE_LINK = re.compile(rb'href="(figures/[a-z0-9-]+\.(?:svg|pdf))"')
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def _file_names(figures: Iterable[Figure]) -> dict[Figure, str]:
    """Names that are distinct and valid on every file system, whatever the user's names were."""
    names: dict[Figure, str] = {}
    for figure in dict.fromkeys(figures):
        base = re.sub(r"[^a-z0-9]+", "-", figure.name.lower())[:60].strip("-") or "figure"
        name, copies = base, 1
        while name in names.values() or _WINDOWS_DEVICE.fullmatch(name):
            copies += 1
            name = f"{base}-{copies}"
        names[figure] = name
    return names


def _write_numbers(figures: Iterable[Figure], folder: Path) -> None:
    tables = defaultdict(list)
    for name, rows in filter(None, (figure.numbers for figure in figures)):
        tables[name].append(rows)
    for name, parts in tables.items():
        table = pd.concat(parts).astype(object)
        write_atomically(
            folder / "data" / f"{name}.csv", table_text(table.where(table.notna(), ""))
        )


def write_document(document: Section, folder: Path) -> Path:
    """Write index.html, README.md, tables.tex, tables.csv and figures/; return the page's path."""
    page = folder / "index.html"
    earlier = set(_FIGURE_LINK.findall(page.read_bytes())) if page.is_file() else set()
    names = _file_names(block for _, block in document.walk() if isinstance(block, Figure))
    stems = {figure: f"figures/{name}" for figure, name in names.items()}
    svgs = {}
    for number, (figure, stem) in enumerate(stems.items()):
        svgs[figure], pdf = export(figure, f"f{number}", document.formulas)
        write_atomically(folder / f"{stem}.svg", svgs[figure])
        write_atomically(folder / f"{stem}.pdf", pdf)
    _write_numbers(names, folder)
    paths = {figure: f"{stem}.svg" for figure, stem in stems.items()}
    write_atomically(folder / "README.md", markdown.render(document, paths))
    write_atomically(folder / "tables.tex", latex.render(document))
    # The byte-order mark makes Excel read it as UTF-8.
    write_atomically(folder / "tables.csv", csv.render(document).encode("utf-8-sig"))
    content = html.render(document, svgs, stems).encode()
    write_atomically(page, content)
    # Only figures that the last page named are ours to remove.
    for stale in earlier - set(_FIGURE_LINK.findall(content)):
        (folder / stale.decode()).unlink(missing_ok=True)
    return page
