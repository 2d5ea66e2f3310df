"""What the figures need of the stored predictions, in one pass and a few small tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mcc.arrays import Floats
from mcc.report.labels import label
from mcc.report.saved import Columns, load_table, save_table
from mcc.results.folder import StoredRun, has_predictions, stored_runs
from mcc.results.record import Outcome
from mcc.stats.panels import Panel

_BINS = 10
_METHOD: Columns = {"group": str, "method": str}
_COLUMNS: dict[str, Columns] = {
    "times": {**_METHOD, "metric": str, "score": float, "seconds": float},
    "reliability": {**_METHOD, "rows": int, "confidence": float, "accuracy": float},
    "recall": {**_METHOD, "dataset": str, "class": str, "recall": float},
    "confusion": {**_METHOD, "dataset": str, "true": str, "predicted": str, "rows": int},
}


@dataclass(frozen=True)
class PredictionTables:
    """Methods are named as they are shown, and come best first within their group."""

    times: pd.DataFrame
    reliability: pd.DataFrame
    recall: pd.DataFrame
    """For the methods of the best group."""
    confusion: pd.DataFrame
    """For that group's first-ranked method. Only cells with rows, and the diagonal."""


def _fair_methods(panel: Panel) -> list[str]:
    return [name for name in panel.mean_ranks if name not in panel.oracles] or panel.methods


def _merit(panel: Panel) -> tuple[int, float]:
    score = panel.means[_fair_methods(panel)[0]].mean()
    return len(panel.datasets), score if panel.higher_is_better else -score


def _best_of_each_learner(panels: Sequence[Panel]) -> list[Panel]:
    learners = dict.fromkeys(panel.learner for panel in panels)
    return [max((p for p in panels if p.learner == name), key=_merit) for name in learners]


def _outcomes(folder: Path, panels: list[Panel]) -> Iterator[tuple[Panel, str, StoredRun, Outcome]]:
    """Only those that the panels' scores count, so that figures and tables agree."""
    for run in stored_runs(folder):
        for panel in panels:
            same_sweep = all(run.sweep.get(key, "") == text for key, text in panel.sweep.items())
            if not same_sweep or (run.dataset, str(run.repeat)) not in panel.scores.index:
                continue
            for method in panel.methods:
                learner, reduction, selection = panel.parts[method]
                if learner == run.learner and (reduction, selection) in run.methods:
                    yield panel, method, run, run.methods[reduction, selection]


def _calibration_sums(outcome: Outcome, is_right: Floats) -> Floats:
    """Rows, summed confidence and right answers, by bin of the predicted class's probability."""
    confidence = outcome.probabilities[np.arange(len(is_right)), outcome.predicted]
    bins = np.clip((np.nan_to_num(confidence) * _BINS + 1e-6).astype(int), 0, _BINS - 1)
    return np.array([np.bincount(bins, w, _BINS) for w in (None, confidence, is_right)], float).T


def _aggregate(folder: Path, panels: list[Panel]) -> dict[str, list[tuple[object, ...]]]:
    best = max(panels, key=_merit)
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    calibration: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros((_BINS, 3)))
    confusions: dict[tuple[str, str], pd.DataFrame] = {}
    for panel, method, run, outcome in _outcomes(folder, panels):
        labels, classes = run.record.labels, run.record.classes
        seconds[panel.group, method].append(outcome.info["seconds"])
        calibration[panel.group, method] += _calibration_sums(outcome, outcome.predicted == labels)
        if panel is best:
            counts = np.zeros((len(classes), len(classes)), int)
            np.add.at(counts, (labels, outcome.predicted), 1)
            total = pd.DataFrame(counts, classes, classes)
            if (earlier := confusions.get((run.dataset, method))) is not None:
                total = earlier.add(total, fill_value=0).fillna(0)
            confusions[run.dataset, method] = total

    rows: dict[str, list[tuple[object, ...]]] = {name: [] for name in _COLUMNS}
    for panel in panels:
        for method in (name for name in panel.mean_ranks if (panel.group, name) in seconds):
            key, shown = (panel.group, method), (panel.group, label(panel, method))
            score = panel.means[method].mean()
            rows["times"].append((*shown, panel.metric, score, np.mean(seconds[key])))
            rows["reliability"] += [
                (*shown, int(n), confidence / n, right / n)
                for n, confidence, right in calibration[key]
                if n
            ]
    leader = _fair_methods(best)[0]
    for key in ((dataset, method) for dataset in best.datasets for method in best.mean_ranks):
        if key not in confusions:
            continue
        place = (best.group, label(best, key[1]), key[0])
        classes, counts = list(confusions[key].index), confusions[key].to_numpy(int)
        rows["recall"] += [
            (*place, name, round(counts[row, row] / counts[row].sum(), 3))
            for row, name in enumerate(classes)
            if counts[row].any()
        ]
        if key[1] == leader:
            rows["confusion"] += [
                (*place, classes[row], classes[column], counts[row, column])
                for row, column in np.argwhere(counts + np.eye(len(classes)))
            ]
    return rows


def prediction_tables(folder: Path, panels: Sequence[Panel]) -> PredictionTables:
    """For panels of one metric. Under a sweep, each learner is taken at its best swept value."""
    if has_predictions(folder):
        for name, rows in _aggregate(folder, _best_of_each_learner(panels)).items():
            save_table(folder, name, pd.DataFrame(rows, columns=list(_COLUMNS[name])))
    return PredictionTables(**{name: load_table(folder, name, c) for name, c in _COLUMNS.items()})
