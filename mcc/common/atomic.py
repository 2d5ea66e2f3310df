"""Writes that leave the old file or the new one, never half of either."""

import contextlib
import errno
import os
import stat
from pathlib import Path

from mcc.common.errors import InputError

PARTIAL_SUFFIX = ".partial"


def _write_like(path: Path, content: bytes, old: os.stat_result) -> None:
    """Give the file the old one's owner and permissions, and never wider ones on the way."""
    path.unlink(missing_ok=True)
    path.touch(0o600)
    path.write_bytes(content)
    mode = stat.S_IMODE(old.st_mode)
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
        if path.stat().st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG  # They were another group's rights.
    with contextlib.suppress(PermissionError):  # Some file systems have no permissions.
        path.chmod(mode)


def write_atomically(path: Path, content: bytes | str) -> None:
    """A file that is replaced keeps its permissions."""
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    content = content.encode() if isinstance(content, str) else content
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            _write_like(partial, content, path.stat())
        else:
            partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "The disk is full: free some space" if is_full else "Make the folder writable"
        raise InputError(
            f"Cannot write {path}: {error.strerror}. {cure}, then run the same command again. "
            "Finished work is kept."
        ) from error
