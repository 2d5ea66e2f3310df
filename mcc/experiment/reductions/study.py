"""Checking and planning an experiment on reductions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError, suggest
from mcc.common.identity import digest
from mcc.config.build import check_outside_params, registered_name, trying_out
from mcc.config.file import ConfigFile
from mcc.config.methods import MethodSpec, build_criterion, build_learner, build_reduction
from mcc.config.reductions import (
    LearnerEntry,
    ReductionEntry,
    ReductionsConfig,
    SearchedSpec,
)
from mcc.config.user_code import UserCode
from mcc.data.dataset import Dataset
from mcc.data.folds import DEFAULT_FOLDS, Split
from mcc.data.prepare import schema_key
from mcc.data.split import draw_split, n_splits, training_labels
from mcc.experiment.compiling import WarmUp
from mcc.experiment.reductions.task import ReductionsTask, run_family
from mcc.experiment.reductions.workload import Workload, workload
from mcc.experiment.study import MethodId, PreparedData, Run, Study
from mcc.experiment.workers.job import Task
from mcc.learners.base import EnsembleTrainer
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.learners.outside_weights import class_settings
from mcc.learners.problem import Problem
from mcc.learners.registry import LEARNERS
from mcc.reductions.base import Reduction
from mcc.reductions.checks import checked_code, try_out
from mcc.reductions.search import candidates_of, with_settings
from mcc.reductions.training import Training
from mcc.results.record import Record
from mcc.selection.method import Method

_NO_PART_OF_A_FIT = {"repeats", "reductions", "selection", "search_metric", "search_ties"}


@contextmanager
def _on(dataset: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"on {dataset}: {error}") from error


@dataclass(frozen=True)
class _Repeat:
    """The training and test rows of one repeat."""

    split: Split
    classes: Ints
    """The labels that occur on either side; a repeat may sample only some classes."""
    label_noise: float

    @cached_property
    def digest(self) -> str:
        return digest(*self.split, *filter(None, [self.label_noise]))


@dataclass(eq=False, kw_only=True)
class _ReductionsRun(Run):
    """One learner on one split, under each of its methods."""

    entry: LearnerEntry
    specs: dict[str, MethodSpec]
    reads_table: bool
    rows: _Repeat
    seed: int
    n_estimators: int
    workload_of: Callable[[tuple[MethodId, ...]], Workload]

    @property
    def parts(self) -> dict[str, Ints]:
        return self.rows.split._asdict()

    def work_left(self, missing: Sequence[MethodId], stored: Record | None) -> tuple[int, float]:
        """Stored scores spare the final fits, but not those of the inner folds."""
        known = [each for each in self.methods if stored and stored.memo and each not in missing]
        needs_folds = any(self.specs[each.key].is_searched for each in missing)
        if needs_folds or not known:
            return self.workload_of(tuple(missing))[:2]
        whole, done = self.workload_of((*known, *missing)), self.workload_of(tuple(known))
        return whole.n_fits - done.n_fits, whole.seconds - done.seconds

    def task(
        self, missing: Mapping["_ReductionsRun", Sequence[MethodId]], stored: Record | None
    ) -> ReductionsTask:
        """One task, so that the methods share their fits."""
        data, split = self.data, self.rows.split
        train, test = data.read(split, any(run.reads_table for run in missing))
        taught = training_labels(data.dataset, split.train, self.rows.label_noise, self.seed)
        train_labels = np.searchsorted(self.rows.classes, taught)
        test_labels = np.searchsorted(self.rows.classes, data.dataset.labels[split.test])
        classes = [data.classes[label] for label in self.rows.classes]
        units = data.dataset.units(split.test)
        return ReductionsTask(
            methods={each.key: run.specs[each.key] for run, its in missing.items() for each in its},
            seed=self.seed,
            train=train,
            labels=train_labels,
            splitter=data.dataset.splitter(self.entry.cv or DEFAULT_FOLDS).take(split.train),
            test=test,
            record=stored
            or Record(classes, data.row_numbers[split.test], test_labels, units=units),
            n_estimators=self.n_estimators,
        )

    def family_task(self, tasks: Sequence[ReductionsTask]) -> Task:
        return partial(run_family, tasks)


def _n_repeats(config: ReductionsConfig, entry: LearnerEntry, dataset: Dataset) -> int:
    repeats = entry.repeats or config.splits.repeats
    return n_splits(dataset, config.splits.model_copy(update={"repeats": repeats}))


class ReductionsStudy(Study):
    """Compares learners, reductions and selection strategies on repeated splits."""

    config_model = ReductionsConfig
    config: ReductionsConfig

    def __init__(self, config: ReductionsConfig, source: ConfigFile, code: UserCode) -> None:
        super().__init__(config, source, code)
        self._entries = {name: config.learner(name) for name in config.learners}
        self._fitting_keys: dict[str, str] = {}
        self._built: dict[str, Learner] = {}
        self._built_methods: dict[tuple[str, MethodId], Method] = {}
        self._reductions: dict[str, list[Reduction]] = {}
        for name, entry in self._entries.items():
            self._built[name] = self._checked_learner(entry, entry, "learners", name)
            owner = ("learners", name) if config.learners[name].search_metric else ()
            with source.at(*owner, "search_metric"):
                criterion = build_criterion(entry, code)
            with source.at("learners", name, "reductions"):
                names = [each.name for each in config.reductions]
                for wrong in set(entry.reductions or ()) - set(names):
                    raise InputError(
                        f"'{wrong}' is not among the reductions. {suggest(wrong, names)}"
                    )
            self._fitting_keys[name] = code.key_of(entry.model_dump(exclude=_NO_PART_OF_A_FIT))
            self.learners[name] = digest(self._fitting_keys[name], criterion.name)
        for place, reduction in enumerate(config.reductions):
            with source.at("reductions", place):
                self._reductions[reduction.name] = self._checked_reduction(reduction, place)

    def _checked_learner(self, spec: SearchedSpec, entry: LearnerEntry, *key: str | int) -> Learner:
        with self.source.at(*key):
            with trying_out(spec.kind):
                learner = build_learner(spec, entry, self.code)
            check_outside_params(learner)
            return learner

    def _checked_reduction(self, entry: ReductionEntry, place: int) -> list[Reduction]:
        """Return the reduction under each setting that its search tries."""
        reduction = build_reduction(entry, self.code)
        if entry.rest_learner:
            if not reduction.takes_rest_learner:
                raise InputError("Only ppc has pair-against-rest models. Remove rest_learner.")
            for learner in self._entries.values():
                key = "reductions", place, "rest_learner"
                self._checked_learner(entry.rest_learner, learner, *key)
        return [with_settings(reduction, each) for each in candidates_of(entry.search)]

    def _methods(self, name: str, skip: Callable[[str, str], None]) -> dict[MethodId, MethodSpec]:
        entry, methods = self._entries[name], {}
        rule = self.learners[name]
        for reduction in self.config.reductions_of(name):
            if reduction.kind == "multi" and not self._built[name].trainer.multiclass:
                skip(f"{reduction.name} with {name}", "it has no multiclass form of its own.")
                continue
            definition = self.code.key_of(reduction.model_dump(exclude={"name"}))
            for selection in (entry.selection if entry.search is not None else None) or ["none"]:
                spec = MethodSpec(entry, reduction, selection, self.config.ties, self.config.seed)
                key = digest(definition, selection, spec.ties, rule if spec.is_searched else "")
                methods[MethodId(reduction.name, selection, key)] = spec
        return methods

    def _repeat(self, data: PreparedData, repeat: int) -> _Repeat:
        splits, seed = self.config.splits, self.config.seed
        if (key := (splits, repeat)) not in data.shared:
            split = draw_split(data.dataset, data.settings, splits, repeat, seed)
            classes = np.flatnonzero(np.bincount(data.dataset.labels[np.concatenate(split)]))
            data.shared[key] = _Repeat(split, classes, splits.label_noise)
        return data.shared[key]

    def _first_problem(self, data: PreparedData) -> Problem:
        split = self._repeat(data, 0).split
        labels = np.unique(data.dataset.labels[split.train], return_inverse=True)[1]
        return Problem(data.read(split)[0], labels, self.config.seed)

    def _codes(self, name: str, problem: Problem) -> dict[str, list[Code]]:
        """Try each reduction on a set's first training rows, and return its candidates' codes."""
        codes: dict[str, list[Code]] = {}
        training = Training.of(problem)
        used = {each.name for name in self._entries for each in self.config.reductions_of(name)}
        for place, entry in enumerate(self.config.reductions):
            if entry.name in used and len(problem.counts) > 1:
                with self.source.at("reductions", place), _on(name), trying_out(entry.kind):
                    for reduction in self._reductions[entry.name]:
                        try_out(reduction, problem)
                        codes.setdefault(entry.name, []).append(checked_code(reduction, training))
        return codes

    @classmethod
    def count_runs(cls, config: ReductionsConfig, dataset: Dataset) -> int:
        return sum(_n_repeats(config, entry, dataset) for entry in config.learners.values())

    def _workload(
        self,
        data: PreparedData,
        name: str,
        methods: dict[MethodId, MethodSpec],
        codes: dict[str, list[Code]],
        wanted: Sequence[MethodId],
    ) -> Workload:
        first = self._repeat(data, 0).split
        counts = np.unique(data.dataset.labels[first.train], return_counts=True)[1]
        for method, spec in methods.items():
            if (name, method) not in self._built_methods:
                self._built_methods[name, method] = spec.build(self.code)
        whole = [Code.multiclass(len(counts))]
        built = [
            (candidate, code)
            for method in wanted
            for (_, candidate), code in zip(
                self._built_methods[name, method].candidates,
                codes.get(method.reduction, whole),
                strict=False,
            )
        ]
        with self.source.at("learners", name), _on(data.dataset.name):
            cv = self._entries[name].cv or DEFAULT_FOLDS
            n_values, trainer = data.read(first)[0].n_values, self._built[name].trainer
            width = len(n_values) if trainer.reads_nominal else int(np.maximum(n_values, 1).sum())
            return workload(built, counts, width, len(first.test), cv)

    def _ensemble(self, name: str) -> tuple[str, int]:
        """Return a key of all but the learner's size, and that size, if prefixes can serve it."""
        learner = self._built[name]
        if learner.is_searched or not issubclass(learner.trainer, EnsembleTrainer):
            return "", 0
        definition = self._entries[name].model_dump(exclude=_NO_PART_OF_A_FIT)
        definition["params"].pop("n_estimators", None)
        return self.code.key_of(definition), learner.settings.n_estimators

    def runs(self, data: PreparedData, skip: Callable[[str, str], None]) -> list[Run]:
        runs: list[Run] = []
        codes = self._codes(data.dataset.name, self._first_problem(data))
        for name, entry in self._entries.items():
            if not (methods := self._methods(name, skip)):
                continue
            if isinstance(learner := self._built[name], OutsideLearner):
                with self.source.at("learners", name):
                    class_settings(learner.estimator.get_params(), data.classes)
            workload_of = cache(partial(self._workload, data, name, methods, codes))
            ids, work = list(methods), workload_of(tuple(methods))
            specs = {method.key: spec for method, spec in methods.items()}
            rows = (
                data.dataset.digest,
                list(data.dataset.X),
                data.row_numbers,
                self.config.seed,
                schema_key(data.dataset, data.settings),
            )
            common = digest(*rows, self._fitting_keys[name])
            ensemble, size = self._ensemble(name)
            kin = ensemble and digest(*rows, ensemble)
            reads_table = any(self._built_methods[name, each].reads_table for each in ids)
            named = [entry.model_dump(), *(spec.reduction.model_dump() for spec in specs.values())]
            has_outside_code = bool(self.code.stamps_within(named))
            for repeat in range(_n_repeats(self.config, entry, data.dataset)):
                its = self._repeat(data, repeat)
                runs.append(
                    _ReductionsRun(
                        data=data, repeat=repeat, learner=name, methods=ids,
                        key=digest(common, its.digest, repeat), split_digest=its.digest,
                        n_train=len(its.split.train), n_test=len(its.split.test),
                        n_classes=len(its.classes), n_fits=work.n_fits, cost=work.seconds,
                        memory_bytes=work.memory_bytes, disk_bytes=work.disk_bytes, entry=entry,
                        specs=specs, reads_table=reads_table, rows=its, seed=self.config.seed,
                        family=kin and f"{kin}/{its.digest}/{repeat}", n_estimators=size,
                        has_outside_code=has_outside_code, workload_of=workload_of,
                    )
                )  # fmt: skip
        return runs

    def warm_ups(self) -> list[WarmUp]:
        return [
            WarmUp(kind, reduction.kind == "multi")
            for name, entry in self._entries.items()
            for reduction in self.config.reductions_of(name)
            for spec in filter(None, [entry, reduction.rest_learner])
            if (kind := registered_name(spec.kind)) in LEARNERS
        ]


STUDY = ReductionsStudy
