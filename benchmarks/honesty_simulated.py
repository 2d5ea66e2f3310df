"""Does the announced score hold? Simulated studies, in which the truth is known.

    python benchmarks/honesty_simulated.py [--trials 160] [--seed 2]

A trial draws a table, scores 20 small classifiers on its splits, and stores a results folder. mcc's
answer from that folder is then compared with the truth: the winner, fitted to all rows and scored
on 3,000 new ones. The classifiers are a few lines of NumPy, so that many trials are cheap.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.model_selection import GroupShuffleSplit, StratifiedKFold, StratifiedShuffleSplit
from tabulate import tabulate

from mcc.common.metrics import METRICS, Metric, make_metric
from mcc.common.spreadsheet import csv_text
from mcc.results.folder import IDENTITY_COLUMNS, INDEX, MANIFEST, SCORES, record_path
from mcc.results.record import Outcome, Record
from mcc.stats.answer import Answer, find_answer
from mcc.stats.experiment import Experiment
from mcc.stats.own_metrics import store_sums
from mcc.stats.results_folder import read_results

CLASSES = ["a", "b", "c"]
NEW_ROWS = 3000


def worst_recall(labels: np.ndarray, predicted: np.ndarray) -> float:
    """A user's own metric, and an awkward one: it is not smooth."""
    return min(np.mean(predicted[labels == each] == each) for each in np.unique(labels))


