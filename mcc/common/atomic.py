"""Writes that leave the old file or the new one, never half of either."""

import contextlib
import errno
from pathlib import Path

from mcc.common.errors import InputError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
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
