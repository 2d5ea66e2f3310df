"""The one rule by which a value is found among a column's categories or the classes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.arrays import Ints
from mcc.common.errors import notice
from mcc.common.prose import listed
from mcc.common.spreadsheet import restore
from mcc.data.formats.table import cell_text, loosely

Value = str | int | float | bool

_SLIPS = 5


def plain(value: Any) -> Value:
    """Return a category or a label as JSON can hold it."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return value if isinstance(value, Value) else cell_text(value)


def _meaning(text: str) -> float | None:
    """Return the number that a text spells, if a float can tell it from its neighbours."""
    try:
        number = float({"false": "0", "true": "1"}.get(text.lower(), text))
    except ValueError:
        return None
    return number if abs(number) < 2**53 else None


def _folded(text: str) -> str:
    """Leave out what typists vary: letter case and width, spacing, and a final full stop."""
    return loosely(text).removesuffix(".")


def _is_retyped(value: Any) -> bool:
    """Say whether a program may have respelt it: pandas writes 7.0 for 7, and Excel TRUE."""
    return not isinstance(value, str) or value.endswith(".0") or value.isalpha()


def places_among(values: Iterable[Any], known: Sequence[Any]) -> Ints:
    """Return each value's place among the `known` ones, or -1.

    1, 1.0 and "1" are the same, since a gap or a file changes a column's type. The texts "7" and
    "007" differ. Letter case counts only where it tells two known values apart. A value that
    could be either of two known ones is neither.
    """
    exact = {str(each): place for place, each in enumerate(known)}

    @cache
    def alike() -> dict[Any, list[int]]:
        places = defaultdict(list)
        for place, text in enumerate(map(cell_text, known)):
            for key in {text, (_folded(text),), _meaning(text)} - {None}:
                places[key].append(place)
        return places

    def place_of(value: Any) -> int:
        if str(value) in exact:
            return exact[str(value)]
        text = restore(cell_text(value))
        found = (
            alike().get(text)
            or alike().get((_folded(text),))
            or [
                place
                for place in alike().get(_meaning(text), ())
                if _is_retyped(value) or _is_retyped(known[place])
            ]
        )
        return found[0] if len(found) == 1 else -1

    return np.array([place_of(value) for value in values], dtype=np.int64)


def _is_restyled(one: str, other: str) -> bool:
    """Oak, oak and OAK are one word. Case means something in a and A, Aa and AA, hid and hId."""
    initials = [[word[0] for word in each.split()] for each in (one, other)]
    is_shouted = one.isupper() or other.isupper()
    return len(one) > 2 and (is_shouted or initials[0] != initials[1] or len(one) != len(other))


def in_one_case(labels: pd.Series, where: str) -> pd.Series:
    """Give labels that differ only in letter case or a full stop their commonest spelling."""
    counts = labels.value_counts(sort=False)
    spellings = defaultdict(list)
    for label in sorted(counts.index[counts > 0], key=lambda each: (-counts[each], each)):
        spellings[_folded(label)].append(label)
    merged = {
        other: usual
        for usual, *others in spellings.values()
        for other in others
        if counts[other] < _SLIPS or _is_restyled(usual, other)
    }
    if not merged:
        return labels
    changes = listed([f"'{other}' as '{usual}'" for other, usual in merged.items()], 3)
    notice(
        f"{where}: read the label {changes}. If they are different classes, give the data set "
        "`label_case: keep`."
    )
    classes = pd.CategoricalDtype(labels.cat.categories.drop(list(merged)))
    return labels.astype(str).replace(merged).astype(classes)
