"""All that one run produced, and the `.npz` file under `predictions/` that holds it."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcc.common.arrays import Floats, Ints

CURVE_POINT = np.dtype(
    [("subproblem", "<i4"), ("stage", "<i1"), ("candidate", "<i4"), ("score", "<f4")]
)
"""A point of a validation curve. `subproblem` and `candidate` index the lists of those names in
`Outcome.info`; subproblem -1 is the multiclass problem. Stages count from 0."""


EFFORTS = ("fit_seconds", "predict_seconds", "binary_models")
"""Every run records these, outside `scores.csv`, which must not vary from run to run."""


def timing(fitting: float, predicting: float) -> dict[str, float]:
    """Return the CPU seconds that a method would cost alone, as `Outcome.info` names them."""
    # The CPU clock of Windows is so coarse that a quick method can take no time at all.
    fitting, predicting = (max(float(each), 1e-6) for each in (fitting, predicting))
    return {"seconds": fitting + predicting, "fit_seconds": fitting, "predict_seconds": predicting}


class DamagedRecordError(Exception):
    """The file is cut short, altered, or no run file at all."""


@dataclass
class Outcome:
    """The predictions of one method (a reduction and a selection) for one run's test rows."""

    predicted: Ints
    probabilities: Floats
    info: dict[str, Any]
    """Plain JSON. Always the `timing`. A search adds `validation`, and the learner's `subproblems`
    ({positive, negative, params}) and `candidates`, or the reduction's `reduction_params`."""
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """A search's `curves` (of CURVE_POINT), or a combiner's weights."""


@dataclass
class Record:
    """All that is stored of one run. Labels and predictions index `classes`."""

    classes: list[str]
    rows: Ints
    """The test rows' numbers in the data set as loaded, from 0."""
    labels: Ints
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By method key. Those that a config no longer asks for are kept too."""
    memo: dict[str, Any] = field(default_factory=dict)
    """With `memo_scores`, the binary models' test scores, unless fitting again is cheaper."""
    memo_scores: Floats = field(default_factory=lambda: np.zeros(0))
    units: Ints | None = None
    """Test rows of one number, a group or a block of time, are resampled together."""

    def to_bytes(self) -> bytes:
        info = {key: outcome.info for key, outcome in self.outcomes.items()}
        about = {"classes": self.classes, "outcomes": info, "memo": self.memo}
        arrays: dict[str, NDArray[Any]] = {
            "about": np.array(json.dumps(about).encode()),
            "rows": self.rows,
            "labels": self.labels,
            "predicted": np.array([each.predicted for each in self.outcomes.values()]),
            "probabilities": np.array([each.probabilities for each in self.outcomes.values()]),
            "memo_scores": self.memo_scores,
        }
        if self.units is not None:
            arrays["units"] = self.units
        for key, outcome in self.outcomes.items():
            arrays |= {f"{key}.{name}": array for name, array in outcome.arrays.items()}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in arrays.items():
                member = io.BytesIO()
                np.save(member, array, allow_pickle=False)
                archive.writestr(f"{name}.npy", member.getvalue())
        return content.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Record":
        try:
            with zipfile.ZipFile(path) as archive:
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                }
            about = json.loads(arrays["about"].item())
            outcomes = {
                key: Outcome(arrays["predicted"][place], arrays["probabilities"][place], info)
                for place, (key, info) in enumerate(about["outcomes"].items())
            }
            for full_name, array in arrays.items():
                key, _, name = full_name.partition(".")
                if name:
                    outcomes[key].arrays[name] = array
            rows, labels, memo_scores = arrays["rows"], arrays["labels"], arrays["memo_scores"]
            units = arrays.get("units")
            return cls(about["classes"], rows, labels, outcomes, about["memo"], memo_scores, units)
        except (zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, ValueError,
                RuntimeError) as error:  # fmt: skip
            raise DamagedRecordError(f"{path} is damaged ({error})") from error
