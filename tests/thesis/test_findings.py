"""The rules, on scores whose verdicts are known: the thesis's own, and invented ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, wilcoxon

from mcc.stats.effect import Effect
from mcc.thesis import published
from mcc.thesis.bands import mean_scores, means_section
from mcc.thesis.chapter4.measures import REDUCTIONS
from mcc.thesis.checks import Verdict, lead, on_every_set, positive
from mcc.thesis.effects import over_sets
from mcc.thesis.evidence import Evidence, ExperimentScores
from mcc.thesis.findings import Finding, judge
from mcc.thesis.replication.claims import ORIGINALS
from mcc.thesis.report import load_chapter
from mcc.thesis.setups import SETUPS
from mcc.thesis.significance import rank_tests
from mcc.thesis.sources import thesis_evidence
from mcc.thesis.verdicts import findings_data

DIRECTED = "c3-01 c3-02 c3-04 c4-01 c4-02 c4-03 c4-04 c5-03 c5-04 c5-05".split()  # noqa: SIM905
METHODS = ["multi", "vpc", "ht", "wlw", "ppc"]


def findings(evidence, chapters=ORIGINALS):
    rules = {name: rule for each in chapters for name, rule in load_chapter(each).rules.items()}
    return judge(rules, evidence)


def verdicts(evidence, chapters=ORIGINALS):
    return {name: each.verdict for name, each in findings(evidence, chapters).items()}


def altered(evidence, change):
    studies = {n: replace(s, scores=change(s.scores.copy())) for n, s in evidence.studies.items()}
    return replace(evidence, studies=studies)


def reversed_scores(scores):
    metrics = scores.filter(["accuracy", "rectified_brier"])
    return scores.assign(**(100 - metrics))


def invented(name, learner, methods, accuracy, **sweep):
    """A study of all the thesis's sets, in which `accuracy` scores each row."""
    levels = {"dataset": SETUPS[name].datasets, "repeat": range(12), "learner": [learner]}
    levels |= {"method": methods, **sweep}
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    noise = np.random.default_rng(0).normal(0, 0.01, len(rows))
    return {
        name: ExperimentScores(
            rows.assign(accuracy=accuracy(rows) + noise), published.datasets("5.2")
        )
    }


def shifted(method, points, metric="accuracy"):
    def shift(scores):
        if metric in scores:
            scores.loc[scores["method"] == method, metric] += points
        return scores

    return altered(thesis_evidence(), shift)


def test_the_thesis_own_tables_confirm_its_significant_leads_and_contradict_nothing():
    found = verdicts(thesis_evidence())
    assert len(found) == 36 + 8
    assert {found[name] for name in DIRECTED} == {Verdict.CONFIRMED}
    assert Verdict.CONTRADICTED not in found.values()


def test_a_lead_is_contradicted_by_just_the_evidence_that_would_confirm_its_opposite():
    found = verdicts(altered(thesis_evidence(), reversed_scores))
    assert {found[name] for name in DIRECTED} == {Verdict.CONTRADICTED}
    narrowed = shifted("all-pairs/shared", -1.5)
    for each in (narrowed, altered(narrowed, reversed_scores)):
        assert verdicts(each, ["chapter4"])["c4-02"] is Verdict.INCONCLUSIVE


@pytest.mark.parametrize(
    ("points", "verdict"), [(0, "confirmed"), (0.25, "inconclusive"), (1, "contradicted")]
)
def test_no_difference_means_within_the_margin(points, verdict):
    evidence = shifted("ova/shared", points, "rectified_brier")
    assert findings(evidence, ["chapter4"])["c4-13"].pooled[0].verdict.value == verdict


def test_a_significant_difference_within_the_margin_is_none():
    methods = [f"{each}/{way}" for each in REDUCTIONS for way in ("shared", "shared-sub")]
    study = invented("chapter4", "svm", methods, lambda r: 0.3 * r["method"].str.endswith("sub"))
    (check, *_) = findings(Evidence(study), ["chapter4"])["c4-09"].pooled
    assert check.effect.high < 0
    assert check.verdict is Verdict.CONFIRMED


@pytest.mark.parametrize(
    ("low", "high", "metric", "verdict"),
    [
        (-0.02, 0.07, "rectified_brier", "no difference that matters"),
        (-0.02, 0.5, "rectified_brier", "inconclusive"),
        (-0.9, 0.9, "accuracy", "no difference that matters"),
        (-1.1, 0.9, "accuracy", "inconclusive"),
        (0.1, 0.8, "accuracy", "confirmed"),
        (-0.8, -0.1, "accuracy", "contradicted"),
    ],
)
def test_a_lead_of_either_sign_within_the_margin_is_no_difference(low, high, metric, verdict):
    effect = Effect((low + high) / 2, low, high, 0.9)
    assert lead("", effect, metric).verdict.value == verdict
    assert positive("", effect).verdict is not Verdict.NEGLIGIBLE


@pytest.mark.parametrize(
    ("misses", "verdict"),
    [
        ([], "confirmed"),
        ([-0.1] * 4, "inconclusive"),
        ([-0.1] * 9, "contradicted"),
        ([-1.5], "contradicted"),
    ],
)
def test_a_bound_on_every_set_is_contradicted_by_many_misses_or_a_wide_one(misses, verdict):
    differences = pd.Series(misses + [2.0] * (19 - len(misses)))
    assert on_every_set("", differences).verdict.value == verdict


