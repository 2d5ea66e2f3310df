"""Which of a study's data sets and methods to fit."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.common.prose import listed
from mcc.stats.answer import find_answer
from mcc.stats.experiment import ORACLE_SELECTIONS, Experiment
from mcc.stats.panels import short_keys


@dataclass(frozen=True)
class Choice:
    """A method on a data set, as `scores.csv` names them, with its mean score in the study."""

    dataset: str
    learner: str
    reduction: str
    selection: str
    sweep: dict[str, str]
    metric: str
    score: float

    @property
    def method(self) -> str:
        selection = "" if self.selection == "none" else f"/{self.selection}"
        return f"{self.learner}/{self.reduction}{selection}"


def _dataset(experiment: Experiment, wanted: str | None) -> str:
    names = list(experiment.scores["dataset"].unique())
    if not names:
        raise InputError(f"{experiment.name} has no scores yet. Run it to its end first.")
    if wanted is None and len(names) > 1:
        raise InputError(
            f"{experiment.name} has {len(names)} data sets. Choose one with --dataset: "
            f"{listed(names, 40, 'or')}."
        )
    if wanted is not None and wanted not in names:
        raise InputError(f"{experiment.name} has no data set '{wanted}'. {suggest(wanted, names)}")
    return names[0] if wanted is None else wanted


def _is_called(row: dict[Any, Any], name: str, experiment: Experiment) -> bool:
    """Understand `svm/ppc`, `svm/ppc/shared`, a bare combiner, and the answer's `svm/ppc C=1`."""
    name += " "
    for key, short in short_keys(experiment.sweep).items():
        name = name.replace(f" {short}={row[key]} ", " ")
    plain = f"{row['learner']}/{row['reduction']}"
    is_combiner = experiment.manifest["kind"] == "stacking" and name[:-1] == row["reduction"]
    return is_combiner or name[:-1] in (plain, f"{plain}/{row['selection']}")


def _scores_of(experiment: Experiment, name: str, dataset: str) -> pd.DataFrame:
    rows = experiment.scores[experiment.scores["dataset"] == dataset]
    named = rows[[_is_called(row, name, experiment) for row in rows.to_dict("records")]]
    if named.empty:
        known = rows["learner"] + "/" + rows["reduction"] + "/" + rows["selection"]
        hint = suggest(name, known.str.removesuffix("/none").unique())
        raise InputError(f"{experiment.name} has no method '{name}' on {dataset}. {hint}")
    if named["selection"].isin(ORACLE_SELECTIONS).all():
        raise InputError(
            f"{name} is an oracle: it chooses on test rows, and a model has none. "
            "Name another method."
        )
    return named


def choose(
    experiment: Experiment, dataset: str | None, method: str | None, metric: str | None
) -> Choice:
    """Take the winner. Where `method` leaves the selection or a swept value open, take its best."""
    dataset = _dataset(experiment, dataset)
    if method is not None:
        experiment = replace(experiment, scores=_scores_of(experiment, method, dataset))
    answer = find_answer(experiment, metric)
    winners = answer.by_dataset[answer.by_dataset["dataset"] == dataset]
    if winners.empty:
        raise InputError(
            f"No method but an oracle has a score of {answer.metric} on {dataset}. "
            "Run the study to its end, with another selection if need be."
        )
    row = winners.iloc[0]
    sweep = {key: row[key] for key in experiment.sweep}
    names = row["learner"], row["reduction"], row["selection"]
    return Choice(dataset, *names, sweep, answer.metric, float(row["score"]))
