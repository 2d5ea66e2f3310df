"""The posterior of the Bayesian signed-rank test, on its simplex (Benavoli et al. 2017)."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from mcc.common.arrays import Floats
from mcc.report.figures.canvas import GUIDE, plot_grid, short
from mcc.stats.bayes import Posterior

# For a's lead, equivalence and b's lead.
_CORNERS = np.array([[0, 0], [0.5, np.sqrt(0.75)], [1, 0]])


@dataclass(frozen=True)
class Simplex:
    """Two methods, and the posterior of their difference."""

    a: str
    b: str
    samples: Floats
    """(3, samples): the chances that a leads, that neither does, and that b does."""
    posterior: Posterior


def posterior_plot(pairs: Sequence[Simplex]) -> Figure:
    figure, areas = plot_grid(len(pairs), 4, side=1.9, gap=0.4)
    for axes, pair in zip(areas, pairs, strict=True):
        x, y = _CORNERS.T @ pair.samples
        axes.hexbin(
            x, y, gridsize=30, extent=(0, 1, 0, 1), mincnt=1, cmap="YlGnBu", bins="log", lw=0
        )
        axes.fill(*_CORNERS.T, fill=False, lw=0.8)
        for middle in (_CORNERS + np.roll(_CORNERS, 1, axis=0)) / 2:
            axes.plot(*np.transpose([middle, _CORNERS.mean(axis=0)]), color=GUIDE, lw=0.8)
        odds = pair.posterior
        axes.text(0.5, 0.93, f"equivalent\n{odds.equivalent:.3f}", ha="center")
        for side, name, chance in ((0, pair.a, odds.a_better), (1, pair.b, odds.b_better)):
            text = f"{textwrap.fill(short(name), 14, break_long_words=False)}\n{chance:.3f}"
            axes.text(side, -0.05, text, ha="right" if side else "left", va="top")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        axes.set_axis_off()
    return figure
