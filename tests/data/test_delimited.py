"""Whole kinds of delimited file and workbook, against the table that was written."""

import bz2
import datetime
import gzip
import itertools
import lzma
import re
import unicodedata
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mcc import InputError, Notice, load_dataset
from mcc.data.formats.delimited.cells import read_cells
from mcc.data.formats.text import decode
from mcc.data.load import load_one
from mcc.data.spec import DatasetEntry

CLEAN = "height,soil,class\n1200.5,clay,oak\n-9.25,sand,élm\n15,clay,ash\n,peat,oak\n"


def random_table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "höhe m": rng.normal(0, 2000, n_rows).round(2),
            "count": np.where(rng.random(n_rows) < 0.2, np.nan, rng.integers(9, size=n_rows)),
            "note": rng.choice(["a, b", 'say "hi"', "x;y", "NA", "plain"], n_rows),
            "class": rng.choice(["01", "1", "red oak"], n_rows),
        }
    )


def plain(X, y):
    return X.assign(label=y).astype(object).where(X.assign(label=y).notna(), None).values.tolist()


@pytest.mark.parametrize("n_rows", [12, 700], ids=["by-row", "in-bulk"])
def test_every_dialect_gives_the_table_that_pandas_wrote(write, n_rows):
    table = random_table(n_rows)
    expected = plain(table.iloc[:, :-1], table["class"])
    savings = itertools.cycle(
        itertools.product(["\n", "\r\n", "\r"], ["utf-8-sig", "utf-16", "cp1252", "utf-16-be"])
    )
    for separator, mark, quoting in itertools.product(",;\t|", ".,", [0, 1]):
        end, encoding = next(savings)
        text = table.to_csv(
            sep=separator, decimal=mark, quoting=quoting, lineterminator=end, index=bool(quoting)
        )
        X, y = load_dataset(write("a.csv", text.encode(encoding)))
        assert list(X) == list(table)[:-1]
        assert plain(X, y) == expected, (separator, mark, quoting, end, encoding)


