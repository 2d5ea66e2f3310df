"""AutoClassifier against AutoGluon and CatBoost. `make bench-auto` takes all the steps.

    python benchmarks/auto_peers.py splits FOLDER     # for peers/fit.py
    python benchmarks/auto_peers.py scores FOLDER     # FOLDER/scores.csv, and the table
    python benchmarks/auto_peers.py rescore RESULTS   # new scores of auto, beside the stored peers'
    python benchmarks/auto_peers.py members           # the pool and its members at 100 classes
    python benchmarks/auto_peers.py table results/reference/beyond-auto-peers.csv

`scores` also reads the results of configs/beyond/auto-peers.yaml, from beside FOLDER.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from findings import as_means, print_table

from mcc.common.metrics import METRICS
from mcc.config.file import ConfigFile
from mcc.experiment.plan import make_plan
from mcc.learners.base import Query
from mcc.report.predictions import calibration_sums
from mcc.results.folder import stored_runs
from mcc.results.record import Outcome
from mcc.stacking.auto import AutoTrainer
from mcc.stats.compare import compare
from mcc.stats.corrections import holm
from mcc.stats.panels import Panel

PUBLISHED = Path(__file__).parents[1] / "results/reference/beyond-auto-peers.csv"
PEERS = ("autogluon", "catboost")
SIGNS = {"accuracy": 1, "brier": -1, "log_loss": -1, "calibration_error": -1}


def splits():
    """Yield the runs of `auto`, each with its rows."""
    for entry in make_plan(ConfigFile.read("beyond/auto-peers")).entries:
        if entry.run.learner == "auto":
            yield entry.run, entry.run.task({}, None)


def write_splits(folder):
    """Write each split without its test labels, under a name that sorts the quick ones first."""
    (folder / "splits").mkdir(parents=True, exist_ok=True)
    for run, task in splits():
        size = task.train.values.size * run.n_classes
        np.savez(
            folder / "splits" / f"{run.repeat}.{size:09}.{run.data.dataset.name}.npz",
            train=task.train.values, labels=task.labels, test=task.test.values,
            n_values=task.train.n_values, n_classes=run.n_classes,
        )  # fmt: skip


def measured(labels, outcome):
    """The Brier loss is summed over classes, so that sets with many classes count as much."""
    given = labels, outcome.predicted, outcome.probabilities
    _, confidence, right = calibration_sums(outcome, outcome.predicted == labels).T
    return {
        "accuracy": METRICS["accuracy"](*given),
        "brier": (1 - METRICS["rectified_brier"](*given)) * outcome.probabilities.shape[1],
        "log_loss": METRICS["log_loss"](*given),
        "calibration_error": np.abs(confidence - right).sum() / len(labels),
        "seconds": outcome.info["seconds"],
    }


def write_scores(folder):
    """Score the splits that every method has finished."""
    rows = []
    for run in stored_runs(folder.parent / "beyond-auto-peers"):
        outcomes = {run.learner: run.methods["multi", "none"]}
        for peer in PEERS if run.learner == "auto" else ():
            for path in (folder / peer).glob(f"{run.repeat}.*.{run.dataset}.npz"):
                saved = np.load(path)
                p, seconds = saved["probabilities"], float(saved["seconds"])
                outcomes[peer] = Outcome(p.argmax(axis=1), p, {"seconds": seconds})
        split = {"dataset": run.dataset, "repeat": run.repeat}
        rows += [
            split | {"method": name} | measured(run.record.labels, outcome)
            for name, outcome in outcomes.items()
        ]
    scores = pd.DataFrame(rows).sort_values(["dataset", "repeat", "method"])
    n_methods = scores.groupby(["dataset", "repeat"])["method"].transform("size")
    scores[n_methods == n_methods.max()].round(5).to_csv(folder / "scores.csv", index=False)
    print_comparison(folder / "scores.csv")


def rescore(results):
    """Replace auto's rows of the published scores. The peers need not be fitted again."""
    rows = [
        {"dataset": run.dataset, "repeat": run.repeat, "method": run.learner}
        | measured(run.record.labels, run.methods["multi", "none"])
        for run in stored_runs(results)
    ]
    scores = pd.concat([pd.read_csv(PUBLISHED).query("method != 'auto'"), pd.DataFrame(rows)])
    scores.sort_values(["dataset", "repeat", "method"]).round(5).to_csv(PUBLISHED, index=False)
    print_comparison(PUBLISHED)


def print_comparison(path):
    """Print each mean, with the sets that auto wins and loses against it, and Holm's p."""
    means = as_means(pd.read_csv(path))
    rivals = list(PEERS)
    rows = [[name] for name in ("auto", *rivals)]
    for metric, sign in SIGNS.items():
        table = means[metric]
        pairs = [compare(Panel.from_means(sign * table[["auto", it]])).pairs[0] for it in rivals]
        rows[0].append(f"{table['auto'].mean():.4f}")
        for row, pair, p in zip(rows[1:], pairs, holm([each.p for each in pairs]), strict=True):
            won, lost = (pair.wins, pair.losses) if pair.a == "auto" else (pair.losses, pair.wins)
            row.append(f"{table[row[0]].mean():.4f} ({won}/{lost}, p = {p:.2g})")
    for row in rows:
        row.append(f"{means['seconds'][row[0]].mean():.2f}")
    print_table([f"{len(means)} sets", *SIGNS, "CPU seconds"], rows)


def print_members():
    """Print the Brier loss of the pool and of each member, on the sets with 100 classes."""
    for run, task in splits():
        if run.n_classes >= 100:
            pool = AutoTrainer(task.train).fit(task.labels, run.n_classes, {}, seed=0)
            names, rows = ["pool", *pool.settings], []
            for name, model in zip(names, [pool, *pool.models], strict=True):
                p = model.probabilities(Query(task.test))
                scores = measured(task.record.labels, Outcome(p.argmax(axis=1), p, {"seconds": 0}))
                rows.append([name, f"{scores['brier']:.3f}"])
            print_table([run.data.dataset.name, "brier"], rows)


if __name__ == "__main__":
    steps = {
        "splits": write_splits,
        "scores": write_scores,
        "rescore": rescore,
        "table": print_comparison,
        "members": print_members,
    }
    steps[sys.argv[1]](*map(Path, sys.argv[2:]))
