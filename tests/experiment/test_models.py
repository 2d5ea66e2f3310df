"""`mcc fit`, and the file that it writes."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.naive_bayes import GaussianNB

import mcc

HERE = Path(__file__).parent
FORMAT_1 = HERE.parent / "model" / "format1"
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
PICKY = """
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

def column():
    path = Path(__file__).with_name("column.txt")
    return [int(path.read_text()) if path.exists() else 0]

class InFit(GaussianNB):
    def fit(self, X, y):
        self.at_, self.home_ = column(), Path(__file__).parent
        return super().fit(X[:, self.at_], y)

    def predict_proba(self, X):
        return super().predict_proba(X[:, self.at_])

class Always(InFit):
    def predict_proba(self, X):
        return GaussianNB.predict_proba(self, X[:, column()])

class ReadsTheData(InFit):
    def predict_proba(self, X):
        (self.home_ / "data.csv").read_text()
        return super().predict_proba(X)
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
    return mcc.load_model(project.folder / "m.mcc", trust=True)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed):
    members = members_of(path) | changed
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
    command = [sys.executable, "-m", "mcc", "predict", "m.mcc", "data.csv", "--trust"]
    done = subprocess.run(command, cwd=away, capture_output=True, text=True, check=True)
    assert done.stdout.split()[1:] == list(expected)
    assert "Notice" not in done.stderr
    assert table.loc[7, "a"].tobytes() not in b"".join(members_of(away / "m.mcc").values())
    rewrite(away / "m.mcc", {"code/own_method.py": "raise SystemExit"})
    refused = project.cli("predict", away / "m.mcc", away / "data.csv")
    assert re.search("GaussianNB.*--trust", refused.stderr)
    assert "own_method.Backwards" in refused.stderr
    assert "code of own_method.Backwards changed" in fit(project).stderr
    assert (loaded(project).predict(table) == table["kind"]).mean() > 0.5


@pytest.mark.parametrize("name", ["own-coupling", "old-average", "old-pool"])
def test_a_model_of_format_1_is_fitted_again_and_saved_as_format_2(name, tmp_path):
    """The files have groups, a text column, gaps and copies. Never write them anew."""
    path = shutil.copy(FORMAT_1 / f"{name}.mcc", tmp_path)
    rows, trust = pd.read_csv(FORMAT_1 / f"{name}.csv"), name == "own-coupling"
    rewrite(path, {"state.pickle": b"no pickle"})
    with pytest.warns(mcc.Notice, match="format 1.* fitted again"):
        mcc.load_model(path, trust).save(path)
    assert json.loads(members_of(path)["mcc-model.json"])["format"] == 2
    expected = rows.filter(like="probability_").to_numpy()
    np.testing.assert_allclose(mcc.load_model(path, trust).predict_proba(rows), expected, atol=1e-6)


@pytest.mark.parametrize(
    "learner",
    [
        "probe_me.Learner",
        {"kind": "mcc.model.file.json.loads"},
        {"kind": "mcc.ReductionClassifier", "params": {"reduction": "probe_me.rule"}},
        {"kind": "c45", "search": {"min_leaf": [{"kind": "probe_me.size"}]}},
        {"kind": "c45", "search_metric": {"name": "probe_me.score"}},
    ],
)
def test_format_1_needs_trust_wherever_it_names_outside_code(learner, tmp_path):
    path = shutil.copy(FORMAT_1 / "old-average.mcc", tmp_path)
    config = yaml.safe_load(members_of(path)["config.yaml"]) | {"learners": {"average": learner}}
    rewrite(path, {"config.yaml": yaml.safe_dump(config), "code/probe_me.py": "raise SystemExit"})
    with pytest.raises(mcc.InputError, match=r"outside mcc: (probe_me|mcc.model).*trust=True"):
        mcc.load_model(path)


def test_a_damaged_or_newer_file_is_refused_and_no_other_file_replaced(project, table, entry):
    project.run(datasets=[entry], reductions=["multi"])
    fit(project)
    path = project.folder / "m.mcc"
    whole, members = path.read_bytes(), members_of(path)
    flipped = [bytes([*whole[:n], whole[n] ^ 255, *whole[n + 1 :]]) for n in (60, 400)]
    for content in (b"", b"a,b\n", whole[:-40], *flipped):
        path.write_bytes(content)
        with pytest.raises(mcc.InputError, match="damaged"):
            mcc.load_model(path)
    for name, content in members.items():
        for damaged in content[:-8], content[:-1] + bytes([content[-1] ^ 1]), b"[]":
            path.write_bytes(whole)
            rewrite(path, {name: damaged})
            with pytest.raises(mcc.InputError, match="damaged"):
                mcc.load_model(path)
    rewrite(path, {"mcc-model.json": '{"format": 3}'})
    with pytest.raises(mcc.InputError, match="format 3, from a newer mcc"):
        mcc.load_model(path)
    refused = project.cli("fit", project.out, "--out", project.folder / "data.csv")
    assert "exists and is not a model" in refused.stderr
    pd.testing.assert_frame_equal(pd.read_csv(project.folder / "data.csv"), table)


