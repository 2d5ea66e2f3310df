"""Whether our means are as near the thesis's as a faithful implementation can expect."""

import pandas as pd

from mcc.common.prose import listed
from mcc.report.document import Paragraph, Section, Strong, Table
from mcc.thesis.evidence import Evidence, MissingError
from mcc.thesis.setups import SETUPS
from mcc.thesis.tables import paired

_COLUMNS = ["table", "learner", "metric", "method", "sets", "ours", "thesis", "low", "high"]


def band(learner: str, method: str, metric: str) -> tuple[float, float] | None:
    """The expected range of our mean less the thesis's, in points (see docs/reproduction.md)."""
    if learner == "library":
        return (-2, 2) if method == "sg-ridge" else None
    if metric != "accuracy":
        return -0.6, 0.6
    return (-1.5, 4) if learner == "svm" else (-1, 2)


def mean_scores(chapter: str, evidence: Evidence) -> pd.DataFrame:
    rows = []
    for table in SETUPS[chapter].tables:
        try:
            both = paired(evidence, table)
        except MissingError:
            continue
        for method, ours in both.ours.mean().items():
            limits = band(both.learner, method, both.metric) or (float("nan"),) * 2
            scores = len(both.theirs), ours, both.theirs[method].mean()
            rows.append((table, both.learner, both.metric, method, *scores, *limits))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _summary(means: pd.DataFrame, is_outside: pd.Series, n_thesis_sets: int) -> str:
    n_banded, n_sets = means["low"].count(), means["sets"].min()
    text = f"Means inside their band: {n_banded - is_outside.sum()} of {n_banded}."
    if is_outside.any():
        names = [f"{row.method} in Table {row.table}" for row in means[is_outside].itertuples()]
        text += f" Outside: {listed(names)}."
    text += f" Both sides are averaged over the same {n_sets} of the {n_thesis_sets} data sets."
    if n_sets < n_thesis_sets - 2:
        text += " The bands are meant for a full run: single sets differ by several points."
    return text


def means_section(chapter: str, means: pd.DataFrame) -> Section:
    title = "Our means and the thesis's"
    if means.empty:
        return Section(title, [Paragraph("This run has none of the thesis's scores.")])
    gaps = means["ours"] - means["thesis"]
    is_outside = (gaps < means["low"]) | (gaps > means["high"])
    rows = []
    for row, gap, outside in zip(means.itertuples(), gaps, is_outside, strict=True):
        limits = [f"{row.low:+g} to {row.high:+g}", Strong("no") if outside else "yes"]
        numbers = [f"{row.ours:.2f}", f"{row.thesis:.2f}", f"{gap:+z.2f}"]
        names = [row.table, row.learner, row.metric, row.method]
        rows.append([*names, *numbers, *(["", ""] if pd.isna(row.low) else limits)])
    header = ["Table", "Learner", "Metric", "Method", "Ours", "Thesis", "Gap", "Band", "Inside"]
    caption = "Means in percent. A band is the gap expected of a faithful run on other splits."
    summary = Paragraph(_summary(means, is_outside, len(SETUPS[chapter].datasets)))
    return Section(title, [Table(caption, header, rows, label_columns=4), summary])
