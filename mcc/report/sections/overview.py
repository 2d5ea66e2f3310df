"""The top of a report: what was run, what is missing, and who won."""

from functools import partial

import numpy as np
import pandas as pd

from mcc.report.answer import answer_blocks
from mcc.report.document import Block, Figure, Paragraph, Section, Table
from mcc.report.figures.differences import Gap, difference_plot
from mcc.report.labels import decimals, keyed
from mcc.report.sections.recall import recall_blocks
from mcc.report.statistics import warnings_of
from mcc.report.summary import summary_tables
from mcc.stats.analysis import Analysis
from mcc.stats.answer import pairs_of_the_best
from mcc.stats.compare import Comparison
from mcc.stats.conclusions import describe_tests, overall_conclusion
from mcc.stats.dataset_choice import properties
from mcc.stats.effect import Effect
from mcc.stats.experiment import Experiment

_MOST_GAPS = 30
_MOST_OPEN_CONCLUSIONS = 12


def conclusion_table(comparisons: list[Comparison]) -> Block:
    panels = [each.panel for each in comparisons]
    table = Table(
        keyed(f"Conclusions on {panels[0].metric}. {describe_tests(comparisons)}.", *panels),
        ["Group"],
        [[panel.group] for panel in panels],
        remarks=[
            overall_conclusion(each, each.panel.label, after_answer=True) for each in comparisons
        ],
    )
    if len(comparisons) > _MOST_OPEN_CONCLUSIONS:
        return Section(f"Conclusions on {panels[0].metric}", [table], folded=True)
    return table


def differences_figure(comparison: Comparison) -> Figure:
    """Each method against the best, from the comparison behind an answer."""
    panel, pairs = comparison.panel, pairs_of_the_best(comparison)
    best = pairs[0].a
    is_repeats = comparison.options.test == "corrected-t"
    scores, places = panel.scores.dropna() if is_repeats else panel.independent, decimals(panel)
    shown = panel.means.mean().map(lambda mean: f"{mean:.{places}f}")
    gaps = [Gap(panel.label(best), shown[best], np.zeros(0), Effect(0, 0, 0, 1))]
    for pair in pairs[: _MOST_GAPS - 1]:
        lead, points = pair.effect, (scores[pair.b] - scores[best]).to_numpy()
        effect = Effect(-lead.estimate, -lead.high, -lead.low, lead.confidence)
        gaps.append(Gap(panel.label(pair.b), shown[pair.b], points, effect, pair.significant))
    which = f"The first {_MOST_GAPS} methods" if len(panel.methods) > _MOST_GAPS else "Each method"
    text = (
        f"{which} against the best, in order of mean rank, with the mean {panel.metric} at the "
        f"right. Further {'left' if panel.higher_is_better else 'right'} is worse."
    )
    if len(scores) > 1:
        estimate = "mean" if is_repeats else "Hodges-Lehmann estimate"
        level = f"{100 * comparison.pairs[0].effect.confidence:.3g}%"
        text += (
            f" A dot is a {'repeat' if is_repeats else 'data set'}, and a triangle one beyond the "
            f"axis. A diamond is their {estimate}, with its unadjusted {level} interval; it is "
            "filled where the corrected test finds a difference."
        )
    draw = partial(difference_plot, gaps, f"Difference in {panel.metric} from {best}")
    return Figure(f"differences {panel.metric}", keyed(text, panel), draw)


def overview_section(analysis: Analysis) -> Section:
    answer = analysis.answers[analysis.metrics[0]]
    blocks: list[Block] = answer_blocks(answer, recall_blocks(analysis.experiment, answer))
    blocks += warnings_of(analysis, [answer])
    if analysis.reading:
        blocks.insert(0, Paragraph(analysis.reading))
    if answer.comparison and answer.comparison.pairs:
        blocks.append(differences_figure(answer.comparison))
    for place, metric in enumerate(analysis.metrics):
        panels = analysis.panels_of(metric)
        tables = summary_tables(panels)
        is_long = len(panels) > _MOST_OPEN_CONCLUSIONS
        blocks += [Section(f"Mean {metric}", tables, folded=True)] if is_long else tables
        if place == 0:
            blocks.append(conclusion_table(analysis.comparisons_of(metric)))
    return Section("Summary", blocks)


def data_sections(experiment: Experiment) -> list[Section]:
    """The data sets and versions, where a manifest records them."""
    manifest = experiment.manifest
    blocks: list[Block] = []
    facts = properties(experiment).dropna(axis=1, how="all")
    rows = [
        [name, *(_span(variants[fact]) for fact in facts)]
        for name, variants in facts.groupby("name", sort=False)
    ]
    if rows:
        text = "The prepared data, with its columns of each kind and its rows in a split."
        if "imbalance" in facts:
            text += " Imbalance is the largest class's rows over the smallest's."
        header = ["Data set", *map(str.capitalize, facts)]
        blocks.append(Table(text, header, rows, label="tab:data-sets"))
    blocks += [
        Paragraph(f"Skipped {each['what']}: {each['reason']}")
        for each in manifest.get("skipped", [])
    ]
    if "mcc" in manifest:
        versions = {"mcc": manifest["mcc"], **manifest.get("versions", {})}
        software = ", ".join(f"{name} {version}" for name, version in versions.items())
        processor = f", on {manifest['processor']}" if manifest.get("processor") else ""
        blocks.append(Paragraph(f"Run with {software}{processor}."))
    return [Section("Data and versions", blocks)] if blocks else []


def _span(values: pd.Series) -> str:
    places = 1 if values.name == "imbalance" else 0
    ends = values.dropna().sort_values().map(lambda each: f"{each:.{places}f}")
    return " to ".join(dict.fromkeys([*ends[:1], *ends[-1:]]))
