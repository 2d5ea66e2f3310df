"""The job that does a run's missing methods, and what becomes of its result."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mcc.common.limits import MEMORY_MB
from mcc.experiment.plan import PlannedRun
from mcc.experiment.score_writer import ScoreWriter
from mcc.experiment.study import Finished, MethodId
from mcc.experiment.workers.job import CutShortError, Job, Task
from mcc.results.record import Record
from mcc.results.store import RecordTooLargeError, ResultStore


def missing_methods(
    group: Sequence[PlannedRun], record: Record | None
) -> list[tuple[PlannedRun, MethodId]]:
    wanted = {method.key: (planned, method) for planned in group for method in planned.run.methods}
    return [each for key, each in wanted.items() if not (record and key in record.outcomes)]


@dataclass(frozen=True)
class RunWork:
    """What is left to do of the planned runs that share a record.

    Their methods go to a worker together, to share their fits. If that job is cut short, each gets
    a job of its own, so that only the guilty ones fail.
    """

    group: Sequence[PlannedRun]
    store: ResultStore
    writer: ScoreWriter
    only: str | None = None
    """The key of the one method to do, in place of all that are missing."""

    def job(self) -> Job:
        first = self.group[0]
        steps = self._task, self._finish, self._fail, self._parts
        return Job(first.label, first.run.cost, *steps, memory_bytes=first.run.memory_bytes)

    def _stored(self) -> Record | None:
        return self.store.load(self.group[0].key)

    def _task(self) -> Task:
        stored, shares = self._stored(), defaultdict(list)
        for planned, method in missing_methods(self.group, stored):
            if self.only in (None, method.key):
                shares[planned.run].append(method)
        return self.group[0].run.task(shares, stored)

    def _parts(self) -> list[Job]:
        if self.only or len(missing_methods(self.group, None)) == 1:
            return []
        missing = missing_methods(self.group, self._stored())
        return [replace(self, only=method.key).job() for _, method in missing]

    def _finish(self, finished: Finished) -> None:
        first, (record, failures) = self.group[0], finished
        if self.only and (stored := self._stored()):  # The other parts may have ended meanwhile.
            record.outcomes = stored.outcomes | record.outcomes
        if record.outcomes:
            try:
                self.store.save(first.key, first.stem, record)
            except RecordTooLargeError as error:
                raise CutShortError(f"Its results could not be stored: {error}.") from error
            self.writer.enter(self.group, record)
        # What one method leaves in memory may starve the next.
        if starved := [each for each in failures.values() if each.is_out_of_memory]:
            raise CutShortError(starved[0].reason)
        for failure in dict.fromkeys(failures.values()):
            self._blame([key for key in failures if failures[key] == failure], failure.reason)

    def _fail(self, reason: str) -> None:
        if self.only:
            self._blame([self.only], reason)
        else:
            self.writer.fail(self.group, reason)

    def _blame(self, keys: Collection[str], reason: str) -> None:
        for planned in self.group:
            if names := dict.fromkeys(m.reduction for m in planned.run.methods if m.key in keys):
                self.writer.fail([planned], f"{', '.join(names)}: {reason}")


@dataclass(frozen=True)
class FamilyWork:
    """Runs that are cheaper together. Those that meet any trouble are done again, one by one."""

    works: Sequence[RunWork]

    def _jobs(self) -> list[Job]:
        return [work.job() for work in self.works]

    def job(self) -> Job:
        largest = max(self._jobs(), key=lambda job: job.cost)
        steps = self._task, self._finish, self._fail, self._parts
        return Job(largest.label, largest.cost, *steps, n_runs=len(self.works))

    def _task(self) -> Task:
        return self.works[0].group[0].run.family_task([job.make_task() for job in self._jobs()])

    def _parts(self) -> list[Job]:
        return [work.job() for work in self.works if missing_methods(work.group, work._stored())]

    def _finish(self, results: Sequence[Finished]) -> None:
        for job, finished in zip(self._jobs(), results, strict=True):
            job.finish(Finished(finished.record, {}))
        if reasons := [it.reason for each in results for it in each.failures.values()]:
            raise CutShortError(reasons[0])

    def _fail(self, reason: str) -> None:
        for job in self._jobs():
            job.fail(reason)


def jobs_for(works: Sequence[RunWork]) -> list[Job]:
    """Return a job for each family that fits in memory, and one for each other run."""
    families, jobs = defaultdict(list), []
    for work in works:
        families[work.group[0].run.family or work.group[0].key].append(work)
    for family in families.values():
        megabytes = sum(work.group[0].run.memory_bytes for work in family) / 2**20
        if len(family) > 1 and megabytes <= MEMORY_MB.value:
            jobs.append(FamilyWork(family).job())
        else:
            jobs += [work.job() for work in family]
    return jobs
