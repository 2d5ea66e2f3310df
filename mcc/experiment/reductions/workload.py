"""A rough count of a run's fits, time, memory and disk, for --dry-run and the progress bar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Ints
from mcc.learners.code import Code
from mcc.selection.memory import check_memory
from mcc.selection.method import Method

_SECONDS_FOR_A_METHOD = 1e-3
_SECONDS_FOR_A_SCORE = 1.5e-8
"""To compute it, calibrate it or decode it."""
_CELL_BYTES = 40
"""A cell of the table as sent and as received, and a learner's sorted or scaled copies."""


class Workload(NamedTuple):
    """What one run takes."""

    n_fits: int
    seconds: float
    memory_bytes: float
    disk_bytes: float


def workload(
    methods: Sequence[tuple[Method, Code]], counts: Ints, n_columns: int, n_test: int, cv: int
) -> Workload:
    """Refuse a method that cannot fit in memory. A subproblem that methods share counts once."""
    memory = max(check_memory(method, code, counts, n_test) for method, code in methods)
    memory += _CELL_BYTES * n_columns * (int(counts.sum()) + n_test)
    subproblems: dict[str, list[Ints]] = {}
    learners, n_scores = {}, 0
    for method, code in methods:
        for learner, columns in method.learners_of(code):
            is_searched = learner.is_searched and method.selection != "none"
            is_validated = code.is_binary and (
                learner.calibrator or method.reduction.reads_training_scores or method.search
            )
            n_tried = learner.space.n_candidates if is_searched else int(bool(is_validated))
            fits = np.full(len(code), 1 + n_tried * cv)
            table = np.array([code.ids, code.n_rows(counts)[0], fits])[:, columns]
            subproblems.setdefault(learner.key, []).append(table)
            learners[learner.key] = learner, 2 if code.is_binary else len(counts)
            is_decoded = is_searched and method.selection in ("shared", "full-joint")
            n_scores += len(columns) * (n_test + is_decoded * n_tried * int(counts.sum()))
    n_fits, seconds = 0, _SECONDS_FOR_A_METHOD * len(methods) + _SECONDS_FOR_A_SCORE * n_scores
    for key, tables in subproblems.items():
        table = np.hstack(tables)
        table = table[:, np.argsort(-table[2], kind="stable")]
        _, sizes, its_fits = table[:, np.unique(table[0], return_index=True)[1]]
        (learner, n_classes), fits_by_size = learners[key], np.bincount(sizes, its_fits)
        n_fits, settings = n_fits + its_fits.sum(), learner.settings
        factor = learner.trainer.class_factor(settings, n_classes, int(counts.sum())) / 1e6
        for size in np.flatnonzero(fits_by_size).tolist():
            seconds += (
                fits_by_size[size]
                * learner.trainer.microseconds(settings, size, n_columns)
                * factor
            )
    disk = 8192 + 6 * len(methods) * n_test * len(counts)
    return Workload(int(n_fits), float(seconds), memory, disk)
