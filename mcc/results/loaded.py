"""`loaded.json`: the files and packages that outside code was seen to load in a folder's runs.

They are known only after a run, so they cannot be part of its key from the start. The list keeps
each as it was first seen, and those that differ from that, the `edits`, become part of the key.
"""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError
from mcc.config.code_keys import Package
from mcc.config.watch import content_key

LOADED = "loaded.json"
_FILE, _PACKAGE = "file ", "package "


def _first_seen(folder: Path) -> dict[str, str | None]:
    """None marks a file that the code writes itself."""
    try:
        return dict(json.loads((folder / LOADED).read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read {folder / LOADED} ({error}), so its results may be stale. Use --force."
        ) from error


def files_read(folder: Path) -> list[str]:
    """Return the paths of the files and listed folders: from the config's folder, if inside it."""
    names = (name for name, key in _first_seen(folder).items() if key is not None)
    return [name.removeprefix(_FILE) for name in names if name.startswith(_FILE)]


class Loaded:
    """The list of one results folder, for a config whose own folder is `home`."""

    def __init__(self, folder: Path, home: Path, is_cleared: bool = False) -> None:
        self._path, self._home = folder / LOADED, home
        self._first = {} if is_cleared else _first_seen(folder)
        self._now = {name: self._key(name) for name, key in self._first.items() if key is not None}
        self.edits = {name: key for name, key in self._now.items() if key != self._first[name]}

    def _key(self, name: str) -> str:
        if name.startswith(_FILE):
            return content_key(self._home / name.removeprefix(_FILE))
        package = Package(name.removeprefix(_PACKAGE))
        return package.pin or (package.key() if package.is_users else "")

    def _name(self, path: Path) -> str:
        is_inside = path.is_relative_to(self._home)
        return _FILE + (path.relative_to(self._home) if is_inside else path).as_posix()

    @property
    def versions(self) -> dict[str, str]:
        """Of the released libraries."""
        return dict(sorted(key.split("==", 1) for key in self._now.values() if "==" in key))

    @property
    def own_keys(self) -> dict[str, str]:
        """Of the user's packages and the files beside the config. No place on this machine."""
        return {
            name: key
            for name, key in sorted(self._now.items())
            if key and "==" not in key and not Path(name.removeprefix(_FILE)).is_absolute()
        }

    def add(
        self, read: Mapping[Path, str], written: Collection[Path], packages: Collection[str]
    ) -> list[str]:
        """Store what a worker loaded. Return the files that changed while the study ran."""
        before = dict(self._first)
        for name in (self._name(path) for path in written if path.is_file()):
            self._first[name] = None
            self._now.pop(name, None)
        found = {
            self._name(path): key
            for path, key in read.items()
            # The config's own folder also lists unrelated files, and the results.
            if not path.is_dir() or self._home in path.parents
        }
        for name in {_PACKAGE + each for each in packages} - self._first.keys():
            found[name] = self._key(name)
        changed = [
            name.removeprefix(_FILE)
            for name, key in found.items()
            if self._first.setdefault(name, key) is not None
            and self._now.setdefault(name, key) != key
        ]
        if self._first != before:
            write_atomically(self._path, json.dumps(self._first, indent=1, sort_keys=True) + "\n")
        return changed
