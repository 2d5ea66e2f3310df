import threading

import numpy as np
import pytest

import mcc
from mcc.common.errors import InputError
from mcc.common.machine import cgroup_limits
from mcc.common.threads import map_in_threads, usable_threads, using_threads
from mcc.estimators.built_in import learner_of
from mcc.learners.base import Query
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.reductions.codes import pairs_and_rests
from mcc.reductions.ppc import PPC
from mcc.selection.fitting import fit_method
from mcc.selection.memo import Memo
from mcc.selection.memory import check_memory
from mcc.selection.method import Method
from mcc.selection.resources import Resources
from tests.learners.tree_helpers import random_problem


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", ["forest", "bagging", "knn", "svm"])
def test_one_fit_and_its_prediction_take_threads_and_stay_the_same(kind, n_classes, monkeypatch):
    monkeypatch.setattr("mcc.common.threads._LEAST_MICROSECONDS", 1e-9)
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda it: started.append(it) or start(it))
    features, labels, _ = random_problem(0, 200, n_classes, (2, 0, 3))
    method, found = Method.alone(Learner(trainer=trainer_of(kind))), []
    for threads in (1, 3):
        assert not started
        with using_threads(threads):
            model = fit_method(method, Problem(features, labels, 0), Resources(Memo(), threads))[0]
            found.append(model.probabilities(Query(features)))
    assert started
    np.testing.assert_array_equal(*found)


def test_nested_work_shares_its_callers_threads():
    assert map_in_threads(lambda _: usable_threads(8), range(2), 6) == [3, 3]
    assert map_in_threads(lambda _: usable_threads(8), range(9), 6) == [1] * 9
    assert (usable_threads(), usable_threads(8)) == (1, 8)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/job/step", {"job/memory.max": "800\n", "job/step/memory.max": "max\n"}),
        ("4:memory:/outside", {"memory/memory.limit_in_bytes": "800\n"}),
    ],
)
def test_the_limits_of_enclosing_control_groups_count(tmp_path, line, files):
    assert not list(cgroup_limits(tmp_path))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": f"3:cpu:/\n{line}\n", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cgroup_limits(tmp_path)) == [800]


def test_the_budget_follows_the_machine(monkeypatch):
    monkeypatch.delenv("MCC_MEMORY_MB", raising=False)
    forest = learner_of(mcc.ForestClassifier())
    large = [
        (Method(forest, PPC()), pairs_and_rests(10, True, True), np.full(10, 10_000), None),
        (Method.alone(forest), Code.multiclass(10), np.full(10, 100_000), 1000),
    ]
    for each in large:
        monkeypatch.setattr("mcc.common.limits.usable_memory", lambda: 6e9)
        check_memory(*each)
        monkeypatch.setattr("mcc.common.limits.usable_memory", lambda: 1e9)
        with pytest.raises(InputError, match="MCC_MEMORY_MB"):
            check_memory(*each)


def test_the_estimate_of_a_multiclass_forest_covers_its_size_on_noise():
    features, labels = random_problem(0, 2000, n_values=[0] * 4)[0], np.arange(2000) % 10
    forest = learner_of(mcc.ForestClassifier(10))
    trees = forest.bind(Problem(features, labels, 0)).fit(labels, 10, forest.params, 0)
    size = sum(array.nbytes for array in vars(trees).values())
    estimate = check_memory(Method.alone(forest), Code.multiclass(10), np.bincount(labels), None)
    assert 2 * size < estimate < 3 * size
