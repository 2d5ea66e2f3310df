"""What each method of an experiment cost: its seconds and its binary models."""

import csv
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.common.spreadsheet import restore
from mcc.results.folder import INDEX, UNFINISHED
from mcc.stats.experiment import ORACLE_SELECTIONS, Experiment

COSTS = ("fit_seconds", "predict_seconds", "binary_models", "seconds")
"""The columns of a run's table that can be compared as metrics."""
SAVED_TIMES = "seconds"
"""The table under report/data/ that stands in for the runs of a published folder."""


def _runs(folder: Path) -> Path:
    return (folder.parent if folder.name == UNFINISHED else folder) / "runs"


def _has_runs(folder: Path) -> bool:
    return _runs(folder).is_dir() and (folder / INDEX).is_file()


def _files(folder: Path) -> list[Path]:
    if not _has_runs(folder):
        saved = folder / "report" / "data" / f"{SAVED_TIMES}.csv"
        return [saved] if saved.is_file() else []
    # The folder also keeps runs that the config no longer asks for; the index lists the others.
    stems = dict.fromkeys(entry["file"] for entry in json.loads((folder / INDEX).read_bytes()))
    return [_runs(folder) / f"{Path(stem).name}.csv" for stem in stems]


def _read(folder: Path, keys: list[str], columns: Sequence[str]) -> pd.DataFrame:
    rows: list[list[object]] = []
    try:
        for path in _files(folder):
            with path.open(encoding="utf-8-sig", newline="") as file:
                for line in csv.DictReader(file):
                    cells = {restore(name): restore(cell) for name, cell in line.items()}
                    values = (float(cells.get(name) or "nan") for name in columns)
                    rows.append([*(cells[key] for key in keys), *values])
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        notice(f"Cannot read the times in {folder} ({error!r}). Run it again to rewrite them.")
        rows = []
    return pd.DataFrame(rows, columns=[*keys, *columns])


def mean_seconds(experiment: Experiment) -> pd.DataFrame:
    """The experiment's keys but `repeat`, and `seconds`: no row for an oracle or a missing time."""
    keys = [key for key in experiment.keys if key != "repeat"]
    rows = experiment.scores.reindex(columns=[*keys, "seconds"])
    if experiment.folders:
        rows = pd.concat(_read(folder, keys, ["seconds"]) for folder in experiment.folders)
    rows = rows[~rows["selection"].isin(ORACLE_SELECTIONS)].dropna()
    means = rows.groupby(keys, as_index=False)["seconds"].mean()
    # Six digits, as they are saved, so that a published copy gives the same answer.
    return means.assign(seconds=[float(f"{each:.6g}") for each in means["seconds"]])


def with_costs(experiment: Experiment, wanted: Sequence[str]) -> Experiment:
    """Add those of `COSTS` that are wanted, or else that the config lists, to the metrics."""
    if not wanted and all(map(_has_runs, experiment.folders)):
        wanted = [each["name"] for each in experiment.manifest.get("config", {}).get("metrics", [])]
    names = [name for name in COSTS if name in map(str.lower, wanted)]
    names = [name for name in names if name not in experiment.metrics]
    if not (names and experiment.folders):
        return experiment
    with_runs = [folder for folder in experiment.folders if _has_runs(folder)]
    tables = [_read(folder, experiment.keys, names) for folder in with_runs]
    if not any(table[names].notna().any().all() for table in tables):
        raise InputError(
            f"{experiment.name} does not record {listed(names)} for each run. Run it again."
        )
    costs = pd.concat(tables).drop_duplicates(experiment.keys)
    scores = experiment.scores.merge(costs, how="left", on=experiment.keys)
    return replace(
        experiment, scores=scores, metrics=experiment.metrics | dict.fromkeys(names, False)
    )
