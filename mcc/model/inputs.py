"""What a results folder keeps, under mcc-inputs/, so that a method can be fitted later.

The manifest cannot hold this: it is published, so it names no place on this machine, and its
config has every default filled in, which hides what the user set.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from mcc.common.atomic import write_atomically
from mcc.common.folders import safe_name
from mcc.common.identity import digest
from mcc.config.file import ConfigFile
from mcc.config.from_python import GivenTables
from mcc.config.migration import migrated
from mcc.data.formats.files import read_bytes, refusing_damage
from mcc.data.formats.stored import table_bytes, table_from
from mcc.data.spec import Prepare
from mcc.experiment.plan import Plan
from mcc.results.folder import read_manifest

INPUTS = "mcc-inputs"


def _table_path(folder: Path, name: str) -> Path:
    return folder / INPUTS / f"{safe_name(name)}.{digest(name)[:6]}.npz"


def write_inputs(folder: Path, source: ConfigFile, plan: Plan, tables: GivenTables) -> None:
    """Call this once the manifest is that of `plan`."""
    home = source.path.resolve().parent
    homes = [str(home)]
    if home.drive == folder.resolve().drive:
        homes.insert(0, os.path.relpath(home, folder.resolve()))
    datasets = {planned.run.data.dataset for planned in plan.entries}
    about = {
        "manifest_config": digest(read_manifest(folder)["config"]),
        "config": yaml.safe_dump(source.data, sort_keys=False),
        "config_folders": homes,
        "config_file": source.path.name if source.path.is_file() else "",
        "columns": {f"{each.name}/{each.digest}": [*each.X, each.y.name] for each in datasets},
        "entries": {e.run.data.dataset.name: e.run.data.entry for e in plan.entries},
        "label_types": tables.label_types,
    }
    for name, frame in tables.frames.items():
        write_atomically(_table_path(folder, name), table_bytes(frame))
    path, text = folder / INPUTS / "study.json", json.dumps(about, sort_keys=True)
    if not path.is_file() or path.read_bytes() != text.encode():
        write_atomically(path, text)


def _without_defaults(resolved: dict[str, Any]) -> dict[str, Any]:
    """Undo a manifest's filling in, where a key that is present overrides one above it."""

    def dataset(entry: dict[str, Any]) -> dict[str, Any]:
        defaults, own = Prepare().model_dump(), entry.get("prepare") or {}
        return entry | {"prepare": {k: v for k, v in own.items() if v != defaults.get(k)}}

    config = resolved | {"datasets": [dataset(entry) for entry in resolved["datasets"]]}
    if "learners" in config:
        config["learners"] = {
            name: {key: value for key, value in entry.items() if value is not None}
            for name, entry in resolved["learners"].items()
        }
    return config


@dataclass(frozen=True)
class Inputs:
    """A study's config and where its files may be. Older folders have only their manifest."""

    folder: Path
    manifest: dict[str, Any]
    about: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "Inputs":
        about = {}
        with suppress(OSError, ValueError):
            about = json.loads((folder / INPUTS / "study.json").read_bytes())
        return cls(folder, read_manifest(folder), about)

    @property
    def has_written_config(self) -> bool:
        """False too after a changed config was run and interrupted."""
        return self.about.get("manifest_config") == digest(self.manifest["config"])

    @property
    def config(self) -> dict[str, Any]:
        if self.has_written_config:
            config = yaml.safe_load(self.about["config"])
        else:
            config = _without_defaults(self.manifest["config"])
        return migrated(config, self.manifest["mcc"])

    @property
    def config_folder(self) -> Path | None:
        """Where the config was: from here, in case both have moved, or else by its full path."""
        places = (self.folder.resolve() / each for each in self.about.get("config_folders", []))
        name, found = self.about.get("config_file", ""), [p for p in places if p.is_dir()]
        return max(found, key=lambda each: (each / name).exists(), default=None)

    def columns(self, facts: dict[str, Any]) -> list[str] | None:
        """Return the features of one of the manifest's data sets, and then its target."""
        return self.about.get("columns", {}).get(f"{facts['name']}/{facts['digest']}")

    def label_type(self, dataset: str) -> str:
        return self.about.get("label_types", {}).get(dataset, "string")

    def tables(self, source: str) -> dict[str, pd.DataFrame]:
        """Return the table behind a source such as `memory:wine`, or none for any other."""
        scheme, _, name = source.partition(":")
        if scheme != "memory":
            return {}
        path = _table_path(self.folder, name)
        with refusing_damage(str(path)):
            return {name: table_from(read_bytes(path, str(path)))}
