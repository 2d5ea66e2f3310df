"""The rules for the claims on chapter 5's main experiment (Sections 5.4 and 5.6)."""

from itertools import permutations, product

from mcc.thesis.chapter5.measures import LEARNERS, METHODS, METRICS, panel
from mcc.thesis.checks import (
    Check,
    Rule,
    Verdict,
    gap,
    lead,
    no_difference,
    not_behind,
    on_every_set,
    weakest,
)
from mcc.thesis.effects import over_sets
from mcc.thesis.evidence import Evidence

_STRONG_LEARNERS = ["j48", "rf", "svm"]


def ppc_leads(evidence: Evidence, learner: str, metric: str = "accuracy") -> list[Check]:
    means, where = panel(evidence, learner, metric), f"{learner}, {metric}"
    return [lead(*gap(means, "ppc", rival, where), metric) for rival in means.columns.drop("ppc")]


def _best_means(evidence: Evidence) -> list[Check]:
    return [weakest(ppc_leads(evidence, *each)) for each in product(_STRONG_LEARNERS, METRICS)]


def _never_behind(evidence: Evidence) -> list[Check]:
    checks = []
    for learner, metric in product(LEARNERS, METRICS):
        means, where = panel(evidence, learner, metric), f"{learner}, {metric}"
        gaps = (gap(means, "ppc", rival, where) for rival in means.columns.drop("ppc"))
        checks.append(weakest(not_behind(*each, metric) for each in gaps))
    return checks


def _distance_from_a_win(check: Check) -> tuple[int, float]:
    """Any one win would do, so a lead that is still open ranks before one shown to be nil."""
    order = Verdict.CONFIRMED, Verdict.INCONCLUSIVE, Verdict.NEGLIGIBLE, Verdict.CONTRADICTED
    return order.index(check.verdict), -check.clearance


def _wins_widely(evidence: Evidence) -> list[Check]:
    panels = {each: weakest(ppc_leads(evidence, *each)) for each in product(LEARNERS, METRICS)}
    ranges = (
        [panels[each] for each in zip(two, METRICS, strict=True)]
        for two in permutations(LEARNERS, 2)
    )
    return min(ranges, key=lambda checks: _distance_from_a_win(weakest(checks)))


def _best_brier_everywhere(evidence: Evidence) -> list[Check]:
    means = panel(evidence, "j48", metric := "rectified_brier")
    leads = means["ppc"] - means.drop(columns="ppc").max(axis=1)
    everywhere = on_every_set("j48, ppc less its best rival", leads, metric)
    return [weakest(ppc_leads(evidence, "j48", metric)), everywhere]


def _voting_with_neighbours(evidence: Evidence) -> list[Check]:
    means = panel(evidence, "knn")
    return [no_difference(*gap(means, "vpc", each)) for each in METHODS if each != "vpc"]


def _neighbours_are_weaker(evidence: Evidence) -> list[Check]:
    checks = []
    for learner, metric in product(_STRONG_LEARNERS, METRICS):
        gaps = panel(evidence, learner, metric) - panel(evidence, "knn", metric)
        checks.append(lead(f"{metric}, {learner} less knn", over_sets(gaps.mean(axis=1)), metric))
    return checks


RULES = {
    "c5-01": Rule("PPC leads its closest rival in each of the six panels.", _best_means),
    "c5-02": Rule("In no panel is PPC behind any rival by more than the margin.", _never_behind),
    "c5-03": Rule(
        "PPC leads every rival in accuracy with one learner, and in Brier score with another. The "
        "best such two are shown.",
        _wins_widely,
    ),
    "c5-04": Rule("With j48, PPC leads each rival.", lambda evidence: ppc_leads(evidence, "j48")),
    "c5-05": Rule("With j48, PPC leads, and trails no rival on any set.", _best_brier_everywhere),
    "c5-06": Rule("With knn, no method is different from VPC.", _voting_with_neighbours),
    "c5-07": Rule(
        "Each other learner leads knn in both metrics, on the mean of all the methods that the two "
        "have.",
        _neighbours_are_weaker,
    ),
}
