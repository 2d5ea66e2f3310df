"""Ways to choose each subproblem's hyperparameters (Reid 2010, Sections 4.1.2 and 4.3)."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, notice, suggest
from mcc.learners.space import AS_GIVEN
from mcc.selection.decomposition import Decomposition
from mcc.selection.fit_cache import grouped
from mcc.selection.objective import Objective

MULTICLASS = -1
MOST_JOINT_COMBINATIONS = 10_000
MOST_SWEEPS = 10


class Curves(NamedTuple):
    """The validation scores of one stage's candidates."""

    subproblems: Ints
    """Columns of the code, or MULTICLASS."""
    depth: int
    stage: range
    scores: Floats
    """(subproblems, candidates)."""


@dataclass
class Selected:
    """What a strategy chose for each subproblem, and the scores that it saw."""

    choices: Ints
    curves: list[Curves] = field(default_factory=list)
    validation: float | None = None
    """The score that the strategy maximised: multiclass, or the mean over subproblems."""
    how: str = ""
    """For full-joint, "exact" or "coordinate-ascent"."""


def as_given(objective: Objective) -> Selected:
    """No search: the learner's own settings."""
    return Selected(np.full(objective.n_subproblems, AS_GIVEN))


def _share(objective: Objective, by_subproblems: bool) -> Selected:
    selected, columns = as_given(objective), np.arange(objective.n_subproblems)
    stage: range | None = objective.space.first
    for depth in itertools.count():
        if stage is None:
            break
        if not by_subproblems:
            curve = objective.overall(stage, np.tile(np.arange(len(stage)), (len(columns), 1)))
            selected.curves.append(Curves(np.array([MULTICLASS]), depth, stage, curve[:1]))
        # A run keeps each subproblem's own curve too, for the reports.
        if by_subproblems or objective.is_of_a_run:
            own = objective.of_subproblems(stage)
            selected.curves.append(Curves(columns, depth, stage, own[:, 0]))
        curve = own.mean(axis=0) if by_subproblems else curve
        best = objective.criterion.best(curve)
        selected.choices[:], selected.validation = stage[best], curve[0, best]
        stage = objective.space.after(stage[best])
    return selected


def shared(objective: Objective) -> Selected:
    """One setting for all subproblems, chosen by the multiclass score."""
    return _share(objective, by_subproblems=False)


def shared_sub(objective: Objective) -> Selected:
    """One setting for all subproblems, chosen by their mean binary score."""
    return _share(objective, by_subproblems=True)


def independent(objective: Objective) -> Selected:
    """Each subproblem gets the setting with its own best binary score."""
    selected, scores = as_given(objective), np.zeros(objective.n_subproblems)
    waiting = [(0, objective.space.first, np.arange(len(scores)))]
    while waiting:
        depth, stage, columns = waiting.pop(0)
        curves = objective.of_subproblems(stage, columns)
        best = objective.criterion.best(curves)
        selected.curves.append(Curves(columns, depth, stage, curves[:, 0]))
        selected.choices[columns] = stage.start + best
        scores[columns] = curves[np.arange(len(best)), 0, best]
        later: dict[range, list[Ints]] = {}
        for place, its in grouped(best):
            if following := objective.space.after(stage[place]):
                later.setdefault(following, []).append(columns[its])
        waiting += [(depth + 1, each, np.sort(np.concatenate(its))) for each, its in later.items()]
    selected.validation = scores.mean()
    return selected


def _try_every_combination(objective: Objective, stage: range) -> Selected:
    trials = np.array(list(itertools.product(range(len(stage)), repeat=objective.n_subproblems))).T
    curve = objective.overall(stage, trials)
    best = objective.criterion.best(curve)
    return Selected(stage.start + trials[:, best], [], curve[0, best], "exact")


def _ascend(objective: Objective, stage: range, start: Ints) -> Selected:
    places, unmoved = start - stage.start, 0
    for turn in range(MOST_SWEEPS * len(places)):
        at, trials = turn % len(places), np.repeat(places[:, None], len(stage), axis=1)
        trials[at] = np.arange(len(stage))
        curve = objective.overall(stage, trials)
        # The present choice goes first, so that only a strictly better one replaces it.
        order = [places[at], *range(len(stage))]
        best = order[objective.criterion.best(curve[:, order])]
        unmoved, places[at] = (unmoved + 1 if best == places[at] else 1), best
        if unmoved == len(places):
            break
    else:
        notice(f"Full-joint's coordinate ascent was still rising after {MOST_SWEEPS} sweeps.")
    return Selected(stage.start + places, [], curve[0, best], "coordinate-ascent")


def full_joint(objective: Objective) -> Selected:
    """All subproblems' settings together: exact if few, else by ascent from the shared best."""
    start = shared(objective)
    stage = objective.space.stage_of(int(start.choices[0]))
    if len(stage) ** objective.n_subproblems <= MOST_JOINT_COMBINATIONS:
        selected = _try_every_combination(objective, stage)
    else:
        notice(
            f"Full-joint has more than {MOST_JOINT_COMBINATIONS:,} combinations here, so it is a "
            "coordinate ascent from the shared optimum, and not exact. Each such run says so."
        )
        selected = _ascend(objective, stage, start.choices)
    selected.curves = start.curves
    return selected


STRATEGIES: dict[str, Callable[[Objective], Selected]] = {
    "none": as_given,
    "shared": shared,
    "shared-sub": shared_sub,
    "independent": independent,
    "shared-oracle": shared,
    "independent-oracle": independent,
    "full-joint": full_joint,
}


def is_oracle(selection: str) -> bool:
    return selection.endswith("-oracle")


def check_selection(selection: object) -> None:
    if not isinstance(selection, str) or selection not in STRATEGIES:
        raise InputError(f"There is no selection {selection!r}. {suggest(selection, STRATEGIES)}")


def _tune(parts: Decomposition, share: int, selection: str, rest: Ints | None = None) -> Selected:
    cache, columns, _ = parts.shares[share]
    if selection == "none" or not cache.learner.is_searched or not len(columns):
        return Selected(np.full(len(columns), AS_GIVEN))
    return STRATEGIES[selection](Objective(parts, share, is_oracle(selection), rest))


def select(parts: Decomposition) -> Selected:
    """Choose each subproblem's hyperparameters by the method's strategy.

    A second learner has a space of its own, so it is tuned first, subproblem by subproblem.
    """
    if len(parts.shares) == 1:
        return _tune(parts, 0, parts.method.selection)
    rest = _tune(parts, 1, "independent").choices
    selected = _tune(parts, 0, parts.method.selection, rest)
    selected.choices = np.concatenate([selected.choices, rest])
    return selected
