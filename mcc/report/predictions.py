"""What the figures need of the stored predictions, in one pass and a few small tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.report.focus import best_of_each_learner, best_panel, fair_methods
from mcc.report.saved import Columns, load_table, save_table
from mcc.results.folder import StoredRun, has_predictions, stored_runs
from mcc.results.record import Outcome
from mcc.stats.experiment import Experiment
from mcc.stats.method_names import Parts
from mcc.stats.panels import Panel
from mcc.stats.predictions import labels_only

Rows = list[tuple[object, ...]]

_BINS = 10
_MOST_RECALL_METHODS = 8
_METHOD: Columns = {"group": str, "method": str}
# Methods are named as they are shown, and come best first within their group. Recall is that of the
# best group's best methods, oracles aside. Confusion is the first one's, less its empty cells.
_COLUMNS: dict[str, Columns] = {
    "times": {**_METHOD, "metric": str, "score": float, "seconds": float},
    "reliability": {**_METHOD, "rows": int, "confidence": float, "accuracy": float},
    "recall": {**_METHOD, "dataset": str, "class": str, "recall": float},
    "confusion": {**_METHOD, "dataset": str, "true": str, "predicted": str, "rows": int},
}


def _outcomes(folder: Path, panels: list[Panel]) -> Iterator[tuple[Panel, str, StoredRun, Outcome]]:
    """Yield the stored outcomes that the panels' scores count, so figures and tables agree."""
    for run in stored_runs(folder):
        for panel in panels:
            same_sweep = all(run.sweep.get(key, "") == text for key, text in panel.sweep.items())
            if not same_sweep or (run.dataset, str(run.repeat)) not in panel.scores.index:
                continue
            for method in panel.methods:
                learner, reduction, selection = panel.parts[method]
                if learner == run.learner and (reduction, selection) in run.methods:
                    yield panel, method, run, run.methods[reduction, selection]


def calibration_sums(outcome: Outcome, is_right: Floats) -> Floats:
    """Rows, summed confidence and right answers, by bin of the predicted class's probability."""
    confidence = outcome.probabilities[np.arange(len(is_right)), outcome.predicted]
    bins = np.clip((np.nan_to_num(confidence) * _BINS + 1e-6).astype(int), 0, _BINS - 1)
    return np.array([np.bincount(bins, w, _BINS) for w in (None, confidence, is_right)], float).T


def _confusion(run: StoredRun, outcome: Outcome) -> pd.DataFrame:
    classes = run.record.classes
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (run.record.labels, outcome.predicted), 1)
    return pd.DataFrame(counts, classes, classes)


def _class_rows(
    best: Panel, leaders: list[str], confusions: dict[tuple[str, str], pd.DataFrame]
) -> dict[str, Rows]:
    recall: Rows = []
    cells: Rows = []
    for dataset, method in filter(confusions.__contains__, product(best.datasets, leaders)):
        place, table = (best.group, best.label(method), dataset), confusions[dataset, method]
        classes, counts = list(table.index), table.to_numpy(int)
        recall += [
            (*place, name, round(counts[row, row] / counts[row].sum(), 3))
            for row, name in enumerate(classes)
            if counts[row].any()
        ]
        if method == leaders[0]:
            cells += [
                (*place, classes[row], classes[column], counts[row, column])
                for row, column in np.argwhere(counts + np.eye(len(classes)))
            ]
    return {"recall": recall, "confusion": cells}


def _aggregate(
    folder: Path, panels: list[Panel], no_probabilities: frozenset[Parts]
) -> dict[str, Rows]:
    best = best_panel(panels)
    leaders = fair_methods(best)[:_MOST_RECALL_METHODS]
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    calibration: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros((_BINS, 3)))
    confusions: dict[tuple[str, str], pd.DataFrame] = {}
    for panel, method, run, outcome in _outcomes(folder, panels):
        seconds[panel.group, method].append(outcome.info["seconds"])
        is_right = outcome.predicted == run.record.labels
        calibration[panel.group, method] += calibration_sums(outcome, is_right)
        if panel is best and method in leaders:
            counts = _confusion(run, outcome)
            if (earlier := confusions.get((run.dataset, method))) is not None:
                counts = earlier.add(counts, fill_value=0).fillna(0)
            confusions[run.dataset, method] = counts
    times: Rows = []
    bins: Rows = []
    for panel in panels:
        for method in (name for name in panel.mean_ranks if (panel.group, name) in seconds):
            key, shown = (panel.group, method), (panel.group, panel.label(method))
            times.append((*shown, panel.metric, panel.means[method].mean(), np.mean(seconds[key])))
            # Calibration reads probabilities, whatever the panel's metric does.
            shown = panel.group, replace(panel, labels_only=no_probabilities).label(method)
            bins += [
                (*shown, int(n), sure / n, right / n) for n, sure, right in calibration[key] if n
            ]
    return {"times": times, "reliability": bins, **_class_rows(best, leaders, confusions)}


def prediction_tables(experiment: Experiment, panels: Sequence[Panel]) -> dict[str, pd.DataFrame]:
    """For panels of one metric. Under a sweep, each learner is taken at its best swept value."""
    folder = experiment.folders[0]
    if has_predictions(folder):
        own = [replace(p, scores=p.scores.drop(columns=p.published)) for p in panels]
        shown = best_of_each_learner([panel for panel in own if panel.methods] or panels)
        for name, rows in _aggregate(folder, shown, labels_only(experiment)).items():
            save_table(folder, name, pd.DataFrame(rows, columns=list(_COLUMNS[name])))
    return {name: load_table(folder, name, columns) for name, columns in _COLUMNS.items()}
