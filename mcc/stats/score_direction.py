"""Whether the highest or the lowest of someone's scores is best, where no name says."""

from collections.abc import Sequence

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.stats.experiment import Experiment
from mcc.stats.metric_names import known_direction, words
from mcc.stats.options import Options


def _are_plainly_accuracies(scores: pd.Series) -> bool:
    """Say whether they are fractions or percentages, most of them in the upper half."""
    top = 1 if scores.max() <= 1 else 100
    return scores.dropna().between(0, top).all() and scores.median() >= top / 2


def _is_higher_better(experiment: Experiment, metric: str) -> bool:
    """The file's name, such as `errors.csv`, outweighs the look of its only metric."""
    by_file = None
    if len(experiment.metrics) == 1:
        by_file = known_direction(words(experiment.name).replace("win tie loss", ""))
    return _are_plainly_accuracies(experiment.scores[metric]) if by_file is None else by_file


def rankable(experiment: Experiment, metrics: Sequence[str], options: Options) -> list[str]:
    """Return the metrics whose direction is settled. Refuse another if it is first or asked for."""
    if options.lower_is_better or options.higher_is_better:
        return list(metrics)
    unnamed = [metric for metric in metrics if experiment.metrics[metric] is None]
    doubtful = [metric for metric in unnamed if not _is_higher_better(experiment, metric)]
    if doubtful and (options.metrics or doubtful[0] == metrics[0]):
        raise InputError(
            f"{experiment.name}: cannot tell whether the highest or the lowest '{doubtful[0]}' is "
            "best. Add --higher-is-better or --lower-is-better."
        )
    if doubtful:
        notice(f"Left out {listed(doubtful, 4)}: no name says which way is better. See --metric.")
    return [metric for metric in metrics if metric not in doubtful]
