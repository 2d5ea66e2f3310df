"""Finding the table among a sheet's rows: below the titles, above the notes, and rectangular."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mcc.common import limits
from mcc.common.errors import InputError, notice
from mcc.common.prose import shortened
from mcc.data.formats.delimited.rows import Row
from mcc.data.formats.numerals import MISSING_NUMBERS, is_number

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 100, 300


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _extent(row: Row) -> int:
    """Count the cells up to the last that holds anything."""
    extent = len(row.cells)
    while not row.cells[extent - 1]:
        extent -= 1
    return extent


def is_note(row: Row) -> bool:
    """Say whether the row is a lone piece of text."""
    return _filled(row) == 1 and not is_number("".join(row.cells))


def _cells_above_numbers(row: Row, below: Sequence[Row]) -> list[str]:
    above = []
    for position, cell in enumerate(row.cells[:_SAMPLE_COLUMNS]):
        column = [each.cells[position] for each in below[-20:] if position < len(each.cells)]
        known = [each for each in column if each not in MISSING_NUMBERS]
        if sum(map(is_number, known)) > len(known) / 2 and cell not in MISSING_NUMBERS:
            above.append(cell)
    return above


def _n_recurring(row: Row, below: Sequence[Row]) -> int:
    """Count the cells that come again in their own column."""
    others = [each.cells for each in below[:_SAMPLE_ROWS] if each.cells != row.cells]
    return sum(
        any(cells[position : position + 1] == [cell] for cells in others)
        for position, cell in enumerate(row.cells)
        if cell
    )


def looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    """Data has numbers above the columns of numbers, or else words that come again below."""
    if above := _cells_above_numbers(row, below[:_SAMPLE_ROWS]):
        return all(map(is_number, above))
    return _n_recurring(row, below) > _filled(row) / 2


def _is_title(rows: Sequence[Row], width: int) -> bool:
    """Recognise a first row that is a title, though as wide as the table, by a header below."""
    row, following = rows[:2]
    stands_apart = (
        following.line > row.line + 1
        or row.cells[0].startswith("#")
        or _extent(row) > width
        or _filled(row) < _filled(following) - 1
        or is_note(following)
    )
    if not stands_apart:
        return False
    header, *below = [each for each in rows[1:] if not is_note(each)]
    names = _cells_above_numbers(header, below)
    are_names = all(not is_number(name) and not name.startswith(("(", "[")) for name in names)
    is_header = bool(names) and are_names and _extent(header) >= width
    return is_header and not _n_recurring(header, below)


def _first_row(sample: list[Row], width: int) -> int:
    wide = [n for n, row in enumerate(sample) if _extent(row) >= width and _filled(row) > 1]
    first = wide[0]
    for candidate in wide[1:10]:
        if not _is_title(sample[first:], width):
            break
        first = candidate
    # What lies just above data is a header or more data, however few cells it has.
    while first and looks_like_data(sample[first], sample[first + 1 :]):
        above = sample[first - 1]
        is_set_off = above.line + 1 < sample[first].line and _extent(above) <= width / 2
        if _filled(above) == 1 or is_set_off or above.cells[0].startswith("# "):
            break
        first -= 1
    return first


def _without_footnotes(rows: list[Row], where: str) -> list[Row]:
    end, width, others = len(rows), len(rows[0].cells), _unmarked(rows[1:])
    while end > 2 and (is_note(rows[end - 1]) or _is_comment(rows[end - 1], others, width)):
        end -= 1
    if end == len(rows) or _n_recurring(rows[end], rows):
        return rows
    note = rows[end]
    text = "".join(note.cells)
    # A lone word straight after the data may be a row that was cut short.
    is_lone_word = " " not in text and not text.startswith(("#", "```"))
    if is_lone_word and note.line == rows[end - 1].line + 1:
        return rows
    notice(f"{where}: took line {note.line} ('{shortened(text)}') and on for notes, not data.")
    return rows[:end]


def _unmarked(body: list[Row]) -> list[Row]:
    """Return some rows that are surely not comments."""
    return [row for row in body[:_SAMPLE_ROWS] if not row.cells[0].startswith("#")]


def _is_comment(row: Row, others: list[Row], width: int) -> bool:
    """A row that starts with # is a comment, unless it fits the table as the `others` do."""
    first = row.cells[0]
    if not first.startswith("#"):
        return False
    if len(row.cells) < width or not first.startswith("# "):
        return len(row.cells) < width
    has_numbers = all(map(is_number, _cells_above_numbers(row, others)))
    is_too_wide = _extent(row) > max([width, *(len(each.cells) for each in others)])
    return _filled(row) == 1 or is_too_wide or not has_numbers


