"""The best method across learners, against plain pandas and SciPy."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mcc import InputError
from mcc.common.errors import Notice
from mcc.stats.answer import find_answer
from mcc.stats.results_folder import read_results
from mcc.stats.sources import load_experiments
from tests.stats.folders import SWEPT, write_results

TWO = [("j48", 6), ("svm", 6)]


def scores_of(folder, name="scores.csv"):
    scores = pd.concat(map(pd.read_csv, folder.glob(name)))
    return scores.assign(method=scores["learner"] + "/" + scores["reduction"])


def answer_to(folder, metric=None):
    return find_answer(read_results(folder), metric)


def notes_of(answer):
    return " ".join(answer.notes)


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("log_loss", -1)])
def test_the_best_and_the_cheapest_are_a_brute_forces(tmp_path, metric, sign):
    folder = write_results(tmp_path, learners=TWO, predictions=True)
    runs, answer = scores_of(folder, "runs/*.csv"), answer_to(folder, metric)
    assert list(answer.by_dataset["dataset"]) == list("abcdefgh")
    for row in answer.by_dataset.itertuples():
        own = runs[runs["dataset"] == row.dataset]
        merits = sign * own.pivot_table(metric, "repeat", "method")
        assert row.method == f"{row.learner}/{row.reduction}"
        assert sign * row.score == pytest.approx(merits.mean().max())
        assert sign * row.score == pytest.approx(merits[row.method].mean())
        gaps = merits.rsub(merits[row.method], axis=0).drop(columns=row.method)
        t = gaps.mean() / np.sqrt((1 / 6 + 60 / 240) * gaps.var())
        is_near = gaps.mean() <= merits[row.method].std()
        equals = [row.method, *t.index[is_near & (2 * stats.t.sf(t, 5) > 0.05)]]
        seconds = own.groupby("method")["seconds"].mean()[equals]
        assert row.cheapest == seconds.idxmin()
        assert row.cheapest_seconds == pytest.approx(seconds.min(), rel=1e-5)
    assert (answer.by_dataset["cheapest"] != answer.by_dataset["method"]).any()
    means = sign * runs.pivot_table(metric, "dataset", "method").round(10)
    ranks = means.rank(axis=1, ascending=False).mean()
    assert answer.overall["mean_rank"] == ranks.min() == ranks[answer.overall["method"]]


def test_neither_an_erratic_method_nor_a_steadily_worse_one_is_as_good(tmp_path):
    methods = {
        "slow": ([0.90, 0.94, 0.92, 0.96], 9),
        "near": ([0.91, 0.92, 0.93, 0.94], 3),
        "steady": ([0.89, 0.93, 0.91, 0.949], 2),
        "erratic": ([0.95, 0.30, 0.95, 0.40], 1),
    }
    rows = [
        f"a,{name},{repeat},{score},{seconds}"
        for name, (scores, seconds) in methods.items()
        for repeat, score in enumerate(scores)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["dataset,method,repeat,accuracy,seconds", *rows]))
    (row,) = find_answer(*load_experiments([tmp_path / "t.csv"])).by_dataset.itertuples()
    assert (row.method, row.cheapest, row.cheapest_seconds) == ("slow", "near", 3)


def test_an_oracle_never_wins(tmp_path):
    methods = [("ova", "shared"), ("ova", "shared-oracle"), ("ova", "independent-oracle")]
    answer = answer_to(write_results(tmp_path / "a", methods=methods, predictions=True))
    assert {answer.overall["selection"], *answer.by_dataset["selection"]} == {"shared"}
    assert set(answer.by_dataset["cheapest"]) == {"j48/ova"}
    answer = answer_to(write_results(tmp_path / "b", methods=methods[1:]))
    assert answer.overall is None and answer.by_dataset.empty
    assert "only oracles" in notes_of(answer)


def test_a_learner_gains_nothing_from_easy_repeats_that_another_lacks(tmp_path):
    rows = ["a,x,0,0.6", "a,x,1,0.6", "a,x,2,1.0", "a,y,0,0.7", "a,y,1,0.7"]
    (tmp_path / "t.csv").write_text("\n".join(["dataset,method,repeat,accuracy", *rows]))
    answer = find_answer(*load_experiments([tmp_path / "t.csv"]))
    assert answer.by_dataset[["method", "score", "repeats"]].to_numpy().tolist() == [["y", 0.7, 2]]
    assert "the 2 repeats that all methods have" in notes_of(answer)


def test_swept_settings_compete_and_an_unaffected_learner_counts_once(tmp_path):
    experiment = read_results(
        write_results(tmp_path, learners=[("rf", 2), ("knn", 2)], sweep=[5, 9])
    )
    scores = experiment.scores
    scores.loc[scores["learner"] == "knn", "accuracy"] = 0.1
    scores.loc[(scores["learner"] == "rf") & (scores[SWEPT] == "5"), "accuracy"] += 1
    answer = find_answer(experiment)
    assert set(answer.by_dataset[SWEPT]) == {"5"}
    assert answer.overall["sweep"] == {SWEPT: "5"}
    assert answer.overall["method"].endswith(" n_estimators=5")
    assert len(answer.comparison.panel.methods) == 2 * 3 + 3


@pytest.mark.parametrize(
    ("key", "values", "taken"),
    [
        ("prepare.bins", [2, 10], "10"),
        ("splits.train_share", {"all": 1, "half": 0.5}, "all"),
        ("splits.label_noise", [0, 0.2], "0"),
    ],
)
def test_an_easier_problem_is_not_a_better_method(tmp_path, key, values, taken):
    folder = write_results(tmp_path, "ab", sweep=values, config={"sweep": {key: values}})
    experiment = read_results(folder)
    scores = experiment.scores.rename(columns={SWEPT: key})
    scores.loc[scores[key] != taken, "accuracy"] = 1.0
    answer = find_answer(replace(experiment, scores=scores, sweep=[key]))
    assert set(answer.by_dataset[key]) == {taken}
    assert "not comparable" in notes_of(answer)


def test_failed_runs_leave_an_answer_for_the_rest_and_are_named(tmp_path):
    def leave_out(dataset, repeat, learner, method):
        return (
            dataset == "h"
            or (dataset, method) == ("g", "ppc")
            or (method == "ht" and dataset > "a")
        )

    answer = answer_to(write_results(tmp_path, leave_out=leave_out))
    assert list(answer.by_dataset["dataset"]) == list("abcdefg")
    assert answer.by_dataset["method"].iloc[-1] == "j48/vpc"
    assert answer.overall["n_datasets"] == 6
    for words in ("no answer for h", "no score on g", "lack of scores: j48/ht"):
        assert words in notes_of(answer)


def test_missing_or_damaged_times_leave_the_best_and_say_so(tmp_path):
    folder = write_results(tmp_path, predictions=True)
    whole = answer_to(folder).by_dataset
    (folder / "runs" / "run3.csv").write_text("dataset\na")
    with pytest.warns(Notice, match="Cannot read the times"):
        damaged = answer_to(folder)
    shutil.rmtree(folder / "runs")
    for answer in (damaged, answer_to(folder)):
        assert answer.by_dataset["method"].equals(whole["method"])
        assert answer.by_dataset["cheapest"].isna().all()
        assert "No cheapest method" in notes_of(answer)


def test_one_repeat_names_no_cheapest(tmp_path):
    answer = answer_to(write_results(tmp_path, learners=[("j48", 1)], predictions=True))
    assert answer.by_dataset["cheapest"].isna().all()
    assert "needs a second repeat" in notes_of(answer)


def test_a_wrong_metric_gets_the_nearest(tmp_path):
    with pytest.raises(InputError, match="'accuracy'"):
        answer_to(write_results(tmp_path), "acuracy")


def test_the_answer_agrees_with_a_lone_table_of_pairs(tmp_path, cli):
    # Seven straight wins: significant among 3 pairs, but not among the 6 of four methods.
    rows = "".join(f"d{n},{n},{2 * n + 9},{3 * n + 20},{4 * n + 30}\n" for n in range(7))
    (tmp_path / "t.csv").write_text(f"dataset,a,b,c,d\n{rows}")
    printed = cli("stats", tmp_path / "t.csv", "--lower-is-better", "--format", "json").stdout
    (answer,), (comparison,) = (json.loads(printed)[key] for key in ("answers", "comparisons"))
    assert not any(pair["significant"] for pair in comparison["pairs"])
    assert (answer["overall"]["method"], answer["overall"]["better_than"]) == ("a", [])
    assert [row["score"] for row in answer["datasets"]] == list(range(7))
