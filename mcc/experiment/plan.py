"""From a config to the list of its runs. Everything that can be refused is refused here."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from platform import python_version
from typing import Any

from mcc.common import limits
from mcc.common.costs import Costs
from mcc.common.errors import InputError, notice, suggest
from mcc.common.folders import safe_name
from mcc.common.identity import digest
from mcc.common.metrics import COST, Metric
from mcc.config.build import build_metric
from mcc.config.code_keys import mcc_key, source_key, versions
from mcc.config.common import Config
from mcc.config.file import ConfigFile
from mcc.config.user_code import UserCode
from mcc.data.collect import Collection, collect
from mcc.data.dataset import Dataset
from mcc.data.prepare import TooFewRowsError, merged, prepare
from mcc.data.spec import DatasetEntry
from mcc.experiment.study import PreparedData, Run, Study
from mcc.results.folder import IDENTITY_COLUMNS
from mcc.results.loaded import Loaded
from mcc.results.record import EFFORTS

KINDS = {
    "reductions": "mcc.experiment.reductions.study",
    "stacking": "mcc.experiment.stacking.study",
}


@dataclass(frozen=True, eq=False)
class PlannedRun:
    """A run at one combination of swept values. Those with the same key share a stored record."""

    run: Run
    study: Study
    sweep: dict[str, str]
    edits: dict[str, str] = field(default_factory=dict)
    """The files and packages of outside code that have changed since its first run."""

    @cached_property
    def key(self) -> str:
        return digest(mcc_key(), self.run.key, self.edits if self.run.has_outside_code else {})

    @property
    def stem(self) -> str:
        run = self.run
        return (
            f"{safe_name(run.data.dataset.name)}.{run.repeat}.{safe_name(run.learner)}.{self.key}"
        )

    @property
    def label(self) -> str:
        swept = "".join(f", {key}={value}" for key, value in self.sweep.items())
        return f"{self.run.data.dataset.name}, repeat {self.run.repeat}, {self.run.learner}{swept}"


@dataclass
class Plan:
    """A checked config, with every run that it asks for and what had to be left out."""

    name: str
    kind: str
    config: Config
    code: UserCode
    metrics: dict[str, Metric]
    entries: list[PlannedRun] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    fallback_notice: str | None = None
    loaded: Loaded = field(init=False)

    def look_into(self, folder: Path, force: bool) -> None:
        """Complete the runs' keys with what their code was seen to load in this folder."""
        self.loaded = Loaded(folder, Path(self.code.folder), force)
        self.entries = [replace(each, edits=self.loaded.edits) for each in self.entries]

    @property
    def code_keys(self) -> dict[str, str]:
        """The key of mcc's own code, of each dotted path, and of the files that those read."""
        return {"mcc": source_key(), **self.code.stamps, **self.loaded.own_keys}

    @property
    def versions(self) -> dict[str, str]:
        return {"python": python_version(), **self.loaded.versions, **versions()}

    def skip(self, what: str, reason: str) -> None:
        if {"what": what, "reason": reason} not in self.skipped:
            self.skipped.append({"what": what, "reason": reason})
            notice(f"Left out {what}: {reason}")


def study_class(config_file: ConfigFile) -> tuple[str, type[Study]]:
    kind = config_file.data.get("kind", "reductions")
    if not isinstance(kind, str) or kind not in KINDS:
        with config_file.at("kind"):
            raise InputError(f"There is no kind of experiment {kind!r}. {suggest(kind, KINDS)}")
    return kind, import_module(KINDS[kind]).STUDY


def _metrics(config: Config, config_file: ConfigFile, code: UserCode) -> dict[str, Metric]:
    metrics = {}
    for place, entry in enumerate(config.metrics):
        with config_file.at("metrics", place):
            if entry.kind in EFFORTS and entry.name == entry.kind and place:
                continue
            if entry.kind in EFFORTS:
                raise InputError(
                    f"Every run records {entry.kind}, outside scores.csv. Remove it here, and "
                    f"use `mcc stats --metric {entry.kind}`."
                )
            if entry.name in (*IDENTITY_COLUMNS, *EFFORTS, *config.sweep):
                raise InputError(f"The results have a column '{entry.name}'. Choose another name.")
            metrics[entry.name] = build_metric(entry, code)
    return metrics


def _check_costs(study: Study, datasets: list[PreparedData]) -> None:
    """Refuse a cost for a class that no data set has, which would silently count as 1."""
    for key, entry in study.config.metric_entries():
        if entry.kind == COST:
            with study.source.at(*key):
                Costs.of(entry.params).check_names([c for data in datasets for c in data.classes])


