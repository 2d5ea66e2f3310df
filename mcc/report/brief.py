"""What `mcc stats` prints by default: the answer and the conclusions, in about two screens."""

from dataclasses import replace

from mcc.report.answer import answer_blocks, too_few_datasets
from mcc.report.document import Block, Paragraph
from mcc.report.labels import mark_warnings
from mcc.report.summary import MOST_ROWS, short_summary
from mcc.report.tables import pair_table
from mcc.stats.analysis import Analysis
from mcc.stats.compare import Comparison
from mcc.stats.conclusions import describe_tests, overall_conclusion, pair_conclusion

_MOST_CONCLUSIONS = 12
_MOST_PAIRS = 6


def _pairs(comparison: Comparison) -> list[Block]:
    label = comparison.panel.label
    found = [pair_conclusion(each, comparison, label) for each in comparison.pairs if each.winner]
    if comparison.datasets_needed and len(comparison.panel.datasets) == 1:
        return []  # One score for each method leaves nothing to test.
    table = replace(pair_table(comparison), remarks=())
    return [table, Paragraph(" ".join(found))] if found else [table]


def _conclusions(comparisons: list[Comparison]) -> list[Block]:
    """A line for each comparison, or the pairs themselves where there are only a few."""
    tested = [each for each in comparisons if each.pairs]
    if len(tested) == 1 and len(tested[0].pairs) <= _MOST_PAIRS:
        return _pairs(tested[0])
    first = comparisons[0] if len(comparisons) == 1 else None
    if first and first.options.control is None and not first.panel.published:
        return []  # The answer has said it.
    tested = [each for each in tested if not each.datasets_needed]
    if not tested:
        return []
    blocks: list[Block] = [Paragraph(f"{describe_tests(tested)}:")]
    for each in tested[:_MOST_CONCLUSIONS]:
        group = "" if each.panel.group == "all" else f"{each.panel.group}: "
        conclusion = overall_conclusion(each, each.panel.label, after_answer=True)
        blocks.append(Paragraph(group + conclusion))
    if hidden := len(tested[_MOST_CONCLUSIONS:]):
        blocks.append(Paragraph(f"{hidden} more are left out."))
    return blocks


def brief_blocks(analysis: Analysis) -> list[Block]:
    blocks: list[Block] = []
    for metric, answer in analysis.answers.items():
        blocks += answer_blocks(answer, most_rows=MOST_ROWS)
        if metric == analysis.metrics[0]:
            blocks += too_few_datasets(list(analysis.answers.values()), analysis.comparisons)
            blocks += [Paragraph(note, is_warning=True) for note in analysis.notes]
        blocks += short_summary(analysis.panels_of(metric))
        blocks += _conclusions(analysis.comparisons_of(metric))
    blocks += mark_warnings(analysis.panels)
    return [*blocks, Paragraph("--full shows every score and the test of every pair.")]
