"""The rules for the claims on chapter 5's further studies (Section 5.5)."""

from functools import partial
from itertools import combinations

import pandas as pd

from mcc.thesis.chapter5.measures import (
    ABLATIONS,
    METHODS,
    ablations,
    forest_gains,
    gain_by_classes,
)
from mcc.thesis.checks import Check, Rule, gap, lead, no_difference, not_behind, positive, weakest
from mcc.thesis.effects import along, over_draws, over_sets
from mcc.thesis.evidence import Evidence, MissingError
from mcc.thesis.significance import line_through


def _at_each_value(evidence: Evidence, study: str, needed: list[int]) -> dict[int, pd.DataFrame]:
    """Return the methods' means on each data set, by swept value."""
    means = evidence.means(study, "rf", METHODS)
    found = {value: its.droplevel(1) for value, its in means.groupby(level=1)}
    if lacking := [value for value in needed if value not in found]:
        raise MissingError(f"The sweep of {study} lacks the value {lacking[0]}.")
    return found


def _data_matters_more(evidence: Evidence) -> list[Check]:
    means = _at_each_value(evidence, "chapter5-learning-curves", [450, 570, 900])
    gains, pairs = means[900] - means[450], combinations(METHODS, 2)
    order = weakest(no_difference(*gap(gains, a, b, "gain up to 900 rows")) for a, b in pairs)
    worst, best = means[570].mean().idxmin(), means[450].mean().idxmax()
    effect = over_sets(means[570][worst] - means[450][best])
    return [order, lead(f"{worst} at 570 rows less {best} at 450", effect)]


def _forest_sizes(evidence: Evidence) -> list[Check]:
    means = _at_each_value(evidence, "chapter5-forest-size", [10, 1000])
    leads = [
        weakest(lead(*gap(its, "ppc", rival, f"{size} trees")) for rival in METHODS[:-1])
        for size, its in means.items()
    ]
    few, many = (means[size].max(axis=1) - means[size].min(axis=1) for size in (10, 1000))
    return [*leads, lead("the methods' range at 10 trees less at 1000", over_sets(few - many))]


def _synthetic(dataset: str, a: str, b: str, evidence: Evidence) -> list[Check]:
    runs = evidence.runs("chapter5-synthetic", "j48", [a, b]).loc[dataset]
    return [lead(f"{a} less {b}", over_draws(runs[a] - runs[b]))]


def _trends_with_classes(evidence: Evidence) -> list[Check]:
    classes, gained = forest_gains(evidence, "classes")
    span = "from the fewest classes to the most"
    losses = [lead(f"{m}'s loss {span}", along(classes, -gained[m])) for m in METHODS[1:-1]]
    return [*losses, not_behind(f"ppc's gain {span}", along(classes, gained["ppc"]))]


def _lead_grows(evidence: Evidence) -> list[Check]:
    curves = [curve.dropna() for _, curve in gain_by_classes(evidence).items()]
    slopes = pd.Series([line_through(curve.index, curve).slope for curve in curves])
    return [positive("ppc's gain for each further class", over_sets(slopes))]


def _no_trend_with_entropy(evidence: Evidence) -> list[Check]:
    entropy, gained = forest_gains(evidence, "entropy")
    span = "from the least entropy to the most"
    return [no_difference(f"{m}'s gain {span}", along(entropy, gained[m])) for m in gained]


def _both_terms_matter(evidence: Evidence) -> list[Check]:
    means, (whole, no_weight, no_pair, neither) = ablations(evidence), ABLATIONS
    ordered = [(whole, no_weight), (whole, no_pair), (no_weight, neither), (no_pair, neither)]
    leads = [lead(*gap(means, a, b)) for a, b in ordered]
    return [*leads, no_difference(*gap(means, no_pair, no_weight))]


RULES = {
    "c5-08": Rule(
        "What any two methods gain from 450 to 900 rows is no different. The worst method at 570 "
        "rows leads the best at 450.",
        _data_matters_more,
    ),
    "c5-09": Rule(
        "PPC leads its closest rival at every size. A set's best and worst method are further "
        "apart at 10 trees than at 1000.",
        _forest_sizes,
    ),
    "c5-10": Rule(
        "The single tree leads PPC, over the draws.",
        partial(_synthetic, "synthetic-noiseless", "multi", "ppc"),
    ),
    "c5-11": Rule(
        "PPC leads the single tree, over the draws.",
        partial(_synthetic, "synthetic-noisy", "ppc", "multi"),
    ),
    "c5-12": Rule(
        "Against one forest, the loss of VPC, HT and WLW grows with the classes, and PPC's does "
        "not by more than the margin.",
        _trends_with_classes,
    ),
    "c5-13": Rule(
        "The slope of PPC's gain on the number of classes is above 0, over the data sets.",
        _lead_grows,
    ),
    "c5-14": Rule(
        "Each reduction's gain over one forest is no different at the two ends of the entropies.",
        _no_trend_with_entropy,
    ),
    "c5-15": Rule(
        "PPC leads each single omission, they lead the double one, and they are no different from "
        "each other.",
        _both_terms_matter,
    ),
}
