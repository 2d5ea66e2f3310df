"""The short answer that opens `mcc run`, `mcc stats` and the report."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from mcc.common.prose import counted, listed
from mcc.report.document import Block, Name, Paragraph, Table, decimals_for
from mcc.report.labels import decimals, key_for
from mcc.stats.answer import Answer, pairs_of_the_best
from mcc.stats.compare import Comparison
from mcc.stats.conclusions import describe_test

_MOST_NAMED = 4


def _evidence(comparison: Comparison) -> str:
    adverb = "credibly" if comparison.options.test == "bayes" else "significantly"
    pairs = pairs_of_the_best(comparison)
    label = comparison.panel.label
    beaten = [label(pair.b) for pair in pairs if pair.winner == pair.a]
    level = [label(pair.b) for pair in pairs if pair.winner is None]
    ahead = [label(pair.b) for pair in pairs if pair.winner == pair.b]
    clauses = []
    if beaten:
        whom = f"{len(beaten)} of the other {len(pairs)}"
        clauses.append(f"is {adverb} better than {whom if beaten[3:] else listed(beaten)}")
    if ahead:
        clauses.append(f"is {adverb} worse than {listed(ahead, _MOST_NAMED)}")
    if level:
        clauses.append(f"cannot be told from {listed(level, _MOST_NAMED, 'or')}")
    return f"{label(pairs[0].a)} {', and '.join(clauses)}. {describe_test(comparison)}."


def _headline(answer: Answer, places: int) -> str:
    overall, comparison = answer.overall, answer.comparison
    if overall is None or comparison is None:
        return "No method is best overall: no data set has a score for all of them."
    panel, method, n_datasets = comparison.panel, overall["method"], overall["n_datasets"]
    metric = answer.metric if answer.higher_is_better else f"{answer.metric} (lower is better)"
    where = counted(n_datasets, "data set") if n_datasets > 1 else panel.datasets[0]
    score, name = f"mean {metric} {overall['score']:.{places}f} on {where}", panel.label(method)
    if not comparison.pairs:
        return f"{name} is the only method in the running, with {score}."
    rank = f" mean rank {overall['mean_rank']:.2f} and" if n_datasets > 1 else ""
    text = f"Best overall, of {len(panel.methods)} methods: {name}, with{rank} {score}."
    ranks = panel.mean_ranks
    if equals := [panel.label(m) for m in ranks if m != method and ranks[m] == ranks[method]]:
        text += f" It shares the first rank with {listed(equals, _MOST_NAMED)}."
    return text


def _interval(figures: Mapping[str, Any], places: int) -> str:
    return f"{figures['expected_low']:z.{places}f} to {figures['expected_high']:z.{places}f}"


def _expectation(figures: Mapping[str, Any], answer: Answer, places: int, where: str) -> list[str]:
    if pd.isna(figures["expected"]):
        text = f"There is no estimate of the score on new rows: {answer.no_estimate}."
        if answer.panel and len(answer.panel.methods) > 1:
            text += " A winner's own score is optimistic, since the same test rows chose it."
        return [text] if answer.no_estimate else []
    was_chosen = answer.panel and len(answer.panel.methods) > 1
    lines = [
        f"On new rows{where}, expect {figures['expected']:z.{places}f} (95% interval "
        f"{_interval(figures, places)})"
        + (", which allows for its having been chosen." if was_chosen else ".")
    ]
    if pd.notna(baseline := figures["baseline"]):
        lines.append(
            f"The baseline of always naming the largest class scores {baseline:z.{places}f}."
        )
        if not figures["beats_baseline"]:
            subject = "No method beats" if was_chosen else "It does not beat"
            lines.append(f"{subject} the baseline by more than chance.")
    return lines


def _places(answer: Answer) -> int:
    if answer.comparison:
        return decimals(answer.comparison.panel)
    return decimals_for(float(answer.by_dataset["score"].abs().median()))


def _leak_lines(answer: Answer, datasets: Iterable[str]) -> list[str]:
    return [
        f"The score on {name} is too high for new rows, because of a leak. {leak}"
        for name in datasets
        for leak in answer.leaks.get(name, [])
    ]


def caveats(answer: Answer) -> list[str]:
    """Return all that a reader of the bare table of winners must be told."""
    absent = [f"There is no estimate of the score on new rows: {answer.no_estimate}."]
    return _leak_lines(answer, answer.leaks) + absent * bool(answer.no_estimate) + answer.notes


def expectation_lines(answer: Answer, dataset: str) -> list[str]:
    """Say what to expect of one data set's winner, beside the baseline and any leak."""
    figures = answer.by_dataset.set_index("dataset").loc[dataset]
    return _expectation(figures, answer, _places(answer), "") + _leak_lines(answer, [dataset])


def _seconds(value: float) -> str:
    if math.isnan(value):
        return ""
    two_digits = 1 - math.floor(math.log10(float(f"{value:.2g}") or 1))
    return f"{value:.{min(max(two_digits, 0), 4)}f}"


