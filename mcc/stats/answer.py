"""Which method to use: the best overall, and for each data set the best and a cheap equal."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.common.prose import counted, listed
from mcc.stats.bootstrap import Expectation, Resampled, expectation
from mcc.stats.candidates import PARTS, candidate_scores
from mcc.stats.compare import Comparison, Pair, compare
from mcc.stats.experiment import PUBLISHED, Experiment
from mcc.stats.options import Options
from mcc.stats.panels import Panel, panel_of
from mcc.stats.predictions import resamples, why_no_estimate
from mcc.stats.resampled import corrected_t
from mcc.stats.ties import differences, rank_rows
from mcc.stats.times import COSTS, with_costs

_FIGURES = ["score", "seconds", "repeats", "cheapest", "cheapest_score", "cheapest_seconds"]
_FIGURES += [each.name for each in fields(Expectation)]


@dataclass(frozen=True)
class Answer:
    """The winners of one experiment on one metric, across learners. No oracle is among them."""

    metric: str
    higher_is_better: bool
    by_dataset: pd.DataFrame
    """A row for each data set that has a score: `dataset`, `method` (the winner's name), its
    `learner`, `reduction`, `selection` and a column for each swept key, as `scores.csv` spells
    them; its `score` over `repeats` repeats and its `seconds`; then `cheapest`, `cheapest_score`
    and `cheapest_seconds`, which are missing without times or without a second repeat; then the
    fields of `Expectation`, which are missing without predictions."""
    overall: dict[str, Any] | None = None
    """The best by mean rank: `method`, `learner`, `reduction`, `selection`, `sweep`, `score`,
    `mean_rank`, `n_datasets`, `better_than` and `not_told_from`, and those of `Expectation`."""
    comparison: Comparison | None = None
    """The test behind `overall`. The best is the first of its panel's mean ranks."""
    notes: list[str] = field(default_factory=list)
    alpha: float = Options.alpha
    panel: Panel | None = None
    """All that competed, on the repeats that count."""
    no_estimate: str = ""
    """Why some or all of the data sets have no expected score."""
    leaks: dict[str, list[str]] = field(default_factory=dict)
    """By data set: what the run found that makes its scores too high."""


def pairs_of_the_best(comparison: Comparison) -> list[Pair]:
    best = next(iter(comparison.panel.mean_ranks))
    return [pair for pair in comparison.pairs if pair.a == best]


def _paired(wide: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Keep only the repeats that all of a data set's methods have."""
    kept, trimmed, unpaired = [], {}, []
    for dataset in wide.index.unique("dataset"):
        own = wide.loc[[dataset]].dropna(axis=1, how="all")
        shared = own.dropna()
        kept.append(shared if len(shared) else own)
        if shared.empty:
            unpaired.append(dataset)
        elif len(shared) < len(own):
            trimmed[dataset] = len(shared)
    notes = []
    if trimmed:
        counts = listed([str(n) for n in sorted(set(trimmed.values()))], conjunction="or")
        where = "" if len(trimmed) == len(kept) else f" on {listed(list(trimmed), 4)}"
        notes.append(
            f"The best are chosen and scored on the {counts} repeats that all methods have{where}."
        )
    if unpaired:
        notes.append(f"On {listed(unpaired, 4)} the methods share no repeat, so none is tested.")
    return pd.concat(kept).reindex(columns=wide.columns), notes


def _overall_panel(everyone: Panel) -> tuple[Panel | None, list[str]]:
    """Ranks need a full table. A method that lacks half the sets leaves; else the set does."""
    means, notes = everyone.means, []
    is_rare = means.count() <= means.count().max() / 2
    if is_rare.any():
        notes.append(
            f"Not ranked overall, for lack of scores: {listed(list(means.columns[is_rare]), 4)}."
        )
    full = means.loc[:, ~is_rare].dropna()
    if lacking := [name for name in means.index if name not in full.index]:
        notes.append(
            f"Some methods have no score on {listed(lacking, 4)}: there the best is the best of "
            "the rest, and does not count overall."
        )
    if full.empty:
        return None, notes
    scores = everyone.scores.loc[list(full.index), full.columns].dropna(how="all")
    return replace(everyone, scores=scores), notes


def _against_the_best(panel: Panel, experiment: Experiment, options: Options) -> Comparison:
    merits = panel.means.mean() * (1 if panel.higher_is_better else -1)
    order = sorted(panel.methods, key=lambda name: (panel.mean_ranks[name], -merits[name]))
    # A lone group's table of all pairs is shown too, and the answer must not contradict it.
    is_one_group = experiment.scores["learner"].nunique() == 1 and not experiment.sweep
    options = replace(
        options,
        test=Options.test if options.test == "corrected-t" else options.test,
        control=None if is_one_group and options.control is None else order[0],
    )
    return compare(replace(panel, scores=panel.scores[order]), options, control_was_chosen=True)


def _overall(comparison: Comparison, rows: pd.DataFrame, sweep: list[str]) -> dict[str, Any]:
    panel, pairs = comparison.panel, pairs_of_the_best(comparison)
    best = next(iter(panel.mean_ranks))
    own = rows[rows["_name"] == best]
    row = own.iloc[0]
    return {
        "method": best,
        **{part: row[part] for part in PARTS},
        "sweep": {key: row[key] for key in sweep if own[key].nunique() == 1},
        "score": float(panel.means[best].mean()),
        "mean_rank": panel.mean_ranks[best],
        "n_datasets": len(panel.datasets),
        "better_than": [pair.b for pair in pairs if pair.winner == best],
        "not_told_from": [pair.b for pair in pairs if pair.winner is None],
    }


def _cheapest(
    merits: pd.DataFrame, best: str, seconds: pd.Series, test_fraction: float, alpha: float
) -> str | None:
    """The quickest method that the corrected t test does not find worse than the best.

    Each is tested on all the repeats that it shares with the best, and with no correction for
    the number of methods: a weaker test would let worse ones through. So would a method's own
    erratic scores, so it must also lie within one standard deviation of the best's.
    """
    if len(merits.dropna()) < 2 or seconds.isna().any():
        return None
    for name in seconds[seconds < seconds[best]].sort_values(kind="stable").index:
        both = merits[[best, name]].dropna()
        _, lead = corrected_t(differences(both[best], both[name]), test_fraction, alpha)
        if lead.low <= 0 and lead.estimate <= both[best].std():
            return str(name)
    return best


def _dataset_row(
    everyone: Panel, dataset: str, rows: pd.DataFrame, experiment: Experiment, options: Options
) -> dict[str, Any]:
    scores = everyone.scores.loc[dataset].dropna(axis=1, how="all")
    merits = rows.pivot(index="repeat", columns="_name", values="_score")
    merits *= 1 if everyone.higher_is_better else -1
    means, methods = scores.mean(), rows.drop_duplicates("_name").set_index("_name")
    best = means.index[rank_rows([means], everyone.higher_is_better)[0].argmin()]
    seconds, fraction = (
        methods["_seconds"],
        options.test_fraction or everyone.test_fraction(dataset),
    )
    is_cost = experiment.style.old_name(everyone.metric) in COSTS
    cheapest = None if is_cost else _cheapest(merits, best, seconds, fraction, options.alpha)
    return {
        "dataset": dataset,
        "method": best,
        **methods.loc[best, [*PARTS, *experiment.sweep]],
        "score": means[best],
        "seconds": seconds[best],
        "repeats": scores[best].count(),
        "cheapest": cheapest,
        "cheapest_score": means[cheapest] if cheapest else float("nan"),
        "cheapest_seconds": seconds[cheapest] if cheapest else float("nan"),
    }


def _time_notes(table: pd.DataFrame, experiment: Experiment) -> list[str]:
    if table["seconds"].isna().all():
        if not experiment.folders and not experiment.scores["learner"].any():
            return []  # Nobody expects times of a plain table.
        return ["No cheapest method is named: that needs the times in runs/."]
    notes = []
    if single := list(table["dataset"][table["repeats"] < 2]):
        where = counted(len(single), "data set")
        notes.append(f"Naming the cheapest method needs a second repeat, on {where}.")
    if experiment.manifest.get("kind") == "stacking":
        notes.append("The seconds are the combiner's, without the fitting of its library.")
    return notes


def _by_family(panel: Panel, everyone: Panel, found: dict[str, Resampled]) -> list[list[Resampled]]:
    """The resamples of the panel's methods, by family. Empty unless every data set has them."""
    if not all(name in found for name in panel.datasets):
        return []
    families: dict[str, list[Resampled]] = {}
    for name in panel.datasets:
        present = everyone.means.loc[name].dropna().index
        own = found[name].only(present.get_indexer(panel.methods))
        families.setdefault(panel.families.get(name, name), []).append(own)
    return list(families.values())


def _with_expectations(answer: Answer, experiment: Experiment, rows: pd.DataFrame) -> Answer:
    everyone, metric, sign = answer.panel, answer.metric, 1 if answer.higher_is_better else -1
    assert everyone is not None
    reason, found = why_no_estimate(experiment, metric), {}
    if experiment.folders and experiment.style.old_name(metric) in COSTS:
        reason = ""  # A time is no score of predictions.
    elif not reason:
        counted_cells = everyone.scores.stack().dropna().index
        cells = pd.MultiIndex.from_frame(rows[["dataset", "repeat", "_name"]])
        found = resamples(
            experiment, metric, rows[cells.isin(counted_cells)], everyone.methods, sign
        )
        if lacking := [name for name in everyone.datasets if name not in found]:
            reason = f"the predictions on {listed(lacking, 4)} are damaged, or all of one group"

    def figures(families: list[list[Resampled]]) -> dict[str, Any]:
        return asdict(expectation(families, sign, everyone.limits) if families else Expectation())

    own = [
        figures([[found[name]]] if name in found else []) for name in answer.by_dataset["dataset"]
    ]
    table, overall = answer.by_dataset.assign(**pd.DataFrame(own)), answer.overall
    if overall is not None and answer.comparison is not None:
        families = _by_family(answer.comparison.panel, everyone, found)
        overall = overall | (own[0] if len(own) == 1 else figures(families))
    return replace(answer, by_dataset=table, overall=overall, no_estimate=reason)


def _leaks(experiment: Experiment, winners: pd.DataFrame) -> dict[str, list[str]]:
    sweeps = {row["dataset"]: row for row in winners.to_dict("records")}
    return {
        each["name"]: each["leaks"]
        for each in experiment.facts
        if each.get("leaks") and each["name"] in sweeps
        if each.get("sweep", {}).items() <= sweeps[each["name"]].items()
    }


def find_answer(
    experiment: Experiment, metric: str | None = None, options: Options | None = None
) -> Answer:
    """Choose on `metric`, by default the first. A tie on a data set goes by overall rank."""
    options = options or Options()
    metric = metric or next(iter(experiment.metrics))
    experiment = with_costs(experiment, [metric])
    if metric not in experiment.metrics:
        hint = suggest(metric, experiment.metrics)
        raise InputError(f"{experiment.name} has no metric '{metric}'. {hint}")
    higher_is_better = not options.lower_is_better and experiment.metrics[metric] is not False
    columns = ["dataset", "method", *PARTS, *experiment.sweep]
    columns += [name for name in _FIGURES if name not in columns]
    is_published = experiment.scores["selection"] == PUBLISHED
    rows, notes = candidate_scores(
        replace(experiment, scores=experiment.scores[~is_published]), metric
    )
    if is_published.any():
        notes.append("Published scores are ranked and tested below, but cannot be the answer.")
    if rows.empty:
        has_scores = experiment.scores[metric].notna().any()
        why = "only oracles, which have seen the test rows," if has_scores else "no methods"
        notes = [f"There is no best method: {why} have scores."]
        return Answer(metric, higher_is_better, pd.DataFrame(columns=columns), notes=notes)
    wide = rows.pivot(index=["dataset", "repeat"], columns="_name", values="_score")
    scores, pairing_notes = _paired(wide.loc[rows["dataset"].unique(), rows["_name"].unique()])
    parts = dict(zip(rows["_name"], rows[PARTS].itertuples(index=False, name=None), strict=True))
    everyone = replace(
        panel_of(experiment, metric), scores=scores, higher_is_better=higher_is_better, parts=parts
    )
    panel, overall_notes = _overall_panel(everyone)
    comparison = overall = None
    if panel is not None:
        comparison = _against_the_best(panel, experiment, options)
        overall = _overall(comparison, rows, experiment.sweep)
        order = list(dict.fromkeys([*comparison.panel.methods, *scores]))
        everyone = replace(everyone, scores=scores[order])
    table = pd.DataFrame(
        [
            _dataset_row(everyone, dataset, own, experiment, options)
            for dataset, own in rows.groupby("dataset", sort=False)
        ],
        columns=columns,
    )
    notes += pairing_notes + overall_notes + _time_notes(table, experiment)
    planned = [each["name"] for each in experiment.facts]
    known = dict.fromkeys([*planned, *experiment.scores["dataset"]])
    if unscored := [name for name in known if name not in everyone.datasets]:
        notes.append(f"There is no answer for {listed(unscored, 4)}, for lack of scores.")
    answer = Answer(
        metric, higher_is_better, table, overall, comparison, notes, options.alpha, everyone
    )
    return _with_expectations(replace(answer, leaks=_leaks(experiment, table)), experiment, rows)
