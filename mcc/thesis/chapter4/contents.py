"""Chapter 4's tables and figures."""

from functools import partial

import pandas as pd

from mcc.report.document import Table
from mcc.report.figures.plots import grouped_bars
from mcc.report.labels import ORACLE_KEY
from mcc.stats.panels import ORACLE_MARK
from mcc.thesis.chapter4.claims import RULES
from mcc.thesis.chapter4.curves import CURVE_REDUCTIONS, CURVES, MULTICLASS, ORACLE
from mcc.thesis.chapter4.curves import SYNTHETIC_CURVES as SYNTHETIC
from mcc.thesis.chapter4.measures import REDUCTIONS, duel, subproblem_means
from mcc.thesis.evidence import Evidence, Extract, subset
from mcc.thesis.exhibits import Chapter, Exhibit, Shown, figure
from mcc.thesis.figures import means_figure, ranks_figure, sample_figure
from mcc.thesis.plots import curve_panels
from mcc.thesis.significance import shown, wilcoxon
from mcc.thesis.tables import dataset_exhibit, paired, score_exhibit, wilcoxon_table

_ACCURACY = dict(zip(REDUCTIONS, ["4.7", "4.8", "4.9", "4.10"], strict=True))
_BRIER = dict(zip(REDUCTIONS, ["4.11", "4.12", "4.13", "4.14"], strict=True))
_SELECTIONS = ["shared", "independent", "shared-sub", "shared-oracle", "independent-oracle"]
_AXES = ("log2 of gamma", "Accuracy (%)")
_MEASURES = {
    "loss": (
        "Accuracy lost (points)",
        "What a subproblem of {} loses at the shared gamma against its own best, in validation",
    ),
    "r2": ("R²", "R² of a line from mean binary to multiclass accuracy over the gammas, for {}"),
}


def _curves(evidence: Evidence, extract: Extract, dataset: str, reduction: str) -> pd.DataFrame:
    rows = subset(evidence.extract(extract), dataset=dataset, reduction=reduction)
    wide = rows.pivot_table(index="log2_gamma", columns="curve", values="accuracy", sort=False)
    return wide.sort_index()


def _curve_exhibit(
    number: int, datasets: list[str], *reductions: str, extract: Extract = CURVES
) -> Exhibit:
    def build(evidence: Evidence) -> Shown:
        panels = {
            f"{dataset}, {reduction}": _curves(evidence, extract, dataset, reduction)
            for reduction in reductions
            for dataset in datasets
        }
        subject = f" for {next(iter(panels))}" if len(panels) == 1 else ""
        return figure(
            f"Each subproblem's validation accuracy{subject}, on the first split and at the shared "
            f"C. The numbers are in data/{extract.name}.csv.",
            partial(curve_panels, panels, *_AXES, bold=MULTICLASS),
        )

    return Exhibit(f"Figure 4.{number}", build)


def _per_set(measure: str, reduction: str, in_thesis: str, evidence: Evidence) -> Shown:
    label, subject = _MEASURES[measure]
    values = subproblem_means(evidence, reduction)[[measure]].sort_values(measure, kind="stable")
    mean = values[measure].mean()
    return figure(
        f"{subject.format(reduction)}. Our mean is {mean:.3g}; the thesis's is {in_thesis}.",
        partial(grouped_bars, values, label),
        values.reset_index(),
    )


def _anneal(evidence: Evidence) -> Shown:
    panels = {}
    for reduction in CURVE_REDUCTIONS:
        curves = _curves(evidence, CURVES, "anneal", reduction)
        whole = curves.filter([MULTICLASS, ORACLE])
        binary = curves.drop(columns=list(whole)).mean(axis=1).rename("mean of the subproblems")
        marked = whole.rename(columns={ORACLE: ORACLE + ORACLE_MARK})
        panels[f"anneal, {reduction}"] = marked.join(binary)
    return figure(
        "Multiclass and mean binary validation accuracy on anneal's first split, and the curve "
        f"that the shared oracle sees at its own C. {ORACLE_KEY}",
        partial(curve_panels, panels, *_AXES, bold=MULTICLASS),
        pd.concat(panels, names=["panel"]).reset_index(),
    )


