"""Which of a study's data sets and methods to fit."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.common.prose import listed
from mcc.results.folder import SCORES, UNFINISHED
from mcc.stats.answer import Answer, find_answer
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

    @property
    def full_name(self) -> str:
        return self.method + "".join(f", {key}={value}" for key, value in self.sweep.items())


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


def _scores_of(experiment: Experiment, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    dataset = rows["dataset"].iloc[0]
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


def _check_is_finished(experiment: Experiment, scores: pd.DataFrame, is_named: bool) -> None:
    """Only a method that is named in full needs no comparison."""
    methods = scores[["learner", "reduction", "selection", *experiment.sweep]].drop_duplicates()
    manifest, folder = experiment.manifest, experiment.folder
    assert folder is not None
    has_gaps = len(experiment.scores) < manifest.get("expected_rows", 0)
    is_unfinished = has_gaps or not manifest.get("complete", True)
    if (is_unfinished or (folder / UNFINISHED / SCORES).exists()) and not (
        is_named and len(methods) == 1
    ):
        raise InputError(
            f"{experiment.name} is unfinished, so it has no winner yet. "
            f"{' '.join(experiment.notes)} Or name one method in full, with --method."
        )


def choose(
    experiment: Experiment, dataset: str | None, method: str | None, metric: str | None
) -> tuple[Choice, Answer]:
    """Take the winner. Where `method` leaves the selection or a swept value open, take its best."""
    dataset = _dataset(experiment, dataset)
    scores = experiment.scores[experiment.scores["dataset"] == dataset]
    if method is not None:
        scores = _scores_of(experiment, method, scores)
    _check_is_finished(experiment, scores, method is not None)
    answer = find_answer(replace(experiment, scores=scores), metric)
    winners = answer.by_dataset[answer.by_dataset["dataset"] == dataset]
    if winners.empty:
        raise InputError(
            f"No method but an oracle has a score of {answer.metric} on {dataset}. "
            "Run the study to its end, with another selection if need be."
        )
    row = winners.iloc[0]
    sweep = {key: row[key] for key in experiment.sweep}
    names = row["learner"], row["reduction"], row["selection"]
    return Choice(dataset, *names, sweep, answer.metric, float(row["score"])), answer
