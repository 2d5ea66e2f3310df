"""mcc beside its peers, on the same rows, folds and one core.

    python benchmarks/speed.py [svm] [forest] [c45] [svm-large] ... [workers] [first-run] [chapter5]
                               [all-cores] [growth]

Times are CPU seconds to fit and predict, after compiling. docs/speed.md holds the figures.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import large
import numpy as np
import svm_peers
import trees
from measure import print_header, print_row, run_mcc, sections_asked_for, timed
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import mcc
from mcc.data.load import load_one
from mcc.data.prepare import prepare
from mcc.data.scaling import OneHot
from mcc.data.spec import DatasetEntry, Prepare, Splits
from mcc.data.split import draw_split
from mcc.estimators.built_in import learner_of
from mcc.learners.base import Query
from mcc.learners.problem import Problem
from mcc.reductions.ppc import PPC
from mcc.selection.fitting import fit_method
from mcc.selection.method import Method

THESIS = {"min_class_rows": 21, "deduplicate": True, "drop_constant": True, "rows_per_class": 20}
SIZES = [
    ("vehicle", {"max_rows": 450}),
    ("optdigits", {"max_rows": 450}),
    ("letter", {"max_rows": 450, "max_classes": 18, "subsample_rows": 204}),
    ("anneal", {"max_rows": 450}),
    ("optdigits", {"max_rows": 4500}),
    ("waveform", {"max_rows": 4500}),
]
Timed = tuple[Any, float]


class Case(NamedTuple):
    name: str
    X: Any
    y: Any
    X_test: Any
    y_test: Any


@cache
def cases() -> list[Case]:
    found = []
    for name, size in SIZES:
        settings = Prepare(**THESIS, **size)
        data = prepare(load_one(DatasetEntry(path=f"thesis:{name}"), Path()), settings, 0)
        train, test = draw_split(data, settings, Splits(), 0, 0)
        X, y = data.X, data.labels
        found.append(
            Case(f"{name}, {len(train):,}", X.iloc[train], y[train], X.iloc[test], y[test])
        )
    return found


def svm(case: Case) -> Iterator[tuple[str, Timed]]:
    job = trees.make_job(case.X, case.y, case.X_test)
    one_hot = OneHot.fit(job.training, standardize=True)
    X, X_test = one_hot.transform(job.training), one_hot.transform(job.test)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, case.y))
    # Like SVC: pairs vote by the sign of their margins, and a tie goes to the first class.
    model = mcc.ReductionClassifier(
        mcc.SVMClassifier(standardize=False),
        "vpc",
        "svm121",
        "shared",
        folds,
        calibration="none",
        ties="first",
        search_ties="first",
    )
    yield "mcc", timed(lambda: model.fit(X, case.y).predict(X_test))
    for name, search in svm_peers.searches().items():
        yield name, svm_peers.svm121(search, X, case.y, X_test, folds, 1 if len(X) > 1000 else 5)


def ppc(base: Any, peers: dict[str, Callable], case: Case) -> Iterator[tuple[str, Timed]]:
    job = trees.make_job(case.X, case.y, case.X_test)
    method = Method(learner_of(base), PPC(), ties="first")

    def as_a_run_does() -> Any:
        """From encoded rows and checked settings, as the peers start."""
        problem = Problem(job.training, np.searchsorted(job.classes, case.y), random_state=0)
        return job.classes[
            fit_method(method, problem).model.probabilities(Query(job.test)).argmax(axis=1)
        ]

    yield "mcc", timed(as_a_run_does)
    for name, peer in peers.items():
        if found := peer(job):
            yield name, (job.predict(found[0]), found[1])


def forest(case: Case) -> Iterator[tuple[str, Timed]]:
    peers = {"scikit-learn": trees.time_sklearn_forest, "intelex": trees.time_intelex_forest}
    return ppc(mcc.ForestClassifier(), peers, case)


def c45(case: Case) -> Iterator[tuple[str, Timed]]:
    peers = {"Weka's J48": trees.time_weka_j48, "scikit-learn's CART": trees.time_sklearn_tree}
    return ppc(mcc.C45Classifier(), peers, case)


def print_comparison(contest: Callable[[Case], Iterator[tuple[str, Timed]]], its: slice) -> None:
    for case in cases()[its]:
        times = dict(contest(case))
        if case is cases()[its][0]:
            print_header(f"{contest.__name__}: set, rows", *times)
        ours = times["mcc"][1]
        cells = [
            (f"{seconds:.3g} s" if name == "mcc" else f"{seconds / ours:.1f}x")
            + f" ({100 * (predicted == case.y_test).mean():.1f}%)"
            for name, (predicted, seconds) in times.items()
        ]
        print_row(case.name, *cells)


def workers() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = "run", "chapter5", "--out", folder
        one, two = (run_mcc(*command, "--force", "--jobs", jobs) for jobs in (1, 2))
        resumed = run_mcc(*command)
    print(
        f"\nChapter 5's main run: {one.seconds:.0f} s with 1 worker and {two.seconds:.0f} s with 2 "
        f"({one.seconds / two.seconds:.2f}x; largest process {two.peak_mb:.0f} MB). "
        f"Resuming it when finished: {resumed.seconds:.1f} s."
    )


def first_run() -> None:
    def importing() -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import sklearn, numba, pandas"], check=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        command = ["run", "ppc", "--out", Path(folder, "out"), "--force", "--jobs", 2]
        command += ["--set", "datasets=[builtin:iris]"]
        unit = np.median([importing() for _ in range(5)])
        cold, warm = (run_mcc(*command, MCC_CACHE=folder).seconds for _ in range(2))
    print(
        f"\nThe first run of four learners on iris: {cold:.0f} s, or {cold / unit:.1f} times the "
        f"{unit:.2f} s of importing scikit-learn, numba and pandas. The second: {warm:.1f} s."
    )


def _megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def chapter5() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run_mcc("run", "ppc", "--set", "datasets=[builtin:iris]", "--out", Path(scratch, "warm"))
        took = run_mcc("reproduce", "chapter5", "--out", results := Path(scratch, "results"))
        print(
            f"\nAll of chapter 5: {took.seconds:.0f} s and {_megabytes_in(results):.0f} MB on "
            f"disk. The largest process takes {took.peak_mb:.0f} MB."
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections: dict[str, Callable[[], None]] = {
        f"{contest.__name__}{suffix}": partial(print_comparison, contest, its)
        for contest in (svm, forest, c45)
        for suffix, its in [("", slice(4)), ("-large", slice(4, None))]
    }
    sections |= {"workers": workers, "first-run": first_run, "chapter5": chapter5}
    sections |= {"all-cores": large.all_cores, "growth": large.growth}
    with threadpool_limits(1):
        for section in sections_asked_for(list(sections)):
            sections[section]()
