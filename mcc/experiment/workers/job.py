"""A piece of work, and what comes back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from mcc.common.errors import InputError
from mcc.config.user_code import UserCode

Task = Callable[[int, UserCode], Any]
"""Pickled, and called in a worker with the threads that it may use. It touches no files."""


class CutShortError(Exception):
    """Raised by a job's `finish`, if the result shows that the job was too large."""


@dataclass(eq=False)
class Job:
    """A task for a worker, with what the main process does when it succeeds or fails."""

    label: str
    cost: float
    make_task: Callable[[], Task]
    """Called just before the job is sent, so that waiting jobs hold no data."""
    finish: Callable[[Any], None]
    """Gets the task's result, in the main thread."""
    fail: Callable[[str], None]
    """Gets the reason instead, if the task raised, crashed its worker or ran out of time."""
    parts: Callable[[], list["Job"]] = list
    """Smaller jobs that do the same work, to try if this one is cut short."""
    is_timed: bool = True
    """Whether the config's `timeout` applies."""
    n_runs: int = 1
    """What it counts for in the progress bar."""
    memory_bytes: float = 0


class Reply(NamedTuple):
    """A task's result, or else why it failed, and the notices that it gave."""

    result: Any = None
    failure: str | None = None
    notices: Sequence[str] = ()
    was_cut_short: bool = False
    """It crashed, or ran out of time or memory, for which any one part of it may be to blame."""


class Pool(Protocol):
    """Somewhere to run jobs: this machine or a cluster."""

    def replies(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Reply]]:
        """Yield each job's reply as it arrives."""

    def close(self) -> None:
        """Stop all work at once."""


def failed(error: BaseException) -> Reply:
    return Reply(
        failure=reason_for(error), was_cut_short=isinstance(error, MemoryError | SystemExit)
    )


def reason_for(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
