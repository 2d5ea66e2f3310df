"""The data files of a study: their hashes, and the way to them from an exported folder."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from mcc.common.atomic import write_atomically
from mcc.data.dataset import Dataset
from mcc.data.formats.export import as_arff
from mcc.data.sources.paths import find_sources
from mcc.model.inputs import INPUTS, Inputs
from mcc.results.folder import folder_name

DATA = "data"


def _as_file(written: str, inputs: Inputs) -> str:
    """Write a table that Python gave as ARFF, in the results folder, which holds it anyway."""
    for name, frame in inputs.tables(written).items():
        path = inputs.folder.resolve() / INPUTS / f"{folder_name(name)}.arff"
        write_atomically(
            path, as_arff(Dataset(name, written, frame.iloc[:, :-1], frame.iloc[:, -1]))
        )
        return str(path)
    return written


def _fixed_folder(pattern: Path) -> Path:
    return Path(*takewhile(lambda part: not re.search(r"[*?[]", part), pattern.parent.parts))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class DataFiles:
    """Where an exported config finds its data."""

    paths: dict[str, str] = field(default_factory=dict)
    """The new spelling of each path in the config."""
    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by its path from the exported folder."""
    originals: set[Path] = field(default_factory=set)


def placed_data(
    written: Iterable[str], inputs: Inputs, home: Path, out: Path, copy: bool
) -> DataFiles:
    """Point from `out` to the files where they are, or to a `copy` of them inside it."""
    patterns, files = {}, set()
    for each in written:
        sources = find_sources(local := _as_file(each, inputs), home)
        if sources[0].scheme == "file":
            patterns[each] = Path(os.path.normpath(home / Path(local).expanduser()))
            files |= {Path(os.path.normpath(source.path)) for source in sources}
    if not files:
        return DataFiles()
    root = os.path.commonpath([*map(_fixed_folder, [*patterns.values(), *files])])

    def way_to(path: Path) -> str:
        return (
            Path(DATA, path.relative_to(root)) if copy else Path(os.path.relpath(path, out))
        ).as_posix()

    for file in files if copy else ():
        (out / way_to(file)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, out / way_to(file))
    paths = {each: way_to(pattern) for each, pattern in patterns.items()}
    return DataFiles(paths, {way_to(file): _sha256(file) for file in sorted(files)}, files)
