"""Folds that come with a data set: pairs of files, or a column."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

from mcc.common.errors import InputError, Notice
from mcc.data.load import load_one
from mcc.data.prepare import prepare
from mcc.data.spec import DatasetEntry, Prepare, Splits
from mcc.data.split import draw_split
from mcc.results.folder import read_manifest, stored_runs

BAYES = {"learners": {"nb": "sklearn.naive_bayes.GaussianNB"}, "reductions": ["multi"]}


@pytest.fixture
def table():
    """Uneven folds, numbered so that text would sort them wrongly, and rows that repeat."""
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 3
    rows = pd.DataFrame(rng.normal(labels[:, None], 1, (90, 2)).round(2), columns=["a", "b"])
    rows.iloc[[30, 60]] = rows.iloc[0].to_numpy()
    folds = rng.permutation(np.repeat([2, 9, 10], [15, 30, 45]))
    return rows.assign(fold=folds, **{"class": np.array(list("xyz"))[labels]})


def as_column(table, folder):
    table.to_csv(folder / "all.csv", index=False)
    return {"path": "all.csv", "fold": "fold"}


def as_pairs(table, folder):
    pairs = []
    for fold, test in table.groupby("fold"):
        pairs.append({"train": f"{fold}tra.csv", "test": f"{fold}tst.csv"})
        for rows, name in zip([table.drop(test.index), test], pairs[-1].values(), strict=True):
            shuffled = rows.drop(columns="fold").sample(frac=1, random_state=fold)
            shuffled.to_csv(folder / name, index=False)
    return {"name": "all", "pairs": pairs}


@pytest.mark.parametrize("written", [as_column, as_pairs])
def test_folds_are_repeats_of_one_set_and_score_as_in_scikit_learn(project, table, written):
    entry = written(table, project.folder)
    project.run(datasets=[entry, "*.csv"] if written is as_pairs else [entry], **BAYES)
    expected = cross_val_score(
        GaussianNB(), table[["a", "b"]], table["class"], cv=PredefinedSplit(table["fold"])
    )
    assert list(project.scores["dataset"]) == ["all"] * 3
    assert list(project.scores["accuracy"]) == pytest.approx(expected)
    stored = DatasetEntry.model_validate(read_manifest(project.out)["config"]["datasets"][0])
    dataset = load_one(stored, project.folder)
    assert list(dataset.X) == ["a", "b"]
    assert sorted(dataset.X["a"]) == sorted(table["a"])


def test_the_corrected_t_test_takes_the_folds_mean_share(project, table):
    learners = BAYES["learners"] | {"knn": "knn"}
    entry = as_column(table, project.folder)
    project.run(datasets=[entry], learners=learners, reductions=["multi"])
    scores = project.scores.pivot(index="repeat", columns="learner", values="accuracy")
    gaps = scores["nb"] - scores["knn"]
    t = gaps.mean() / np.sqrt((1 / 3 + 1 / 2) * gaps.var())
    answer = json.loads(
        project.cli("stats", project.out, "--across-learners", "--format", "json").stdout
    )
    assert answer["comparisons"][0]["pairs"][0]["p"] == pytest.approx(2 * stats.t.sf(abs(t), 2))


def test_a_stack_tests_each_fold_with_a_library_that_never_saw_it(project, table):
    table["class"] = np.random.default_rng(1).permutation(table["class"])
    config = {
        "name": "stack", "kind": "stacking", "datasets": [as_column(table, project.folder)],
        "library": {"memory": {"kind": "knn", "params": {"n_neighbors": 1}}}, "combiners": ["vote"],
    }  # fmt: skip
    project.config.write_text(json.dumps(config))
    assert project.cli("run", project.config, "--out", project.out).exit_code == 0
    tested = [list(run.record.rows) for run in stored_runs(project.out)]
    assert tested == [list(rows.index) for _, rows in table.groupby("fold")]
    assert project.scores["accuracy"].mean() < 0.5  # Half the rows known by heart would give 2/3.


@pytest.mark.parametrize(("always", "tested"), [(-1, 9), ("Train", "Test")])
def test_some_rows_can_always_train(tmp_path, table, always, tested):
    table["fold"] = [tested] * 30 + [always] * 60
    dataset = load_one(DatasetEntry(**as_column(table, tmp_path)), tmp_path)
    assert dataset.given.shape == (90, 1)
    assert list(draw_split(dataset, Prepare(), Splits(), 0, 0).test) == list(range(30))


def test_deduplication_thins_each_training_set_and_no_test_set(tmp_path, table):
    dataset = load_one(DatasetEntry(**as_column(table, tmp_path)), tmp_path)
    dataset = prepare(dataset, Prepare(deduplicate=True), 0)
    for repeat, (_, test) in enumerate(table.groupby("fold")):
        split = draw_split(dataset, Prepare(), Splits(), repeat, 0)
        train = table.drop(test.index).drop_duplicates(["a", "b"])
        assert [list(dataset.X.index[rows]) for rows in split] == [[*train.index], [*test.index]]


def test_pairs_that_are_not_of_one_set_get_a_notice(tmp_path, table):
    entry = as_pairs(table, tmp_path)
    table.assign(a=table["a"] + 100).head(5).to_csv(tmp_path / "9tst.csv", index=False)
    with pytest.warns(Notice, match="90 rows, but all pairs hold 95"):
        load_one(DatasetEntry(**entry), tmp_path)


@pytest.mark.parametrize(
    ("folds", "keys", "complaint"),
    [
        ([1, 2, None], {}, "data row 3.*fold column 'fold' is empty"),
        ([1, 1, 1], {}, "no rows to train on"),
        (["train", "valid", "test"], {}, "do not look like folds"),
        ([1, 1, 2], {"group": "a"}, "is in several folds"),
        ([1, 2, 3], {"target": "fold"}, "is the target"),
    ],
)
def test_a_column_that_gives_no_honest_folds_is_refused(tmp_path, table, folds, keys, complaint):
    entry = as_column(table.assign(fold=folds * 30, a=np.arange(90) // 3), tmp_path)
    with pytest.raises(InputError, match=complaint):
        load_one(DatasetEntry(**entry, **keys), tmp_path)


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"path": "a", "test": "b", "fold": "c"}, "test and fold both give"),
        ({"path": "c", "pairs": [{"train": "a", "test": "b"}]}, "Remove path"),
        ({"pairs": [{"train": "a", "test": "b"}] * 2}, "listed twice"),
        ({"pairs": [{"train": "a"}]}, "'test' is required"),
    ],
)
def test_splits_are_given_in_one_way(project, entry, complaint):
    assert complaint in project.run(status=2, datasets=[entry]).stderr
