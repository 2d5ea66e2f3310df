"""Someone's table of scores as one header over rows of text, however it was laid out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile

from mcc.common.errors import InputError
from mcc.common.spreadsheet import restore
from mcc.data.formats.delimited.cells import Row
from mcc.stats.options import Layout
from mcc.stats.score_columns import DATASET, METHOD, bare_name, parse_score

_MARKDOWN_RULE = re.compile(r":?-+:?")
_MARKDOWN_BOLD = re.compile(r"\*\*(.+)\*\*")
_OF_A_SEARCH = re.compile("(mean|std|rank|param)_|(params|iter|n_resources)$")
_MOST_FOLDS = 10
"""More splits than this are seldom the folds of one cross-validation."""
_SPLIT_COLUMN = re.compile(r"split(\d+)_(.+)")


def _plain(cell: str) -> str:
    """Undo spreadsheet escapes and bold type, and give an accented name one spelling."""
    bold = _MARKDOWN_BOLD.fullmatch(cell)
    return unicodedata.normalize("NFC", restore(bold[1] if bold else cell))


def filled_in(cells: Iterable[str]) -> list[str]:
    """Give the empty cells of a merged range the text of its first."""
    filled = [""]
    for cell in cells:
        filled.append(cell or filled[-1])
    return filled[1:]


def _stacked(
    header: Row, body: list[Row], ids: list[int], level: str, parts: Mapping[int, tuple[str, str]]
) -> list[Row]:
    """Move a part of the columns' names into a new column, `level`.

    `parts` gives a column's value of that level, and the rest of its name.
    """
    columns = {part: column for column, part in parts.items()}
    values, names = (list(dict.fromkeys(each)) for each in zip(*columns, strict=True))
    rows = [Row(header.line, [*(header.cells[each] for each in ids), level, *names])]
    for line, cells in body:
        for value in values:
            scores = [cells[columns[value, n]] if (value, n) in columns else "" for n in names]
            rows.append(Row(line, [*(cells[each] for each in ids), value, *scores]))
    return rows


def _under_one_header(top: list[Row], body: list[Row], where: str) -> list[Row]:
    """Join the header rows that pandas writes for grouped columns."""
    n_ids = max(1, len(list(takewhile(lambda cell: parse_score(cell) is None, body[0].cells))))
    ids, line = list(range(n_ids)), top[0].line
    id_names = [next((row.cells[n] for row in top[::-1] if row.cells[n]), "") for n in ids]
    levels = [row.cells for row in top if any(row.cells[n_ids:])]
    header = Row(line, [*id_names, *levels[0][n_ids:]]) if levels else top[0]
    if len(levels) < 2:
        return [header, *body]
    pairs = zip(*(filled_in(level[n_ids:]) for level in levels[:2]), strict=True)
    parts = dict(enumerate(pairs, n_ids))
    means = {column: upper for column, (upper, lower) in parts.items() if lower.lower() == "mean"}
    if len(levels) == 2 and means:
        rows = [Row(row.line, [row.cells[n] for n in [*ids, *means]]) for row in body]
        return [Row(line, [*id_names, *means.values()]), *rows]
    # pandas names the level that holds the methods, and not the one that holds the metrics.
    has_methods = [level[n_ids - 1].lower() not in ("", "metric") for level in levels]
    is_pivoted = len(top) == 3 and has_methods in ([True, False], [False, True])
    if not is_pivoted or len(set(parts.values())) < len(parts):
        raise InputError(
            f"{where}, lines {line} to {top[-1].line}: cannot tell the methods from the metrics in "
            f"these {len(top)} header rows. Keep one, such as 'dataset,forest,svm'."
        )
    if has_methods[0]:
        parts = {column: (metric, method) for column, (method, metric) in parts.items()}
    return _stacked(header, body, ids, "metric", parts)


def _header_rows(rows: list[Row]) -> list[Row]:
    """The first row and, where the columns are grouped, those below it that hold no number."""
    below = takewhile(lambda row: all(parse_score(c) is None for c in row.cells if c), rows[1:-1])
    top = [rows[0], *below]
    first, last = top[0].cells, top[-1].cells
    is_merged_or_repeated = "" in first[1:] or len(set(first)) < len(first)
    # pandas gives the name of the index a row of its own.
    names_the_index = re.fullmatch(DATASET, bare_name(last[0])) and not last[-1]
    return top if is_merged_or_repeated or names_the_index else top[:1]


def _candidate(names: list[str], cells: list[str]) -> str:
    """Name a row of `cv_results_`. An empty cell is None, or a setting of another grid."""
    row, parts = dict(zip(names, cells, strict=True)), []
    for name, cell in row.items():
        if name.startswith("param_") or name == "n_resources":
            name = name.removeprefix("param_")
            if cell or f"'{name}': None" in row.get("params", ""):
                parts.append(f"{name}={cell or None}")
    return " ".join(parts) or row.get("params") or "default"


def _from_grid_search(header: Row, body: list[Row], where: str, layout: Layout) -> list[Row]:
    """scikit-learn's `cv_results_` has a row for each candidate and a column for each split."""
    names = dict(enumerate(header.cells))
    matches = {n: _SPLIT_COLUMN.fullmatch(name) for n, name in names.items()}
    splits = {n: (match[1], match[2]) for n, match in matches.items() if match}
    ids = [n for n in names if n not in splits and not _OF_A_SEARCH.match(names[n])]
    n_splits = len({split for split, _ in splits.values()})
    if n_splits > _MOST_FOLDS and not getattr(layout, "test_fraction", None):
        raise InputError(
            f"{where} does not say what share of the rows each of its {n_splits} splits tested. "
            "Add --test-fraction: for repeated 5-fold cross-validation, 0.2."
        )
    if any(name.startswith("param") for name in header.cells):
        copies: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        keys, rows = (
            [n for n in ids if re.fullmatch(f"{DATASET}|{METHOD}", bare_name(names[n]))],
            [],
        )
        for line, cells in body:
            label, scores = _candidate(header.cells, cells), [cells[n] for n in splits]
            earlier = copies[label, *(cells[n] for n in keys)]
            if scores not in earlier:  # A random search may draw a candidate twice.
                rows.append(
                    Row(line, [*cells, f"{label} #{len(earlier) + 1}" if earlier else label])
                )
                earlier.append(scores)
        header, body = Row(header.line, [*header.cells, "candidate"]), rows
        ids = [*ids, len(names)]
    return _stacked(header, body, ids, "fold", splits)


def plain_rows(rows: list[Row], where: str, layout: Layout) -> list[Row]:
    """Return a single header, then at least one row."""
    rows = [
        Row(row.line, [_plain(cell) for cell in row.cells])
        for row in rows
        if not all(map(_MARKDOWN_RULE.fullmatch, row.cells))
    ]
    if len(rows) < 2:
        raise InputError(f"{where} has a header but no scores. Add a row for each data set.")
    if layout.transpose:
        columns = zip(*(row.cells for row in rows), strict=True)
        header, *body = (Row(rows[0].line, list(cells)) for cells in columns)
        return [Row(header.line, ["dataset", *header.cells[1:]]), *body]
    top = _header_rows(rows)
    header, *body = _under_one_header(top, rows[len(top) :], where) if top[1:] else rows
    if any(map(_SPLIT_COLUMN.fullmatch, header.cells)):
        return _from_grid_search(header, body, where, layout)
    return [header, *body]
