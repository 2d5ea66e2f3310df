"""The curves of a sweep."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from mcc.common.prose import counted
from mcc.report.document import Figure
from mcc.report.figures.plots import Series, curve_grid, curves
from mcc.report.labels import keyed
from mcc.stats.panels import Panel, short_keys

_ALL = ""
"""The data set under which the mean over all of them is listed."""
_SAVED_COLUMNS = "group metric key value dataset method mean low high"


def _numbers(panel: Panel, datasets: list[str], alpha: float) -> pd.DataFrame:
    """Each method's mean and corrected t interval, on each data set and over `datasets`."""
    means, n = panel.means.copy(), panel.repeats.copy()
    fractions = n.index.map(panel.test_fraction).to_numpy(float)
    errors, freedom = (
        panel.deviations.mul(np.sqrt(1 / n + fractions / (1 - fractions)), axis=0),
        n - 1,
    )
    # The errors of a family add up in full, and those of different families in squares.
    family = {name: panel.families.get(name, name) for name in datasets}
    squares = errors.groupby(family).sum(min_count=1) ** 2
    errors.loc[_ALL] = np.sqrt(squares.sum(skipna=False)) / len(datasets)
    means.loc[_ALL], freedom[_ALL] = means.loc[datasets].mean(), freedom.groupby(family).min().sum()
    margins = errors.mul(special.stdtrit(freedom, 1 - alpha / 2), axis=0)
    tables = {"mean": means, "low": means - margins, "high": means + margins}
    cells = {name: each.to_numpy().ravel().clip(*panel.limits) for name, each in tables.items()}
    names = product(means.index, map(panel.label, means))
    return pd.DataFrame(names, columns=["dataset", "method"]).assign(**cells)


def _curve_figures(
    along: Sequence[Panel], key: str, title: str, methods: list[str], alpha: float
) -> list[Figure]:
    # Means over different data sets would bend a curve for the wrong reason.
    shared = [name for name in along[0].datasets if all(name in p.datasets for p in along)]
    values = [panel.sweep[key] for panel in along]
    x = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    names = [] if np.isfinite(x).all() else values
    # Steps that grow, as in 10, 100, 1000, call for a logarithmic axis.
    log_x = not names and x.min() > 0 and np.median(x) < x.max() / 4
    numbers = pd.concat(
        _numbers(panel, shared or panel.datasets, alpha).assign(value=value, x=at)
        for panel, value, at in zip(along, values, range(len(x)) if names else x, strict=True)
    )
    lines = {
        dataset: [
            Series(
                name, own["x"], own["mean"], style=(place, place), band=(own["low"], own["high"])
            )
            for place, name in enumerate(methods)
            if len(own := rows[rows["method"] == name])
        ]
        for dataset, rows in numbers.groupby("dataset", sort=False)
    }
    metric, opening = along[0].metric, f"{title}: " if title else ""
    style: dict[str, Any] = {"x_label": key.rpartition(".")[2], "log_x": log_x, "x_names": names}
    band = f" A band is the corrected t test's {100 * (1 - alpha):.3g}% interval, over the repeats."
    band *= bool(numbers["low"].notna().any())
    over = f"the {counted(len(shared), 'data set')} that every value has"
    text = f"Mean {metric} against {key}, over {over if shared else 'the data sets of each value'}."
    saved = numbers.assign(group=title, metric=metric, key=key)[_SAVED_COLUMNS.split()]
    draw = partial(curves, lines.pop(_ALL), y_label=f"Mean {metric}", **style)
    name = f"sweep {title} {metric}"
    figures = [Figure(name, keyed(opening + text + band, *along), draw, ("sweep", saved))]
    if len(lines) > 1:
        text = keyed(f"{opening}Mean {metric} against {key}, on each data set.{band}", *along)
        figures.append(
            Figure(f"{name} by data set", text, partial(curve_grid, lines, y_label=metric, **style))
        )
    return figures


def sweep_figures(panels: Sequence[Panel], alpha: float = 0.05) -> list[Figure]:
    """Draw each learner's panels of one metric, along the swept key with the most values."""
    methods = list(dict.fromkeys(panel.label(name) for panel in panels for name in panel.methods))
    figures = []
    for learner in dict.fromkeys(panel.learner for panel in panels):
        own = [panel for panel in panels if panel.learner == learner]
        short = short_keys(list(own[0].sweep))
        sizes = {key: len({panel.sweep[key] for panel in own}) for key in short}
        is_unaffected = all(panel.scores.equals(own[0].scores) for panel in own)
        # A sweep of one learner's settings leaves the others as they were.
        if len(own) < 2 or (is_unaffected and len(own) < len(panels)):
            continue
        key = max(sizes, key=sizes.__getitem__)
        by_title = defaultdict(list)
        for panel in own:
            fixed = [f"{short[k]}={text}" for k, text in panel.sweep.items() if k != key and text]
            by_title[", ".join(filter(None, [learner, *fixed]))].append(panel)
        for title, along in by_title.items():
            figures += _curve_figures(along, key, title, methods, alpha)
    return figures