def _shared_sub(evidence: Evidence) -> Shown:
    rows = []
    for reduction, their_p in zip(REDUCTIONS, [0.6507, 0.1042, 0.5678, 0.1231], strict=True):
        ours = [
            wilcoxon(*duel(evidence, reduction, "shared-sub", other)).p
            for other in ("shared", "independent")
        ]
        rows.append((reduction, ours[0], their_p, ours[1]))
    table = Table(
        "Two-sided Wilcoxon p-values of shared-sub's accuracy against the other selections.",
        ["Reduction", "Against shared", "In the thesis", "Against independent"],
        [[name, *(f"{p:.3g}" for p in values)] for name, *values in rows],
    )
    columns = ["reduction", "p_shared", "thesis_p_shared", "p_independent"]
    return Shown(table, pd.DataFrame(rows, columns=columns))


def _every_selection(evidence: Evidence) -> Shown:
    names = [f"{reduction}/{selection}" for reduction in REDUCTIONS for selection in _SELECTIONS]
    overall = evidence.means("chapter4", "svm", names).mean().to_numpy()
    means = pd.DataFrame(overall.reshape(len(REDUCTIONS), -1), REDUCTIONS, _SELECTIONS)
    table = Table(
        f"Our mean accuracy (%) under every selection. {ORACLE_KEY}",
        ["Reduction", *map(shown, _SELECTIONS)],
        [[name, *(f"{mean:.2f}" for mean in row)] for name, row in means.iterrows()],
    )
    return Shown(table, means.reset_index(names="reduction"))


CHAPTER = Chapter(
    "chapter 4 of Reid (2010)",
    RULES,
    {
        "Main results (4.2)": [
            dataset_exhibit("4.1", "chapter4"),
            Exhibit("Figure 4.3", partial(means_figure, _ACCURACY)),
            Exhibit("Table 4.2", partial(wilcoxon_table, "4.2", "chapter4", "svm")),
        ],
        "Similar subproblems (4.3.1)": [
            _curve_exhibit(4, ["vehicle"], "ova"),
            _curve_exhibit(5, ["vehicle"], "all-pairs"),
            _curve_exhibit(6, ["cars", "page-blocks", "letter"], *CURVE_REDUCTIONS),
            Exhibit("Figure 4.7", partial(_per_set, "loss", "ova", "0.30, with all under 0.80")),
            Exhibit("Figure 4.8", partial(_per_set, "loss", "all-pairs", "4.24 (letter 36.4)")),
        ],
        "Synthetic problems (4.3.2)": [
            Exhibit("Figure 4.9", partial(sample_figure, "synthetic-linear")),
            score_exhibit("4.3"),
            _curve_exhibit(10, ["synthetic-linear"], "ova", extract=SYNTHETIC),
            _curve_exhibit(11, ["synthetic-linear"], "all-pairs", extract=SYNTHETIC),
            Exhibit("Figure 4.12", partial(sample_figure, "synthetic-sinusoidal")),
            score_exhibit("4.4"),
            _curve_exhibit(13, ["synthetic-sinusoidal"], "ova", extract=SYNTHETIC),
            _curve_exhibit(14, ["synthetic-sinusoidal"], "all-pairs", extract=SYNTHETIC),
        ],
        "Binary and multiclass accuracy (4.3.3)": [
            Exhibit("Figure 4.15", _anneal),
            Exhibit("Figure 4.16", partial(_per_set, "r2", "ova", "0.791")),
            Exhibit("Figure 4.17", partial(_per_set, "r2", "all-pairs", "0.910 without letter")),
        ],
        "Other selections (4.3.4, 4.3.5)": [
            Exhibit("Section 4.3.4", _shared_sub),
            Exhibit("Section 4.3.5", _every_selection),
            Exhibit("Table 4.5", partial(wilcoxon_table, "4.5", "chapter4", "svm")),
        ],
        "Ranking and Brier scores (4.4)": [
            Exhibit("Figure 4.18", lambda evidence: ranks_figure(paired(evidence, "4.6"))),
            Exhibit("Figure 4.19", partial(means_figure, _BRIER)),
        ],
        "Each data set (4.6)": [
            score_exhibit("4.6", "seven methods"),
            *(score_exhibit(table, f"accuracy of {name}") for name, table in _ACCURACY.items()),
            *(score_exhibit(table, f"Brier score of {name}") for name, table in _BRIER.items()),
        ],
    },
)
