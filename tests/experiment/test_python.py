"""`mcc.run`, `mcc.open_results` and `mcc.compare` agree with the commands."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, wilcoxon
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mcc

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
CONFIG = {
    "name": "trial",
    "datasets": ["builtin:iris"],
    "splits": {"repeats": 2},
    "learners": {"tree": "c45"},
    "reductions": ["vpc", "ppc"],
}


def test_the_manuals_notebook_runs_as_a_bare_script_with_the_commands_scores(project):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    script = project.folder / "study.py"
    script.write_text(example.replace("mcc.run(config)", "mcc.run(config, jobs=1)"))
    subprocess.run([sys.executable, script], cwd=project.folder, capture_output=True, check=True)
    X, y = mcc.load_dataset("builtin:wine")
    train, _ = train_test_split(X.join(y), random_state=0)
    train.to_csv(project.folder / "wine.csv", index=False)
    learners = {"tree": "c45", "linear": "logistic"}
    keys = {"learners": learners, "reductions": ["multi", "ppc"], "splits": {"repeats": 3}}
    project.run(datasets=["wine.csv"], **keys)
    results = mcc.open_results(project.folder / "results" / "wine")
    pd.testing.assert_frame_equal(results.scores, project.scores)
    means = project.scores.groupby(["learner", "reduction"])["accuracy"].mean()
    assert results.best()["score"].item() == pytest.approx(means.max())


def test_a_messy_table_in_memory_scores_as_its_file_does(project):
    rng, y = np.random.default_rng(0), np.arange(60) % 3 * 5
    X = pd.DataFrame(
        {
            "size": pd.array([None, *(y + rng.integers(6, size=60))[1:]], dtype="Int64"),
            "colour": rng.choice(np.array(["red", "blue", None]), 60),
            "ripe": y + rng.integers(6, size=60) > 7,
            "leak": y,
            "farm": np.arange(60) // 4,
        },
        index=rng.permutation(60),
    )
    X.assign(y=y).to_csv(project.folder / "fruit.csv", index=False)
    roles = {"name": "fruit", "drop": ["leak"], "group": "farm"}
    project.run(datasets=[{"path": "fruit.csv", **roles}])
    folder = project.folder / "memory"
    results = mcc.run(CONFIG | {"datasets": [{"X": X, "y": y, **roles}]}, folder)
    pd.testing.assert_frame_equal(results.scores, project.scores)
    assert project.cli("fit", folder, "--out", folder / "m.mcc").exit_code == 0
    model = mcc.load_model(folder / "m.mcc")
    assert list(model.feature_names_in_) == ["size", "colour", "ripe"]
    assert list(model.classes_) == [0, 5, 10]
    assert (model.predict(X) == y).mean() > 0.8
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()


def test_estimators_and_arrays_stand_for_their_config(project):
    X, y = (each.to_numpy() for each in mcc.load_dataset("builtin:iris"))
    pipeline = make_pipeline(StandardScaler(), GaussianNB(var_smoothing=0.5))
    keys = {"learners": {"nb": pipeline}, "reductions": ("multi",)}
    results = mcc.run(CONFIG | keys | {"datasets": [{"name": "i", "X": X, "y": y}]}, project.out)
    expected = pipeline.fit(X, y).predict_proba(X)
    np.testing.assert_allclose(results.fit().predict_proba(X), expected, atol=1e-9)


def test_faults_are_told_in_pythons_terms(project):
    X = pd.DataFrame({"a": range(6), "kind": list("xyzxyz")})
    for keys, words in [
        ({"datasets": [{"name": "d", "X": X, "y": X["kind"]}]}, "X holds the labels too"),
        ({"datasets": [{"name": "d", "X": X, "y": [1, 2]}]}, "6 rows, but y"),
        ({"datasets": [{"X": X, "y": range(6)}]}, "Add 'name'"),
        ({"datasets": [X]}, "config.datasets.0 is a DataFrame"),
        ({"reduction": []}, "Did you mean 'reductions'"),
    ]:
        with pytest.raises(mcc.InputError, match=words):
            mcc.run(CONFIG | keys, project.out)
    assert not project.out.exists()
    results = mcc.run(CONFIG | {"datasets": ["builtin:iris", "builtin:wine"]}, project.out)
    for call, words in [
        (results.fit, "Choose one with `dataset`"),
        (lambda: mcc.compare(results, control="pcc"), "`control`"),
        (lambda: mcc.compare(results, alfa=0.1), "Did you mean 'alpha'"),
        (lambda: mcc.open_results(project.folder), "not a results folder. Choose .*out"),
    ]:
        with pytest.raises(mcc.InputError, match=words) as refusal:
            call()
        assert " --" not in str(refusal.value)


def test_compare_agrees_with_scipy_and_with_mcc_stats(cli, tmp_path):
    scores = np.random.default_rng(0).random((12, 3)) + np.array([80, 80.3, 80.9])
    index = pd.Index([f"set {letter}" for letter in "abcdefghijkl"], name="dataset")
    frame = pd.DataFrame(scores, index, ["ova", "vpc", "ppc"])
    comparison = mcc.compare(frame, control="ppc")
    ranks = comparison.ranks.set_index("method")["mean_rank"]
    np.testing.assert_allclose(ranks[frame.columns], rankdata(-scores, axis=1).mean(axis=0))
    p = comparison.pairs.set_index("b")["p"]
    assert p["vpc"] == pytest.approx(wilcoxon(frame["ppc"], frame["vpc"]).pvalue)
    frame.to_csv(tmp_path / "scores.csv")
    printed = cli("stats", tmp_path / "scores.csv", "--control", "ppc", "--format", "latex")
    assert comparison.to_latex() == printed.stdout
    figure = comparison.plot()
    figure.savefig(io.BytesIO())
    labels = [text for text in figure.axes[0].texts if text.get_text().startswith("ppc (")]
    assert figure.bbox.contains(*labels[0].get_window_extent().p0)
