"""What a method is charged, and what a dry run counts."""

import time

import pandas as pd
import pytest

from mcc.results.folder import read_manifest

SLOW = """
import time
from sklearn.naive_bayes import GaussianNB

class Slow(GaussianNB):
    def fit(self, X, y):
        import heavy
        time.spend(2)
        return super().fit(X, y)

    def predict_proba(self, X):
        time.spend(1)
        return super().predict_proba(X)

is_cold = True

def couple(r, counts):
    global is_cold
    time.spend(50 * is_cold)
    is_cold = False
    return r.sum(axis=2)
"""


def test_fitting_and_predicting_are_charged_apart_and_warm_up_to_neither(project, monkeypatch):
    spent = [0.0]
    monkeypatch.setattr(time, "spend", spent.append, raising=False)
    for clock in ("process_time", "thread_time"):
        monkeypatch.setattr(time, clock, lambda: sum(spent))
    (project.folder / "slow.py").write_text(SLOW)
    (project.folder / "heavy.py").write_text("import time\ntime.spend(100)")
    project.run(learners={"slow": "slow.Slow"}, reductions=["slow.couple", "ppc", "multi"])
    runs = pd.concat(map(pd.read_csv, project.out.glob("runs/*.csv")))
    assert runs["binary_models"].tolist() == [3, 6, 0] * 2
    assert runs["fit_seconds"].tolist() == pytest.approx([6, 12, 2] * 2)
    assert runs["predict_seconds"].tolist() == pytest.approx([3, 6, 1] * 2)
    assert read_manifest(project.out)["processor"]


def test_a_dry_run_counts_only_what_is_not_stored(project):
    def counted(*reductions):
        return project.run("--dry-run", reductions=list(reductions)).stdout

    assert "2 of them still to do, with about 6 fits" in counted("vpc")
    project.run(reductions=["vpc"])
    assert "0 of them still to do, with about 0 fits" in counted("vpc")
    assert "about 0 fits" in counted("vpc", "wlw")
    assert "4 rows of scores, 2 of them still to do, with about 6 fits" in counted("vpc", "ova")
