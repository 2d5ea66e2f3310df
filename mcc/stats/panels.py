"""Cutting an experiment into panels: the tables, data sets by methods, that are compared."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import pandas as pd

from mcc.common.prose import counted, listed
from mcc.stats.experiment import ORACLE_SELECTIONS, PUBLISHED, Experiment
from mcc.stats.families import families_of
from mcc.stats.method_names import METHOD_PARTS, Parts, named_methods
from mcc.stats.options import Style
from mcc.stats.predictions import labels_only, limits, reads_probabilities
from mcc.stats.ties import rank_rows

ORACLE_MARK, PUBLISHED_MARK, LABELS_ONLY_MARK = "†", "‡", "*"


@dataclass(frozen=True)
class Panel:
    """A table to compare, data sets by methods, for one metric, learner and swept value."""

    scores: pd.DataFrame
    """Indexed by (dataset, repeat), a column for each method. Every method has every data set."""
    metric: str = "score"
    higher_is_better: bool = True
    group: str = "all"
    learner: str = ""
    sweep: dict[str, str] = field(default_factory=dict)
    parts: dict[str, Parts] = field(default_factory=dict)
    """Each method's learner, reduction and selection."""
    notes: list[str] = field(default_factory=list)
    style: Style = field(default_factory=Style)
    in_percent: bool = False
    families: dict[str, str] = field(default_factory=dict)
    """By data set. One that is absent stands alone."""
    labels_only: frozenset[Parts] = frozenset()
    """The methods that give no probabilities, if the metric reads them."""
    test_fractions: dict[str, float] = field(default_factory=dict)
    limits: tuple[float, float] = (-math.inf, math.inf)
    """The range that an interval of a score stays in."""

    @classmethod
    def from_means(cls, means: pd.DataFrame, higher_is_better: bool = True) -> "Panel":
        """From a full table with a row for each data set and a column for each method."""
        index = pd.MultiIndex.from_product([means.index, [""]], names=["dataset", "repeat"])
        return cls(means.set_axis(index), higher_is_better=higher_is_better)

    @property
    def methods(self) -> list[str]:
        return list(self.scores.columns)

    @property
    def datasets(self) -> list[str]:
        return list(self.means.index)

    @property
    def oracles(self) -> list[str]:
        """The methods that chose their hyperparameters on the test rows."""
        marked = {name for name, parts in self.parts.items() if parts[2] in ORACLE_SELECTIONS}
        return [name for name in self.methods if name in marked]

    @property
    def published(self) -> list[str]:
        """The methods whose means were made on other splits."""
        return [name for name in self.methods if PUBLISHED in self.parts.get(name, ())[2:]]

    def marks(self, method: str) -> str:
        parts = self.parts.get(method, ("", "", ""))
        return (
            ORACLE_MARK * (parts[2] in ORACLE_SELECTIONS)
            + PUBLISHED_MARK * (parts[2] == PUBLISHED)
            + LABELS_ONLY_MARK * (parts in self.labels_only)
        )

    def label(self, method: str) -> str:
        """A method's name as it is shown anywhere."""
        return method + self.marks(method)

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.scores.groupby(level="dataset", sort=False).mean()

    @cached_property
    def independent(self) -> pd.DataFrame:
        """The means, with one row for each family: what is ranked and tested."""
        return self.means.groupby(lambda name: self.families.get(name, name), sort=False).mean()

    @cached_property
    def deviations(self) -> pd.DataFrame:
        """The sample standard deviation over repeats; NaN where there is one."""
        deviations = self.scores.groupby(level="dataset", sort=False).std()
        deviations[self.published] = float("nan")
        return deviations

    @cached_property
    def repeats(self) -> pd.Series:
        return self.scores.groupby(level="dataset", sort=False).count().min(axis=1)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        ranks = rank_rows(self.independent, self.higher_is_better)
        return pd.DataFrame(ranks, self.independent.index, self.independent.columns)

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Best first."""
        return self.ranks.mean().sort_values(kind="stable").to_dict()

    def test_fraction(self, dataset: str) -> float:
        return self.test_fractions.get(dataset, 1 / 3)

    def only(self, dataset: str) -> "Panel":
        group = dataset if self.group == "all" else f"{self.group}, {dataset}"
        return replace(self, scores=self.scores.loc[[dataset]], group=group)


def short_keys(keys: list[str]) -> dict[str, str]:
    """Name each swept key by its last part, unless two would then be alike."""
    last = [key.rpartition(".")[2] for key in keys]
    return {key: end if last.count(end) == 1 else key for key, end in zip(keys, last, strict=True)}


def natural_order(values: tuple[str, ...]) -> list[tuple[int, float, str]]:
    number = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
    return [(0, float(each), "") if number.fullmatch(each) else (1, 0, each) for each in values]


def _complete(scores: pd.DataFrame, datasets: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Keep what can be compared fairly, and say what could not."""
    notes = []
    if empty := list(scores.columns[scores.isna().all()]):
        notes.append(f"Left out for having no scores: {listed(empty)}.")
        scores = scores.drop(columns=empty)
    counts = scores.groupby(level="dataset", sort=False).count().reindex(datasets, fill_value=0)
    has_all = (counts > 0).all(axis=1)
    if not has_all.all():
        lacking = [
            f"{dataset} (no {listed(list(row.index[row == 0]), 3, 'or')})" if row.any() else dataset
            for dataset, row in counts[~has_all].iterrows()
        ]
        notes.append(
            f"Dropped {counted(len(lacking), 'data set')} with missing scores: "
            f"{listed(lacking, 30)}."
        )
    counts = counts[has_all]
    dataset_of_row = scores.index.get_level_values("dataset")
    is_paired = scores.notna().all(axis=1)
    paired = is_paired.groupby(level="dataset", sort=False).sum().reindex(counts.index)
    unpaired = list(paired.index[paired == 0])
    if unpaired:
        notes.append(
            f"The methods share no repeat on {listed(unpaired)}, so each is averaged over its own."
        )
    trimmed = paired[(paired > 0) & (paired < counts.max(axis=1))]
    if len(trimmed):
        kept = [f"{name} ({n} of {counts.loc[name].max()})" for name, n in trimmed.items()]
        notes.append(
            f"The methods have unequal repeats, so only those that all have count: {listed(kept)}."
        )
    elif not unpaired and paired.nunique() > 1:
        fewer = [f"{name} ({n})" for name, n in paired[paired < paired.max()].items()]
        notes.append(f"Unequal repeats: fewer than {paired.max()} on {listed(fewer)}.")
    keep = dataset_of_row.isin(counts.index) & (is_paired | dataset_of_row.isin(unpaired))
    return scores[keep], notes


