"""The curves of a sweep."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mcc.common.prose import counted
from mcc.report.document import Figure
from mcc.report.figures.plots import Series, curves
from mcc.report.labels import keyed
from mcc.stats.panels import Panel, short_keys


def _curve_figure(along: Sequence[Panel], key: str, title: str, methods: list[str]) -> Figure:
    # Means over different data sets would bend a curve for the wrong reason.
    shared = [name for name in along[0].datasets if all(name in p.datasets for p in along)]
    means = pd.DataFrame(p.means.loc[shared or p.datasets].mean().rename(p.label) for p in along)
    values = [panel.sweep[key] for panel in along]
    x = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    names = [] if np.isfinite(x).all() else values
    # Steps that grow, as in 10, 100, 1000, call for a logarithmic axis.
    log_x = not names and x.min() > 0 and np.median(x) < x.max() / 4
    lines = [
        Series(name, np.arange(len(x)) if names else x, means[name], style=(place, place))
        for place, name in enumerate(methods)
        if name in means
    ]
    metric = along[0].metric
    over = f"the {counted(len(shared), 'data set')} that every value has"
    text = f"Mean {metric} against {key}, over {over if shared else 'the data sets of each value'}."
    text = keyed(text, *along)
    x_label = key.rpartition(".")[2]
    draw = partial(curves, lines, x_label, f"Mean {metric}", log_x=log_x, x_names=names)
    return Figure(f"sweep {title} {metric}", f"{title}: {text}" if title else text, draw)


def sweep_figures(panels: Sequence[Panel]) -> list[Figure]:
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
        figures += [_curve_figure(along, key, title, methods) for title, along in by_title.items()]
    return figures
