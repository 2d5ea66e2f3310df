"""Workers of a Dask scheduler. Tasks carry their data and code, so no file system is shared.

Each Dask thread hands its tasks to a child process, which gives it the same timeouts, crash
reports and thread limits as a local run.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mcc.common.errors import InputError, notice
from mcc.common.identity import digest
from mcc.config.code_keys import mcc_key
from mcc.config.user_code import UserCode
from mcc.experiment.workers.job import Job, Reply, reason_for
from mcc.experiment.workers.process import Worker, request_for

_THIS_THREAD = threading.local()
_SECONDS_TO_CONNECT = 10


def _run_remotely(request: bytes, timeout: float | None, code_key: str) -> Reply:
    # A child that served other code may still have the old modules imported.
    if getattr(_THIS_THREAD, "code_key", None) != code_key:
        if hasattr(_THIS_THREAD, "worker"):
            _THIS_THREAD.worker.close()
        _THIS_THREAD.worker, _THIS_THREAD.code_key = Worker(), code_key
    return _THIS_THREAD.worker.run(request, timeout)


def _do_nothing(threads: int, code: UserCode) -> None:
    pass


class ClusterPool:
    """Runs jobs on the workers of a Dask scheduler."""

    def __init__(self, address: str, code: UserCode, timeout: float | None) -> None:
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError as error:
            raise InputError(
                '--scheduler needs Dask. In a checkout of mcc: pip install ".[cluster]"'
            ) from error
        try:
            resolve_address(address)  # A client that fails on its address cannot even be closed.
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from error
        self._address, self._code, self._timeout = address, code, timeout
        # On losing its scheduler, the client logs tracebacks. We say it in a sentence.
        self._log = logging.getLogger("distributed.client")
        self._log_was_disabled, self._log.disabled = self._log.disabled, True
        if not self._n_threads():
            notice(f"The scheduler has no workers yet. Waiting for `dask worker {address}`.")

    def _n_threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except Exception as error:
            raise InputError(
                f"Lost the scheduler at {self._address}. Finished runs are kept: start it again "
                "and run the same command."
            ) from error

    def check(self) -> None:
        """Refuse a cluster that cannot do even an empty task."""
        trial = Job("trial", 0, lambda: _do_nothing, finish=lambda _: None, fail=lambda _: None)
        for _, reply in self.replies([trial]):
            if reply.failure:
                raise InputError(f"The cluster at {self._address} failed a trial: {reply.failure}")

    def replies(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Reply]]:
        from distributed import KilledWorker, as_completed

        arriving, waiting = as_completed(loop=self._client.loop), list(reversed(jobs))
        sent: dict[Any, Job] = {}
        code_key = digest(mcc_key(), self._code.packages)
        while waiting or sent:
            # More than the workers can take, so that an adaptive cluster sees a reason to grow.
            window = 2 * self._n_threads() + 16
            while waiting and len(sent) < window:
                job = waiting.pop()
                try:
                    arguments = request_for(job, 1, self._code), self._timeout, code_key
                except Exception as error:
                    yield job, Reply(failure=reason_for(error))
                    continue
                try:
                    future = self._client.submit(_run_remotely, *arguments, pure=False)
                except Exception:
                    self._n_threads()  # Names the usual cause, a lost scheduler.
                    raise
                sent[future] = job
                arriving.add(future)
            # Never wait for good: what was sent as the scheduler died gets no answer.
            deadline = time.monotonic() + 1
            while sent and not arriving.has_ready() and time.monotonic() < deadline:
                time.sleep(0.005)
            for future in arriving.next_batch(block=False):
                try:
                    reply = future.result()
                except Exception as error:
                    self._n_threads()
                    was_killed = isinstance(error, KilledWorker)
                    reply = Reply(failure=reason_for(error), was_cut_short=was_killed)
                yield sent.pop(future), reply

    def close(self) -> None:
        with suppress(OSError):  # A lost scheduler never answers.
            self._client.close(timeout=3)
        self._log.disabled = self._log_was_disabled
