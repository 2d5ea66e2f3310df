"""Checking and planning a stacking experiment."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.identity import digest, seed_of
from mcc.config.build import trying_out
from mcc.config.common import Spec
from mcc.config.file import ConfigFile
from mcc.config.stacking import StackingConfig
from mcc.config.user_code import UserCode, is_dotted
from mcc.data.folds import Folds, Split
from mcc.experiment.compiling import WarmUp
from mcc.experiment.stacking.members import Library, Member, batches, read_library
from mcc.experiment.stacking.prediction_cache import PredictionCache
from mcc.experiment.stacking.protocol import Partition, draw_partitions
from mcc.experiment.stacking.tasks import CombinersTask, InTurn, build_combiner
from mcc.experiment.study import MethodId, PreparedData, Run, Study
from mcc.experiment.workers.job import Job
from mcc.learners.registry import LEARNERS
from mcc.results.folder import folder_name
from mcc.results.record import Record
from mcc.stacking.combiners.base import Validation

LEARNER = "library"


def _toy_validation(n_members: int) -> Validation:
    probabilities = np.random.default_rng(0).dirichlet(np.ones(3), size=(30, n_members))
    return Validation(
        probabilities.astype(np.float32), np.arange(30) % 3, Folds.numbered(np.arange(30) % 5)
    )


def _distinct_models(library: Library, data: PreparedData) -> tuple[dict[str, Member], Ints]:
    """Return each model under its first member's name, and each member's place among them."""
    is_numeric = not data.dataset.describe()["nominal"]
    models: dict[str, Member] = {}
    places: dict[str, int] = {}
    columns = []
    for name, given in library.members.items():
        member = given.for_numeric_columns() if is_numeric else given
        if member.key not in places:
            places[member.key], models[name] = len(models), member
        columns.append(places[member.key])
    return models, np.array(columns)


@dataclass(eq=False, kw_only=True)
class _StackingRun(Run):
    """All combiners on one split of the library's held-out predictions."""

    study: "StackingStudy"
    partition: Partition
    split: Split
    models: dict[str, Member]
    columns: Ints
    cache: PredictionCache = field(init=False)
    """Set by `groundwork`, which is the first to learn the results folder."""

    @property
    def parts(self) -> dict[str, Ints]:
        train, test = (self.partition.held_out[rows] for rows in self.split)
        return {"library": self.partition.library, "train": train, "test": test}

    def work_left(self, missing: Sequence[MethodId], stored: Record | None) -> tuple[int, float]:
        n_models = self.n_fits - len(self.methods)
        n_lacking = sum(map(self.cache.lacks, self.models.values())) if n_models else 0
        share = n_lacking / n_models if n_models else len(missing) / len(self.methods)
        return len(missing) + n_lacking, self.cost * share

    def _precedence(self, labels: Ints, seed: int) -> Floats:
        if self.study.config.ties == "random":
            return np.random.default_rng(seed).random((self.n_test, self.n_classes))
        counts = np.bincount(labels, minlength=self.n_classes)
        return counts[None] * float(self.study.config.ties == "larger-class")

    def task(
        self, missing: Mapping["_StackingRun", Sequence[MethodId]], stored: Record | None
    ) -> InTurn:
        """Each run has a task of its own, since a sweep may change its folds or its ties."""
        return InTurn([run._own_task(methods, stored) for run, methods in missing.items()])

    def _own_task(self, missing: Sequence[MethodId], stored: Record | None) -> CombinersTask:
        partition, data, split = self.partition, self.data, self.split
        train, test = (partition.held_out[rows] for rows in split)
        labels, seed = partition.training_labels(train), seed_of(partition.seed, self.split_digest)
        classes = [data.classes[label] for label in partition.classes]
        memo = {"members": list(self.study.library.members)}
        empty = Record(classes, data.row_numbers[test], partition.labels(test), memo=memo)
        empty.units = data.dataset.units(test)
        return CombinersTask(
            combiners={method.key: self.study.combiners[method] for method in missing},
            predictions=self.cache.predictions(self.models),
            columns=self.columns,
            split=split,
            labels=labels,
            folds=data.dataset.splitter(self.study.config.cv).take(train).folds(labels, seed),
            precedence=self._precedence(labels, seed),
            seed=seed,
            record=stored or empty,
        )


