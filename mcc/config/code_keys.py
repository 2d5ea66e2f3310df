"""Keys of the source of whole packages: mcc itself, and those that a config's code uses."""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from mcc.common.identity import digest

_NO_PART_OF_A_RESULT = {
    "__main__.py", "api", "cli", "model", "report", "scaffold", "shipped", "stats", "thesis",
}  # fmt: skip
_LIBRARIES = (
    "numpy", "scipy", "scikit-learn", "numba", "llvmlite", "pandas", "xgboost", "xgboost-cpu",
)  # fmt: skip
_MOST_MODULES_OF_A_SMALL_LIBRARY = 100
_TOP_LEVEL = re.compile(r"^\w+(?=/|\.py,|\.[\w.-]*(?:so|pyd),)", re.MULTILINE)


def sources_key(sources: Mapping[str, bytes]) -> str:
    """Return a key of some named files, whatever their line endings."""
    texts = {name: re.sub(rb"\r\n?", b"\n", source) for name, source in sources.items()}
    return digest({name: hashlib.sha256(text).hexdigest() for name, text in texts.items()})


def _modules_in(folder: Path) -> dict[str, Path]:
    """Return the importable files by their relative paths, so without an editor's backups."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*")}
    importable = re.compile(r"(\w+/)*\w+(\.py|(\.[\w-]+)?\.(so|pyd))")
    return {name: file for name, file in files.items() if importable.fullmatch(name)}


@cache
def source_key() -> str:
    """Return a key of all mcc's code that can change a fit or a prediction."""
    sources = {
        name: file.read_bytes()
        for name, file in _modules_in(Path(__file__).parents[1]).items()
        if name.split("/")[0] not in _NO_PART_OF_A_RESULT
    }
    sources["__init__.py"] = re.sub(rb'__version__ = ".*?"', b"", sources["__init__.py"])
    return sources_key(sources)


@cache
def versions() -> dict[str, str]:
    """Return those of the libraries that mcc computes with."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _LIBRARIES}
    return {name: each.version for name, each in found.items() if each}


def mcc_key() -> str:
    """Return a key of all that a built-in method runs on."""
    return digest(source_key(), versions(), sys.version_info[:2])


@cache
def _releases_in(site: Path) -> dict[str, metadata.Distribution]:
    """Return the distributions that came from a package index, by their top-level names."""
    return {
        top: each
        for each in metadata.distributions(path=[str(site)])
        if not each.read_text("direct_url.json") or "conda" in (each.read_text("INSTALLER") or "")
        for top in _TOP_LEVEL.findall(each.read_text("RECORD") or "")
    }


class Package:
    """A top-level package or module where Python would import it from, if anywhere."""

    def __init__(self, name: str) -> None:
        self._places: list[Path] = []
        with suppress(ValueError):  # A module that was made in memory has no place.
            is_outside = name not in ("mcc", "__main__") and name not in sys.stdlib_module_names
            if spec := is_outside and importlib.util.find_spec(name):
                places = spec.submodule_search_locations or filter(None, [spec.origin])
                self._places = [Path(each) for each in places]
        self._release = _releases_in(self._places[0].parent).get(name) if self._places else None

    @property
    def is_users(self) -> bool:
        """Whether it is editable, installed from a folder or a repository, or just on the path."""
        return bool(self._places) and self._release is None

    @property
    def pin(self) -> str | None:
        """For a released library, its line in a requirements file."""
        return f"{self._release.name}=={self._release.version}" if self._release else None

    def files(self) -> dict[str, Path]:
        files = {place.name: place for place in self._places if place.is_file()}
        for place in self._places:
            files |= _modules_in(place)
        return files

    def key(self) -> str:
        """Return a key of every module, or for a large released library, of its version."""
        files, version = self.files(), ""
        if self._release is not None:
            # Its compiled modules differ from machine to machine, and follow its version.
            is_small = len(files) <= _MOST_MODULES_OF_A_SMALL_LIBRARY
            files = {name: file for name, file in files.items() if is_small and name[-3:] == ".py"}
            version = self._release.version
        return digest(version, sources_key({name: f.read_bytes() for name, f in files.items()}))
