"""Each claim, judged by its rule on the pooled seeds. Each seed alone shows how stable that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mcc.thesis.checks import Check, Rule, Verdict, weakest
from mcc.thesis.effects import EffectOverSets
from mcc.thesis.evidence import Evidence, MissingError

MOST_SETS = 2000
"""How far to look for the number of data sets that would settle a claim."""


@dataclass(frozen=True)
class Finding:
    """What our results say of one claim. The weakest of its checks decides."""

    rule: Rule
    by_seed: Sequence[Verdict]
    """Of the seeds on which it can be tested."""
    pooled: Sequence[Check]
    lacking: str = ""
    """Why it cannot be tested."""

    @property
    def n_confirmed(self) -> int:
        return self.by_seed.count(Verdict.CONFIRMED)

    @property
    def verdict(self) -> Verdict:
        return weakest(self.pooled).verdict if self.pooled else Verdict.NOT_TESTABLE

    @cached_property
    def sets_needed(self) -> int | None:
        """About how many data sets would settle an inconclusive claim, if any number would."""
        effects = [each.effect for each in self.pooled if isinstance(each.effect, EffectOverSets)]
        if self.verdict is not Verdict.INCONCLUSIVE or not effects:
            return None
        for n_sets in range(max(each.n_sets for each in effects), MOST_SETS + 1):
            checks = (_projected(each, n_sets) for each in self.pooled)
            if weakest(checks).verdict is not Verdict.INCONCLUSIVE:
                return n_sets
        return None


def _projected(check: Check, n_sets: int) -> Check:
    if isinstance(check.effect, EffectOverSets):
        return replace(check, effect=check.effect.projected(n_sets))
    return check


def finding(rule: Rule, evidence: Evidence) -> Finding:
    tested, by_seed, checks, reasons = [], [], [], []
    for seed in evidence.seeds:
        try:
            checks = list(rule.checks(replace(seed, strict=True)))
        except MissingError as error:
            reasons.append(str(error))
            continue
        tested.append(seed)
        by_seed.append(weakest(checks).verdict)
    if len(tested) > 1:
        checks = list(rule.checks(Evidence.pooled(tested)))
    return Finding(rule, by_seed, checks, "" if tested else reasons[0])


def judge(rules: Mapping[str, Rule], evidence: Evidence) -> dict[str, Finding]:
    return {name: finding(rule, evidence) for name, rule in rules.items()}
