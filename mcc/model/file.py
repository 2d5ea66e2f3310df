"""The model file, a zip archive. docs/models.md describes the format, which must open for ever."""

import hashlib
import io
import json
import math
import zipfile
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from mcc.common import limits
from mcc.common.arrays import require
from mcc.common.errors import InputError
from mcc.data.formats.files import MB, is_zip
from mcc.predictor.stored import NUMBER_KINDS, StoredPredictor

FORMAT = 2
ABOUT, _PARTS, _CODE, _PICKLES = "mcc-model.json", "parts.json", "code/", "outside.pickle"


@dataclass(frozen=True)
class About:
    """What a model is and predicts."""

    method: str
    dataset: str
    n_rows: int
    metric: str
    """The one by which the study chose it."""
    target: str
    cuts: list[float] | None
    """The values between the bins of a numeric target."""
    label_type: str
    """`integer`, `floating` or `boolean` where Python gave such labels. Any other means text."""
    made_by: dict[str, str]
    """The versions of mcc, of Python and of the libraries behind any outside code."""
    outside: list[str] = field(default_factory=list)
    """The dotted paths of the code that is not mcc's, if prediction needs any."""


_ABOUT_TYPE = TypeAdapter(About)


@dataclass(frozen=True)
class Contents:
    """What a model file holds."""

    about: About
    stored: StoredPredictor
    files: dict[str, bytes] = field(default_factory=dict)
    """The user's modules, and what those read beside themselves, by paths such as `mine.py`."""


def check_is_replaceable(path: Path) -> None:
    """A slip in a command must not put a model in the place of the data or the config."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name one for the model, such as model.mcc.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(100)
        if start and not (is_zip(start) and ABOUT.encode() in start):
            raise InputError(f"{path} exists and is not a model. Choose another name.")


def _packed(arrays: list[NDArray[Any]]) -> dict[str, bytes]:
    """Lay all arrays of one type end to end, since a model of many pairs has thousands."""
    by_type = defaultdict(list)
    for array in arrays:
        by_type[array.dtype.name].append(array.ravel())
    members = {}
    for name, pieces in by_type.items():
        np.save(content := io.BytesIO(), np.concatenate(pieces), allow_pickle=False)
        members[f"arrays/{name}.npy"] = content.getvalue()
    return members


def _unpacked(layout: list[Any], members: dict[str, bytes]) -> list[NDArray[Any]]:
    left, arrays = {}, []
    for name, shape in layout:
        if name not in left:
            flat = np.load(io.BytesIO(members[f"arrays/{name}.npy"]), allow_pickle=False)
            require(flat.dtype.name == name and flat.dtype.kind in NUMBER_KINDS and flat.ndim == 1)
            left[name] = flat.astype(name, copy=False)  # In this machine's byte order.
        require(all(isinstance(each, int) and each >= 0 for each in shape))
        size = math.prod(shape)
        arrays.append(left[name][:size].reshape(shape))
        left[name] = left[name][size:]
    require(not any(map(len, left.values())))
    return arrays


def _checksum(stored: StoredPredictor) -> str:
    """A zip's own sums are made anew by any tool that repacks it, whatever befell the members."""
    total = hashlib.sha256(json.dumps(stored.nodes, sort_keys=True).encode())
    for array in stored.arrays:
        total.update(array.astype(array.dtype.newbyteorder("<"), copy=False).ravel().data)
    total.update(b"".join(stored.pickles))
    return total.hexdigest()


def model_bytes(contents: Contents) -> bytes:
    stored = contents.stored
    parts = {
        "nodes": stored.nodes,
        "arrays": [[each.dtype.name, each.shape] for each in stored.arrays],
        "pickles": [len(each) for each in stored.pickles],
        "sha256": _checksum(stored),
    }
    members: dict[str, str | bytes] = {
        ABOUT: json.dumps({"format": FORMAT} | asdict(contents.about), indent=1),
        _PARTS: json.dumps(parts, separators=(",", ":")),
        **_packed(stored.arrays),
        **{_CODE + name: source for name, source in contents.files.items()},
        **({_PICKLES: b"".join(stored.pickles)} if stored.pickles else {}),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            # Without the time, so that equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


def members_of(content: bytes, where: str) -> dict[str, bytes]:
    if is_zip(content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.UNPACKED_MB.check(sum(each.file_size for each in archive.infolist()) / MB, where)
            if ABOUT in archive.namelist():
                return {name: archive.read(name) for name in archive.namelist()}
    raise InputError(f"{where} is not a model file of mcc, or is damaged. `mcc fit` writes one.")


def format_of(members: dict[str, bytes], where: str) -> int:
    number = json.loads(members[ABOUT])["format"]
    if number > FORMAT:
        raise InputError(
            f"{where} has model format {number}, from a newer mcc; this one reads up "
            f"to format {FORMAT}. Upgrade mcc to open it."
        )
    return int(number)


def code_in(members: dict[str, bytes]) -> dict[str, bytes]:
    return {name.removeprefix(_CODE): members[name] for name in members if name.startswith(_CODE)}


def contents_of(members: dict[str, bytes]) -> Contents:
    """Read format 2. Nothing is unpickled or run."""
    about, parts = json.loads(members[ABOUT]), json.loads(members[_PARTS])
    pickled = io.BytesIO(members[_PICKLES] if parts["pickles"] else b"")
    pickles = [pickled.read(size) for size in parts["pickles"]]
    stored = StoredPredictor(parts["nodes"], _unpacked(parts["arrays"], members), pickles)
    if _checksum(stored) != parts["sha256"]:
        raise ValueError("its contents are not those that were saved")
    try:
        return Contents(_ABOUT_TYPE.validate_python(about), stored, code_in(members))
    except ValidationError as error:
        raise ValueError(f"{ABOUT} has no valid {error.errors()[0]['loc'][0]}") from None
