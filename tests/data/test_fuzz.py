"""Damaged files end in a usable table or a clear refusal, and the quick paths change nothing."""

import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mcc import InputError, load_dataset
from mcc.data.collect import collect
from mcc.data.formats.arff import reader as arff
from mcc.data.formats.delimited import reader as delimited
from mcc.data.formats.delimited.cells import read_cells
from mcc.data.spec import DatasetEntry
from mcc.scaffold.starter import starter_config

pytestmark = pytest.mark.filterwarnings("error", "ignore::mcc.common.errors.Notice")

ROUNDS = 400
FORMS = sorted(
    path for path in (Path(__file__).parent / "forms").glob("[a-z]*") if path.suffix != ".json"
)
PIECES = [
    *(bytes([byte]) for byte in b",;\t \n\r\"'\\%{}?#@.-0\x00\xff"),
    *(b"inf", b"nan", b"1e999", b"NA", b"class", b"@data", b"sep=", b",,", b"\n\n", b"9" * 30),
    *(b"True", b"Total", b"\n# a note\n", b"\xc2\xb2", b"\xe2\x80\xa8"),
]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(content) + 1)
        end = at + rng.choice([0, 0, 1, 1, 3, 20])
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), b"", content[at:end] * 2])
        content[at:end] = piece
    return bytes(content[: rng.randrange(len(content) + 1)] if rng.random() < 0.1 else content)


def outcome(path):
    try:
        X, y = load_dataset(path)
    except InputError as error:
        assert path.name in str(error)
        return "refused"
    assert len(X) == len(y) > 0 and not y.hasnans and X.columns.is_unique
    assert {str(dtype) for dtype in X.dtypes} <= {"float64", "category"}
    assert not np.isinf(X.select_dtypes(float).to_numpy()).any()
    return X.assign(label=y).to_csv(), [str(dtype) for dtype in X.dtypes]


def test_damaged_forms_are_read_or_refused(write):
    rng = random.Random(0)
    outcomes = []
    for _ in range(ROUNDS):
        form = rng.choice(FORMS)
        outcomes.append(outcome(write(form.name, damaged(form.read_bytes(), rng))))
    assert 0.2 < outcomes.count("refused") / ROUNDS < 0.8


def test_damaged_forms_give_cells_and_configs_or_are_refused(write):
    rng = random.Random(1)
    for _ in range(ROUNDS // 2):
        form = rng.choice(FORMS)
        path = write(form.name, damaged(form.read_bytes(), rng))
        try:
            if ".arff" not in path.name:
                assert len({len(row.cells) for row in read_cells(path)}) == 1
            assert "target:" in starter_config([path.name], Path()).text
        except InputError as error:
            assert path.name in str(error)


def test_damaged_archives_are_read_or_refused(write):
    rng, packed = random.Random(2), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for form in FORMS[-3:]:
            archive.writestr(zipfile.ZipInfo(form.name), form.read_bytes(), zipfile.ZIP_DEFLATED)
    for _ in range(ROUNDS // 8):
        write("all.zip", damaged(packed.getvalue(), rng))
        try:
            found = collect([DatasetEntry(path="all.zip")], Path(), None, strict=False)
            assert found.datasets or found.skipped
        except InputError as error:
            assert "all.zip" in str(error)


@pytest.mark.parametrize(
    ("head", "rows"),
    [
        ("a,b,c,class\n", '1.5,u,7,x\n,"v, w",-3,y\n2e3,u,NA,x\n'),
        ("class;b;a\n", "x;u;1,5\ny;v;\nx;;-7,25\n"),
        ("a b class\n", "1.5 u x\n? v y\n2 u x\n"),
        (
            "@relation r\n@attribute a real\n@attribute b {u,'v, 5%'}\n@attribute c date\n@data\n",
            "1.5,u,x\n?,'v, 5%','it\\'s'\n2,?,x\n",
        ),
    ],
    ids=["commas", "semicolons", "spaces", "arff"],
)
def test_the_quick_path_agrees_with_the_careful_one(write, monkeypatch, head, rows):
    rng = random.Random(3)
    monkeypatch.setattr(delimited, "rows_to_sample", lambda text: 12)
    for _ in range(ROUNDS // 8):
        content = (head + rows * 5).encode() + damaged(rows.encode() * 2, rng)
        path = write("a.txt", content)
        quickly = outcome(path)
        with monkeypatch.context() as patch:
            for reader in (arff, delimited):
                patch.setattr(reader, "read_in_bulk", lambda *_, **__: None)
            assert outcome(path) == quickly, content
