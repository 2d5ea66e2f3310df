"""The report of any experiment."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mcc.report.document import Block, Figure, Paragraph, Section
from mcc.report.focus import best_of_each_learner
from mcc.report.predictions import prediction_tables
from mcc.report.saved import save_table
from mcc.report.sections.comparison import comparison_section
from mcc.report.sections.diagnostics import diagnostic_sections
from mcc.report.sections.overview import conclusion_table, data_sections, overview_section
from mcc.report.sections.sweep import sweep_figures
from mcc.report.writer import write_document
from mcc.results.folder import has_predictions
from mcc.stats.analysis import Analysis, analyse
from mcc.stats.dataset_choice import properties
from mcc.stats.experiment import Experiment
from mcc.stats.options import Options
from mcc.stats.sources import load_experiments
from mcc.stats.times import SAVED_TIMES, mean_seconds

# Past this, a section for each swept value would bury the curves.
_MOST_SECTIONS = 8


def _named(block: Block, experiment: str) -> Block:
    """Say whose the numbers are, since the experiments of a page share its data files."""
    if isinstance(block, Section):
        return replace(block, blocks=[_named(each, experiment) for each in block.blocks])
    if isinstance(block, Figure) and block.numbers:
        name, rows = block.numbers
        return replace(block, numbers=(name, rows.assign(experiment=experiment)))
    return block


def _metric_section(analysis: Analysis, metric: str) -> Section:
    is_first = metric == analysis.metrics[0]
    comparisons = analysis.comparisons_of(metric)
    panels = analysis.panels_of(metric)
    blocks: list[Block] = [*sweep_figures(panels, analysis.options.alpha)]
    best = best_of_each_learner(panels)
    if len(comparisons) > max(_MOST_SECTIONS, len(best)):
        blocks += [] if is_first else [conclusion_table(comparisons)]
        text = f"mcc stats --full prints all {len(comparisons)} comparisons."
        comparisons = [each for each in comparisons if any(each.panel is panel for panel in best)]
        below = "Each learner is shown below at its best swept value. " if comparisons else ""
        blocks.append(Paragraph(below + text))
    facts = properties(analysis.experiment) if is_first else None
    blocks += [comparison_section(each, facts) for each in comparisons]
    return Section(
        f"Results: {metric}", [_named(each, analysis.experiment.name) for each in blocks]
    )


def _sections(analysis: Analysis, with_predictions: bool) -> list[Section]:
    experiment = analysis.experiment
    sections = [overview_section(analysis)]
    sections += [_metric_section(analysis, metric) for metric in analysis.metrics]
    if with_predictions and experiment.folder is not None:
        if has_predictions(experiment.folder) and len(times := mean_seconds(experiment)):
            save_table(experiment.folder, SAVED_TIMES, times)
        panels = analysis.panels_of(analysis.metrics[0])
        sections += diagnostic_sections(**prediction_tables(experiment, panels))
    return sections + data_sections(experiment)


def _only_learners_differ(experiment: Experiment) -> bool:
    methods = experiment.scores[["learner", "reduction", "selection"]].drop_duplicates()
    return len(methods) > 1 and methods["learner"].is_unique


def _destination(path: Path, experiments: list[Experiment]) -> Path:
    if path.is_dir():
        return path / "report"
    folder = experiments[0].folder
    return folder / "report" if folder else path.with_name(f"{path.stem}-report")


def write_report(path: Path, leading: Sequence[Block] = (), options: Options | None = None) -> Path:
    """Write the report on a results folder, a folder of them or a table; return the page's path.

    `leading` comes first on the page, before the general sections.
    """
    experiments = load_experiments([path], options)
    folder = _destination(path, experiments)
    options = options or Options()
    if all(map(_only_learners_differ, experiments)):
        options = replace(options, across_learners=True)
    analyses = analyse(experiments, options)
    if len(experiments) == 1:
        # A report on a parent folder must not write into the experiment's own.
        is_own = experiments[0].folder == folder.parent
        title, blocks = experiments[0].name, [*leading, *_sections(analyses[0], is_own)]
    else:
        parts = [Section(each.experiment.name, _sections(each, False)) for each in analyses]
        hint = "For times, calibration and confusion, run mcc report on one experiment's folder."
        title, blocks = path.resolve().name, [*leading, Paragraph(hint), *parts]
    return write_document(Section(title, blocks, formulas=options.formulas), folder)
