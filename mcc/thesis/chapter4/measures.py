"""The numbers that chapter 4's claims and exhibits share."""

import pandas as pd

from mcc.thesis.chapter4.curves import SUBPROBLEMS
from mcc.thesis.evidence import Evidence, subset

REDUCTIONS = ["ova", "all-pairs", "ova-hamming", "all-pairs-squared"]


def duel(
    evidence: Evidence, reduction: str, a: str, b: str, metric: str = "accuracy"
) -> tuple[pd.DataFrame, str, str]:
    """Return the means of one reduction under two selections, and their two names."""
    names = f"{reduction}/{a}", f"{reduction}/{b}"
    return evidence.means("chapter4", "svm", names, metric), *names


def subproblem_means(evidence: Evidence, reduction: str) -> pd.DataFrame:
    """By data set: the loss at the shared gamma, and the slope and R² of multiclass on binary."""
    sets = evidence.means("chapter4", "svm", [f"{reduction}/shared"]).index
    rows = subset(evidence.extract(SUBPROBLEMS), reduction=reduction)
    return rows.groupby("dataset")[["loss", "slope", "r2"]].mean().reindex(sets)
