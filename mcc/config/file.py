"""A config file with its overrides, which can say where any key came from."""

import itertools
import json
import math
import re
import typing
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mcc.common import limits
from mcc.common.errors import InputError, suggest
from mcc.common.folders import shipped
from mcc.config.yaml_reader import KeyPath, read_yaml, unshared
from mcc.data.formats.text import decode

Checked = TypeVar("Checked", bound=BaseModel)
_UNSWEPT = ("name", "kind", "sweep", "metrics", "timeout")
_NAMED_BY_KIND = ("learners", "reductions", "library", "combiners", "metrics")
_MOST_BYTES = 2**24
EXPORTED = "config.yaml"
"""The config of a folder, as `mcc export` writes one."""


class LocatedError(InputError):
    """An InputError whose message already starts with the file and the key."""


def shipped_configs() -> dict[str, Path]:
    folder = shipped("configs")
    files = sorted(folder.rglob("*.yaml"))
    return {file.relative_to(folder).with_suffix("").as_posix(): file for file in files}


def _find(name: str | Path) -> Path:
    for path in (Path(name), Path(name, EXPORTED)):
        if path.is_file():
            return path
    known = shipped_configs()
    if str(name) in known:
        return known[str(name)]
    raise InputError(
        f"There is no config file {name}. Write one with `mcc init FILES`, or name a shipped one. "
        + suggest(Path(name).stem, known)
    )


def _keys_beside(model: Any, path: KeyPath) -> list[str]:
    """Return the keys that are valid where the last key of `path` stands."""

    def inner_models(annotation: Any) -> list[Any]:
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return [annotation]
        return [each for part in typing.get_args(annotation) for each in inner_models(part)]

    for step in path[:-1]:
        if step in model.model_fields:
            model = next(iter(inner_models(model.model_fields[step].annotation)), model)
    return list(model.model_fields)


def _complaint(model: type[BaseModel], error: Any) -> str:
    path, given = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        return f"unknown key '{path[-1]}'. {suggest(path[-1], _keys_beside(model, path))}"
    if error["type"] == "missing":
        return f"the key '{path[-1]}' is required. Add it."
    if error["type"] == "value_error":
        return f"{str(error['ctx']['error']).rstrip('.')}."
    if error["type"] == "literal_error":
        valid = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{given!r} is not valid. {suggest(given, valid)}"
    is_mapping = error["type"] in ("model_type", "dict_type")
    wanted = "It should be a mapping, as in {key: value}" if is_mapping else error["msg"]
    return f"{repr(given)[:60]} is not valid. {wanted.replace('Input', 'It')}."


def _step_into(container: Any, parts: list[str]) -> tuple[str | int, list[str]] | None:
    """Return the key or list place that `parts` start with, and the remaining parts."""
    steps: dict[str, str | int] = {}
    if isinstance(container, dict):
        steps = {key: key for key in [parts[0], *container]}
    for place, item in enumerate(container if isinstance(container, list) else []):
        names = (
            [item.get(k) for k in ("name", "kind", "path")] if isinstance(item, dict) else [item]
        )
        for name in (place, next(filter(None, names), place)):
            steps.setdefault(str(name), place)
    # A name may hold dots itself.
    for size in range(len(parts), 0, -1):
        if (name := ".".join(parts[:size])) in steps:
            return steps[name], parts[size:]
    return None


def _spelt_out(text: str, path: KeyPath) -> Any:
    """Return the list or mapping for which a bare name at `path` is short, if there is one."""
    if len(path) == 1 and path[0] in ("datasets", "reductions", "combiners", "metrics"):
        return [text]
    if path[0] in ("datasets", "fallback"):
        return {"path": text} if len(path) == 2 else text
    is_item = len(path) == 2 and path[0] in _NAMED_BY_KIND
    return {"kind": text} if is_item or path[-1] in ("rest_learner", "search_metric") else text


