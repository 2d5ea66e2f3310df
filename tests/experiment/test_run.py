import json

import numpy as np
import pandas as pd
import pytest

import mcc
from mcc.reductions.registry import REDUCTIONS
from mcc.results.folder import read_manifest, stored_runs

SVM = {"kind": "svm", "search": "svm121"}


def write_mixed_file(path, n_rows=150):
    rng, labels = np.random.default_rng(0), np.arange(n_rows) % 4
    columns = {
        "huge": np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(labels, 1) * 1e6),
        "tiny": rng.normal(labels % 2, 1) * 1e-4,
        "soil": np.array(["sand", "clay", "", "loam"])[(labels + (rng.random(n_rows) < 0.3)) % 4],
        "class": np.array(["oak", "=1+1", "ash", "10"])[labels],
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def test_the_results_folder_keeps_the_contract(project):
    result = project.run(
        learners={"tree": "c45", "svm": SVM},
        reductions=["multi", "wlw"],
        selection=["shared", "independent-oracle"],
        sweep={"learners.tree.params.min_leaf": [10, 2]},
    )
    scores = project.scores
    identity = ["dataset", "repeat", "learner", "reduction", "selection"]
    assert list(scores) == [
        *identity,
        "learners.tree.params.min_leaf",
        "accuracy",
        "rectified_brier",
    ]
    assert scores.equals(scores.sort_values(list(scores)[:6], ignore_index=True))
    assert len(scores) == 2 * 4 * 2
    assert "multi with svm" in result.stderr
    assert "6 runs computed" in result.stderr
    assert read_manifest(project.out)["complete"]

    (table,) = (pd.read_csv(file) for file in (project.out / "runs").glob("iris.0.svm.*"))
    assert table["saw_test_rows"].tolist() == [False, True] * 2
    first = json.loads(table["hyperparameters"][0])[0]
    assert (first["positive"], first["negative"]) == (["setosa"], ["versicolor"])
    assert first["params"].keys() == {"C", "gamma"}
    run = next(each for each in stored_runs(project.out) if each.learner == "svm")
    outcome = run.methods["wlw", "shared"]
    curves = outcome.arrays["curves"]
    fine = curves[(curves["subproblem"] == -1) & (curves["stage"] == 1)]
    assert len(curves) == 4 * 121
    assert outcome.info["candidates"][fine["candidate"][fine["score"].argmax()]] == first["params"]


@pytest.mark.parametrize(
    ("learner", "reduction", "selection"),
    [
        (SVM, "ppc", "independent"),
        (SVM | {"calibration": "isotonic", "search": {"C": [1, 9]}}, "kde", "shared"),
        ({"kind": "forest", "class_weight": "balanced"}, "ecoc-sparse", "none"),
        ({"kind": "c45"}, {"kind": "ppc", "rest_learner": "svm"}, "none"),
        ({"kind": "knn", "search": {"n_neighbors": [1, 4]}}, "vpc", "shared"),
        ({"kind": "sklearn.tree.ExtraTreeClassifier"}, "nest", "none"),
        ({"kind": "auto"}, "multi", "none"),
    ],
)
def test_from_config_predicts_as_the_runner_does(project, learner, reduction, selection):
    write_mixed_file(project.folder / "mixed.csv")
    project.run(
        datasets=["mixed.csv"], learners={"it": learner}, reductions=[reduction],
        selection=[selection], ties="random", seed=5, splits={"repeats": 1},
    )  # fmt: skip
    (run,) = stored_runs(project.out)
    (((name, _), outcome),) = run.methods.items()
    X, y = mcc.load_dataset(project.folder / "mixed.csv")
    model = mcc.from_config(project.config, "it", name)
    model.fit(X.drop(index=run.record.rows), y.drop(index=run.record.rows))
    test = X.loc[run.record.rows]
    assert (np.array(run.record.classes)[run.record.labels] == y.loc[run.record.rows]).all()
    assert (model.predict(test) == np.array(run.record.classes)[outcome.predicted]).all()
    np.testing.assert_allclose(model.predict_proba(test), outcome.probabilities, atol=1e-9)


def test_shuffled_labels_score_at_chance_in_validation_as_in_test(project):
    project.run(
        datasets=["builtin:waveform"],
        prepare={"shuffle_labels": True, "max_rows": 300},
        splits={"repeats": 3},
        learners={
            "tree": {"kind": "c45", "search": {"min_leaf": [2, 9]}},
            "knn": {"kind": "knn", "search": {"n_neighbors": [1, 5]}},
            "rf": {"kind": "forest", "search": {"n_estimators": [5, 10]}},
            "svm": {"kind": "svm", "search": {"C": [0.03, 1, 3e4], "gamma": [1e-9, 0.05, 3e4]}},
        },
        reductions=sorted(REDUCTIONS.keys() - {"ecoc"}),
    )
    runs = pd.concat(map(pd.read_csv, (project.out / "runs").iterdir()))
    means = runs.groupby(["learner", "reduction"])[["accuracy", "validation"]].mean()
    assert means["accuracy"].between(0.24, 0.43).all()
    assert means["validation"].dropna().between(0.27, 0.45).all()


