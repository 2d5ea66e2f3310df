import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

from mcc.config.file import ConfigFile
from mcc.experiment.plan import make_plan
from mcc.results.folder import stored_runs

CONFIG = {
    "name": "small",
    "kind": "stacking",
    "datasets": ["builtin:wine"],
    "library": {
        "bayes": "sklearn.naive_bayes.GaussianNB",
        "knn": {"kind": "knn", "grid": {"n_neighbors": [1, 5]}},
        "tree": {"kind": "c45", "grid": {"binary_splits": [True, False]}},
    },
    "combiners": ["select-best", "sg-ridge", {"name": "first", "kind": "stackers.first"}],
}
OWN_CODE = """
from sklearn.naive_bayes import GaussianNB

def first(validation, labels, test):
    return test[:, 0]

def flat(validation, labels, test):
    return test.ravel()

class Broken(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("out of order")
"""


def write_config(folder, file="small.yaml", **changes):
    (folder / "stackers.py").write_text(OWN_CODE)
    config = {key: value for key, value in (CONFIG | changes).items() if value is not None}
    (folder / file).write_text(yaml.safe_dump(config, sort_keys=False))
    return folder / file


def planned(config):
    return [entry.run for entry in make_plan(ConfigFile.read(config)).entries]


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("library/*/*.npz")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("stacking")
    result = cli("run", write_config(folder), "--out", folder / "small", "--jobs", 1)
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_folder_is_an_ordinary_one_that_stats_reads(finished, cli):
    scores = pd.read_csv(finished / "small" / "scores.csv")
    assert len(scores) == 30
    assert set(scores.repeat) == set(range(10))
    assert set(zip(scores.learner, scores.selection, strict=True)) == {("library", "none")}
    assert scores.accuracy.min() > 0.8
    assert "sg-ridge" in cli("stats", finished / "small").stdout
    assert len(stamps(finished / "small")) == 4, "the two trees are one model"


def test_half_trains_the_library_and_the_rest_is_five_by_two(finished):
    runs = list(stored_runs(finished / "small"))
    halves = [set(run.record.rows) for run in sorted(runs, key=lambda run: run.repeat)]
    held_out = halves[0] | halves[1]
    assert len(held_out) == 89
    assert all(held_out - a == b for a, b in zip(halves[::2], halves[1::2], strict=True))
    assert len(set(map(frozenset, halves))) == 10

    X, y = load_wine(return_X_y=True)
    library_rows = sorted(set(range(178)) - held_out)
    assert np.abs(np.bincount(y[library_rows]) - np.bincount(y) / 2).max() <= 0.5
    oracle = GaussianNB().fit(X[library_rows], y[library_rows])
    for run in runs:
        outcome, rows = run.methods["first", "none"], run.record.rows
        expected = oracle.predict_proba(X[rows])
        np.testing.assert_allclose(outcome.probabilities, expected, atol=1e-6)
        rmse = np.sqrt(np.square(expected - np.eye(3)[y[rows]]).mean(axis=0))
        np.testing.assert_allclose(outcome.info["rmse"], rmse, atol=1e-6)


def test_weights_penalties_and_member_names_are_stored(finished):
    run = next(stored_runs(finished / "small"))
    assert run.record.memo["members"] == [
        "bayes",
        "knn(n_neighbors=1)",
        "knn(n_neighbors=5)",
        "tree(binary_splits=true)",
        "tree(binary_splits=false)",
    ]
    ridge = run.methods["sg-ridge", "none"]
    assert ridge.arrays["weights"].shape == (5, 3)
    np.testing.assert_array_equal(ridge.arrays["weights"][3], ridge.arrays["weights"][4])
    assert len(ridge.info["penalties"]) == 3


def test_only_new_and_damaged_models_are_fitted(copy, cli):
    damaged, *sound = (before := stamps(copy / "small"))
    content = damaged.read_bytes()
    damaged.write_bytes(content[:300] + bytes(50) + content[350:])
    config = write_config(copy, library=CONFIG["library"] | {"stump": "stump"})
    result = cli("run", config, "--out", copy / "small", "--jobs", 1)
    assert result.exit_code == 0
    assert "damaged" in result.stderr
    after = stamps(copy / "small")
    assert len(after) == 5
    assert all(after[path] == before[path] for path in sound)
    assert damaged.read_bytes() == content


