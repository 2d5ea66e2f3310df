"""The tables of docs/beyond.md, from the results of `make beyond`.

    python benchmarks/findings.py results

Each table is one family of planned comparisons: Wilcoxon tests across data sets, with Holm's
correction over the table's rows.
"""

import itertools
import sys
from pathlib import Path

import pandas as pd
from measure import print_header, print_row

from mcc.common.metrics import METRICS
from mcc.results.folder import stored_runs
from mcc.stacking.combiners.lars import FRACTIONS
from mcc.stats.compare import compare
from mcc.stats.corrections import holm
from mcc.stats.panels import Panel
from mcc.thesis import published

SHOWN = ("accuracy", "rectified_brier")


def measured(labels, predicted, probabilities, seconds):
    scores = {name: 100 * METRICS[name](labels, predicted, probabilities) for name in SHOWN}
    return scores | {"seconds": seconds}


def outcomes(folder):
    """Yield each run's data set, repeat and labels with its outcomes, named by their parts."""
    for run in stored_runs(folder):
        for method, outcome in run.methods.items():
            parts = [run.learner, *method, *run.sweep.values()]
            yield run, "/".join(part for part in parts if part != "none"), outcome


def as_means(rows):
    """Return a table of data sets by (measure, method)."""
    return pd.DataFrame(rows).groupby(["dataset", "method"]).mean().unstack()


def means_of(folder):
    return as_means(
        {"dataset": run.dataset, "method": name}
        | measured(run.record.labels, each.predicted, each.probabilities, each.info["seconds"])
        for run, name, each in outcomes(folder)
    )


def print_table(header, rows):
    print_header(*header)
    for row in rows:
        print_row(*row)


def print_contrasts(means, contrasts, timed=True):
    rows = [[f"{a} − {b}"] for a, b in contrasts]  # noqa: RUF001
    for metric in SHOWN:
        pairs = [compare(Panel.from_means(means[metric][[*each]])).pairs[0] for each in contrasts]
        adjusted = holm([pair.p for pair in pairs])
        for row, (a, b), pair, p in zip(rows, contrasts, pairs, adjusted, strict=True):
            wins, losses = (pair.wins, pair.losses) if pair.a == a else (pair.losses, pair.wins)
            gap = (means[metric][a] - means[metric][b]).mean()
            row += [f"{gap:+.2f} ({wins}/{losses})", f"{p:.2g}"]
    header = [f"{len(means)} sets", "Accuracy (wins/losses)", "p", "Brier (wins/losses)", "p"]
    if timed:
        header.append("Time ratio")
        for row, (a, b) in zip(rows, contrasts, strict=True):
            row.append(f"{means['seconds'][a].sum() / means['seconds'][b].sum():.2f}")
    print_table(header, rows)


def print_ranking(means):
    ranks = {metric: Panel.from_means(means[metric]).mean_ranks for metric in SHOWN}
    rows = [
        [method]
        + [f"{means[m][method].mean():.2f} ({ranks[m][method]:.2f})" for m in SHOWN]
        + [f"{means['seconds'][method].mean():.2f}"]
        for method in sorted(ranks[SHOWN[0]], key=lambda each: sum(r[each] for r in ranks.values()))
    ]
    print_table([f"{len(means)} sets", "Accuracy (rank)", "Brier (rank)", "Seconds"], rows)


def shared_against_independent(folder):
    means = means_of(folder)
    shared = sorted(name for name in means["accuracy"] if "/shared/" in name)
    print_contrasts(means, [(name, name.replace("shared", "independent")) for name in shared])


def bagging(folder):
    pairs = [("j48/ppc", "j48/multi"), ("bagging/multi", "j48/multi"), ("j48/ppc", "bagging/multi")]
    means = means_of(folder)
    print_contrasts(means, pairs)
    print_contrasts(means, [("ten-bags/ppc", rival) for rival in ("j48/ppc", "ten-bags/multi")])
    print_contrasts(means, [("j48/nested-dichotomies", f"j48/{it}") for it in ("multi", "ppc")])


