"""The rules for chapter 3's claims."""

from itertools import combinations

import numpy as np
import pandas as pd

from mcc.stats.effect import Effect
from mcc.stats.panels import Panel
from mcc.thesis.chapter3 import measures
from mcc.thesis.chapter3.measures import (
    ELASTIC_NET,
    ERRORS,
    LARGEST_PICTURED_PENALTY,
    NEARLY_LASSO,
    RIDGE,
    accuracies,
)
from mcc.thesis.checks import (
    MARGINS,
    Check,
    Rule,
    at_least,
    at_most,
    gap,
    lead,
    on_every_set,
    positive,
)
from mcc.thesis.effects import over_draws
from mcc.thesis.evidence import Evidence, MissingError, subset
from mcc.thesis.significance import line_through

_LINEAR_FIT = 0.8
_AROUND = 10
"""The thesis places a collapse on a logarithmic axis, so we look up to this factor further."""


def _beats(evidence: Evidence, a: str, b: str) -> Check:
    return lead(*gap(accuracies(evidence, a, b), a, b))


def _ridge_leads(evidence: Evidence) -> list[Check]:
    ranks = Panel.from_means(accuracies(evidence)).ranks
    firsts = ranks.eq(ranks.min(axis=1), axis=0).sum()
    rival = firsts.drop("sg-ridge").idxmax()
    subject = f"sets on which sg-ridge is best ({firsts['sg-ridge']}) less {rival}'s"
    return [
        _beats(evidence, "sg-ridge", "select-best"),
        at_least(subject, firsts["sg-ridge"] - firsts[rival], 1, slack=1),
    ]


def _ridge_always_beats_lasso(evidence: Evidence) -> list[Check]:
    means = accuracies(evidence, "sg-ridge", "sg-lasso")
    everywhere = on_every_set("sg-ridge less sg-lasso", means["sg-ridge"] - means["sg-lasso"])
    return [_beats(evidence, "sg-ridge", "sg-lasso"), everywhere]


def _over_splits(differences: pd.Series) -> Effect:
    """The splits of 5x2 cross-validation test on as many rows as they train on."""
    return over_draws(differences, test_fraction=0.5)


def _by_penalty(evidence: Evidence, study: str, combiner: str, **where: float) -> pd.DataFrame:
    """Accuracy, with a row for each split and a column for each penalty."""
    runs = subset(evidence.runs(study, "library", [combiner]).reset_index(), **where)
    return runs.pivot(index="repeat", columns="penalty", values=combiner)


def _ridge_runs(evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Accuracy, and the first class's RMSE in points, as `_by_penalty` lays them out."""
    errors = evidence.extract(ERRORS).pivot(index="repeat", columns="penalty", values="rmse")
    return _by_penalty(evidence, RIDGE, "sg-ridge"), 100 * errors


def _collapses(evidence: Evidence, study: str, accuracy: pd.DataFrame, penalty: float) -> Check:
    near = accuracy.mean().loc[penalty : _AROUND * penalty]
    if near.empty:
        raise MissingError(f"The sweep of {study} has no penalty around {penalty:g}.")
    majority, margin = measures.majority_share(evidence, study), MARGINS["accuracy"]
    subject = f"accuracy at {near.index[-1]:g} less the largest class's {majority:.2f}%"
    return at_most(subject, near.iloc[-1] - majority, margin, slack=margin)


def _ridge_penalty_helps(evidence: Evidence) -> list[Check]:
    accuracy, errors = _ridge_runs(evidence)
    least, peak = accuracy.columns[0], LARGEST_PICTURED_PENALTY
    if peak not in accuracy:
        raise MissingError(f"The sweep of {RIDGE} has no penalty of {peak}.")
    return [
        positive(f"RMSE at {least:g} less at {peak}", _over_splits(errors[least] - errors[peak])),
        lead(
            f"accuracy at {peak} less at {least:g}", _over_splits(accuracy[peak] - accuracy[least])
        ),
        _collapses(evidence, RIDGE, accuracy, 1e8),
    ]


def _accuracy_follows_error(evidence: Evidence) -> list[Check]:
    accuracy, errors = (each.loc[:, :LARGEST_PICTURED_PENALTY] for each in _ridge_runs(evidence))
    falls = [-line_through(errors.loc[at], accuracy.loc[at]).slope for at in accuracy.index]
    fit = line_through(errors.mean(), accuracy.mean())
    return [
        positive("accuracy lost to a point of RMSE", _over_splits(pd.Series(falls))),
        at_least("R² of the line", fit.r_squared, _LINEAR_FIT, slack=0.1),
    ]


def _elastic_net_penalty_helps(evidence: Evidence) -> list[Check]:
    net, lasso = (
        _by_penalty(evidence, ELASTIC_NET, "sg-elastic-net", alpha=a) for a in (NEARLY_LASSO, 1)
    )
    # The best of many penalties would always gain, so each split's is chosen on the others.
    tuned = pd.Series({at: net.loc[at, (net.sum() - net.loc[at]).idxmax()] for at in net.index})
    subject = f"accuracy at the tuned penalty less at {net.columns[0]:g}"
    return [
        lead(subject, _over_splits(tuned - net.iloc[:, 0])),
        _collapses(evidence, ELASTIC_NET, lasso, 0.5),
    ]


def _weights_are_sparse(evidence: Evidence) -> list[Check]:
    penalty, weights = measures.best_weights(evidence)
    used = weights != 0
    if len(used.columns) < 2:
        raise MissingError("Fewer than two classes have any weight.")
    overlap = np.mean(
        [(used[a] & used[b]).sum() / (used[a] | used[b]).sum() for a, b in combinations(used, 2)]
    )
    subject = f"share of the {len(used)} members with weight at {penalty:g}"
    return [
        at_most(subject, used.any(axis=1).mean(), 0.5, slack=0.1),
        at_most("share of their members that two classes have in common", overlap, 0.5, slack=0.1),
    ]


RULES = {
    "c3-01": Rule(
        "sg-ridge leads sg-linear.", lambda evidence: [_beats(evidence, "sg-ridge", "sg-linear")]
    ),
    "c3-02": Rule(
        "select-best leads sg-linear and sg-lasso.",
        lambda evidence: [_beats(evidence, "select-best", b) for b in ("sg-linear", "sg-lasso")],
    ),
    "c3-03": Rule(
        "sg-ridge leads select-best, and is best or tied for best on more sets than any other.",
        _ridge_leads,
    ),
    "c3-04": Rule("sg-ridge leads sg-lasso, and trails it on no set.", _ridge_always_beats_lasso),
    "c3-05": Rule(
        "The thesis's best penalty leads the smallest, in the first class's RMSE and in accuracy. "
        f"Within {_AROUND} times its 1e8, accuracy is no different from the largest class's share.",
        _ridge_penalty_helps,
    ),
    "c3-06": Rule(
        f"Over the penalties up to {LARGEST_PICTURED_PENALTY}, which the thesis plots, accuracy "
        "falls as the RMSE rises, and a line fits their means.",
        _accuracy_follows_error,
    ),
    "c3-07": Rule(
        f"At alpha {NEARLY_LASSO}, the penalty that the other splits choose leads the smallest. "
        f"Within {_AROUND} times the thesis's 0.5, the lasso is no different from the largest "
        "class's share.",
        _elastic_net_penalty_helps,
    ),
    "c3-08": Rule(
        "At the most accurate penalty, on the first split, a minority of the members have weight, "
        "and on average two classes share a minority of the members that either uses.",
        _weights_are_sparse,
    ),
}
