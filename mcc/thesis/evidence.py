"""The scores of a chapter's experiments, in the shapes that claims and exhibits ask for."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from mcc.common.prose import listed
from mcc.report.saved import Columns, load_table, save_table
from mcc.results.folder import StoredRun, has_predictions, stored_runs
from mcc.thesis.setups import SETUPS

LEAST_SHARE_OF_SETS = 0.9

Row = tuple[object, ...]


class MissingError(Exception):
    """The results lack what a claim or an exhibit needs. The message is a sentence."""


@dataclass(frozen=True)
class ExperimentScores:
    """The scores of one of the thesis's experiments, as we ran it or as the thesis prints it."""

    scores: pd.DataFrame
    """dataset, repeat, learner, method, each swept key as a number, each metric in percent."""
    facts: pd.DataFrame
    """The properties of each data set."""
    folder: Path | None = None
    """None for the thesis's own scores, which are means of all the repeats already."""
    tables: dict[tuple, pd.DataFrame] = field(default_factory=dict, init=False)
    """What `Evidence.means` has worked out, since many claims read the same panel."""


@dataclass(frozen=True, eq=False)
class Extract:
    """A small table drawn from stored runs, and saved so that a published folder has it too."""

    name: str
    study: str
    columns: Columns
    rows: Callable[[Iterator[StoredRun]], Iterable[Row]]


def _as_repeats(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    renumbered = (
        table.assign(repeat=table["repeat"] * len(tables) + at) for at, table in enumerate(tables)
    )
    return pd.concat(renumbered, ignore_index=True)


@dataclass(frozen=True)
class Evidence:
    """All of a chapter's experiments, from which its claims and exhibits take their numbers."""

    studies: dict[str, ExperimentScores]
    folder: Path | None = None
    """The chapter's main results folder, which keeps the extracts."""
    strict: bool = False
    """Refuse scores from fewer data sets or repeats than a claim needs."""
    extracts: dict[str, pd.DataFrame] = field(default_factory=dict)
    other_seeds: Sequence["Evidence"] = ()
    parts: Sequence["Evidence"] = ()
    """If this is a pool, the seeds that it holds."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """For a replication: which of its studies answers for each study that a rule asks for."""

    @property
    def seeds(self) -> list["Evidence"]:
        return [self, *self.other_seeds]

    @classmethod
    def pooled(cls, seeds: Sequence["Evidence"]) -> "Evidence":
        """Take the seeds' splits as further repeats of one experiment."""
        studies = {}
        for name in {name for seed in seeds for name in seed.studies}:
            its = [seed.studies[name] for seed in seeds if name in seed.studies]
            studies[name] = replace(its[0], scores=_as_repeats([each.scores for each in its]))
        return cls(studies, parts=seeds)

    def study(self, name: str) -> ExperimentScores:
        name = self.stand_ins.get(name, name)
        if name not in self.studies:
            raise MissingError(f"It needs a finished run of {name} on its own data sets.")
        return self.studies[name]

    def runs(
        self, name: str, learner: str, methods: Sequence[str], metric: str = "accuracy"
    ) -> pd.DataFrame:
        """A column for each method, indexed by dataset, swept values and repeat, with no gaps."""
        name = self.stand_ins.get(name, name)
        study, setup = self.study(name), SETUPS[name]
        scores = study.scores
        if metric not in scores:
            raise MissingError(f"{name} did not measure {metric}.")
        swept = set(scores.columns[4:]) - {"accuracy", "rectified_brier"}
        if swept != set(setup.sweep):
            raise MissingError(f"{name} must sweep {listed(setup.sweep) or 'nothing'}.")
        rows = scores[(scores["learner"] == learner) & scores["method"].isin(methods)]
        wide = rows.pivot(
            index=["dataset", *setup.sweep, "repeat"], columns="method", values=metric
        ).reindex(columns=list(methods))
        if wide.dropna().empty:
            lacking = [method for method in methods if wide[method].isna().all()] or methods
            raise MissingError(f"{name} has no scores of {listed(lacking)} with {learner}.")
        wide = wide.dropna()
        if self.strict:
            self._check_size(name, learner, wide)
        return wide

    def _check_size(self, name: str, learner: str, runs: pd.DataFrame) -> None:
        setup, repeats = SETUPS[name], runs.groupby(runs.index.names[:-1]).size()
        n_sets, wanted = len(runs.index.unique("dataset")), len(setup.datasets)
        if n_sets < (least := math.ceil(LEAST_SHARE_OF_SETS * wanted)):
            raise MissingError(
                f"{name} has {n_sets} of its {wanted} data sets; a test needs {least}."
            )
        if self.study(name).folder and repeats.min() < setup.repeats_of(learner):
            raise MissingError(
                f"{name} has {repeats.min()} of its {setup.repeats_of(learner)} repeats."
            )

    def means(
        self, name: str, learner: str, methods: Sequence[str], metric: str = "accuracy"
    ) -> pd.DataFrame:
        """`runs`, averaged over the repeats."""
        tables, key = self.study(name).tables, (learner, *methods, metric, self.strict)
        if key not in tables:
            runs = self.runs(name, learner, methods, metric)
            tables[key] = runs.groupby(runs.index.names[:-1]).mean()
        return tables[key].copy()

    def extract(self, extract: Extract) -> pd.DataFrame:
        study = self.study(extract.study)
        if self.parts:  # An extract with no repeats describes the first split, or the data.
            name = self.stand_ins.get(extract.study, extract.study)
            seeds = (replace(each, stand_ins=self.stand_ins) for each in self.parts)
            tables = [seed.extract(extract) for seed in seeds if name in seed.studies]
            return _as_repeats(tables) if "repeat" in extract.columns else tables[0]
        if extract.name not in self.extracts and self.folder and study.folder:
            if has_predictions(study.folder):
                known = set(study.scores["dataset"])
                runs = (run for run in stored_runs(study.folder) if run.dataset in known)
                table = pd.DataFrame(list(extract.rows(runs)), columns=list(extract.columns))
                save_table(self.folder, extract.name, table)
            self.extracts[extract.name] = load_table(self.folder, extract.name, extract.columns)
        if extract.name not in self.extracts or self.extracts[extract.name].empty:
            raise MissingError(
                f"Neither the runs of {extract.study} nor report/data/{extract.name}.csv hold "
                "these numbers."
            )
        return self.extracts[extract.name]


def subset(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows with these values in their columns. Raise MissingError if there are none."""
    for column, value in wanted.items():
        table = table[table[column] == value]
        if table.empty:
            raise MissingError(f"The results have nothing where {column} is {value}.")
    return table
