from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from mcc import InputError
from mcc.data.dataset import Dataset
from mcc.data.folds import Splitter
from mcc.data.spec import Prepare, Splits
from mcc.data.split import draw_split, n_splits


def dataset_of(labels, groups=None):
    X = pd.DataFrame({"a": np.arange(len(labels), dtype=float)})
    return Dataset("a", "a.csv", X, pd.Series(labels).astype(str).astype("category"), groups)


def random_labels(rng):
    counts = np.append(rng.integers(1, 40, size=rng.integers(2, 8)), [12, 1])
    return rng.permutation(np.repeat(np.arange(len(counts)), counts))


@pytest.mark.parametrize("stratify", [True, False])
def test_a_split_is_a_sorted_partition_that_trains_on_every_class(stratify):
    rng = np.random.default_rng(0)
    for seed in range(40):
        dataset, fraction = dataset_of(random_labels(rng)), rng.uniform(0.1, 0.5)
        splits = Splits(test_fraction=fraction, stratify=stratify)
        train, test = draw_split(dataset, Prepare(), splits, 0, seed)
        labels = dataset.labels
        assert train.dtype == test.dtype == np.int64
        assert list(train) == sorted(set(range(len(labels))) - set(test))
        assert list(test) == sorted(test) and len(test) == np.ceil(len(labels) * fraction)
        assert set(labels[train]) == set(labels)
        tested = np.bincount(labels[test], minlength=labels.max() + 1)
        assert not stratify or np.abs(tested - np.bincount(labels) * fraction).max() < 2


def inner_folds(labels, n_folds, seed, groups=None):
    return Splitter(n_folds, groups).folds(labels, seed).numbers


def test_every_row_is_equally_likely_to_be_tested():
    dataset = dataset_of(np.repeat([0, 1, 2], 10))
    tests = [draw_split(dataset, Prepare(), Splits(), repeat, 0).test for repeat in range(1500)]
    np.testing.assert_allclose(np.bincount(np.concatenate(tests)) / 1500, 1 / 3, atol=0.05)


def test_a_split_depends_on_content_repeat_and_seed_alone():
    dataset = dataset_of(np.arange(60) % 3)

    def tested(dataset, repeats=10, repeat=1, seed=0):
        return list(draw_split(dataset, Prepare(), Splits(repeats=repeats), repeat, seed).test)

    assert tested(dataset) == tested(replace(dataset, name="b", source="b.arff"), repeats=3)
    assert tested(dataset, repeat=2) != tested(dataset) != tested(dataset, seed=1)


def test_sampling_is_proportional_unless_rows_are_guaranteed():
    dataset = dataset_of(np.repeat([0, 1, 2], [4000, 470, 30]))

    def sampled(**keys):
        train, test = draw_split(dataset, Prepare(max_rows=450, **keys), Splits(), 0, 0)
        assert (len(train), len(test)) == (300, 150)
        return list(np.bincount(dataset.labels[np.union1d(train, test)]))

    assert sampled() == [400, 47, 3]
    assert min(sampled(rows_per_class=20)) >= 20
    assert sampled(rows_per_class=1000)[2] == 30


def test_each_repeat_draws_its_own_classes():
    dataset = dataset_of(np.arange(600) % 10)
    settings = Prepare(max_classes=4, max_rows=120, subsample_rows=60)
    splits = [draw_split(dataset, settings, Splits(), repeat, 0) for repeat in range(5)]
    drawn = {frozenset(dataset.labels[split.train]) for split in splits}
    assert len(drawn) > 1 and {len(classes) for classes in drawn} == {4}
    assert {(len(train), len(test)) for train, test in splits} == {(40, 20)}


@pytest.mark.parametrize("groups", [None, np.append(np.arange(90) // 5, 99)])
def test_k_folds_test_each_row_once_a_round_but_for_a_class_s_only_row(groups):
    dataset, splits = (
        dataset_of(np.append(np.arange(90) % 3, 3), groups),
        Splits(repeats=2, folds=4),
    )
    assert n_splits(dataset, splits) == 8
    tests = [list(draw_split(dataset, Prepare(), splits, run, 0).test) for run in range(8)]
    assert sorted(np.concatenate(tests[:4])) == sorted(np.concatenate(tests[4:])) == list(range(90))
    assert sorted(tests[:4]) != sorted(tests[4:])


@pytest.mark.parametrize("splits", [Splits(), Splits(stratify=False), Splits(folds=3)])
def test_no_group_straddles_a_split(splits):
    rng = np.random.default_rng(1)
    for seed in range(30):
        labels = random_labels(rng)
        groups = rng.integers(rng.integers(5, 30), size=len(labels)) * 7
        train, test = draw_split(dataset_of(labels, groups), Prepare(max_rows=90), splits, 1, seed)
        assert len(train) and len(test) and not set(groups[train]) & set(groups[test])


def test_held_out_groups_keep_the_fraction_and_the_classes_proportions():
    groups = np.arange(360) // 6
    dataset = dataset_of(np.minimum(groups // 15, 2), groups)
    for repeat in range(10):
        test = draw_split(dataset, Prepare(), Splits(), repeat, 0).test
        assert list(np.bincount(dataset.labels[test])) == [30, 30, 60]


def test_too_few_groups_or_rows_are_refused():
    with pytest.raises(InputError, match="1 group"):
        draw_split(dataset_of([0, 1, 0], np.zeros(3, int)), Prepare(), Splits(), 0, 0)
    with pytest.raises(InputError, match="fewer folds"):
        draw_split(dataset_of([0, 1, 0]), Prepare(), Splits(folds=4), 0, 0)


def test_inner_folds_spread_every_class_as_evenly_as_can_be():
    rng = np.random.default_rng(2)
    for seed in range(30):
        labels = random_labels(rng)
        table = pd.crosstab(labels, inner_folds(labels, 5, seed)).to_numpy()
        assert table.shape[1] == 5
        assert np.ptp(table, axis=1).max() <= 1 and np.ptp(table.sum(axis=0)) <= 1
    assert sorted(inner_folds(np.array([0, 1, 1]), 5, 0)) == [0, 1, 2]
    assert set(inner_folds(np.arange(8) % 2, 5, 0, np.arange(8) // 4 + 3)) == {0, 1}


def test_inner_folds_keep_groups_whole_about_as_evenly_as_scikit_learn():
    rng = np.random.default_rng(3)
    ours, theirs = [], []
    for seed in range(10):
        groups = rng.integers(40, size=300)
        labels = np.where(rng.random(300) < 0.8, groups % 3, rng.integers(3, size=300))
        folds = inner_folds(labels, 5, seed, groups)
        assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
        ours.append(pd.crosstab(labels, folds).std(axis=1).mean())
        for fold, (_, rows) in enumerate(StratifiedGroupKFold(5).split(labels, labels, groups)):
            folds[rows] = fold
        theirs.append(pd.crosstab(labels, folds).std(axis=1).mean())
    assert np.mean(ours) < 2 * np.mean(theirs)
