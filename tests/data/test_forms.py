"""Files as people really save them, each with its right values or its message."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from mcc import InputError, load_dataset

FORMS = Path(__file__).parent / "forms"
EXPECTED = json.loads((FORMS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error" not in EXPECTED[name]])
def test_a_form_gives_its_values(name):
    expected = EXPECTED[name]
    X, y = load_dataset(FORMS / name, expected["target"])
    assert [[None if pd.isna(cell) else cell for cell in row] for row in X.values] == expected["X"]
    assert list(y) == expected["y"]
    assert expected["columns"] in (None, list(X))
    assert {str(dtype) for dtype in X.dtypes} <= {"float64", "category"}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error" in EXPECTED[name]])
def test_a_broken_form_is_refused_with_its_line_and_cause(name):
    expected = EXPECTED[name]["error"]
    with pytest.raises(InputError, match=re.escape(name)) as refusal:
        load_dataset(FORMS / name)
    cause = str(refusal.value).partition(name)[2].lower()
    assert expected["line"] is None or cause.startswith(f", line {expected['line']}:")
    assert all(word.lower() in cause for word in expected["mentions"])
