"""Finding the experiments that the user's paths stand for."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from mcc.common.errors import InputError, notice
from mcc.results.folder import MANIFEST, SCORES
from mcc.stats.experiment import Experiment
from mcc.stats.options import Layout, Options
from mcc.stats.pooling import pool
from mcc.stats.results_folder import read_results
from mcc.stats.score_file import read_score_file


def _has_scores(folder: Path) -> bool:
    return (folder / SCORES).is_file()


def _experiments_inside(folder: Path) -> list[Path]:
    try:
        return sorted(filter(_has_scores, folder.iterdir())) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Make it readable.") from error


def _score_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a results folder or a CSV of scores.")
    if not path.is_dir():
        return [path]
    if _has_scores(path):
        return [path / SCORES]
    if (path / MANIFEST).is_file():
        raise InputError(f"{path} has no {SCORES} yet. Run the experiment again to finish it.")
    found = _experiments_inside(path)
    if not found and (found := _experiments_inside(path / "reference")):
        notice(f"{path} holds no experiment of yours, so these are those of {path / 'reference'}.")
    if not found:
        raise InputError(
            f"{path} holds no {SCORES}, and nor does any folder directly inside it. "
            "Make one with `mcc run`, or give the path of a CSV of scores."
        )
    return [folder / SCORES for folder in found]


def load_experiments(paths: Sequence[Path], layout: Options | None = None) -> list[Experiment]:
    """Results folders of one name are pooled. Files never are: nothing shows their splits."""
    if layout and layout.published is not None:
        layout = None  # It describes the published table.
    files = {file.resolve(): file for path in paths for file in _score_files(path)}.values()
    parts: dict[str, list[Experiment]] = {}
    tables = {}
    for file in files:
        if file.name == SCORES and (file.parent / MANIFEST).is_file():
            part = read_results(file.parent)
            parts.setdefault(part.name, []).append(part)
        else:
            tables[file] = read_score_file(file, layout)
    if not tables and layout and any(getattr(layout, each.name) for each in fields(Layout)):
        raise InputError(
            "The options that say how to read a table do not apply to a results folder. Choose "
            "its methods with --method and its metrics with --metric."
        )
    names = [*parts, *(table.name for table in tables.values())]
    return [pool(each) for each in parts.values()] + [
        replace(table, name=file.as_posix()) if names.count(table.name) > 1 else table
        for file, table in tables.items()
    ]
