"""A study's config with its defaults spelt out, and its paths leading from another folder."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from pydantic import BaseModel

from mcc.config.common import Config
from mcc.config.file import ConfigFile, by_name
from mcc.data.spec import DatasetEntry


def _resolved(value: Any) -> Any:
    """Leave out what would override a key above it: an unset null, or a data set's own defaults."""
    if isinstance(value, DatasetEntry):
        return value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, BaseModel):
        is_set = value.model_fields_set
        return {k: _resolved(v) for k, v in value if k in is_set or v not in (None, [], {})}
    if isinstance(value, dict):
        return {key: _resolved(each) for key, each in value.items()}
    return [_resolved(each) for each in value] if isinstance(value, list | tuple) else value


def _with_paths(value: Any, paths: Mapping[str, str], key: object = "path") -> Any:
    if isinstance(value, dict):
        return {name: _with_paths(each, paths, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_paths(each, paths, key) for each in value]
    is_path = isinstance(value, str) and key in ("path", "train", "test")
    return paths.get(value, value) if is_path else value


def written_paths(config: Config) -> Iterator[str]:
    for entry in config.datasets:
        yield entry.path
        yield from (path for pair in entry.file_pairs for path in (pair.train, pair.test))


class _Dumper(yaml.SafeDumper):
    """Quotes text such as 1e3, which is a number in the YAML 1.2 of a config."""

    def ignore_aliases(self, _: Any) -> bool:
        return True


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), None
)


def config_text(source: ConfigFile, config: Config, paths: Mapping[str, str]) -> str:
    """`paths` gives the new spelling of each path in `datasets`."""
    data = _resolved(config)
    data["datasets"] = _with_paths(data["datasets"], paths)
    for key, values in config.sweep.items():
        named = dict(by_name(values))
        moved = {name: _with_paths(each, paths) for name, each in named.items()}
        if key.startswith("datasets") and moved != named:
            data["sweep"][key] = moved
    if lender := data.pop("library_from", None):
        data["library"] = ConfigFile.read(source.path.parent / lender).data["library"]
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
