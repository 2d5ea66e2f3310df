"""Tables from papers and from other tools are read rightly, or refused with the option to use."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, hmean
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import mcc
from mcc.common.errors import InputError
from mcc.stats.metric_names import known_direction
from mcc.stats.options import Options
from mcc.stats.panels import panels
from mcc.stats.score_file import read_score_file, read_score_frame

EXPORTS = Path(__file__).parent / "exports"
SETS = pd.Index([f"set {letter}" for letter in "abcdefgh"], name="dataset")
METHODS = pd.Index(["tree", "forest", "svm"], name="method")
WIDE = pd.DataFrame(np.random.default_rng(0).uniform(65, 90, (8, 3)).round(2), SETS, METHODS)
LONG = WIDE.stack().rename("accuracy").reset_index()
FOLDS = pd.concat(
    [LONG.assign(fold=n, accuracy=LONG.accuracy + n - 1, error=30.5 - n) for n in range(3)],
    ignore_index=True,
)


def first_panel(experiment):
    (panel,) = panels(experiment, next(iter(experiment.metrics)))
    return panel


def means(frame, **options):
    return first_panel(read_score_frame(frame, Options(**options))).means


def assert_wide(found):
    assert (sorted(found.index), sorted(found.columns)) == (sorted(SETS), sorted(METHODS))
    assert found.loc[SETS, METHODS].to_numpy() == pytest.approx(WIDE.to_numpy())


def with_rows(rows, table=WIDE):
    added = pd.DataFrame({name: list(row) for name, row in rows.items()}, table.columns).T
    return pd.concat([table, added]).rename_axis("dataset")


FOOTERS = {
    "Average accuracy": WIDE.mean().round(1),
    "Mittelwert": WIDE.mean().round(2),
    "Médiane": WIDE.median().round(3),
    "GM": gmean(WIDE).round(2),
    "Harmonic mean": hmean(WIDE).round(2),
    "Std. dev.": WIDE.std().round(2),
    "Friedman": WIDE.rank(axis=1, ascending=False).mean().round(2),
    "Times best": WIDE.eq(WIDE.max(axis=1), axis=0).sum(),
    "Average_Rank": [1.9, 2.2, 1.9],
    "AvgAcc": [1.5, 2.5, 3.5],
    "**Average**": [1.5, 2.5, 3.5],
    "Wilcoxon p-value": ["<0.001", "", 0.04],
    "W/T/L": ["0/8/0", "-", "8/0/0"],
}


@pytest.mark.parametrize("names", [*([name] for name in FOOTERS), list(FOOTERS)[::3]])
def test_a_summary_row_is_no_data_set(names):
    experiment = read_score_frame(with_rows({name: FOOTERS[name] for name in names}))
    assert_wide(first_panel(experiment).means)
    assert all(name.strip("*") in experiment.notes[0] for name in names)


def test_summaries_of_blocks_of_folds_and_in_long_tables():
    blocks = [with_rows({f"Mean ({n})": WIDE[n:][:4].mean()}, WIDE[n:][:4]) for n in (0, 4)]
    assert_wide(means(pd.concat(blocks)))
    assert_wide(means(with_rows({"All": WIDE.mean()}).stack().rename("accuracy")))
    assert_wide(means(pd.concat([FOLDS, LONG.assign(fold="std", accuracy=1.0)])))


@pytest.mark.parametrize("name", ["mean-shift", "total_sales", "zoo"])
def test_a_data_set_is_not_dropped_for_its_name_or_its_scale(name):
    assert list(means(with_rows({name: [3.1, 1.2, 2.7]})).index) == [*SETS, name]


def test_random_clean_tables_lose_nothing():
    """They hold what looks like a summary or a size: a mean, a maximum, zeros and whole numbers."""
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n, k = rng.integers(3, 25), rng.integers(2, 6)
        scores = rng.uniform(55, 95, (n, 1)) + rng.normal(0, 1, (n, k))
        scores[-rng.integers(1, 3)] = scores.mean(axis=0)
        scores[:, -1] = [scores.max(axis=1), rng.random(n) // 0.8 * 12, scores[:, -1]][seed % 3]
        scores = scores.round(rng.integers(3))
        table = pd.DataFrame(scores).add_prefix("m").add_prefix("d", axis=0)
        assert means(table).to_numpy().tolist() == scores.tolist()


@pytest.mark.parametrize(
    "rows", [{"Overall survival": [70, 71, 72]}, {"Mean": WIDE.mean(), "Gain": [0.5, 2.1, 1.3]}]
)
def test_a_doubtful_row_is_refused_until_an_option_settles_it(rows):
    table, name = with_rows(rows), list(rows)[-1]
    with pytest.raises(InputError, match=f"--keep '{name}' or --ignore '{name}'"):
        means(table)
    assert_wide(means(table, ignore=name))
    assert list(means(table, keep=name).index) == [*SETS, name]


COLUMNS = {
    "Average": WIDE.mean(axis=1).round(2),
    "Bester": WIDE.max(axis=1),
    "svm_standard_deviation": WIDE.svm / 50,
    "stdTree": WIDE.tree / 50,
    "n_rows": range(150, 950, 100),
    "K": range(3, 11),
    "#Features": range(70, 78),
    "fit_time": WIDE.tree / 7,
    "p-value": WIDE.tree / 1000,
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_size_or_summary_column_is_no_method_unless_kept(name):
    table = WIDE.assign(**{name: COLUMNS[name]})
    assert_wide(means(table))
    assert list(means(table, keep=name)) == [*METHODS, name]


def test_sizes_and_summaries_together():
    table = WIDE.assign(N=COLUMNS["n_rows"], Best=COLUMNS["Bester"])
    assert_wide(means(with_rows({"Overall": table.mean().round(2)}, table)))


def test_methods_that_only_resemble_sizes_or_summaries_stay():
    table = WIDE.assign(
        mean=WIDE.tree[::-1].to_numpy(), whole=WIDE.svm.round(), up=WIDE.tree + 2, mid=WIDE.tree + 1
    )
    table["TimeSeriesForest"] = WIDE.forest[::-1].to_numpy()
    assert list(means(table)) == list(table)
    assert list(means(table[["tree", "up", "mid"]])) == ["tree", "up", "mid"]


FRAMES = {
    "wide": WIDE,
    "wide, unindexed": WIDE.reset_index(),
    "long": LONG,
    "folds": FOLDS,
    "grouped": FOLDS.groupby(["dataset", "method"])[["accuracy"]].mean(),
    "aggregated": FOLDS.groupby(["dataset", "method"])[["accuracy"]].agg(["mean", "std", "max"]),
    "unstacked": FOLDS.groupby(["dataset", "method"]).accuracy.agg(["mean", "std"]).unstack(),
    "pivoted": FOLDS.pivot_table(["accuracy", "error"], "dataset", "method"),
    "pivoted, swapped": FOLDS.pivot_table(["accuracy"], "dataset", "method").swaplevel(axis=1),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_frame_and_the_files_that_pandas_makes_of_it(tmp_path, form):
    assert_wide(means(FRAMES[form]))
    FRAMES[form].to_csv(tmp_path / "t.csv")
    FRAMES[form].to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert_wide(first_panel(read_score_file(tmp_path / "t.csv")).means)
    if form in ("unstacked", "pivoted"):
        with pytest.raises(InputError, match="merged cells above this header"):
            read_score_file(tmp_path / "t.xlsx")
    else:
        assert_wide(first_panel(read_score_file(tmp_path / "t.xlsx")).means)


def test_markdown(tmp_path):
    (tmp_path / "t.md").write_text(WIDE.to_markdown())
    assert_wide(first_panel(read_score_file(tmp_path / "t.md")).means)


def test_marks_after_scores_are_read_or_refused():
    text = WIDE.astype(str)
    assert_wide(means(text.assign(tree=text.tree + "(1.20) v", svm=text.svm + " •")))
    with pytest.raises(InputError, match=r"\d ab' under 'svm'"):
        means(text.assign(svm=text.svm + " ab"))


def test_options_name_each_column():
    table = FOLDS.set_axis(["A", "B", "accuracy", "C", "error"], axis=1)[
        ["B", "C", "A", "accuracy"]
    ]
    assert_wide(means(table, dataset_column="A", method_column="B", repeat_column="C"))
    with pytest.raises(InputError, match="--transpose"):
        means(WIDE.T)
    assert_wide(means(WIDE.T, transpose=True))
    for option in ("dataset_column", "ignore", "keep"):
        with pytest.raises(InputError, match="Did you mean 'accuracy'"):
            means(table, **{option: "acuracy"})


def test_a_grid_search_is_one_data_set_with_a_method_for_each_candidate():
    search = GridSearchCV(
        KNeighborsClassifier(),
        {"n_neighbors": [1, 40, 1], "n_jobs": [None]},
        cv=4,
        return_train_score=True,
    )
    results = pd.DataFrame(search.fit(*load_iris(return_X_y=True)).cv_results_)
    found = means(results)
    assert list(found) == ["n_jobs=None n_neighbors=1", "n_jobs=None n_neighbors=40"]
    assert found.to_numpy().tolist() == [pytest.approx(list(results.mean_test_score[:2]))]
    assert read_score_frame(results).test_fractions == {"scores": 1 / 4}
    repeated = results.assign(**{f"split{n}_test_score": 0.9 for n in range(4, 15)})
    with pytest.raises(InputError, match=r"15 splits tested\. Add --test-fraction"):
        means(repeated)
    assert means(repeated, test_fraction=0.2).shape == (1, 2)


def test_bookkeeping_is_never_the_first_metric():
    extras = {"nr": range(24), "iters": 3, "fit_time": 0.1 * LONG.index, "train_score": 99.5}
    table = pd.DataFrame(extras).join(LONG).rename(columns={"accuracy": "test_score"})
    assert_wide(means(table))


def test_mlr3_errors_rank_the_lowest_first():
    table = LONG.set_axis(["task_id", "learner_id", "classif.ce"], axis=1).assign(
        resampling_id="cv"
    )
    assert first_panel(read_score_frame(table)).ranks.equals(WIDE.rank(axis=1))


def test_the_automl_benchmark_pairs_its_folds_despite_their_seeds():
    table = FOLDS.rename(columns={"dataset": "task", "method": "framework", "accuracy": "result"})
    table = table.assign(metric="acc", acc=table.result, seed=table.index, params="", duration=1.5)
    experiment = read_score_frame(table.drop(columns="error"))
    assert next(iter(experiment.metrics)) == "acc"
    assert first_panel(experiment).scores.shape == (24, 3)
    assert_wide(first_panel(experiment).means)


def benchmark_results():
    """As the AutoML Benchmark writes them: `result` is an AUC for half the tasks, else a loss."""
    table = FOLDS.drop(columns="error").set_axis(["task", "framework", "acc", "fold"], axis=1)
    is_binary, table["acc"] = table.task < "set e", table.acc / 100
    auc, loss = (table.acc + 0.05).where(is_binary), 3 - 3 * table.acc
    table.insert(3, "result", auc.fillna(loss))
    table = table[["task", "framework", "fold", "result", "acc"]].assign(auc=auc, logloss=loss)
    table.insert(0, "id", "t/" + table.task)
    table.insert(5, "version", table.framework.str.len() / 10)
    return table.assign(utc=[f"2019-02-01T10:{n}" for n in table.index], seed=table.index)


def test_a_result_that_mixes_gains_and_losses_is_not_ranked():
    experiment = read_score_frame(benchmark_results())
    assert experiment.metrics == {"acc": True, "logloss": False, "auc": True}
    assert_wide(100 * first_panel(experiment).means)


@pytest.mark.parametrize("budgets", [("1h", "4h"), (1, 4)])
@pytest.mark.parametrize("own_seeds", [True, False])
def test_runs_under_different_budgets_are_compared_apart(budgets, own_seeds):
    short = benchmark_results().assign(constraint=budgets[0])
    long = short.assign(constraint=budgets[1], acc=short.acc / 2, utc=short.utc + ":30")
    table = pd.concat([short, long.assign(seed=long.seed + 1000 * own_seeds)], ignore_index=True)
    experiment = read_score_frame(table.assign(metric=np.where(table.auc > 0, "auc", "logloss")))
    assert (experiment.sweep, next(iter(experiment.metrics))) == (["constraint"], "acc")
    for panel, factor in zip(panels(experiment, "acc"), (100, 200), strict=True):
        assert_wide(factor * panel.means)
        assert panel.scores.shape == (24, 3)


def test_scores_of_unknown_direction_are_refused_unless_plainly_accuracies():
    for table in (100 - WIDE, 1 - WIDE / 100, 20 * WIDE):
        with pytest.raises(InputError, match="`higher_is_better` or `lower_is_better`"):
            mcc.compare(table)
    ranks = mcc.compare(100 - WIDE, lower_is_better=True).ranks
    assert ranks["mean_rank"].equals(mcc.compare(WIDE).ranks["mean_rank"])


@pytest.mark.parametrize("table", [WIDE.assign(svm=WIDE.svm / 100), WIDE / [100, 100, 1]])
def test_one_method_in_another_unit_is_refused(table):
    with pytest.raises(InputError, match=r"in percent.*--keep 'svm'"):
        means(table)
    assert list(means(table, keep="svm")) == list(METHODS)


def test_directions():
    for measure in [
        "ce",
        "fnr",
        "fpr",
        "fdr",
        "fomr",
        "fn",
        "costs",
        "mbrier",
        "rmsle",
        "smape",
        "medae",
        "maxae",
        "sse",
        "rae",
    ]:
        assert known_direction(f"classif.{measure}") is False
    losses = ["test error", "ErrorRate", "classif.ce", "logloss", "RMSE", "Percent_incorrect"]
    gains = ["test_neg_log_loss", "rectified_brier", "Percent_correct", "roc_auc"]
    assert [known_direction(name) for name in losses + gains] == [False] * 6 + [True] * 4
    assert known_direction("terrain") is known_direction("rank_correlation") is None
    assert read_score_frame(WIDE.add_suffix(" error")).metrics == {"score": False}
    negated = LONG.assign(log_loss=-LONG.accuracy).drop(columns="accuracy")
    assert read_score_frame(negated).metrics == {"log_loss": True}


def test_the_text_begins_with_the_reading_and_an_option_overrides_it(tmp_path, cli, comparisons):
    FOLDS.to_csv(tmp_path / "t.csv", index=False)
    opening = " ".join(cli("stats", tmp_path / "t.csv").stdout.split()[2:])
    assert opening.startswith(
        "Read as 8 data sets from 'dataset'; 3 methods (tree, forest and svm) from 'method'; "
        "up to 3 repeats from 'fold'; accuracy, where higher is better."
    )
    for flags, is_higher in (([], False), (["--higher-is-better"], True)):
        (found,) = comparisons(tmp_path / "t.csv", "--metric", "error", *flags)
        assert found["higher_is_better"] is is_higher


def test_what_wekas_experimenter_wrote(tmp_path):
    """Weka ran four schemes on two made-up sets. The means are those that its own tester prints."""
    experiment = read_score_file(EXPORTS / "weka.arff")
    panel = first_panel(experiment)
    assert (panel.metric, list(panel.repeats)) == ("Percent_correct", [6, 6])
    assert experiment.test_fractions == {"apples": 1 / 3, "two birds": 1 / 3}
    assert [name.removeprefix("weka.classifiers.") for name in panel.methods] == [
        "trees.J48 -C 0.25 -M 2",
        "trees.J48 -C 0.25 -M 10",
        "bayes.NaiveBayes",
        "functions.SMO",
    ]
    assert panel.means.round(2).to_numpy().tolist() == [
        [59.17, 63.33, 69.17, 71.67],
        [73.33, 78.33, 78.33, 79.17],
    ]
    assert first_panel(read_score_file(EXPORTS / "weka.csv")).means.equals(panel.means)
    (tmp_path / "t.csv").write_text((EXPORTS / "weka.csv").read_text().replace("-M 10", "-R 1,2"))
    assert first_panel(read_score_file(tmp_path / "t.csv")).methods[1].endswith("-C 0.25 -R 1,2")
