"""The properties of a study's data sets, and choosing sets by name or by property."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import pandas as pd

from mcc.common.errors import InputError, notice, suggest
from mcc.common.prose import counted, listed
from mcc.stats.experiment import Experiment
from mcc.stats.options import Options

PROPERTIES = ("classes", "rows", "columns", "imbalance")
"""Imbalance is the rows of the largest class over those of the smallest."""
_RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "==": operator.eq, "!=": operator.ne},
}
_CONDITION = re.compile(r"\s*(\w+)\s*([<>=!]=|[<>=])\s*(\d+\.?\d*(?:e\d+)?|\.\d+)\s*")


def properties(experiment: Experiment) -> pd.DataFrame:
    """A row for each data set and swept value, indexed by name. What is not recorded is NaN."""
    known = ["name", *PROPERTIES, "numeric", "nominal", "train", "test"]
    table = pd.DataFrame(experiment.facts, columns=known).set_index("name").astype(float)
    return table.assign(columns=table["numeric"] + table["nominal"])


def _meeting(experiment: Experiment, condition: str) -> set[str]:
    if not (match := _CONDITION.fullmatch(condition.lower())):
        raise InputError(f"--where: cannot read '{condition}'. Write one such as \"classes>=10\".")
    name, relation, bound = match.groups()
    table = properties(experiment).groupby("name").max()
    if name not in table:
        raise InputError(f"--where: a data set has no '{name}'. {suggest(name, table.columns)}")
    if table.empty or table[name].isna().any():
        raise InputError(
            f"--where: {experiment.name} does not record the {name} of its data sets. "
            "Choose them by name, with --dataset."
        )
    return set(table.index[_RELATIONS[relation](table[name], float(bound))])


def _is_named(dataset: str, pattern: str) -> bool:
    return dataset == pattern or ("*" in pattern and fnmatchcase(dataset, pattern))


def _with_chosen(experiment: Experiment, options: Options) -> Experiment:
    names = list(experiment.scores["dataset"].unique())
    kept = {name for name in names if any(_is_named(name, p) for p in options.datasets or ["*"])}
    kept = kept.intersection(*(_meeting(experiment, each) for each in options.where))
    conditions = f", those with {listed(options.where)}" if options.where else ""
    note = f"This covers {len(kept)} of the {counted(len(names), 'data set')}{conditions}."
    facts = [each for each in experiment.facts if each["name"] in kept]
    return replace(
        experiment,
        scores=experiment.scores[experiment.scores["dataset"].isin(kept)],
        notes=[*experiment.notes, note],
        manifest=experiment.manifest | {"datasets": facts},
    )


def with_chosen_datasets(experiments: Sequence[Experiment], options: Options) -> list[Experiment]:
    """Keep the data sets that have one of the names and meet all of the conditions."""
    if not (options.datasets or options.where):
        return list(experiments)
    known = dict.fromkeys(name for each in experiments for name in each.scores["dataset"])
    for pattern in options.datasets:
        if not any(_is_named(name, pattern) for name in known):
            hint = suggest(pattern, known)
            raise InputError(f"--dataset: no data set is named '{pattern}'. {hint}")
    chosen = [_with_chosen(each, options) for each in experiments]
    emptied = [each.name for each in chosen if each.scores.empty]
    if len(emptied) == len(chosen):
        raise InputError(f"--where: no data set has {listed(options.where)}. Ask for less.")
    if emptied:
        notice(f"Left out, for having none of the chosen data sets: {listed(emptied)}.")
    return [each for each in chosen if len(each.scores)]
