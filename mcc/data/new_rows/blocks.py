"""Reading a later file, in blocks.

A training file's reader must guess its header and types, and leaves out rows that look like notes.
Here the schema knows the names and types, and every row of the table must come through.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.data.formats.delimited.heading import column_name
from mcc.data.formats.delimited.layout import has_row_names, is_note
from mcc.data.formats.delimited.rows import SPACES, Row, find_separator, split_rows
from mcc.data.formats.numerals import MISSING_NUMBERS, decimal_mark
from mcc.data.formats.table import ParsedFile, loosely
from mcc.data.new_rows.columns import Block, positions
from mcc.data.notation import Notation
from mcc.data.read import open_table
from mcc.data.schema import Schema
from mcc.data.sources.paths import find_one_source

_UNIT = re.compile(r"[(\[][^\d$€£¥].*[)\]]")
_MOST_ROWS, _MOST_CELLS = 10_000, 1_000_000
_SAMPLE_ROWS = 100


def block_rows(n_columns: int) -> int:
    """Say how many rows to read and predict at once."""
    return max(1, min(_MOST_ROWS, _MOST_CELLS // n_columns))


def _names(row: Row) -> list[str]:
    cells = [row.cells[0].removeprefix("# "), *row.cells[1:]]
    return [column_name(cell) or f"column{n}" for n, cell in enumerate(cells, start=1)]


def _header(sample: Sequence[Row], features: Sequence[str]) -> tuple[int, int]:
    """Return the most features that any row names, and the place of the first such row."""
    wanted = set(map(loosely, features))
    counts = []
    for row in sample:
        cells = (loosely(column_name(cell.removeprefix("# "))) for cell in row.cells)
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


def _is_units(row: Row, numeric: Iterable[int], notation: Notation) -> bool:
    """Units are those that the training file had, or else stand in brackets, or are dashes."""
    cells = {row.cells[place] for place in numeric if place < len(row.cells)} - MISSING_NUMBERS
    are_units = all(cell in notation.units or _UNIT.fullmatch(cell) for cell in cells)
    return are_units if cells else {*row.cells, ""} == {"-", ""}


def _without_empty_end(rows: Iterable[Row], where: str) -> Iterator[Row]:
    """Spreadsheets leave lines of bare separators below a table."""
    empty: list[Row] = []
    has_values = False
    for row in rows:
        if any(row.cells):
            yield from [*empty, row]
            empty, has_values = [], True
        else:
            empty.append(row)
    if not has_values:
        yield from empty
    elif empty:
        notice(f"{where}: the table ends before line {empty[0].line}, since the rest is empty.")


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
        elif cells[0].startswith(("#", "```")) or (
            len(cells) == 1 and is_note(row) and " " in cells[0]
        ):
            skipped.append(line)
        else:
            raise InputError(
                f"{where}, line {line}: the row has {len(cells)} cells, but the table has {width}. "
                "Quote any value that holds the separator, and write a missing one as ?."
            )
    if skipped:
        lines = listed([str(line) for line in skipped[:100]], 5)
        notice(f"{where}: took line {lines} for a note or a repeated header, with no prediction.")


def _unnamed_columns(width: int, features: list[str], notation: Notation, where: str) -> list[str]:
    """Name the columns of a file that, like the training file, has no header."""
    unlabelled = [name for name in notation.unnamed if name != notation.target]
    for names in features, unlabelled, notation.unnamed:
        if len(names) == width:
            return names
    raise InputError(
        f"{where} has no header and {width} columns. Give it the {len(notation.unnamed)} columns "
        f"of the training file, with or without the labels, or just the model's {len(features)}."
    )


def _untyped_blocks(rows: Iterator[Row], schema: Schema, where: str) -> Iterator[Block]:
    features, sample = [each.name for each in schema.columns], list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{where} is empty. Save or download it again.")
    n_named, place = _header(sample, features)
    header = None
    if not n_named and schema.notation.unnamed:
        first = next((row for row in sample if not row.cells[0].startswith("#")), sample[0])
        names = _unnamed_columns(len(first.cells), features, schema.notation, where)
    else:
        header, sample = sample[place], sample[place + 1 :]
        cells = header.cells
        if sample and has_row_names(header, sample):
            cells = ["", *cells]
        while not cells[-1] and sample and len(cells) > len(sample[0].cells):
            cells = cells[:-1]
        names = _names(Row(header.line, cells))
    found = positions(features, names, where)
    numeric = [found[c.name] for c in schema.columns if c.categories is None and c.name in found]
    if header and sample and _is_units(sample[0], numeric, schema.notation):
        notice(f"{where}: took line {sample.pop(0).line} for the columns' units, not for data.")
    whole = [row.cells for row in sample if len(row.cells) >= len(names)]
    numbers = [place for place in numeric[:1000] if names[place] not in schema.notation.dates]
    mark = decimal_mark(
        [cells[place] for cells in whole[: 10 + 10_000 // len(names)]] for place in numbers
    )
    # A missing column is the cause to report, whatever else is wrong with the rows.
    body = (
        _without_empty_end(_body(chain(sample, rows), header, len(names), where), where)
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


def _with_zeros(
    table: ParsedFile, features: list[str], notation: Notation, where: str
) -> ParsedFile:
    """Add the columns that a LIBSVM file leaves out for being zero."""
    trained, own = notation.unnamed, table.frame
    counts_from_zero = "column0" in own and "column0" not in trained
    if counts_from_zero or (
        "column0" in trained and f"column{len(trained) - 1}" in own and "column0" not in own
    ):
        raise InputError(
            f"{where} counts its columns from {int(not counts_from_zero)}, but the training file "
            f"counted from {int(counts_from_zero)}. Save it so (`zero_based` in scikit-learn)."
        )
    absent = [name for name in features if name not in own and name in trained]
    return replace(table, frame=own.reindex(columns=[*own, *absent], fill_value=0.0))


def read_blocks(
    file: str, schema: Schema, encoding: str | None = None, keep: Sequence[str] = (),
    base: Path = Path(),
) -> Iterator[Block]:  # fmt: skip
    """Yield at least one block, with all the file's columns. Untyped cells stay text.

    So do those of the columns to `keep`, since a float would round a long identifier.
    """
    source, notation = find_one_source(file, base), schema.notation
    where, features = source.label, [each.name for each in schema.columns]
    as_text = [each.name for each in schema.columns if each.categories is not None]
    as_text += [name for name in keep if notation.number_format(name).is_plain]
    target = notation.target if source.scheme == "file" else None
    table = open_table(source, target, as_text if target else (), False, encoding)
    if isinstance(table, ParsedFile):
        if table.omits_zeros:
            table = _with_zeros(table, features, notation, where)
        return _typed_blocks(table, where)
    if isinstance(table, list):
        return _untyped_blocks(_with_empty_rows(table), schema, where)
    rows = split_rows(table, _separator(table, features), where, keeps_empty=True)
    return _untyped_blocks(rows, schema, where)
