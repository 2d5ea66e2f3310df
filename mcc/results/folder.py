"""Reading a results folder. docs/results.md describes the format."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcc.common.errors import InputError, notice
from mcc.common.folders import is_portable, safe_name
from mcc.common.identity import digest
from mcc.results.record import DamagedRecordError, Outcome, Record

FORMAT = 1
MANIFEST = "manifest.json"
SCORES = "scores.csv"
INDEX = "index.json"
MODULES = "mcc-inputs/modules.json"
UNFINISHED = "unfinished"
"""The subfolder for the three files above while older ones have to stay in their place."""
IDENTITY_COLUMNS = ("dataset", "repeat", "learner", "reduction", "selection")


@dataclass(frozen=True)
class StoredRun:
    """One data set, repeat and learner of a results folder, with its methods' predictions."""

    dataset: str
    repeat: int
    learner: str
    sweep: dict[str, str]
    """The swept values, as `scores.csv` spells them."""
    record: Record
    methods: dict[tuple[str, str], Outcome]
    """By (reduction, selection)."""


def folder_name(name: str) -> str:
    """Return the name of an experiment's folder, which is valid on every system."""
    return name if is_portable(name) else f"{safe_name(name)}-{digest(name)[:6]}"


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {path} ({error}). Run the experiment again to rewrite it; "
            "finished runs are reused."
        ) from error


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    manifest = _read_json(path)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise InputError(f"{path} was not written by mcc. Choose another folder.")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{folder} has results format {manifest['format']}, from a newer mcc; this one reads "
            f"up to format {FORMAT}. Upgrade mcc to open it."
        )
    return manifest


def stored_modules(folder: Path) -> dict[str, bytes]:
    """Return the user's modules as they ran, by paths such as `mine.py`."""
    texts = _read_json(folder / MODULES) if (folder / MODULES).exists() else {}
    return {path: text.encode(errors="surrogateescape") for path, text in texts.items()}


def record_path(folder: Path, stem: str) -> Path:
    return folder / "predictions" / f"{Path(stem).name}.npz"


def has_predictions(folder: Path) -> bool:
    """A published folder has scores and a manifest, but no runs."""
    return (folder / INDEX).is_file() and (folder / "predictions").is_dir()


def stored_runs(
    folder: Path, is_wanted: Callable[[dict[str, Any]], bool] = lambda _: True
) -> Iterator[StoredRun]:
    """Yield the runs behind `scores.csv`, one at a time.

    `is_wanted` sees each entry of the index just before its file would be read.
    """
    if not has_predictions(folder):
        return
    entries_of = defaultdict(list)  # The values of a sweep may share one record.
    for entry in _read_json(folder / INDEX):
        entries_of[entry["file"]].append(entry)
    for stem, listed_entries in entries_of.items():
        if not (entries := list(filter(is_wanted, listed_entries))):
            continue
        try:
            record = Record.read(record_path(folder, stem))
        except DamagedRecordError as error:
            notice(f"{error}, so it is left out. Run the experiment again to redo that run.")
            continue
        for entry in entries:
            methods = {
                (method["reduction"], method["selection"]): record.outcomes[method["key"]]
                for method in entry["methods"]
                if method["key"] in record.outcomes
            }
            where = entry["dataset"], entry["repeat"], entry["learner"], entry["sweep"]
            yield StoredRun(*where, record, methods)
