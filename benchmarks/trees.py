"""PPC over forests and over C4.5: mcc's trainers beside scikit-learn's forest and Weka's J48.

    python benchmarks/trees.py FILE... [--rows 300] [--pairs 6]

Every side fits the same two-class problems on the same filled-in rows and scores the same test
rows, on one thread. Times are CPU seconds, and leave out reading and encoding the table.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import mcc
from mcc.arrays import Floats, Ints
from mcc.data.encode import TableEncoder
from mcc.data.features import Features
from mcc.data.onehot import OneHot
from mcc.learners.base import LEFT_OUT, Query, Trainer
from mcc.learners.c45 import C45Trainer
from mcc.learners.forest import ForestTrainer

WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
DRIVER = Path(__file__).parent / "weka" / "PairModels.java"
Timed = tuple[Floats, float]
"""(problems, test rows) probabilities of label 1, and the CPU seconds that they took."""


@dataclass
class Job:
    """The two-class problems of PPC: for each pair, the pair alone, then against the rest."""

    training: Features
    test: Features
    classes: Any
    pairs: list[tuple[int, int]]
    problems: list[Ints]

    def predict(self, probabilities: Floats) -> Any:
        support = np.zeros((len(self.classes), len(self.test)))
        for (i, j), r, q in zip(self.pairs, probabilities[::2], probabilities[1::2], strict=True):
            support[i] += r * q
            support[j] += (1 - r) * q
        return self.classes[support.argmax(axis=0)]


def make_job(
    X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame, n_pairs: int | None = None
) -> Job:
    """With `n_pairs`, keep only a sample of the pairs: enough to time, but not to predict."""
    encoder = TableEncoder(X_train)
    training, test = encoder.transform(X_train), encoder.transform(X_test)
    typical = training.typical_row()
    classes, labels = np.unique(np.asarray(y_train), return_inverse=True)
    pairs = list(combinations(range(len(classes)), 2))
    pairs = [pairs[each] for each in np.random.default_rng(0).permutation(len(pairs))[:n_pairs]]
    problems = []
    for i, j in pairs:
        in_pair = (labels == i) | (labels == j)
        problems += [np.where(in_pair, labels == i, LEFT_OUT), in_pair.astype(np.int64)]
    return Job(training.filled(typical), test.filled(typical), classes, pairs, problems)


def time_mcc(kind: type[Trainer], job: Job) -> Timed:
    start = time.process_time()
    trainer, query = kind(job.training), Query(job.test)
    models = (trainer.fit(labels, 2, {}, seed) for seed, labels in enumerate(job.problems))
    probabilities = np.array([model.probabilities(query)[:, 1] for model in models])
    return probabilities, time.process_time() - start


def time_sklearn_forest(job: Job) -> Timed:
    """Use mcc's criterion and share of columns, with float32 input and no repeated checks."""
    one_hot = OneHot(job.training)
    training = one_hot.transform(job.training).astype(np.float32)
    test = one_hot.transform(job.test).astype(np.float32)
    n_tried = min((len(job.training.n_values) + 1).bit_length(), training.shape[1])
    probabilities = np.empty((len(job.problems), len(test)))
    start = time.process_time()
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for seed, labels in enumerate(job.problems):
            forest = RandomForestClassifier(
                100, criterion="entropy", max_features=n_tried, n_jobs=1, random_state=seed
            )
            forest.fit(training[labels != LEFT_OUT], labels[labels != LEFT_OUT])
            probabilities[seed] = forest.predict_proba(test) @ forest.classes_
    return probabilities, time.process_time() - start


def _as_arff(features: Features) -> str:
    lines = ["@relation rows"]
    for column, n_values in enumerate(features.n_values):
        codes = ",".join(str(float(code)) for code in range(n_values))
        lines.append(f"@attribute a{column} " + (f"{{{codes}}}" if n_values else "numeric"))
    lines += ["@attribute class {0,1}", "@data"]
    for row in np.where((features.n_values > 0) & (features.values < 0), np.nan, features.values):
        lines.append(",".join(map(repr, row.tolist())).replace("nan", "?") + ",0")
    return "\n".join(lines) + "\n"


def time_weka_j48(job: Job) -> Timed | None:
    """Return None without Weka, or without the JDK that runs the driver from its source."""
    if not (WEKA_JAR.is_file() and shutil.which("java") and shutil.which("javac")):
        return None
    symbols = np.array(["0", "1", "-"])
    contents = {
        "training.arff": _as_arff(job.training),
        "test.arff": _as_arff(job.test),
        "problems.txt": "\n".join("".join(symbols[labels]) for labels in job.problems),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in contents.items():
            Path(folder, name).write_text(text, encoding="ascii")
        command = [
            "java",
            "-XX:+UseSerialGC",
            "-cp",
            str(WEKA_JAR.resolve()),
            str(DRIVER.resolve()),
        ]
        output = subprocess.check_output([*command, *contents], cwd=folder, text=True)
    *lines, seconds = output.splitlines()
    return np.loadtxt(lines, ndmin=2), float(seconds)


def ppc_with_sklearn_forest(
    X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame
) -> tuple[Any, float]:
    """Return the predicted classes and the CPU seconds."""
    job = make_job(X_train, y_train, X_test)
    probabilities, seconds = time_sklearn_forest(job)
    return job.predict(probabilities), seconds


def ppc_with_weka_j48(
    X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame
) -> tuple[Any, float] | None:
    """Return the predicted classes and the CPU seconds, or None where Weka is absent."""
    job = make_job(X_train, y_train, X_test)
    timed = time_weka_j48(job)
    return None if timed is None else (job.predict(timed[0]), timed[1])


def _compare(name: str, job: Job, ours: Callable[[Job], Timed], peer: Timed | None) -> None:
    probabilities, _ = ours(job)  # Compiles, or loads the compiled code.
    times: list[float] = []
    while sum(times) < 1:
        times.append(ours(job)[1])
    seconds = sum(times) / len(times)
    line = f"{name:<28} mcc {1e3 * seconds / len(job.problems):8.3f} ms a model"
    if peer is not None:
        difference = np.abs(probabilities - peer[0]).mean()
        line += f", peer {1e3 * peer[1] / len(job.problems):8.3f}: {peer[1] / seconds:5.1f}x"
        line += f", probabilities differ by {difference:.4f}"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=300, help="training rows; half as many test")
    parser.add_argument("--pairs", type=int, help="time only this many pairs of classes")
    options = parser.parse_args()
    for path in options.files:
        X, y = mcc.load_dataset(path)
        n_rows = min(options.rows, 2 * len(X) // 3)
        X_train, X_test, y_train, _ = train_test_split(
            X, y, train_size=n_rows, test_size=n_rows // 2, random_state=0
        )
        job, name = make_job(X_train, y_train, X_test, options.pairs), f"{path.stem}, {n_rows}"
        _compare(f"{name}, forest", job, partial(time_mcc, ForestTrainer), time_sklearn_forest(job))
        _compare(f"{name}, C4.5", job, partial(time_mcc, C45Trainer), time_weka_j48(job))


if __name__ == "__main__":
    main()
