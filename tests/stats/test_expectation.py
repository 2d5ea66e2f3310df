"""The score to expect of a winner: against a plain bootstrap, and in simulations."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from benchmarks.honesty_simulated import World, answer_on_equal_methods, trials
from mcc.common.metrics import METRICS, make_metric
from mcc.report.summary import summary_text
from mcc.results.folder import stored_runs
from mcc.results.record import Record
from mcc.stats.answer import find_answer
from mcc.stats.block_sums import JACKKNIFE, Predictions, additive_form
from mcc.stats.families import families_of
from mcc.stats.own_metrics import store_sums
from mcc.stats.results_folder import read_results
from mcc.stats.sources import load_experiments
from tests.stats.folders import write_results

FIGURES = ["expected", "expected_low", "expected_high", "baseline"]


@pytest.fixture
def folder(tmp_path):
    return write_results(tmp_path / "study", "a", predictions=True)


def figures(folder, metric=None):
    return find_answer(read_results(folder), metric).by_dataset[FIGURES].iloc[0]


def rewrite(folder, change):
    for path in folder.glob("predictions/*.npz"):
        change(record := Record.read(path))
        path.write_bytes(record.to_bytes())


def amend(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def said(folder):
    return " ".join(summary_text(folder).split())


def test_it_is_the_papers_bootstrap_beside_scikit_learns_baseline(folder):
    runs, rng, scores = list(stored_runs(folder)), np.random.default_rng(1), []
    labels = runs[0].record.labels
    chances = np.array([[each.probabilities for each in run.methods.values()] for run in runs])
    losses = -np.log(chances[:, :, np.arange(60), labels]).mean(axis=0)
    for drawn in rng.integers(60, size=(3000, 60)):
        scores.append(np.delete(losses[losses[:, drawn].mean(axis=1).argmin()], drawn).mean())
    prior = DummyClassifier().fit(labels, labels).predict_proba(labels)
    plain = [np.mean(scores), *np.quantile(scores, [0.025, 0.975]), metrics.log_loss(labels, prior)]
    assert list(figures(folder, "log_loss")) == pytest.approx(plain, abs=np.std(scores) / 2)


@pytest.mark.parametrize("name", METRICS)
def test_sums_over_blocks_follow_each_metric(name):
    rng, metric = np.random.default_rng(0), METRICS[name]
    labels, blocks = rng.choice(3, 600, p=[0.6, 0.3, 0.1]), rng.integers(20, size=600)
    chances = rng.dirichlet(np.ones(3), 600) * 0.9 + 0.1 * np.eye(3)[labels]
    rows = Predictions(labels, chances.argmax(axis=1), chances.round(1))
    kept = rng.random((30, 20)) < 0.7
    exact = [metric(*(each[own[blocks]] for each in rows)) - metric(*rows) for own in kept]
    for form in (additive_form(name, metric), JACKKNIFE):
        sums = form.sums(metric, rows, blocks, 20)
        changes = form.score(kept @ sums) - form.score(sums.sum(axis=0))
        assert np.std(changes - exact) < 0.25 * np.std(exact)


def test_copies_of_a_row_in_one_group_do_not_narrow_the_interval(folder):
    def fourfold(record):
        record.units, record.labels = np.tile(record.rows, 4), np.tile(record.labels, 4)
        record.rows = np.arange(240)
        for each in record.outcomes.values():
            each.predicted = np.tile(each.predicted, 4)
            each.probabilities = np.tile(each.probabilities, (4, 1))

    before = figures(folder)
    rewrite(folder, fourfold)
    assert list(figures(folder)) == pytest.approx(list(before))


def test_a_users_metric_is_resampled_by_what_the_run_stored(folder):
    built_in = figures(folder)
    amend(folder, config={"metrics": [{"name": "accuracy", "kind": "mine.share_right"}]})
    assert figures(folder).isna().all() and "Run it again" in said(folder)
    store_sums(folder, {"accuracy": make_metric(lambda y, predicted: np.mean(y == predicted))})
    assert list(figures(folder)) == pytest.approx(list(built_in), abs=0.025)


def test_without_predictions_it_says_that_it_has_none(folder):
    (folder / "predictions" / "run1.npz").write_bytes(b"cut short")
    with pytest.warns(UserWarning, match="damaged"):
        assert figures(folder).isna().all()
    shutil.rmtree(folder / "predictions")
    assert figures(folder).isna().all()
    assert "There is no estimate of the score on new rows" in said(folder)


def test_parts_of_a_study_pool_their_predictions(tmp_path, folder):
    parts = [
        write_results(
            tmp_path / str(n), "a", predictions=True, leave_out=lambda *run, n=n: run[1] % 2 == n
        )
        for n in range(2)
    ]
    pooled = find_answer(*load_experiments(parts)).by_dataset[FIGURES].iloc[0]
    assert list(pooled) == pytest.approx(list(figures(folder)))


def test_leaks_labels_only_and_an_unbeaten_baseline_are_said(folder):
    def spoil(record):
        record.labels[:] = 0
        record.outcomes["m0"].probabilities = np.eye(3)[record.outcomes["m0"].predicted]

    assert "beats the baseline" not in said(folder)
    rewrite(folder, spoil)
    amend(folder, datasets=[{"name": "a", "train": 2, "test": 1, "leaks": ["Add `group: id`."]}])
    answer, _, by_log_loss = said(folder).partition("Mean log_loss")
    assert "No method beats the baseline" in answer and "leak. Add `group: id`." in answer
    assert "*" not in answer and "vpc* ht ppc" in by_log_loss and "labels only" in by_log_loss


def test_a_family_counts_once(tmp_path):
    experiment = read_results(write_results(tmp_path))
    assert find_answer(experiment).overall["better_than"]
    facts = [each | {"family": "kin" if each["name"] > "b" else None} for each in experiment.facts]
    comparison = find_answer(replace(experiment, manifest={"datasets": facts})).comparison
    assert [pair.wins + pair.ties + pair.losses for pair in comparison.pairs] == [3] * 3
    old = [{"name": name, "source": source} for name, source in zip("abc", "xyx", strict=True)]
    assert families_of(old) == {"a": "a", "b": "b", "c": "a"}


def test_on_noise_the_bias_goes_and_the_interval_holds():
    mean = trials(World("noise", 90, methods=12, folds=3), 20, seed=0).mean()
    assert abs(mean.bias) < mean.plain_bias / 3
    assert mean.coverage >= 0.9 and mean.false_win <= 0.1 and mean.false_lead <= 0.1


def test_the_test_against_the_best_corrects_for_all_pairs():
    comparison = answer_on_equal_methods(20, 1, 5, np.random.default_rng(0)).comparison
    pairs = pd.DataFrame(comparison.pairs)
    assert pairs["p_adjusted"].min() == pytest.approx(min(1, 45 * pairs["p"].min()))
    assert pairs["p_adjusted"].min() > 10 * pairs["p"].min()
