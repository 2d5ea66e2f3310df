"""Time and memory as rows and runs grow, and a run that is killed again and again.

    python benchmarks/scaling.py [rows] [letter] [overhead] [kills]

It forks, so it needs Linux or macOS. docs/speed.md holds the figures.
"""

import random
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from measure import (
    config_in,
    mcc_command,
    print_header,
    print_row,
    run_mcc,
    sections_asked_for,
    usage_apart,
)
from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import mcc

RIVALS = {
    "c45": (mcc.C45Classifier(), DecisionTreeClassifier(criterion="entropy")),
    "svm": (mcc.SVMClassifier(standardize=False), SVC()),
    "knn": (mcc.NeighborsClassifier(), KNeighborsClassifier(1)),
    "forest": (mcc.ForestClassifier(20), RandomForestClassifier(20, criterion="entropy")),
}


def blobs(n_rows: int, n_classes: int) -> tuple[Any, Any, Any]:
    X, y = make_blobs(n_rows * 3 // 2, 16, centers=n_classes, cluster_std=9, random_state=0)
    return X[:n_rows], y[:n_rows], X[n_rows:]


def print_growth(learners: list[str], shapes: list[tuple[int, int]]) -> None:
    """Compare pairwise voting with OneVsOneClassifier, each fit in a process of its own."""
    print_header(
        "Learner", *(f"{n_rows:,} rows, {n_classes} classes" for n_rows, n_classes in shapes)
    )
    for name in learners:
        ours = mcc.ReductionClassifier(RIVALS[name][0], "vpc", calibration="none")
        theirs, cells = OneVsOneClassifier(RIVALS[name][1]), []
        ours.fit(*blobs(3000, 3)[:2]).predict(blobs(30, 3)[2])  # Compiles.
        for shape in shapes:
            seconds, memory = usage_apart(ours, *blobs(*shape))
            its_seconds, its_memory = usage_apart(theirs, *blobs(*shape))
            speed = f"{seconds:.2g} s ({its_seconds / seconds:.1f}x)"
            cells.append(f"{speed}, {memory:.0f} MB ({its_memory:.0f})")
        print_row(name, *cells)


def rows(_: Path) -> None:
    print_growth(list(RIVALS), [(300, 5), (3000, 5), (18_000, 5)])


def letter(folder: Path) -> None:
    print_header("All of letter, one split", "Seconds", "Largest process", "Accuracy")
    for learner, reduction in [("{kind: svm, params: {C: 10}}", "wlw"), ("c45", "ppc")]:
        config, out = config_in(folder, "thesis:letter", learner, reduction, 1), folder / reduction
        usage = run_mcc("run", config, "--out", out)
        accuracy = pd.read_csv(out / "scores.csv")["accuracy"][0]
        print_row(reduction, f"{usage.seconds:.0f}", f"{usage.peak_mb:.0f} MB", f"{accuracy:.1%}")


def overhead(folder: Path) -> None:
    config = config_in(folder, "builtin:iris", "c45", "multi", 10_000)
    usage = run_mcc("run", config, "--out", folder / "out", "--jobs", 1)
    print(f"\n10,000 runs of one tree on iris: {usage.seconds / 10:.1f} ms a run, all included.")


def kills(folder: Path) -> None:
    command = [
        "run",
        "ppc",
        "--set",
        "splits.repeats=6",
        "--set",
        "learners.svm.repeats=3",
        "--out",
    ]
    run_mcc(*command, folder / "calm")
    rng, out, n_left_behind, quiet = random.Random(0), folder / "killed", 0, subprocess.DEVNULL
    for _ in range(20):
        wanted = len(list(out.glob("predictions/*.npz"))) + rng.randint(0, 8)
        process = psutil.Popen(mcc_command(*command, out), stdout=quiet, stderr=quiet)
        while len(list(out.glob("predictions/*.npz"))) < wanted or not process.children():
            if process.poll() is not None:
                raise SystemExit("The run ended before its kill. Give it more repeats.")
            time.sleep(0.002)
        time.sleep(rng.random() / 20)
        workers = process.children(recursive=True)
        process.kill()
        process.wait()
        _, alive = psutil.wait_procs(workers, timeout=3)
        n_left_behind += sum(each.status() != psutil.STATUS_ZOMBIE for each in alive)
    run_mcc(*command, out)
    is_same = (out / "scores.csv").read_bytes() == (folder / "calm" / "scores.csv").read_bytes()
    print(f"\nAfter 20 kills: same bytes {is_same}, workers left behind {n_left_behind}.")
    if n_left_behind or not is_same:
        raise SystemExit(1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = {each.__name__: each for each in (rows, letter, overhead, kills)}
    for section in sections_asked_for(list(sections)):
        with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
            sections[section](Path(scratch))
