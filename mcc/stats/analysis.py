"""All the comparisons that a request asks for, over one or more experiments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mcc.common.errors import InputError, notice, suggest
from mcc.common.prose import listed
from mcc.stats.answer import Answer, find_answer
from mcc.stats.compare import Comparison, compare
from mcc.stats.dataset_choice import with_chosen_datasets
from mcc.stats.experiment import Experiment
from mcc.stats.method_names import check_method_names, renamed
from mcc.stats.metric_names import has_unit, known_direction
from mcc.stats.options import Options
from mcc.stats.panels import Panel, gathered_notes, panels
from mcc.stats.published import with_published
from mcc.stats.reading import how_it_was_read
from mcc.stats.score_direction import rankable
from mcc.stats.times import with_costs


@dataclass(frozen=True)
class Analysis:
    """Everything that was compared in one experiment, as tables and reports show it."""

    experiment: Experiment
    panels: list[Panel]
    """By metric, then learner, then swept value. None is empty."""
    comparisons: list[Comparison]
    """One for each panel or, under the corrected t test, for each data set of each panel."""
    notes: list[str]
    """All that a reader must know: what is missing, and what was assumed."""
    options: Options = Options()  # noqa: RUF009  (it is frozen)

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """By metric."""
        return {each: find_answer(self.experiment, each, self.options) for each in self.metrics}

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(panel.metric for panel in self.panels))

    @property
    def reading(self) -> str:
        """How anyone else's table was read; empty for a results folder."""
        return how_it_was_read(self.experiment, self.metrics) if self.experiment.read_from else ""

    def panels_of(self, metric: str) -> list[Panel]:
        return [panel for panel in self.panels if panel.metric == metric]

    def comparisons_of(self, metric: str) -> list[Comparison]:
        return [each for each in self.comparisons if each.panel.metric == metric]


def _direction_notes(experiment: Experiment, metric: str, options: Options) -> list[str]:
    known = experiment.metrics[metric]
    if options.lower_is_better and known:
        return [f"Higher {metric} is better, but --lower-is-better ranks the lowest first."]
    if options.higher_is_better and known is False:
        return [f"Lower {metric} is better, but --higher-is-better ranks the highest first."]
    return []


def _as_asked(experiment: Experiment, metrics: list[str], options: Options) -> Experiment:
    """The experiment with the user's direction, units and style."""
    scores, directions, notes = experiment.scores, experiment.metrics, experiment.notes.copy()
    for metric in metrics:
        notes += _direction_notes(experiment, metric, options)
    if options.lower_is_better or options.higher_is_better:
        directions = dict.fromkeys(directions, options.higher_is_better)
    elif experiment.read_from and (losses := [m for m in metrics if directions[m] is False]):
        notes.append(
            f"Lower {listed(losses, 4)} is taken to be better, going by the name. Confirm that "
            "with --lower-is-better, or add --higher-is-better."
        )
    in_percent: tuple[str, ...] = ()
    if options.percent:
        in_percent = tuple(m for m in metrics if scores[m].abs().max() <= 1 and not has_unit(m))
        scores = scores.assign(**{metric: 100 * scores[metric] for metric in in_percent})
        if others := [metric for metric in metrics if metric not in in_percent]:
            notes.append(f"--percent changes only fractions, so not {listed(others)}.")
    names = {metric: options.rename.get(metric, metric) for metric in directions}
    if len({*names.values(), *experiment.keys}) < len(names) + len(experiment.keys):
        raise InputError("--rename: a metric would have another column's name. Give it its own.")
    fractions = experiment.test_fractions
    if options.test_fraction:
        fractions = dict.fromkeys(scores["dataset"], options.test_fraction)
    return replace(
        experiment,
        scores=scores.rename(columns=names),
        metrics={names[metric]: direction for metric, direction in directions.items()},
        notes=notes,
        test_fractions=fractions,
        style=options,
        in_percent=tuple(names[metric] for metric in in_percent),
    )


def _compared(panel: Panel, options: Options) -> tuple[Comparison, list[str]]:
    comparison = compare(panel, options)
    applied, notes = comparison.options, []
    if applied.test == "corrected-t" and panel.datasets[0] not in panel.test_fractions:
        notes.append("Each repeat is taken to test on a third of the rows; see --test-fraction.")
    if applied.test != options.test and options.test != Options.test:
        notes.append(f"With one data set, --test {options.test} gives way to {applied.test}.")
    if options.rope is not None and options.test != "bayes":
        notes.append("--rope has no effect without --test bayes.")
    if options.correction != applied.correction:
        notes.append("--correction shaffer has no effect with a control, or on nemenyi or bayes.")
    if options.control is not None and applied.control is None:
        notes.append(f"There is no {options.control} in {panel.group}, so all pairs are compared.")
    return comparison, notes