class StackingStudy(Study):
    """In the results, the library stands as the learner and each combiner as a reduction."""

    config_model = StackingConfig
    config: StackingConfig

    def __init__(self, config: StackingConfig, source: ConfigFile, code: UserCode) -> None:
        super().__init__(config, source, code)
        self.library = read_library(config, source, code)
        members = self.library.members
        self.learners[LEARNER] = digest([(name, member.key) for name, member in members.items()])
        self.combiners: dict[MethodId, Spec] = {}
        for place, entry in enumerate(config.combiners):
            with source.at("combiners", place):
                combiner = build_combiner(entry, code)
                if is_dotted(entry.kind):
                    toy = _toy_validation(len(members))
                    with trying_out(entry.kind):
                        combiner(toy).scores(toy.probabilities[:7])
            definition = entry.model_dump(exclude={"name"})
            key = digest(definition, code.stamps_within(definition), config.cv, config.ties)
            self.combiners[MethodId(entry.name, "none", key)] = entry

    def runs(self, data: PreparedData, skip: Callable[[str, str], None]) -> list[Run]:
        if (splits := self.config.splits) not in data.shared:
            data.shared[splits] = draw_partitions(data, splits, self.config.seed)
        models, columns = _distinct_models(self.library, data)
        common = digest(data.row_numbers, data.classes, self.learners[LEARNER])
        divided = [(each, split) for each in data.shared[splits] for split in each.splits]
        shape = len(divided[0][0].library), data.dataset.X.shape[1]
        microseconds = [max(r.microseconds(*shape) for r in b) for b in batches(models.values())]
        has_outside_code = any(member.stamps for member in models.values()) or bool(
            self.code.stamps_within([entry.model_dump() for entry in self.config.combiners])
        )
        runs: list[Run] = []
        for repeat, (partition, split) in enumerate(divided):
            fits_library, n_classes = split is partition.splits[0], len(partition.classes)
            n_stored = len(models) * len(partition.held_out) * n_classes
            n_inputs = len(self.combiners) * len(split.train) * len(columns) * n_classes
            n_outputs = len(self.combiners) * (len(split.test) + len(columns)) * n_classes
            split_digest = digest(*(partition.held_out[rows] for rows in split))
            runs.append(
                _StackingRun(
                    data=data,
                    repeat=repeat,
                    learner=LEARNER,
                    key=digest(common, partition.key, split_digest, repeat),
                    methods=list(self.combiners),
                    split_digest=split_digest,
                    n_train=len(split.train),
                    n_test=len(split.test),
                    n_classes=len(partition.classes),
                    n_fits=len(self.combiners) + len(models) * fits_library,
                    cost=sum(microseconds) / 1e6 * fits_library + 2e-7 * n_inputs,
                    memory_bytes=12 * n_stored,
                    disk_bytes=4 * n_stored * fits_library + 8 * n_outputs,
                    has_outside_code=has_outside_code,
                    study=self,
                    partition=partition,
                    split=split,
                    models=models,
                    columns=columns,
                )
            )
        return runs

    def warm_ups(self) -> list[WarmUp]:
        return [WarmUp(m.kind, True) for m in self.library.members.values() if m.kind in LEARNERS]

    @classmethod
    def groundwork(cls, runs: Sequence[Run], folder: Path, edits: Mapping[str, str]) -> list[Job]:
        """Fit the models whose predictions are not stored, each once for all repeats."""
        by_partition: dict[str, list[_StackingRun]] = defaultdict(list)
        for run in runs:
            assert isinstance(run, _StackingRun)
            by_partition[run.partition.key].append(run)
        jobs = []
        for sharers in by_partition.values():
            lenders = sorted({name for run in sharers if (name := run.study.library.lender)})
            beside = [
                folder.resolve().parent / folder_name(f"{name}{end}")
                for name in lenders
                for end in ("", "-builtin")
            ]
            cache = PredictionCache(sharers[0].partition, [folder, *beside], edits)
            for run in sharers:
                run.cache = cache
            jobs += cache.jobs(member for run in sharers for member in run.models.values())
        return sorted(jobs, key=lambda job: -job.cost)


STUDY = StackingStudy
