"""Zip and jar collections. Members are read in memory, so their names never reach the disk."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcc.common import limits
from mcc.common.errors import InputError, suggest
from mcc.data.formats.files import MB, refusing_damage


@contextmanager
def opened(file: Path | bytes, where: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip file whose declared size is within the limit; zipfile reads no more than that."""
    with refusing_damage(where):
        if isinstance(file, Path):
            limits.FILE_MB.check(file.stat().st_size / MB, where)
        with zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file)) as archive:
            limits.UNPACKED_MB.check(sum(each.file_size for each in archive.infolist()) / MB, where)
            try:
                yield archive
            except RuntimeError as error:
                raise InputError(
                    f"{where} has a password or an unusual compression ({error}). Unpack it first."
                ) from None


def member_names(path: Path, where: str) -> list[str]:
    with opened(path, where) as archive:
        return sorted({name for name in archive.namelist() if not name.endswith("/")})


def read_member(path: Path, member: str, where: str) -> bytes:
    with opened(path, where) as archive:
        if member not in archive.namelist():
            raise InputError(f"{where} does not exist. {suggest(member, archive.namelist())}")
        return archive.read(member)
