"""Scatter plots, curves and bars."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from mcc.report.figures.canvas import (
    COLOURS,
    GUIDE,
    MARKERS,
    legend_beside,
    plot_area,
    plot_grid,
    short,
)

_SIZE = (4.4, 3.0)
_GRID_COLUMNS = 4
_MOST_MARKED_POINTS = 25
_HATCHES = ("", "////", "....", "xxxx")


@dataclass(frozen=True)
class Series:
    """One curve or cloud of points in a plot."""

    name: str
    """Empty to stay out of the legend."""
    x: ArrayLike
    y: ArrayLike
    errors: ArrayLike | None = None
    """Half the height of a band around a curve."""
    style: tuple[int, int] | None = None
    """The numbers of its colour and its marker, to keep them across figures."""
    band: tuple[ArrayLike, ArrayLike] | None = None
    """In place of `errors`, the band's lower and upper edge."""


def _look(series: Series, place: int) -> dict[str, Any]:
    colour, marker = series.style or (place, place)
    return {"color": COLOURS[colour % len(COLOURS)], "marker": MARKERS[marker % len(MARKERS)]}


def _log_x(axes: Axes, ticks: int) -> None:
    low, high = axes.dataLim.intervalx
    if low <= 0:
        return
    axes.set_xscale("log")
    steps = (1, 2, 5) if high / low < 10 ** (ticks / 2.6) else (1,)
    locator = (
        LogLocator(subs=steps, numticks=7)
        if high / low >= 8
        else MaxNLocator(ticks, steps=[1, 2, 5, 10])
    )
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _diagonal(axes: Axes) -> None:
    limits = (*axes.get_xlim(), *axes.get_ylim())
    ends = (min(limits), max(limits))
    axes.plot(ends, ends, color=GUIDE, lw=0.8, zorder=0)
    axes.set(xlim=ends, ylim=ends)


def _finish(axes: Axes, x_label: str, y_label: str, log_x: bool, ticks: int = 6) -> None:
    axes.set(xlabel=short(x_label), ylabel=short(y_label))
    axes.locator_params(nbins=ticks, steps=[1, 2, 5, 10])
    if log_x:
        _log_x(axes, ticks)


