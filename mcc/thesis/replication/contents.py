"""The replication's tables and its figure."""

from functools import partial
from itertools import product

from mcc.report.document import Table
from mcc.report.labels import key_for
from mcc.thesis.chapter5.tuning import SVM_RULES, claims_by_tuning
from mcc.thesis.evidence import Evidence
from mcc.thesis.exhibits import Chapter, Exhibit, Shown
from mcc.thesis.findings import finding
from mcc.thesis.replication.claims import MAIN, RULES, on_fresh_sets
from mcc.thesis.replication.comparison import effects_figure, verdicts_table
from mcc.thesis.significance import shown

_MEANS = {
    "chapter 3": "replication-chapter3",
    "chapter 4": "replication-chapter4",
    "chapter 5": MAIN,
    "the ablations": "replication-ablations",
    "KDE on tables": "replication-kde-tables",
    "KDE on images": "replication-kde-images",
}


def _tunings(evidence: Evidence) -> Shown:
    cases = product(SVM_RULES.items(), ("independent", "shared"))
    return claims_by_tuning(
        {
            (name, tuning, "first"): finding(on_fresh_sets(rule, tuning), evidence)
            for (name, rule), tuning in cases
        }
    )


def _means(study: str, evidence: Evidence) -> Shown:
    scores = Evidence.pooled(evidence.seeds).study(study).scores
    methods = scores["method"].str.removesuffix("/none").map(shown)
    by_set = scores.groupby([methods, "learner", "dataset"])["accuracy"].mean()
    means = by_set.groupby(["method", "learner"]).mean().unstack()
    cells = means.map("{:.2f}".format, na_action="ignore").fillna("")
    caption = f"Mean accuracy (%) on {scores['dataset'].nunique()} data sets, over all seeds."
    rows = [[method, *row] for method, row in cells.iterrows()]
    table = Table(caption + key_for(list(means.index)), ["Method", *means], rows)
    return Shown(table, means.reset_index())


CHAPTER = Chapter(
    "the claims of Reid (2010) and of Santhanam et al. (2016)",
    RULES,
    {
        "Before and after": [
            Exhibit("Figure of effects", effects_figure),
            Exhibit("Table of verdicts", verdicts_table),
        ],
        "How the SVM is tuned": [Exhibit("Table of claims by tuning", _tunings)],
        "Mean scores": [
            Exhibit(f"Table of {title}", partial(_means, study)) for title, study in _MEANS.items()
        ],
    },
    note=(
        "Each claim about real data in general is judged by its chapter's rule, on data sets that "
        "the thesis never used. The configs and rules were committed before the first full run. "
        "One trial of chapter 5's main comparison, of three repeats, was made before that, to "
        "check that the sets run. The KDE method is our reconstruction, so a verdict on it is not "
        "on the paper's own method."
    ),
)
