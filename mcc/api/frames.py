"""What the runs stored, as DataFrames: predictions and chosen hyperparameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.results.folder import has_predictions
from mcc.results.record import Outcome, Record
from mcc.stats.candidates import candidate_scores
from mcc.stats.experiment import Experiment
from mcc.stats.method_names import METHOD_PARTS, check_method_names, named_methods
from mcc.stats.options import Style
from mcc.stats.predictions import runs_of


def _rows(experiment: Experiment, dataset: str | None, method: str | None) -> pd.DataFrame:
    rows = experiment.scores
    if method is not None:
        contenders, _ = candidate_scores(experiment, next(iter(experiment.metrics)))
        if len(contenders) and (is_named := contenders["_name"] == method).any():
            rows = contenders[is_named]  # As `best` names it, with its swept values.
        else:
            check_method_names([experiment], Style(methods=[method]))
            chosen = list(named_methods(rows, Style(methods=[method])).values())
            rows = rows[pd.MultiIndex.from_frame(rows[METHOD_PARTS]).isin(chosen)]
    if dataset is not None and dataset not in (known := list(rows["dataset"].unique())):
        raise InputError(
            f"{experiment.name} has no data set '{dataset}'. {suggest(dataset, known)}"
        )
    return rows if dataset is None else rows[rows["dataset"] == dataset]


def _outcomes(
    experiment: Experiment, dataset: str | None, method: str | None
) -> Iterator[tuple[dict[str, Any], Record, Outcome]]:
    if not all(map(has_predictions, experiment.folders)):
        raise InputError(f"{experiment.folder} holds no predictions. Run its study to make them.")
    rows = _rows(experiment, dataset, method)
    wanted = set(rows[experiment.keys].itertuples(index=False, name=None))
    for run in runs_of(experiment, rows):
        values = [run.sweep.get(key, "") for key in experiment.sweep]
        for parts, outcome in run.methods.items():
            if (key := (run.dataset, str(run.repeat), run.learner, *parts, *values)) in wanted:
                yield dict(zip(experiment.keys, key, strict=True)), run.record, outcome


def predictions(experiment: Experiment, dataset: str | None, method: str | None) -> pd.DataFrame:
    frames = []
    for keys, record, outcome in _outcomes(experiment, dataset, method):
        classes = np.array(record.classes, dtype=object)
        labels = {"true": classes[record.labels], "predicted": classes[outcome.predicted]}
        names = (f"probability_{name}" for name in classes)
        chances = dict(zip(names, outcome.probabilities.T, strict=True))
        frames.append(pd.DataFrame(keys | {"row": record.rows} | labels | chances))
    return pd.concat(frames or [pd.DataFrame(columns=experiment.keys)], ignore_index=True)


def hyperparameters(
    experiment: Experiment, dataset: str | None, method: str | None
) -> pd.DataFrame:
    rows = []
    for keys, _, outcome in _outcomes(experiment, dataset, method):
        own = {f"reduction__{k}": v for k, v in outcome.info.get("reduction_params", {}).items()}
        for model in outcome.info.get("subproblems") or [{"params": {}}] * bool(own):
            sides = {side: tuple(model[side]) for side in ("positive", "negative") if side in model}
            counts = {"models": model["models"]} if "models" in model else {}
            rows.append(keys | sides | counts | model["params"] | own)
    return pd.DataFrame(rows, columns=None if rows else experiment.keys)