def test_an_open_claim_is_settled_by_about_the_sets_that_it_is_said_to_need():
    def found(n_sets):
        differences = pd.Series(norm.ppf((np.arange(n_sets) + 0.5) / n_sets, 1, 5))
        return Finding(None, [], [lead("", over_sets(differences))])

    needed = found(20).sets_needed
    assert found(int(0.8 * needed)).verdict is Verdict.INCONCLUSIVE
    assert found(int(1.2 * needed)).verdict is Verdict.CONFIRMED
    assert found(int(1.2 * needed)).sets_needed is None


def test_the_interval_over_sets_is_that_of_a_one_sided_signed_rank_test():
    differences = pd.Series(np.random.default_rng(0).normal(0.3, 1, 19))
    effect = over_sets(differences)
    p = [wilcoxon(differences - effect.low + d, alternative="greater")[1] for d in (1e-6, -1e-6)]
    assert p[0] <= 0.05 < p[1]


@pytest.mark.parametrize(
    ("shifts", "verdict", "n_confirmed"),
    [
        ([0, 0, 0], "confirmed", 3),
        ([0, -9, 0], "inconclusive", 2),
        ([1, -1.5], "confirmed", 1),
        ([-1.5, -1.6], "inconclusive", 0),
        ([-1.5, -19], "contradicted", 0),
    ],
)
def test_seeds_are_counted_and_pooled(shifts, verdict, n_confirmed):
    first, *others = (shifted("all-pairs/shared", each) for each in shifts)
    found = findings(replace(first, other_seeds=others), ["chapter4"])
    assert (found["c4-02"].verdict.value, found["c4-02"].n_confirmed) == (verdict, n_confirmed)
    alone = findings(thesis_evidence(), ["chapter4"])["c4-02"].pooled[0].effect
    row = findings_data(found).set_index("id").loc["c4-02"]
    assert (row["seeds"], row["seeds_confirmed"]) == (len(shifts), n_confirmed)
    assert row["low"] == pytest.approx(alone.low + np.mean(shifts))


@pytest.mark.parametrize(("dropped", "verdict"), [(2, "confirmed"), (3, "not testable")])
def test_a_claim_needs_nine_tenths_of_the_data_sets(dropped, verdict):
    gone = SETUPS["chapter5"].datasets[:dropped]
    evidence = altered(thesis_evidence(), lambda scores: scores[~scores["dataset"].isin(gone)])
    assert verdicts(evidence, ["chapter5"])["c5-04"].value == verdict


def test_a_claim_needs_the_thesis_repeats(tmp_path):
    studies = {n: replace(s, folder=tmp_path) for n, s in thesis_evidence().studies.items()}
    assert set(verdicts(Evidence(studies)).values()) == {Verdict.NOT_TESTABLE}


def test_the_rules_of_chapter_5_studies_follow_their_scores():
    def merit(rows):
        return rows["method"].map(METHODS.index)

    def wins_with_noise(rows):
        return 90.0 + ((rows["method"] == "ppc") == (rows["dataset"] == "synthetic-noisy"))

    evidence = Evidence(
        invented(
            "chapter5-learning-curves",
            "rf",
            METHODS,
            lambda rows: merit(rows) + rows["max_rows"] / 20,
            max_rows=[450, 570, 900],
        )
        | invented(
            "chapter5-forest-size",
            "rf",
            METHODS,
            lambda rows: 70 + merit(rows) / np.log(rows["n_estimators"]),
            n_estimators=[10, 100, 1000],
        )
        | invented(
            "chapter5-classes", "rf", METHODS, lambda rows: merit(rows) * rows["bins"], bins=[2, 5]
        )
        | invented("chapter5-synthetic", "j48", METHODS, wins_with_noise)
    )
    names = ["c5-08", "c5-09", "c5-10", "c5-11", "c5-13"]
    found, opposite = (
        verdicts(each, ["chapter5"]) for each in (evidence, altered(evidence, reversed_scores))
    )
    assert {found[name] for name in names} == {Verdict.CONFIRMED}
    assert {opposite[name] for name in names} == {Verdict.CONTRADICTED}


def test_table_5_7_comes_out_of_table_5_6():
    comparison = rank_tests(published.grid("5.6"))
    for a, b, p in published.tests("5.7").itertuples(index=False):
        assert comparison.pair(a, b).p_adjusted == pytest.approx(p, rel=0.04)


def test_means_are_taken_over_the_same_sets_and_held_to_their_band():
    def lifted(scores):
        scores.loc[(scores["learner"] == "knn") & (scores["method"] == "ht"), "accuracy"] += 2.5
        return scores[scores["dataset"] != "dj30-1985-2003"]

    means = mean_scores("chapter5", altered(thesis_evidence(), lifted))
    assert sorted((means["ours"] - means["thesis"]).round(9)) == [0] * 37 + [2.5]
    summary = means_section("chapter5", means).blocks[-1].text
    assert "37 of 38. Outside: ht in Table 5.9." in summary


@pytest.mark.parametrize("name", ["scores.csv", "claims.csv"])
def test_the_packaged_tables_are_the_transcribed_ones(shared, name):
    packaged = pd.read_csv(f"{published.__path__[0]}/{name}")
    assert packaged.equals(pd.read_csv(shared / "published" / name))
