"""Saying how someone's table of scores was read, and which option changes each part."""

from collections.abc import Sequence

from mcc.common.prose import counted, listed
from mcc.stats.experiment import Experiment


def _columns(names: Sequence[str]) -> str:
    return listed([f"'{name}'" if name else "the first column" for name in names])


def how_it_was_read(experiment: Experiment, metrics: Sequence[str]) -> str:
    scores, columns = experiment.scores, experiment.read_from
    datasets, methods = (list(scores[key].unique()) for key in ("dataset", "reduction"))
    n_repeats = scores.groupby(["dataset", "learner", "reduction"])["repeat"].nunique().max()
    clauses = [
        f"{counted(len(datasets), 'data set')} from {_columns(columns['dataset'])}"
        if columns["dataset"]
        else "one data set",
        f"{counted(len(methods), 'method')} ({listed(methods, 4)}) from "
        f"{_columns(columns['method']) or 'the header'}",
        f"up to {counted(n_repeats, 'repeat')} from {_columns(columns['repeat'])}"
        if columns["repeat"]
        else "no repeats",
    ]
    if len(datasets) == 1 and (fraction := experiment.test_fractions.get(datasets[0])):
        clauses[-1] += (
            f", each testing 1/{1 / fraction:.0f} of the rows unless --test-fraction says"
        )
    if experiment.sweep:
        clauses.append(f"a comparison for each value of {_columns(experiment.sweep)}")
    for side, is_lower in (("higher", False), ("lower", True)):
        if names := [each for each in metrics if (experiment.metrics[each] is False) == is_lower]:
            clauses.append(f"{listed(names, 4)}, where {side} is better")
    return (
        f"Read as {'; '.join(clauses)}. To change that: --dataset-column, --method-column, "
        "--repeat-column, --metric, --lower-is-better or --higher-is-better."
    )
