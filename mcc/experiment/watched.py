"""Jobs that report which files and packages their worker loaded."""

import sys
import uuid
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from mcc.common.prose import listed
from mcc.config.user_code import UserCode, forget_modules, imported_packages
from mcc.config.watch import Seen, binary_files_named, content_key, watching
from mcc.experiment.workers.job import Job, Task
from mcc.results.loaded import Loaded

_SEEN: dict[uuid.UUID, Seen] = {}
"""In a worker, all that it has opened for the present study: code may read a file only once."""


@lru_cache(maxsize=1)
def _packages(study: uuid.UUID, n_modules: int) -> set[str]:
    """Listing them takes longer than a small run, so that is done only after an import."""
    return imported_packages()


@dataclass(frozen=True)
class _WatchedTask:
    """Returns a task's result, and the arguments of `Loaded.add`."""

    task: Task
    study: uuid.UUID

    def __call__(self, threads: int, code: UserCode) -> tuple[Any, ...]:
        if self.study not in _SEEN:
            if any(earlier.read for earlier in _SEEN.values()):
                forget_modules()
            _SEEN.clear()
            named = (path for each in code.modules.values() for path in binary_files_named(*each))
            _SEEN[self.study] = Seen({path: content_key(path) for path in named})
        with watching(_SEEN[self.study]) as seen:
            result = self.task(threads, code)
        return result, seen.inputs, seen.written, _packages(self.study, len(sys.modules))


class Watcher:
    """Enters what each job loaded in the folder's list, before its result is stored."""

    def __init__(self, loaded: Loaded, code: UserCode) -> None:
        self._loaded, self._study = loaded, uuid.uuid4()
        # Each method's own key covers these, so that editing one decoder keeps the models.
        self._keyed = set(code.own_packages)

    def watched(self, job: Job) -> Job:
        def finish(reply: tuple[Any, ...]) -> None:
            result, read, written, packages = reply
            if changed := self._loaded.add(read, written, packages - self._keyed):
                job.fail(f"{listed(changed)} changed while the study ran. Run it again.")
            else:
                job.finish(result)

        return replace(
            job,
            make_task=lambda: _WatchedTask(job.make_task(), self._study),
            finish=finish,
            parts=lambda: [self.watched(part) for part in job.parts()],
        )
