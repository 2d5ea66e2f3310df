"""A first look at a user's table: what would spoil a comparison."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats, Ints
from mcc.common.prose import shortened
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.formats.numerals import MISSING_NUMBERS
from mcc.scaffold.target import ID_NAME, MANY_CLASSES, is_numeric, possible_targets

_GROUP_NAME = re.compile(
    r"(?i)(patient|subject|participant|speaker|donor|person)[ _.-]?(id|no|nr)?"
)
_ORDINARY_LABELS = {"None", "none", "NONE", "-"}
_ENOUGH_ROWS = 10
_IMBALANCE = 3
_RARE_ROWS = 5


@dataclass
class Survey:
    """What `mcc init` finds in a data set: the settings to propose, and the warnings to print."""

    drop: dict[str, str] = field(default_factory=dict)
    """Columns to leave out, each with the reason."""
    group: str | None = None
    bins: int | None = None
    is_imbalanced: bool = False
    warnings: list[str] = field(default_factory=list)


def survey(dataset: Dataset) -> Survey:
    found = Survey()
    if _looks_continuous(dataset.y):
        _propose_bins(dataset, found)
    else:
        _survey_classes(dataset.y, found)
    for name, column in dataset.X.items():
        _survey_column(str(name), column, dataset.labels, found)
    if len(found.drop) + bool(found.group) == dataset.X.shape[1]:
        found.warnings.append("every column is suspect, so all are kept.")
        found.drop, found.group = {}, None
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
            f"{counts.iloc[-1]:,} of '{counts.index[-1]}'), so balanced accuracy comes first."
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
    spellings: dict[str, str] = {}
    for label in counts.index:
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            found.warnings.append(f"'{first}' and '{label}' count as two classes.")
            break


def _survey_column(name: str, column: pd.Series, labels: Ints, found: Survey) -> None:
    is_text = is_nominal(column)
    cells = np.where(column.isna(), np.nan, column.cat.codes) if is_text else column.to_numpy()
    is_known = ~np.isnan(cells)
    values, ranks = np.unique(cells[is_known], return_inverse=True)
    if len(values) < 2:
        return
    labels, is_discrete = labels[is_known], bool((values % 1 == 0).all())
    could_leak = not found.bins and len(labels) >= _ENOUGH_ROWS and labels.min() < labels.max()
    could_group = not found.group and is_known.all() and len(values) >= _ENOUGH_ROWS
    if is_discrete and _is_identifier(name, values, len(labels), is_text):
        found.drop[name] = "an identifier"
        found.warnings.append(f"'{name}' looks like an identifier, so the config drops it.")
    elif could_group and _GROUP_NAME.fullmatch(name):
        found.group = name
        found.warnings.append(
            f"rows share a '{name}', so the config makes it the group: no {name} is in both "
            "training and test."
        )
    elif could_leak and _gives_class_away(ranks, labels, is_text):
        found.drop[name] = "gives the class away"
        found.warnings.append(
            f"'{name}' gives the class away (a leak): each of its values has a single class. "
            "The config drops it."
        )
    elif could_leak and not is_text and _separates_classes(ranks, labels):
        found.warnings.append(
            f"'{name}' alone separates all classes, so it may give the class away (a leak). "
            "Drop it if it was made from the label."
        )
    elif could_group and is_discrete and name.lower().endswith("id") and ID_NAME.fullmatch(name):
        found.warnings.append(
            f"'{name}' may be an identifier. If rows that share it belong together, add "
            f"`group: {name}`."
        )


def _is_identifier(name: str, values: Floats, n_rows: int, is_text: bool) -> bool:
    if len(values) < 0.95 * n_rows:
        return False
    if ID_NAME.fullmatch(name) or _GROUP_NAME.fullmatch(name):
        return True
    counts_rows = len(values) == n_rows and values[-1] - values[0] < 1.1 * n_rows
    return n_rows >= _ENOUGH_ROWS and (is_text or bool(counts_rows))


def _gives_class_away(ranks: Ints, labels: Ints, is_text: bool) -> bool:
    n_values = ranks.max() + 1
    are_few = n_values <= len(ranks) / 2 and (is_text or n_values <= labels.max() + 1)
    return are_few and _each_value_has_one_class(ranks, labels)


def _separates_classes(ranks: Ints, labels: Ints) -> bool:
    """Say whether each class has a range of the values to itself."""
    n_classes = int(np.count_nonzero(np.bincount(labels)))
    n_changes = int(np.count_nonzero(np.diff(labels[np.argsort(ranks, kind="stable")])))
    are_runs = n_changes < n_classes and len(labels) >= 3 * n_classes
    return are_runs and _each_value_has_one_class(ranks, labels)


def _each_value_has_one_class(ranks: Ints, labels: Ints) -> bool:
    return len(np.unique(ranks * (labels.max() + 1) + labels)) == ranks.max() + 1