def _analyse_one(experiment: Experiment, metrics: list[str], options: Options) -> Analysis:
    experiment = _as_asked(experiment, metrics, options)
    metrics = [options.rename.get(name, name) for name in metrics]
    is_one_group = options.across_learners or options.published is not None
    found = [panel for name in metrics for panel in panels(experiment, name, is_one_group)]
    notes = [*experiment.notes, *gathered_notes(found)]
    found = [panel for panel in found if panel.datasets]
    tested = found
    if options.test == "corrected-t":
        if found and all(panel.repeats.max() < 2 for panel in found):
            raise InputError(
                f"--test corrected-t needs repeats, but {experiment.name} has one score for each "
                "data set and method. Give the score of each repeat, or choose another test."
            )
        tested = [panel.only(dataset) for panel in found for dataset in panel.datasets]
    comparisons = []
    for panel in tested:
        comparison, assumptions = _compared(panel, options)
        comparisons.append(comparison)
        notes += assumptions
    if len({panel.learner for panel in found}) > 1 and not any(c.pairs for c in comparisons):
        notes.append("Each learner has one method. To compare the learners, add --across-learners.")
    return Analysis(experiment, found, comparisons, list(dict.fromkeys(notes)), options)


def _chosen_metrics(experiment: Experiment, wanted: Sequence[str]) -> list[str]:
    by_lowercase = {name.lower(): name for name in experiment.metrics}
    names = (
        name if name in experiment.metrics else by_lowercase.get(name.lower()) for name in wanted
    )
    return [name for name in dict.fromkeys(names) if name is not None]


def _name_unnamed_metric(experiment: Experiment, wanted: Sequence[str]) -> Experiment:
    """A table that does not say what it measures takes the name given to it."""
    if len(wanted) != 1 or experiment.metrics != {"score": None} or wanted[0] in experiment.keys:
        return experiment
    scores = experiment.scores.rename(columns={"score": wanted[0]})
    return replace(experiment, scores=scores, metrics={wanted[0]: known_direction(wanted[0])})


def _joined(experiments: Sequence[Experiment], options: Options) -> Experiment:
    if len(experiments) > 1:
        raise InputError("--published joins one experiment. Name that one's folder.")
    if options.test == "corrected-t":
        raise InputError("--test corrected-t needs repeats, which published means lack.")
    (experiment,) = experiments
    metrics = _chosen_metrics(experiment, options.metrics or list(experiment.metrics))
    return with_published(experiment, metrics, options)


def analyse(
    experiments: Sequence[Experiment], options: Options, first_metric_only: bool = False
) -> list[Analysis]:
    """Compare the methods of each experiment. Every note is also given as a notice."""
    metrics = options.metrics
    experiments = [with_costs(_name_unnamed_metric(each, metrics), metrics) for each in experiments]
    for metric in metrics:
        if not any(_chosen_metrics(each, [metric]) for each in experiments):
            known = dict.fromkeys(name for each in experiments for name in each.metrics)
            raise InputError(f"--metric: these scores have no '{metric}'. {suggest(metric, known)}")
    if options.published is not None:
        experiments = [_joined(experiments, options)]
    experiments = with_chosen_datasets(experiments, options)
    check_method_names(experiments, options)
    if options.control is not None:
        options = replace(options, control=renamed(options.control, options.rename))
    analyses = []
    for experiment in experiments:
        own = list(experiment.metrics)[: 1 if first_metric_only else None]
        if chosen := _chosen_metrics(experiment, metrics or own):
            analyses.append(
                _analyse_one(experiment, rankable(experiment, chosen, options), options)
            )
        else:
            notice(f"{experiment.name} is left out: it has no {listed(metrics)}.")
    methods = dict.fromkeys(m for a in analyses for c in a.comparisons for m in c.panel.methods)
    if methods and options.control is not None and options.control not in methods:
        hint = suggest(options.control, methods)
        raise InputError(f"--control: no method is named '{options.control}'. {hint}")
    for analysis in analyses:
        for note in analysis.notes:
            notice(f"{analysis.experiment.name}: {note}" if len(experiments) > 1 else note)
    if not methods:
        raise InputError(
            f"{listed([each.name for each in experiments])}: no data set has a score for every "
            "method. Finish the runs, fill in the scores, or remove the methods that lack them."
        )
    return analyses
