"""The tables of docs/beyond.md on the replication's families of data, after `make beyond`.

    python benchmarks/families.py results

These comparisons were committed with their configs, before any run. Each table is one family of
them. A cell has the Hodges-Lehmann estimate over data sets with its 95% interval, and the sets won
and lost. Its p is Wilcoxon's, with Holm's correction over the table's rows.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
from findings import outcomes, print_table
from scipy.stats import theilslopes

from mcc.common.metrics import METRICS
from mcc.stats.corrections import holm
from mcc.stats.wilcoxon import hodges_lehmann, wilcoxon_p

SHOWN = "accuracy", "rectified_brier"
SEARCHED = *SHOWN, "balanced_accuracy", "macro_f1"
CHOSE_AUTO = {
    *("abalone", "artificial-characters", "cnae-9", "king-rook-king", "seeds", "soybean"),
    *("volcanoes", "wall-robot"),
}
"""The families that had a part in choosing the recipe of auto or the defaults of boosting."""


def runs_of(folder):
    """Return a table of (dataset, classes, repeat) by (measure, method)."""
    rows = []
    for run, name, each in outcomes(folder):
        predictions = run.record.labels, each.predicted, each.probabilities
        rows.append(
            {"dataset": run.dataset, "classes": each.probabilities.shape[1], "repeat": run.repeat}
            | {"method": name.replace("boosting-pairs", "boosting")}
            | {metric: 100 * METRICS[metric](*predictions) for metric in SEARCHED}
            | {"seconds": each.info["seconds"]}
        )
    return pd.DataFrame(rows).set_index(["dataset", "classes", "repeat", "method"]).unstack()


def paired(runs, measure, a, b):
    """Return each data set's means of the two methods, over the splits that both have."""
    return runs[measure][[a, b]].dropna().groupby(["dataset", "classes"]).mean()


def gaps(runs, measure, a, b):
    means = paired(runs, measure, a, b)
    return (means[a] - means[b]).round(9)


def interval(estimate, low, high):
    return f"{estimate:+z.2f} ({low:+z.2f} to {high:+z.2f})"


def effect_cell(differences):
    effect = hodges_lehmann(differences.to_numpy(), 0.05)
    won, lost = (differences > 0).sum(), (differences < 0).sum()
    return f"{interval(effect.estimate, effect.low, effect.high)}, {won}/{lost}"


def trend_cell(differences):
    """Return Theil and Sen's slope, in points for ten more classes."""
    fit = theilslopes(differences, differences.index.get_level_values("classes"))
    return interval(10 * fit.slope, 10 * fit.low_slope, 10 * fit.high_slope)


def print_effects(runs, contrasts, metrics=SHOWN):
    rows, header = [[f"{a} less {b}"] for a, b in contrasts], []
    for metric in metrics:
        differences = [gaps(runs, metric, *each) for each in contrasts]
        adjusted = holm([wilcoxon_p(each.to_numpy()) for each in differences])
        for row, each, p in zip(rows, differences, adjusted, strict=True):
            row += [effect_cell(each), f"{p:.2g}"]
        header += [metric, "p"]
    for row, (a, b) in zip(rows, contrasts, strict=True):
        seconds = paired(runs, "seconds", a, b).sum()
        row += [trend_cell(gaps(runs, metrics[0], a, b)), f"{seconds[a] / seconds[b]:.2g}"]
    n_sets = len(runs.index.unique("dataset"))
    print_table([f"{n_sets} sets", *header, "For ten more classes", "Time ratio"], rows)


def today(runs):
    methods = list(runs["accuracy"])
    strong = [each for each in methods if each.startswith(("auto", "boosting", "rf", "svm"))]
    unseen = runs.drop(CHOSE_AUTO, level="dataset", errors="ignore")
    for its, control in product((runs, unseen), ("boosting/multi", "auto/multi")):
        print_effects(its, [(each, control) for each in strong if each != control])
    for control in ("boosting/multi", "rf/multi", "j48/multi", "logistic/multi", "svm/wlw/shared"):
        learner = control.partition("/")[0]
        own = [each for each in methods if each.startswith(f"{learner}/") and each != control]
        print_effects(runs, [(each, control) for each in own])


def code_losses(runs):
    codes, losses = ("dense", "sparse"), ("hamming", "linear", "exponential", "weighted")
    name = "svm/{}-{}/{}".format
    others = product(codes, losses)
    print_effects(runs, [(name(c, x, "shared"), name(c, "squared", "shared")) for c, x in others])
    every = product(codes, ("squared", *losses))
    print_effects(runs, [(name(*each, "shared"), name(*each, "independent")) for each in every])


def search_metric(runs):
    """For each reported metric: searching by it, less searching by each other one."""
    name = "svm/wlw/{}/{}".format
    for reported in SEARCHED:
        cases = product(("shared", "independent"), [m for m in SEARCHED if m != reported])
        print_effects(runs, [(name(way, reported), name(way, m)) for way, m in cases], [reported])


def orientations(runs):
    print_effects(runs, [(f"{each}/ppc-both", f"{each}/ppc") for each in ("j48", "knn", "rf")])


def bayesian(runs):
    pairs = [("bayes-ridge", "ridge"), ("bayes-lasso", "lasso"), ("bayes-lasso", "ridge")]
    print_effects(runs, [(f"library/sg-{a}", f"library/sg-{b}") for a, b in pairs])


STUDIES = {
    "today": today,
    "today-full-size": today,
    "code-losses": code_losses,
    "search-metric": search_metric,
    "orientations": orientations,
    "bayesian": bayesian,
}

if __name__ == "__main__":
    for study, describe in STUDIES.items():
        folders = [Path(sys.argv[1], f"beyond-{study}{end}") for end in ("", "-builtin")]
        for found in [each for each in folders if each.is_dir()][:1]:
            print(f"\n## {found.name}")
            describe(runs_of(found))
