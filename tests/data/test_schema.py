"""A schema knows only its training rows, and reads every later table by them."""

import numpy as np
import pandas as pd
import pytest

from mcc.data.features import UNSEEN
from mcc.data.matching import places_among
from mcc.data.schema import Schema

TABLE = pd.DataFrame(
    {"size": [1, np.nan, 5, 100], "colour": pd.Categorical(["red", "red", None, "blue"])}
)


def test_later_rows_shape_nothing_and_keep_their_gaps():
    schema = Schema.fit(TABLE[:3], np.array([1, 2]), is_plain=True)
    features = schema.read(TABLE)
    assert features.values.tolist() == [[1, 0], [3, 0], [5, 0], [100, UNSEEN]]
    assert (np.isnan(features.take([1, 2]).with_gaps()) == TABLE[1:3].isna()).all(axis=None)


def test_a_gap_is_a_category_or_has_an_indicator():
    table = TABLE.assign(twin=TABLE["size"] * 2, whole=[1, 2, 3, np.nan])
    features = Schema.fit(table[:3], []).read(table)
    assert features.n_values.tolist() == [0, 2, 0, 0, 2]
    assert features.values.tolist() == [
        [1, 0, 2, 1, 0], [3, 0, 6, 2, 1], [5, 1, 10, 3, 0], [100, UNSEEN, 200, 2, 0]
    ]  # fmt: skip


def test_a_constant_column_stays_constant_once_filled():
    table = pd.DataFrame({"rate": [0.1] * 7 + [np.nan]})
    assert np.ptp(Schema.fit(table, []).read(table).values[:, 0]) == 0


@pytest.mark.parametrize(
    ("values", "known", "places"),
    [([1, 1.0, "1", "1.0"], ["0", "1"], [1, 1, 1, 1]), (["7", 7], ["007"], [-1, 0]),
     (["TRUE", True, "x"], ["False", "True"], [1, 1, -1]), ([7], ["07", "007"], [-1]),
     (["1", "2"], ["1.0"], [0, -1]), ([2.0**60], [str(2**60 + 1)], [-1])],
)  # fmt: skip
def test_a_value_is_found_however_it_was_typed(values, known, places):
    assert places_among(values, known).tolist() == places
