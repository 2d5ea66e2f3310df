"""Work in blocks changes no result, and what cannot fit is refused beforehand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB

import mcc
from mcc.results.folder import stored_runs


def write_blobs(project, n_classes, n_rows):
    X, y = make_blobs(n_rows, 4, centers=n_classes, random_state=0)
    pd.DataFrame(X).add_prefix("x").assign(label=[f"c{each}" for each in y]).to_csv(
        project.folder / "blobs.csv", index=False
    )
    return {"datasets": ["blobs.csv"], "splits": {"repeats": 1}}


def test_small_blocks_give_the_same_scores(project, monkeypatch):
    learners = {
        "tree": "c45",
        "svm": {"kind": "svm", "search": {"C": [1, 10]}},
        "logistic": {"kind": "logistic", "search": {"C": [1, 10]}},
    }
    keys = write_blobs(project, 12, 240) | {"learners": learners, "reductions": ["wlw", "ppc"]}
    project.run(**keys, selection=["independent", "shared"])
    at_once = project.scores
    monkeypatch.setattr("mcc.selection.fitting.keeps_test_scores", lambda *_: False)
    monkeypatch.setattr("mcc.selection.validation._SMALL_GRID", 0)
    for module in ("learners.search", "selection.validation", "selection.fitting"):
        monkeypatch.setattr(f"mcc.{module}.block_bytes", lambda: 2**16)
    project.run("--force", **keys, selection=["independent", "shared"])
    pd.testing.assert_frame_equal(project.scores, at_once, rtol=1e-9)


def test_a_search_too_large_for_memory_is_refused_with_its_estimate(project, monkeypatch):
    monkeypatch.setenv("MCC_MEMORY_MB", "1024")
    keys = write_blobs(project, 300, 3000)
    learners = {"svm": {"kind": "svm", "search": "svm121"}}
    refusal = project.run(**keys, learners=learners, reductions=["vpc"], status=2).stderr
    assert "41,4" in refusal  # 44,850 pairs x 121 candidates x 2,000 rows x 4 bytes
    assert "independent" in refusal
    assert "MCC_MEMORY_MB" in refusal
    preview = project.run(
        "--dry-run", **keys, learners=learners, selection="independent", reductions=["vpc"]
    )
    assert f"{44_850 * (1 + 121 * 5):,} fits" in preview.stdout
    assert "of memory for each worker" in preview.stdout


def test_many_cheap_scores_are_not_stored_and_choices_are_counted(project):
    learners = {"logistic": {"kind": "logistic", "search": {"C": [1, 10]}}}
    keys = write_blobs(project, 60, 600) | {"learners": learners, "reductions": ["vpc"]}
    project.run(**keys, selection="shared-sub")
    (run,) = stored_runs(project.out)
    assert run.record.memo_scores.nbytes < 60 * 59 // 2 * 200 * 8
    (choice,) = run.methods["vpc", "shared-sub"].info["subproblems"]
    assert choice["models"] == 60 * 59 // 2


def test_calibration_is_skipped_only_where_the_decoder_can_do_without():
    X, y = make_blobs(90, 3, centers=3, cluster_std=4, random_state=0)

    def probabilities(reduction, calibration):
        model = mcc.ReductionClassifier(mcc.SVMClassifier(), reduction, calibration=calibration)
        return model.fit(X, y).predict_proba(X)

    assert (probabilities("ova", "as-needed") == probabilities("ova", "none")).all()
    assert (probabilities("ova", "as-needed") != probabilities("ova", "platt")).any()
    assert (probabilities("wlw", "as-needed") == probabilities("wlw", "platt")).all()


def test_an_error_in_an_inner_fold_says_where():
    class Fussy(GaussianNB):
        def fit(self, X, y):
            if len(X) < 17:
                raise ValueError("too few")
            return super().fit(X, y)

    X, y = np.arange(30.0)[:, None], np.repeat(["ash", "elm", "oak"], 10)
    with pytest.raises(mcc.InputError, match=r"fold 1 of 5 .* 'ash' against 'elm'.*too few"):
        mcc.ReductionClassifier(Fussy(), "wlw", calibration="platt").fit(X, y)
