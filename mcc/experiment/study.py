"""What a kind of experiment gives the runner.

A kind is a module, listed in `plan.KINDS`, whose `STUDY` subclasses `Study`. The runner makes one
for each combination of swept values, asks it for the `Run`s of each data set, and looks up their
keys in the store. For the runs with missing methods it executes the `warm_ups`, the jobs of
`groundwork`, and then each `Run.task`, in workers. It stores the records and computes the metrics.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mcc.common.arrays import Ints
from mcc.common.identity import digest
from mcc.config.common import Config
from mcc.config.file import ConfigFile
from mcc.config.user_code import UserCode
from mcc.data.dataset import Dataset
from mcc.data.features import Features
from mcc.data.folds import Split
from mcc.data.leaks.open import open_leaks
from mcc.data.prepare import fit_schema
from mcc.data.spec import Prepare
from mcc.data.split import n_splits
from mcc.experiment.compiling import WarmUp
from mcc.experiment.workers.job import Job, Task, reason_for
from mcc.results.record import Record

_LEAKS: dict[str, list[str]] = {}
"""Probing fits models, and the configs of a reproduction share their data sets."""


@dataclass(eq=False)
class PreparedData:
    """A data set after `prepare`. All swept values that prepare it alike share one."""

    dataset: Dataset
    settings: Prepare
    entry: int
    """The place of its entry in the config's `datasets`, followed by `fallback`."""
    shared: dict[Any, Any] = field(default_factory=dict)
    """Room for a study to keep what it derives from this set, such as splits."""
    _latest: Any = None

    def read(self, split: Split, keep_table: bool = False) -> tuple[Features, Features]:
        """Return both sides of a split, as the schema of its training rows reads them."""
        X = self.dataset.X
        if self.settings.impute == "before-split":
            train, test = (self._all_rows.take(rows) for rows in split)
        else:
            if not self._latest or self._latest[0] is not split:  # Runs come split by split.
                schema = fit_schema(self.dataset, self.settings, split.train)
                self._latest = split, *(schema.read(X.iloc[rows]) for rows in split)
            _, train, test = self._latest
        if keep_table:
            return replace(train, table=X.iloc[split.train]), replace(
                test, table=X.iloc[split.test]
            )
        return train, test

    @cached_property
    def _all_rows(self) -> Features:
        return fit_schema(self.dataset, self.settings).read(self.dataset.X)

    @cached_property
    def classes(self) -> list[str]:
        return list(self.dataset.y.cat.categories)

    @cached_property
    def leaks(self) -> list[str]:
        data = self.dataset
        if (key := digest(data.digest, list(data.X), data.groups, data.times)) not in _LEAKS:
            _LEAKS[key] = open_leaks(data)
        return _LEAKS[key]

    @cached_property
    def row_numbers(self) -> Ints:
        return self.dataset.X.index.to_numpy()


class MethodId(NamedTuple):
    """A method's names in the results, and the key under which its outcome is stored."""

    reduction: str
    selection: str
    key: str
    """A digest of all that determines the outcome, beyond the run's own key."""


class Failure(NamedTuple):
    """Why a method has no outcome."""

    reason: str
    is_out_of_memory: bool

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(reason_for(error), isinstance(error, MemoryError))


class Finished(NamedTuple):
    """What a run's task returns: its record, and the methods that failed."""

    record: Record
    """It includes the outcomes that were stored before."""
    failures: dict[str, Failure]
    """By method key."""


@dataclass(eq=False, kw_only=True)
class Run:
    """One data set, repeat and learner, with the methods to evaluate on its split."""

    data: PreparedData
    repeat: int
    learner: str
    key: str
    """A digest of all that the methods have in common, without names or mcc's own code."""
    methods: list[MethodId]
    split_digest: str
    n_train: int
    n_test: int
    n_classes: int
    n_fits: int
    """About how many models it fits."""
    cost: float
    """Its rough CPU seconds, for the order of work and the time estimate."""
    memory_bytes: float
    """About what it holds at once, beyond a worker's libraries, rows and blocks of work."""
    disk_bytes: float
    has_outside_code: bool
    """Whether it runs code other than mcc's and scikit-learn's, which may load anything."""
    family: str = ""
    """Runs of one family are cheaper together, as one `family_task`."""

    @property
    def parts(self) -> dict[str, Ints]:
        """The positions of the rows that train and that test, and for stacking the library's."""
        raise NotImplementedError

    def work_left(self, missing: Sequence[MethodId], stored: Record | None) -> tuple[int, float]:
        """Return `n_fits` and `cost` for only some methods, once `groundwork` has been asked."""
        raise NotImplementedError

    def task(self, missing: Mapping[Any, Sequence[MethodId]], stored: Record | None) -> Task:
        """Return the work, which yields `Finished`. Raise InputError if it cannot be done.

        `missing` has the methods of each run of this key: a sweep may give them different ones.
        """
        raise NotImplementedError

    def family_task(self, tasks: Sequence[Any]) -> Task:
        """Join the tasks of a family into one, which yields a `Finished` for each."""
        raise NotImplementedError


class Study:
    """A kind of experiment at one combination of swept values: checks it and lists its runs."""

    config_model: ClassVar[type[Config]]

    def __init__(self, config: Any, source: ConfigFile, code: UserCode) -> None:
        """Check all that can be checked without data, inside `source.at(key)` blocks."""
        self.config, self.source, self.code = config, source, code
        self.learners: dict[str, str] = {}
        """Each learner's name, and a digest of its definition."""

    @classmethod
    def count_runs(cls, config: Any, dataset: Dataset) -> int:
        """Count the most runs that a data set can get, without drawing any."""
        return n_splits(dataset, config.splits)

    def runs(self, data: PreparedData, skip: Callable[[str, str], None]) -> list[Run]:
        """Plan one data set. `skip(what, reason)` records a combination that does not exist."""
        raise NotImplementedError

    def warm_ups(self) -> list[WarmUp]:
        """Name the built-in learners that the runs need compiled."""
        raise NotImplementedError

    @classmethod
    def groundwork(cls, runs: Sequence[Run], folder: Path, edits: Mapping[str, str]) -> list[Job]:
        """Return the jobs that must end before these runs' tasks can be made."""
        return []
