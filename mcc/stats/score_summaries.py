"""Finding the rows and columns of a table that sum up the others, such as `Average`.

A name must always hint at it. The numbers only confirm a name that could also be a data set's.
"""

import re
import warnings
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.prose import listed
from mcc.stats.metric_names import words

_STATISTIC = (
    "mean|average|avg|ave|m[eé]diane?|total|sum|std|sd|stdev|deviation|ranks?|ranking|wins|overall"
    "|mittelwert|durchschnitt|gesamt|moyenne|promedio|среднее|平均值?"
)
_QUALIFIER = (
    r"grand|geometric|harmonic|arithmetic|weighted|friedman|standard|dev|no|number|of|over|all"
    r"|data|sets|datasets|test|acc|accuracy|error|auc|f1|score|rate|\d+"
)
_PLAIN = re.compile(rf"(({_QUALIFIER}) )*({_STATISTIC})( ({_STATISTIC}|{_QUALIFIER}))*")
_HINT = re.compile(rf"\b({_STATISTIC}|best\w*|worst|max|min|all|gm|friedman|m[eé]dia)\b")
_P_VALUE = re.compile(r"\bp ?val(ue)?s?\b")
_TALLY = r"\(?\d+( ?[-/|:] ?\d+)+\)?"


def _statistics(rows: Floats) -> Iterator[Floats]:
    for statistic in (np.nanmean, np.nanmedian, np.nansum, np.nanmax, np.nanmin, np.nanstd):
        yield statistic(rows, axis=0)
    yield np.nanstd(rows, axis=0, ddof=1)
    yield np.exp(np.nanmean(np.log(rows), axis=0))  # Geometric mean
    yield 1 / np.nanmean(1 / rows, axis=0)  # Harmonic mean
    for signed in (rows, -rows):
        ranks = rankdata(signed, axis=1, nan_policy="omit")
        yield np.nanmean(ranks, axis=0)
        yield (ranks == np.nanmin(ranks, axis=1, keepdims=True)).sum(axis=0)


def _rounding(values: Floats) -> float:
    """Half a unit of the last decimal that the values were written with."""
    for places in range(9):
        if np.allclose(values, values.round(places), rtol=0, atol=1e-10, equal_nan=True):
            break
    return 0.5 * 10.0**-places


def _sums_up(row: Floats, others: Floats) -> bool:
    """Whether the row is a statistic of the others, as far as their rounding shows."""
    row, others = row[np.isfinite(row)], others[:, np.isfinite(row)]
    if len(others) < 2 or not len(row):
        return False
    tolerance = _rounding(row) + _rounding(others) + 1e-10
    # Gaps and zeros leave some statistics undefined, and those match nothing.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return any((np.abs(each - row) <= tolerance).all() for each in _statistics(others))


def _summaries(table: pd.DataFrame, keep: Collection[str]) -> list[str]:
    """Name the rows with a hint that are a statistic of the others, or of the block above."""
    names, values = list(table.index), table.to_numpy(float)
    is_plain = np.array([name in keep or not _HINT.search(words(name)) for name in names])
    found, block_start = [], 0
    for place in np.flatnonzero(~is_plain).tolist():
        spans = slice(None), slice(block_start, place)
        if any(_sums_up(values[place], values[span][is_plain[span]]) for span in spans):
            found.append(names[place])
            block_start = place + 1
    return found


def _table(cells: pd.DataFrame, rows: str, columns: list[str]) -> pd.DataFrame:
    means = cells.groupby([rows, *columns], sort=False)["value"].mean()
    return means.unstack(columns).reindex(cells[rows].unique())


def _is_named_as_summary(name: str) -> bool:
    """Whether no data set or repeat would have this name."""
    return bool(_PLAIN.fullmatch(words(name)) or _P_VALUE.search(words(name)))


def _summary_rows(cells: pd.DataFrame, keep: Collection[str], where: str) -> list[str]:
    names = list(cells["dataset"].unique())
    confirmed = _summaries(_table(cells, "dataset", ["learner", "reduction", "group"]), keep)
    written = cells[cells["value"].notna() | ~cells["is_valid"]]
    is_tally = written["text"].str.fullmatch(_TALLY).groupby(written["dataset"]).all()
    found = [
        name
        for name in names
        if name not in keep
        and (name in confirmed or is_tally.get(name, False) or _is_named_as_summary(name))
    ]
    rest = [name for name in names if name not in found]
    named = [name for name in found if _is_named_as_summary(name)]
    footer = names[names.index(named[-1]) :] if named else []
    # A summary that stands above most of the data sets begins no footer.
    doubtful = [name for name in rest if name in footer] if len(footer) < len(names) / 2 else []
    doubtful += [name for name in rest[1:][-1:] if any(map(_is_named_as_summary, name.split()))]
    for name in doubtful:
        if name not in keep:
            raise InputError(
                f"{where}: cannot tell whether '{name}' is a data set or sums up the others. "
                f"Add --keep '{name}' or --ignore '{name}'."
            )
    return found


def _last_row_notes(cells: pd.DataFrame, keep: Collection[str]) -> list[str]:
    """Point at a last row that equals the mean of the others, though its name is no hint."""
    table = _table(cells, "dataset", ["learner", "reduction", "group"]) if len(cells) else cells
    if min(table.shape) < 3 or (name := table.index[-1]) in keep:
        return []
    last, others = table.to_numpy()[-1], table.to_numpy()[:-1]
    is_mean = np.allclose(last, others.mean(axis=0), rtol=0, atol=min(_rounding(last), 0.05) + 1e-9)
    return [f"'{name}' equals the mean of the rest. If it is no data set, --ignore it."] * is_mean


def without_summaries(
    cells: pd.DataFrame, metric: str, keep: Collection[str], where: str
) -> tuple[pd.DataFrame, list[str]]:
    """Leave out the data sets, repeats and methods that are summaries, and say which they were.

    `cells` has a row for each score. Those of `metric` are the evidence.
    """
    repeats = [
        name
        for name in cells["repeat"].unique()
        if name not in keep and any(map(_is_named_as_summary, name.split("/")))
    ]
    cells = cells[~cells["repeat"].isin(repeats)]
    evidence, datasets, methods = cells[cells["metric"] == metric], [], []
    if len(evidence):
        datasets = _summary_rows(evidence, keep, where)
        evidence = evidence[~evidence["dataset"].isin(datasets)]
    if len(evidence):
        # A method's name proves nothing: `mean` and `median` are combiners too.
        table = _table(evidence, "reduction", ["dataset", "learner", "group"])
        tests = [name for name in table.index if _P_VALUE.search(words(name)) and name not in keep]
        methods = _summaries(table.drop(tests), keep) + tests
    notes = [
        f"{what} left out as summaries of the others: {listed(names)}. To read one, add --keep."
        for what, names in (("Rows", datasets + repeats), ("Columns", methods))
        if names
    ]
    notes += _last_row_notes(evidence, keep)
    return cells[~(cells["dataset"].isin(datasets) | cells["reduction"].isin(methods))], notes
