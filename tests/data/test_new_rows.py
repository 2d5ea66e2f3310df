"""Later files are read as the training file was, whatever their other rows hold."""

import numpy as np
import pandas as pd
import pytest

import mcc
from mcc.common.errors import InputError, Notice
from mcc.common.folders import is_portable
from mcc.data.formats.export import as_csv
from mcc.data.load import load_one
from mcc.data.new_rows.blocks import read_blocks
from mcc.data.new_rows.columns import ColumnMatcher
from mcc.data.prepare import fit_schema, prepare
from mcc.data.spec import DatasetEntry, Prepare

pytestmark = pytest.mark.filterwarnings("ignore::mcc.common.errors.Notice")


@pytest.fixture
def read(write):
    def read_later(training, later, **keys):
        write("train", training)
        write("later", later)
        schema = fit_schema(load_one(DatasetEntry(path="train", **keys)), Prepare())
        (block,) = read_blocks("later", schema)
        return ColumnMatcher(schema).features(block).to_numpy().tolist()

    return read_later


def table(*cells, other="1"):
    return "x;other;class\n" + "".join(f"{cell};{other};a\n" for cell in cells)


@pytest.mark.parametrize(
    ("training", "later", "number"),
    [(table("1.300", "2.400", other="4,5"), table("1.300"), 1300),
     (table("1.300", "2.400", other="4.5"), table("1.300"), 1.3),
     (table("1,300.5", "2,400"), table("1,300"), 1300),
     (table("1.5", "2.5"), table("1,5"), 1.5),
     (table("1.5", "2.5"), table("1,500", other="4,5"), 1.5),
     (table("15%", "20%"), table("15 %"), 0.15),
     (table("1 mm", "2 mm", "3 mm"), table("8mm"), 8),
     (table("$1", "$2"), table("8"), 8),
     (table("1.5-", "2.5"), table("8-"), -8),
     (table("1.5", "2.5"), table("1,500"), None),
     (table("1.300", "2.400", other="4,5"), table("1.300", other="4.5"), None),
     (table("15%", "20%"), table("15"), None),
     (table("15", "20"), table("15%"), None),
     (table("1 mm", "2 mm", "3 mm"), table("8 cm"), None),
     (table("$1", "$2"), table("€8"), None)],
)  # fmt: skip
def test_a_number_is_read_as_in_training_or_refused(read, training, later, number):
    if number is not None:
        assert read(training, later)[0][0] == number
        return
    with pytest.raises(InputError, match=r"line 2: .* as column 'x' wrote them"):
        read(training, later)


def test_columns_without_names_lie_as_in_training(read):
    training, keys = "a,1,2,901\nb,3,4,902\na,5,6,903\n", {"target": "column1", "drop": "column4"}
    for later in "7,8\n", "7,8,904\n", "?,7,8,904\n":
        assert read(training, later, **keys) == [[7, 8]]
    with pytest.raises(InputError, match="no header and 5 columns"):
        read(training, "1,2,3,4,5\n", **keys)
    from_one, from_zero = "1 1:5\n2 2:6\n", "1 0:5\n2 1:6\n"
    assert read(from_zero, "1 1:6\n") == read(from_one, "1 2:6\n") == [[0, 6]]
    for training, later in (from_one, from_zero), (from_zero, from_one):
        with pytest.raises(InputError, match="counts its columns from"):
            read(training, later)


def test_a_file_that_only_names_its_separator_is_empty(read):
    for texts in ("sep=,\n", table(1)), (table(1, 2), "sep=,\n"):
        with pytest.raises(InputError, match="is empty"):
            read(*texts)


def test_only_units_are_taken_for_units(read):
    training = "id,x,y,class\n,mm,kg,\nA,1,2,a\nB,3,4,b\n"
    for units in ",mm,kg", ",(cm),[g]", "-,-,-":
        assert read(training, f"id,x,y\n{units}\nC,5,6\n,,\n", drop="id") == [[5, 6]]
    assert len(read(training, "id,x,y\nA1,n.a.,n.a.\nC,5,6\n", drop="id")) == 2
    with pytest.raises(InputError, match="line 2: 'lost'"):
        read(training, "id,x,y\nA1,lost,lost\nC,5,6\n", drop="id")