def _without_comments(body: list[Row], width: int, where: str) -> list[Row]:
    others = _unmarked(body)
    comments = {row.line: row for row in body if _is_comment(row, others, width)}
    kept = [row for row in body if row.line not in comments]
    if doubtful := [line for line, row in comments.items() if _filled(row) > 1]:
        notice(
            f"{where}: took line {doubtful[0]}, which starts with #, for a comment "
            f"({len(comments):,} in all). Remove the # from a row that is data."
        )
    if marked := [row.line for row in kept if row.cells[0].startswith("# ")]:
        notice(
            f"{where}: line {marked[0]} starts with # but fits the table, so it is read as data "
            f"({len(marked):,} in all). Delete a row that is a comment."
        )
    return kept


def has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    firsts = [row.cells[0] for row in body]
    return all(len(row.cells) == len(header.cells) + 1 for row in body) and (
        all(cell.isdecimal() and len(cell) < 12 for cell in firsts)
        and firsts[:2] == ["1", "2"]
        and all(int(a) < int(b) for a, b in pairwise(firsts))
    )


def table_rows(rows: list[Row], where: str, is_sheet: bool = False) -> list[Row]:
    """Return the table's rows, header first, all of one width and with no empty margins."""
    if not rows:
        raise InputError(f"{where} is empty. Save or download it again.")
    sample = rows[:_SAMPLE_ROWS]
    limits.COLUMNS.check(max(map(_extent, sample)), where)
    extents = Counter(_extent(row) for row in sample if _filled(row) > 1)
    if not extents:
        raise InputError(
            f"{where} has only one column. Separate the columns with commas, semicolons or tabs."
        )
    width = extents.most_common(1)[0][0]
    top, *body = _without_footnotes(rows[_first_row(sample, width) :], where)
    body = _without_comments(body, width, where)
    # numpy.savetxt puts `# ` before a header.
    if not looks_like_data(top, body) or is_number(top.cells[0].removeprefix("# ")):
        top = Row(top.line, [top.cells[0].removeprefix("# "), *top.cells[1:]])
    if not looks_like_data(top, body):
        body = [row for row in body if row.cells != top.cells]
    elif body:
        width = min(len(top.cells), max(map(_extent, body)))
    if len(top.cells) < width and has_row_names(top, body):
        top = Row(top.line, ["", *top.cells])
    width = max(_extent(top), width if is_sheet else min(width, len(top.cells)))
    table = [_fitted(row, width, top.line, where, is_sheet) for row in [top, *body]]
    used = [n for n in range(width) if any(row.cells[n] for row in table)]
    if len(used) < width:
        return [Row(row.line, [row.cells[n] for n in used]) for row in table]
    return table


def _fitted(row: Row, width: int, top_line: int, where: str, is_sheet: bool) -> Row:
    if len(row.cells) == width:
        return row
    if _extent(row) > width:
        cure = "Name the extra column" if is_sheet else "Quote any value that holds the separator"
        raise InputError(
            f"{where}, line {row.line}: the row has {_extent(row)} cells, but line {top_line} has "
            f"{width}. {cure}, or remove the extra cells."
        )
    if len(row.cells) < width and not is_sheet:
        raise InputError(
            f"{where}, line {row.line}: the row has only {len(row.cells)} of the {width} cells of "
            f"line {top_line}. Complete or remove the row; write a missing value as ?."
        )
    return Row(row.line, (row.cells + [""] * width)[:width])
