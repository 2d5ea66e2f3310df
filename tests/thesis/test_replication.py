"""The replication's rules and exhibits, given the chapters' own scores in place of fresh ones."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import yaml

from mcc.data.sources.catalogue import catalogue
from mcc.thesis import published
from mcc.thesis.chapter5.tuning import SVM_RULES
from mcc.thesis.evidence import Evidence, MissingError
from mcc.thesis.replication.claims import ORIGINAL_RULES, RULES, STAND_INS, on_fresh_sets
from mcc.thesis.replication.comparison import effects_figure
from mcc.thesis.setups import SETUPS, studies_of
from mcc.thesis.sources import read_chapter

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "results" / "reference"


def test_the_fresh_sets_are_39_that_the_thesis_never_used():
    assert len(set(SETUPS["replication"].datasets)) == 39
    used = {name for study in studies_of("replication") for name in SETUPS[study].datasets}
    assert not any(catalogue()[name].chapters for name in used)


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_claim_has_its_chapters_rule_and_the_svm_of_the_tuning_asked_for(seeds):
    chapter = read_chapter(REFERENCE / "chapter5", "chapter5", n_seeds=1)
    main = chapter.study("chapter5")
    is_svm = main.scores["learner"] == "svm"
    named = main.scores["method"] + is_svm.map({True: "/independent", False: "/none"})
    own = main.scores.assign(method=named)
    shared = own[is_svm].assign(method=named.str.replace("independent", "shared"))
    shared.loc[shared["method"] == "ppc/shared", "accuracy"] -= 50
    studies = {"replication": replace(main, scores=pd.concat([own, shared], ignore_index=True))}
    fresh = Evidence(studies, chapter.folder)
    fresh = fresh if seeds == 1 else Evidence.pooled([fresh, fresh])
    for claim in ("c5-01", "c5-07", "c5-14"):
        found, expected = RULES[claim].checks(fresh), ORIGINAL_RULES[claim].checks(chapter)
        assert [each.figures for each in found] == [each.figures for each in expected]
    checks = on_fresh_sets(SVM_RULES["PPC leads in accuracy"], "shared").checks(fresh)
    assert all(each.effect.high < -40 for each in checks)


@pytest.mark.parametrize(("original", "study"), STAND_INS.items())
def test_a_study_has_the_methods_of_its_original_and_no_leak(original, study):
    old, new = (yaml.safe_load((ROOT / f"configs/{n}.yaml").read_text()) for n in (original, study))
    for key in ("learners", "library", "combiners", "search_ties", "ties", "metrics"):
        assert new.get(key) == old.get(key)
    assert new.get("reductions", []) == [r for r in old.get("reductions", []) if r != "kde"]
    assert new["prepare"]["deduplicate"] and new["prepare"]["impute"] == "after-split"


def test_the_figure_sets_each_effect_beside_the_published_one_and_the_chapters():
    chapter = read_chapter(REFERENCE / "chapter5", "chapter5", n_seeds=1)
    fresh = Evidence({"replication-ablations": chapter.study("chapter5-ablations")})
    with pytest.raises(MissingError):  # Its 19 sets are too few for the replication's 39.
        effects_figure(fresh)
    with patch.dict(SETUPS, {"replication-ablations": SETUPS["chapter5-ablations"]}):
        drawn, effects = effects_figure(fresh)
    assert drawn.draw().axes
    assert list(effects["source"]) == ["as published", "the thesis's sets", "fresh sets"]
    assert effects["figures"].str.startswith("ppc-no-pair less ppc-no-weight").all()
    printed = published.grid("5.6")
    gaps = (printed["ppc-no-pair"] - printed["ppc-no-weight"]).to_numpy()
    walsh_averages = np.add.outer(gaps, gaps)[np.triu_indices(len(gaps))] / 2
    assert effects["effect"][0] == pytest.approx(np.median(walsh_averages))
