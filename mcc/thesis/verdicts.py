"""Findings as text: a report's section, a terminal's lines, and claims.csv."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from mcc.common.prose import listed
from mcc.report.document import Block, Paragraph, Section, Strong, Table
from mcc.report.labels import key_for
from mcc.thesis import published
from mcc.thesis.checks import MANY_SETS, MARGINS, Verdict, weakest
from mcc.thesis.effects import CONFIDENCE, EffectOverSets
from mcc.thesis.findings import MOST_SETS, Finding

Findings = Mapping[str, Finding]

_RULES = (
    f"A check measures an effect in points, with a {CONFIDENCE:.0%} interval. It is confirmed if "
    "the whole interval lies in the range that the claim gives it, and contradicted if none of it "
    "does. Otherwise a claimed lead is no difference that matters if its whole interval lies "
    f"within the margin: {MARGINS['accuracy']:g} point of accuracy, or "
    f"{MARGINS['rectified_brier']:g} of the rectified Brier score. A plain figure is confirmed if "
    "it meets its bound. A near miss is inconclusive, unless the bound is for every data set and "
    f"over {MANY_SETS:.0%} of them break it. These rules were revised after the results on the "
    "thesis's own sets, and fixed before the replication on fresh sets was run."
)
_LEGEND = (
    "A claim takes the verdict and the effect of its weakest check, with the seeds pooled. The "
    "seeds that confirm it on their own show how stable that is. Not testable: the run lacks a "
    "method, a study, some repeats, or over a tenth of the data sets."
)
_COLUMNS = [
    *("id", "where", "claim", "verdict", "seeds", "seeds_confirmed", "by_seed", "published"),
    *("rule", "check", "figures", "effect", "low", "high"),
]


def verdict_cell(verdict: Verdict) -> str:
    return Strong(verdict.value) if verdict is Verdict.CONTRADICTED else verdict.value


def seeds_cell(finding: Finding) -> str:
    return f"{finding.n_confirmed} of {len(finding.by_seed)}" if finding.by_seed else ""


def deciding_figures(finding: Finding) -> str:
    if not finding.pooled:
        return finding.lacking
    check = weakest(finding.pooled)
    if finding.sets_needed:
        return f"{check.figures}; about {finding.sets_needed} data sets would settle it"
    if finding.verdict is Verdict.INCONCLUSIVE and isinstance(check.effect, EffectOverSets):
        return f"{check.figures}; even {MOST_SETS:,} data sets would not settle it"
    return check.figures


def _tally(findings: Findings, chapter: str) -> Paragraph:
    counts = Counter(finding.verdict for finding in findings.values())
    n_seeds = max(len(finding.by_seed) for finding in findings.values())
    text = f"Of {len(findings)} claims: {', '.join(f'{counts[v]} {v.value}' for v in Verdict)}."
    if n_seeds > 1:
        return Paragraph(f"{text} They are judged on {n_seeds} seeds, pooled.")
    return Paragraph(
        f"{text} This is one seed, and a verdict can come and go with the splits: "
        f"mcc reproduce {chapter} --seeds 5 pools five."
    )


def findings_data(findings: Findings) -> pd.DataFrame:
    """A row for each check, with the seeds pooled."""
    rows = []
    for name, finding in findings.items():
        claim, by_seed = published.claim(name), ", ".join(v.value for v in finding.by_seed)
        about = (
            *(name, claim["where"], claim["claim"], finding.verdict.value, len(finding.by_seed)),
            *(finding.n_confirmed, by_seed, claim["published"], finding.rule.text),
        )
        checks: list[tuple[object, ...]] = [
            (each.verdict.value, each.figures, each.effect.estimate, *bounds)
            for each in finding.pooled
            for bounds in [("", "") if each.slack else (each.effect.low, each.effect.high)]
        ]
        lacking = Verdict.NOT_TESTABLE.value, finding.lacking, "", "", ""
        rows += [(*about, *check) for check in checks or [lacking]]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _details(name: str, finding: Finding) -> Section:
    claim, checks = published.claim(name), finding.pooled
    blocks: list[Block] = [
        Paragraph(claim["claim"]),
        Paragraph(f"As published ({claim['where']}): {claim['published']}."),
        Paragraph(f"Read as: {finding.rule.text} {finding.lacking}".strip()),
    ]
    if checks:
        by_seed = f" Seed by seed: {listed([each.value for each in finding.by_seed])}."
        caption = f"Our results.{by_seed if len(finding.by_seed) > 1 else ''}"
        rows = [[c.subject, verdict_cell(c.verdict), c.claimed, c.measured] for c in checks]
        caption += key_for([row[0] for row in rows])
        blocks.append(Table(caption, ["Effect", "Check", "Claimed", "Measured"], rows, 3))
    return Section(f"{name}: {finding.verdict.value}", blocks)


def findings_section(findings: Findings, chapter: str) -> Section:
    remarks = [
        f"{published.claim(name)['claim']} [{deciding_figures(f)}]" for name, f in findings.items()
    ]
    overview = Table(
        _LEGEND + key_for(remarks),
        ["Id", "Verdict", "Seeds that confirm"],
        [[name, verdict_cell(each.verdict), seeds_cell(each)] for name, each in findings.items()],
        label_columns=2,
        remarks=remarks,
        remarks_title="Claim [effect]",
    )
    each = [_details(name, finding) for name, finding in findings.items()]
    details = Section("Each claim's checks", each, folded=True)
    return Section("Claims", [_tally(findings, chapter), Paragraph(_RULES), overview, details])


def brief_findings(findings: Findings, chapter: str) -> Section:
    """For a terminal, where a table of sentences would not wrap."""
    lines = []
    for name, finding in findings.items():
        seeds = f" (confirmed on {seeds_cell(finding)} seeds)" if len(finding.by_seed) > 1 else ""
        figures = f"[{deciding_figures(finding)}]{key_for([deciding_figures(finding)])}"
        claim = published.claim(name)["claim"]
        lines.append(Paragraph(f"{name}, {finding.verdict.value}{seeds}: {claim} {figures}"))
    return Section("Claims", [Paragraph(_RULES), *lines, _tally(findings, chapter)])
