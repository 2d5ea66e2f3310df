from pathlib import Path

import numpy as np
import pandas as pd
import pydantic
import pytest

from mcc import InputError, Notice
from mcc.data.bins import equal_frequency_bins
from mcc.data.collect import collect
from mcc.data.load import load_one
from mcc.data.prepare import TooFewRowsError, merged, prepare
from mcc.data.spec import DatasetEntry, Filter, Prepare, Splits
from mcc.data.split import draw_split

# Reid 2010, Table 5.2: classes, entropy, train, test, sampled-from.
TABLE_5_2 = {
    "anneal": (4, 0.6282, 300, 150, 878),
    "arrhythmia": (5, 0.7311, 257, 129, 386),
    "authorship": (4, 0.9363, 300, 150, 841),
    "autos": (5, 0.9328, 134, 68, 202),
    "cars": (3, 0.8693, 270, 136, 406),
    "collins": (11, 0.9543, 300, 150, 451),
    "ecoli": (4, 0.9008, 204, 103, 307),
    "eucalyptus": (5, 0.9725, 300, 150, 736),
    "halloffame": (3, 0.5010, 300, 150, 1340),
    "hypothyroid": (3, 0.4819, 300, 150, 3707),
    "letter": (18, 0.9920, 136, 68, 18668),
    "mfeat-morphological": (10, 0.9911, 300, 150, 1888),
    "optdigits": (10, 0.9971, 300, 150, 5620),
    "page-blocks": (5, 0.5945, 300, 150, 5393),
    "segment": (7, 0.9927, 300, 150, 2086),
    "synthetic-control": (6, 0.9976, 300, 150, 600),
    "vehicle": (4, 0.9923, 300, 150, 846),
    "vowel": (11, 0.9910, 300, 150, 990),
    "waveform": (3, 0.9942, 300, 150, 5000),
}
ROWS = "a,b,c,class\n1,u,7,z\n,u,7,z\n3,,7,B\n2,u,7,B\n2,v,7,B\n9,v,7,rare\n"


@pytest.fixture
def dataset_of(write):
    return lambda text: load_one(DatasetEntry(path=write("a.csv", text).name))


def test_the_thesis_s_preparation_gives_its_table_5_2(shared, monkeypatch):
    monkeypatch.setenv("MCC_DATA", str(shared / "datasets"))
    settings = Prepare(
        min_class_rows=21,
        deduplicate=True,
        impute="before-split",
        drop_constant=True,
        max_rows=450,
        rows_per_class=20,
    )
    letter = Prepare(max_classes=18, subsample_rows=204)
    entries = [
        DatasetEntry(path=f"thesis:{name}", prepare=letter if name == "letter" else None)
        for name in TABLE_5_2
    ]
    found = collect(entries, Path(), None, strict=True).datasets
    assert [dataset.name for dataset, _ in found] == list(TABLE_5_2)
    for loaded, entry in found:
        own = merged(settings, entry)
        dataset = prepare(loaded, own, seed=0)
        train, test = draw_split(dataset, own, Splits(test_fraction=0.3333), 0, seed=0)
        sample = dataset.take(np.union1d(train, test)).describe()
        classes, entropy, *counts = TABLE_5_2[dataset.name]
        assert [len(train), len(test), len(dataset.y)] == counts, dataset.name
        assert sample["classes"] == classes
        assert sample["entropy"] == pytest.approx(entropy, abs=0.06), dataset.name


def test_the_default_keeps_every_row_and_sorts_the_classes(dataset_of):
    loaded = dataset_of(ROWS)
    dataset = prepare(loaded, Prepare(), seed=0)
    pd.testing.assert_frame_equal(dataset.X, loaded.X)
    assert list(dataset.y.cat.categories) == list(np.unique(list(loaded.y)))


