"""The compact tables of mean scores and ranks, and the text that ends `mcc run`."""

from collections.abc import Sequence
from pathlib import Path

from mcc.common.prose import counted
from mcc.report.answer import answer_blocks, too_few_datasets
from mcc.report.document import Block, Paragraph, Section, Table
from mcc.report.focus import best_of_each_learner
from mcc.report.formats import text
from mcc.report.labels import decimals, mark_warnings
from mcc.report.tables import best_marked
from mcc.stats.answer import find_answer
from mcc.stats.experiment import Experiment
from mcc.stats.panels import Panel, gathered_notes, panels
from mcc.stats.results_folder import read_results
from mcc.stats.times import with_costs

WIDTH = 100
MOST_ROWS = 40
"""The columns of a terminal's default text, and the data sets that its answer lists."""
_MOST_COLUMNS = 5
_MOST_PANELS = 12


def _cells(panel: Panel) -> dict[str, str]:
    means, ranks, places = panel.means.mean(), panel.ranks.mean(), decimals(panel)
    texts = [
        f"{mean:.{places}f}" + (f" ({rank:.2f})" if len(means) > 1 else "")
        for mean, rank in zip(means, ranks, strict=True)
    ]
    return dict(zip(map(panel.label, panel.methods), best_marked(texts, ranks, False), strict=True))


def _table(found: Sequence[Panel]) -> Table:
    cells = [_cells(panel) for panel in found]
    methods = list(dict.fromkeys(method for row in cells for method in row))
    grid = [["Learner" if found[0].learner else "Group", *methods]]
    grid += [
        [panel.group, *(row.get(method, "") for method in methods)]
        for panel, row in zip(found, cells, strict=True)
    ]
    sizes = {len(panel.datasets) for panel in found}
    if len(sizes) > 1:
        for line, size in zip(grid, ["Data sets", *(len(p.datasets) for p in found)], strict=True):
            line.append(str(size))
    if len(methods) > max(_MOST_COLUMNS, len(found)):
        grid = [list(column) for column in zip(*grid, strict=True)]
        grid[0][0] = "Method"
    over = counted(min(sizes), "data set") if len(sizes) == 1 else "data sets"
    direction = "higher" if found[0].higher_is_better else "lower"
    ranked = any(len(panel.methods) > 1 for panel in found)
    ranks = ", and in brackets the mean rank (1 is best)" if ranked else ""
    caption = f"Mean {found[0].metric} over {over} ({direction} is better){ranks}."
    return Table(caption, grid[0], grid[1:])


def summary_tables(found: Sequence[Panel]) -> list[Table]:
    """Tabulate non-empty panels of one metric. Panels share a table if they share a method."""
    families: list[list[Panel]] = []
    for panel in found:
        kin = next((each for each in families if set(each[0].methods) & set(panel.methods)), None)
        if kin is None:
            families.append([panel])
        else:
            kin.append(panel)
    return [_table(family) for family in families]


def short_summary(found: Sequence[Panel]) -> list[Block]:
    """The summary tables or, of a long sweep, only each learner's best value."""
    best = best_of_each_learner(found)
    if len(found) <= max(_MOST_PANELS, len(best)):
        return [*summary_tables(found)]
    return [Paragraph("Each learner is shown at its best swept value."), *summary_tables(best)]


def summary(experiment: Experiment) -> Section:
    experiment = with_costs(experiment, [])
    by_metric = [panels(experiment, metric) for metric in experiment.metrics]
    everything = [panel for found in by_metric for panel in found]
    filled = [[panel for panel in found if panel.datasets] for found in by_metric]
    blocks: list[Block] = [Paragraph("There are no scores to show yet.")]
    if experiment.scores[list(experiment.metrics)].notna().any(axis=None):
        answer = find_answer(experiment)
        blocks = [*answer_blocks(answer, most_rows=MOST_ROWS), *too_few_datasets([answer])]
    blocks += [block for found in filled for block in short_summary(found)]
    blocks += mark_warnings([panel for found in filled for panel in found])
    blocks += [Paragraph(note, is_warning=True) for note in gathered_notes(everything)]
    return Section("", blocks)


def summary_text(folder: Path) -> str:
    """What `mcc run` prints at its end. It does not load matplotlib, to stay quick."""
    return text.render(summary(read_results(folder)), WIDTH)
