"""A class of a notebook or script runs like one in a file, and its source is in the key."""

import linecache
import sys
from types import ModuleType

import pytest

import mcc
from mcc.results.folder import read_manifest, stored_runs
from tests.experiment.conftest import BASE

CELL = """
import functools
import numpy as np
import mcc

r = "a global that only shares a name with an argument"

@functools.cache
def axis():
    return AXIS

class Base(mcc.Coupling):
    power: float = 1.0

class Borda(Base):
    def couple(self, r, counts):
        return (np.abs(r) ** self.power).sum(axis=axis()) * WEIGHTS

WEIGHTS, AXIS = np.ones(3), 2
"""


@pytest.fixture
def cell(monkeypatch):
    """Run text as IPython does: in a `__main__` without a file, with its lines in linecache."""
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))

    def run(text):
        name = f"<cell {len(linecache.cache)}>"
        monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
        vars(main).setdefault("_ih", []).append(text)
        exec(compile(text, name, "exec"), vars(main))
        return main

    return run


@pytest.mark.filterwarnings("ignore:.*results of other code")
def test_the_key_follows_the_source_and_the_globals_that_it_uses(cell, project):
    def run(text):
        tuned = {"kind": cell(text).Borda, "search": {"power": [1, 2]}}
        results = mcc.run(BASE | {"reductions": [tuned]}, project.out)
        assert set(results.scores["reduction"]) == {"Borda"}
        return read_manifest(project.out)["methods"], results.scores["accuracy"].mean() > 0.5

    first = run(CELL)
    assert first[1]
    assert all(
        o.info["reduction_params"] for r in stored_runs(project.out) for o in r.methods.values()
    )
    assert run("r = 'unrelated'") == first
    assert not run("AXIS = 1")[1]
    assert not run(CELL.replace("np.abs(r)", "np.abs(1 - r)"))[1]


def test_instances_and_lambdas_reach_real_workers_and_the_fitted_model(cell, real_project):
    main = cell(CELL + "rule = lambda r, counts: r.sum(axis=AXIS)")
    reductions = ["wv", main.Borda(power=1), main.rule]
    results = mcc.run(BASE | {"reductions": reductions}, real_project.out, jobs=1)
    assert results.scores.groupby("repeat")["rectified_brier"].std().max() < 1e-12
    X, y = mcc.load_dataset("builtin:iris")
    assert (results.fit(method="tree/Borda").predict(X) == y).mean() > 0.9
