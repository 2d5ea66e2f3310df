"""What the answer takes from the stored predictions: resamples, and who gives labels only."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats
from mcc.common.identity import seed_of
from mcc.common.metrics import METRICS
from mcc.results.folder import StoredRun, has_predictions, stored_runs
from mcc.stats.block_sums import BASELINE, JACKKNIFE, SplitSums, additive_form, split_sums
from mcc.stats.bootstrap import Resampled, resample
from mcc.stats.experiment import Experiment
from mcc.stats.method_names import Parts
from mcc.stats.own_metrics import built_in_kind, stored_sums

_SIGNED_METRICS = ("kappa", "mcc")


def _kind(experiment: Experiment, metric: str) -> str | None:
    return built_in_kind(experiment.manifest, experiment.style.old_name(metric))


def labels_only(experiment: Experiment) -> frozenset[Parts]:
    """Return the methods whose every stored probability is 0 or 1."""
    is_hard: dict[Parts, bool] = {}

    def is_open(entry: dict[str, Any]) -> bool:
        methods = ((entry["learner"], m["reduction"], m["selection"]) for m in entry["methods"])
        return any(is_hard.get(each, True) for each in methods)

    for folder in experiment.folders:
        for run in stored_runs(folder, is_open):
            for method, outcome in run.methods.items():
                if is_hard.get(parts := (run.learner, *method), True):
                    is_hard[parts] = bool((outcome.probabilities.max(axis=1) == 1).all())
    return frozenset(parts for parts, hard in is_hard.items() if hard)


def reads_probabilities(experiment: Experiment, metric: str) -> bool:
    if kind := _kind(experiment, metric):
        return METRICS[kind].reads_probabilities
    about = experiment.manifest.get("metrics", {}).get(experiment.style.old_name(metric), {})
    return about.get("reads_probabilities", False)


def limits(experiment: Experiment, metric: str) -> tuple[float, float]:
    """Return the range that an interval stays in. A user's metric is judged by its scores."""
    scores, top = experiment.scores[metric], 100 if metric in experiment.in_percent else 1
    kind, is_loss = _kind(experiment, metric), experiment.metrics[metric] is False
    is_positive = scores.min() >= 0 and (is_loss or kind not in (None, *_SIGNED_METRICS))
    return 0 if is_positive else -np.inf, np.inf if is_loss or scores.max() > top else top


def why_no_estimate(experiment: Experiment, metric: str) -> str:
    """Return the reason that no data set can be resampled, or nothing."""
    manifest, folders = experiment.manifest, experiment.folders
    if not (folders and all(map(has_predictions, folders))):
        return "that needs the stored predictions, which are absent"
    is_grouped = any(each.get("group") for each in manifest.get("config", {}).get("datasets", []))
    if is_grouped and not all("family" in each for each in experiment.facts):
        return "this folder is too old to record the rows' groups. Run it again"
    name = experiment.style.old_name(metric)
    if not _kind(experiment, metric) and not all(stored_sums(each, name) for each in folders):
        return f"the run stores what that needs of {name}, and this one has not. Run it again"
    return ""


def runs_of(experiment: Experiment, rows: pd.DataFrame) -> Iterator[StoredRun]:
    """Yield the runs behind some rows of scores, and read no other."""
    wanted = set(rows[["dataset", "repeat", "learner", *experiment.sweep]].itertuples(False, None))

    def is_wanted(entry: dict[str, Any]) -> bool:
        values = (entry["sweep"].get(key, "") for key in experiment.sweep)
        return (entry["dataset"], str(entry["repeat"]), entry["learner"], *values) in wanted

    for folder in experiment.folders:
        yield from stored_runs(folder, is_wanted)


def _pools(
    entries: Iterator[SplitSums], places: dict[tuple[str, ...], int], n_methods: int
) -> tuple[list[tuple[int, Floats]], list[SplitSums]]:
    """Add up the entries that `places` lists, each once, taking them out of it."""
    totals: dict[tuple[str, ...], Floats] = {}
    baselines = []
    for entry in entries:
        if (place := places.pop(entry.key, None)) is not None:
            if entry.classes not in totals:
                totals[entry.classes] = np.zeros((n_methods + 1, *entry.sums.shape))
            totals[entry.classes][place] += entry.sums
            baselines += [entry] if place == n_methods else []
    n_repeats = Counter(each.classes for each in baselines)
    return [(n_repeats[classes], sums) for classes, sums in totals.items()], baselines


def resamples(
    experiment: Experiment, metric: str, rows: pd.DataFrame, methods: Collection[str], sign: int
) -> dict[str, Resampled]:
    """Resample each data set that can be, for its methods in the given order.

    `rows` has the scores that count, as `candidate_scores` gives them.
    """
    scale, found = 100 if metric in experiment.in_percent else 1, {}
    kind, stored = _kind(experiment, metric), defaultdict(list)
    form = additive_form(kind, METRICS[kind]) if kind else JACKKNIFE
    for folder in () if kind else experiment.folders:
        for entry in stored_sums(folder, experiment.style.old_name(metric)):
            stored[entry.key[0]].append(entry)
    for dataset, own in rows.groupby("dataset", sort=False):
        means = own.groupby("_name")["_score"].mean()
        order = {name: place for place, name in enumerate(m for m in methods if m in means)}
        keys = list(own[experiment.keys].itertuples(index=False, name=None))
        places = dict(zip(keys, own["_name"].map(order), strict=True))
        for repeat, key in {key[1]: key for key in keys}.items():
            places[dataset, repeat, *BASELINE, *key[5:]] = len(order)
        entries = iter(stored[dataset])
        if kind:
            entries = split_sums(runs_of(experiment, own), experiment.sweep, METRICS[kind], form)
        pools, baselines = _pools(entries, places, len(order))
        if places:
            continue  # Some predictions are damaged, and the rest would be another contest.
        baseline = scale * np.mean([each.score for each in baselines])
        merits = sign * np.array([*means[list(order)], baseline])
        n_units = max(each.n_units for each in baselines)
        if result := resample(merits, pools, form, sign * scale, n_units, seed_of(dataset)):
            found[dataset] = result
    return found
