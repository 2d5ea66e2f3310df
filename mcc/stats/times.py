"""The seconds that each method of an experiment took on each data set."""

import csv
import json
from pathlib import Path

import pandas as pd

from mcc.common.errors import notice
from mcc.results.folder import INDEX, UNFINISHED
from mcc.results.spreadsheet import restore
from mcc.stats.experiment import ORACLE_SELECTIONS, Experiment

SAVED_TIMES = "seconds"
"""The table under report/data/ that stands in for the runs of a published folder."""


def _files(folder: Path) -> list[Path]:
    runs = (folder.parent if folder.name == UNFINISHED else folder) / "runs"
    if not (runs.is_dir() and (folder / INDEX).is_file()):
        saved = folder / "report" / "data" / f"{SAVED_TIMES}.csv"
        return [saved] if saved.is_file() else []
    # The folder also keeps runs that the config no longer asks for; the index lists the others.
    stems = dict.fromkeys(entry["file"] for entry in json.loads((folder / INDEX).read_bytes()))
    return [runs / f"{Path(stem).name}.csv" for stem in stems]


def _read(folder: Path, keys: list[str]) -> pd.DataFrame:
    rows: list[list[object]] = []
    try:
        for path in _files(folder):
            with path.open(encoding="utf-8-sig", newline="") as file:
                for line in csv.DictReader(file):
                    cells = {restore(name): restore(cell) for name, cell in line.items()}
                    rows.append([*(cells[key] for key in keys), float(cells["seconds"])])
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        notice(f"Cannot read the times in {folder} ({error!r}). Run it again to rewrite them.")
        rows = []
    return pd.DataFrame(rows, columns=[*keys, "seconds"])


def mean_seconds(experiment: Experiment) -> pd.DataFrame:
    """The experiment's keys but `repeat`, and `seconds`: no row for an oracle or a missing time."""
    keys = [key for key in experiment.keys if key != "repeat"]
    if experiment.folder is not None:
        rows = _read(experiment.folder, keys)
    else:
        rows = experiment.scores.reindex(columns=[*keys, "seconds"]).dropna()
    rows = rows[~rows["selection"].isin(ORACLE_SELECTIONS)]
    means = rows.groupby(keys, as_index=False)["seconds"].mean()
    # Six digits, as they are saved, so that a published copy gives the same answer.
    return means.assign(seconds=[float(f"{each:.6g}") for each in means["seconds"]])
