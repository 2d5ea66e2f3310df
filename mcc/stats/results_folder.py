"""Reading the scores of a results folder."""

import csv
import io
import math
from pathlib import Path
from typing import Any

import pandas as pd

from mcc.common.errors import InputError
from mcc.common.prose import counted, listed
from mcc.common.spreadsheet import restore
from mcc.results.folder import IDENTITY_COLUMNS, MANIFEST, SCORES, UNFINISHED, read_manifest
from mcc.stats.experiment import Experiment

_CURE = "Run the experiment again to rewrite it; finished runs are reused."


def _read_scores(path: Path, keys: list[str], metrics: list[str]) -> pd.DataFrame:
    try:
        lines = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"Cannot read {path} ({error}). {_CURE}") from error
    header = [restore(cell) for cell in lines[0]] if lines else []
    if lacking := [name for name in keys + metrics if name not in header]:
        raise InputError(f"{path} has no column {listed(lacking)}. {_CURE}")
    rows: dict[tuple[str, ...], list[float]] = {}
    for number, line in enumerate(lines[1:], 2):
        if not line:
            continue
        if len(line) != len(header):
            raise InputError(
                f"{path}, line {number}: {len(line)} cells under {len(header)} columns. {_CURE}"
            )
        cells = dict(zip(header, line, strict=True))
        key = tuple(restore(cells[name]) for name in keys)
        if key in rows:
            raise InputError(f"{path}, line {number}: a duplicate of an earlier run. {_CURE}")
        try:
            values = [float(cells[name] or "nan") for name in metrics]
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}. {_CURE}") from error
        rows[key] = [value if math.isfinite(value) else math.nan for value in values]
    return pd.DataFrame([[*key, *values] for key, values in rows.items()], columns=keys + metrics)


def _in_config_order(scores: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
    """`scores.csv` is sorted by name; tables read better in the order that the user chose."""
    config = manifest.get("config", {})
    chosen = {
        "learner": list(manifest.get("learners", {})),
        "reduction": config.get("reductions", []),
        "selection": config.get("selection", []),
    }

    def places(column: pd.Series) -> pd.Series:
        entries = chosen[column.name]
        names = [each["name"] if isinstance(each, dict) else each for each in entries]
        return column.map({name: place for place, name in enumerate(names)})

    return scores.sort_values(list(chosen), key=places, kind="stable", ignore_index=True)


def _missing_work(folder: Path, manifest: dict[str, Any], scores: pd.DataFrame) -> list[str]:
    n_rows, gaps = len(scores), scores[list(manifest["metrics"])].isna().sum()
    notes = [
        f"The metric {name} has no value in {count} of the {n_rows} rows of {folder.name}."
        for name, count in gaps[gaps > 0].items()
    ]
    if failed := manifest.get("failed"):
        runs = [f"{run['dataset']} repeat {run['repeat']} of {run['learner']}" for run in failed]
        reason = str(failed[0]["reason"]).strip().partition("\n")[0].rstrip(".")
        notes.append(
            f"{counted(len(runs), 'run')} failed in {folder.name}: {listed(runs, 5)}. "
            f"The first reason: {reason}."
        )
    if (folder / UNFINISHED / SCORES).exists():
        notes.append(f"These are older scores: {folder.name}/{UNFINISHED} has a later run's.")
    expected = manifest.get("expected_rows", n_rows)
    if n_rows < expected or not (failed or manifest.get("complete", True)):
        notes.append(
            f"{folder.name} is incomplete: {max(expected - n_rows, 0)} of its {expected} rows of "
            "scores are missing. Run it again to finish it."
        )
    return notes


def read_results(folder: Path) -> Experiment:
    manifest = read_manifest(folder)
    try:
        metrics = {name: about["higher_is_better"] for name, about in manifest["metrics"].items()}
        sweep = list(manifest.get("sweep", []))
        scores = _read_scores(folder / SCORES, [*IDENTITY_COLUMNS, *sweep], list(metrics))
        test_fractions: dict[str, float] = {}
        for dataset in manifest.get("datasets", []):
            # Where a sweep changes the split, the largest fraction is the cautious one.
            of_first_split = dataset["test"] / (dataset["train"] + dataset["test"])
            fraction = dataset.get("test_fraction", of_first_split)
            test_fractions[dataset["name"]] = max(fraction, test_fractions.get(dataset["name"], 0))
        notes = _missing_work(folder.resolve(), manifest, scores)
        name, scores = manifest["name"], _in_config_order(scores, manifest)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged ({error!r}). {_CURE}") from error
    return Experiment(name, scores, metrics, sweep, notes, test_fractions, (folder,), manifest)
