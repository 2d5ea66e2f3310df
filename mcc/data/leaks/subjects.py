"""Finding the column that says whose rows they are, such as a patient's, by what it holds."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats, Ints
from mcc.data.folds import renumbered
from mcc.data.leaks.columns import ID_NAME, SUBJECT_NAME, agreement, is_whole
from mcc.data.leaks.probe import MOST_COLUMNS, MOST_ROWS, Gain, Probe

_FEW_SUBJECTS, _MANY_SUBJECTS = 8, 20
_MOST_PROBED, _MOST_JUDGED = 2, 6
_CORRELATED = 0.4


class _Signs(NamedTuple):
    """What a column shows without any model. Likelier subjects compare as greater."""

    is_named: bool
    """As subjects are, such as `patient`."""
    is_in_runs: bool
    is_called_id: bool
    is_code: bool
    """Text, or numbers that count up or are called an id, as no measurement is."""
    is_personal: bool
    """A value's rows agree in class far more than those of neighbouring values do."""
    share: float
    """How much a value's rows agree in class."""
    n_values: int
    is_text: bool
    name: str

    @property
    def is_plain(self) -> bool:
        """Whether that is proof enough: a model that sees the column can learn each subject."""
        is_pure = self.share > 0.95
        is_personal = self.is_personal and self.n_values >= _MANY_SUBJECTS
        if self.is_in_runs:
            return is_personal or (is_pure and self.is_code)
        are_numbered = self.is_code and not self.is_text and self.n_values > 2 * _MANY_SUBJECTS
        return is_personal and (self.is_called_id or is_pure or are_numbered)


def _signs(name: str, cells: Floats, is_text: bool, labels: Ints) -> _Signs | None:
    """Return None for a column that cannot be of subjects."""
    is_named = bool(SUBJECT_NAME.fullmatch(name))
    if not (is_named or is_whole(cells[:MOST_ROWS]) or (np.diff(cells) == 0).mean() > 0.05):
        return None  # Fractions that are not in runs: a quick way out for most columns.
    values, codes, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    n_rows, n_values, known = len(cells), len(values), values[~np.isnan(values)]
    if n_values < _FEW_SUBJECTS or n_values > 0.9 * n_rows:
        return None
    is_in_runs = np.count_nonzero(np.diff(codes) == 0) >= 0.8 * (n_rows - n_values)
    is_called_id = bool(ID_NAME.fullmatch(name))
    is_dense = is_whole(known) and known[-1] - known[0] < 1.25 * n_values
    # An ordinary category has some values that many rows share.
    largest = max(2.5 / n_values, 0.1 if is_in_runs or is_called_id else 0.03)
    if not is_named and (sizes.max() > largest * n_rows or not (is_in_runs or is_whole(known))):
        return None
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(n_rows), codes))
    by_value, is_same = labels[order], np.diff(codes[order]) == 0
    share = agreement(by_value[:-1][is_same], by_value[1:][is_same], labels)
    starts, later = np.cumsum(sizes) - sizes, codes[order][sizes[0] :]
    neighbours = starts[later - 1] + rng.integers(sizes[later - 1])
    own_share = share - agreement(by_value[sizes[0] :], by_value[neighbours], labels)
    if not (is_named or is_in_runs or share > 0.05):
        return None
    is_personal = own_share > max(0.1, share / 2, 3 / (n_rows - n_values) ** 0.5)
    is_code = bool(is_text or is_called_id or is_dense)
    return _Signs(
        is_named,
        bool(is_in_runs),
        is_called_id,
        is_code,
        is_personal,
        share,
        n_values,
        is_text,
        name,
    )


def _is_measurement(signs: _Signs, probe: Probe) -> bool:
    """Say whether a column's numbers rise or fall with another's, within the classes.

    Numbers that count the subjects in order of arrival may do so too, but show other signs.
    """
    counts_subjects = signs.is_code and (signs.is_in_runs or signs.is_personal)
    if signs.is_text or signs.is_named or signs.is_called_id or counts_subjects:
        return False
    rows = slice(None, None, 1 + len(probe.labels) // MOST_ROWS)
    names = [name for name in probe.columns if probe.kinds[name] == "number"]
    names = [signs.name, *names[:: 1 + len(names) // MOST_COLUMNS]]
    ranks = pd.DataFrame({name: probe.columns[name][rows] for name in names}).rank()
    within = (ranks - ranks.groupby(probe.labels[rows]).transform("mean")).fillna(0)
    own, others = within.pop(signs.name).to_numpy(), within.to_numpy()
    bounds = _CORRELATED * np.linalg.norm(own) * np.linalg.norm(others, axis=0)
    return bool((np.abs(own @ others) > bounds).any())


def _gain(probe: Probe, cells: Floats) -> Gain:
    """Return what a quick model gains from having seen other rows of a test row's value."""
    groups, rng = renumbered(cells), np.random.default_rng(0)
    turns = rng.permutation(groups.max() + 1)[groups]
    n_taken = np.searchsorted(np.cumsum(np.bincount(turns)), MOST_ROWS)
    rows = np.flatnonzero(turns <= max(n_taken, 2 * _MANY_SUBJECTS))
    rows = np.sort(rng.permutation(rows)[:MOST_ROWS])
    probe, groups = probe.take(rows), groups[rows]
    return probe.gain(probe.random_folds(None), probe.random_folds(groups), groups)


def find_subject(
    probe: Probe, times: Collection[str], unfit: Collection[str]
) -> tuple[str, str] | None:
    """Return the column of subjects, if there is one, and what shows it.

    The quick model does without that column and the `unfit` ones. Identifiers are often sorted
    by class, and a strong measurement would lose nothing by its values being held out.
    """
    found = (
        _signs(name, cells, probe.kinds[name] != "number", probe.labels)
        for name, cells in probe.columns.items()
        if name not in times
    )
    likeliest = sorted(filter(None, found), reverse=True)[:_MOST_JUDGED]
    for signs in islice((s for s in likeliest if not _is_measurement(s, probe)), _MOST_PROBED):
        name = signs.name
        if signs.is_named:
            return name, "seem to be of one subject"
        gain = _gain(probe.without({name, *unfit}), probe.columns[name])
        if gain.is_clear:
            return name, f"are alike: a quick model loses {gain} once they are held out together"
        if signs.is_plain:
            return name, "tend to share a class"
    return None
