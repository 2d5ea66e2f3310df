"""Code that a config names by its dotted path.

Modules beside the config are read once and imported from that text. So the source that keys a
result is the source that ran, on a worker without the file too. Installed packages are keyed
whole, and each worker checks that it has the same ones.
"""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from mcc.common.errors import InputError, suggest
from mcc.common.identity import digest
from mcc.config.code_keys import Package, sources_key


class _Module(NamedTuple):
    """A Python file's path, and its source as it was read."""

    file: str
    source: bytes


class _Importer:
    """An import hook that serves the modules beside a config from their stored source."""

    def __init__(self) -> None:
        self.modules: dict[str, _Module] = {}

    def forget(self) -> None:
        for name in self.modules:
            sys.modules.pop(name, None)
        self.modules = {}

    def serve(self, modules: dict[str, _Module]) -> None:
        if any(self.modules.get(name, module) != module for name, module in modules.items()):
            self.forget()
        self.modules |= modules
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        file = Path(self.modules[name].file)
        folders = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=folders  # type: ignore[arg-type]
        )  # fmt: skip

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, source = self.modules[module.__name__]
        exec(compile(source, file, "exec"), module.__dict__)


_IMPORTER = _Importer()
_IN_MCCS_KEY = ("mcc.", "sklearn.")


def forget_modules() -> None:
    """Have the modules beside a config executed anew when they are next used."""
    _IMPORTER.forget()


def imported_packages() -> set[str]:
    """Return the top-level names of all that is imported, but Python's and a config's modules."""
    specs = [getattr(each, "__spec__", None) for each in list(sys.modules.values())]
    names = {each.name.split(".")[0] for each in specs if each and each.loader is not _IMPORTER}
    return {name for name in names - sys.stdlib_module_names - {"mcc"} if name.isidentifier()}


def is_dotted(kind: object) -> bool:
    parts = kind.split(".") if isinstance(kind, str) else []
    return len(parts) > 1 and all(part.isidentifier() for part in parts)


def _prefixes(dotted: str) -> list[str]:
    parts = dotted.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]


def _imported_by(name: str, module: _Module) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(module.source)))
    except (SyntaxError, ValueError):
        return []  # Importing it reports the fault.
    package = name.split(".") if module.file.endswith("__init__.py") else name.split(".")[:-1]
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            names += [".".join(filter(None, [*start, node.module, a.name])) for a in node.names]
    return names


def _import(dotted: str) -> Any:
    found = importlib.import_module(dotted.split(".")[0])
    for name in _prefixes(dotted)[1:]:
        attribute = name.rpartition(".")[2]
        may_be_module = hasattr(found, "__path__") and not hasattr(found, attribute)
        if may_be_module and importlib.util.find_spec(name):
            importlib.import_module(name)
        if not hasattr(found, attribute):
            public = [each for each in dir(found) if not each.startswith("_")]
            raise InputError(f"There is no {name}. {suggest(attribute, public)}")
        found = getattr(found, attribute)
    return found