def test_a_test_file_has_the_training_files_spellings(write):
    write("train.csv", "wet;mass;class\nTrue;1.300;1\nFalse;2.100,5;oak\n")
    write("test.csv", "wet;mass;class\nFALSE;1.200;1.0\nTRUE;lost;\nTRUE;2.200;Oak.\n")
    dataset = load_one(DatasetEntry(path="train.csv", test="test.csv"))
    assert dataset.X[2:].to_numpy().tolist() == [["False", 1200], ["True", 2200]]
    assert list(dataset.y) == ["1", "oak"] * 2
    write("test.csv", "wet;mass;class\nTrue;1;quercus\n")
    with pytest.raises(InputError, match="none of its labels"):
        load_one(DatasetEntry(path="train.csv", test="test.csv"))


def test_bins_use_the_files_numbers(write):
    write("a.csv", "x,price\n" + "".join(f'0.5,"{n:,}"\n' for n in (500, 1000, 900, 1100)))
    dataset = prepare(load_one(DatasetEntry(path="a.csv")), Prepare(bins=2), 0)
    assert (dataset.labels.tolist(), dataset.cuts) == ([0, 1, 0, 1], [950])


def test_letter_case_makes_no_class_unless_it_means_something(write):
    kept = ["a", "A", "hid", "hId"] * 5
    path = write("a.csv", "x,class\n" + "".join(f"1,{k}\n" for k in [*kept, "oak", "oak", "Oak"]))
    with pytest.warns(Notice, match="'Oak' as 'oak'.*label_case: keep"):
        assert list(mcc.load_dataset(path)[1]) == [*kept, "oak", "oak", "oak"]
    assert mcc.load_dataset(path, label_case="keep")[1].nunique() == 6


def test_a_given_encoding_is_used_or_refused(write):
    path = write("a.csv", "x,class\n1,дуб\n2,ель\n".encode("koi8-r"))
    assert list(mcc.load_dataset(path, encoding="koi8-r")[1]) == ["дуб", "ель"]
    for encoding, cause in ("utf-8", "is not utf-8 text"), ("klingon", "no encoding"):
        with pytest.raises(InputError, match=cause):
            mcc.load_dataset(path, encoding=encoding)


def test_a_bare_carriage_return_in_a_cell_ends_no_row(write):
    path = write("a.csv", b"note,x,class\n" + b"dry,1,a\n" * 20 + b"wet\r#cold,2,b\n")
    assert mcc.load_dataset(path)[0]["note"].iloc[-1] == "wet #cold"


def test_an_export_holds_no_formula_and_reads_back(write):
    write("a.csv", "=x,class\n=1+1,-\n@b,+\n")
    dataset = load_one(DatasetEntry(path="a.csv"))
    text = as_csv(dataset)
    assert text == "'=x,class\n'=1+1,'-\n'@b,'+\n"
    again = load_one(DatasetEntry(path=write("b.csv", text).name))
    assert (again.digest, list(again.X)) == (dataset.digest, ["=x"])


def test_a_pandas_index_is_read_only_if_it_is_named(write):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"x": [0.5, 1.5], "kind": list("ab")}, pd.Index([7, 3], name="plant"))
    X, y = mcc.load_dataset(write("a.parquet", frame.to_parquet()))
    assert (list(X), y.name) == (["x"], "kind")
    assert np.ptp(load_one(DatasetEntry(path="a.parquet", group="plant")).groups) == 1


def test_windows_devices_are_no_folder_names():
    names = ["aux", "NUL.v2", "com1", "run.", "auxin", "v1.2", "дуб"]
    assert [name for name in names if is_portable(name)] == names[-3:]
