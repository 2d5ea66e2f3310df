"""What `mcc stats` prints."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mcc.report.document import Block, Paragraph, Section
from mcc.report.formats import latex, markdown, text
from mcc.report.labels import label, oracle_warning, panel_title
from mcc.report.records import as_csv, as_json
from mcc.report.tables import pair_table, score_table
from mcc.stats.analysis import Analysis, analyse
from mcc.stats.compare import Comparison
from mcc.stats.options import Options
from mcc.stats.sources import load_experiments
from mcc.stats.verdicts import friedman_verdict, overall_verdict

_RECORDS = {"json": as_json, "csv": as_csv}


def verdict_paragraph(comparison: Comparison) -> Paragraph:
    verdict = overall_verdict(comparison, partial(label, comparison.panel))
    return Paragraph(f"{verdict} {friedman_verdict(comparison)}".strip())


def warnings_of(analysis: Analysis) -> list[Paragraph]:
    notes = [Paragraph(note, is_warning=True) for note in analysis.notes]
    return notes + oracle_warning([comparison.panel for comparison in analysis.comparisons])


def _comparison_section(comparison: Comparison) -> Section:
    blocks: list[Block] = [score_table(comparison.panel)]
    if comparison.pairs:
        blocks.append(pair_table(comparison))
    return Section(panel_title(comparison.panel), [*blocks, verdict_paragraph(comparison)])


def _experiment_section(analysis: Analysis, offer_metrics: bool) -> Section:
    blocks: list[Block] = [*warnings_of(analysis), *map(_comparison_section, analysis.comparisons)]
    if offer_metrics and (others := list(analysis.experiment.metrics)[1:]):
        blocks.append(Paragraph(f"Other metrics, shown by --metric: {', '.join(others)}."))
    return Section(analysis.experiment.name, blocks)


def statistics_text(
    paths: Sequence[Path],
    metrics: Sequence[str],
    options: Options,
    *,
    across_learners: bool,
    lower_is_better: bool,
    output_format: str,
) -> str:
    # A terminal has room for one metric; a file has room for all.
    is_brief = output_format == "text" and not metrics
    analyses = analyse(
        load_experiments(paths),
        metrics,
        options,
        across_learners=across_learners,
        lower_is_better=lower_is_better,
        first_metric_only=is_brief,
    )
    if output_format in _RECORDS:
        return _RECORDS[output_format](analyses)
    document = Section("", [_experiment_section(analysis, is_brief) for analysis in analyses])
    if output_format == "markdown":
        return markdown.render(document)
    return (latex if output_format == "latex" else text).render(document)
