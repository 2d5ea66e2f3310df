"""The kinds of check that claims are made of. Each kind has one rule, whatever the claim."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import pandas as pd

from mcc.stats.effect import Effect
from mcc.thesis.effects import over_sets
from mcc.thesis.evidence import Evidence
from mcc.thesis.significance import shown

MARGINS = {"accuracy": 1.0, "rectified_brier": 0.3}
"""The points that count as no difference: how far Weka's own means move on other splits."""
MANY_SETS = 0.25
"""A bound that is claimed for every data set is contradicted if a larger share of them break it."""


class Verdict(Enum):
    """How well our results support a claim, from best to worst."""

    CONFIRMED = "confirmed"
    NEGLIGIBLE = "no difference that matters"
    INCONCLUSIVE = "inconclusive"
    CONTRADICTED = "contradicted"
    NOT_TESTABLE = "not testable"


@dataclass(frozen=True)
class Check:
    """An effect that we measured, and the range in which a claim puts it."""

    subject: str
    effect: Effect
    least: float = -math.inf
    most: float = math.inf
    slack: float = 0
    """How far a figure with no interval may miss the range before it contradicts the claim."""
    margin: float = 0
    """For a claimed lead: the points, to either side of 0, that count as no difference."""
    share_broken: float = 0
    """For a bound on every data set: the share of the sets that break it."""

    @property
    def clearance(self) -> float:
        """How far inside the range the interval lies."""
        return min(self.effect.low - self.least, self.most - self.effect.high)

    @property
    def verdict(self) -> Verdict:
        # An interval that touches the end of the range does not rule that end out.
        if self.clearance > 0 or (self.slack and self.clearance == 0):
            return Verdict.CONFIRMED
        miss = max(self.least - self.effect.high, self.effect.low - self.most)
        if miss > self.slack or self.share_broken > MANY_SETS:
            return Verdict.CONTRADICTED
        is_negligible = -self.margin < self.effect.low and self.effect.high < self.margin
        return Verdict.NEGLIGIBLE if is_negligible else Verdict.INCONCLUSIVE

    @property
    def measured(self) -> str:
        effect = self.effect
        if self.slack:
            return f"{effect.estimate:z.2f}"
        return f"{effect.estimate:+z.2f} ({effect.low:+z.2f} to {effect.high:+z.2f})"

    @property
    def claimed(self) -> str:
        if self.most == math.inf:
            return f"{'at least' if self.slack else 'above'} {self.least:g}"
        return f"at most {self.most:g}" if self.slack else f"within ±{self.most:g}"

    @property
    def figures(self) -> str:
        return f"{self.subject}: {self.measured}, claimed {self.claimed}"


@dataclass(frozen=True)
class Rule:
    """How a claim is read: in words, and as the function that makes its checks."""

    text: str
    checks: Callable[[Evidence], Sequence[Check]]


def lead(subject: str, effect: Effect, metric: str = "accuracy") -> Check:
    """For every claim that a score is higher, whether or not it is called significant."""
    return Check(subject, effect, least=0, margin=MARGINS[metric])


def positive(subject: str, effect: Effect) -> Check:
    """As `lead`, for an effect such as a slope, which is not in points and so has no margin."""
    return Check(subject, effect, least=0)


def no_difference(subject: str, effect: Effect, metric: str = "accuracy") -> Check:
    return Check(subject, effect, -MARGINS[metric], MARGINS[metric])


def not_behind(subject: str, effect: Effect, metric: str = "accuracy") -> Check:
    return Check(subject, effect, least=-MARGINS[metric])


def at_least(subject: str, figure: float, bound: float, slack: float) -> Check:
    return Check(subject, Effect(figure, figure, figure, 0), least=bound, slack=slack)


def at_most(subject: str, figure: float, bound: float, slack: float) -> Check:
    return Check(subject, Effect(figure, figure, figure, 0), most=bound, slack=slack)


def on_every_set(subject: str, differences: pd.Series, metric: str = "accuracy") -> Check:
    """For a claim that the difference is at least 0 on each data set."""
    holds, worst = differences.round(9) >= 0, differences.idxmin()
    subject += f" on {worst}, the worst set ({holds.sum()} of {len(holds)} hold)"
    check = at_least(subject, round(differences[worst], 9), 0, MARGINS[metric])
    return replace(check, share_broken=1 - holds.mean())


def gap(means: pd.DataFrame, a: str, b: str, where: str = "") -> tuple[str, Effect]:
    """Return the subject and the effect of a check of one method against another."""
    return f"{where and where + ', '}{shown(a)} less {shown(b)}", over_sets(means[a] - means[b])


def weakest(checks: Iterable[Check]) -> Check:
    return max(checks, key=weakness)


def weakness(check: Check) -> tuple[int, float]:
    return list(Verdict).index(check.verdict), -check.clearance
