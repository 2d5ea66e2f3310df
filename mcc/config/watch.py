"""Noting the files that a user's code opens, as Python's audit events report them."""

import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from mcc.common.identity import digest

_NOT_THE_USERS = (
    "/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share",
    sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]),
)  # fmt: skip
_OF_LIBRARIES = ("site-packages", "dist-packages", ".dist-info", ".egg-info", ".nbi", ".nbc")


def content_key(path: Path) -> str:
    """Return a key of a file's content or of the names in a folder, or "" if there is neither."""
    try:
        if path.is_dir():
            return digest(sorted(each.name for each in path.glob("[!._]*")))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:20]
    except OSError:
        return ""


@dataclass
class Seen:
    """What was opened, by absolute paths."""

    read: dict[Path, str] = field(default_factory=dict)
    """The `content_key` of each file or listed folder, as it was when first opened."""
    written: set[Path] = field(default_factory=set)

    @property
    def inputs(self) -> dict[Path, str]:
        """Leave out the code's own output, such as a log, and the source that a warning quotes."""
        if not self.read:
            return {}
        modules = [vars(each) for each in list(sys.modules.values()) if hasattr(each, "__dict__")]
        sources = {each.get("__file__") for each in modules}
        outputs = self.written | {path.parent for path in self.written}
        return {
            p: key for p, key in self.read.items() if p not in outputs and str(p) not in sources
        }

    @property
    def files(self) -> dict[Path, str]:
        return {path: key for path, key in self.inputs.items() if path.is_file()}


def binary_files_named(module: str, source: bytes) -> list[Path]:
    """Return the binary files beside a module whose names it holds, as for h5py or sqlite3.

    Such libraries open their files in compiled code, which raises no audit event.
    """
    names = {os.fsdecode(each) for each in re.findall(rb"""['"]([^'"\n\0]{1,200})['"]""", source)}
    found = []
    for path in (Path(module).parent / name for name in sorted(names)):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    found += [path] * (b"\0" in file.read(4096))
    return found


_WATCHERS: list[Seen] = []


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if not _WATCHERS or event not in ("open", "os.listdir", "os.scandir", "os.rename"):
        return
    is_renamed = event == "os.rename"  # As a cache does to put its file in place.
    name, caller = arguments[is_renamed], sys._getframe(1).f_code.co_filename
    if caller.startswith("<frozen importlib") or not isinstance(name, str | bytes | os.PathLike):
        return
    path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100
    if (
        str(path) in sys.path
        or any(path.is_relative_to(each) for each in _NOT_THE_USERS)
        or any(part.endswith(_OF_LIBRARIES) for part in path.parts)
    ):
        return
    for seen in _WATCHERS:
        if is_renamed or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            seen.written.add(path)
        elif path not in seen.read and (path.is_file() or path.is_dir() or not path.exists()):
            seen.read[path] = ""  # Taking its key opens it again.
            seen.read[path] = content_key(path)


@cache
def _install() -> None:
    sys.addaudithook(_note)


@contextmanager
def watching(seen: Seen | None = None) -> Iterator[Seen]:
    """Note what this process opens inside the block, but for Python's and the libraries' own."""
    _install()
    _WATCHERS.append(seen or Seen())
    try:
        yield _WATCHERS[-1]
    finally:
        _WATCHERS.pop()
