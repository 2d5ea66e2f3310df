"""The rules for the claims on chapter 5's main experiment (Sections 5.4 and 5.6)."""

from itertools import product

from mcc.stats.experiment import listed
from mcc.thesis.chapter5.measures import LEARNERS, METHODS, METRICS, panel
from mcc.thesis.checks import (
    Check,
    Rule,
    against_the_top,
    firsts,
    graded,
    inseparable,
    outranks,
    rank_tests,
    ranks_first,
)
from mcc.thesis.evidence import Evidence

_STRONG_LEARNERS = ["j48", "rf", "svm"]
_Z_TEST = "by the z test on mean ranks with Holm's correction"


def _best_means(evidence: Evidence) -> list[Check]:
    checks = []
    for metric, learner in product(METRICS, _STRONG_LEARNERS):
        means = panel(evidence, learner, metric).mean()
        rival = means.drop("ppc").idxmax()
        figures = f"{learner}, {metric}: ppc {means['ppc']:.2f}, {rival} {means[rival]:.2f}"
        checks.append(graded(figures, means["ppc"] >= means[rival]))
    return checks


def _never_behind(evidence: Evidence) -> list[Check]:
    checks = []
    for metric, learner in product(METRICS, LEARNERS):
        comparison = against_the_top(panel(evidence, learner, metric))
        top, rank = next(iter(comparison.panel.mean_ranks.items()))
        check = graded(f"ppc is first, at mean rank {rank:.2f}", True)
        if top != "ppc":
            check = inseparable(comparison, top, "ppc")
        checks.append(check._replace(figures=f"{learner}, {metric}: {check.figures}"))
    return checks


def _wins_widely(evidence: Evidence) -> list[Check]:
    won, n_first = [], 0
    for metric, learner in product(METRICS, LEARNERS):
        comparison = against_the_top(panel(evidence, learner, metric))
        n_first += comparison.options.control == "ppc"
        if all(pair.winner == "ppc" for pair in comparison.pairs):
            won.append((learner, metric))
    is_range = all(len({each[part] for each in won}) > 1 for part in (0, 1))
    where = f" ({listed([' '.join(each) for each in won])})" if won else ""
    figures = f"ppc is first in {n_first} of 8 panels, and beats every rival in {len(won)}{where}"
    return [graded(figures, is_range, n_first > 4)]


def _best_with_trees(evidence: Evidence) -> list[Check]:
    comparison = rank_tests(panel(evidence, "j48"), "ppc")
    return [outranks(comparison, "ppc", rival) for rival in METHODS[:-1]]


def _best_brier_everywhere(evidence: Evidence) -> list[Check]:
    panels = {learner: panel(evidence, learner, "rectified_brier") for learner in LEARNERS}
    counts = {learner: firsts(means)["ppc"] for learner, means in panels.items()}
    figures = listed([f"{counts[name]} of {len(panels[name])} with {name}" for name in LEARNERS])
    share = counts["j48"] / len(panels["j48"])
    return [graded(f"ppc is first on {figures}", share == 1, share > 0.5)]


def _voting_with_neighbours(evidence: Evidence) -> list[Check]:
    means = panel(evidence, "knn")
    comparison = rank_tests(means, "vpc")
    others = [inseparable(comparison, "vpc", method) for method in METHODS if method != "vpc"]
    return [ranks_first(means, "vpc"), *others]


def _neighbours_are_weaker(evidence: Evidence) -> list[Check]:
    checks = []
    for metric, learner in product(METRICS, _STRONG_LEARNERS):
        gaps = panel(evidence, learner, metric)["ppc"] - panel(evidence, "knn", metric)["ppc"]
        checks.append(graded(f"{metric}: {learner} less knn {gaps.mean():+.2f}", gaps.mean() > 0))
    return checks


RULES = {
    "c5-01": Rule("No method's mean is above PPC's, in each of the six panels.", _best_means),
    "c5-02": Rule(
        f"In each panel PPC has the best mean rank, or is not separated from it {_Z_TEST}.",
        _never_behind,
    ),
    "c5-03": Rule(
        f"The panels in which PPC beats every rival {_Z_TEST} span at least two learners and both "
        "metrics. The direction is right if it ranks first in most panels.",
        _wins_widely,
    ),
    "c5-04": Rule(f"With j48, PPC beats each rival in accuracy {_Z_TEST}.", _best_with_trees),
    "c5-05": Rule(
        "With j48, PPC is first or tied for first on every data set. The direction is right if it "
        "is on most.",
        _best_brier_everywhere,
    ),
    "c5-06": Rule(
        f"With knn, VPC has the best mean rank, and is separated from no method {_Z_TEST}.",
        _voting_with_neighbours,
    ),
    "c5-07": Rule(
        "Under PPC, knn has a lower mean than each other learner, in both metrics.",
        _neighbours_are_weaker,
    ),
}
