"""A limit is met before the work that it guards against has begun."""

import gzip
import json
import tracemalloc

import pytest

from mcc.common.errors import InputError
from mcc.data.formats.files import MB, unpacked

TWO_SETS = {"name": "big", "datasets": ["builtin:iris", "builtin:wine"]}
REDUCTIONS = TWO_SETS | {"learners": {"tree": "c45"}, "reductions": ["multi"]}
STACKING = TWO_SETS | {"kind": "stacking", "library": {"tree": "c45"}, "combiners": ["vote"]}


def knn_grid(size):
    return {"kind": "knn", "grid": {"n_neighbors": list(range(1, size + 1))}}


@pytest.mark.parametrize(
    ("config", "variable"),
    [
        (REDUCTIONS | {"splits": {"repeats": 500_001}}, "MCC_MAX_RUNS"),
        (STACKING | {"splits": {"repeats": 250_001}}, "MCC_MAX_RUNS"),
        (REDUCTIONS | {"learners": {"a": "knn", "b": {"kind": "c45", "repeats": 499_991}}},
         "MCC_MAX_RUNS"),
        (REDUCTIONS | {"splits": {"repeats": 5001}, "sweep": {"seed": list(range(100))}},
         "MCC_MAX_RUNS"),
        (STACKING | {"sweep": {"splits.folds": [2, 100_000]}}, "MCC_MAX_RUNS"),
        (REDUCTIONS | {"sweep": {"seed": list(range(101))}}, "MCC_MAX_GRID"),
        (STACKING | {"library": {"a": knn_grid(100), "b": knn_grid(101)}}, "MCC_MAX_GRID"),
        (REDUCTIONS | {"datasets": ["builtin:iris", "builtin:led"]}, "MCC_MAX_CLASSES"),
    ],
)  # fmt: skip
def test_no_split_is_drawn_for_an_experiment_past_a_limit(project, monkeypatch, config, variable):
    monkeypatch.setenv("MCC_MAX_GRID", "100")
    monkeypatch.setenv("MCC_MAX_CLASSES", "9")
    monkeypatch.delattr("mcc.data.sampling.sample_rows")
    project.config.write_text(json.dumps(config))
    result = project.cli("run", project.config, "--out", project.out)
    assert result.exit_code == 2
    assert variable in result.stderr


def test_a_file_that_unpacks_to_too_much_is_never_held(monkeypatch):
    monkeypatch.setattr("mcc.data.formats.files._KEPT_UNMEASURED", 4 * MB)
    monkeypatch.setenv("MCC_MAX_UNPACKED_MB", "60")
    four_mb = gzip.compress(bytes(4 * MB))
    assert unpacked(four_mb * 3, "small") == bytes(12 * MB)
    tracemalloc.start()
    with pytest.raises(InputError, match="MCC_MAX_UNPACKED_MB"):
        unpacked(four_mb * 100, "large")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * MB
