"""Workers on this machine."""

import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

from mcc.common.machine import usable_memory
from mcc.config.user_code import UserCode
from mcc.experiment.workers.job import Job, Reply, reason_for
from mcc.experiment.workers.process import Worker, request_for

_SPARE: ContextVar[list[Worker]] = ContextVar("spare workers")


@contextmanager
def keeping_workers() -> Iterator[None]:
    """Within this block, a pool hands its workers on to the next, which saves their start-up."""
    token = _SPARE.set([])
    try:
        yield
    finally:
        for worker in _SPARE.get():
            worker.close()
        _SPARE.reset(token)


class LocalPool:
    """Runs jobs in worker processes on this machine, and shares out its cores and memory."""

    def __init__(self, n_cores: int, n_jobs: int, code: UserCode, timeout: float | None) -> None:
        self._n_cores, self._code, self._timeout = n_cores, code, timeout
        spare = _SPARE.get([])
        self._workers = [spare.pop() if spare else Worker() for _ in range(min(n_cores, n_jobs))]
        self._is_busy, self._job_ended = False, threading.Condition()
        self._running: list[Job] = []
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._senders = ThreadPoolExecutor(len(self._workers))

    @contextmanager
    def _room_for(self, job: Job) -> Iterator[None]:
        """Hold a job back until it fits in memory beside those that run, or none does."""

        def fits() -> bool:
            return sum(each.memory_bytes for each in [job, *self._running]) <= usable_memory()

        with self._job_ended:
            self._job_ended.wait_for(lambda: not self._running or fits())
            self._running.append(job)
        try:
            yield
        finally:
            with self._job_ended:
                self._running.remove(job)
                self._job_ended.notify_all()

    def _send(self, job: Job, request: bytes) -> Reply:
        with self._room_for(job):
            worker = self._idle.get()
            try:
                return worker.run(request, self._timeout if job.is_timed else None)
            finally:
                self._idle.put(worker)

    def replies(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Reply]]:
        arrived: queue.SimpleQueue[tuple[Job, Reply]] = queue.SimpleQueue()

        def send(job: Job, request: bytes) -> None:
            try:
                arrived.put((job, self._send(job, request)))
            except Exception as error:
                arrived.put((job, Reply(failure=reason_for(error))))

        n_sent, remaining = 0, sum(job.cost for job in jobs)
        self._is_busy = True
        for n_received in range(len(jobs)):
            # One job more than there are workers, so that none waits while a result is stored.
            for job in jobs[n_sent : n_received + len(self._workers) + 1]:
                # A job that is most of the remaining work gets that share of the cores.
                # So does one that takes most of the memory.
                share = job.cost / max(remaining, job.cost, 1e-12)
                share = max(share, min(job.memory_bytes / usable_memory(), 1))
                threads = round(self._n_cores * share)
                try:
                    self._senders.submit(send, job, request_for(job, max(threads, 1), self._code))
                except Exception as error:
                    arrived.put((job, Reply(failure=reason_for(error))))
                n_sent += 1
            job, reply = _next(arrived)
            remaining -= job.cost
            yield job, reply
        self._is_busy = False

    def close(self) -> None:
        self._senders.shutdown(wait=False, cancel_futures=True)
        if not self._is_busy and (spare := _SPARE.get(None)) is not None:
            spare += self._workers
        else:
            for worker in self._workers:
                worker.close()


def _next(arrived: "queue.SimpleQueue[tuple[Job, Reply]]") -> tuple[Job, Reply]:
    while True:
        try:
            return arrived.get(timeout=0.5)  # On Windows, Ctrl-C cannot break an endless wait.
        except queue.Empty:
            continue
