"""Finding a study's data set again, and preparing all its rows as the study did."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.config.common import Config
from mcc.data.collect import collect
from mcc.data.dataset import Dataset
from mcc.data.formats.table import find_column
from mcc.data.prepare import merged, prepare
from mcc.data.sources.memory import tables_in_memory
from mcc.data.spec import DatasetEntry
from mcc.model.inputs import Inputs


@dataclass(frozen=True)
class TrainingRows:
    """A prepared data set, and how its classes came from the file's target."""

    dataset: Dataset
    cuts: list[float] | None
    """Where the study binned a numeric target, the values between the bins."""


def _entry_of(config: Config, facts: dict[str, Any]) -> DatasetEntry:
    """Return the entry behind one of the manifest's data sets, narrowed to that set."""
    name, source = facts["name"], facts["source"]

    def closeness(entry: DatasetEntry) -> tuple[bool, ...]:
        path = Path(entry.path.replace("\\", "/")).as_posix().replace(": ", ":")
        is_exact = path.casefold() == source.casefold()
        patterns = (path, path.replace("**/", ""), "*" if path == "." else f"{path}/*")
        covers = is_exact or any(fnmatch(source, each) for each in patterns)
        is_named = entry.name == name or name.startswith(f"{entry.name}/")
        has_target = name.endswith(f"-{entry.target}")
        return covers, is_named, not entry.name, is_exact, has_target, not entry.target

    entry = max([*config.datasets, *config.fallback], key=closeness)
    return entry.model_copy(update={"path": source, "name": name})


def _prepared(loaded: Dataset, entry: DatasetEntry, config: Config) -> TrainingRows:
    settings = merged(config.prepare, entry)
    if settings.shuffle_labels:
        raise InputError(
            f"The study shuffled the labels of {loaded.name}, so a model would be worthless. "
            "Run it without shuffle_labels."
        )
    dataset, cuts = prepare(loaded, settings, config.seed), None
    if settings.bins:
        numbers = pd.to_numeric(loaded.y[dataset.y.index].astype(str).str.replace(",", "."))
        by_bin = numbers.groupby(dataset.labels)
        cuts = ((by_bin.max().to_numpy()[:-1] + by_bin.min().to_numpy()[1:]) / 2).tolist()
    return TrainingRows(dataset, cuts)


def _load(
    entry: DatasetEntry, base: Path, config: Config, columns: list[str] | None
) -> TrainingRows:
    """`columns` are the study's features and target. No other column of the file is used."""
    if columns:
        entry = entry.model_copy(update={"target": columns[-1]})
    try:
        (loaded, _), *others = collect([entry], base, None, strict=True).datasets
    except InputError:
        if not (columns and (entry.drop or entry.fold)):
            raise
        # A new export may well lack the columns that no model uses.
        return _load(entry.model_copy(update={"drop": (), "fold": None}), base, config, columns)
    if others:
        raise InputError(f"{entry.path} stands for {len(others) + 1} data sets. Name one.")
    if columns:
        own = [find_column(name, list(loaded.X), loaded.source) for name in columns[:-1]]
        unused = [f"'{name}'" for name in loaded.X.columns.difference(own, sort=False)]
        if unused:
            notice(f"{loaded.source}: left out {listed(unused)}, which the study did not use.")
        loaded = replace(loaded, X=loaded.X[own])
    return _prepared(loaded, entry, config)


def _search(inputs: Inputs, config: Config, facts: dict[str, Any]) -> TrainingRows:
    """Prefer the place where the rows are still the study's, and else the likeliest."""
    entry, found, errors = _entry_of(config, facts), [], []
    is_file = not re.match(r"\w\w+:", facts["source"])
    for base in inputs.config_folders if is_file else [Path()]:
        try:
            with tables_in_memory(inputs.tables(facts["source"])):
                found.append(_load(entry, base, config, inputs.columns(facts)))
        except InputError as error:
            errors.append(error)
            continue
        if found[-1].dataset.digest == facts["digest"]:
            return found[-1]
    if found:
        return found[0]
    cause = next((each for each in errors if "does not exist" not in str(each)), errors[0])
    raise InputError(
        f"Cannot get the rows of {facts['name']}. {cause} If its file is elsewhere, give --data."
    )


def training_rows(
    inputs: Inputs, config: Config, facts: dict[str, Any], data: Path | None
) -> TrainingRows:
    """`facts` is the set's part of the manifest, and `data` a file to read in place of its own."""
    if data is None:
        rows = _search(inputs, config, facts)
    else:
        whole = {"path": str(data), "test": None, "pairs": ()}
        entry = _entry_of(config, facts).model_copy(update=whole)
        rows = _load(entry, Path(), config, inputs.columns(facts))
    dataset = rows.dataset
    if dataset.digest == facts["digest"]:
        return rows
    if inputs.columns(facts) is None and dataset.X.shape[1] != facts["numeric"] + facts["nominal"]:
        raise InputError(
            f"{dataset.source} gives {dataset.X.shape[1]} features, but the study had "
            f"{facts['numeric'] + facts['nominal']}, and its folder does not name them. "
            "Give a file with the study's columns, or run the study again."
        )
    notice(
        f"{dataset.source} differs from the data that the study used: it gives "
        f"{len(dataset.y):,} rows, and the study had {facts['rows']:,}. The model is fitted to "
        "it as it is now, so the study's scores may not hold."
    )
    return rows
