"""The catalogue's data sets: found in a mirror or the cache, or downloaded, and verified."""

import contextlib
import csv
import hashlib
import os
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pandas as pd

from mcc.common import folders
from mcc.common.errors import InputError, notice, suggest
from mcc.data.dataset import is_nominal
from mcc.data.formats.arff.reader import read_arff
from mcc.data.formats.files import table_text
from mcc.data.formats.table import ParsedFile
from mcc.data.sources.downloads import UnavailableError, download


@dataclass(frozen=True)
class CatalogueRow:
    """A line of `datasets/catalogue.tsv`. Spaces separate `chapters` and `drop`."""

    name: str
    file: str
    chapters: str
    target: str
    drop: str
    rows: str
    columns: str
    bytes: str
    hash: str
    classes: str
    numeric: str
    url: str
    credit: str
    terms: str

    @property
    def label(self) -> str:
        """What messages call it. Either scheme finds any set."""
        return f"{'thesis' if self.chapters else 'public'}:{self.name}"

    @property
    def cached_path(self) -> Path:
        return folders.cache_folder() / "datasets" / self.file


@cache
def catalogue() -> dict[str, CatalogueRow]:
    text = (folders.shipped("datasets") / "catalogue.tsv").read_text(encoding="utf-8")
    rows = csv.DictReader(text.splitlines(), delimiter="\t")
    return {row["name"]: CatalogueRow(**row) for row in rows}


def catalogue_row(name: str) -> CatalogueRow:
    """Look up a name, which may have its `public:` or `thesis:` in front."""
    name = name.removeprefix("public:").removeprefix("thesis:")
    if name not in catalogue():
        raise InputError(f"The catalogue has no data set '{name}'. {suggest(name, catalogue())}")
    return catalogue()[name]


def _has_hash(row: CatalogueRow, content: bytes) -> bool:
    kind, expected = row.hash.split(":")
    if kind == "git-blob":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == expected
    return hashlib.sha256(content).hexdigest() == expected


def local_copy(row: CatalogueRow) -> Path | None:
    """Return a verified copy from the MCC_DATA folder or else the cache, if either has one."""
    mirror = os.environ.get("MCC_DATA")
    places = [Path(mirror, each, row.file).expanduser() for each in ("", "wider")] if mirror else []
    for path in [*places, row.cached_path]:
        with contextlib.suppress(OSError):
            if _has_hash(row, path.read_bytes()):
                return path
            notice(f"{path} does not have the catalogue's hash, so it is not used.")
    return None


def fetch(row: CatalogueRow) -> bytes:
    """Return the verified file, downloading it if there is no local copy."""
    if path := local_copy(row):
        return path.read_bytes()
    cure = f"Put {row.file} in the folder named by MCC_DATA; it is at {row.url}"
    is_whole = partial(_has_hash, row)
    return download(row.url, row.cached_path, is_whole, row.label, cure)


def catalogue_table(name: str) -> ParsedFile:
    """Return the set with the catalogue's target, and without the columns that it drops."""
    row = catalogue_row(name)
    content = fetch(row)
    try:
        table = read_arff(table_text(content, row.label), row.label)
    except InputError as error:
        raise UnavailableError(str(error)) from None
    frame = table.frame.drop(columns=row.drop.split(), errors="ignore")
    target = row.target or _target_by_shape(frame, row)
    if not row.target:  # The thesis counts no nominal feature in such a set.
        frame = frame[[name for name in frame if name == target or not is_nominal(frame[name])]]
    return ParsedFile(frame, target, table.lines)


def _target_by_shape(frame: pd.DataFrame, row: CatalogueRow) -> str:
    """Find the target of a set for which only the thesis's counts are known."""
    nominal = [name for name, column in frame.items() if is_nominal(column)]
    fitting = [name for name in nominal if frame[name].nunique() == int(row.classes)]
    if len(fitting) != 1 or frame.shape[1] - len(nominal) != int(row.numeric):
        raise UnavailableError(
            f"{row.label} is not available: the file does not have the thesis's "
            f"{row.classes} classes and {row.numeric} numeric attributes."
        )
    return fitting[0]
