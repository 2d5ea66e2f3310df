"""Finding a study's data set again, and preparing all its rows as the study did."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.config.common import Config
from mcc.data.collect import collect
from mcc.data.dataset import Dataset
from mcc.data.formats.table import find_column
from mcc.data.prepare import merged, prepare
from mcc.data.sources.memory import tables_in_memory
from mcc.data.spec import DatasetEntry, Prepare
from mcc.model.inputs import Inputs


class TrainingRows(NamedTuple):
    """A prepared data set, and the settings by which it was prepared."""

    dataset: Dataset
    settings: Prepare


def _entry_of(inputs: Inputs, config: Config, facts: dict[str, Any]) -> DatasetEntry:
    """Return the entry behind one of the manifest's data sets, narrowed to that set."""
    name, source, entries = facts["name"], facts["source"], [*config.datasets, *config.fallback]
    if inputs.has_written_config and name in inputs.about.get("entries", {}):
        entries = [entries[inputs.about["entries"][name]]]
    elif len(entries) > 1:
        entries = [e for e in entries if e.path == source and e.name in (name, None)]
    if len(entries) != 1:
        raise InputError(
            f"{inputs.folder} does not record which entry of its config gave {name}. "
            "Run the study again."
        )
    return entries[0].model_copy(update={"path": source, "name": name})


def _prepared(loaded: Dataset, entry: DatasetEntry, config: Config) -> TrainingRows:
    settings = merged(config.prepare, entry)
    if settings.shuffle_labels:
        raise InputError(
            f"The study shuffled the labels of {loaded.name}, so a model would be worthless. "
            "Run it without shuffle_labels."
        )
    dataset = prepare(loaded, settings, config.seed).with_copies(config.splits.copies)
    return TrainingRows(dataset, settings)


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
        names = dict.fromkeys(loaded.X)
        own = [n if n in names else find_column(n, [*names], loaded.source) for n in columns[:-1]]
        unused = [f"'{name}'" for name in loaded.X.columns.difference(own, sort=False)]
        if unused:
            notice(f"{loaded.source}: left out {listed(unused)}, which the study did not use.")
        loaded = replace(loaded, X=loaded.X[own])
    return _prepared(loaded, entry, config)


def _find(
    inputs: Inputs, entry: DatasetEntry, config: Config, facts: dict[str, Any]
) -> TrainingRows:
    base, is_named = inputs.config_folder, re.match(r"\w\w+:", facts["source"])
    try:
        if base is None and not (is_named or Path(facts["source"]).is_absolute()):
            raise InputError(f"{inputs.folder} does not say where its config was.")
        with tables_in_memory(inputs.tables(facts["source"])):
            return _load(entry, base or Path(), config, inputs.columns(facts))
    except InputError as error:
        raise InputError(
            f"Cannot get the rows of {facts['name']}. {error} "
            "If its file is elsewhere, give --data."
        ) from error


def training_rows(
    inputs: Inputs, config: Config, facts: dict[str, Any], data: Path | None, encoding: str | None
) -> TrainingRows:
    """`facts` is the set's part of the manifest, and `data` a file to read in place of its own."""
    entry = _entry_of(inputs, config, facts)
    entry = entry.model_copy(update={"encoding": encoding or entry.encoding})
    if data is None:
        rows = _find(inputs, entry, config, facts)
    else:
        entry = entry.model_copy(update={"path": str(data), "test": None, "pairs": ()})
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