def test_a_sweep_borrows_the_library_of_another_experiment(copy, cli):
    sweep = {"combiners.sg-ridge.params.penalty": [1, 10**9]}
    config = write_config(copy, "sweep.yaml", library=None, library_from="small.yaml", sweep=sweep)
    assert cli("run", config, "--out", copy / "sweep", "--jobs", 1).exit_code == 0
    assert not stamps(copy / "sweep")
    scores = pd.read_csv(copy / "sweep" / "scores.csv")
    means = scores.groupby(["reduction", *sweep]).accuracy.mean()
    original = pd.read_csv(copy / "small" / "scores.csv").groupby("reduction").accuracy.mean()
    assert means["select-best", 1] == original["select-best"]
    assert means["sg-ridge", 1] > 0.9
    assert means["sg-ridge", 10**9] == pytest.approx(71 / 178, abs=0.01), "the largest class"


def test_a_member_that_fails_is_named_and_the_others_are_kept(tmp_path, cli):
    config = write_config(tmp_path, library={"tree": "c45", "mine": "stackers.Broken"})
    result = cli("run", config, "--out", tmp_path / "out", "--jobs", 1)
    assert result.exit_code == 1
    assert "member mine failed: RuntimeError: out of order" in result.stderr
    assert len(stamps(tmp_path / "out")) == 1


def test_an_edited_module_changes_the_keys_of_what_it_defines(tmp_path):
    config = write_config(tmp_path, library={"tree": "c45", "mine": "stackers.Broken"})
    before = planned(config)[0]
    (tmp_path / "stackers.py").write_text(OWN_CODE.replace("0]", "1]"))
    after = planned(config)[0]
    assert [a == b for a, b in zip(before.methods, after.methods, strict=True)] == [1, 1, 0]
    assert before.models["tree"].key == after.models["tree"].key
    assert before.models["mine"].key != after.models["mine"].key


def write_table(path, n_rows):
    rows = np.arange(n_rows)
    size = np.where(rows % 7 == 0, np.nan, rows**2)
    pd.DataFrame({"size": size, "site": rows // 5, "class": rows % 3}).to_csv(path, index=False)


def test_groups_stay_whole_and_gaps_are_filled_from_the_librarys_rows(tmp_path):
    write_table(tmp_path / "table.csv", 120)
    config = write_config(tmp_path, datasets=[{"path": "table.csv", "group": "site"}])
    partition = planned(config)[0].partition
    for split in partition.splits:
        parts = [partition.library, *(partition.held_out[rows] for rows in split)]
        assert sum(len(set(rows // 5)) for rows in parts) == 24
    filled = partition.library_rows()[1].values[partition.held_out % 7 == 0, 0]
    np.testing.assert_allclose(filled, np.mean(partition.library[partition.library % 7 > 0] ** 2))


def test_a_given_test_file_is_only_tested(tmp_path):
    write_table(tmp_path / "train.csv", 60)
    write_table(tmp_path / "test.csv", 20)
    (run,) = planned(write_config(tmp_path, datasets=[{"path": "train.csv", "test": "test.csv"}]))
    validation, test = (run.partition.held_out[rows] for rows in run.partition.splits[0])
    assert sorted([*run.partition.library, *validation]) == list(range(60))
    assert list(test) == list(range(60, 80))


def test_the_shares_of_the_rows_can_be_changed(tmp_path):
    splits = {"library_fraction": 0.75, "test_fraction": 0.2, "repeats": 3}
    runs = planned(write_config(tmp_path, splits=splits))
    assert [(run.n_train, run.n_test) for run in runs] == [(36, 9)] * 3


@pytest.mark.parametrize("name", ["chapter3", "chapter3-ridge", "chapter3-elastic-net"])
def test_chapter_3_has_999_members(name):
    plan = make_plan(ConfigFile.read(name, ["datasets=[builtin:iris]", "sweep={}"]))
    run = plan.entries[0].run
    kinds = [recipe.kind for recipe in run.models.values()]
    assert len(run.columns) == 999
    assert (kinds.count("network"), kinds.count("kernel-svm")) == (216, 280)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"library": None}, "library: It has no members"),
        ({"library": {"a": "netwrk"}}, "library.a: There is no learner 'netwrk'. Did you"),
        ({"library": {"a": {"kind": "knn", "grid": {"n_neighbors": [1, 0]}}}}, "n_neighbors is 0"),
        ({"library": {"a": {"kind": "knn", "grid": {"k": [1]}, "params": {"k": 1}}}}, "in both"),
        ({"library": {"a": "sklearn.preprocessing.StandardScaler"}}, "not a scikit-learn class"),
        ({"library_from": "small.yaml"}, "Remove one of the two"),
        ({"library": None, "library_from": "small.yaml"}, "has no library"),
        ({"combiners": ["vote", "sg-laso"]}, "combiners.1: There is no combiner 'sg-laso'"),
        ({"combiners": ["stackers.flat"]}, "must return a finite score"),
    ],
)
def test_bad_input_is_refused_before_any_fit(tmp_path, cli, changes, message):
    result = cli("run", write_config(tmp_path, **changes), "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()
