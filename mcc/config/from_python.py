"""A config that Python gives as a dict, with tables and objects in it, as plain config data."""

import inspect
import itertools
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.errors import InputError
from mcc.config.file import ConfigFile
from mcc.config.notebook import PREFIX, as_module, importable_path
from mcc.data.sources.memory import labelled_table
from mcc.reductions.base import Reduction


@dataclass
class GivenTables:
    """The data sets that came as X and y, by name."""

    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    label_types: dict[str, str] = field(default_factory=dict)
    """What y held, in the words of pandas's `infer_dtype`. The frames have labels as text."""

    def add(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        """Keep an entry's table, and return the entry that names it."""
        if lacking := [key for key in ("name", "X", "y") if entry.get(key) is None]:
            raise InputError(f"A data set in memory needs name, X and y. Add '{lacking[0]}'.")
        name = str(entry["name"])
        if name in self.frames:
            raise InputError(f"Two data sets are called '{name}'. Give each its own name.")
        if clashing := sorted(entry.keys() & {"path", "target"}):
            raise InputError(f"The data set '{name}' has X and y. Remove its '{clashing[0]}'.")
        self.frames[name] = labelled_table(entry["X"], entry["y"], f"The data set '{name}'")
        self.label_types[name] = types.infer_dtype(np.asarray(entry["y"], dtype=object).ravel())
        others = {key: value for key, value in entry.items() if key not in ("X", "y")}
        return others | {"path": f"memory:{name}"}


def _dotted_path(maker: Any, modules: dict[str, bytes]) -> str:
    """Return the path of a class or function. One that cannot be imported joins `modules`."""
    if path := importable_path(maker):
        return path
    name, source = as_module(maker)
    files = (f"{PREFIX}{name}{number or ''}.py" for number in itertools.count())
    file = next(each for each in files if modules.setdefault(each, source) == source)
    return f"{file.removesuffix('.py')}.{name}"


def _changed_params(estimator: Any) -> dict[str, Any]:
    if isinstance(estimator, Reduction):
        return {name: value for name, value in estimator if name in estimator.model_fields_set}
    parameters = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in parameters or repr(value) != repr(parameters[name].default)
    }


def _plain(value: Any, key: str, modules: dict[str, bytes]) -> Any:
    """Return what YAML would hold. `key` is the value's dotted place, for errors."""

    def inner(each: Any, step: object) -> Any:
        return _plain(each, f"{key}.{step}", modules)

    if isinstance(value, np.generic | np.ndarray | pd.Index):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str) and value.startswith("__main__."):
        value = getattr(sys.modules["__main__"], value.removeprefix("__main__."), value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | range):
        return [inner(each, place) for place, each in enumerate(value)]
    if isinstance(value, Mapping):
        plain = {inner(k, k): inner(each, k) for k, each in value.items()}
        if isinstance(spec := plain.get("kind"), dict):  # The kind was an object.
            params = spec.get("params", {}) | plain.get("params", {})
            plain |= spec | ({"params": params} if params else {})
        return plain
    if inspect.isclass(value) or inspect.isfunction(inspect.unwrap(value)):
        return {"kind": _dotted_path(value, modules)}
    if isinstance(value, Reduction) or hasattr(value, "get_params"):
        params = inner(_changed_params(value), "params")
        return {"kind": _dotted_path(type(value), modules), "params": params}
    raise InputError(
        f"{key} is a {type(value).__name__}, which a config cannot hold. Give a data set as "
        "{'name': ..., 'X': ..., 'y': ...}, and an object by its kind and params."
    )


def config_of(data: Mapping[str, Any], folder: Path) -> ConfigFile:
    """Return plain data as a config whose paths and modules lie in `folder`."""
    return ConfigFile(folder / "config", dict(data), {("sweep",): "sweep"})


def read_config(config: Any) -> tuple[ConfigFile, GivenTables]:
    """Read a path, or take a dict, whose paths are relative to the working directory."""
    tables = GivenTables()
    if isinstance(config, str | os.PathLike):
        return ConfigFile.read(os.fspath(config)), tables
    if not isinstance(config, Mapping):
        raise InputError(f"config is a {type(config).__name__}. Give a dict or a YAML file's path.")
    data = dict(config)
    if isinstance(data.get("datasets"), Mapping):
        data["datasets"] = [data["datasets"]]
    if isinstance(data.get("datasets"), list | tuple):
        data["datasets"] = [
            tables.add(each) if isinstance(each, Mapping) and each.keys() & {"X", "y"} else each
            for each in data["datasets"]
        ]
    modules: dict[str, bytes] = {}
    return replace(config_of(_plain(data, "config", modules), Path()), modules=modules), tables
