"""Copies, time, label noise, shares of the training rows, and families."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

import mcc
from mcc.data.copies import real_copies
from mcc.data.dataset import Dataset
from mcc.data.families import families
from mcc.data.folds import Splitter
from mcc.data.spec import Prepare, Splits
from mcc.data.split import draw_split, n_splits, training_labels
from mcc.learners.problem import Problem
from mcc.results.record import Record

SEGMENTS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"


def dataset_of(values, labels, name="a", **more):
    X, y = pd.DataFrame(values, dtype=float).rename(columns=str), pd.Series(labels).astype(str)
    return Dataset(name, f"{name}.csv", X, y.astype("category"), **more)


def noise(n_rows, n_columns=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_rows, n_columns)), rng.integers(3, size=n_rows)


def categories(n_rows, n_columns, n_values, seed=0):
    values = np.random.default_rng(seed).integers(n_values, size=(n_rows, n_columns))
    return values.astype(float), values[:, 0] % 3


def led(n_rows):
    rng, digits = np.random.default_rng(0), np.array([[*map(int, s)] for s in SEGMENTS.split()])
    labels = rng.integers(10, size=n_rows)
    return (digits[labels] ^ (rng.random((n_rows, 7)) < 0.1)).astype(float), labels


def one_hot(values, labels):
    return np.eye(4)[values.astype(int)].reshape(len(values), -1), labels


def splits_of(dataset, **settings):
    splits = Splits(**settings)
    return [draw_split(dataset, Prepare(), splits, n, 0) for n in range(n_splits(dataset, splits))]


@pytest.mark.parametrize(
    "table",
    [
        led(60),
        led(3000),
        categories(300, 3, 4),
        categories(900, 8, 4),
        categories(99, 1, 60),
        one_hot(*categories(200, 4, 4)),
    ],
)
def test_rows_that_are_equal_by_chance_are_no_copies(table):
    dataset = dataset_of(*table)
    assert dataset.with_copies("auto") is dataset
    assert len(set(dataset.with_copies("together").groups)) == len(np.unique(table[0], axis=0))


@pytest.mark.parametrize("n_copies", [2, 12])
@pytest.mark.parametrize("table", [noise(80), noise(80, 1), categories(80, 12, 2)])
def test_copies_stay_on_one_side_of_splits_and_inner_folds(table, n_copies):
    original = np.tile(np.arange(80), n_copies)
    dataset = dataset_of(table[0][original], table[1][original])
    if n_copies == 2:
        dataset.X["tag"] = pd.Categorical([f"t{row}" for row in range(160)])
    assert dataset.with_copies("apart") is dataset
    tied = dataset.with_copies("auto")
    inner = tied.splitter(5).folds(tied.labels, 0)
    for train, test in [*splits_of(tied, repeats=2), *splits_of(tied, repeats=1, folds=3), *inner]:
        assert not set(original[train]) & set(original[test])


def test_a_very_common_row_is_no_copy_and_copies_join_their_groups():
    values, labels = noise(200)
    values[100:], values[1] = 0, values[0]
    assert len(set(real_copies(values, labels))) == 199
    values[50] = values[0]
    groups = dataset_of(values, labels, groups=np.arange(200) // 10).with_copies("auto").groups
    assert groups[9] == groups[59] and len(set(groups)) == 19


def test_an_estimator_does_not_validate_on_copies(monkeypatch):
    seen, folds = [], Problem.folds.func
    monkeypatch.setattr(Problem, "folds", property(lambda p: seen.append(folds(p)) or seen[-1]))
    values, labels = (np.concatenate([each, each]) for each in noise(60))
    mcc.ReductionClassifier(mcc.SVMClassifier(), "wlw").fit(values, labels)
    assert seen and not any(set(a % 60) & set(b % 60) for a, b in seen[0])


def test_thousands_of_small_groups_get_even_folds():
    groups, labels = np.arange(9000) // 2, np.arange(9000) // 2 % 3
    for train, test in Splitter(5, groups).folds(labels, 0):
        assert not set(groups[train]) & set(groups[test])
        assert list(np.bincount(labels[test])) == [600] * 3


def test_folds_in_time_are_scikit_learn_s():
    times = np.random.default_rng(0).permutation(120)
    folds = Splitter(5, times=times).folds(np.arange(120) % 3, 0)
    for ours, theirs in zip(folds.pairs[::-1], TimeSeriesSplit(5).split(times), strict=True):
        assert [sorted(times[rows]) for rows in ours] == [list(rows) for rows in theirs]


@pytest.mark.parametrize("seed", range(12))
def test_test_rows_are_later_and_of_other_groups(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers([2, 5, 300][seed % 3], size=300)
    groups = rng.integers([4, 40][seed // 6], size=300) if seed % 2 else None
    dataset = dataset_of(*noise(300), times=times, groups=groups)
    outer = splits_of(dataset)
    assert len({(times[test].min(), times[test].max()) for _, test in outer}) == len(outer)
    assert times[outer[0].test].max() > 0.9 * times.max()
    assert all((a.test == b.test).all() for a, b in zip(splits_of(dataset, repeats=3), outer))  # noqa: B905
    inner = dataset.splitter(5).folds(dataset.labels, 0)
    for train, test in [*outer, *splits_of(dataset, folds=4), *inner]:
        assert times[train].max() < times[test].min()
        assert groups is None or not set(groups[train]) & set(groups[test])


def test_one_instant_is_refused():
    with pytest.raises(mcc.InputError, match="one time"):
        splits_of(dataset_of(*noise(30), times=np.zeros(30, int)))


def test_shares_and_noise_are_exact_and_nested_and_keep_the_test_rows():
    dataset = dataset_of(*noise(300))
    whole, half, tenth = (splits_of(dataset, train_share=share)[1] for share in (1.0, 0.5, 0.1))
    assert list(whole.test) == list(half.test) == list(tenth.test)
    assert (len(half.train), len(tenth.train)) == (100, 20)
    assert set(tenth.train) < set(half.train) < set(whole.train)
    counts = [np.bincount(dataset.labels[each.train]) for each in (whole, half)]
    assert np.abs(counts[0] / 2 - counts[1]).max() <= 1
    clean, some, more = (training_labels(dataset, whole.train, r, 0) for r in (0, 0.1, 0.3))
    assert list(clean) == list(dataset.labels[whole.train])
    assert ((some != clean).sum(), (more != clean).sum(), (more != some).sum()) == (20, 60, 40)


@pytest.mark.parametrize(
    "methods",
    [
        {"learners": {"knn": "knn"}, "reductions": ["multi"]},
        {"kind": "stacking", "library": {"knn": "knn"}, "combiners": ["average"]},
    ],
)
def test_a_study_sweeps_noise_and_share_on_one_test_set(cli, write, methods):
    sweep = {"splits.label_noise": [0, 0.6], "splits.train_share": [0.5, 1]}
    config = {"name": "a", "datasets": ["builtin:iris"], "splits": {"repeats": 1}, "sweep": sweep}
    write("a.yaml", json.dumps(config | methods))
    assert cli("run", "a.yaml", "--jobs", "1").exit_code == 0
    means = pd.read_csv("results/a/scores.csv").groupby([*sweep])["accuracy"].mean()
    assert means[0].min() > 0.8 and means[0.6].max() < 0.7
    records = [Record.read(path) for path in Path("results/a/predictions").glob("*.0.*")]
    assert len(records) == 4 and len({(*each.rows, *each.labels) for each in records}) == 1


def test_sets_that_share_rows_a_file_or_a_name_are_one_family():
    whole = dataset_of(*noise(300))
    sets = [
        replace(whole.take(np.arange(start, start + 110)), name=name, source=name)
        for name, start in zip("abc", (0, 100, 190), strict=True)
    ]
    sets += [dataset_of(*noise(99, seed=n), f"n{n}", family=f) for n, f in enumerate("xxy", 1)]
    sets += [dataset_of(*categories(200, 4, 3, n), f"c{n}") for n in range(2)]
    sets += [replace(sets[-1], name="d")]
    assert [*families(sets).values()] == [*"aaaxxy", None, "c1", "c1"]


@pytest.mark.parametrize(
    "methods",
    [
        {"learners": {"svm": {"kind": "svm", "search": {"C": [1, 9]}}}, "reductions": ["wlw"]},
        {"kind": "stacking", "library": {"knn": "knn"}, "combiners": ["sg-ridge"]},
    ],
)
def test_a_study_in_time_cannot_learn_from_its_own_period(tmp_path, methods):
    days = np.random.default_rng(0).permutation(240)
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    X = pd.DataFrame({"seen": seen, "wear": days + 0.5})
    entry = {"name": "a", "X": X, "y": days // 8 % 3, "time": "seen", "drop": "seen"}
    config = {"name": "a", "datasets": [entry], "splits": {"repeats": 2}}
    results = mcc.run(config | methods, tmp_path, jobs=1)
    assert results.scores["accuracy"].max() < 0.55
    for path in tmp_path.glob("predictions/*"):
        record = Record.read(path)
        assert np.ptp(days[record.rows]) == len(record.rows) - 1
        assert list(record.units) == list(days[record.rows] // 8)
    assert len(results.fit().predict(X[["wear"]])) == 240
