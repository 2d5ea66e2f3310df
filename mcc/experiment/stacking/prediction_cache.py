"""The library's predictions on disk: `library/PARTITION/MODEL.npz` in a results folder."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from mcc.common.arrays import Floats
from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError, notice
from mcc.common.identity import digest
from mcc.config.code_keys import mcc_key
from mcc.experiment.stacking.members import Member, batches
from mcc.experiment.stacking.protocol import Partition
from mcc.experiment.stacking.tasks import LibraryTask
from mcc.experiment.workers.job import Job
from mcc.learners.registry import LEARNERS


def _read(path: Path) -> Floats | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return np.load(io.BytesIO(archive.read("probabilities.npy")))
    except FileNotFoundError:
        return None
    except (zipfile.BadZipFile, OSError, EOFError, LookupError, ValueError, RuntimeError) as error:
        notice(f"{path} is damaged ({error}). That model will be fitted again.")
        return None


class PredictionCache:
    """The models of one partition. It writes to the first results folder, and reads from all."""

    def __init__(
        self, partition: Partition, results: Sequence[Path], edits: Mapping[str, str]
    ) -> None:
        self._partition, self._edits = partition, dict(edits)
        key = digest(mcc_key(), partition.key)
        self._folders = [folder / "library" / key for folder in results]
        self._failures: dict[str, str] = {}
        # The tasks of a sweep then hold one array between them, which is pickled once.
        self._in_use: WeakValueDictionary[tuple[str, ...], Floats] = WeakValueDictionary()

    def _paths(self, member: Member) -> list[Path]:
        """Outside code is not borrowed: only its own folder knows which files it read."""
        if member.stamps:
            return [self._folders[0] / f"{digest(member.key, self._edits)}.npz"]
        return [folder / f"{member.key}.npz" for folder in self._folders]

    def lacks(self, member: Member) -> bool:
        return not any(path.exists() for path in self._paths(member))

    def _load(self, member: Member) -> Floats | None:
        found = map(_read, self._paths(member))
        return next((predictions for predictions in found if predictions is not None), None)

    def _save(self, batch: Sequence[Member], predictions: Floats) -> None:
        for member, probabilities in zip(batch, predictions, strict=True):
            content = io.BytesIO()
            np.savez(content, probabilities=probabilities)
            write_atomically(self._paths(member)[0], content.getvalue())

    def _fail(self, batch: Sequence[Member], reason: str) -> None:
        self._failures |= {member.key: reason for member in batch}

    def _task(self, batch: Sequence[Member]) -> LibraryTask:
        is_outside = batch[0].kind not in LEARNERS
        return LibraryTask(batch, *self._partition.library_rows(with_table=is_outside))

    def jobs(self, members: Iterable[Member]) -> list[Job]:
        """Return the work of fitting the models that are not stored."""
        distinct = {member.key: member for member in members}.values()
        return [
            Job(
                label=f"{self._partition.data.dataset.name}, the library's {batch[0].kind}",
                cost=len(batch) * len(self._partition.library),
                make_task=partial(self._task, batch),
                finish=partial(self._save, batch),
                fail=partial(self._fail, batch),
            )
            for batch in batches(member for member in distinct if self._load(member) is None)
        ]

    def predictions(self, members: dict[str, Member]) -> Floats:
        """Return (models, held-out rows, classes) for members given by name."""
        keys = tuple(member.key for member in members.values())
        if (stacked := self._in_use.get(keys)) is not None:
            return stacked
        shape = len(keys), len(self._partition.held_out), len(self._partition.classes)
        stacked = np.empty(shape, dtype=np.float32)
        for place, (name, member) in enumerate(members.items()):
            if (probabilities := self._load(member)) is None:
                reason = self._failures.get(member.key, "its stored predictions are gone")
                raise InputError(f"The library's member {name} failed: {reason}")
            stacked[place] = probabilities
        self._in_use[keys] = stacked
        return stacked
