"""Two kinds of figure that only the comparison with the thesis needs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from mcc.report.figures.canvas import COLOURS, GUIDE, MARKERS, legend_beside, plot_area, plot_grid

_MOST_MARKED_POINTS = 15
_OTHER_COLOURS = [colour for colour in COLOURS if colour != "#000000"] + ["#888888"]
_MOST_NAMED_CURVES = len(_OTHER_COLOURS)


def dot_rows(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    label: str,
    errors: pd.DataFrame | None = None,
    first_colour: int = 0,
) -> Figure:
    """A line for each row and a colour for each column: our dot filled, the thesis's open."""
    n_rows, n_columns = ours.shape
    figure, axes = plot_area(4.6, max(3.0, n_rows * (0.06 + 0.08 * n_columns)))
    handles: list[Artist] = []
    for place, column in enumerate(ours):
        y = np.arange(n_rows) + (place + 1) / (n_columns + 1)
        colour, marker = COLOURS[first_colour + place], MARKERS[first_colour + place]
        if errors is not None:
            axes.hlines(y, ours[column] - errors[column], ours[column] + errors[column], colour)
        axes.plot(theirs[column], y, marker, color=colour, mfc="none", ms=5, mew=0.8)
        handles += axes.plot(ours[column], y, marker, color=colour, ms=5, mew=0)
    handles += axes.plot([], [], "o", color="black", ms=5)
    handles += axes.plot([], [], "o", color="black", mfc="none", ms=5)
    for row in range(1, n_rows):
        axes.axhline(row, color=GUIDE, lw=0.4)
    if axes.get_xlim()[0] < 0:
        axes.axvline(0, color=GUIDE, lw=0.8, zorder=0)
    axes.set_yticks(np.arange(n_rows) + 0.5, list(ours.index))
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(n_rows, 0), xlabel=label)
    legend_beside(axes, handles, [*ours, "filled: ours", "open: thesis"])
    return figure


def curve_panels(
    panels: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str,
    *,
    bold: str = "",
    marks: Mapping[str, float] | None = None,
) -> Figure:
    """A panel for each table, with a curve for each column along its index.

    The column `bold` is drawn in black. `marks` puts a vertical line in a panel. Curves are named
    if they are few, and every panel has the same ones.
    """
    figure, areas = plot_grid(len(panels), 3, side=3.4 if len(panels) == 1 else 2.1, gap=0.7)
    same_curves = len({tuple(table) for table in panels.values()}) == 1
    named: dict[str, Artist] = {}
    for axes, (title, table) in zip(areas, panels.items(), strict=True):
        others = [column for column in table if column != bold]
        is_named = same_curves and len(others) <= _MOST_NAMED_CURVES
        for place, column in enumerate(others):
            marker = MARKERS[place] if is_named and len(table) <= _MOST_MARKED_POINTS else ""
            colour = _OTHER_COLOURS[place % len(_OTHER_COLOURS)]
            width = 1.1 if len(others) <= _MOST_NAMED_CURVES else 0.5
            (line,) = axes.plot(table[column].dropna(), color=colour, lw=width, marker=marker, ms=3)
            named |= {column: line} if is_named else {}
        if bold in table:
            (named[bold],) = axes.plot(table[bold].dropna(), color="black", lw=2)
        if marks and title in marks:
            axes.axvline(marks[title], color="black", lw=0.8, ls=":")
        axes.set_title(title if len(panels) > 1 else "")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    for axes in areas[::3]:
        axes.set_ylabel(y_label)
    for axes in areas[-3:]:
        axes.set_xlabel(x_label)
    legend_beside(areas[:3][-1], list(named.values()), list(named))
    return figure
