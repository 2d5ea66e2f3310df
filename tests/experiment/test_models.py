"""`mcc fit`, and the file that it writes."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import mcc

HERE = Path(__file__).parent
BAYES = {"learners": {"nb": "sklearn.naive_bayes.GaussianNB"}, "reductions": ["multi"]}
OWN_CODE = """
import mcc

class Backwards(mcc.Reduction):
    def fit(self, training):
        def decode(scores, X):
            import neighbour
            return neighbour.votes(scores.probability, training.code)
        return decode
"""
NEIGHBOUR = "def votes(p, code):\n    return p @ (code == {}).T + (1 - p) @ (code == {}).T\n"


@pytest.fixture
def table(project):
    """`leak` gives the class away. Patients have three rows each."""
    rng, labels = np.random.default_rng(0), np.arange(90) // 30
    frame = pd.DataFrame(rng.normal(size=(90, 2)).round(3) + labels[:, None], columns=["a", "b"])
    frame["leak"] = [f"secret{label}" for label in labels]
    frame["kind"] = np.array(["x", "y", "z"])[labels]
    frame["patient"] = [f"secret-patient{row // 3}" for row in range(90)]
    frame.to_csv(project.folder / "data.csv", index=False)
    return frame


@pytest.fixture
def entry(table):
    return {"path": "data.csv", "target": "kind", "drop": ["leak"], "group": "patient"}


def fit(project, *flags, status=0):
    result = project.cli("fit", project.out, "--out", project.folder / "m.mcc", *flags)
    assert result.exit_code == status, result.stderr
    return result


def loaded(project):
    return mcc.load_model(project.folder / "m.mcc")


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, state=None, **about):
    members = members_of(path)
    members["mcc-model.json"] = json.dumps(json.loads(members["mcc-model.json"]) | about)
    members["state.pickle"] = state or members["state.pickle"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_the_winner_is_fitted_to_all_rows_and_sees_no_dropped_column(project, table, entry):
    learners = {"guess": "sklearn.dummy.DummyClassifier", **BAYES["learners"]}
    project.run(datasets=[entry], learners=learners, reductions=["multi"], prepare={"max_rows": 60})
    assert "nb/multi to all 90 rows" in fit(project).stdout
    expected = GaussianNB().fit(table[["a", "b"]], table["kind"]).predict_proba(table[["a", "b"]])
    for frame in table, table[["b", "a"]], table.assign(leak=table["leak"][::-1].to_numpy()):
        np.testing.assert_allclose(loaded(project).predict_proba(frame), expected, atol=1e-9)
    members = members_of(project.folder / "m.mcc")
    assert not any(b"secret" in content for content in members.values())
    fit(project, "--method", "guess/multi")
    np.testing.assert_allclose(loaded(project).predict_proba(table), 1 / 3)


def test_other_data_brings_in_no_other_column(project, table, entry):
    project.run(datasets=[{"path": "data.csv", "target": "kind", "drop": ["leak", "patient"]}])
    grown = pd.concat([table, table]).assign(copy_of_leak=lambda rows: rows["leak"]).iloc[:, ::-1]
    grown.to_csv(project.folder / "grown.csv", index=False)
    said = fit(project, "--data", project.folder / "grown.csv").stderr
    assert "left out 'copy_of_leak'" in said
    assert "gives 180 rows, and the study had 90" in said
    assert list(loaded(project).feature_names_in_) == ["a", "b"]
    grown.drop(columns="leak").to_csv(project.folder / "data.csv", index=False)
    assert "differs from the data that the study used" in fit(project).stderr
    assert list(loaded(project).feature_names_in_) == ["a", "b"]


def test_groups_weights_and_the_search_are_the_studys(project, table, entry):
    table = table[20:]
    table.to_csv(project.folder / "data.csv", index=False)
    learners = {"svm": {"kind": "svm", "search": {"C": [0.1, 10]}}}
    keys = {"class_weight": "balanced", "selection": ["shared", "shared-oracle"], "seed": 4}
    project.run(datasets=[entry], learners=learners, reductions=["ppc"], **keys)
    assert "svm/ppc/shared to" in fit(project).stdout
    X, groups = table[["a", "b"]], pd.factorize(table["patient"])[0]
    direct = mcc.from_config(project.config, "svm", "ppc")[-1].fit(X, table["kind"], groups=groups)
    np.testing.assert_allclose(loaded(project).predict_proba(X), direct.predict_proba(X))
    assert "oracle" in fit(project, "--method", "svm/ppc/shared-oracle", status=2).stderr
    assert "Did you mean" in fit(project, "--method", "svm/pcc/shared", status=2).stderr
    assert "no metric" in fit(project, "--metric", "speed", status=2).stderr


def test_a_sweep_gives_its_best_value_or_the_named_one(project, table, entry):
    key = "learners.nb.params.var_smoothing"
    project.run(datasets=[entry], **BAYES, sweep={key: [1e-9, 1000]}, metrics=["log_loss"])
    X = table[["a", "b"]]
    for flags, value in ((), 1e-9), (("--method", "nb/multi var_smoothing=1000"), 1000):
        fit(project, *flags)
        expected = GaussianNB(var_smoothing=value).fit(X, table["kind"]).predict_proba(X)
        np.testing.assert_allclose(loaded(project).predict_proba(X), expected, atol=1e-9)


def test_a_binned_target_is_scored_at_the_studys_cuts(project, table):
    frame = pd.DataFrame({"a": np.arange(90.0), "price": np.arange(90) * 10})
    frame.to_csv(project.folder / "data.csv", index=False)
    project.run(datasets=[{"path": "data.csv", "prepare": {"bins": 3}}], reductions=["multi"])
    assert "cut at 295 and 595" in fit(project).stdout
    (project.folder / "new.csv").write_text("a,price\n5,-7\n45,296\n80,1e6\n80,594\n1,\n")
    result = project.cli("predict", project.folder / "m.mcc", project.folder / "new.csv")
    assert result.stdout.split() == ["predicted", "bin1", "bin2", "bin3", "bin3", "bin1"]
    assert "accuracy 0.7500 on 4 labelled rows" in result.stderr


def test_a_stack_is_fitted_with_a_borrowed_library(project, table, entry):
    (project.folder / "lender.yaml").write_text(
        "{name: lender, kind: stacking, datasets: [x], combiners: [vote],"
        " library: {nb: sklearn.naive_bayes.GaussianNB,"
        " k: {kind: knn, grid: {n_neighbors: [1, 5]}}}}"
    )
    config = {"name": "s", "kind": "stacking", "datasets": [entry], "library_from": "lender.yaml"}
    project.config.write_text(json.dumps(config | {"combiners": ["average", "sg-ridge"]}))
    assert project.cli("run", project.config, "--out", project.out).exit_code == 0
    fit(project, "--method", "library/average")
    X, y = table[["a", "b"]], table["kind"]
    members = GaussianNB(), mcc.NeighborsClassifier(1), mcc.NeighborsClassifier(5)
    expected = np.mean([each.fit(X, y).predict_proba(X) for each in members], axis=0)
    np.testing.assert_allclose(loaded(project).predict_proba(X), expected, atol=1e-6)
    lender = project.folder / "lender.yaml"
    lender.write_text(lender.read_text().replace("[1, 5]", "[1]"))
    assert "lender.yaml changed since the study" in fit(project).stderr


def test_given_folds_give_each_row_once_and_rare_classes_stay_out(project, table):
    rows = table[["a", "b", "kind"]].assign(fold=np.arange(90) % 2)
    rows.loc[[0, 1], "kind"] = "rare"
    rows.to_csv(project.folder / "all.csv", index=False)
    for fold, part in rows.groupby("fold"):
        part.drop(columns="fold").to_csv(project.folder / f"{fold}.csv", index=False)
    pairs = [{"train": "0.csv", "test": "1.csv"}, {"train": "1.csv", "test": "0.csv"}]
    datasets = [{"name": "p", "pairs": pairs}, {"path": "all.csv", "fold": "fold"}]
    datasets = [each | {"target": "kind"} for each in datasets]
    project.run(datasets=datasets, prepare={"min_class_rows": 3}, **BAYES)
    X, y = rows[["a", "b"]][2:], rows["kind"][2:]
    expected = GaussianNB().fit(X, y).predict_proba(X)
    for name in ("p", "all"):
        assert "Notice" not in fit(project, "--dataset", name).stderr
        np.testing.assert_allclose(loaded(project).predict_proba(X), expected, atol=1e-9)


def test_a_pipeline_picks_its_columns_by_name(project, table):
    encode = {"kind": "sklearn.preprocessing.OneHotEncoder", "params": {"sparse_output": False}}
    pick = {"kind": "sklearn.compose.ColumnTransformer"}
    pick["params"] = {"transformers": [["words", encode, ["leak"]]]}
    steps = [pick, {"kind": "sklearn.tree.DecisionTreeClassifier"}]
    learners = {"p": {"kind": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}}
    entry = {"path": "data.csv", "target": "kind", "drop": "patient"}
    project.run(datasets=[entry], learners=learners, reductions=["multi"])
    fit(project)
    assert list(loaded(project).predict(table.iloc[::-1, ::-1])) == list(table["kind"][::-1])


def test_each_set_of_a_glob_keeps_its_own_entry(project, table, entry):
    table[["a", "kind"]].to_csv(project.folder / "more.csv", index=False)
    project.run(datasets=["*.csv", entry], **BAYES)
    assert "--dataset: data or more" in fit(project, status=2).stderr
    for name, columns in ("data", ["a", "b"]), ("more", ["a"]):
        assert "Notice" not in fit(project, "--dataset", name).stderr
        assert list(loaded(project).feature_names_in_) == columns


def test_a_folder_without_its_inputs_asks_for_the_data(project, table, entry, tmp_path_factory):
    project.run(datasets=[entry | {"prepare": {"min_class_rows": 2}}], **BAYES)
    shutil.rmtree(project.out / "mcc-inputs")
    moved = shutil.move(project.folder / "data.csv", tmp_path_factory.mktemp("away"))
    assert "give --data" in fit(project, status=2).stderr
    assert "Notice" not in fit(project, "--data", moved).stderr
    assert list(loaded(project).feature_names_in_) == ["a", "b"]
    table.assign(copy_of_leak=table["leak"]).to_csv(moved, index=False)
    assert "gives 3 features, but the study had 2" in fit(project, "--data", moved, status=2).stderr


@pytest.mark.parametrize("name", ["format1", "format1-stacking"])
def test_a_folder_of_format_1_gives_a_model(name):
    X, y = mcc.load_dataset("builtin:iris")
    assert (mcc.open_results(HERE / name).fit("iris").predict(X) == y).mean() > 0.9


def test_own_code_travels_to_a_fresh_process_in_another_folder(
    project, table, entry, tmp_path_factory
):
    (project.folder / "own_method.py").write_text(OWN_CODE)
    (project.folder / "neighbour.py").write_text(NEIGHBOUR.format(-1, 1))
    project.run(datasets=[entry], learners=BAYES["learners"], reductions=["own_method.Backwards"])
    fit(project)
    expected = loaded(project).predict(table)
    assert (expected == table["kind"]).mean() < 0.2
    away = tmp_path_factory.mktemp("away")
    for name in ("m.mcc", "data.csv"):
        shutil.copy(project.folder / name, away)
    # A namesake in the new folder, and an edit in the old, must not change the model.
    for folder in (away, project.folder):
        (folder / "neighbour.py").write_text(NEIGHBOUR.format(1, -1))
    command = [sys.executable, "-m", "mcc", "predict", "m.mcc", "data.csv"]
    done = subprocess.run(command, cwd=away, capture_output=True, text=True, check=True)
    assert done.stdout.split()[1:] == list(expected)
    assert "Notice" not in done.stderr
    rewrite(away / "m.mcc", made_by={})
    with pytest.warns(mcc.Notice, match="fitted again"):
        assert list(mcc.load_model(away / "m.mcc").predict(table)) == list(expected)
    assert "code of own_method.Backwards changed" in fit(project).stderr
    assert (loaded(project).predict(table) == table["kind"]).mean() > 0.5


def test_a_model_of_format_1_is_fitted_again_and_predicts_the_same(tmp_path):
    """The file has groups, a text column, gaps and its own coupling. Never write it anew."""
    rows = pd.read_csv(HERE / "model-format1.csv")
    with pytest.warns(mcc.Notice, match="another version of mcc.* fitted again from its 60 rows"):
        model = mcc.load_model(HERE / "model-format1.mcc")
    assert list(model.predict(rows)) == list(rows["predicted"])
    expected = rows.filter(like="probability_").to_numpy()
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-6)


def test_a_damaged_or_newer_file_is_refused_and_no_other_file_replaced(project, table, entry):
    project.run(datasets=[entry], **BAYES)
    fit(project)
    path = project.folder / "m.mcc"
    whole, expected = path.read_bytes(), list(loaded(project).predict(table))
    flipped = [bytes([*whole[:n], whole[n] ^ 255, *whole[n + 1 :]]) for n in (60, len(whole) // 2)]
    for content in (b"", b"a,b\n", whole[:-40], *flipped):
        path.write_bytes(content)
        with pytest.raises(mcc.InputError, match="damaged"):
            mcc.load_model(path)
    path.write_bytes(whole)
    rewrite(path, state=b"no pickle")
    with pytest.warns(mcc.Notice, match="no usable state"):
        assert list(loaded(project).predict(table)) == expected
    rewrite(path, format=2)
    with pytest.raises(mcc.InputError, match="format 2, from a newer mcc"):
        mcc.load_model(path)
    refused = project.cli("fit", project.out, "--out", project.folder / "data.csv")
    assert "exists and is not a model" in refused.stderr
    pd.testing.assert_frame_equal(pd.read_csv(project.folder / "data.csv"), table)


def test_the_pool_survives_its_file(project, entry, table):
    learners = {"auto": {"kind": "auto", "class_weight": "balanced"}}
    project.run(datasets=[entry], learners=learners, reductions=["multi"], splits={"repeats": 1})
    fit(project)
    direct = mcc.from_config(project.config, "auto", "multi")
    direct.fit(table[["a", "b"]], table["kind"], classifier__groups=np.arange(90) // 3)
    np.testing.assert_allclose(
        loaded(project).predict_proba(table), direct.predict_proba(table[["a", "b"]])
    )
