"""Joining a table of means from another paper to a study's own scores, by data set."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mcc.common.errors import InputError
from mcc.common.prose import listed
from mcc.stats.experiment import PUBLISHED, Experiment
from mcc.stats.metric_names import has_unit, known_direction, words
from mcc.stats.options import Options
from mcc.stats.score_file import read_score_file, read_score_frame


def _read(options: Options) -> Experiment:
    given = options.published
    if isinstance(given, pd.DataFrame):
        table = read_score_frame(given, options, "the published table")
    else:
        table = read_score_file(Path(given).expanduser(), options)
    if table.sweep:
        raise InputError(
            f"--published: {table.name} has several scores for a method and data set, by "
            f"{listed(table.sweep)}. Keep one, or make that part of the name with --method-column."
        )
    return table


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _our_names(theirs: Sequence[str], ours: Sequence[str]) -> dict[str, str]:
    """Match `Page Blocks` with `page-blocks`, unless another name could be meant."""
    matches = {}
    for name in theirs:
        alike = [[each for each in side if _plain(each) == _plain(name)] for side in (ours, theirs)]
        if name in ours or [len(each) for each in alike] == [1, 1]:
            matches[name] = name if name in ours else alike[0][0]
    return matches


def _columns(table: Experiment, metrics: Sequence[str]) -> dict[str, str]:
    """Return the table's column for each metric that it has. An unnamed one is the first's."""
    if list(table.metrics) == ["score"]:
        return {metrics[0]: "score"}
    by_words = {words(name): name for name in table.metrics}
    if found := {name: by_words[words(name)] for name in metrics if words(name) in by_words}:
        return found
    raise InputError(
        f"--published: {table.name} has {listed(list(table.metrics))}, but not "
        f"{listed(metrics, 8, 'or')}. Name its column as the study's metric, and give --metric."
    )


def _in_our_units(theirs: pd.Series, ours: pd.Series, metric: str, source: Experiment) -> pd.Series:
    """Both are means by data set. Percentages are converted, and the opposite metric refused."""
    is_fraction = ours.abs().max() <= 1 and not has_unit(metric)
    if is_fraction and theirs.abs().max() > 1:
        theirs = theirs / 100
    beside = theirs.index.get_level_values("dataset").map(ours).to_numpy()
    is_mirrored = (theirs - (1 - beside)).abs().median() < (theirs - beside).abs().median() / 3
    named = known_direction(source.name) if len(source.metrics) == 1 else None
    is_opposite = {named, known_direction(metric)} == {True, False}
    if is_opposite or (is_fraction and is_mirrored):
        raise InputError(
            f"--published: {source.name} seems to hold the opposite of {metric}, as errors are of "
            f"accuracies. Convert its scores to {metric}, and name the file and columns so."
        )
    return theirs


def with_published(experiment: Experiment, metrics: Sequence[str], options: Options) -> Experiment:
    """Add each published mean as the score of every repeat, and keep the metrics that both have."""
    table, scores = _read(options), experiment.scores
    theirs, ours = (list(each["dataset"].unique()) for each in (table.scores, scores))
    if not (names := _our_names(theirs, ours)):
        raise InputError(
            f"--published: {table.name} has none of the data sets of {experiment.name}. It has "
            f"{listed(theirs, 4)}: name them as the study does, such as {listed(ours, 3, 'or')}."
        )
    columns, notes = _columns(table, metrics), [*experiment.notes, *table.notes]
    if unmatched := [name for name in theirs if name not in names]:
        notes.append(f"Published, but not in the study: {listed(unmatched)}.")
    if list(columns.values()) == ["score"]:
        notes.append(f"The scores of {table.name} are taken to be {metrics[0]}; see --metric.")
    method = (table.scores["learner"] + "/" + table.scores["reduction"]).str.removeprefix("/")
    own = {
        *scores["learner"],
        *scores["reduction"],
        *(scores["learner"] + "/" + scores["reduction"]),
    }
    rows = table.scores.assign(
        dataset=table.scores["dataset"].map(names),
        reduction=method.mask(method.isin(own), method + " (published)"),
    )
    means = rows.groupby(["dataset", "reduction"], sort=False)[list(columns.values())].mean()
    our_means = scores.groupby("dataset")[list(columns)].median()
    converted = {m: _in_our_units(means[c], our_means[m], m, table) for m, c in columns.items()}
    splits = scores[["dataset", "repeat", *experiment.sweep]].drop_duplicates()
    added = pd.DataFrame(converted).reset_index().merge(splits, on="dataset")
    joined = pd.concat([scores, added.assign(learner="", selection=PUBLISHED)], ignore_index=True)
    kept = {name: experiment.metrics[name] for name in columns}
    return replace(experiment, scores=joined, metrics=kept, notes=notes)
