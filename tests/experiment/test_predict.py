"""`mcc predict` reads a file by the model's columns, and gives a row for each of its rows."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

import mcc

# The code decides the class, except that a large size makes it `01`.
CODES = {"007": "1", "7": "NA", "B2": "=x"}
ROWS = [(code, size, "01" if size > 5 else label) for code, label in CODES.items()
        for size in (1.5, 2.5, 3.5, 8.5) * 5]  # fmt: skip


def fitted(project, **entry):
    project.run(datasets=[entry], reductions=["multi"], splits={"repeats": 1})
    assert project.cli("fit", project.out, "--out", project.folder / "m.mcc").exit_code == 0

    def predict(content, *flags, status=0):
        path = project.folder / "new"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = project.cli("predict", project.folder / "m.mcc", path, *flags)
        assert result.exit_code == status, result.stderr
        return result

    return predict


@pytest.fixture
def predict(project):
    frame = pd.DataFrame(ROWS, columns=["code", "size", "class"])
    frame.to_csv(project.folder / "data.csv", index=False)
    return fitted(project, path="data.csv")


def labels(result):
    return result.stdout.splitlines()[1:]


def test_types_and_labels_come_from_the_model_however_the_file_was_saved(predict):
    frame = pd.DataFrame({"size": [1.5, 2.5, 8.5], "code": ["007", "7", "7"], "extra": list("abc")})
    workbook = io.BytesIO()
    frame.to_excel(workbook, index=False)
    for content in (
        frame.to_csv(index=False),
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=",").encode("utf-16"),
        "Export of May\n\nSIZE\tCode\tclass\n1.5\t007\t\n\n# checked\n2.5\t7\t?\n8.5\t7\t\n",
        "code,size,\n007,1.5,\ncode,size,\n7,2.5,\n7,8.5,\nFrom our own lab\n",
        "@relation r\n@attribute code {007,7}\n@attribute size real\n@data\n007,1\n7,2\n7,9\n",
        workbook.getvalue(),
    ):
        result = predict(content)
        assert labels(result) == ["1", "NA", "01"], content
        assert "unseen" not in result.stderr
        assert "accuracy" not in result.stderr
    assert labels(predict("code,size\n007,1\n")) == ["1"]
    assert predict("code,size\n").stdout == "predicted\n"


def test_every_row_comes_through_in_order_across_blocks(predict, monkeypatch):
    monkeypatch.setattr("mcc.data.new_rows.blocks._MOST_ROWS", 2)
    rows = ["# 1,007,1,1", ",,,", "03,new,NA,", "4,7,9,NA", "5,other,9,fish", "Total,B2,2,"]
    text = "\n".join(["id,code,size,class", *rows])
    result = predict(text, "--keep", "id", "--probabilities")
    table = pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)
    assert list(table["id"]) == ["# 1", "", "03", "4", "5", "Total"]
    assert list(table["predicted"][[0, 3, 4, 5]]) == ["1", "01", "01", "'=x"]
    assert list(table)[2:] == [f"probability_{name}" for name in ("01", "1", "=x", "NA")]
    np.testing.assert_allclose(table.iloc[:, 2:].astype(float).sum(axis=1), 1)
    assert "2 in 'code' (such as 'new')" in result.stderr
    assert "accuracy 0.3333 on 3 labelled rows" in result.stderr


def test_bad_input_is_named_and_leaves_the_output_as_it_was(predict, project):
    out = project.folder / "labels.csv"
    out.write_text("before")
    for content, flags, words in [
        ("code,weight\n7,1\n", (), "no column 'size'"),
        ("7,1\n7,2\n", (), "no column 'code' or 'size'"),
        ("code,size\n7,1\n7,big\n", (), "line 3: 'big' is not a number"),
        ("code,size\n7,inf\n", (), "line 2: column 'size' holds an infinite"),
        ("code,size\n7,1\n7\n7,1\n", (), "line 3: the row has 1 cells"),
        ("code,size,size\n7,1,2\n", (), "2 columns named 'size'"),
        ("code,size\n7,1\n", ("--keep", "id"), "no column 'id'"),
        ("code,size\n7,1\n", ("--out", project.folder / "new"), "would replace"),
    ]:
        assert words in predict(content, "--out", out, "--force", *flags, status=2).stderr
    assert "--force" in predict("code,size\n7,1\n", "--out", out, status=2).stderr
    assert out.read_text() == "before"
    predict("code,size\n7,1\n", "--out", out, "--force")
    assert out.read_text() == "predicted\nNA\n"


def test_even_force_replaces_nothing_that_is_being_read(predict, project):
    model, folder, archive = (project.folder / name for name in ("m.mcc", "in", "in.zip"))
    folder.mkdir()
    (rows := folder / "new.csv").write_text("code,size\n7,1\n")
    shutil.make_archive(folder, "zip", folder)
    for file, out in [(rows, model), (folder, rows), (folder / "*.csv", rows), (archive, archive),
                      (archive / "new.csv", archive)]:  # fmt: skip
        assert "being read" in project.cli("predict", model, file, "--out", out, "--force").stderr


@pytest.mark.filterwarnings("ignore:X has 1 row with no value")
def test_a_dataframe_is_matched_whatever_types_pandas_gave_it(project):
    grades = pd.DataFrame({"grade": ["01", "02", "x"] * 9, "class": list("abc") * 9})
    grades.to_csv(project.folder / "data.csv", index=False)
    predict = fitted(project, path="data.csv")
    assert labels(predict("grade\n02\n01\n")) == ["b", "a"]
    model = mcc.load_model(project.folder / "m.mcc")
    for column in ([2, 1], [2.0, 1.0, np.nan], pd.Categorical(["02", "01"])):
        assert list(model.predict(pd.DataFrame({"grade": column})))[:2] == ["b", "a"]
    assert model.predict(grades[:0]).shape == (0,)


def test_files_without_names_are_matched_by_place(project):
    y = np.arange(30) % 3
    X = np.eye(3)[y] * 4
    np.savez(project.folder / "data.npz", X=X, y=y)
    predict = fitted(project, path="data.npz")
    arrays, sparse = io.BytesIO(), io.BytesIO()
    np.savez(arrays, X=X[[1, 0]])
    dump_svmlight_file(X[[1, 0]], [1, 0], sparse, zero_based=False)
    for content in arrays.getvalue(), sparse.getvalue(), "0,4,0\n4,0,0\n":
        assert labels(predict(content)) == ["1", "0"]
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(X[[1, 0]], columns=["column1", "column2", "column3"])
    assert labels(predict(frame.iloc[:, ::-1].to_parquet())) == ["1", "0"]


def test_a_row_is_predicted_the_same_alone_in_any_file_and_in_the_run(project):
    rng = np.random.default_rng(0)

    def lines(n_rows, sites):
        for k in rng.integers(3, size=n_rows):
            mass = f"{k + 1}.{rng.integers(100, 999)}{rng.choice(['', ',5'])}"
            day = f"{rng.integers(1, 29):02}/{rng.integers(1, 13):02}/2022"
            note = " ".join(rng.choice(["dry", "wet", "cold", "warm", "grey", "windy"], 6))
            cells = [mass, f"{rng.integers(99)}%", day, note, rng.choice(sites)]
            yield ";".join([*np.where(rng.random(5) < 0.1, "", cells), "abc"[k]]) + "\n"

    header, rows = "mass;wet;day;note;site;class\n", list(lines(12, ["north", "new", "newer"]))
    (project.folder / "train.csv").write_text(header + "".join(lines(60, ["north", "south"])))
    (project.folder / "test.csv").write_text(header + "".join(rows))
    keys = {"learners": {"knn": "knn"}, "reductions": ["vpc"], "ties": "random"}
    project.run(datasets=[{"path": "train.csv", "test": "test.csv"}], **keys)
    in_run = mcc.open_results(project.out).predictions()["predicted"].tolist()
    model, new = project.folder / "m.mcc", project.folder / "new.csv"
    project.cli("fit", project.out, "--data", project.folder / "train.csv", "--out", model)

    def predict(places):
        new.write_text(header + "".join(rows[place] for place in places))
        result = project.cli("predict", model, new, "--probabilities")
        return [line.split(",") for line in labels(result)]

    together = predict(range(12))
    assert [row[0] for row in together] == in_run
    for places in [*np.arange(12)[:, None], rng.permutation(12), rng.integers(12, size=4)]:
        assert predict(places) == [together[place] for place in places]
