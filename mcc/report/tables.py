"""The tables of a comparison."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcc.common.prose import counted
from mcc.report.document import Strong, Table
from mcc.report.labels import caption, decimals, keyed, panel_title
from mcc.stats.compare import Comparison, Pair, against_control_by_dataset
from mcc.stats.conclusions import describe_test, p_text, pair_conclusion
from mcc.stats.metric_names import words
from mcc.stats.options import TESTS
from mcc.stats.panels import Panel
from mcc.stats.ties import rank_rows

_WORSE, _BETTER = "•", "∘"


def best_marked(texts: Sequence[str], values: Sequence[float], higher_is_better: bool) -> list[str]:
    """Make the best stand out, unless all tie."""
    ranks = rank_rows([values], higher_is_better)[0]
    stands_out = (ranks == ranks.min()) & (ranks < ranks.max())
    return [Strong(text) if best else text for text, best in zip(texts, stands_out, strict=True)]


def _against_control(cells: list[str], methods: list[str], pairs: Sequence[Pair]) -> list[str]:
    """The mark goes first, so that the digits stay in line."""
    marks = {p.b: _BETTER if p.winner == p.b else _WORSE for p in pairs if p.winner}
    return [
        type(cell)(f"{marks[method]} {cell}") if method in marks else cell
        for cell, method in zip(cells, methods, strict=True)
    ]


def _key_to_marks(comparison: Comparison, by_dataset: dict[str, list[Pair]]) -> str:
    options = comparison.options
    if options.control is None or not comparison.pairs:
        return ""
    adverb = "credibly" if options.test == "bayes" else "significantly"
    tests = [f"beside a mean rank, by the {TESTS[options.test]}"] * (options.test != "corrected-t")
    if by_dataset:
        tests.insert(0, f"on a data set, by the {TESTS['corrected-t']}")
    return (
        f" {_WORSE} marks a method that is {adverb} worse than "
        f"{comparison.panel.label(options.control)}, and {_BETTER} one that is better, at "
        f"{options.alpha:g} within each row: {'; '.join(tests)}."
    )


def _label(panel: Panel) -> str:
    stored = replace(panel, metric=panel.style.old_name(panel.metric))
    return panel.style.label or f"tab:{words(panel_title(stored))}"


def score_table(comparison: Comparison) -> Table:
    panel, by_dataset = comparison.panel, against_control_by_dataset(comparison)
    style, places, rows = panel.style, decimals(panel), []
    for dataset, means in panel.means.iterrows():
        texts = [
            f"{mean:.{places}f}"
            + (f" ± {deviation:.{places}f}" if style.deviations and not np.isnan(deviation) else "")
            for mean, deviation in zip(means, panel.deviations.loc[dataset], strict=True)
        ]
        cells = best_marked(texts, means, panel.higher_is_better)
        rows.append(
            [str(dataset), *_against_control(cells, panel.methods, by_dataset.get(dataset, []))]
        )
    overall, ranks = panel.means.mean(), panel.ranks.mean()
    means_shown = [f"{mean:.{places}f}" for mean in overall]
    ranks_shown = best_marked([f"{rank:.2f}" for rank in ranks], ranks, False)
    if comparison.options.control is not None and comparison.options.test != "corrected-t":
        ranks_shown = _against_control(ranks_shown, panel.methods, comparison.pairs)
    footer = [
        ["Mean", *best_marked(means_shown, overall, panel.higher_is_better)],
        ["Mean rank", *ranks_shown],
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
    return Table(
        text + _key_to_marks(comparison, by_dataset),
        header,
        rows,
        footer=footer,
        label=_label(panel),
    )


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
