"""The data sets of a first config: each one's files, the roles of its columns, and its warnings."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mcc.common.errors import InputError, Notice, notice
from mcc.data.dataset import Dataset
from mcc.data.formats.table import matching_column
from mcc.data.leaks.open import Leak
from mcc.data.load import load
from mcc.data.prepare import prepare
from mcc.data.read import read_table
from mcc.data.sources.paths import DataSource, find_sources
from mcc.data.spec import DatasetEntry, FilePair, Prepare
from mcc.scaffold.partitions import FileSet, file_sets
from mcc.scaffold.survey import Survey, survey
from mcc.scaffold.target import likely_target

_REMEDIES = {
    "drop": "drops it",
    "group": "keeps them on one side of each split",
    "time": "tests only on rows later than the training rows",
}


@dataclass(frozen=True)
class Proposal:
    """One data set of a first config, prepared as it will be, with what its survey found."""

    files: FileSet
    dataset: Dataset
    entry: DatasetEntry
    """What the user's options say of it."""
    found: Survey


def proposals_for(
    paths: Sequence[str], targets: Sequence[str], drops: Sequence[str], reading: dict[str, Any]
) -> list[Proposal]:
    """An item of `targets` or `drops` is a column of every file, or `FILE=COLUMN`.

    `reading` holds further keys for every data set, such as `encoding`.
    """
    expanded = [find_sources(path, Path()) for path in paths]
    sets = file_sets(list({each.identity: each for found in expanded for each in found}.values()))
    named = {found[0].identity for found in expanded if len(found) == 1}
    targets_of, drops_of = _by_set(targets, sets), _by_set(drops, sets)
    common = targets_of[None]
    if len(common) > 1 and len(common) != len(sets):
        raise InputError(
            f"--target names {len(common)} columns for {len(sets)} data set(s). "
            "Say which is whose, as in --target FILE=COLUMN."
        )
    proposals = []
    for place, files in enumerate(sets):
        target = next(reversed(targets_of[files] or common[: place + 1]), None)
        drop = (*drops_of[None], *drops_of[files])
        entry = DatasetEntry(path=files.first.label, target=target or None, drop=drop, **reading)
        try:
            proposals.append(_proposal(files, entry))
        except InputError as error:
            if files.first.identity in named:
                raise
            notice(f"Left out of the config: {error}")
    if not proposals:
        raise InputError("None of the files can be used. Correct them as the notices say.")
    return proposals


def _by_set(options: Sequence[str], sets: list[FileSet]) -> dict[FileSet | None, list[str]]:
    """Sort an option's columns by the set that each is for. Those under None are for all."""
    columns: dict[FileSet | None, list[str]] = {each: [] for each in [None, *sets]}
    for option in options:
        file, _, column = option.partition("=")
        owners = [each for each in sets if column and Path(file).as_posix() in _names(each)]
        for owner in owners:
            columns[owner].append(column)
        if not owners:  # A column's own name may hold an equals sign.
            columns[None].append(option)
    return columns


def _names(files: FileSet) -> set[str]:
    labels = [file.label for file in files.files]
    return {files.name, *labels, *(Path(label).name for label in labels)}


def _guessed_target(source: DataSource, entry: DatasetEntry) -> str:
    # Loading repeats the notices that still hold once the target is settled.
    with warnings.catch_warnings(action="ignore", category=Notice):
        table = read_table(source, as_text=entry.drop, needs_labels=False, encoding=entry.encoding)
    dropped = {matching_column(name, table.frame.columns) for name in entry.drop}
    if kept := [name for name in table.frame if name not in dropped]:
        default = kept[-1] if table.target in dropped else table.target
        table = replace(table, frame=table.frame[kept], target=default)
    return likely_target(table, source.label)


def _proposal(files: FileSet, entry: DatasetEntry) -> Proposal:
    def loaded(**keys: Any) -> Dataset:
        return load(source, entry.model_copy(update=keys), Path(), files.name)

    source = files.first
    entry = entry.model_copy(update={"target": entry.target or _guessed_target(source, entry)})
    dataset = loaded()
    found = survey(dataset, has_own_splits=bool(files.pairs))
    drop = (*entry.drop, *found.columns("drop"))
    if pairs := tuple(FilePair(train=train.label, test=test.label) for train, test in files.pairs):
        try:
            dataset = loaded(pairs=pairs, drop=drop)
        except InputError as error:
            if len(pairs) > 1:
                raise
            notice(f"Left out of the config, as it cannot test {source.label}: {error}")
            files, pairs = files._replace(pairs=()), ()
    if ties := {leak.key: leak.column for leak in found.leaks if leak.key != "drop"}:
        try:
            with warnings.catch_warnings(action="ignore", category=Notice):
                dataset = loaded(pairs=pairs, drop=drop, **ties)
        except InputError as error:  # As where the given files share subjects.
            found.leaks = [leak for leak in found.leaks if leak.key == "drop"]
            found.warnings.append(f"the scores may be too high for new rows. {error}")
    dataset = replace(dataset, X=dataset.X.drop(columns=found.columns("drop"), errors="ignore"))
    dataset = prepare(dataset, Prepare(bins=found.bins), seed=0).with_copies("auto")
    for warning in [*map(_remedy, found.leaks), *found.warnings]:
        notice(f"{source.label}: {warning}")
    return Proposal(files, dataset, entry, found)


def _remedy(leak: Leak) -> str:
    line = f"- {leak.column}" if leak.key == "drop" else f"{leak.key}: {leak.column}"
    remedy = _REMEDIES[leak.key]
    return f"{leak.finding}, so the config {remedy}. To undo that, delete the line `{line}`."
