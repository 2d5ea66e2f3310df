"""Chapter 5's SVM under each reading of how the thesis tuned it.

Section 6.2 says that PPC's hyperparameters were shared, and nothing says how its rivals' were.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd

from mcc.report.document import Table
from mcc.thesis import published
from mcc.thesis.chapter5.claims import RULES, ppc_leads
from mcc.thesis.chapter5.measures import METHODS, METRICS
from mcc.thesis.checks import Rule
from mcc.thesis.evidence import Evidence
from mcc.thesis.exhibits import Exhibit, Shown
from mcc.thesis.findings import Finding, finding
from mcc.thesis.verdicts import deciding_figures, seeds_cell

_STUDY = "chapter5-selection"
_COUPLINGS = METHODS[1:]
_TUNINGS = {
    "independent": ("independent", "independent"),
    "shared": ("shared", "shared"),
    "PPC alone shared": ("shared", "independent"),
}
"""The selection of PPC, and that of its rivals."""
_READINGS = list(product(_TUNINGS, ("first", "brier")))
SVM_RULES = {
    **{
        f"PPC leads in {metric}": Rule("", partial(ppc_leads, learner="svm", metric=metric))
        for metric in METRICS
    },
    **{name: RULES[name] for name in ("c5-01", "c5-02", "c5-03", "c5-07")},
}


def _names(tuning: str, ties: str) -> dict[str, str]:
    """Return which coupling each of the study's methods stands for."""
    return {f"{m}/{_TUNINGS[tuning][m != 'ppc']}/{ties}": m for m in _COUPLINGS}


def _summary(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[float]:
    # Our splits make a set easier or harder for all methods alike, so compare PPC's leads.
    our_leads, their_leads = (its.rsub(its["ppc"], axis=0).round(9) for its in (ours, theirs))
    distance = (our_leads - their_leads).drop(columns="ppc").abs().mean(axis=None)
    won, lost = int((our_leads["vpc"] > 0).sum()), int((our_leads["vpc"] < 0).sum())
    return [*ours.mean(), won, lost, distance]


def _fit(evidence: Evidence) -> Shown:
    pooled, rows = Evidence.pooled(evidence.seeds), []
    for tuning, ties in _READINGS:
        names = _names(tuning, ties)
        ours = pooled.means(_STUDY, "svm", list(names)).rename(columns=names)
        theirs = published.grid("5.11").loc[ours.index, _COUPLINGS]
        rows.append([tuning, ties, *_summary(ours, theirs)])
    rows.append(["the thesis", "", *_summary(theirs, theirs)])
    header = ["Tuning", "Tied candidates", *_COUPLINGS, "Won", "Lost", "Distance"]
    caption = (
        f"Mean accuracy (%) with the SVM on {len(theirs)} data sets, over all seeds. Won and lost "
        "count PPC's sets against VPC. The distance is between our lead of PPC over a rival on a "
        "set and Table 5.11's, on average."
    )
    cells = [[f"{x:.2f}" if isinstance(x, float) else str(x) for x in row] for row in rows]
    return Shown(Table(caption, header, cells, 2), pd.DataFrame(rows, columns=header))


def _under(names: dict[str, str], seed: Evidence) -> Evidence:
    """Put one reading's scores in the place of the main experiment's SVM."""
    main, its = seed.study("chapter5"), seed.study(_STUDY).scores
    svm = its.assign(method=its["method"].map(names)).dropna(subset="method")
    scores = pd.concat([main.scores[main.scores["learner"] != "svm"], svm])
    return Evidence({"chapter5": replace(main, scores=scores)})


def claims_by_tuning(found: Mapping[tuple[str, str, str], Finding]) -> Shown:
    """Tabulate the findings of `SVM_RULES`, given by rule, tuning and rule for tied candidates."""
    rows = [[*key, f.verdict.value, seeds_cell(f), deciding_figures(f)] for key, f in found.items()]
    header = ["Claim", "Tuning", "Tied candidates", "Verdict", "Seeds that confirm", "Effect"]
    table = Table(
        "PPC's lead with the SVM, and the claims that rest on it, under each tuning. The verdicts "
        "above take independent tuning and the first of tied candidates.",
        header[:-1],
        [row[:-1] for row in rows],
        label_columns=4,
        remarks=[row[-1] for row in rows],
        remarks_title="Weakest check",
    )
    return Shown(table, pd.DataFrame(rows, columns=header))


def _claims(evidence: Evidence) -> Shown:
    others = [seed for seed in evidence.other_seeds if {"chapter5", _STUDY} <= set(seed.studies)]
    under = {}
    for reading in _READINGS:
        first, *more = (_under(_names(*reading), seed) for seed in (evidence, *others))
        under[reading] = replace(first, other_seeds=more)
    cases = product(SVM_RULES.items(), _READINGS)
    return claims_by_tuning(
        {(name, *its): finding(rule, under[its]) for (name, rule), its in cases}
    )


EXHIBITS = [Exhibit("Table of tunings", _fit), Exhibit("Table of claims by tuning", _claims)]