def joint_selection(folder):
    means, ways = means_of(folder), ("shared", "independent")
    joint = "svm-joint/all-pairs/full-joint"
    print_contrasts(means, [(joint, f"svm/all-pairs/{way}") for way in ways])
    print_contrasts(means, [(f"svm-brier/wlw/{way}", f"svm/wlw/{way}") for way in ways])


def standardising(folder):
    """Untimed, since the two sides have different solvers."""
    pair = "each/all-pairs/shared", "once/all-pairs/shared"
    print_contrasts(means_of(folder), [pair], timed=False)


def lars_choices(folder):
    """Return a row for each regression of sg-lars: one class of one split."""
    return pd.concat(
        pd.DataFrame(
            {key: each.info[key] for key in ("fractions", "saturated_norms", "capped")}
        ).assign(dataset=run.dataset)
        for run, name, each in outcomes(folder)
        if name == "library/sg-lars"
    )


def print_lars(accuracies, choices):
    """Set sg-lars beside Table 3.2's lasso. The last row has the same sets in every column."""
    table = accuracies[["library/sg-lasso", "library/sg-lars"]]
    table = table.assign(thesis=published.grid("3.2")["sg-lasso"])
    printed = table.dropna()
    groups = [(name, [name]) for name in table.index]
    groups.append(("All", (printed if len(printed) else table).index))
    rows = []
    for name, datasets in groups:
        own = choices[choices["dataset"].isin(datasets)]
        shares = own["fractions"] == 0, own["fractions"] == FRACTIONS[1], own["capped"]
        rows.append(
            [name]
            + ["" if pd.isna(mean) else f"{mean:.2f}" for mean in table.loc[datasets].mean()]
            + [f"{own['fractions'].median():.2f}", f"{own['saturated_norms'].median():.3g}"]
            + [f"{share.mean():.0%}" for share in shares]
        )
    header = ["Set", "sg-lasso", "sg-lars", "Thesis's lasso", "Median fraction", "Median norm"]
    print_table([*header, "Fraction 0", f"Fraction {FRACTIONS[1]}", "Capped"], rows)


def combiners(folder):
    means = means_of(folder)
    print_lars(means["accuracy"], lars_choices(folder))
    for pairs in (
        [("sg-lars", "sg-lasso"), ("sg-lars", "sg-ridge"), ("sg-lars", "select-best")],
        [("sg-shared", "sg-ridge"), ("sg-nonnegative", "sg-ridge")],
    ):
        print_contrasts(means, [(f"library/{a}", f"library/{b}") for a, b in pairs])


def kde_choice(folder):
    """Rank the reductions by their means over the learners."""
    means = means_of(folder).stack().reset_index()
    print_ranking(as_means(means.assign(method=means["method"].str.split("/").str[1])))


def rest_learner(folder):
    rivals = ("ppc-tree-rest", "ppc-small-forest-rest", "wlw")
    names = itertools.product(("svm/{}/shared", "rf/{}"), rivals)
    print_contrasts(means_of(folder), [(form.format(it), form.format("ppc")) for form, it in names])


def stacked_reductions(folder):
    names = itertools.product(("j48", "rf"), ("multi", "ova", "wlw", "ppc"))
    print_contrasts(means_of(folder), [(f"{it}-stack/multi", f"{it}/{way}") for it, way in names])


STUDIES = {
    "selection": shared_against_independent,
    "more-rows": shared_against_independent,
    "bagging": bagging,
    "joint-selection": joint_selection,
    "standardising": standardising,
    "combiners": combiners,
    "kde-choice": kde_choice,
    "rest-learner": rest_learner,
    "stacked-reductions": stacked_reductions,
}

if __name__ == "__main__":
    for study, describe in STUDIES.items():
        folders = [Path(sys.argv[1], f"beyond-{study}{end}") for end in ("", "-builtin")]
        for found in [each for each in folders if each.is_dir()][:1]:
            print(f"\n## {found.name}")
            describe(found)
