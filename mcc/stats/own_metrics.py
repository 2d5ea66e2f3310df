"""What the bootstrap needs of a user's own metrics, computed at the end of a run and stored.

Reading results never runs anyone's code, so it cannot call such a metric itself.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mcc.common.atomic import write_atomically
from mcc.common.identity import digest
from mcc.common.metrics import METRICS, Metric
from mcc.results.folder import INDEX, SCORES, has_predictions, read_manifest, stored_runs
from mcc.stats.block_sums import JACKKNIFE, SplitSums, split_sums

_FILE = "jackknife.json"


def built_in_kind(manifest: dict[str, Any], metric: str) -> str | None:
    """Return the metric's name in `METRICS`, or None for a user's own or one with settings."""
    kinds = {each["name"]: each["kind"] for each in manifest.get("config", {}).get("metrics", [])}
    return kind if (kind := kinds.get(metric, metric)) in METRICS else None


def _stamp(folder: Path) -> str:
    manifest = read_manifest(folder)
    tables = [(folder / name).read_bytes().decode() for name in (SCORES, INDEX)]
    return digest(manifest["config"]["metrics"], manifest.get("code"), tables)


def _stored(folder: Path) -> dict[str, list[Any]]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        content = json.loads((folder / _FILE).read_bytes())
        if content["stamp"] == _stamp(folder):
            return content["metrics"]
    return {}


def stored_sums(folder: Path, metric: str) -> list[SplitSums]:
    """Empty where the file is absent, damaged or of other scores."""
    return [
        SplitSums(tuple(key), tuple(classes), np.array(sums), *rest)
        for key, classes, sums, *rest in _stored(folder).get(metric, [])
    ]


def store_sums(folder: Path, metrics: Mapping[str, Metric]) -> None:
    manifest = read_manifest(folder)
    own = {name: each for name, each in metrics.items() if not built_in_kind(manifest, name)}
    if not own or not has_predictions(folder) or _stored(folder):
        return
    found = {
        name: list(split_sums(stored_runs(folder), manifest["sweep"], metric, JACKKNIFE))
        for name, metric in own.items()
    }
    content = {"stamp": _stamp(folder), "metrics": found}
    write_atomically(folder / _FILE, json.dumps(content, default=np.ndarray.tolist))
