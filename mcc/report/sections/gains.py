"""On what kind of data a method gains."""

from functools import partial

import pandas as pd

from mcc.report.document import Figure
from mcc.report.figures.plots import Series, gain_panels
from mcc.report.labels import caption, panel_title
from mcc.stats.dataset_choice import PROPERTIES
from mcc.stats.panels import Panel

_FEWEST_DATASETS = 3


def gain_figures(
    panel: Panel, subject: str, rivals: list[str], facts: pd.DataFrame
) -> list[Figure]:
    """Plot the subject's lead against each property in which the data sets of `facts` differ."""
    facts = facts.groupby("name").max().reindex(panel.datasets)[list(PROPERTIES)]
    varying = [name for name in facts if facts[name].nunique() > 1]
    if len(facts) < _FEWEST_DATASETS or not varying:
        return []
    sign = 1 if panel.higher_is_better else -1
    gains = sign * panel.means[rivals].rsub(panel.means[subject], axis=0).rename(
        columns=panel.label
    )
    name = panel.label(subject)
    clouds = {
        each.capitalize(): [Series(f"over {rival}", facts[each], gains[rival]) for rival in gains]
        for each in varying
    }
    text = f"The gain of {name} on each data set, against the set's properties. It wins above zero."
    if "imbalance" in varying:
        text += " Imbalance is the largest class's rows over the smallest's."
    numbers = pd.concat(
        facts.assign(group=panel.group, metric=panel.metric, method=name, rival=rival, gain=gain)
        for rival, gain in gains.items()
    )
    draw = partial(gain_panels, clouds, f"Gain in {panel.metric}")
    table = "gains", numbers.rename_axis("dataset").reset_index()
    return [Figure(f"gains {panel_title(panel)}", caption(panel, text), draw, table)]
