"""Reading a file to label, in blocks.

A data set's reader must guess its header and types, and leaves out rows that look like notes.
Here the model knows the names and types, and every row of the table must come through.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.formats.delimited.heading import file_mark
from mcc.data.formats.delimited.layout import has_row_names, is_note
from mcc.data.formats.delimited.rows import SPACES, Row, find_separator, split_rows
from mcc.data.formats.numerals import MISSING_NUMBERS, is_number
from mcc.data.formats.table import ParsedFile, loosely
from mcc.data.read import open_table
from mcc.data.sources.paths import find_one_source
from mcc.model.columns import Block, positions
from mcc.model.fitted import block_rows

_SAMPLE_ROWS = 100


def _names(row: Row) -> list[str]:
    cells = [row.cells[0].removeprefix("# "), *row.cells[1:]]
    return [" ".join(cell.split("\n")) or f"column{n}" for n, cell in enumerate(cells, start=1)]


def _header(sample: Sequence[Row], features: Sequence[str]) -> tuple[int, int]:
    """Return the most features that any row names, and the place of the first such row."""
    wanted = set(map(loosely, features))
    counts = []
    for row in sample:
        cells = (loosely(cell.removeprefix("# ")) for cell in row.cells)
        counts.append(len(wanted.intersection(cells)))
        if counts[-1] == len(wanted):
            break
    return max(counts, default=0), int(np.argmax(counts or [0]))


def _sample(rows: Iterable[Row]) -> list[Row]:
    sample = []
    with suppress(InputError):  # A fault comes again when the rows are read.
        for row in islice(rows, _SAMPLE_ROWS):
            sample.append(row)
    return sample


def _separator(text: str, features: Sequence[str]) -> str:
    """The model's names settle what a short or one-column file leaves open."""
    best, most = find_separator(text), 0
    for separator in dict.fromkeys([best, ",", ";", "\t", "|", SPACES]):
        count, _ = _header(_sample(split_rows(text, separator, "")), features)
        if count > most:
            best, most = separator, count
        if most == len(features):
            break
    return best


def _with_empty_rows(rows: list[Row]) -> Iterator[Row]:
    """Put back the rows that are empty inside a sheet, and give all rows one width."""
    by_line, width = {row.line: row.cells for row in rows}, max(len(row.cells) for row in rows)
    for line in range(rows[0].line, rows[-1].line + 1):
        yield Row(line, [*by_line.get(line, []), *[""] * width][:width])


def _is_units(row: Row, numeric: Iterable[int]) -> bool:
    cells = [row.cells[place] for place in numeric if place < len(row.cells)]
    words = [cell for cell in cells if cell not in MISSING_NUMBERS]
    return len(words) > 1 and not any(is_number(cell.partition(" ")[0]) for cell in row.cells)


def _body(rows: Iterable[Row], header: Row | None, width: int, where: str) -> Iterator[Row]:
    """Yield every row that is as wide as the table. Only a lone text can be a note."""
    skipped = []
    for row in rows:
        line, cells = row
        if header and cells == header.cells:
            skipped.append(line)
        elif len(cells) == width:
            yield row
        elif len(cells) > width and not any(cells[width:]):
            yield Row(line, cells[:width])
        elif not any(cells):
            continue
        elif cells[0].startswith("#") or (len(cells) == 1 and is_note(row) and " " in cells[0]):
            skipped.append(line)
        else:
            raise InputError(
                f"{where}, line {line}: the row has {len(cells)} cells, but the table has {width}. "
                "Quote any value that holds the separator, and write a missing one as ?."
            )
    if skipped:
        lines = listed([str(line) for line in skipped[:100]], 5)
        notice(f"{where}: took line {lines} for a note or a repeated header, with no prediction.")


def _unnamed_columns(width: int, trained: Dataset, where: str) -> list[str]:
    """Name the columns of a file that, like the training file, has no header."""
    if width == trained.X.shape[1]:
        return list(trained.X)
    notice(f"{where} has no header, so its {width} columns are taken to lie as in training.")
    return [f"column{n}" for n in range(1, width + 1)]


def _untyped_blocks(
    rows: Iterator[Row], separator: str | None, trained: Dataset, where: str
) -> Iterator[Block]:
    features, sample = list(trained.X), list(islice(rows, _SAMPLE_ROWS))
    n_named, place = _header(sample, features)
    header = None
    if not n_named and all(re.fullmatch(r"column\d+", name) for name in features):
        first = next((row for row in sample if not row.cells[0].startswith("#")), sample[0])
        names = _unnamed_columns(len(first.cells), trained, where)
    else:
        header, sample = sample[place], sample[place + 1 :]
        cells = header.cells
        if sample and has_row_names(header, sample):
            cells = ["", *cells]
        while not cells[-1] and sample and len(cells) > len(sample[0].cells):
            cells = cells[:-1]
        names = _names(Row(header.line, cells))
    found = positions(features, names, where)
    numeric = [place for name, place in found.items() if not is_nominal(trained.X[name])]
    if header and sample[1:] and _is_units(sample[0], numeric):
        notice(f"{where}: took line {sample.pop(0).line} for the columns' units, not for data.")
    whole = [row.cells for row in sample if len(row.cells) >= len(names)]
    mark = file_mark([tuple(cells[n] for cells in whole) for n in numeric[:1000]], separator)
    # A missing column is the cause to report, whatever else is wrong with the rows.
    body = (
        _body(chain(sample, rows), header, len(names), where)
        if len(found) == len(features)
        else iter(())
    )
    while True:
        block = list(islice(body, block_rows(len(names))))
        table = np.array([row.cells for row in block], dtype=object).reshape(-1, len(names))
        frame = pd.DataFrame(table, columns=names, dtype=object)
        yield Block(frame, where, [row.line for row in block], mark=mark)
        if len(block) < block_rows(len(names)):
            return


def _typed_blocks(table: ParsedFile, where: str) -> Iterator[Block]:
    step, lines = block_rows(table.frame.shape[1]), table.lines or range(1, len(table.frame) + 1)
    unit = "line" if table.lines else "data row"
    for start in range(0, max(len(table.frame), 1), step):
        rows = slice(start, start + step)
        yield Block(table.frame.iloc[rows], where, lines[rows], unit)


def read_blocks(file: str, trained: Dataset) -> Iterator[Block]:
    """Yield at least one block, with all the file's columns. Untyped cells stay text."""
    source = find_one_source(file, Path())
    where, features = source.label, list(trained.X)
    nominal = [str(name) for name, column in trained.X.items() if is_nominal(column)]
    target = str(trained.y.name) if source.scheme == "file" else None
    table = open_table(source, target, nominal if target else (), needs_labels=False)
    if isinstance(table, ParsedFile):
        return _typed_blocks(table.with_omitted(features), where)
    if isinstance(table, list):
        return _untyped_blocks(_with_empty_rows(table), None, trained, where)
    separator = _separator(table, features)
    rows = split_rows(table, separator, where, keeps_empty=True)
    return _untyped_blocks(rows, separator, trained, where)
