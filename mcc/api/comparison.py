"""`mcc.compare`: what `mcc stats` computes, as DataFrames, LaTeX and a figure."""

import io
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from mcc.common.errors import InputError, in_pythons_terms, suggest, without_flags
from mcc.report.figures.canvas import STYLE
from mcc.report.figures.export import set_formulas
from mcc.report.json_csv import pair_rows
from mcc.report.labels import panel_title
from mcc.report.sections.comparison import ranking_figure
from mcc.report.statistics import analyses_text
from mcc.stats.analysis import Analysis, analyse
from mcc.stats.options import Options
from mcc.stats.score_file import read_score_frame
from mcc.stats.sources import load_experiments

_FLAG_NAMES = {"metric": "metrics", "method": "methods", "dataset": "datasets"}


class _ShownFigure(Figure):
    """A figure that a notebook shows though pyplot has not been imported."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png")
        return content.getvalue()


class ComparisonView:
    """The ranks and tests of `mcc.compare`. Printing it gives the text of `mcc stats`."""

    def __init__(self, analyses: list[Analysis]) -> None:
        self._analyses = analyses

    def __repr__(self) -> str:
        return without_flags(analyses_text(self._analyses, "text"))

    def _repr_html_(self) -> str:
        return analyses_text(self._analyses, "html")

    @property
    def ranks(self) -> pd.DataFrame:
        """A row for each method of each group, the best mean rank first."""
        return pd.DataFrame(
            {
                "experiment": analysis.experiment.name,
                "group": panel.group,
                "metric": panel.metric,
                "method": method,
                "mean_rank": rank,
                "mean": panel.means[method].mean(),
                "saw_test_rows": method in panel.oracles,
            }
            for analysis in self._analyses
            for panel in analysis.panels
            for method, rank in panel.mean_ranks.items()
        )

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each tested pair, with the columns of `mcc stats --format csv`."""
        columns, *rows = pair_rows(self._analyses)
        return pd.DataFrame(rows, columns=columns).dropna(subset="b", ignore_index=True)

    def to_latex(self) -> str:
        """Return the tables of `mcc stats --format latex`."""
        return analyses_text(self._analyses, "latex")

    def plot(self) -> Figure:
        """Return a figure with a critical-difference diagram for each group."""
        tested = [
            each for analysis in self._analyses for each in analysis.comparisons if each.pairs
        ]
        if not tested:
            raise InputError("Each group has one method. Compare with across_learners=True.")
        with matplotlib.style.context(STYLE):
            figure = _ShownFigure(layout="constrained")
            grid = figure.add_gridspec(len(tested))
            for place, comparison in enumerate(tested):
                axes = figure.add_subplot(grid[place])
                ranking_figure(comparison).draw(axes=axes)  # type: ignore[call-arg]
                if len(tested) > 1:
                    axes.set_title(panel_title(comparison.panel), loc="left", weight="bold")
        heights = [axes.get_ylim()[0] for axes in figure.axes]
        grid.set_height_ratios(heights)
        longest = max(len(text.get_text()) for axes in figure.axes for text in axes.texts)
        figure.set_size_inches(4.5 + 0.14 * longest, sum(heights) + 0.9 * len(heights))
        set_formulas(figure, self._analyses[0].options.formulas)
        return figure


def options_from(given: dict[str, Any], caller: str) -> Options:
    valid = [*_FLAG_NAMES, *(each.name for each in fields(Options))]
    for name in given:
        if name not in valid:
            raise InputError(f"{caller} has no option '{name}'. {suggest(name, valid)}")
    return Options(**{_FLAG_NAMES.get(name, name): value for name, value in given.items()})


@in_pythons_terms()
def compare(results_or_frame: Any, **options: Any) -> ComparisonView:
    """Rank methods and test their differences, on the first metric unless `metric` names others.

    Give results, a DataFrame of scores, or one or more paths as for `mcc stats`. The options are
    its flags, as in `test="nemenyi"` or `across_learners=True`.
    """
    chosen, given = options_from(options, "compare"), results_or_frame
    if isinstance(given, pd.DataFrame):
        experiments = [read_score_frame(given, chosen)]
    else:
        paths = given if isinstance(given, list | tuple) else [given]
        if not paths or not all(isinstance(each, str | os.PathLike) for each in paths):
            raise InputError(
                f"Cannot compare this {type(given).__name__}. Give results, a DataFrame or a path."
            )
        experiments = load_experiments([Path(each).expanduser() for each in paths], chosen)
    return ComparisonView(analyse(experiments, chosen, first_metric_only=True))
