"""A results folder, open for writing. Nothing finished is ever deleted, except by `clear`."""

import errno
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import filelock

from mcc.common.atomic import PARTIAL_SUFFIX, write_atomically
from mcc.common.errors import InputError, notice
from mcc.results.folder import (
    INDEX,
    MANIFEST,
    MODULES,
    SCORES,
    UNFINISHED,
    read_manifest,
    record_path,
)
from mcc.results.loaded import LOADED
from mcc.results.record import DamagedRecordError, Record

_KEY = "[0-9a-f]" * 20
_KEYED_FILES = (f"predictions/*.{_KEY}.npz", f"runs/*.{_KEY}.csv", f"library/{_KEY}/{_KEY}.npz")
"""All that `clear` deletes: whatever else a user keeps in the folder is theirs."""


class RecordTooLargeError(Exception):
    """A record does not fit in memory, in the format or in a file of this system."""


def _write_record(path: Path, record: Record) -> None:
    try:
        write_atomically(path, record.to_bytes())
    except InputError as error:
        if getattr(error.__cause__, "errno", None) == errno.EFBIG:
            raise RecordTooLargeError("the file is too large for this disk") from error
        raise
    except (MemoryError, OverflowError) as error:
        raise RecordTooLargeError("memory ran out") from error


def _check_is_ours(folder: Path) -> None:
    """Refuse a newer format, and a folder whose files of these names are someone else's."""
    if (folder / MANIFEST).exists():
        try:
            json.loads((folder / MANIFEST).read_bytes())
        except (ValueError, OSError):
            if (folder / "predictions").is_dir():
                notice(f"{folder / MANIFEST} is damaged, and will be written anew.")
                return
        read_manifest(folder)
    elif not any((folder / "predictions").glob("*.npz")):
        for name in (SCORES, INDEX):
            if (folder / name).exists():
                raise InputError(
                    f"{folder} holds a {name} that mcc did not write. Choose another --out."
                )


class ResultStore:
    """Loads and saves the records of a results folder by key, and writes its tables."""

    def __init__(self, folder: Path) -> None:
        _check_is_ours(folder)
        self.folder = folder
        files = sorted((folder / "predictions").glob("*.npz"))
        # By key alone, so that a renamed data set or learner finds its results.
        self._stems = {file.stem.rpartition(".")[2]: file.stem for file in files}

    def stem_of(self, key: str) -> str | None:
        return self._stems.get(key)

    def load(self, key: str) -> Record | None:
        if key not in self._stems:
            return None
        try:
            return Record.read(record_path(self.folder, self._stems[key]))
        except DamagedRecordError as error:
            notice(f"{error}. That run will be done again.")
            del self._stems[key]
            return None

    def save(self, key: str, stem: str, record: Record) -> None:
        stem = self._stems.get(key, stem)
        path = record_path(self.folder, stem)
        try:
            _write_record(path, record)
        except (RecordTooLargeError, InputError):
            if not record.memo_scores.size:
                raise
            # The binary models' scores only save time later, and are most of a large record.
            _write_record(path, replace(record, memo={}, memo_scores=record.memo_scores[:0]))
        self._stems[key] = stem

    def clear(self) -> None:
        """Delete every stored result."""
        for file in [file for pattern in _KEYED_FILES for file in self.folder.glob(pattern)]:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                if file.suffix != ".csv":  # Nothing is ever read back from a run's table.
                    raise InputError(
                        f"Cannot delete {file}: {error.strerror}. Close it, and run again."
                    ) from error
        (self.folder / LOADED).unlink(missing_ok=True)
        self._stems.clear()

    def keep_modules(self, sources: Mapping[str, bytes]) -> None:
        if sources or (self.folder / MODULES).exists():
            texts = {
                path: source.decode(errors="surrogateescape") for path, source in sources.items()
            }
            self.write(MODULES, json.dumps(texts, indent=1, sort_keys=True) + "\n")

    def write(self, name: str, text: str) -> None:
        """Write a file that derives from the records, unless it is up to date."""
        with suppress(OSError):
            if (self.folder / name).read_bytes() == text.encode():
                return
        write_atomically(self.folder / name, text)

    def drop_unfinished(self) -> None:
        with suppress(OSError):
            for name in (MANIFEST, INDEX, SCORES):
                (self.folder / UNFINISHED / name).unlink()
            (self.folder / UNFINISHED).rmdir()


@contextmanager
def open_store(folder: Path) -> Iterator[ResultStore]:
    """Hold the folder against a second `mcc run`. The system frees the lock however we end."""
    lock = filelock.FileLock(folder / ".lock", timeout=0)
    try:
        _check_is_ours(folder)
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"Another mcc run is already writing to {folder}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder with --out."
        ) from error
    try:
        for pattern in _KEYED_FILES:
            place, _, name = pattern.rpartition("/")
            for file in [*folder.glob(f"{place}/.{name}{PARTIAL_SUFFIX}")]:
                file.unlink(missing_ok=True)
        yield ResultStore(folder)
    finally:
        lock.release()