@pytest.mark.filterwarnings("ignore::mcc.common.errors.Notice")
@pytest.mark.parametrize(
    "content",
    [
        "Survey, north plot, 2021\n\n" + CLEAN,
        "Trees,,\nExported:,2021-03-04,\n,,\n" + CLEAN,
        "# one, two, three\n# " + CLEAN,
        CLEAN + "\nSource: the 2021 survey\n",
        CLEAN + "Total,,\n\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("15,", "# checked\nheight,soil,class\n15,"),
        CLEAN.replace("class\n", "class\n(m),-,-\n"),
        CLEAN.replace("class\n", "class\n(m),-,-\n").replace("\n", "\r\r\n"),
        "".join(f",,{line},\n" for line in CLEAN.splitlines()),
        CLEAN.replace("1200.5", '"1,200.50"').replace("-9.25", "(9.25)"),
        CLEAN.replace("1200.5", "$1 200.5").replace("-9.25", "\N{MINUS SIGN}9.25"),
        CLEAN.replace("1200.5", "120050%").replace("-9.25", "-925 %").replace("15,", "1500%,"),
        CLEAN.replace("-9.25", "9.25-"),
        CLEAN.replace("15,", "# 16,clay,ash\n15,"),
        CLEAN.replace(".5,", ".5 m,").replace(".25,", ".25 m,").replace("15,", "15 m,"),
        CLEAN.replace(",", ";").replace("1200.5", "1.200,5").replace("9.25", "9,25"),
        CLEAN.replace("\n,", "\n#DIV/0!,").replace("clay,", '"clay" ,'),
        '"height" "soil" "class"\n"1" 1200.5 "clay" "oak"\n"2" -9.25 "sand" "élm"\n'
        '"3" 15 "clay" "ash"\n"4" NA "peat" "oak"\n',
        "height  soil  class\n1200,5  clay  oak\n -9,25  sand  élm\n  15  clay  ash\n ?  peat  oak",
        unicodedata.normalize("NFD", CLEAN),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
    ids=itertools.count(),
)
def test_a_resaved_file_has_the_clean_file_s_digest(write, content):
    clean, resaved = write("clean.csv", CLEAN), write("resaved.TXT", content)
    first, second = (load_one(DatasetEntry(path=str(path))) for path in (clean, resaved))
    assert plain(second.X, second.y) == plain(first.X, first.y)
    assert (list(second.X), second.digest) == (["height", "soil"], first.digest)


@pytest.mark.parametrize("n_rows", [30, 700], ids=["by-row", "in-bulk"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.5,2", "only 2 of the 3 cells"),
        ("1,5,2,oak", "has 4 cells"),
        ("1..5,2,oak", "'1..5' is not a number.*'a'"),
        ('1.5,2,"oak', "quote"),
        ("1.5,-inf,oak", "column 'b' holds an infinite"),
        ("1e999,2,oak", "column 'a' holds an infinite"),
    ],
)
def test_a_fault_is_refused_by_its_line(write, n_rows, row, cause):
    rows = "".join(f"{n}.5,{n},oak\n" for n in range(n_rows))
    with pytest.raises(InputError, match=f"line {n_rows + 2}\\b.*{cause}"):
        load_dataset(write("a.csv", f"a,b,class\n{rows}{row}\n1,1,elm\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('a,class\n"1,234",x\n"5,678",y\n', "line 2.*decimals or thousands"),
        ("a,a,class\n1,2,x\n", "line 1.*two columns are named 'a'"),
        ("a,b,class\n", "no rows"),
        ("a\n1\n2\n", "one column"),
        ("a,class\n5%,x\n6,y\n7%,x\n", "line 3: column 'a' has both '5%' and '6'"),
        ("a,class\n$5,x\n7,x\n€6,y\n", "line 4: column 'a' has both '.5' and '€6'"),
        ("Trees\n@relation r\n@attribute a real\n@data\n1\n", "line 1: 'Trees' is out of place"),
        ("a,b,class\n\n1,5,2,5,x\n3,5,4,5,y\n", "line 3: the row has 5 cells"),
        ('[{"a": 1, "class": "x"}]', "JSON"),
        (b"\xef\xbb\xbfa,class\n1,\xe9\n2,x\n", "damaged text"),
        ("a,class\n1,x\0y\n2,xy\n", "binary data"),
        (CLEAN.encode("utf-16")[:-1], "damaged text"),
        (b"\xd0\xcf\x11\xe0 old", r"\.xls"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    ],
    ids=itertools.count(),
)
def test_what_cannot_be_read_is_named(write, content, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(write("a.csv", content))


def test_dropping_a_faulty_column_cures_it(write):
    rows = "".join(f"{n}.5,{n},{n},{n % 2}\n" for n in range(30))
    write("a.csv", f"a,b,c,class\n{rows}oops,inf,1,1\n")
    assert list(load_one(DatasetEntry(path="a.csv", drop=["a", "B"])).X) == ["c"]


def test_a_word_among_a_few_numbers_makes_categories_with_a_notice(write):
    with pytest.warns(Notice, match="line 4: 'beta'.*categories"):
        X, _ = load_dataset(write("a.csv", "version,class\n1.0,x\n2.5,y\nbeta,x\n"))
    assert list(X["version"]) == ["1.0", "2.5", "beta"]


@pytest.mark.parametrize("copies", [1, 300], ids=["by-row", "in-bulk"])
def test_unlabelled_rows_are_counted_and_the_others_keep_their_numbers(write, copies):
    path = write("a.csv", "a,b,class\n" + "1,u,x\n2,v,\n,,\n3,v,?\n4,w,y\n" * copies)
    with pytest.warns(Notice, match=f"dropped {2 * copies} of {4 * copies:,} rows"):
        X, y = load_dataset(path)
    assert list(X.index[:2]) == list(y.index[:2]) == [0, 3]
    assert list(X["b"].cat.categories) == ["u", "w"]


@pytest.mark.parametrize(
    ("content", "columns", "n_rows"),
    [
        ("400,410,class\n1,2,x\n3,4,y\n", ["400", "410"], 2),
        ("0,1,2\n1.5,2,1\n3,4,0\n", ["0", "1"], 2),
        ("id,2020,kind\n1,2,x\n3,4,y\n", ["id", "2020"], 2),
        ("cap,smell,kind\nflat,none,x\nround,foul,y\n", ["cap", "smell"], 2),
        ("flat,none,x\nround,foul,y\nflat,foul,x\n", ["column1", "column2"], 3),
    ],
)
def test_a_header_is_told_from_data(write, content, columns, n_rows):
    X, _ = load_dataset(write("a.csv", content))
    assert (list(X), len(X)) == (columns, n_rows)


def test_a_wrong_target_or_path_gets_the_nearest_name(write):
    path = write("trees.csv", CLEAN)
    with pytest.raises(InputError, match="Did you mean 'soil'"):
        load_dataset(path, "soils")
    with pytest.raises(InputError, match=r"Did you mean 'trees\.csv'"):
        load_dataset("tree.csv")


def test_a_workbook_s_table_is_found_behind_a_cover_and_a_margin(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet("plots")
    day = datetime.datetime(2021, 3, 4)
    for row in [
        ["Trees"],
        [],
        ["size", "day", "wet", "class"],
        [1.5, day, True, 1],
        ["2", None, False, 2.0],
    ]:
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(Notice, match="read 'plots'"):
        found = plain(*load_dataset("a.xlsx"))
    assert found == [[1.5, "2021-03-04", "TRUE", "1"], [2, None, "FALSE", "2"]]
    sheet["B4"] = "=1+1"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="B4 has never been calculated"):
        load_dataset("a.xlsx")


@pytest.mark.parametrize(
    ("stored", "awaits_calculation", "outcome"),
    [
        ("0", True, pytest.raises(InputError, match="formula in cell A2 has never been")),
        ("0", False, pytest.warns(Notice, match="every formula in column A gives 0")),
        ("2", True, warnings.catch_warnings(action="error")),
    ],
)
def test_a_formula_s_stored_zero_is_not_trusted(stored, awaits_calculation, outcome):
    book = openpyxl.Workbook()
    book.calculation.fullCalcOnLoad = awaits_calculation
    for row in [["a", "class"], ["=1+1", "x"], ["=4/2", "y"]]:
        book.active.append(row)
    book.save("bare.xlsx")
    with zipfile.ZipFile("bare.xlsx") as bare, zipfile.ZipFile("a.xlsx", "w") as filled:
        for name in bare.namelist():
            xml = bare.read(name).decode()
            filled.writestr(name, re.sub("<v ?/>|<v></v>", f"<v>{stored}</v>", xml))
    with outcome:
        assert list(load_dataset("a.xlsx")[0]["a"]) == [float(stored)] * 2


@pytest.mark.parametrize("copies", [1, 300], ids=["by-row", "in-bulk"])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("20- 30- 50-", ["20-", "30-", "50-"]),
        ("0.5- 1.0- 1.5-", ["0.5-", "1.0-", "1.5-"]),
        ("1 2 3-", ["1", "2", "3-"]),
        ("-1.5 2.5 3.5-", ["-1.5", "2.5", "3.5-"]),
        ("12.50- 3.20 7", [-12.5, 3.2, 7]),
    ],
)
def test_a_final_dash_is_a_sign_only_among_amounts(write, copies, cells, values):
    rows = "".join(f"{cell},x\n" for cell in cells.split()) * copies
    with pytest.warns(Notice, match="column 'a'"):
        X, _ = load_dataset(write("a.csv", f"a,class\n{rows}"))
    assert list(X["a"]) == values * copies


def test_zero_needs_no_percent_sign(write):
    assert list(load_dataset(write("a.csv", "a,class\n5%,x\n0,y\n"))[0]["a"]) == [0.05, 0]


@pytest.mark.parametrize("header", ["title,price,class\n", ""])
@pytest.mark.parametrize(("n_rows", "place"), [(5, 0), (5, 2), (5, 5), (700, 650)])
def test_a_row_that_starts_with_a_hash_but_fits_the_table_is_data(write, header, n_rows, place):
    titles = ["maps"] * n_rows
    titles.insert(place, "# 1 seller")
    rows = "".join(f"{title},{n},x\n" for n, title in enumerate(titles))
    with warnings.catch_warnings(action="ignore"):
        X, _ = load_dataset(write("a.csv", header + rows))
    assert list(X.iloc[:, 0]) == titles


@pytest.mark.parametrize(
    ("line", "said", "n_rows"),
    [
        ("# 1 seller,5,x", "line 3 starts with # but fits", 4),
        ("# seen by Ann, Bo, Cy", "took line 3.*for a comment", 3),
        ("#1 seller,5", "took line 3.*for a comment", 3),
    ],
)
def test_a_doubtful_comment_is_reported(write, line, said, n_rows):
    with pytest.warns(Notice, match=said):
        X, _ = load_dataset(write("a.csv", f"a,b,class\nu,1,x\n{line}\nv,2,y\nu,3,x\n"))
    assert len(X) == n_rows


@pytest.mark.parametrize(("cell", "value"), [("1.125", 1125), (1.125, 1.125)])
def test_a_workbook_s_text_may_group_by_points_but_its_numbers_do_not(cell, value):
    table = pd.DataFrame({"a": ["1.894,16", "2,5"], "b": [cell, 7], "class": ["x", "y"]})
    table.to_excel("a.xlsx", index=False)
    assert load_dataset("a.xlsx")[0].values.tolist() == [[1894.16, value], [2.5, 7]]


def test_cells_come_with_their_lines_and_decimal_points(write):
    path = write("s.csv", "Scores\r\n\r\n;a, tuned;b\r\nx;0,5;1.234,5\r\n\r\ny;85,2 ± 1,3;\r\n")
    assert read_cells(path) == [
        (3, ["", "a, tuned", "b"]),
        (4, ["x", "0.5", "1234.5"]),
        (6, ["y", "85.2 ± 1.3", ""]),
    ]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
def test_decode_undoes_each_encoding_and_line_end(encoding):
    assert (
        decode("price: 5 €\r\nyear: año\rend".encode(encoding), "a") == "price: 5 €\nyear: año\nend"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["Ü", "É", "€5", "½", "“a”"])
def test_a_table_of_symbols_is_not_taken_for_another_encoding(encoding, word):
    for n_rows in (2, 3, 200):
        text = "a,class\n" + f"0.25,{word}\n" * n_rows
        assert decode(text.encode(encoding), "a") == text
