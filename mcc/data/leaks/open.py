"""The leaks of a data set: for `mcc init` to close, and else to stand beside the scores."""

from typing import Literal, NamedTuple

import numpy as np

from mcc.common.arrays import Ints
from mcc.data.dataset import TEST, TRAIN, Dataset
from mcc.data.folds import renumbered
from mcc.data.leaks.columns import agreement, gives_class_away, is_identifier, is_whole
from mcc.data.leaks.drift import find_drift, is_time
from mcc.data.leaks.probe import Probe
from mcc.data.leaks.subjects import find_subject

_NOTABLE_SHARE = 0.02


class Leak(NamedTuple):
    """A column that spoils a study, and the key of its data set that must name it."""

    key: Literal["drop", "group", "time"]
    column: str
    finding: str
    """A clause that says what is wrong."""
    is_harmless: bool = False
    """Of an identifier that tells nothing of the class."""


def find_leaks(probe: Probe, keys: tuple[str, ...] = ("group", "time")) -> list[Leak]:
    """Find the columns to drop, and those for the given keys."""
    probe = probe.distinct()
    times = [
        name for name, cells in probe.columns.items() if is_time(name, cells, probe.kinds[name])
    ]
    leaks = {
        name: _identifier(name, probe)
        for name, cells in probe.columns.items()
        if name not in times and is_identifier(name, cells, probe.kinds[name])
    }
    probe = probe.without(leaks).distinct()
    leaks |= {
        name: Leak("drop", name, f"'{name}' gives the class away") for name in _giveaways(probe)
    }
    subject = None
    if "group" in keys and (found := find_subject(probe, times, leaks)):
        subject, sign = found
        leaks.pop(subject, None)
    probe, dropped = probe.without(leaks), list(leaks.values())
    if subject:
        dropped.append(Leak("group", subject, f"rows with the same '{subject}' {sign}"))
    times = [name for name in times if name in probe.columns]
    if "time" in keys and (drift := find_drift(probe, times, subject)):
        finding = f"later rows by '{drift[0]}' are harder: a quick model loses {drift[1]} on them"
        dropped.append(Leak("time", drift[0], finding))
    return dropped


def _giveaways(probe: Probe) -> list[str]:
    """Where many measurements each tell the classes apart, the task is just easy."""
    columns, kinds = probe.columns, probe.kinds
    found = [name for name in columns if gives_class_away(columns[name], probe.labels, kinds[name])]
    measured = {name for name in found if kinds[name] == "number" and not is_whole(columns[name])}
    is_easy = len(measured) > max(2, min(5, len(columns) / 2))
    return [name for name in found if not (is_easy and name in measured)]


def _identifier(name: str, probe: Probe) -> Leak:
    labels = probe.labels[np.argsort(probe.columns[name], kind="stable")]
    is_sorted = agreement(labels[:-1], labels[1:], labels) > max(0.1, 3 / len(labels) ** 0.5)
    if is_sorted and probe.kinds[name] == "number":
        return Leak(
            "drop", name, f"'{name}' looks like an identifier, and its order tells the class"
        )
    return Leak("drop", name, f"'{name}' looks like an identifier", is_harmless=True)


def open_leaks(dataset: Dataset) -> list[str]:
    """Say what the config of a prepared data set leaves open, and how to close it."""
    probe, is_given = Probe.of(dataset), dataset.given is not None
    groups, copies = dataset.groups, probe.copies()
    n_distinct = len(probe.labels if copies is None else np.unique(copies))
    has_subjects = groups is not None and len(np.unique(groups)) < n_distinct
    is_open = {"group": not has_subjects, "time": dataset.times is None and not is_given}
    leaks = find_leaks(probe, tuple(key for key in is_open if is_open[key]))
    said = [
        f"{leak.finding[0].upper()}{leak.finding[1:]}. Add `{leak.key}: {leak.column}` to the data "
        f"set{', unless new rows will have the same ones' if leak.key == 'group' else ''}."
        for leak in leaks
        if not leak.is_harmless
        and (
            leak.key != "group"
            or _share_across(dataset, renumbered(probe.columns[leak.column])) > 0.2
        )
    ]
    cure = "Remove `splits.copies`, or set it to together"
    if (share := _share_across(dataset, copies)) < _NOTABLE_SHARE:
        dropped = [leak.column for leak in leaks if leak.key == "drop"]
        share = _share_across(dataset, probe.without(dropped).copies()) if dropped else 0
        cure = f"Add `drop: [{', '.join(dropped)}]`, as that is all that tells them apart"
    if share >= _NOTABLE_SHARE:
        cure = "Draw the given splits so that copies stay together" if is_given else cure
        said.append(f"{share:.0%} of the rows have a copy that can train their model. {cure}.")
    return said


def _share_across(dataset: Dataset, numbers: Ints | None) -> float:
    """Return the share of rows whose number can also be on the other side of a split."""
    if numbers is None:
        return 0
    if dataset.given is not None:
        parts = dataset.given[:, 0]
        return float(np.isin(numbers[parts == TEST], numbers[parts == TRAIN]).mean())
    if dataset.times is not None:
        is_late = dataset.times >= np.quantile(dataset.times, 2 / 3, method="higher")
        if not np.isin(numbers[is_late], numbers[~is_late]).mean() > 0.2:
            return 0
    groups = np.arange(len(numbers)) if dataset.groups is None else dataset.groups
    n_groups = np.bincount(np.unique(np.stack([numbers, groups]), axis=1)[0])
    return float((n_groups[numbers] > 1).mean())