def test_only_methods_made_of_rows_keep_any_and_say_so(project, table, entry):
    learners = {"logistic": "logistic", "knn": "knn", "svm": "svm"}
    project.run(datasets=[entry], learners=learners, reductions=["ppc"], splits={"repeats": 1})
    path, row = project.folder / "m.mcc", table.loc[7, ["a", "b"]].to_numpy(float).tobytes()
    for learner, words in [("logistic", ""), ("knn", "its training rows"), ("svm", "vectors")]:
        said = fit(project, "--method", f"{learner}/ppc").stdout
        assert words in said
        assert ("share the file only" in said) == bool(words)
        members = members_of(path)
        assert all(name.endswith((".json", ".npy")) for name in members)
        assert any(row in each for each in members.values()) == (learner == "knn")
        assert not re.search(rb"secret|patient|leak", b"".join(members.values()))
        assert learner == "logistic" or os.name == "nt" or path.stat().st_mode & 0o777 == 0o640
        path.chmod(0o640)


def test_a_loaded_model_is_a_fitted_classifier(project, table, entry):
    project.run(datasets=[entry], **BAYES)
    fit(project)
    model, X, y = loaded(project), table[["a", "b"]], table["kind"]
    plain = GaussianNB().fit(X, y)
    ours, theirs = (permutation_importance(m, X, y, random_state=0) for m in (model, plain))
    np.testing.assert_allclose(ours.importances, theirs.importances)
    ours, theirs = (partial_dependence(m, X, ["a"], grid_resolution=3) for m in (model, plain))
    np.testing.assert_allclose(ours.average, theirs.average, atol=1e-9)
    assert CalibratedClassifierCV(FrozenEstimator(model), cv=2).fit(X, y).score(X, y) > 0.5
    assert pickle.loads(pickle.dumps(model)).score(X, y) == plain.score(X, y)
    with pytest.raises(mcc.InputError, match="fitted already"):
        clone(model).fit(X, y)


def test_own_code_finds_the_files_beside_it_or_is_refused(project, table, entry):
    (project.folder / "picky.py").write_text(PICKY)
    (project.folder / "column.txt").write_text("1")
    learners = {name: f"picky.{name}" for name in ("InFit", "Always", "ReadsTheData")}
    project.run(datasets=[entry], learners=learners, reductions=["multi"], splits={"repeats": 1})
    assert "Once saved" in fit(project, "--method", "ReadsTheData/multi", status=2).stderr
    expected = GaussianNB().fit(table[["b"]], table["kind"]).predict(table[["b"]])
    for name in ("InFit", "Always"):
        (project.folder / "column.txt").write_text("1")
        assert ("column.txt" in fit(project, "--method", f"{name}/multi").stdout) == (
            name != "InFit"
        )
        (project.folder / "column.txt").write_text("0")
        assert list(loaded(project).predict(table)) == list(expected)
        assert str(project.folder).encode() not in b"".join(
            members_of(project.folder / "m.mcc").values()
        )


def test_an_unfinished_study_has_no_winner(project, entry):
    project.run(datasets=[entry])
    scores = project.out / "scores.csv"
    scores.write_text("".join(scores.read_text().splitlines(keepends=True)[:-1]))
    assert "is unfinished" in fit(project, status=2).stderr
    fit(project, "--method", "tree/ppc")


def test_an_overconfident_winner_is_calibrated_and_keeps_its_labels(project):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=2400)
    rows = pd.DataFrame({"a": rng.normal(y), "b": rng.normal(y), "class": y})
    rows[:400].to_csv(project.folder / "data.csv", index=False)
    project.run(datasets=["data.csv"], learners={"knn": "knn"}, reductions=["multi"])
    assert "calibrated" in fit(project).stdout
    X, model = rows[["a", "b"]], loaded(project)
    plain = mcc.NeighborsClassifier().fit(X[:400], y[:400]).predict(X[400:])
    assert list(model.predict(X[400:])) == list(plain.astype(str))
    assert model.score(X[400:], y[400:]) == (plain == y[400:]).mean()
    sure = model.predict_proba(X[400:]).max(axis=1).mean()
    assert sure == pytest.approx((plain == y[400:]).mean(), abs=0.06)


def test_the_pool_survives_its_file(project, entry, table):
    learners = {"auto": {"kind": "auto", "class_weight": "balanced"}}
    project.run(datasets=[entry], learners=learners, reductions=["multi"], splits={"repeats": 1})
    fit(project)
    direct = mcc.from_config(project.config, "auto", "multi")
    direct.fit(table[["a", "b"]], table["kind"], classifier__groups=np.arange(90) // 3)
    np.testing.assert_allclose(
        loaded(project).predict_proba(table), direct.predict_proba(table[["a", "b"]])
    )
