"""Saved models: file size, load time and the time for one row; and `mcc fit` as columns grow.

    python benchmarks/models.py [files] [columns]

Times are medians of CPU time in a running process. docs/speed.md holds the figures.
"""

import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import pandas as pd
from measure import print_header, print_row, run_mcc, sections_asked_for, timed
from sklearn.datasets import make_classification

import mcc

METHODS = (
    "logistic/multi",
    "logistic/ppc",
    "svm/wlw",
    "knn/multi",
    "forest/multi",
    "boosting/multi",
)


def study(folder: Path, n_rows: int, n_columns: int, methods: tuple[str, ...]):
    X, y = make_classification(n_rows, n_columns, n_informative=10, n_classes=5, random_state=0)
    frame, path = pd.DataFrame(X.round(3)).add_prefix("x"), folder / f"{n_rows}x{n_columns}.csv"
    pd.concat([frame, pd.Series(y, name="class")], axis=1).to_csv(path, index=False)
    frame[:1].to_csv(folder / "row.csv", index=False)
    learners: dict[str, dict] = {}
    for learner, reduction in (each.split("/") for each in methods):
        learners.setdefault(learner, {"kind": learner, "reductions": []})
        learners[learner]["reductions"].append(reduction)
    config = {
        "name": "models",
        "datasets": [str(path)],
        "prepare": {"max_rows": 300},  # The study only names the methods: a model gets all rows.
        "splits": {"repeats": 1},
        "learners": learners,
        "reductions": sorted({each.split("/")[1] for each in methods}),
    }
    return mcc.run(config, folder / path.stem, jobs=1), frame


def files(folder: Path) -> None:
    print_header("Method", "Rows", "File, kB", "Load, ms", "One row, ms")
    for n_rows in (1000, 10_000):
        results, frame = study(folder, n_rows, 20, METHODS)
        for method in METHODS:
            results.fit(method=method).save(path := folder / "model.mcc")
            model, loading = timed(partial(mcc.load_model, path))
            _, one_row = timed(partial(model.predict, frame[:1]))
            size = f"{path.stat().st_size / 1000:,.0f}"
            print_row(method, f"{n_rows:,}", size, f"{loading * 1000:.1f}", f"{one_row * 1000:.1f}")
    seconds = min(run_mcc("predict", path, folder / "row.csv").seconds for _ in range(2))
    print(f"\n`mcc predict` on one row, with Python's start and imports: {seconds:.1f} s.")


def columns(folder: Path) -> None:
    print_header("Columns, in 100 rows", "Fit and save, s")
    for n_columns in (2500, 5000, 10_000):
        results, _ = study(folder, 100, n_columns, ("c45/multi",))
        start = time.process_time()
        results.fit().save(folder / "model.mcc")
        print_row(f"{n_columns:,}", f"{time.process_time() - start:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mcc.Notice)
    with tempfile.TemporaryDirectory() as scratch:
        for section in sections_asked_for(["files", "columns"]):
            globals()[section](Path(scratch))
