"""The chapters' own rules, pointed at the replication's studies."""

from dataclasses import replace

from mcc.thesis.chapter3.contents import CHAPTER as CHAPTER3
from mcc.thesis.chapter4.contents import CHAPTER as CHAPTER4
from mcc.thesis.chapter5.contents import CHAPTER as CHAPTER5
from mcc.thesis.checks import Rule
from mcc.thesis.evidence import Evidence
from mcc.thesis.kde.contents import CHAPTER as KDE

MAIN = "replication"
ORIGINALS = {"chapter3": CHAPTER3, "chapter4": CHAPTER4, "chapter5": CHAPTER5, "kde": KDE}
STAND_INS = {
    "chapter3": "replication-chapter3",
    "chapter4": "replication-chapter4",
    "chapter5": MAIN,
    "chapter5-ablations": "replication-ablations",
    "chapter5-forest-size": "replication-forest-size",
    "chapter5-learning-curves": "replication-learning-curves",
    "kde-images": "replication-kde-images",
    "kde-tables": "replication-kde-tables",
}
_ON_PARTICULAR_DATA = {
    *("c3-05", "c3-06", "c3-07", "c3-08"),  # sat-image
    *("c4-06", "c4-07", "c5-10", "c5-11"),  # synthetic problems
    "c5-13",  # regression targets, cut into classes
}


def _as_chapters(evidence: Evidence, tuning: str) -> Evidence:
    """The main study has the SVM under both tunings. Keep one, with chapter 5's method names."""
    studies = dict(evidence.studies)
    if main := studies.get(MAIN):
        method = main.scores["method"].str.extract(f"(.*)/(?:none|{tuning})$", expand=False)
        scores = main.scores.assign(method=method).dropna(subset="method")
        studies[MAIN] = replace(main, scores=scores)
    return replace(evidence, studies=studies, stand_ins=STAND_INS)


def on_fresh_sets(rule: Rule, tuning: str = "independent") -> Rule:
    return Rule(rule.text, lambda evidence: rule.checks(_as_chapters(evidence, tuning)))


ORIGINAL_RULES = {
    name: rule
    for chapter in ORIGINALS.values()
    for name, rule in chapter.rules.items()
    if name not in _ON_PARTICULAR_DATA
}
RULES = {name: on_fresh_sets(rule) for name, rule in ORIGINAL_RULES.items()}
