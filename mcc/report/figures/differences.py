"""How far each method lies from the best one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from mcc.common.arrays import Floats
from mcc.report.figures.canvas import COLOURS, GUIDE, plot_area, short
from mcc.stats.effect import Effect

_OUTLYING_PERCENT = 5


@dataclass(frozen=True)
class Gap:
    """One method's score less the best method's."""

    name: str
    score: str
    """Its mean score, as it is printed beside its row."""
    points: Floats
    """The difference on each data set, or in each repeat."""
    effect: Effect
    significant: bool = False


def _limits(gaps: Sequence[Gap]) -> tuple[float, float]:
    """Room for every interval and most points, so that one collapse does not flatten the rest."""
    points = np.concatenate([gap.points for gap in gaps])
    ends = [end for gap in gaps for end in (gap.effect.low, gap.effect.high)]
    ends += [0, *np.percentile(points, [_OUTLYING_PERCENT, 100 - _OUTLYING_PERCENT])]
    margin = 0.06 * (max(ends) - min(ends)) or 0.01
    return min(ends) - margin, max(ends) + margin


def difference_plot(gaps: Sequence[Gap], x_label: str) -> Figure:
    """A row for each method: its points, and their estimate with its interval."""
    figure, axes = plot_area(5.2, 0.24 * (len(gaps) + 0.5))
    low, high = _limits(gaps)
    axes.axvline(0, color=GUIDE, lw=0.8, zorder=0)
    for row, gap in enumerate(gaps):
        points, colour = gap.points, COLOURS[4 if gap.significant else 0]
        sides = {"<": points < low, "o": (points >= low) & (points <= high), ">": points > high}
        for marker, chosen in sides.items():
            x = np.clip(points[chosen], low, high)
            y, size = np.full(len(x), row + 0.22), 3.5 if marker == "o" else 5.5
            axes.plot(x, y, marker, color="#707070", ms=size, mew=0, alpha=0.45, clip_on=False)
        axes.plot([gap.effect.low, gap.effect.high], [row, row], color=colour, lw=1.6)
        face = colour if gap.significant else "white"
        axes.plot(gap.effect.estimate, row, "D", color=colour, mfc=face, ms=5)
        axes.text(1.03, row, gap.score, va="center", transform=axes.get_yaxis_transform())
    axes.set_yticks(range(len(gaps)), [short(gap.name) for gap in gaps])
    axes.set(xlim=(low, high), ylim=(len(gaps) - 0.25, -0.75), xlabel=short(x_label, 80))
    axes.tick_params(axis="y", length=0, pad=6)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    return figure