def _descendants(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _descendants(inner, (*path, step))


def sweep_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def by_name(values: list[Any] | dict[str, Any]) -> list[tuple[str, Any]]:
    if isinstance(values, dict):
        return [(str(name), value) for name, value in values.items()]
    return [(sweep_text(value), value) for value in values]


@dataclass(frozen=True)
class ConfigFile:
    """A config as plain data, with overrides applied and the place that each key came from."""

    path: Path
    data: dict[str, Any]
    origins: dict[KeyPath, str]
    """Such as "line 4" or "--set seed"."""
    modules: dict[str, bytes] = field(default_factory=dict)
    """Those that were made of a notebook's or a script's own classes."""

    @classmethod
    def read(cls, name: str | Path, overrides: Sequence[str] = ()) -> "ConfigFile":
        path = _find(name)
        try:
            with path.open("rb") as file:
                content = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check its rights.") from error
        text = decode(content, str(path)) if 0 < len(content) <= _MOST_BYTES else ""
        data, lines = read_yaml(text, str(path))
        if not isinstance(data, dict):
            raise InputError(
                f"{path} is not a config, which has the keys name, datasets, learners and "
                "reductions. For a data file, `mcc init FILE` writes one."
            )
        config = cls(path, data, {key: f"line {line}" for key, line in lines.items() if key})
        for override in overrides:
            key, equals, value = override.partition("=")
            if not (key and equals):
                raise InputError(f"--set {override}: write it as key.path=value.")
            origin = f"--set {key}"
            config = config.with_value(key.strip(), read_yaml(value, origin)[0], origin)
        return config

    def with_value(self, dotted: str, value: Any, origin: str) -> "ConfigFile":
        data = unshared(self.data)
        container, parts = data, dotted.split(".")
        path: KeyPath = ()
        while parts:
            if path == ("sweep",):
                parts = [".".join(parts)]
            if (found := _step_into(container, parts)) is None:
                inside = ".".join(map(str, path))
                raise InputError(f"{self.path}, {origin}: {inside} has no '{parts[0]}' to set.")
            step, parts = found
            path = (*path, step)
            inner = container.get(step) if isinstance(container, dict) else container[step]
            if isinstance(inner, str):
                inner = _spelt_out(inner, path)
            container[step] = ({} if inner is None else inner) if parts else unshared(value)
            container = container[step]
        origins = {key: at for key, at in self.origins.items() if key[: len(path)] != path}
        added = {path[:size]: origin for size in range(1, len(path) + 1)}
        return replace(self, data=data, origins=added | origins)

    def variants(
        self, sweep: dict[str, list[Any] | dict[str, Any]]
    ) -> Iterator[tuple[dict[str, str], "ConfigFile"]]:
        """Yield the names of each combination of swept values, and the config with them set."""
        with self.at("sweep"):
            limits.GRID.check(math.prod(map(len, sweep.values())), "The sweep")
            for key in sweep:
                if key.split(".")[0] in _UNSWEPT:
                    raise InputError(f"'{key}' cannot be swept. Give each value its own config.")
        # Without the sweep itself, or a long one would be copied and checked for each value.
        unswept = replace(
            self,
            data={key: value for key, value in self.data.items() if key != "sweep"},
            origins={path: at for path, at in self.origins.items() if path[0] != "sweep"},
        )
        for values in itertools.product(*map(by_name, sweep.values())):
            config, names = unswept, {}
            for key, (name, value) in zip(sweep, values, strict=True):
                line = self.origins.get(("sweep", key), self.origins[("sweep",)])
                config = config.with_value(key, value, f"{line} (sweep {key})")
                names[key] = name
            yield names, config

    def _located(self, path: KeyPath, message: str) -> LocatedError:
        known = [path[:size] for size in range(len(path), 0, -1) if path[:size] in self.origins]
        origin = f", {self.origins[known[0]]}" if known else ""
        key = ".".join(map(str, path))
        return LocatedError(f"{self.path}{origin}: {key}{': ' if key else ''}{message}")

    def _blamed(self, path: KeyPath, message: str) -> KeyPath:
        """Narrow `path` to the key or value under it that `message` names first."""
        mentions: list[tuple[bool, bool, int, int, KeyPath]] = []
        for key, value in _descendants(self.data, ()):
            if len(key) > len(path) and key[: len(path)] == path:
                for name in (each for each in (key[-1], value) if isinstance(each, str) and each):
                    pattern = rf"(?<![\w.-])('?){re.escape(name)}(?![\w-]|\.\w)"
                    if found := re.search(pattern, message.partition("Did you mean")[0]):
                        mentions.append(
                            (not found[1], name == value, found.start(), len(mentions), key)
                        )
        return min(mentions)[-1] if mentions else path

    @contextmanager
    def at(self, *path: str | int) -> Iterator[None]:
        """Put the file, the line and this key before any InputError raised inside."""
        try:
            yield
        except LocatedError:
            raise
        except InputError as error:
            raise self._located(self._blamed(path, str(error)), str(error)) from error

    def validate(self, model: type[Checked]) -> Checked:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            # A misspelt key also makes the right one missing; the spelling is the cause.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise self._located(first["loc"], _complaint(model, first)) from error
