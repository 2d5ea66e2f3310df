"""Reading anyone's table of scores, wide or long, from a file or a DataFrame."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.common.prose import listed
from mcc.data.formats.delimited.cells import Row, frame_rows, read_cells
from mcc.results.folder import IDENTITY_COLUMNS
from mcc.stats.experiment import Experiment
from mcc.stats.metric_names import has_unit, is_time, known_direction, words
from mcc.stats.options import Layout
from mcc.stats.score_columns import METRIC_VALUE, Roles, bare_name, find_roles, parse_score
from mcc.stats.score_rows import filled_in, plain_rows
from mcc.stats.score_summaries import without_summaries

_KEYS = [*IDENTITY_COLUMNS, "group"]


def read_score_file(path: Path, layout: Layout | None = None) -> Experiment:
    layout = layout or Layout()
    return _read(read_cells(path, layout.encoding), path.stem, str(path), layout)


def read_score_frame(
    frame: pd.DataFrame, layout: Layout | None = None, name: str = "scores"
) -> Experiment:
    """Read a DataFrame, with its index, just as its CSV file would be read."""
    return _read(frame_rows(frame), name, "The DataFrame", layout or Layout())


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column]


def _check_header(header: Row, roles: Roles, where: str) -> None:
    place, names = f"{where}, line {header.line}", [header.cells[each] for each in roles.scores]
    if not names:
        raise InputError(f"{place}: no column holds numbers. Give it a column of scores.")
    if "" in names:
        raise InputError(f"{place}: a column of scores has no name. Name it, or remove it.")
    corner = _cell(header, roles.dataset).lower()
    if corner and "data" not in corner and all(parse_score(each) is not None for each in names):
        raise InputError(
            f"{place}: this row holds scores, not names. Begin with a header such as "
            "'dataset,forest,svm' or 'dataset,method,score'."
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"{place}: a duplicate column, '{twice[0]}'. Rename or remove one. If merged cells "
            "above this header tell them apart, repeat their text in each column."
        )


def _unmerge(header: Row, body: list[Row], roles: Roles) -> list[str]:
    """A grouped table writes each name once, but for its innermost. Fill in the others."""
    named = [roles.dataset, *roles.methods[:1], roles.metric]
    innermost = max((c for c in [*named, *roles.repeats] if c is not None), default=0)
    notes = []
    for column in named:
        if column is not None and column < innermost and not all(r.cells[column] for r in body):
            for row, cell in zip(body, filled_in([r.cells[column] for r in body]), strict=True):
                row.cells[column] = cell
            notes.append(f"Empty cells under '{header.cells[column]}' take the name above them.")
    return notes


def _method_names(body: list[Row], columns: list[int]) -> list[str]:
    """The first column's names, with the other columns where one name has several settings."""
    parts = [tuple(row.cells[column] for column in columns) for row in body]
    variants = defaultdict(set)
    for each in parts:
        variants[each[:1]].add(each)
    return [" ".join(each if len(variants[each[:1]]) > 1 else each[:1]).strip() for each in parts]


def _metric_of(name: str, named: str, names: list[str], roles: Roles) -> str | None:
    """The metric of a long table's cell under `name`, in a row whose metric column says `named`."""
    if not named or len(names) == 1:
        return named or name
    if name.lower() in METRIC_VALUE:
        return None if roles.has_metric_per_row and named in names else named
    has_value = any(each.lower() in METRIC_VALUE for each in names)
    return name if roles.has_metric_per_row and has_value else f"{named} {name}"


def _cells(
    header: Row, body: list[Row], roles: Roles, name: str, where: str
) -> Iterator[tuple[object, ...]]:
    """For each score: its keys and metric, then its text, line and column in the table."""
    names = [header.cells[column] for column in roles.scores]
    for row, method in zip(body, _method_names(body, roles.methods), strict=True):
        for column in (roles.dataset, *roles.methods[:1], roles.metric):
            if column is not None and not row.cells[column]:
                raise InputError(
                    f"{where}, line {row.line}: the cell under '{header.cells[column]}' is empty. "
                    "Fill in the name on every row."
                )
        split = _cell(row, roles.dataset) or name, "/".join(row.cells[c] for c in roles.repeats)
        group, named = tuple(row.cells[c] for c in roles.groups), _cell(row, roles.metric)
        for column, title in zip(roles.scores, names, strict=True):
            metric = _metric_of(title, named, names, roles) if method else named or "score"
            parts = _cell(row, roles.learner), method or title, _cell(row, roles.selection)
            if metric is not None:
                yield *split, *parts, group, metric, row.cells[column], row.line, title


def _check_cells(cells: pd.DataFrame, is_long: bool, where: str) -> None:
    for cell in cells[~cells["is_valid"]].itertuples():
        raise InputError(
            f"{where}, line {cell.line}: '{cell.text}' under '{cell.column}' is not a finite "
            "number. Correct it, leave the cell empty if the score is missing, or leave out its "
            "row or column with --ignore."
        )
    first_lines = cells.groupby([*_KEYS, "metric"], sort=False)["line"].transform("first")
    for cell in cells[cells.duplicated([*_KEYS, "metric"])].itertuples():
        what = f"'{cell.dataset}'" + (f" with '{cell.reduction}'" if is_long else "")
        raise InputError(
            f"{where}, line {cell.line}: {what} is a duplicate of line {first_lines[cell.Index]}. "
            "Remove one row, or name the columns that tell them apart with --repeat-column or "
            "--method-column."
        )
    for _, rows in cells.groupby("metric", sort=False):
        has_sign = rows["text"].str.contains("%")
        signed, bare = rows["line"][has_sign], rows["line"][~has_sign & (rows["value"].abs() > 1)]
        if len(signed) and len(bare):
            raise InputError(
                f"{where}: line {signed.iloc[0]} has a score with a % sign, and line "
                f"{bare.iloc[0]} one without. Write all of them the same way."
            )


