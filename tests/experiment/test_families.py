"""Runs that differ only in `n_estimators` share one fit."""

import numpy as np
import pytest

from mcc.learners.trees.forest import ForestTrainer
from mcc.results.folder import stored_runs
from mcc.selection.ledger import Ledger
from mcc.selection.prefixes import Prefixes

SIZE = "learners.trees.params.n_estimators"


def study(sizes, **learner):
    return {
        "datasets": ["builtin:wine"],
        "splits": {"repeats": 1},
        "learners": {"trees": {"kind": "forest"} | learner},
        "reductions": ["multi", "vpc", "ppc"],
        "sweep": {SIZE: sizes},
    }


def probabilities(project):
    return {
        (run.sweep[SIZE], method): outcome.probabilities.tobytes()
        for run in stored_runs(project.out)
        for method, outcome in run.methods.items()
    }


@pytest.fixture
def grown(monkeypatch):
    """The size of each forest that is grown. One of 13 trees fails."""
    sizes, grow = [], ForestTrainer._in_threads

    def counted(self, kernel, params, seeds):
        sizes.append(params.get("n_estimators"))
        if sizes[-1] == 13:
            raise ValueError("unlucky")
        return grow(self, kernel, params, seeds)

    monkeypatch.setattr(ForestTrainer, "_in_threads", counted)
    return sizes


@pytest.mark.parametrize(
    "learner", [{}, {"calibration": "platt"}, {"kind": "bagging"}, {"kind": "adaboost"}], ids=str
)
def test_sizes_together_give_the_bytes_of_sizes_apart(project, learner):
    apart = {}
    for size in (2, 5):
        project.run(**study([size], **learner))
        apart |= probabilities(project)
    project.run("--force", **study([2, 5], **learner))
    assert len(set(apart.values())) > 3
    assert probabilities(project) == apart


def test_only_the_largest_is_grown(project, grown):
    project.run(**study([7, 12, 9]))
    assert 12 in grown
    assert not {7, 9} & set(grown)


def test_a_size_that_fails_costs_no_other(project, grown):
    project.run(status=1, **study([7, 13]))
    assert project.scores[SIZE].tolist() == [7] * 3


def test_each_size_is_charged_its_share(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    def fit(columns):
        clock[0] += 10
        return np.zeros((len(columns), 2, 1, 1))

    prefixes, charged = Prefixes([20, 100]), []
    for size in prefixes.sizes:
        seconds = (ledger := Ledger()).stopwatch()
        prefixes.recall("key", np.arange(3), fit, size, ledger)
        charged.append(seconds().sum())
    assert charged == pytest.approx([2, 10])