def _relatives(families: dict[str, str], datasets: Sequence[str]) -> str:
    members: dict[str, list[str]] = {}
    for name in datasets:
        members.setdefault(families.get(name, name), []).append(name)
    return "; ".join(listed(names, 3) for names in members.values() if len(names) > 1)


def _wide(rows: pd.DataFrame, metric: str, parts: dict[str, Parts]) -> pd.DataFrame:
    names = {method: name for name, method in parts.items()}
    methods = [names.get(each) for each in zip(*(rows[p] for p in METHOD_PARTS), strict=True)]
    splits = pd.MultiIndex.from_frame(rows[["dataset", "repeat"]].drop_duplicates())
    long = rows[["dataset", "repeat"]].assign(method=methods, score=rows[metric])
    long = long.dropna(subset="method")
    wide = long.pivot(index=["dataset", "repeat"], columns="method", values="score")
    return wide.reindex(index=splits, columns=list(parts))


def panel_of(experiment: Experiment, metric: str) -> Panel:
    """Return a panel with no scores yet, and all that every panel of this metric shares."""
    is_marked = reads_probabilities(experiment, metric)
    return Panel(
        pd.DataFrame(),
        metric,
        experiment.metrics[metric] is not False,
        style=experiment.style,
        in_percent=metric in experiment.in_percent,
        families=families_of(experiment.facts),
        labels_only=labels_only(experiment) if is_marked else frozenset(),
        test_fractions=experiment.test_fractions,
        limits=limits(experiment, metric),
    )


def sweep_order(experiment: Experiment, key: str, value: str) -> tuple[int, float, str]:
    """A short name sorts as the number that it stands for, or else by its place in the config."""
    named = experiment.manifest.get("config", {}).get("sweep", {}).get(key)
    if not (isinstance(named, dict) and value in named):
        return natural_order((value,))[0]
    are_numbers = all(type(each) in (int, float) for each in named.values())
    return 0, named[value] if are_numbers else list(named).index(value), ""


def panels(experiment: Experiment, metric: str, across_learners: bool = False) -> list[Panel]:
    """One panel for each learner and swept value. A panel may be left with no data set."""
    scores, short = experiment.scores, short_keys(experiment.sweep)
    scores = scores.assign(_learner="" if across_learners else scores["learner"])
    learners = list(scores["_learner"].unique())
    groups = sorted(
        scores.groupby(["_learner", *experiment.sweep], sort=False),
        key=lambda group: (
            learners.index(group[0][0]),
            *map(partial(sweep_order, experiment), experiment.sweep, group[0][1:]),
        ),
    )
    all_datasets = list(scores["dataset"].unique())
    blank, found = panel_of(experiment, metric), []
    for (learner, *values), rows in groups:
        sweep = dict(zip(experiment.sweep, values, strict=True))
        labels = [learner, *(f"{short[key]}={value}" for key, value in sweep.items() if value)]
        group = ", ".join(filter(None, labels)) or "all"
        if not (parts := named_methods(rows, experiment.style)):
            continue
        # A swept value may rule a data set out, as when it asks for more rows than there are.
        datasets = list(rows["dataset"].unique()) if sweep else all_datasets
        complete, notes = _complete(_wide(rows, metric, parts), datasets)
        if complete.empty:
            complete = complete.iloc[:0]
            notes.append("No data set has a score for every method, so nothing is compared.")
        if kin := _relatives(blank.families, complete.index.unique("dataset")):
            notes.append(f"Each family of data sets counts once in ranks and tests: {kin}.")
        own = {"group": group, "learner": learner, "sweep": sweep, "parts": parts, "notes": notes}
        found.append(replace(blank, scores=complete, **own))
    return found


def gathered_notes(found: list[Panel]) -> list[str]:
    """Each distinct note once, after the groups that it is about."""
    groups: dict[str, dict[str, None]] = {}
    for panel in found:
        for note in panel.notes:
            groups.setdefault(note, {})[panel.group] = None
    return [
        note if list(names) == ["all"] else f"{listed([f'[{name}]' for name in names], 4)} {note}"
        for note, names in groups.items()
    ]