def _draw_curves(axes: Axes, lines: Sequence[Series]) -> list[Artist]:
    handles: list[Artist] = []
    for place, line in enumerate(lines):
        x, y, look = np.asarray(line.x, float), np.asarray(line.y, float), _look(line, place)
        every = -(-len(x) // _MOST_MARKED_POINTS) or 1
        handles += axes.plot(x, y, lw=1.2, ms=4, markevery=every, **look)
        band = (
            line.band
            if line.errors is None
            else (np.subtract(y, line.errors), np.add(y, line.errors))
        )
        if band:
            axes.fill_between(x, *band, color=look["color"], alpha=0.15, lw=0)
    return handles


def _name_ticks(axes: Axes, x_names: Sequence[str], room: int) -> None:
    if names := [short(name, 30) for name in x_names]:
        fits = (max(map(len, names)) + 1) * len(names) <= room
        axes.set_xticks(range(len(names)), names, rotation=0 if fits else 90)


def curves(
    lines: Sequence[Series],
    x_label: str,
    y_label: str,
    *,
    log_x: bool = False,
    diagonal: bool = False,
    x_names: Sequence[str] = (),
) -> Figure:
    """With `x_names`, x counts from 0 along those names."""
    figure, axes = plot_area(max(_SIZE[0], 0.22 * len(x_names)), _SIZE[1])
    handles = _draw_curves(axes, lines)
    _finish(axes, x_label, y_label, log_x)
    if diagonal:
        _diagonal(axes)
    _name_ticks(axes, x_names, 45)
    legend_beside(axes, handles, [line.name for line in lines])
    return figure


def curve_grid(
    panels: Mapping[str, Sequence[Series]],
    x_label: str,
    y_label: str,
    *,
    log_x: bool = False,
    x_names: Sequence[str] = (),
) -> Figure:
    """Small titled plots of `curves`, which share the x axis and a legend."""
    figure, areas = plot_grid(len(panels), _GRID_COLUMNS, side=1.7, gap=0.65)
    named: dict[str, Artist] = {}
    for place, (title, lines) in enumerate(panels.items()):
        axes, is_lowest = areas[place], place >= len(areas) - _GRID_COLUMNS
        named |= dict(zip([each.name for each in lines], _draw_curves(axes, lines), strict=True))
        _finish(axes, x_label * is_lowest, y_label * (place % _GRID_COLUMNS == 0), log_x, ticks=3)
        _name_ticks(axes, x_names if is_lowest else [""] * len(x_names), 20)
        axes.set_title(short(title, 26))
    legend_beside(areas[:_GRID_COLUMNS][-1], list(named.values()), list(named))
    return figure


def gain_panels(panels: Mapping[str, Sequence[Series]], y_label: str) -> Figure:
    """Scatter plots of the same gains, each against the positive quantity that names it."""
    figure, areas = plot_grid(len(panels), _GRID_COLUMNS, side=1.7, gap=0.3)
    for axes, (x_label, clouds) in zip(areas, panels.items(), strict=True):
        axes.axhline(0, color=GUIDE, lw=0.8, zorder=0)
        handles = [
            axes.plot(cloud.x, cloud.y, ls="", ms=4.5, alpha=0.75, mew=0, **_look(cloud, place))[0]
            for place, cloud in enumerate(clouds)
        ]
        _finish(axes, x_label, y_label * (axes is areas[0]), log_x=True, ticks=3)
        axes.tick_params(labelleft=axes is areas[0])
    legend_beside(areas[-1], handles, [cloud.name for cloud in clouds])
    return figure


def scatter(
    clouds: Sequence[Series],
    x_label: str,
    y_label: str,
    *,
    log_x: bool = False,
    trend: bool = False,
) -> Figure:
    """`trend` adds each cloud's least-squares line."""
    figure, axes = plot_area(*_SIZE)
    handles = []
    for place, cloud in enumerate(clouds):
        x, y, look = np.asarray(cloud.x, float), np.asarray(cloud.y, float), _look(cloud, place)
        handles += axes.plot(x, y, ls="", ms=6, alpha=0.8, mew=0, **look)
        known = np.isfinite(x + y)
        if trend and len(along := np.unique(x[known])) > 1:
            fitted = np.polyval(np.polyfit(x[known], y[known], 1), along)
            axes.plot(along, fitted, color=look["color"], lw=1)
    _finish(axes, x_label, y_label, log_x)
    legend_beside(axes, handles, [cloud.name for cloud in clouds])
    return figure


def head_to_head(scores: pd.DataFrame, subject: str, rivals: Sequence[str]) -> Figure:
    """A scatter plot of one column against each of some others, with a point for each row."""
    figure, areas = plot_grid(len(rivals), _GRID_COLUMNS, side=1.75, gap=0.75)
    for axes, rival in zip(areas, rivals, strict=True):
        axes.plot(scores[rival], scores[subject], "o", color=COLOURS[0], ms=4, alpha=0.7, mew=0)
        _diagonal(axes)
        axes.locator_params(nbins=3, steps=[1, 2, 5, 10])
        axes.set_xlabel(textwrap.fill(short(rival), 22))
    for axes in areas[::_GRID_COLUMNS]:
        axes.set_ylabel(textwrap.fill(short(subject), 22))
    return figure


def grouped_bars(values: pd.DataFrame, value_label: str, decimals: int = 2) -> Figure:
    """A group for each row and a colour for each column. Bars lie flat, so any name fits."""
    groups, size = values.shape
    step = size + (1 if size > 1 else 0.3)
    figure, axes = plot_area(_SIZE[0], 0.16 * (groups * step + 1))
    starts = np.arange(groups) * step
    handles = []
    for place, column in enumerate(values.columns):
        known = values[column].notna().to_numpy()
        bars = axes.barh(
            starts[known] + place,
            values[column][known],
            height=0.9,
            color=COLOURS[place % len(COLOURS)],
            hatch=_HATCHES[place // len(COLOURS) % len(_HATCHES)],
            edgecolor="white",
            lw=0,
        )
        axes.bar_label(bars, fmt=f"%.{decimals}f", padding=3, fontsize=8)
        handles += bars.patches[:1]
    axes.set_yticks(starts + (size - 1) / 2, [short(name) for name in values.index])
    axes.set(ylim=(starts[-1] + size, -1), xlabel=short(value_label))
    axes.margins(x=0.16)
    axes.locator_params(axis="x", nbins=6)
    if size > 1:
        legend_beside(axes, handles, [str(name) for name in values.dropna(axis=1, how="all")])
    return figure
