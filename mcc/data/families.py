"""Which of a study's data sets are variants of one table, and so no independent evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mcc.data.copies import Hashes, row_hashes
from mcc.data.dataset import Dataset, is_nominal

_SHARED_ROWS = 3
_COARSE = 5
"""Unrelated tables share rows by chance if n rows are drawn from fewer than this times n²."""


def families(datasets: Sequence[Dataset]) -> dict[str, str | None]:
    """Name each set's family: the sets that it is linked to by rows, a file or the key `family`."""
    sets = list({each.name: each for each in datasets}.values())
    if len(sets) == 1:
        return {sets[0].name: sets[0].family}
    origins = [np.array([each.source, f"family {each.family or each.source}"]) for each in sets]
    are_linked = (_n_shared(origins) > 0) | (_n_shared([*map(_rows, sets)]) >= _SHARED_ROWS)
    numbers = connected_components(are_linked, directed=False)[1]
    found = {}
    for each, number in zip(sets, numbers, strict=True):
        kin = [sets[place] for place in np.flatnonzero(numbers == number)]
        given = (other.family for other in kin if other.family)
        found[each.name] = next(given, kin[0].name if len(kin) > 1 else None)
    return found


def _n_shared(items: list[np.ndarray]) -> np.ndarray:
    """Count the distinct items that each two of the arrays have in common."""
    distinct = [np.unique(each) for each in items]
    owners = np.repeat(np.arange(len(items)), [len(each) for each in distinct])
    kinds, places = np.unique(np.concatenate(distinct), return_inverse=True)
    holds = sparse.csr_array((np.ones(len(owners)), (owners, places)), (len(items), len(kinds)))
    return (holds @ holds.T).toarray()


def _rows(dataset: Dataset) -> Hashes:
    """Hash the rows by their cells, or return none of a table that is too coarse to tell by."""
    values = dataset.values()
    n_values = 1 + np.count_nonzero(np.diff(np.sort(values[:1000].T)) > 0, axis=1)
    if np.log(n_values).sum() < np.log(_COARSE * len(values) ** 2) and not (values % 1 > 0).any():
        return np.zeros(0, np.uint64)
    for place, (_, column) in enumerate(dataset.X.items()):
        if is_nominal(column):  # Its codes depend on the other rows of its file.
            values[:, place] = pd.util.hash_pandas_object(column, index=False).to_numpy() >> 12
    return row_hashes(values)
