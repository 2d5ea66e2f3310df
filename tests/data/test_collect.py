import gzip
import zipfile
from pathlib import Path

import pytest

from mcc import InputError, Notice, load_dataset
from mcc.data.collect import collect
from mcc.data.prepare import prepare
from mcc.data.spec import DatasetEntry, Filter, Prepare, Splits
from mcc.data.split import draw_split, n_splits

TABLE = "a,site,class\n1,u,x\n2,v,y\n3,u,x\n4,w,y\n"


def collected(*entries, filter=None, strict=False):
    return collect(map(DatasetEntry.model_validate, entries), Path.cwd(), filter, strict)


def sources_by_name(*entries):
    return {dataset.name: dataset.source for dataset, _ in collected(*entries).datasets}


def one(**keys):
    [(dataset, _)] = collected(keys).datasets
    return dataset


def test_a_folder_or_a_glob_takes_data_files_only(write):
    for name in ["d/a.CSV", "d/in/b.v2.tsv", "d/README.txt", "d/.c.csv", "d/~$a.xlsx", "d/n.md"]:
        write(name, TABLE)
    expected = {"a": "d/a.CSV", "b.v2": "d/in/b.v2.tsv"}
    assert sources_by_name("d") == sources_by_name("d/**/*") == expected
    assert sources_by_name("d\\in\\*.tsv") == {"b.v2": "d/in/b.v2.tsv"}
    with pytest.raises(InputError, match="no data file"):
        collected("d/*.arff")


def test_a_name_that_looks_like_a_glob_is_taken_as_it_is(write):
    write("a[1].csv", TABLE)
    assert sources_by_name("a[1].csv") == {"a[1]": "a[1].csv"}


def test_files_of_one_name_get_distinct_names_in_any_order(write):
    paths = [write(name, TABLE) for name in ["x/t.csv", "y/t.csv", "y/t.tsv", "iris.csv"]]
    entries = [path.relative_to(Path.cwd()).as_posix() for path in paths] + ["builtin:iris"]
    assert sources_by_name(*entries) == sources_by_name(*reversed(entries))
    assert list(sources_by_name(*entries)) == [
        "x/t",
        "y/t.csv",
        "t.tsv",
        "iris.csv",
        "builtin:iris",
    ]


def test_a_file_counts_once_unless_its_entries_differ(write):
    write("a.csv", TABLE)
    write("b.csv", TABLE)
    assert list(sources_by_name("*.csv", "./a.csv", "a.csv")) == ["a", "b"]
    assert list(sources_by_name("*.csv", {"path": "a.csv", "name": "own"})) == ["b", "own"]
    by_target = [{"path": "a.csv", "target": target} for target in ("site", "class")]
    assert list(sources_by_name(*by_target)) == ["a-site", "a-class"]
    with pytest.raises(InputError, match="its own `name`"):
        collected({"path": "a.csv", "name": "n"}, {"path": "b.csv", "name": "n"})


def test_an_archive_is_read_without_writing_anything(tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile("in/all.jar", "w") as archive:
        for name in ["uci/a.csv", "../up.csv", "META-INF/m.txt", "__MACOSX/._a.csv"]:
            archive.writestr(name, TABLE)
        archive.writestr("broken.arff", "@relation r\n")
    with pytest.warns(Notice, match="Left out broken.*@data"):
        assert set(sources_by_name("in/all.jar")) == {"a", "up"}
    assert len(load_dataset("in/all.jar/uci/a.csv")[1]) == 4
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "all.jar"]
    with pytest.raises(InputError, match=r"broken\.arff"):
        collected("in/all.jar", strict=True)


def test_the_filter_says_what_it_left_out_and_why():
    keep = Filter(min_classes=3, min_rows=160, numeric_attributes=(5, 500))
    with pytest.warns(Notice, match="iris.*150 rows.*4 numeric"):
        found = collected("builtin:iris", "builtin:wine", filter=keep)
    assert [dataset.name for dataset, _ in found.datasets] == ["wine"]
    assert [each["what"] for each in found.skipped] == ["iris"] and found.unavailable == 0


def test_a_group_is_no_feature_and_its_gaps_are_one_group(write):
    write("a.csv", TABLE)
    dataset = one(path="a.csv", group="site")
    assert (list(dataset.X), list(dataset.groups)) == (["a"], [0, 1, 0, 2])
    write("a.csv", TABLE + "5,,x\n6,,y\n")
    with pytest.warns(Notice, match="one group"):
        assert list(one(path="a.csv", group="site").groups) == [0, 1, 0, 2, 3, 3]


def test_the_digest_follows_every_part_of_the_content(write):
    texts = [TABLE, TABLE.replace("4", "5"), TABLE.replace("w", "z"), TABLE.replace("w,y", "w,x")]
    digests = [one(path=write("a.csv", text).name).digest for text in texts]
    digests += [one(path="a.csv", **keys).digest for keys in ({"group": "site"}, {"drop": "site"})]
    assert len(set(digests)) == len(digests)
    assert one(path=write("b.tsv", TABLE.replace(",", "\t")).name).digest == digests[0]


def test_a_test_file_is_matched_by_name_and_kept_whole(write):
    write("train.csv", TABLE + "1,u,x\n")
    write("test.csv", "class;Site;a\nx;7;1,5\nnew;8;2\nnew;8;2\n")
    dataset = prepare(one(path="train.csv", test="test.csv"), Prepare(deduplicate=True), 0)
    train, test = draw_split(dataset, Prepare(), Splits(), 0, 0)
    assert n_splits(dataset, Splits()) == 1
    assert (list(dataset.y.index[train]), list(dataset.y.index[test])) == ([0, 1, 2, 3], [5, 6, 7])
    assert dataset.X.iloc[test].values.tolist() == [[1.5, "7"], [2, "8"], [2, "8"]]
    assert list(dataset.y.cat.categories) == ["new", "x", "y"]


@pytest.mark.parametrize(
    ("text", "group", "cause"),
    [
        ("a,class\n1,x\n", None, "no column 'site'"),
        ("a,site,class\nbig,u,x\n", None, "line 2: 'big' is not a number as column 'a'"),
        (TABLE, "site", "'u' is in the training file too"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(write, text, group, cause):
    write("train.csv", TABLE)
    write("test.csv", text)
    with pytest.raises(InputError, match=rf"test\.csv.*{cause}"):
        one(path="train.csv", test="test.csv", group=group)


@pytest.mark.parametrize(
    ("variable", "name"),
    [
        ("MCC_MAX_FILE_MB", "a.csv"),
        ("MCC_MAX_COLUMNS", "a.csv"),
        ("MCC_MAX_COLUMNS", "a.arff"),
        ("MCC_MAX_UNPACKED_MB", "a.csv.gz"),
        ("MCC_MAX_UNPACKED_MB", "a.zip"),
        ("MCC_MAX_UNPACKED_MB", "a.arff"),
    ],
)
def test_a_limit_names_the_variable_that_raises_it(write, monkeypatch, variable, name):
    write("a.csv", TABLE)
    write("a.csv.gz", gzip.compress(TABLE.encode()))
    write("a.arff", "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n{0 1}\n")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("a.csv")
    monkeypatch.setenv(variable, "0")
    with pytest.raises(InputError, match=variable):
        load_dataset(name)
    monkeypatch.setenv(variable, "3")
    assert "a" in load_dataset(name)[0]
