"""Each claim three times: as published, on the thesis's data sets, and on the fresh ones."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from mcc.common.folders import shipped
from mcc.report.document import Table
from mcc.report.figures.canvas import COLOURS, GUIDE, MARKERS, plot_area
from mcc.thesis.checks import Verdict, weakest, weakness
from mcc.thesis.evidence import Evidence, MissingError
from mcc.thesis.exhibits import Shown, figure
from mcc.thesis.findings import MOST_SETS, Finding, judge
from mcc.thesis.replication.claims import ORIGINAL_RULES, ORIGINALS, RULES
from mcc.thesis.sources import thesis_evidence
from mcc.thesis.verdicts import findings_data, verdict_cell

_SOURCES = "as published", "the thesis's sets", "fresh sets"
_INTERVAL = ["effect", "low", "high"]
_TICKS = [-30, -10, -3, -1, -0.5, 0, 0.5, 1, 3, 10, 30]


def _reference_checks() -> pd.DataFrame:
    """The chapters' published claims.csv, which the package ships."""
    reference = shipped("results") / "reference"
    return pd.concat(pd.read_csv(reference / each / "report/data/claims.csv") for each in ORIGINALS)


def _effects(fresh: Mapping[str, Finding]) -> pd.DataFrame:
    """For each claim, its weakest check with an interval on the fresh sets, from each source."""
    published = findings_data(judge(ORIGINAL_RULES, thesis_evidence()))
    tables = published, _reference_checks(), findings_data(fresh)
    rows = []
    for name, finding in fresh.items():
        measured = {place: check for place, check in enumerate(finding.pooled) if not check.slack}
        if not measured:
            continue
        place, check = max(measured.items(), key=lambda item: weakness(item[1]))
        about = {"id": name, "subject": check.subject, "least": check.least, "most": check.most}
        about["verdict"] = finding.verdict.value
        for source, table in zip(_SOURCES, tables, strict=True):
            # A rule makes its checks in the same order on any data.
            its = table[(table["id"] == name) & (table["check"] != Verdict.NOT_TESTABLE.value)]
            if place < len(its):
                row = its.iloc[place][["check", "figures", *_INTERVAL]]
                rows.append(about | {"source": source} | row.to_dict())
    if not rows:
        raise MissingError("No claim can be tested.")
    return pd.DataFrame(rows).astype(dict.fromkeys(_INTERVAL, float))


def _brief(subject: str) -> str:
    """Name a reduction once where two of its selections are compared."""
    return re.sub(r"^([\w-]+)/(\S+) less \1/", r"\1: \2 less ", subject)


def _draw(effects: pd.DataFrame) -> Figure:
    claims = effects.drop_duplicates("id").set_index("id")
    drawing, axes = plot_area(4.6, 0.5 + 0.27 * len(claims))
    reach = max(1.2 * effects[_INTERVAL].abs().max(axis=None), 2)
    least, most = claims["least"].clip(lower=-reach), claims["most"].clip(upper=reach)
    middles = np.arange(len(claims)) + 0.5
    handles: list[Artist] = [axes.barh(middles, most - least, 0.9, least, color="#ececec")[0]]
    for place, source in enumerate(_SOURCES):
        its = effects[effects["source"] == source]
        y, colour = claims.index.get_indexer(its["id"]) + (place + 1) / 4, COLOURS[place]
        axes.hlines(y, its["low"], its["high"], colour, lw=1.2)
        handles += axes.plot(its["effect"], y, MARKERS[place], color=colour, ms=3.5)
    axes.axvline(0, color=GUIDE, lw=0.8)
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xticks(_TICKS, [f"{tick:g}" for tick in _TICKS])
    axes.set_yticks(middles, [f"{_brief(row.subject)}  {row.Index}" for row in claims.itertuples()])
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(middles, claims["verdict"])
    for side in (axes, verdicts):
        side.tick_params(axis="y", length=0)
    axes.minorticks_off()
    axes.set(xlim=(-reach, reach), ylim=(len(claims), 0), xlabel="Effect (points)")
    labels = ["claimed range", *_SOURCES]
    axes.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(labels))
    return drawing


def effects_figure(evidence: Evidence) -> Shown:
    effects = _effects(judge(RULES, evidence))
    caption = (
        "Each claim's effect and interval: from the thesis's printed scores, where it prints them "
        "for each data set; from our runs on its data sets; and on the fresh sets. A row is the "
        "claim's weakest check on the fresh sets, of those with an interval. Where a check takes "
        "the closest rival or the best learner, each source takes its own. The verdict is that of "
        "the whole claim on the fresh sets, which a bound with no interval may decide. The axis is "
        "logarithmic beyond 1 point."
    )
    return figure(caption, partial(_draw, effects), effects)


def _sets_needed(finding: Finding) -> str:
    if finding.verdict is not Verdict.INCONCLUSIVE:
        return ""
    if finding.sets_needed:
        return str(finding.sets_needed)
    return "near miss" if weakest(finding.pooled).slack else f"over {MOST_SETS}"


def verdicts_table(evidence: Evidence) -> Shown:
    fresh, rows = judge(RULES, evidence), []
    for name, before in _reference_checks().groupby("id", sort=False)["verdict"].first().items():
        found = fresh.get(name)
        now = [found.verdict.value, _sets_needed(found)] if found else ["", ""]
        rows.append([name, before, *now])
    data = pd.DataFrame(rows, columns=["id", "thesis_sets", "fresh_sets", "sets_needed"])
    of_thesis = data[~data["id"].isin(ORIGINALS["kde"].rules)]
    latest = of_thesis["fresh_sets"].where(of_thesis["fresh_sets"] != "", of_thesis["thesis_sets"])
    tally = ", ".join(f"{(latest == each.value).sum()} {each.value}" for each in Verdict)
    caption = (
        "Verdicts on the chapters' data sets and on the fresh ones. A claim about particular data "
        f"is not replicated and keeps its verdict, so the thesis's {len(latest)} claims stand at "
        f"{tally}. The last column is about how many data sets would settle an open claim, if its "
        "effect stayed as measured. No number settles a near miss of a plain bound."
    )
    cells = [[n, *(v and verdict_cell(Verdict(v)) for v in both), k] for n, *both, k in rows]
    header = ["Id", "On the chapter's sets", "On the fresh sets", "Sets needed"]
    return Shown(Table(caption, header, cells, label_columns=3), data)