def test_rare_classes_go_then_gaps_are_filled_then_duplicates_and_constants_go(dataset_of):
    settings = Prepare(
        min_class_rows=2, impute="before-split", deduplicate=True, drop_constant=True
    )
    dataset = prepare(dataset_of(ROWS), settings, seed=0)
    assert dataset.X.to_dict("split") == {
        "index": [0, 1, 2, 4],
        "columns": ["a", "b"],
        "data": [[1, "u"], [2, "u"], [3, "u"], [2, "v"]],
    }
    assert list(dataset.y.cat.categories) == ["B", "z"]


def test_shuffling_is_seeded_and_keeps_the_class_sizes():
    iris = load_one(DatasetEntry(path="builtin:iris"))
    first, again, other = (prepare(iris, Prepare(shuffle_labels=True), seed) for seed in (0, 0, 1))
    assert first.digest == again.digest != other.digest
    assert sorted(first.y) == sorted(iris.y)
    assert (first.labels == iris.labels).mean() < 0.5


def test_bins_agree_with_quantiles_and_survive_ties():
    values = np.random.default_rng(0).normal(size=120)
    assert list(equal_frequency_bins(values, 12)) == list(pd.qcut(values, 12, labels=False))
    tied = np.repeat([0.0, 1, 2, 3, 4], [70, 12, 8, 6, 4])
    assert list(np.bincount(equal_frequency_bins(tied, 4))) == [70, 12, 8, 10]


def test_bins_sort_in_numeric_order_and_stop_when_rows_run_out(dataset_of):
    dataset = dataset_of("a,y\n" + "".join(f"{n % 7},{n // 2}.5\n" for n in range(44)))
    assert list(prepare(dataset, Prepare(bins=11), 0).labels) == [n // 4 for n in range(44)]
    for settings in (Prepare(bins=11, min_class_rows=5), Prepare(bins=23)):
        with pytest.raises(TooFewRowsError, match="fewer bins"):
            prepare(dataset, settings, 0)


def test_a_target_that_is_binned_may_spell_missing_as_na(dataset_of):
    with pytest.warns(Notice, match="dropped 1 rows"):
        dataset = prepare(dataset_of("a;y\n1;0,5\n2;NA\n3;7\n4;1,5\n5;9\n"), Prepare(bins=2), 0)
    assert dataset.y.to_dict() == {0: "bin1", 2: "bin2", 3: "bin1", 4: "bin2"}


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("a,class\n1,x\n2,x\n", Prepare(), "one class"),
        (ROWS, Prepare(min_class_rows=3), "Lower min_class_rows"),
        (ROWS, Prepare(bins=2), "numeric target"),
        ("a,class\n1,x\n1,y\n1,y\n", Prepare(drop_constant=True), "no feature"),
        ("a,class\n1,0.5\n2,0.7\n3,0.9\n", Prepare(), "continuous"),
    ],
)
def test_an_unusable_set_is_refused(dataset_of, text, settings, cause):
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}"):
        prepare(dataset_of(text), settings, 0)


def test_the_limit_on_classes_names_its_variable(dataset_of, monkeypatch):
    monkeypatch.setenv("MCC_MAX_CLASSES", "2")
    with pytest.raises(InputError, match="MCC_MAX_CLASSES"):
        prepare(dataset_of(ROWS), Prepare(), 0)


def test_an_entry_overrides_only_the_keys_that_it_spells_out():
    entry = DatasetEntry.model_validate({"path": "a", "prepare": {"max_rows": None, "bins": 3}})
    config = Prepare(max_rows=450, deduplicate=True)
    assert merged(config, entry) == Prepare(deduplicate=True, bins=3)
    assert merged(config, DatasetEntry.model_validate("a")) == config


@pytest.mark.parametrize(
    ("model", "keys"),
    [
        (Splits, {"repeats": True}),
        (Splits, {"repeats": 0}),
        (Splits, {"test_fraction": 1}),
        (Splits, {"folds": 1}),
        (Prepare, {"deduplicate": 1}),
        (Prepare, {"max_row": 5}),
        (Filter, {"numeric_attributes": [9, 5]}),
        (DatasetEntry, {"path": ""}),
    ],
)
def test_wrong_settings_are_refused(model, keys):
    with pytest.raises(pydantic.ValidationError):
        model.model_validate(keys)
