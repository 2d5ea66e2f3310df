"""Doing the runs of a plan that its results folder lacks."""

import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
from tqdm import tqdm

from mcc.common.errors import InputError, notice
from mcc.experiment.compiling import compiling_jobs
from mcc.experiment.plan import Plan, PlannedRun
from mcc.experiment.run_jobs import RunWork, jobs_for, missing_methods
from mcc.experiment.score_writer import ScoreWriter
from mcc.experiment.watched import Watcher
from mcc.experiment.workers.cluster import ClusterPool
from mcc.experiment.workers.job import CutShortError, Job, Pool, Reply
from mcc.experiment.workers.local import LocalPool
from mcc.results.folder import UNFINISHED, folder_name, read_manifest
from mcc.results.store import ResultStore, open_store

_SECONDS_BETWEEN_SUMMARIES = 60


@dataclass(frozen=True)
class Tally:
    """How many runs were computed, were reused and failed."""

    n_computed: int
    n_reused: int
    n_failed: int
    tables: Path
    """The folder that holds this run's scores.csv and manifest."""
    n_datasets: int = 1

    def describe(self, folder: Path) -> str:
        done = f"{self.n_computed:,} runs computed and {self.n_reused:,} reused, in {folder}."
        if self.tables != folder:
            done += f" Its tables are still the old ones; the new ones are in {self.tables}."
        if self.n_failed:
            return (
                f"{done} {self.n_failed:,} failed: the reasons are above and in manifest.json. "
                "The same command tries them again."
            )
        which = " --dataset NAME" if self.n_datasets > 1 else ""
        return (
            f"{done}\nTo compare in detail: mcc stats {folder}, or mcc report {folder}\n"
            f"To train the best method: mcc fit {folder}{which} --out best.mcc"
        )


def default_folder(name: str) -> Path:
    return Path("results", folder_name(name))


def by_key(plan: Plan) -> list[list[PlannedRun]]:
    """Group the planned runs that share a stored record."""
    groups = defaultdict(list)
    for planned in plan.entries:
        groups[planned.key].append(planned)
    return list(groups.values())


def manifest_of_other_code(plan: Plan, folder: Path) -> dict[str, Any] | None:
    """If other code made the folder's tables, say so and return their manifest."""
    try:
        manifest = read_manifest(folder)
    except InputError:
        return None
    before = manifest.get("code", {"mcc": "unknown"}) | manifest.get("versions", {})
    now = plan.code_keys | plan.versions
    now.pop("python")
    changed = [name for name, key in now.items() if before.get(name, key) != key]
    if not changed:
        return None
    notice(
        f"{folder} holds results of other code: {', '.join(changed)} changed. What depends on "
        "that is computed again, and the old tables stay until the new ones are complete."
    )
    return manifest


def _settle(job: Job, reply: Reply) -> list[Job]:
    """Hand a job its reply, and return the parts to try in its place."""
    for message in reply.notices:
        notice(message)
    failure, was_cut_short = reply.failure, reply.was_cut_short
    if failure is None:
        try:
            job.finish(reply.result)
            return []
        except CutShortError as error:
            failure, was_cut_short = str(error), True
    if was_cut_short and (parts := job.parts()):
        notice(f"{job.label}: {failure.rstrip('.')}. Its methods will be tried one at a time.")
        return parts
    job.fail(failure)
    return []


def _execute(pool: Pool, jobs: Sequence[Job], unit: str, writer: ScoreWriter) -> None:
    shape = "{percentage:3.0f}%|{bar}| {desc} [{elapsed} so far, about {remaining} left]"
    pause = 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 15
    total, summarised = sum(job.cost for job in jobs) * (1 + 1e-9), time.monotonic()
    parts, n_done, n_runs = [], 0, sum(job.n_runs for job in jobs)
    with tqdm(
        desc=f"0/{n_runs} {unit}", total=total, bar_format=shape, smoothing=0, mininterval=pause
    ) as bar:
        for job, reply in pool.replies(jobs):
            n_done += job.n_runs
            parts += _settle(job, reply)
            bar.set_description_str(f"{n_done}/{n_runs} {unit}", refresh=False)
            bar.update(job.cost)
            if time.monotonic() - summarised > _SECONDS_BETWEEN_SUMMARIES:
                writer.write()
                summarised = time.monotonic()
    if parts:
        _execute(pool, parts, "single methods", writer)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A batch system ends a job with SIGTERM; treat that as Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stops = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(each, signal.default_int_handler) for each in stops]
    try:
        yield
    finally:
        for each, handler in zip(stops, before, strict=True):
            signal.signal(each, handler)


def _compute(
    plan: Plan, waiting: list[list[PlannedRun]], store: ResultStore, writer: ScoreWriter,
    n_cores: int, cluster: Pool | None,
) -> None:  # fmt: skip
    # Repeat by repeat, so that an interrupted experiment is balanced and the estimate is fair.
    waiting.sort(key=lambda group: (group[0].run.repeat, -group[0].run.cost))
    jobs = jobs_for([RunWork(group, store, writer) for group in waiting])
    studies = dict.fromkeys(planned.study for group in waiting for planned in group)
    runs = [planned.run for group in waiting for planned in group]
    groundwork = next(iter(studies)).groundwork(runs, store.folder, plan.loaded.edits)
    if any(run.has_outside_code for run in runs):
        watched = Watcher(plan.loaded, plan.code).watched
        jobs, groundwork = [*map(watched, jobs)], [*map(watched, groundwork)]
    compiling = [] if cluster else compiling_jobs(w for study in studies for w in study.warm_ups())
    n_jobs = max(len(jobs), len(groundwork), len(compiling))
    pool = cluster or LocalPool(n_cores, n_jobs, plan.code, plan.config.timeout)
    with nullcontext() if cluster else closing(pool):
        if compiling:
            names = ", ".join(job.label for job in compiling)
            tqdm.write(f"Compiling {names}. That takes up to a minute, once.", sys.stderr)
            _execute(pool, compiling, "learners compiled", writer)
        if groundwork:
            _execute(pool, groundwork, "library fits", writer)
        _execute(pool, jobs, "runs", writer)


def run_plan(
    plan: Plan,
    folder: Path,
    n_cores: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Tally:
    with _termination_as_interrupt(), open_store(folder) as store, ExitStack() as cleanup:
        plan.look_into(folder, force)
        writer = ScoreWriter(plan, store, None if force else manifest_of_other_code(plan, folder))
        groups, waiting = by_key(plan), []
        for group in groups:
            record = None if force else store.load(group[0].key)
            if record is not None:
                writer.enter(group, record)
            if missing_methods(group, record):
                waiting.append(group)
        cluster = None
        if waiting and scheduler:
            cluster = ClusterPool(scheduler, plan.code, plan.config.timeout)
            cleanup.callback(cluster.close)
            if force:
                cluster.check()
        if force:
            store.clear()  # Only now, when nothing is left that could refuse the run.
        if waiting:
            writer.write()
            try:
                _compute(plan, waiting, store, writer, n_cores or joblib.cpu_count(), cluster)
            except BaseException:
                with suppress(InputError):
                    writer.write()
                raise
        writer.write(is_last=True)
        if not writer.keeps_old_tables:
            store.keep_modules(plan.code.sources())
    failed = {planned.key for planned in writer.failures}
    n_computed = sum(group[0].key not in failed for group in waiting)
    tables = folder / UNFINISHED if writer.keeps_old_tables else folder
    n_datasets = len({planned.run.data.dataset.name for planned in plan.entries})
    return Tally(n_computed, len(groups) - len(waiting), len(failed), tables, n_datasets)
