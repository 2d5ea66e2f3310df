"""A confusion matrix, with each class's recall beside it."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from mcc.common.arrays import Ints
from mcc.report.figures.canvas import COLOURS, plot_area, short

_MOST_NUMBERED = 10
_MOST_NAMED = 40


def confusion_matrix(counts: Ints, classes: Sequence[str]) -> Figure:
    """`counts[true, predicted]`. Shades and numbers are percentages of the true class."""
    k = len(classes)
    totals = counts.sum(axis=1)
    shares = 100 * counts / np.maximum(totals, 1)[:, None]
    side = max(1.5, 0.32 * k) if k <= _MOST_NUMBERED else min(max(3.2, 0.16 * k), 6.4)
    figure, axes = plot_area(side, side)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    if k <= _MOST_NUMBERED:
        for row, column in np.argwhere(shares >= 0.5):
            share = shares[row, column]
            ink = "white" if share > 55 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=ink, size=8)
    named = range(0, k, math.ceil(k / _MOST_NAMED))
    names = [short(classes[place], 24) for place in named]
    fits = max(map(len, names)) * 0.085 < side / len(names)
    axes.set_xticks(named, names, rotation=0 if fits else 90, size=8)
    axes.set_yticks(named, names, size=8)
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.tick_params(left=False, bottom=False)
    axes.spines[:].set_visible(True)

    recall = figure.add_axes((1 + 0.15 / side, 0, 0.9 / side, 1))
    edges = np.arange(k + 1) - 0.5
    recall.stairs(shares.diagonal(), edges, orientation="horizontal", fill=True, color=COLOURS[5])
    recall.set(xlim=(0, 100), ylim=(k - 0.5, -0.5), xticks=[0, 50, 100], yticks=[])
    recall.set_xlabel("Recall, %")
    if k <= _MOST_NAMED:
        for row in np.flatnonzero(totals).tolist():
            recall.text(104, row, f"{shares[row, row]:.0f}", va="center", size=8)
    return figure