def _check_units(cells: pd.DataFrame, keep: Collection[str], where: str) -> None:
    """Refuse methods in percent beside others in fractions, which would win or lose every test."""
    for metric, rows in cells[~cells["reduction"].isin(keep)].groupby("metric", sort=False):
        scores = rows.groupby("reduction", sort=False)["value"].agg(["median", "max"])
        fractions, percents = scores[scores["max"] <= 1], scores[scores["median"].between(2, 100)]
        typical = fractions["median"].median()
        if not has_unit(metric) and 40 * typical < percents["median"].median() < 250 * typical:
            odd = min(fractions, percents, key=len).index[0]
            raise InputError(
                f"{where}: {listed(list(percents.index))} seem to be in percent, and "
                f"{listed(list(fractions.index))} in fractions. Write all the same way or, if "
                f"they are, add --keep '{odd}'."
            )


def _metrics(cells: pd.DataFrame) -> dict[str, bool | None]:
    """Each metric's direction. Last come times, counts, training scores, and partial metrics."""
    directions, lateness = {}, {}
    for metric, rows in cells.groupby("metric", sort=False):
        values, direction = rows["value"].dropna(), known_direction(metric)
        if all(known_direction(name) is False for name in rows["column"].unique()):
            direction = False  # As in a wide table of `svm_error` and `tree_error`.
        is_count = (values % 1 == 0).all()
        is_same_for_all = rows.groupby(["dataset", "repeat"])["value"].nunique().max() < 2
        is_secondary = bool(
            values.empty
            or is_time(metric)
            or "train" in words(metric)
            or (direction is None and (is_count or is_same_for_all))
        )
        lateness[metric] = is_secondary, -rows["dataset"][values.index].nunique()
        # No loss is negative: scikit-learn and others change its sign, so that higher is better.
        directions[metric] = True if direction is False and values.max() < 0 else direction
    return {metric: directions[metric] for metric in sorted(lateness, key=lateness.__getitem__)}


def _fold_fractions(header: Row, body: list[Row], roles: Roles, name: str) -> dict[str, float]:
    """The test fraction of each data set that has a fold column: 1/k for k folds."""
    folds = defaultdict(set)
    for column in roles.repeats:
        if bare_name(header.cells[column]).startswith("fold"):
            for row in body:
                folds[_cell(row, roles.dataset) or name].add(row.cells[column])
    return {dataset: 1 / len(names) for dataset, names in folds.items() if len(names) > 1}


def _check_names(layout: Layout, header: Row, cells: pd.DataFrame, where: str) -> None:
    known = dict.fromkeys([*header.cells, *cells["dataset"], *cells["repeat"], *cells["reduction"]])
    for option, names in (("--ignore", layout.ignore), ("--keep", layout.keep)):
        for name in names:
            if name not in known:
                hint = suggest(name, filter(None, known))
                raise InputError(f"{option}: {where} has no row or column '{name}'. {hint}")


def _read(rows: list[Row], name: str, where: str, layout: Layout) -> Experiment:
    header, *body = plain_rows(rows, where, layout)
    roles = find_roles(header, body, where, layout)
    _check_header(header, roles, where)
    notes = _unmerge(header, body, roles)
    if unused := [header.cells[column] for column in roles.unused]:
        notes.append(f"Columns not read as scores: {listed(unused)}. To read one, add --keep.")
    cells = pd.DataFrame(
        _cells(header, body, roles, name, where),
        columns=[*_KEYS, "metric", "text", "line", "column"],
    )
    values = [parse_score(text) for text in cells["text"]]
    cells["is_valid"] = [value is not None and not math.isinf(value) for value in values]
    cells["value"] = pd.Series(values, dtype=float).where(cells["is_valid"])
    _check_names(layout, header, cells, where)
    cells = cells[~cells[["dataset", "repeat", "reduction"]].isin(layout.ignore).any(axis=1)]
    if roles.selection is None and len(cells):
        cells, left_out = without_summaries(cells, next(iter(_metrics(cells))), layout.keep, where)
        notes += left_out
    if cells.empty:
        raise InputError(f"{where} has only summary or ignored rows. Add a row for each data set.")
    _check_cells(cells, bool(roles.methods), where)
    _check_units(cells, layout.keep, where)
    metrics, sweep = _metrics(cells), [header.cells[column] for column in roles.groups]
    columns = [*IDENTITY_COLUMNS, *sweep, *metrics]
    if twice := [each for each in columns if columns.count(each) > 1]:
        raise InputError(f"{where}: cannot tell what the column '{twice[0]}' holds. Rename it.")
    scores: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for *key, group, metric, value in cells[[*_KEYS, "metric", "value"]].to_numpy():
        scores[*key, *group][metric] = value
    frame = pd.DataFrame(list(scores), columns=[*IDENTITY_COLUMNS, *sweep])
    frame = frame.join(pd.DataFrame(list(scores.values()), columns=list(metrics)))
    lines = set(cells["line"])
    fractions = _fold_fractions(header, [row for row in body if row.line in lines], roles, name)
    sources = {
        "dataset": [] if roles.dataset is None else [roles.dataset],
        "method": roles.methods,
        "repeat": roles.repeats,
    }
    read_from = {role: [header.cells[each] for each in found] for role, found in sources.items()}
    return Experiment(name, frame, metrics, sweep, notes, fractions, read_from=read_from)