@dataclass(frozen=True)
class World:
    """A kind of table. Each method reads three columns of its own, and one that all share."""

    name: str
    rows: int = 150
    signal: tuple[float, float] = (0, 0)
    """How far the classes lie apart in the first method's columns, and in the last's."""
    shares: tuple[float, ...] = (1 / 3, 1 / 3, 1 / 3)
    metric: str = "accuracy"
    rows_per_subject: int = 1
    folds: int = 0
    """With none, ten random splits each test a third."""
    methods: int = 20
    neighbours: bool = False
    """Whether the methods are 5-NN, and not nearest centroids."""

    @property
    def measure(self) -> Metric:
        return METRICS.get(self.metric) or make_metric(worst_recall)

    def table(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Return (methods, rows, 4) features, the labels and the subjects."""
        subjects = np.arange(rows) // self.rows_per_subject
        labels = rng.choice(3, subjects[-1] + 1, p=self.shares)[subjects]
        noise = rng.normal(size=(2, self.methods, rows, 4))
        noise[..., 3] = noise[:, :1, :, 3]
        features = 0.8 * noise[0][:, subjects] + 0.6 * noise[1]
        features[:, np.arange(rows), labels] += np.linspace(*self.signal, self.methods)[:, None]
        return features, labels, subjects

    def probabilities(self, train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> np.ndarray:
        is_of = np.eye(3)[labels]
        if self.neighbours:
            distances = cdist(test, train)
            nearest = distances <= np.partition(distances, 4)[:, 4:5]
            votes = (nearest * (1 - 0.01 * distances)) @ is_of + 0.1
            return votes / votes.sum(axis=1, keepdims=True)
        centroids = is_of.T @ train / np.maximum(is_of.sum(axis=0), 1)[:, None]
        return softmax(-cdist(test, centroids, "sqeuclidean") / 2, axis=1)

    def splitter(self, seed: int) -> StratifiedKFold | StratifiedShuffleSplit | GroupShuffleSplit:
        if self.folds:
            return StratifiedKFold(self.folds, shuffle=True, random_state=seed)
        kind = GroupShuffleSplit if self.rows_per_subject > 1 else StratifiedShuffleSplit
        return kind(10, test_size=1 / 3, random_state=seed)


UNEQUAL = (0.6, 0.3, 0.1)
WORLDS = [
    World("Noise"),
    World("Noise, 5-NN, 5 folds", neighbours=True, folds=5),
    World("Noise, 30 subjects of 8 rows", 240, rows_per_subject=8),
    World("Equal methods, unequal classes", 300, (1.5, 1.5), UNEQUAL, "balanced_accuracy"),
    World("Unequal methods, 60 rows", 60, (1, 2.5), metric="macro_f1"),
    World("Unequal methods, 1,000 rows, 5 folds", 1000, (1, 1.5), metric="auc", folds=5),
    World("Equal methods, own metric, 5 folds", 300, (1.5, 1.5), metric="worst_recall", folds=5),
]


def _store_study(world: World, table: tuple[np.ndarray, ...], folder: Path, seed: int) -> None:
    """Two learners share the methods, as in a study that compares reductions under each."""
    features, labels, subjects = table
    rows, index, metric = [[*IDENTITY_COLUMNS, world.metric]], [], world.measure
    groups = subjects if world.rows_per_subject > 1 else None
    (folder / "predictions").mkdir(exist_ok=True)
    for repeat, (train, test) in enumerate(world.splitter(seed).split(labels, labels, groups)):
        record = Record(CLASSES, test, labels[test], units=subjects[test])
        for learner in range(2):
            methods = []
            for place in range(learner, world.methods, 2):
                own, name = features[place], str(place)
                chances = world.probabilities(own[train], labels[train], own[test])
                record.outcomes[name] = Outcome(chances.argmax(axis=1), chances, {})
                score = metric(labels[test], chances.argmax(axis=1), chances)
                rows.append(["table", repeat, learner, name, "none", score])
                methods.append({"reduction": name, "selection": "none", "key": name})
            run = {"dataset": "table", "repeat": repeat, "learner": str(learner), "sweep": {}}
            index.append(run | {"file": str(repeat), "methods": methods})
        record_path(folder, str(repeat)).write_bytes(record.to_bytes())
    manifest = {
        "format": 1,
        "name": world.name,
        "config": {"metrics": [{"name": world.metric, "kind": world.metric}]},
        "sweep": [],
        "metrics": {world.metric: {"higher_is_better": metric.higher_is_better}},
        "datasets": [{"name": "table", "train": len(train), "test": len(test)}],
    }
    (folder / SCORES).write_text(csv_text(rows))
    (folder / INDEX).write_text(json.dumps(index))
    (folder / MANIFEST).write_text(json.dumps(manifest))
    store_sums(folder, {world.metric: metric})


def trial(world: World, rng: np.random.Generator) -> dict[str, float]:
    features, labels, _ = table = world.table(world.rows, rng)
    with tempfile.TemporaryDirectory() as folder:
        _store_study(world, table, Path(folder), int(rng.integers(2**31)))
        best = find_answer(read_results(Path(folder))).overall
    truth, winner = 1 / 3, int(best["reduction"])
    if any(world.signal):
        new_features, new_labels, _ = world.table(NEW_ROWS, rng)
        chances = world.probabilities(features[winner], labels, new_features[winner])
        truth = world.measure(new_labels, chances.argmax(axis=1), chances)
    return {
        "plain_bias": best["score"] - truth,
        "bias": best["expected"] - truth,
        "coverage": best["expected_low"] <= truth <= best["expected_high"],
        "width": best["expected_high"] - best["expected_low"],
        "false_win": bool(best["better_than"]) if len(set(world.signal)) == 1 else np.nan,
        "false_lead": np.nan if any(world.signal) else best["beats_baseline"],
    }


def trials(world: World, n: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, *world.name.encode()])
    return pd.DataFrame([trial(world, rng) for _ in range(n)], dtype=float)


def answer_on_equal_methods(
    families: int, relatives: int, learners: int, rng: np.random.Generator
) -> Answer:
    """Scores across data sets, of two methods for each learner. A family shares its luck."""
    luck = rng.normal(size=(families, 1, learners, 2))
    scores = 0.8 + 0.01 * (luck + 0.5 * rng.normal(size=(families, relatives, learners, 2)))
    names = [f"{family}-{member}" for family in range(families) for member in range(relatives)]
    keys = product(names, ["0"], map(str, range(learners)), "ab", ["none"])
    table = pd.DataFrame(keys, columns=IDENTITY_COLUMNS).assign(accuracy=scores.ravel())
    facts = [{"name": name, "family": name.partition("-")[0]} for name in names]
    return find_answer(Experiment("equal", table, {"accuracy": True}, manifest={"datasets": facts}))


ACROSS = {
    "20 data sets, 10 equal methods": (20, 1, 5),
    "12 families of 3 data sets, 4 equal methods": (12, 3, 2),
}


def false_wins(shape: tuple[int, int, int], n: int, seed: int) -> float:
    rng = np.random.default_rng([seed, *shape])
    answers = (answer_on_equal_methods(*shape, rng) for _ in range(n))
    return float(np.mean([bool(each.overall["better_than"]) for each in answers]))


def _percent(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=160)
    parser.add_argument("--seed", type=int, default=2)
    arguments, rows = parser.parse_args(), []
    for world in WORLDS:
        found = trials(world, arguments.trials, arguments.seed)
        mean, error = found.mean(), found["bias"].sem()
        biases = f"{100 * mean.plain_bias:+.1f}", f"{100 * mean.bias:+.1f} ± {100 * error:.1f}"
        interval = _percent(mean.coverage), f"{100 * mean.width:.1f}"
        false = _percent(mean.false_win), _percent(mean.false_lead)
        rows.append([world.name, world.metric, *biases, *interval, *false])
    for name, shape in ACROSS.items():
        share = false_wins(shape, arguments.trials, arguments.seed)
        rows.append([name, "accuracy", "", "", "", "", _percent(share), ""])
    header = ["Simulation", "Metric", "Bias of the mean", "Bias of expected", "Coverage", "Width"]
    header += ["False wins", "Falsely beats baseline"]
    print(
        f"{arguments.trials} trials each. Biases and widths are in points; ± is a standard error."
    )
    print(tabulate(rows, header, "pipe", disable_numparse=True))


if __name__ == "__main__":
    main()
