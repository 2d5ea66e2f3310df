"""Subjects, drift, identifiers and giveaways, found by what the columns hold."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mcc.data.dataset import Dataset
from mcc.data.leaks.open import find_leaks, open_leaks
from mcc.data.leaks.probe import Probe

N = 360
rng = np.random.default_rng(0)
NOISE = {name: rng.normal(size=N) for name in "ab"}
LABELS, WHO = rng.integers(3, size=N), np.arange(N) // 6
ALIKE = {name: rng.normal(size=N)[WHO] + 0.05 * NOISE[name] for name in "ab"}


def dataset_of(labels, **columns):
    X = pd.DataFrame(columns)
    X = X.astype({name: float if X[name].dtype.kind in "if" else "category" for name in X})
    return Dataset("a", "a.csv", X, pd.Series(labels).astype(str).astype("category"))


def found(dataset):
    return {leak.column: leak.key for leak in find_leaks(Probe.of(dataset))}


@pytest.mark.parametrize(
    ("labels", "who", "is_shuffled"),
    [
        (LABELS[WHO], WHO, False),
        (WHO // 20, WHO, True),  # Numbered class by class.
        (LABELS[WHO], [f"k{number}" for number in WHO], True),
    ],
)
def test_subjects_are_found_whatever_their_name_and_order(labels, who, is_shuffled):
    dataset = dataset_of(labels, **ALIKE, q=who)
    order = np.random.default_rng(1).permutation(N) if is_shuffled else np.arange(N)
    assert found(dataset.take(order)) == {"q": "group"}


def test_a_strong_measurement_is_no_subject_even_in_a_table_sorted_by_it():
    wind = np.sort(np.random.default_rng(1).integers(30, size=N))
    labels = np.digitize(wind + 2 * NOISE["a"], [10, 20])
    assert found(dataset_of(labels, wind=wind, pressure=NOISE["b"] - wind)) == {}


@pytest.mark.parametrize("drifts", [True, False])
def test_time_is_set_only_where_later_rows_are_harder(drifts):
    year = 1990 + np.arange(N) // 12
    labels = (np.digitize(NOISE["a"] + NOISE["b"], [-0.5, 0.5]) + drifts * (year - 1990) // 10) % 3
    assert found(dataset_of(labels, **NOISE, year=year)) == ({"year": "time"} if drifts else {})


def test_unique_numbers_and_measurements_that_give_the_class_away_are_dropped():
    draw = np.random.default_rng(1)
    nearly = np.where(np.arange(N) < 2, 2 - LABELS, LABELS) + draw.random(N)
    columns = {"id_str": draw.permutation(N) * 977, "ref": draw.integers(10**17, 10**18, N)}
    dataset = dataset_of(LABELS, **NOISE, **columns, dose=nearly, pay=draw.integers(10**7, size=N))
    assert found(dataset) == dict.fromkeys(["id_str", "ref", "dose"], "drop")
    assert found(dataset_of(LABELS, **{n: LABELS + draw.random(N) / 2 for n in "abc"})) == {}


def test_only_leaks_that_the_config_leaves_open_are_reported():
    visits = dataset_of(LABELS[WHO], **ALIKE, q=WHO)
    [said] = open_leaks(visits)
    assert "`group: q`" in said
    assert open_leaks(replace(visits, X=visits.X[["a", "b"]], groups=WHO)) == []
    twice = dataset_of(LABELS, **NOISE).take(np.arange(N) // 2)
    assert "100% of the rows have a copy" in open_leaks(twice)[0]
    assert open_leaks(twice.with_copies("auto")) == []
    numbered = replace(twice, X=twice.X.assign(id=np.random.default_rng(1).permutation(N) + 0.0))
    assert "`drop: [id]`" in open_leaks(numbered.with_copies("auto"))[0]
