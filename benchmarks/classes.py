"""Hundreds of classes: against the fastest peers, as the classes grow, and at the largest sizes.

    python benchmarks/classes.py [peers] [growth] [largest]

It forks, so it needs Linux or macOS. docs/speed.md holds the figures.
"""

import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import (
    config_in,
    print_header,
    print_row,
    run_mcc,
    sections_asked_for,
    timed,
    usage_apart,
)
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import mcc


def voting(learner: Any) -> Any:
    return mcc.ReductionClassifier(learner, "vpc", calibration="as-needed")


def contests() -> dict[str, dict[str, Any]]:
    svms = {"SVC": SVC()}
    with suppress(ImportError):
        from sklearnex.svm import SVC as IntelSVC

        svms["intelex SVC"] = IntelSVC(n_jobs=1)
    calibrated = {
        f"calibrated {k}": CalibratedClassifierCV(v, ensemble=False) for k, v in svms.items()
    }
    if "probability" in SVC().get_params():
        calibrated["SVC(probability=True)"] = SVC(probability=True)
    return {
        "SVM, votes": {"mcc": voting(mcc.SVMClassifier(standardize=False)), **svms},
        "SVM, probabilities": {"mcc": mcc.SVMClassifier(standardize=False), **calibrated},
        "Pairwise logistic regression": {
            "mcc": voting(mcc.LogisticClassifier(standardize=False)),
            "OneVsOneClassifier": OneVsOneClassifier(LogisticRegression()),
        },
    }


def peers(_: Path) -> None:
    X, labels = mcc.load_dataset("thesis:leaves-margin")
    y = labels.cat.codes.to_numpy()
    X, test, y, truth = train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=0)
    X, test = map(StandardScaler().fit(X).transform, (X, test))
    print_header("100 classes", "Side", "Seconds", "Over mcc's", "Accuracy")
    for contest, models in contests().items():
        times = {}
        for name, model in models.items():
            answer = "predict_proba" if "probabilities" in contest else "predict"
            found, times[name] = timed(lambda m=model, a=answer: getattr(m.fit(X, y), a)(test))
            accuracy = np.mean((found.argmax(axis=1) if found.ndim == 2 else found) == truth)
            ratio = times[name] / times["mcc"]
            print_row(contest, name, f"{times[name]:.3g}", f"{ratio:.1f}x", f"{accuracy:.1%}")


def blobs(n_rows: int, n_columns: int, n_classes: int) -> tuple[Any, Any]:
    """Gaussian classes of equal size that overlap a little, whatever the number of columns."""
    X, y = make_blobs(
        n_rows, n_columns, centers=n_classes, cluster_std=n_columns**0.5, random_state=0
    )
    return X / X.std(), y


def growth(_: Path) -> None:
    """Ten training rows a class and 200 test rows, of 64 columns."""
    models = {
        "vpc, logistic": voting(mcc.LogisticClassifier(standardize=False)),
        "vpc, svm": voting(mcc.SVMClassifier(standardize=False)),
        "vpc, rlsc": voting(mcc.LeastSquaresClassifier(standardize=False)),
        "vpc, c45": voting(mcc.C45Classifier()),
        "SVC": SVC(),
    }
    counts = 30, 100, 300, 1000
    print_header("Seconds (µs a model), added MB", *(f"{count:,} classes" for count in counts))
    for name, model in models.items():
        X, y = blobs(300, 64, 30)
        model.fit(X, y).predict(X)  # Compiles.
        cells = []
        for count in counts:
            X, y = blobs(10 * count, 64, count)
            try:
                seconds, memory = usage_apart(model, X, y, X[:200] + 0.1)
            except mcc.InputError:
                cells.append("refused")
                continue
            each = 1e6 * seconds / (count * (count - 1) / 2)
            cells.append(f"{seconds:.2g} s ({each:.0f}), {memory:.0f} MB")
        print_row(name, *cells)


def largest(folder: Path) -> None:
    print_header("One run", "Classes, rows, columns", "Seconds", "Largest process", "Accuracy")
    for learner, reduction, shape in [
        ("logistic", "vpc", (10_000, 128, 1000)),
        ("c45", "ppc", (2400, 16, 400)),
    ]:
        X, y = blobs(*shape)
        np.savez(folder / "blobs.npz", X=X, y=y)
        config, out = config_in(folder, "blobs.npz", learner, reduction, 1), folder / reduction
        usage = run_mcc("run", config, "--out", out, "--jobs", 1)
        accuracy = pd.read_csv(out / "scores.csv")["accuracy"][0]
        sizes = f"{shape[2]:,}, {shape[0]:,}, {shape[1]}"
        print_row(
            f"{reduction}, {learner}",
            sizes,
            f"{usage.seconds:.0f}",
            f"{usage.peak_mb:.0f} MB",
            f"{accuracy:.1%}",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = {each.__name__: each for each in (peers, growth, largest)}
    for section in sections_asked_for(list(sections)):
        with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
            sections[section](Path(scratch))
