"""The methods that may win an experiment: all learners' together, at every swept setting."""

from collections.abc import Mapping

import pandas as pd

from mcc.common.prose import listed
from mcc.stats.experiment import ORACLE_SELECTIONS, Experiment
from mcc.stats.method_names import named_methods, renamed
from mcc.stats.panels import short_keys, sweep_order
from mcc.stats.times import mean_seconds

PARTS = ["learner", "reduction", "selection"]
_NOISE = "splits.label_noise"
# A swept key under one of these changes the method. Any other changes the problem that is set.
_METHOD_SETTINGS = (
    *("learners", "reductions", "selection", "ties", "cv", "class_weight"),
    *("search_metric", "search_ties", "library", "library_from", "combiners"),
)


def _settings(experiment: Experiment) -> list[str]:
    return [key for key in experiment.sweep if key.partition(".")[0] in _METHOD_SETTINGS]


def _at_one_problem(
    experiment: Experiment, rows: pd.DataFrame, keys: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Keep each data set's last value of keys like `prepare.bins`, or the easiest would win.

    Of label noise it keeps the least: no model is fitted for use with its labels spoilt.
    """
    keys = [key for key in keys if rows[key].nunique() > 1]
    if not keys:
        return rows, []

    def order(values: tuple[str, ...]) -> list[tuple[int, float, str]]:
        places = {key: sweep_order(experiment, key, v) for key, v in zip(keys, values, strict=True)}
        return [(a, -n if key == _NOISE else n, b) for key, (a, n, b) in places.items()]

    values = pd.Series(list(rows[keys].itertuples(index=False, name=None)), rows.index)
    last = {name: max(set(own), key=order) for name, own in values.groupby(rows["dataset"])}
    shown = ["/".join(each) for each in sorted(set(last.values()), key=order)]
    note = (
        f"Scores at different {listed(keys)} are not comparable, so the answer takes each data "
        f"set at one value: {listed(shown, 4, 'or')}."
    )
    is_last = [value == last[name] for name, value in zip(rows["dataset"], values, strict=True)]
    return rows[is_last], [note]


def _names(rows: pd.DataFrame, settings: list[str], new_names: Mapping[str, str]) -> pd.Series:
    """Such as `svm/ppc`, with the selection and the swept values only where they matter."""
    short, names = short_keys(settings), []
    n_selections = rows.groupby(["learner", "reduction"])["selection"].nunique()
    for (learner, reduction, selection), own in rows.groupby(PARTS, sort=False):
        parts = [learner, reduction, selection if n_selections[learner, reduction] > 1 else ""]
        name = pd.Series(renamed("/".join(filter(None, parts)), new_names), own.index)
        for key in settings:
            others = ["dataset", "repeat", *(other for other in settings if other != key)]
            if own.groupby(others)["_score"].nunique().max() > 1:
                name += f" {short[key]}=" + own[key]
        names.append(name)
    return pd.concat(names)


def candidate_scores(experiment: Experiment, metric: str) -> tuple[pd.DataFrame, list[str]]:
    """The experiment's keys with `_name`, `_score` and `_seconds`, and notes on what was left out.

    A sweep of one learner's settings repeats the other learners, which count once here.
    """
    scores, settings = experiment.scores, _settings(experiment)
    rows = scores[experiment.keys].assign(_score=scores[metric]).dropna()
    rows = rows[~rows["selection"].isin(ORACLE_SELECTIONS)]
    chosen = list(named_methods(scores, experiment.style).values())
    rows = rows[pd.MultiIndex.from_frame(rows[PARTS]).isin(chosen)] if chosen else rows[:0]
    if rows.empty:
        return rows, []
    problem_keys = [key for key in experiment.sweep if key not in settings]
    rows, notes = _at_one_problem(experiment, rows, problem_keys)
    times = mean_seconds(experiment).rename(columns={"seconds": "_seconds"})
    rows = rows.merge(times, how="left") if len(times) else rows.assign(_seconds=float("nan"))
    rows = rows.assign(_name=_names(rows, settings, experiment.style.rename))
    return rows.drop_duplicates(["dataset", "repeat", "_name"]), notes
