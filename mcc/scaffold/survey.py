"""A first look at a user's table: what would spoil a comparison."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcc.common.prose import shortened
from mcc.data.dataset import Dataset
from mcc.data.formats.numerals import MISSING_NUMBERS
from mcc.data.leaks.open import Leak, find_leaks
from mcc.data.leaks.probe import Probe
from mcc.data.prepare import prepare
from mcc.data.spec import Prepare
from mcc.scaffold.target import MANY_CLASSES, is_numeric, possible_targets

_ORDINARY_LABELS = {"None", "none", "NONE", "-"}
_ENOUGH_ROWS = 10
_IMBALANCE = 3
_RARE_ROWS = 5


@dataclass
class Survey:
    """What `mcc init` finds in a data set: the settings to propose, and the warnings to print."""

    leaks: list[Leak] = field(default_factory=list)
    bins: int | None = None
    is_imbalanced: bool = False
    warnings: list[str] = field(default_factory=list)

    def columns(self, key: str) -> list[str]:
        """Return the columns that `drop`, `group` or `time` is to name."""
        return [leak.column for leak in self.leaks if leak.key == key]


def survey(dataset: Dataset, has_own_splits: bool) -> Survey:
    found = Survey()
    if _looks_continuous(dataset.y):
        _propose_bins(dataset, found)
    else:
        _survey_classes(dataset.y, found)
    prepared = prepare(dataset, Prepare(bins=found.bins), seed=0)
    _survey_leaks(prepared, ("group",) if has_own_splits else ("group", "time"), found)
    return found


def _looks_continuous(y: pd.Series) -> bool:
    if not is_numeric(y):
        return False
    n_values = y.nunique()
    has_fractions = any(re.search(r"[.,]\d*[1-9]", label) for label in y.cat.categories)
    is_sparse = n_values > MANY_CLASSES and len(y) / n_values < _ENOUGH_ROWS
    return is_sparse or n_values == len(y) or (has_fractions and n_values > MANY_CLASSES / 2)


def _propose_bins(dataset: Dataset, found: Survey) -> None:
    y = dataset.y
    found.bins = int(np.clip(len(y) // _ENOUGH_ROWS, 2, 4))
    others = possible_targets(dataset.X)
    hint = others and f" If the class is another column, such as '{others[-1]}', use --target."
    found.warnings.append(
        f"the target '{y.name}' looks continuous ({y.nunique():,} values in {len(y):,} rows), so "
        f"the config cuts it into {found.bins} bins.{hint or ''}"
    )


def _survey_classes(y: pd.Series, found: Survey) -> None:
    counts = y.cat.remove_unused_categories().value_counts()
    if counts.iloc[0] >= _IMBALANCE * counts.iloc[-1]:
        found.is_imbalanced = True
        found.warnings.append(
            f"the classes are imbalanced ({counts.iloc[0]:,} rows of '{counts.index[0]}', "
            f"{counts.iloc[-1]:,} of '{counts.index[-1]}'), so balanced accuracy comes first, "
            "and training is balanced. To undo that, delete the line `class_weight: balanced` "
            "and put accuracy first."
        )
        if rare := counts.index[counts < _RARE_ROWS].tolist():
            found.warnings.append(
                f"some classes have under {_RARE_ROWS} rows ({shortened(', '.join(rare))}). "
                f"`prepare: {{min_class_rows: {_RARE_ROWS}}}` would leave them out."
            )
    absent = MISSING_NUMBERS if is_numeric(y) else MISSING_NUMBERS - _ORDINARY_LABELS
    for label in sorted(absent.intersection(counts.index)):
        found.warnings.append(
            f"'{label}' counts as a class, of {counts[label]:,} rows. If it means that the label "
            "is missing, leave those cells empty."
        )


def _survey_leaks(dataset: Dataset, keys: tuple[str, ...], found: Survey) -> None:
    probe = Probe.of(dataset)
    leaks = find_leaks(probe, keys)
    unseen = [leak.column for leak in leaks if leak.key != "time"]
    if len(unseen) == dataset.X.shape[1]:
        found.warnings.append("every column is suspect, so all are kept.")
        return
    found.leaks = leaks
    if (copies := probe.without(unseen).copies()) is not None:
        found.warnings.append(
            f"{len(copies) - len(np.unique(copies)):,} rows are copies of others, and stay on "
            "their side of each split. To undo that, add `copies: apart` to `splits`."
        )
