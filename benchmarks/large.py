"""One learner on many rows of 20 columns and 10 classes. `speed.py` runs these sections."""

import time
from typing import Any

import joblib
from measure import print_header, print_row, usage_apart
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale

import mcc


def table(n_rows: int) -> tuple[Any, Any, Any, Any]:
    """Return training rows and labels, and those of 5,000 queries."""
    X, y = make_classification(n_rows + 5000, 20, n_informative=12, n_classes=10, random_state=0)
    X = minmax_scale(X)  # As `knn` does, so that its peer finds the same neighbours.
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


def _wall_time(model: Any, X: Any, y: Any, test: Any, truth: Any) -> tuple[float, float]:
    """Return the median of three times to fit and predict, and the accuracy."""
    model.fit(X[:1000], y[:1000]).predict(test)  # Compiles.
    times = []
    for _ in range(3):
        start = time.perf_counter()
        accuracy = (model.fit(X, y).predict(test) == truth).mean()
        times.append(time.perf_counter() - start)
    return sorted(times)[1], 100 * accuracy


def all_cores() -> None:
    try:
        from sklearnex.ensemble import RandomForestClassifier
        from sklearnex.neighbors import KNeighborsClassifier
    except ImportError:
        print("\nThe comparison on all cores needs scikit-learn-intelex.")
        return
    rivals = {
        "40 trees": (mcc.ForestClassifier(40), RandomForestClassifier(40, max_features=5)),
        "1-NN": (mcc.NeighborsClassifier(), KNeighborsClassifier(1)),
    }
    n_cores = joblib.cpu_count()  # intelex would read -1 as the limit on BLAS threads.
    print_header(f"100,000 rows, {n_cores} cores", "mcc", "intelex")
    for name, models in rivals.items():
        (ours, right), (theirs, its_right) = (
            _wall_time(model.set_params(n_jobs=n_cores), *table(100_000)) for model in models
        )
        print_row(name, f"{ours:.2g} s ({right:.1f})", f"{theirs / ours:.1f}x ({its_right:.1f})")


def growth() -> None:
    tables = [table(n_rows)[:3] for n_rows in (10_000, 100_000, 1_000_000)]
    print_header("Learner", *(f"{len(X):,} rows" for X, _, _ in tables))
    models = {
        "`forest`, 10 trees": mcc.ForestClassifier(10),
        "`c45`": mcc.C45Classifier(),
        "`knn`": mcc.NeighborsClassifier(),
    }
    for name, model in models.items():
        model.fit(*tables[0][:2]).predict(tables[0][2])  # Compiles.
        usages = (usage_apart(model, *each) for each in tables)
        print_row(name, *(f"{seconds:.2g} s, {memory:.0f} MB" for seconds, memory in usages))
