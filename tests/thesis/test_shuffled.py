"""No rule of superiority or trend may confirm its claim on the published scores, once shuffled."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mcc.thesis.chapter4.curves import SUBPROBLEMS
from mcc.thesis.checks import Verdict, weakest
from mcc.thesis.evidence import Evidence
from mcc.thesis.replication.claims import ORIGINALS
from mcc.thesis.report import load_chapter
from mcc.thesis.sources import read_chapter

REFERENCE = Path(__file__).resolve().parents[2] / "results" / "reference"
N_SHUFFLES = 100
RULES = {
    name: (each, rule) for each in ORIGINALS for name, rule in load_chapter(each).rules.items()
}
WITHOUT_A_LEAD = {"c3-08", "c4-09", "c4-13", "c5-06", "c5-14"}
NOT_ON_METHODS = {
    "c3-05": ("chapter3-ridge", "penalty"),
    "c3-06": ("chapter3-ridge", "penalty"),
    "c3-07": ("chapter3-elastic-net", "penalty"),
    "c5-07": ("chapter5", "learner"),
    "c5-08": ("chapter5-learning-curves", "max_rows"),
}
"""These compare something else, whose names are shuffled instead."""


@cache
def published(chapter):
    return read_chapter(REFERENCE / chapter, chapter, n_seeds=1)


@cache
def table_of(kind, name, learner, methods, metric):
    return getattr(published(name.partition("-")[0]), kind)(name, learner, methods, metric)


def with_methods_shuffled(evidence, rng):
    """Swap the compared methods at random on each data set, or in each draw of a single problem."""

    def shuffled(kind):
        def table(_, name, learner, methods, metric="accuracy"):
            real = table_of(kind, name, learner, tuple(methods), metric)
            units = real.index.codes[0] if kind == "means" and real.index.nlevels > 1 else ...
            orders = rng.permuted(np.indices(real.shape)[1], axis=1)[units]
            return pd.DataFrame(np.take_along_axis(real.values, orders, 1), real.index, methods)

        return table

    kind = type("Shuffled", (Evidence,), {each: shuffled(each) for each in ("runs", "means")})
    return kind(evidence.studies, evidence.folder, extracts=evidence.extracts)


def permuted_within(table, column, units, rng):
    """Give the values of `column` new names, anew for each of the `units`."""
    codes, names = pd.factorize(table[column])
    unit = pd.factorize(table[units])[0]
    orders = rng.permuted(np.tile(np.arange(len(names)), (unit.max() + 1, 1)), axis=1)
    return table.assign(**{column: names[orders[unit, codes]]})


@cache
def scores_to_shuffle(name, column):
    scores = published(name.partition("-")[0]).study(name).scores
    if column != "learner":
        return scores
    # The SVM has no `multi`, so another method stands in.
    stand_in = scores.query("learner == 'svm' and method == 'wlw'").assign(method="multi")
    return pd.concat([scores, stand_in]).query("repeat == 0")


def shuffled_for(claim, evidence, rng):
    if claim in NOT_ON_METHODS:
        name, column = NOT_ON_METHODS[claim]
        study, unit = evidence.study(name), "repeat" if column == "penalty" else "dataset"
        scores = permuted_within(scores_to_shuffle(name, column), column, unit, rng)
        return replace(evidence, studies={name: replace(study, scores=scores)})
    if claim == "c4-05":
        losses = permuted_within(evidence.extract(SUBPROBLEMS), "reduction", "dataset", rng)
        return replace(evidence, extracts={SUBPROBLEMS.name: losses})
    if claim == "c4-08":  # With the gammas shuffled, a line is as likely to fall as to rise.
        lines = evidence.extract(SUBPROBLEMS)
        slopes = lines["slope"] * rng.choice([-1, 1], len(lines))
        return replace(evidence, extracts={SUBPROBLEMS.name: lines.assign(slope=slopes)})
    return with_methods_shuffled(evidence, rng)


@pytest.mark.parametrize("claim", sorted(set(RULES) - WITHOUT_A_LEAD))
def test_a_rule_confirms_shuffled_scores_at_most_a_tenth_of_the_time(claim):
    (chapter, rule), rng = RULES[claim], np.random.default_rng(0)
    drawn = [rule.checks(shuffled_for(claim, published(chapter), rng)) for _ in range(N_SHUFFLES)]
    assert len({sum(check.effect.estimate for check in checks) for checks in drawn}) > 1
    assert sum(weakest(each).verdict is Verdict.CONFIRMED for each in drawn) <= N_SHUFFLES / 10


@pytest.mark.parametrize("claim", sorted(WITHOUT_A_LEAD))
def test_the_other_rules_claim_no_lead(claim):
    chapter, rule = RULES[claim]
    assert all(check.least < 0 for check in rule.checks(published(chapter)))