class _Loader:
    """Loads and prepares each data set once, however many swept values use it."""

    def __init__(self, plan: Plan, strict: bool) -> None:
        self._plan, self._strict = plan, strict
        self._collections: dict[str, Collection] = {}
        self._prepared: dict[Any, PreparedData] = {}
        self._prepare = cache(prepare)

    def _collect(self, config: Config, config_file: ConfigFile) -> Collection:
        base, plan = config_file.path.parent, self._plan
        found = collect(config.datasets, base, config.filter, self._strict)
        plan.skipped += found.skipped
        if not found.datasets and found.unavailable and config.fallback:
            plan.name = f"{config.name}-builtin"
            plan.fallback_notice = (
                f"None of the thesis's data sets could be had, so {plan.name} uses built-in sets "
                "and is not compared with the thesis. Go online, or point MCC_DATA at a copy."
            )
            notice(plan.fallback_notice)
            found = collect(config.fallback, base, None, self._strict)
        if not found.datasets:
            raise InputError("Every data set was left out; the notices above say why.")
        return found

    def loaded(self, config: Config, config_file: ConfigFile) -> list[tuple[Dataset, DatasetEntry]]:
        key = config.model_dump_json(include={"datasets", "fallback", "filter"}, exclude_unset=True)
        if key not in self._collections:
            self._collections[key] = self._collect(config, config_file)
        return self._collections[key].datasets

    def prepared(self, config: Config, config_file: ConfigFile) -> list[PreparedData]:
        found = []
        for dataset, entry in self.loaded(config, config_file):
            settings = merged(config.prepare, entry)
            identity = dataset, settings, config.seed, config.splits.copies
            try:
                if identity not in self._prepared:
                    prepared = self._prepare(dataset, settings.before_sampling(), config.seed)
                    prepared = prepared.with_copies(config.splits.copies)
                    place = [*config.datasets, *config.fallback].index(entry)
                    self._prepared[identity] = PreparedData(prepared, settings, place)
                found.append(self._prepared[identity])
            except TooFewRowsError as error:
                if not self._plan.config.sweep:
                    raise
                self._plan.skip(f"{dataset.name} at {settings.bins} bins", str(error))
        return found


def _counted_variants(
    config_file: ConfigFile, plan: Plan, study_type: type[Study], loader: _Loader
) -> list[tuple[dict[str, str], ConfigFile, Config]]:
    """Return the config at each combination of swept values, unless their runs are too many."""
    variants: list[tuple[dict[str, str], ConfigFile, Config]] = []
    n_runs = 0
    for sweep, variant in config_file.variants(plan.config.sweep):
        config = variant.validate(study_type.config_model)
        if not variants:
            study_type(config, variant, plan.code)  # A misspelt name should not wait for the data.
        variants.append((sweep, variant, config))
        with variant.at("datasets"):
            loaded = loader.loaded(config, variant)
        n_runs += sum(study_type.count_runs(config, dataset) for dataset, _ in loaded)
        with variant.at("splits"):
            limits.RUNS.check(n_runs, "The experiment")
    return variants


def make_plan(config_file: ConfigFile, strict: bool = False) -> Plan:
    kind, study_type = study_class(config_file)
    config = config_file.validate(study_type.config_model)
    code = UserCode(str(config_file.path.resolve().parent), given=config_file.modules)
    plan = Plan(config.name, kind, config, code, _metrics(config, config_file, code))
    loader, studies, datasets = _Loader(plan, strict), [], []
    # Each step is done for the whole experiment before the next, so that refusals come early.
    for sweep, variant, its_config in _counted_variants(config_file, plan, study_type, loader):
        studies.append((sweep, study_type(its_config, variant, code)))
    for _, study in studies:
        with study.source.at("datasets"):
            datasets.append(loader.prepared(study.config, study.source))
    for _, study in studies:
        _check_costs(study, [data for its_datasets in datasets for data in its_datasets])
    for (sweep, study), its_datasets in zip(studies, datasets, strict=True):
        with study.source.at("datasets"):
            runs = [run for data in its_datasets for run in study.runs(data, plan.skip)]
        plan.entries += [PlannedRun(run, study, sweep) for run in runs]
    if not plan.entries:
        raise InputError(f"{config_file.path} leaves nothing to run; the notices above say why.")
    return plan
