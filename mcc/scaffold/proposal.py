"""The data sets of a first config: each one's files, the roles of its columns, and its warnings."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mcc.common.errors import InputError, Notice, notice
from mcc.data.dataset import Dataset
from mcc.data.formats.table import matching_column
from mcc.data.load import load
from mcc.data.prepare import prepare
from mcc.data.read import read_table
from mcc.data.sources.paths import DataSource, find_sources
from mcc.data.spec import DatasetEntry, FilePair, Prepare
from mcc.scaffold.partitions import FileSet, file_sets
from mcc.scaffold.survey import Survey, survey
from mcc.scaffold.target import likely_target


@dataclass(frozen=True)
class Proposal:
    """One data set of a first config, prepared as it will be, with what its survey found."""

    files: FileSet
    dataset: Dataset
    dropped_by_user: Sequence[str]
    found: Survey


def proposals_for(
    paths: Sequence[str], targets: Sequence[str], drops: Sequence[str]
) -> list[Proposal]:
    """An item of `targets` or `drops` is a column of every file, or `FILE=COLUMN`."""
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
        try:
            proposals.append(_proposal(files, target, (*drops_of[None], *drops_of[files])))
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


def _guessed_target(source: DataSource, drop: Sequence[str]) -> str:
    # Loading repeats the notices that still hold once the target is settled.
    with warnings.catch_warnings(action="ignore", category=Notice):
        table = read_table(source, as_text=drop, needs_labels=False)
    dropped = {matching_column(name, table.frame.columns) for name in drop}
    if kept := [name for name in table.frame if name not in dropped]:
        default = kept[-1] if table.target in dropped else table.target
        table = replace(table, frame=table.frame[kept], target=default)
    return likely_target(table, source.label)


def _proposal(files: FileSet, target: str | None, drop: tuple[str, ...]) -> Proposal:
    source = files.first
    entry = DatasetEntry(
        path=source.label, target=target or _guessed_target(source, drop), drop=drop
    )
    dataset = load(source, entry, Path(), files.name)
    found = survey(dataset)
    if files.pairs:
        pairs = tuple(FilePair(train=train.label, test=test.label) for train, test in files.pairs)
        paired = {"pairs": pairs, "group": found.group, "drop": (*drop, *found.drop)}
        try:
            dataset = load(source, entry.model_copy(update=paired), Path(), files.name)
        except InputError as error:
            if len(pairs) > 1:
                raise
            notice(f"Left out of the config, as it cannot test {source.label}: {error}")
            files = files._replace(pairs=())
    dataset = replace(dataset, X=dataset.X.drop(columns=list(found.drop), errors="ignore"))
    dataset = prepare(dataset, Prepare(bins=found.bins), seed=0)
    for warning in found.warnings:
        notice(f"{source.label}: {warning}")
    return Proposal(files, dataset, drop, found)