@dataclass
class UserCode:
    """Loads the code that a config names, and keys it. Each task takes a copy to its worker."""

    folder: str
    modules: dict[str, _Module] = field(default_factory=dict)
    """Those that were read beside a config, by name."""
    packages: dict[str, str] = field(default_factory=dict)
    """The key of each installed package that is in use."""
    stamps: dict[str, str] = field(default_factory=dict)
    """The key of all the code behind each dotted path."""
    given: Mapping[str, bytes] = field(default_factory=dict)
    """Modules that are no files, such as a notebook's classes, by paths such as `mine.py`."""
    _stamped: set[tuple[str, str]] = field(default_factory=set)

    @property
    def own_packages(self) -> list[str]:
        return [name for name in self.packages if Package(name).is_users]

    def beside(self, config: Path) -> "UserCode":
        """Return a view that looks beside another config. What it reads, this one can load."""
        return replace(self, folder=str(config.resolve().parent))

    def _module(self, name: str) -> _Module | None:
        path = Path(self.folder, *name.split("."))
        for ending in ("/__init__.py", ".py"):
            if (given := name.replace(".", "/") + ending) in self.given:
                return _Module(str(Path(self.folder, given)), self.given[given])
        if not (
            file := next(
                filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")]), None
            )
        ):
            return None
        known = self.modules.get(name) or _Module(str(file), file.read_bytes())
        if known.file != str(file) and known.source != file.read_bytes():
            raise InputError(f"{known.file} and {file} are both the module {name}. Rename one.")
        return known

    def _read(self, dotted: str, found: dict[str, _Module]) -> None:
        """Add the modules beside the config that `dotted` lies in, and those that they import."""
        top = dotted.split(".")[0]
        is_taken = top in sys.modules and top not in _IMPORTER.modules
        if top in sys.stdlib_module_names or (is_taken and not self._is_beside(sys.modules[top])):
            return
        for name in _prefixes(dotted):
            if name not in found and (module := self._module(name)):
                found[name] = module
                for parent in _prefixes(name)[:-1]:
                    file = Path(self.folder, *parent.split("."), "__init__.py")
                    found.setdefault(parent, _Module(str(file), b""))
                for imported in _imported_by(name, found[name]):
                    self._read(imported, found)

    def _is_beside(self, module: ModuleType) -> bool:
        return getattr(module, "__file__", "") == str(Path(self.folder, f"{module.__name__}.py"))

    def _packages_behind(self, dotted: str, found: dict[str, _Module]) -> dict[str, str]:
        """Key the package that `dotted` lies in, and the user's packages that it can reach."""
        keys, seen = {}, set(found)
        waiting = [dotted, *(each for item in found.items() for each in _imported_by(*item))]
        while waiting:
            if (top := waiting.pop().split(".")[0]) in seen or not top:
                continue
            seen.add(top)
            package = Package(top)
            if package.is_users or top == dotted.split(".")[0]:
                keys[top] = self.packages[top] = self.packages.get(top) or package.key()
            for name, file in package.files().items() if package.is_users else ():
                module = _Module(name, file.read_bytes())
                waiting += _imported_by(f"{top}.{name[:-3].replace('/', '.')}", module)
        return keys

    def stamp(self, dotted: str) -> str:
        """Return a key of the source behind a dotted path, and keep that source for `load`."""
        if (self.folder, dotted) not in self._stamped:
            if not is_dotted(dotted):
                raise InputError(f"'{dotted}' is not a dotted path, such as myrule.couple.")
            found: dict[str, _Module] = {}
            self._read(dotted, found)
            self.modules |= found
            beside = sources_key({name: module.source for name, module in found.items()})
            self.stamps[dotted] = digest(beside, self._packages_behind(dotted, found))
            self._stamped.add((self.folder, dotted))
        return self.stamps[dotted]

    def _import(self, dotted: str) -> Any:
        _IMPORTER.serve(self.modules)
        try:
            return _import(dotted)
        except InputError:
            raise
        except ModuleNotFoundError as error:
            raise InputError(
                f"Cannot import {dotted}: there is no module '{error.name}'. Install its "
                f"package, or put {error.name}.py beside the config."
            ) from error
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Importing {dotted} raised {type(error).__name__}: {error}. Correct that module."
            ) from error

    def load(self, dotted: str) -> Any:
        """Return the class or function at a dotted path."""
        if dotted not in self.stamps:
            self.stamp(dotted)
        found = self._import(dotted)
        if not callable(found):
            raise InputError(f"{dotted} is not a class or a function. Add the name of one.")
        return found

    def _is_code(self, text: str) -> bool:
        """Tell a setting such as `mine.Borda` from one such as `weights.csv`."""
        if not is_dotted(text):
            return False
        found: dict[str, _Module] = {}
        self._read(text, found)
        return bool(text in self.stamps or found or Package(text.split(".")[0]).files())

    def stamps_within(self, value: Any, is_kind: bool = False) -> list[str]:
        """Stamp all code that some config data names, however deep, for a result's key."""
        inner = [self.stamps_within(each) for each in value] if isinstance(value, list) else []
        if isinstance(value, dict):
            keys = sorted(value.keys() - ({"name"} if "kind" in value else set()), key=str)
            inner = [self.stamps_within(value[key], key == "kind") for key in keys]
        dotted = value.replace(":", ".") if isinstance(value, str) else ""
        if is_dotted(dotted) if is_kind else self._is_code(dotted):
            return [self.stamp(dotted)] * (not dotted.startswith(_IN_MCCS_KEY))
        return [stamp for stamps in inner for stamp in stamps]

    def key_of(self, value: Any) -> str:
        """Return a key of some config data and of all the code that it names."""
        return digest(value, self.stamps_within(value))

    def sources(self) -> dict[str, bytes]:
        """Return the modules that were read beside a config, by paths such as `mine.py`."""
        sources = {}
        for name, (file, source) in self.modules.items():
            ending = "/__init__.py" if Path(file).name == "__init__.py" else ".py"
            sources[name.replace(".", "/") + ending] = source
        return sources


@contextmanager
def stored_code(sources: Mapping[str, bytes], folder: str) -> Iterator[UserCode]:
    """Import from `UserCode.sources` inside the block, whatever has these names outside it."""
    code = UserCode(folder)
    for path, source in sources.items():
        name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        code.modules[name] = _Module(f"{code.folder}/{path}", source)
    set_aside = {name: sys.modules.pop(name) for name in code.modules if name in sys.modules}
    served, _IMPORTER.modules = _IMPORTER.modules, {}
    _IMPORTER.serve(code.modules)
    try:
        yield code
    finally:
        for name in code.modules:
            sys.modules.pop(name, None)
        sys.modules.update(set_aside)
        # A function may import its neighbour only when it is called.
        _IMPORTER.modules = code.modules | served
