"""Joining the parts of one experiment, as run on several machines."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mcc.common.errors import InputError
from mcc.stats.experiment import Experiment

# Processors round differently; anything larger means that the runs were not the same.
_TOLERANCE = 1e-6


def _definitions(part: Experiment) -> Iterator[tuple[str, Any]]:
    """Everything that two parts must agree on wherever both have it."""
    manifest = part.manifest
    config = manifest.get("config", {})
    yield "the swept keys", sorted(part.sweep)
    yield "the setting 'ties'", config.get("ties")
    for name, key in manifest.get("code", {"mcc": "unknown"}).items():
        yield f"the code of {name}", key
    for dataset in manifest.get("datasets", []):
        swept = "".join(f", {key}={value}" for key, value in sorted(dataset["sweep"].items()))
        name = f"'{dataset['name']}'{swept}"
        yield f"the data of {name}", dataset["digest"]
        for repeat, split in enumerate(dataset["splits"]):
            yield f"the splits of {name} (repeat {repeat})", split
    for learner, digest in manifest.get("learners", {}).items():
        yield f"the definition of the learner '{learner}'", digest
    for reduction in config.get("reductions", []):
        yield f"the definition of the reduction '{reduction['name']}'", reduction
    for method, key in manifest.get("methods", {}).items():
        yield f"the definition of the method '{method}'", key


def _refusal(first: Experiment, second: Experiment, what: str) -> InputError:
    return InputError(
        f"{first.folder} and {second.folder} are both named '{first.name}' but differ in {what}, "
        "so their runs cannot be paired. Run both parts with the same data, seed, settings "
        "and code, or give the folders one at a time."
    )


def _pooled_manifest(manifests: list[dict[str, Any]]) -> dict[str, Any]:
    configs = [each.get("config", {}) for each in manifests]
    return {
        "kind": manifests[0].get("kind"),
        "datasets": [facts for each in manifests for facts in each.get("datasets", [])],
        "metrics": {name: about for each in manifests for name, about in each["metrics"].items()},
        "config": {
            "sweep": configs[0].get("sweep", {}),
            "datasets": [entry for each in configs for entry in each.get("datasets", [])],
            "metrics": [entry for each in configs for entry in each.get("metrics", [])],
        },
    }


def pool(parts: list[Experiment]) -> Experiment:
    """Join the parts, or refuse if they disagree. A run that several hold counts once."""
    if len(parts) == 1:
        return parts[0]
    agreed: dict[str, tuple[Experiment, Any]] = {}
    for part in parts:
        for what, value in _definitions(part):
            earlier, earlier_value = agreed.setdefault(what, (part, value))
            if value != earlier_value:
                raise _refusal(earlier, part, what)
    first = parts[0]
    metrics = {name: higher for part in parts for name, higher in part.metrics.items()}
    rows = pd.concat([part.scores for part in parts], keys=range(len(parts)))
    runs = rows.groupby(first.keys, sort=False)[list(metrics)]
    conflicts = rows[((runs.transform("max") - runs.transform("min")) > _TOLERANCE).any(axis=1)]
    if len(conflicts):
        run, copies = next(iter(conflicts.groupby(first.keys, sort=False)))
        holders = [parts[place] for place in copies.index.get_level_values(0)]
        what = f"the scores of {run[0]}, repeat {run[1]}, {'/'.join(run[2:5])}"
        raise _refusal(holders[0], holders[-1], what)
    return Experiment(
        first.name,
        runs.first().reset_index(),
        metrics,
        first.sweep,
        [note for part in parts for note in part.notes],
        {name: share for part in parts for name, share in part.test_fractions.items()},
        tuple(folder for part in parts for folder in part.folders),
        _pooled_manifest([part.manifest for part in parts]),
    )
