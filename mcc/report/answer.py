"""The short answer that opens `mcc run`, `mcc stats` and the report."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mcc.common.prose import counted, listed
from mcc.report.document import Block, Name, Paragraph, Table, decimals_for
from mcc.report.labels import decimals
from mcc.stats.answer import Answer, pairs_of_the_best
from mcc.stats.compare import Comparison
from mcc.stats.conclusions import describe_test

_MOST_NAMED = 4
_OPTIMISM = (
    "A winner's score is optimistic, since it was chosen on these same test rows: expect a little "
    "less on new data."
)


def _evidence(comparison: Comparison) -> str:
    adverb = "credibly" if comparison.options.test == "bayes" else "significantly"
    pairs = pairs_of_the_best(comparison)
    beaten = [pair.b for pair in pairs if pair.winner == pair.a]
    level = [pair.b for pair in pairs if pair.winner is None]
    ahead = [pair.b for pair in pairs if pair.winner == pair.b]
    clauses = []
    if beaten:
        whom = f"{len(beaten)} of the other {len(pairs)}"
        clauses.append(f"is {adverb} better than {whom if beaten[3:] else listed(beaten)}")
    if ahead:
        clauses.append(f"is {adverb} worse than {listed(ahead, _MOST_NAMED)}")
    if level:
        clauses.append(f"cannot be told from {listed(level, _MOST_NAMED, 'or')}")
    return f"It {', and '.join(clauses)}. {describe_test(comparison, lambda _: 'the best')}."


def _headline(answer: Answer, places: int) -> str:
    overall, comparison = answer.overall, answer.comparison
    if overall is None or comparison is None:
        return "No method is best overall: no data set has a score for all of them."
    method, n_datasets = overall["method"], overall["n_datasets"]
    metric = answer.metric if answer.higher_is_better else f"{answer.metric} (lower is better)"
    where = counted(n_datasets, "data set") if n_datasets > 1 else comparison.panel.datasets[0]
    score = f"mean {metric} {overall['score']:.{places}f} on {where}"
    if not comparison.pairs:
        return f"{method} is the only method in the running, with {score}."
    rank = f" mean rank {overall['mean_rank']:.2f} and" if n_datasets > 1 else ""
    text = (
        f"Best overall, of {len(comparison.panel.methods)} methods: {method}, with{rank} {score}."
    )
    ranks = comparison.panel.mean_ranks
    if equals := [name for name in ranks if name != method and ranks[name] == ranks[method]]:
        text += f" It shares the first rank with {listed(equals, _MOST_NAMED)}."
    return text if comparison.datasets_needed else f"{text} {_evidence(comparison)}"


def _seconds(value: float) -> str:
    if math.isnan(value):
        return ""
    two_digits = 1 - math.floor(math.log10(float(f"{value:.2g}") or 1))
    return f"{value:.{min(max(two_digits, 0), 4)}f}"


def _tables(rows: pd.DataFrame, answer: Answer, places: int, width: float) -> list[Table]:
    """One table or, where that would be too wide, the best and the cheapest apart."""
    is_timed, alpha = rows["seconds"].notna().any(), answer.alpha

    def cells(method: str, score: float, seconds: float) -> list[str]:
        if pd.isna(method):
            return [Name(""), "", ""]
        return [Name(method), f"{score:.{places}f}", *([_seconds(seconds)] if is_timed else [])]

    figures = ["Score", "Seconds"] if is_timed else ["Score"]
    best = Table(
        f"The best {answer.metric} on each data set.",
        ["Data set", "Best", *figures],
        [[row.dataset, *cells(row.method, row.score, row.seconds)] for row in rows.itertuples()],
    )
    if rows["cheapest"].isna().all():
        return [best]
    cheapest = [cells(r.cheapest, r.cheapest_score, r.cheapest_seconds) for r in rows.itertuples()]
    meaning = (
        "the cheapest method that cannot be told from it: within one standard deviation, and not "
        f"worse by the corrected t test at {alpha:g}"
    )
    both = Table(
        f"The best {answer.metric} on each data set, and {meaning}.",
        [*best.header, "Cheapest", *figures],
        [[*left, *right] for left, right in zip(best.rows, cheapest, strict=True)],
    )
    if len(both.in_parts(width)) == 1:
        return [both]
    others = [[row[0], *row[4:]] for row in both.rows if row[4] not in (row[1], "")]
    if not others:
        return [replace(best, caption=f"{best.caption} No cheaper method comes close.")]
    text = f"Where it is not the best itself, {meaning.replace('from it', 'from the best')}."
    return [best, Table(text, ["Data set", "Cheapest", *figures], others)]


def answer_blocks(
    answer: Answer, width: float = math.inf, most_rows: int | None = None
) -> list[Block]:
    notes = [Paragraph(note, is_warning=True) for note in answer.notes]
    rows = answer.by_dataset
    if rows.empty:
        return [*notes]
    places = decimals_for(float(rows["score"].abs().median()))
    places = decimals(answer.comparison.panel) if answer.comparison else places
    blocks: list[Block] = [Paragraph(_headline(answer, places))]
    if answer.comparison and not answer.comparison.pairs and rows["method"].nunique() == 1:
        return blocks + notes
    blocks += _tables(rows[:most_rows], answer, places, width)
    if hidden := len(rows) - len(rows[:most_rows]):
        blocks.append(Paragraph(f"mcc stats --full shows the other {counted(hidden, 'data set')}."))
    return [*blocks, Paragraph(_OPTIMISM), *notes]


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
    has = min(len(each.panel.datasets) for each in short)
    cure = "Add data sets, or add repeats: with those, even one data set can be tested."
    if any(each.options.test == "corrected-t" for each in comparisons):
        cure = "Add data sets to compare across them."
    elif has > 1 and all(each.panel.repeats.min() > 1 for each in short):
        cure = "Add data sets, or test each over its repeats: mcc stats --test corrected-t."
    text = (
        "There are too few data sets for a significant difference: the tests of this many methods "
        f"need {wanted}, and have {has}. {cure}"
    )
    return [Paragraph(text, is_warning=True)]
