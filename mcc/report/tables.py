"""The tables of a comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcc.common.prose import counted
from mcc.report.document import Strong, Table
from mcc.report.labels import caption, decimals, keyed, panel_title
from mcc.stats.compare import Comparison, Pair
from mcc.stats.conclusions import describe_test, p_text, pair_conclusion
from mcc.stats.metric_names import words
from mcc.stats.panels import Panel
from mcc.stats.ties import rank_rows


def _best_marked(texts: Sequence[str], values: pd.Series, higher_is_better: bool) -> list[str]:
    ranks = rank_rows([values], higher_is_better)[0]
    stands_out = (ranks == ranks.min()) & (len(ranks) > 1)
    return [Strong(text) if best else text for text, best in zip(texts, stands_out, strict=True)]


def _label(panel: Panel) -> str:
    return panel.style.label or f"tab:{words(panel_title(panel))}"


def score_table(panel: Panel) -> Table:
    style, places, rows = panel.style, decimals(panel), []
    for dataset, means in panel.means.iterrows():
        texts = [
            f"{mean:.{places}f}"
            + (f" ± {deviation:.{places}f}" if style.deviations and not np.isnan(deviation) else "")
            for mean, deviation in zip(means, panel.deviations.loc[dataset], strict=True)
        ]
        rows.append([str(dataset), *_best_marked(texts, means, panel.higher_is_better)])
    overall, ranks = panel.means.mean(), panel.ranks.mean()
    means_shown = [f"{mean:.{places}f}" for mean in overall]
    footer = [
        ["Mean", *_best_marked(means_shown, overall, panel.higher_is_better)],
        ["Mean rank", *_best_marked([f"{rank:.2f}" for rank in ranks], ranks, False)],
    ]
    fewest, most = panel.repeats.min(), panel.repeats.max()
    what = "Scores"
    if most > 1:
        span = most if fewest == most else f"{fewest} to {most}"
        what = f"Mean{' ± standard deviation' if style.deviations else ''} over {span} repeats"
    direction = "higher" if panel.higher_is_better else "lower"
    unit = ", in percent" if panel.in_percent else ""
    text = f"{what} on {counted(len(rows), 'data set')}{unit}; {direction} is better."
    text = caption(panel, text)
    if style.caption is not None:
        text = keyed(style.caption.replace("{title}", panel_title(panel)), panel)
    header = ["Data set", *(panel.label(method) for method in panel.methods)]
    return Table(text, header, rows, footer=footer, label=_label(panel))


def _evidence(pair: Pair) -> list[str]:
    if odds := pair.posterior:
        cells = [f"{each:.3f}" for each in (odds.a_better, odds.equivalent, odds.b_better)]
        decisive = 0 if pair.winner == pair.a else 2
    else:
        cells, decisive = [p_text(pair.p), p_text(pair.p_adjusted)], 1
    if pair.significant:
        cells[decisive] = Strong(cells[decisive])
    return cells


def pair_table(comparison: Comparison) -> Table:
    panel, options = comparison.panel, comparison.options
    shown, places = panel.label, decimals(panel)
    rows = [
        [
            shown(pair.a),
            shown(pair.b),
            f"{pair.wins}/{pair.ties}/{pair.losses}",
            f"{pair.effect.estimate:z.{places}f}",
            f"({pair.effect.low:z.{places}f}, {pair.effect.high:z.{places}f})",
            *_evidence(pair),
        ]
        for pair in comparison.pairs
    ]
    evidence = ["p", "Adjusted p"]
    if options.test == "bayes":
        evidence = ["P(A wins)", "P(equiv.)", "P(B wins)"]
    level = f"{100 * comparison.pairs[0].effect.confidence:.3g}% interval"
    unit, estimate = "data sets", "Hodges-Lehmann estimate of A minus B"
    if options.test == "corrected-t":
        unit, estimate = "repeats", "mean of A minus B"
    text = (
        f"{describe_test(comparison, shown)}. W/T/L counts A's wins, ties and losses over {unit}. "
        f"The difference is the {estimate}; its interval is not adjusted."
    )
    remarks = [pair_conclusion(pair, comparison, shown) for pair in comparison.pairs]
    return Table(
        caption(panel, text),
        ["A", "B", "W/T/L", "Difference", level, *evidence],
        rows,
        label_columns=2,
        remarks=[] if comparison.datasets_needed else remarks,
        label=f"{_label(panel)}-pairs",
    )
