"""The model file, a zip archive. docs/models.md describes the format, which must open for ever."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from mcc.common import limits
from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError
from mcc.config.migration import migrated
from mcc.data.dataset import Dataset
from mcc.data.formats.files import MB, is_zip, read_bytes, refusing_damage
from mcc.data.formats.stored import table_bytes, table_from
from mcc.model.choice import Choice
from mcc.model.recipe import Recipe

FORMAT = 1
_ABOUT = "mcc-model.json"


@dataclass(frozen=True)
class Contents:
    """What a model file holds. Only `state` depends on the code that wrote it."""

    recipe: Recipe
    dataset: Dataset
    state: bytes
    """The pickled classifier, or nothing if it cannot be pickled."""
    made_by: dict[str, str]
    """The versions and keys of the code that `state` needs."""


def check_is_replaceable(path: Path) -> None:
    """A slip in a command must not put a model in the place of the data or the config."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name one for the model, such as model.mcc.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(100)
        if start and _ABOUT.encode() not in start:
            raise InputError(f"{path} exists and is not a model. Choose another name.")


def write_model(path: Path, contents: Contents) -> None:
    check_is_replaceable(path)
    recipe, dataset = contents.recipe, contents.dataset
    about = {
        "format": FORMAT,
        "made_by": contents.made_by,
        "choice": asdict(recipe.choice),
        "packages": recipe.packages,
        "cuts": recipe.cuts,
        "label_type": recipe.label_type,
        "groups": None if dataset.groups is None else dataset.groups.tolist(),
    }
    members: dict[str, str | bytes] = {
        _ABOUT: json.dumps(about),
        "config.yaml": yaml.safe_dump(recipe.config, sort_keys=False),
        "rows.npz": table_bytes(pd.concat([dataset.X, dataset.y], axis=1)),
        **{f"code/{name}": source for name, source in recipe.modules.items()},
        "state.pickle": contents.state,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    write_atomically(path, content.getvalue())


def _members(path: Path) -> dict[str, bytes]:
    content, where = read_bytes(path, str(path)), str(path)
    if is_zip(content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.UNPACKED_MB.check(sum(each.file_size for each in archive.infolist()) / MB, where)
            if _ABOUT in archive.namelist():
                return {name: archive.read(name) for name in archive.namelist()}
    raise InputError(f"{path} is not a model file of mcc, or is damaged. `mcc fit` writes one.")


def read_model(path: Path) -> Contents:
    """Read and check every member. Nothing is unpickled or run."""
    with refusing_damage(str(path)):
        members = _members(path)
        about = json.loads(members[_ABOUT])
        if about["format"] > FORMAT:
            raise InputError(
                f"{path} has model format {about['format']}, from a newer mcc; this one reads up "
                f"to format {FORMAT}. Upgrade mcc to open it."
            )
        modules = {name[5:]: source for name, source in members.items() if name[:5] == "code/"}
        choice, config = (
            Choice(**about["choice"]),
            migrated(yaml.safe_load(members["config.yaml"]), about["made_by"].get("mcc", "1.1.0")),
        )
        recipe = Recipe(
            choice, config, modules, about["packages"], about["cuts"], about["label_type"]
        )
        rows = table_from(members["rows.npz"])
        groups = None if about["groups"] is None else np.array(about["groups"], dtype=np.int64)
        dataset = Dataset(choice.dataset, str(path), rows.iloc[:, :-1], rows.iloc[:, -1], groups)
        return Contents(recipe, dataset, members["state.pickle"], dict(about["made_by"]))
