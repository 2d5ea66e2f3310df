"""PPC over trees and forests by mcc's peers: scikit-learn, its Intel extension, and Weka's J48.

Every side fits the same two-class problems on the same filled-in rows and scores the same test
rows, on one thread. Times are CPU seconds, and leave out reading and encoding the table.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from mcc.common.arrays import Floats, Ints
from mcc.data.features import Features
from mcc.data.scaling import OneHot
from mcc.data.schema import Schema
from mcc.learners.batch import LEFT_OUT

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


def make_job(X_train: pd.DataFrame, y_train: Ints, X_test: pd.DataFrame) -> Job:
    schema = Schema.fit(X_train, [])
    classes, labels = np.unique(np.asarray(y_train), return_inverse=True)
    pairs = list(combinations(range(len(classes)), 2))
    problems = []
    for i, j in pairs:
        in_pair = (labels == i) | (labels == j)
        problems += [np.where(in_pair, labels == i, LEFT_OUT), in_pair.astype(np.int64)]
    return Job(schema.read(X_train), schema.read(X_test), classes, pairs, problems)


def _time_estimator(job: Job, make: Callable[..., Any], **params: Any) -> Timed:
    """Use mcc's criterion where possible, with float32 input and no repeated checks."""
    one_hot = OneHot.fit(job.training)
    training = one_hot.transform(job.training).astype(np.float32)
    test = one_hot.transform(job.test).astype(np.float32)
    probabilities = np.empty((len(job.problems), len(test)))
    start = time.process_time()
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for seed, labels in enumerate(job.problems):
            model = make(**params, random_state=seed)
            model.fit(training[labels != LEFT_OUT], labels[labels != LEFT_OUT])
            probabilities[seed] = model.predict_proba(test) @ model.classes_
    return probabilities, time.process_time() - start


def _forest_settings(job: Job) -> dict[str, int]:
    n_columns = len(job.training.n_values)
    n_tried = min((n_columns + 1).bit_length(), n_columns)
    return {"n_estimators": 100, "max_features": n_tried, "n_jobs": 1}


def time_sklearn_forest(job: Job) -> Timed:
    return _time_estimator(
        job, RandomForestClassifier, criterion="entropy", **_forest_settings(job)
    )


def time_intelex_forest(job: Job) -> Timed | None:
    """It accelerates only the Gini criterion. Return None where it does not run."""
    try:
        from sklearnex.ensemble import RandomForestClassifier as IntelForest

        return _time_estimator(job, IntelForest, **_forest_settings(job))
    except Exception:
        return None


def time_sklearn_tree(job: Job) -> Timed:
    """A different tree, with no gain ratio and no pruning, but the nearest that it has."""
    return _time_estimator(job, DecisionTreeClassifier, criterion="entropy", min_samples_leaf=2)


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
