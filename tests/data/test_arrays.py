""".npz, Parquet and LIBSVM files, against the arrays that their own libraries wrote."""

import decimal
import gzip
import io
import random
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from mcc import InputError, Notice, load_dataset
from mcc.data.load import load_one
from mcc.data.read import open_table
from mcc.data.sources.paths import find_one_source, find_sources
from mcc.data.spec import DatasetEntry

X = np.random.default_rng(0).integers(-2, 3, (12, 4)) / 4
Y = np.arange(12) % 3
NAMES = ["column1", "column2", "column3", "column4"]
FRAME = pd.DataFrame(X, columns=NAMES)
SAVERS = {
    "a.npz": lambda: np.savez("a.npz", X=X, y=Y),
    "b.npz": lambda: np.savez_compressed("b.npz", x=X.astype("f4"), Y=Y[:, None] * 1.0),
    "c.npz": lambda: np.savez("c.npz", X=np.asfortranarray(X.astype(">f8")), y=Y.astype("S")),
    "a.parquet": lambda: FRAME.assign(label=Y).set_axis(Y * 7).to_parquet("a.parquet"),
    "a.svm": lambda: dump_svmlight_file(X, Y, "a.svm", zero_based=False, comment="a: 1"),
    "b.svm": lambda: dump_svmlight_file(X, Y, "b.svm", zero_based=False, query_id=Y),
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_format_gives_what_was_saved(write, name):
    SAVERS[name]()
    write("renamed", gzip.compress(Path(name).read_bytes()))
    for path in (name, "renamed"):
        features, labels = load_dataset(path)
        pd.testing.assert_frame_equal(features, FRAME)
        assert list(labels) == [str(label) for label in Y]
    assert [source.stem for source in find_sources(".", Path())] == [name[0]]


@pytest.mark.filterwarnings("ignore::mcc.common.errors.Notice")
@pytest.mark.parametrize("name", ["a.npz", "a.parquet", "a.svm"])
def test_a_damaged_file_is_read_or_refused(write, name):
    SAVERS[name]()
    whole, rng, n_refused = Path(name).read_bytes(), random.Random(0), 0
    for _ in range(40):
        at = rng.randrange(len(whole))
        write(name, whole[:at] + rng.choice([b"", rng.randbytes(1) + whole[at + 1 :]]))
        try:
            load_dataset(name)
        except InputError as error:
            n_refused += 1
            assert name in str(error)
    assert n_refused > 5


@pytest.mark.parametrize("name", ["a.npz", "a.parquet", "a.svm"])
@pytest.mark.parametrize(
    ("variable", "value"), [("MCC_MAX_COLUMNS", 3), ("MCC_MAX_UNPACKED_MB", 0)]
)
def test_the_limits_hold(monkeypatch, name, variable, value):
    SAVERS[name]()
    monkeypatch.setenv(variable, str(value))
    with pytest.raises(InputError, match=variable):
        load_dataset(name)


@pytest.mark.parametrize("name", ["a.npz", "a.parquet", "a.svm"])
def test_a_file_without_labels_is_read_for_prediction(write, name):
    np.savez("a.npz", X=X)
    FRAME.to_parquet("a.parquet")
    write("a.svm", "\n".join(" ".join(f"{n}:{x}" for n, x in enumerate(row, 1)) for row in X))
    table = open_table(find_one_source(name, Path()), "class", needs_labels=False)
    pd.testing.assert_frame_equal(table.frame, FRAME)


class Trap:
    """Unpickling it makes a file."""

    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": X, "y": np.array([Trap()] * 12)}, r"y holds Python objects.*astype\(str\)"),
        ({"arr_0": X, "arr_1": Y}, "no array named X, only arr_0, arr_1"),
        ({"X": X, "labels": Y}, "no array named y, only X, labels"),
        ({"X": X.reshape(12, 2, 2), "y": Y}, r"shape \(12, 2, 2\).*reshape"),
        ({"X": X * 1j, "y": Y}, "complex"),
        ({"X": X, "y": Y[1:]}, "X has 12 rows"),
        ({"X": X, "y": np.eye(3)[Y]}, "one-hot"),
        ({"X": X[:0], "y": Y[:0]}, "no values"),
        ({"X": X + np.inf, "y": Y}, "infinite"),
    ],
)
def test_a_wrong_npz_is_refused_by_its_cause(arrays, cause):
    np.savez("a.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        load_dataset("a.npz")
    assert not Path("sprung").exists()


def test_an_npz_that_claims_a_vast_shape_is_refused():
    header = io.BytesIO()
    about = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**6)}
    np.lib.format.write_array_header_1_0(header, about)
    with zipfile.ZipFile("a.npz", "w") as archive:
        for name in ("X.npy", "y.npy"):
            archive.writestr(name, header.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_dataset("a.npz")


def test_an_npz_s_other_arrays_can_be_the_target_and_the_group():
    np.savez("a.npz", X=X, y=Y, kind=np.array(["u", "v", "w"])[Y], patient=np.arange(12) // 6)
    dataset = load_one(DatasetEntry(path="a.npz", target="kind", group="patient"))
    assert (list(dataset.X), list(dataset.y[:3])) == (NAMES, ["u", "v", "w"])
    assert list(dataset.groups) == [0] * 6 + [1] * 6


def test_parquet_s_types_become_numbers_and_categories():
    table = {
        "count": pd.array([1, None, 3], "Int64"),
        "price": [decimal.Decimal("1.5"), None, decimal.Decimal("2")],
        "code": pd.Categorical([7, None, 10]),
        "wet": [True, None, False],
        "day": pd.to_datetime(["2021-03-04", None, "2021-03-05"]),
        "vector": [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
        "class": pd.array([2**60, None, 2**60 + 1], "Int64"),
    }
    pd.DataFrame(table).to_parquet("a.parquet")
    with pytest.warns(Notice, match="dropped 1 of 3 rows"):
        features, labels = load_dataset("a.parquet")
    assert list(features)[-2:] == ["vector.1", "vector.2"]
    assert features.drop(columns="code").values.tolist() == [
        [1, 1.5, "True", "2021-03-04", 1, 2],
        [3, 2, "False", "2021-03-05", 5, 6],
    ]
    assert list(features["code"]) == ["7", "10"]
    assert list(labels) == [str(2**60), str(2**60 + 1)]


def test_ragged_lists_in_parquet_are_refused_unless_dropped():
    pd.DataFrame({"a": [1, 2], "b": [[1], [1, 2, 3]], "class": ["x", "y"]}).to_parquet("a.parquet")
    with pytest.raises(InputError, match="column 'b' holds nested values"):
        load_dataset("a.parquet")
    assert list(load_one(DatasetEntry(path="a.parquet", drop="b")).X) == ["a"]


def test_parquet_without_pyarrow_names_the_extra(monkeypatch):
    SAVERS["a.parquet"]()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"mcc-bench\[parquet\]"):
        load_dataset("a.parquet")


def test_libsvm_files_agree_on_their_columns_whichever_indices_they_use(write):
    write("train.svm", "-1\r\n+1 0:5 2:7 # a note\r\n")
    write("test.svm", "1 1:3\n-1 1:4\n")
    dataset = load_one(DatasetEntry(path="train.svm", test="test.svm"))
    assert dataset.X.values.tolist() == [[0, 0, 0], [5, 0, 7], [0, 3, 0], [0, 4, 0]]
    assert list(dataset.y) == ["-1", "1", "1", "-1"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 3:1 2:1", "line 3: .*rising"),
        ("1 2:x", "line 3"),
        ("oak 2:1", "line 3"),
        ("1 99999999999:1", "line 3"),
        ("1 2000000000:1", "MCC_MAX_COLUMNS"),
        ("1,2 2:1", "data row 2.*several labels"),
    ],
)
def test_a_wrong_libsvm_row_is_refused_by_its_place(write, row, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(write("a.svm", f"1 1:1 2:1\n\n{row}\n2 1:1\n"))


@pytest.mark.parametrize("text", ["PAR1,class\n1,x\n2,y\n", "1 12:30 x\n2 13:30 y\n3 13:30 y\n"])
def test_a_table_that_only_looks_like_another_format_is_a_table(write, text):
    assert list(load_dataset(write("a.txt", text))[1][:2]) == ["x", "y"]
