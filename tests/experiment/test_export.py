"""An exported folder gives the study's scores again, and its splits serve another program."""

import hashlib
import shutil

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import mcc
from tests.experiment.conftest import BASE

RULE = """
from pathlib import Path

def couple(r, counts, power):
    return (r**power).sum(axis=int(Path(__file__).with_name("axis.txt").read_text()))
"""
X, Y = mcc.load_dataset("builtin:wine")


def again(project, *flags):
    """Export, and return the folder once running it has given the same scores."""
    out = project.folder / "shared" / "study"
    result = project.cli("export", project.out, "--out", out, *flags)
    assert result.exit_code == 0, result.stderr
    if flags:
        out = shutil.move(out, project.folder / "moved")
    result = project.cli("run", out, "--out", project.folder / "again")
    assert result.exit_code == 0, result.stderr
    scores = {
        (each / "scores.csv").read_text() for each in (project.out, out, project.folder / "again")
    }
    assert len(scores) == 1
    return out


@pytest.fixture
def study(project):
    X.assign(label=Y).to_csv(project.folder / "wine.csv", index=False)
    (project.folder / "exported.py").write_text(RULE)
    (project.folder / "axis.txt").write_text("2")
    project.run(
        datasets=["w*.csv"],
        learners={"nb": "sklearn.naive_bayes.GaussianNB"},
        reductions=["multi", {"kind": "exported.couple", "search": {"power": [1, 2]}}],
        sweep={"splits.label_noise": {"clean": 0, "noisy": 0.2}},
    )
    return project


def test_the_code_is_as_it_ran_and_the_data_only_named(study):
    (study.folder / "exported.py").write_text("raise SystemExit")
    out = again(study)
    assert sorted(each.name for each in out.rglob("*.csv")) == ["scores.csv", "wine.csv"]
    hashed = hashlib.sha256((study.folder / "wine.csv").read_bytes()).hexdigest()
    assert hashed in (out / "README.md").read_text()
    assert "numpy==" in (out / "requirements.txt").read_text()
    expected = study.scores.query("reduction == 'multi'").set_index(
        ["splits.label_noise", "repeat"]
    )
    for which, rows in pd.read_csv(out / "splits/wine.csv").groupby(expected.index.names):
        train, test = (rows[rows["part"] == part].set_index("row") for part in ("train", "test"))
        taught = train["noisy_label"].fillna(Y.astype(str))
        rival = GaussianNB().fit(X.loc[train.index], taught)
        score = rival.score(X.loc[test.index], Y[test.index])
        assert score == pytest.approx(expected.loc[which, "accuracy"])


def test_a_study_whose_files_changed_is_refused(study):
    for path in (study.folder / "axis.txt", study.folder / "wine.csv"):
        path.write_text(path.read_text().replace("2", "1"))
    result = study.cli("export", study.out, "--out", study.folder / "shared")
    assert result.exit_code == 2
    assert "axis.txt and the rows of wine changed" in result.stderr
    assert not [*study.folder.glob("shared"), *study.folder.glob(".mcc*")]


def test_with_its_data_a_folder_can_move_even_for_tables_in_memory_and_stacking(project):
    config = {"name": "stack", "kind": "stacking", "splits": {"repeats": 1}, "combiners": "average"}
    config |= {"library": BASE["learners"], "datasets": [{"name": "w", "X": X, "y": Y}]}
    mcc.run(config, project.out)
    assert (again(project, "--data") / "data" / "w.arff").is_file()