def test_shared_ppc_escapes_the_degenerate_gammas_of_eucalyptus(project, shared, monkeypatch):
    monkeypatch.setenv("MCC_DATA", str(shared / "datasets"))
    project.run(
        datasets=["thesis:eucalyptus"], prepare={"max_rows": 450}, splits={"repeats": 3},
        learners={"svm": SVM}, reductions=["ppc"],
    )  # fmt: skip
    assert project.scores["accuracy"].min() > 0.5


def test_groups_keep_validation_and_test_at_chance(project):
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(90), 4)
    table = pd.DataFrame(rng.normal(size=(90, 4))[patients] + rng.normal(0, 0.01, (360, 4)))
    table = table.add_prefix("x").assign(patient=patients, label=rng.choice([*"abc"], 90)[patients])
    table.to_csv(project.folder / "visits.csv", index=False)
    project.run(
        datasets=[{"path": "visits.csv", "group": "patient"}], splits={"repeats": 1, "folds": 3},
        learners={"svm": SVM}, reductions=["wlw"],
    )  # fmt: skip
    runs = pd.concat(map(pd.read_csv, (project.out / "runs").iterdir()))
    assert len(runs) == 3
    assert runs["accuracy"].mean() < 0.5
    assert runs["validation"].mean() < 0.6


def test_a_class_that_training_lacks_gets_probability_zero(project):
    (project.folder / "train.csv").write_text("x,class\n" + "1,a\n2,c\n3,d\n" * 6)
    (project.folder / "test.csv").write_text("x,class\n1,a\n2,b\n3,d\n")
    project.run(
        datasets=[{"path": "train.csv", "test": "test.csv"}],
        learners={"knn": {"kind": "knn", "search": {"n_neighbors": [1, 2]}}},
        selection=["shared-oracle", "independent-oracle"],
    )
    (run,) = stored_runs(project.out)
    assert all((each.probabilities[:, 1] == 0).all() for each in run.methods.values())
    np.testing.assert_allclose(project.scores["accuracy"], 2 / 3)


def test_pipelines_and_xgboost_are_spelt_in_yaml(project):
    pytest.importorskip("xgboost")
    scaler = {"kind": "sklearn.preprocessing.MinMaxScaler", "params": {"feature_range": [-1, 1]}}
    steps = [["scale", scaler], ["model", {"kind": "sklearn.linear_model.LogisticRegression"}]]
    pipeline = {"kind": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    project.run(
        learners={
            "linear": pipeline | {"search": {"model__C": [1e-9, 100]}, "class_weight": "balanced"},
            "boosted": {
                "kind": "xgboost.XGBClassifier",
                "params": {"n_estimators": 5, "n_jobs": 1},
            },
        },
        reductions=["multi", "ppc"],
    )
    assert len(project.scores) == 8
    assert project.scores["accuracy"].min() > 0.85


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("r.sum(axis=0)", "returned shape"),
        ("-r.sum(axis=2)", "negative"),
        ("1 / 0", "ZeroDivision"),
    ],
)
def test_a_faulty_rule_is_caught_before_the_run(project, body, complaint):
    (project.folder / "myrule.py").write_text(f"def couple(r, counts):\n    return {body}\n")
    assert complaint in project.run(reductions=["myrule.couple"], status=2).stderr
    assert not project.out.exists()


def test_without_thesis_sets_a_chapter_falls_back_and_says_so_twice(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("MCC_DATA", raising=False)
    monkeypatch.setenv("MCC_OFFLINE", "1")
    monkeypatch.setenv("MCC_CACHE", str(project.folder / "cache"))
    config = project.write(datasets=["thesis:glass"], fallback=["builtin:wine"])
    assert project.cli("run", config, "--strict").exit_code == 2
    result = project.cli("run", config)
    assert result.stderr.count("uses built-in sets") == 2
    assert set(pd.read_csv("results/trial-builtin/scores.csv")["dataset"]) == {"wine"}


def test_a_dry_run_counts_and_writes_nothing(project):
    result = project.run("--dry-run", learners={"svm": SVM})
    assert (
        f"2 runs, 2 of them still to do, with about {2 * 6 * (121 * 5 + 1):,} fits" in result.stdout
    )
    assert not project.out.exists()


def test_names_stay_text_and_inside_the_folder(project):
    project.run(
        datasets=[{"path": "builtin:iris", "name": "../../up"}],
        learners={"=1+1": "c45", "=1*1": "knn"},
    )
    assert set(project.scores["learner"]) == {"'=1+1", "'=1*1"}
    assert {run.learner for run in stored_runs(project.out)} == {"=1+1", "=1*1"}
    assert len(list((project.out / "runs").iterdir())) == 4
    assert {each.name for each in project.folder.iterdir()} == {"config.yaml", "out"}
