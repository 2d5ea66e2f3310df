"""Compiling the kernels that a plan needs, on all cores, before its first run."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcc.common.identity import digest
from mcc.config.code_keys import mcc_key
from mcc.data.features import Features
from mcc.experiment.workers.job import Job
from mcc.jit.cache import kernel_folder
from mcc.learners.base import Query
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import LEARNERS, trainer_of
from mcc.reductions.registry import make_reduction
from mcc.selection.fitting import fit_method
from mcc.selection.method import Method


class WarmUp(NamedTuple):
    """A task that fits a built-in learner to a few rows, so that its kernels get compiled."""

    kind: str
    is_multiclass: bool

    def __call__(self, *_: object) -> None:
        labels, trainer = np.arange(90) % 3, trainer_of(self.kind)
        rows = Features.numeric(np.random.default_rng(0).normal(size=(90, 2)) + labels[:, None])
        reduction = make_reduction(
            "multi" if self.is_multiclass and trainer.multiclass else "wlw", {}
        )
        with warnings.catch_warnings(action="ignore"):
            method = Method(Learner(trainer=trainer), reduction, ties="random")
            fit_method(method, Problem(rows, labels, 0)).model.probabilities(Query(rows))


def _mark(markers: Iterable[Path], _: object) -> None:
    with suppress(OSError):
        for marker in markers:
            marker.touch()


def _in_turn(warm_ups: Iterable[WarmUp], *_: object) -> None:
    for warm_up in warm_ups:
        warm_up()


def _job(kind: str, markers: dict[WarmUp, Path]) -> Job:
    """Compile one learner, then leave the markers. A failure is left for the runs to report."""
    task, finish = partial(_in_turn, list(markers)), partial(_mark, markers.values())
    return Job(kind, 1, lambda: task, finish, lambda _: None, is_timed=False)


def compiling_jobs(needed: Iterable[WarmUp]) -> list[Job]:
    """Return a job for each learner that this code has not yet compiled on this machine."""
    if (cache := kernel_folder()) is None:
        return []
    markers = {each: cache / f"{digest(mcc_key(), each)}.ready" for each in sorted(set(needed))}
    jobs = []
    for kind in LEARNERS:
        if due := {k: file for k, file in markers.items() if k.kind == kind and not file.exists()}:
            jobs.append(_job(kind, due))
    return jobs
