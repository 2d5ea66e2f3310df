"""The rules for chapter 4's claims."""

from dataclasses import replace
from functools import partial

from mcc.thesis import published
from mcc.thesis.chapter4.curves import CURVE_REDUCTIONS
from mcc.thesis.chapter4.measures import REDUCTIONS, duel, subproblem_means
from mcc.thesis.checks import (
    MARGINS,
    Check,
    Rule,
    at_least,
    at_most,
    gap,
    lead,
    no_difference,
    positive,
)
from mcc.thesis.effects import along, over_draws, over_sets
from mcc.thesis.evidence import Evidence

_THESIS_MOST_LOSS = 0.8
_GOOD_FIT = 0.7


def _shared_leads(reduction: str) -> Rule:
    return Rule(
        "Shared leads independent.",
        lambda evidence: [lead(*gap(*duel(evidence, reduction, "shared", "independent")))],
    )


def _subproblem_losses(evidence: Evidence) -> list[Check]:
    ova, pairs = (subproblem_means(evidence, each)["loss"] for each in CURVE_REDUCTIONS)
    classes, n_over = evidence.study("chapter4").facts["classes"], (ova > _THESIS_MOST_LOSS).sum()
    subject = f"ova's largest loss (mean {ova.mean():.2f}; {n_over} of {len(ova)} over the bound)"
    bound = at_most(subject, ova.max(), _THESIS_MOST_LOSS, slack=MARGINS["accuracy"])
    return [
        replace(bound, share_broken=n_over / len(ova)),
        lead(f"all-pairs' loss (mean {pairs.mean():.2f}) less ova's", over_sets(pairs - ova)),
        lead("all-pairs' loss, from the fewest classes to the most", along(classes, pairs)),
    ]


def _synthetic(dataset: str, a: str, b: str, evidence: Evidence) -> list[Check]:
    checks = []
    for reduction in ("ova", "ova-hamming", "all-pairs"):
        first, second = f"{reduction}/{a}", f"{reduction}/{b}"
        runs = evidence.runs("chapter4-synthetic", "svm", [first, second]).loc[dataset]
        checks.append(lead(f"{first} less {second}", over_draws(runs[first] - runs[second])))
    return checks


def _binary_predicts_multiclass(evidence: Evidence) -> list[Check]:
    checks = []
    for reduction in CURVE_REDUCTIONS:
        lines = subproblem_means(evidence, reduction)
        checks += [
            positive(f"{reduction}, slope of the line", over_sets(lines["slope"])),
            at_least(f"{reduction}, mean R²", lines["r2"].mean(), _GOOD_FIT, slack=0.1),
        ]
    return checks


def _no_differences(other: str, metric: str, evidence: Evidence) -> list[Check]:
    duels = (duel(evidence, each, "shared", other, metric) for each in REDUCTIONS)
    return [no_difference(*gap(*each), metric) for each in duels]


def _shared_sub_leads(evidence: Evidence) -> list[Check]:
    reductions = ("all-pairs", "all-pairs-squared")
    return [lead(*gap(*duel(evidence, each, "shared-sub", "independent"))) for each in reductions]


def _oracles(evidence: Evidence) -> list[Check]:
    shared, independent = "shared-oracle", "independent-oracle"
    return [
        lead(*gap(*duel(evidence, "ova", shared, independent))),
        lead(*gap(*duel(evidence, "all-pairs", independent, shared))),
        lead(*gap(*duel(evidence, "ova-hamming", independent, shared))),
        no_difference(*gap(*duel(evidence, "all-pairs-squared", shared, independent))),
    ]


def _seven_methods(evidence: Evidence) -> list[Check]:
    means, top = evidence.means("chapter4", "svm", list(published.grid("4.6"))), "all-pairs/shared"
    group = ["all-pairs-squared/shared", "ova/shared", "ova/independent"]
    others = [each for each in means if each not in (top, *group)]
    leads = [lead(*gap(means, top, each)) for each in others]
    return leads + [no_difference(*gap(means, top, each)) for each in group]


RULES = {
    "c4-01": _shared_leads("ova"),
    "c4-02": _shared_leads("all-pairs"),
    "c4-03": _shared_leads("ova-hamming"),
    "c4-04": _shared_leads("all-pairs-squared"),
    "c4-05": Rule(
        "A subproblem's loss is its best validation accuracy less that at the shared gamma. For "
        f"ova its mean is within the thesis's {_THESIS_MOST_LOSS} on every set. All-pairs loses "
        "more, and its loss grows with the classes.",
        _subproblem_losses,
    ),
    "c4-06": Rule(
        "Shared leads in each reduction, over the draws.",
        partial(_synthetic, "synthetic-linear", "shared", "independent"),
    ),
    "c4-07": Rule(
        "Independent leads in each reduction, over the draws.",
        partial(_synthetic, "synthetic-sinusoidal", "independent", "shared"),
    ),
    "c4-08": Rule(
        "Across the 72 gammas, a line from mean binary to multiclass validation accuracy rises, "
        "and fits.",
        _binary_predicts_multiclass,
    ),
    "c4-09": Rule(
        "Shared and shared-sub are no different in each reduction.",
        partial(_no_differences, "shared-sub", "accuracy"),
    ),
    "c4-10": Rule(
        "Shared-sub leads independent for all-pairs and all-pairs-squared, the two reductions that "
        "the claim leaves of those where the thesis's sharing wins.",
        _shared_sub_leads,
    ),
    "c4-11": Rule("Three leads, and no difference.", _oracles),
    "c4-12": Rule(
        "Shared all-pairs is no different from the three that the claim names, and leads the rest.",
        _seven_methods,
    ),
    "c4-13": Rule(
        "Shared and independent are no different in each reduction.",
        partial(_no_differences, "independent", "rectified_brier"),
    ),
}
