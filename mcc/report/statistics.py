"""What `mcc stats` prints."""

from collections.abc import Sequence
from pathlib import Path

from mcc.report.answer import answer_blocks, too_few_datasets
from mcc.report.brief import brief_blocks
from mcc.report.document import Block, Paragraph, Section
from mcc.report.formats import html, latex, markdown, text
from mcc.report.json_csv import as_csv, as_json
from mcc.report.labels import mark_warnings, panel_title
from mcc.report.summary import WIDTH, short_summary
from mcc.report.tables import pair_table, score_table
from mcc.stats.analysis import Analysis, analyse
from mcc.stats.answer import Answer
from mcc.stats.compare import Comparison
from mcc.stats.conclusions import friedman_conclusion, overall_conclusion
from mcc.stats.options import Options
from mcc.stats.sources import load_experiments

_FOR_PROGRAMS = {"json": as_json, "csv": as_csv}


def conclusion_paragraph(comparison: Comparison) -> Paragraph:
    overall = overall_conclusion(comparison, comparison.panel.label, after_answer=True)
    return Paragraph(f"{overall} {friedman_conclusion(comparison)}".strip())


def warnings_of(analysis: Analysis, answers: Sequence[Answer]) -> list[Paragraph]:
    notes = [Paragraph(note, is_warning=True) for note in analysis.notes]
    notes += too_few_datasets(answers, analysis.comparisons)
    return notes + mark_warnings([comparison.panel for comparison in analysis.comparisons])


def _comparison_section(comparison: Comparison) -> Section:
    blocks: list[Block] = [score_table(comparison)]
    if comparison.pairs:
        blocks.append(pair_table(comparison))
    return Section(panel_title(comparison.panel), [*blocks, conclusion_paragraph(comparison)])


def _full_blocks(analysis: Analysis, with_answer: bool) -> list[Block]:
    answers = list(analysis.answers.values()) if with_answer else []
    return [
        *(block for answer in answers for block in answer_blocks(answer)),
        *warnings_of(analysis, answers),
        *map(_comparison_section, analysis.comparisons),
    ]


def _with_details_folded(blocks: list[Block], analysis: Analysis) -> list[Block]:
    means = [table for m in analysis.metrics for table in short_summary(analysis.panels_of(m))]
    details = [
        Section(f"Scores and tests of {each.title}", each.blocks, folded=True)
        for each in blocks
        if isinstance(each, Section)
    ]
    return [*(each for each in blocks if not isinstance(each, Section)), *means, *details]


def statistics_text(
    paths: Sequence[Path], options: Options, output_format: str, full: bool = False
) -> str:
    # A terminal has room for one metric; a file has room for all.
    one_metric = output_format == "text" and not options.metrics
    analyses = analyse(load_experiments(paths, options), options, first_metric_only=one_metric)
    return analyses_text(analyses, output_format, full, one_metric)


def analyses_text(
    analyses: Sequence[Analysis], output_format: str, full: bool = False, one_metric: bool = False
) -> str:
    if output_format in _FOR_PROGRAMS:
        return _FOR_PROGRAMS[output_format](analyses)
    is_brief, sections = output_format == "text" and not full, []
    for each in analyses:
        # LaTeX is for a paper, whose author writes the answer.
        blocks = brief_blocks(each) if is_brief else _full_blocks(each, output_format != "latex")
        if output_format == "html":
            blocks = _with_details_folded(blocks, each)
        if each.reading:
            blocks.insert(0, Paragraph(each.reading))
        if one_metric and (others := list(each.experiment.metrics)[1:]):
            blocks.append(Paragraph(f"Other metrics, shown by --metric: {', '.join(others)}."))
        sections.append(Section(each.experiment.name, blocks))
    document = Section("", sections, formulas=analyses[0].options.formulas)
    if output_format == "html":
        return html.fragment(document)
    if is_brief:
        return text.render(document, WIDTH)
    return {"text": text, "markdown": markdown, "latex": latex}[output_format].render(document)