def _best_table(rows: pd.DataFrame, answer: Answer, places: int) -> Table:
    assert answer.panel
    text = f"The best {answer.metric} on each data set"
    columns = {
        "Data set": list(rows["dataset"]),
        "Best": [Name(answer.panel.label(method)) for method in rows["method"]],
        "Score": _numbers(rows["score"], places),
    }
    if rows["expected"].notna().any():
        text += ", what to expect of that method on new rows, and the baseline"
        columns["Expected"] = _numbers(rows["expected"], places)
        columns["95% interval"] = [
            "" if pd.isna(row["expected"]) else _interval(row, places)
            for row in rows.to_dict("records")
        ]
        columns["Baseline"] = _numbers(rows["baseline"], places)
    if rows["seconds"].notna().any():
        columns["Seconds"] = [_seconds(each) for each in rows["seconds"]]
    cells = list(zip(*columns.values(), strict=True))
    return Table(f"{text}.{key_for(columns['Best'])}", list(columns), cells)


def _cheapest_blocks(rows: pd.DataFrame, answer: Answer, places: int) -> list[Block]:
    assert answer.panel
    cheaper = rows[rows["cheapest"].notna() & (rows["cheapest"] != rows["method"])]
    if cheaper.empty:
        return [Paragraph("No cheaper method comes close.")] if rows["cheapest"].any() else []
    names = [Name(answer.panel.label(method)) for method in cheaper["cheapest"]]
    text = (
        "Where it is not the best itself, the cheapest method that cannot be told from the best: "
        f"within one standard deviation, and not worse by the corrected t test at {answer.alpha:g}."
    )
    scores, seconds = cheaper["cheapest_score"], map(_seconds, cheaper["cheapest_seconds"])
    cells = list(zip(cheaper["dataset"], names, _numbers(scores, places), seconds, strict=True))
    return [Table(text + key_for(names), ["Data set", "Cheapest", "Score", "Seconds"], cells)]


def _numbers(values: pd.Series, places: int) -> list[str]:
    return ["" if pd.isna(each) else f"{each:z.{places}f}" for each in values]


def answer_blocks(
    answer: Answer, recall: Sequence[Block] = (), most_rows: int | None = None
) -> list[Block]:
    notes = [Paragraph(note, is_warning=True) for note in answer.notes]
    rows, comparison = answer.by_dataset, answer.comparison
    if rows.empty:
        return [*notes]
    places, opening = _places(answer), [_headline(answer, _places(answer))]
    if answer.overall:
        where = " of these data sets" if answer.overall["n_datasets"] > 1 else ""
        opening += _expectation(answer.overall, answer, places, where)
    blocks: list[Block] = [Paragraph(" ".join(opening))]
    warnings = _leak_lines(answer, rows["dataset"])
    if len(rows) > 1 and (level := list(rows["dataset"][rows["beats_baseline"].eq(False)])):
        warnings.append(f"No method beats the baseline by more than chance on {listed(level)}.")
    blocks += [Paragraph(each, is_warning=True) for each in warnings]
    if comparison and comparison.pairs and not comparison.datasets_needed:
        blocks.append(Paragraph(_evidence(comparison)))
    shown = rows[:most_rows]
    if len(rows) > 1 or not answer.overall or rows["cheapest"].any():
        blocks.append(_best_table(shown, answer, places))
    if hidden := len(rows) - len(shown):
        blocks.append(Paragraph(f"mcc stats --full shows the other {counted(hidden, 'data set')}."))
    blocks += recall
    if answer.panel and len(answer.panel.methods) > 1:
        blocks += _cheapest_blocks(shown, answer, places)
    return blocks + notes


def too_few_datasets(
    answers: Sequence[Answer], comparisons: Sequence[Comparison] = ()
) -> list[Paragraph]:
    """Say once that some of these tests could not find a difference, and what would do."""
    across = [each.comparison for each in answers if each.comparison]
    short = [each for each in [*comparisons, *across] if each.datasets_needed]
    if not short:
        return []
    needs = sorted({each.datasets_needed or 0 for each in short})
    wanted = f"at least {needs[0]}" if len(needs) == 1 else f"{needs[0]} to {needs[-1]}"
    has = min(len(each.panel.independent) for each in short)
    cure = "Add data sets, or add repeats: with those, even one data set can be tested."
    if any(each.options.test == "corrected-t" for each in comparisons):
        cure = "Add data sets to compare across them."
    elif all(len(c.panel.datasets) > 1 and c.panel.repeats.min() > 1 for c in short):
        cure = "Add data sets, or test each over its repeats: mcc stats --test corrected-t."
    text = (
        "There are too few data sets for a significant difference: the tests of this many methods "
        f"need {wanted}, and have {has}. {cure}"
    )
    return [Paragraph(text, is_warning=True)]
