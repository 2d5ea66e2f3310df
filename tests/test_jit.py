"""The kernel cache never serves old machine code, and mcc works without it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mcc
from mcc.jit import cache

TREE = (
    "import mcc; print(mcc.C45Classifier().fit([[0], [1], [5], [6]], list('aabb')).predict([[7]]))"
)
VOTE = "import numpy as np, mcc.reductions.voting as v; print(v._tally(np.ones((1, 1)), 2).T)"


@pytest.mark.parametrize(
    ("edited", "is_compiled_again"),
    [("learners/lanes.py", True), ("jit/pipeline.py", True), ("jit/__init__.py", True),
     ("learners/trees/bits.py", True), ("reductions/voting.py", True), ("cli/run.py", False)],
)  # fmt: skip
def test_an_edit_to_any_kernel_file_gives_another_folder(
    tmp_path, monkeypatch, edited, is_compiled_again
):
    copy = tmp_path / "mcc"
    shutil.copytree(Path(mcc.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(cache, "_PACKAGE", copy)
    monkeypatch.setenv("MCC_CACHE", str(tmp_path / "cache"))
    before = cache.kernel_folder.__wrapped__()
    (copy / edited).write_bytes((copy / edited).read_bytes() + b"# An edit.")
    assert (cache.kernel_folder.__wrapped__() != before) == is_compiled_again


@pytest.mark.parametrize(
    ("program", "variables", "printed"),
    [(TREE, {"NUMBA_DISABLE_JIT": "1"}, "['b']"), (VOTE, {"MCC_CACHE": __file__}, "[[1. 0.]]")],
)
def test_kernels_run_whatever_the_environment_says(program, variables, printed):
    command = [sys.executable, "-c", program]
    assert (
        subprocess.check_output(command, env=os.environ | variables, text=True).strip() == printed
    )
