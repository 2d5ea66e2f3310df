"""A reduction under other settings, as its search tries them."""

from collections.abc import Mapping
from typing import Any

from mcc.common.errors import InputError
from mcc.learners.base import Params
from mcc.learners.space import make_space
from mcc.reductions.base import Reduction
from mcc.reductions.own_rule import OwnRule
from mcc.reductions.registry import make_reduction


def candidates_of(search: Any) -> list[Params]:
    """Return the settings of a grid or a list of grids, in GridSearchCV's order."""
    if search is not None and not isinstance(search, Mapping | list | tuple):
        raise InputError("A reduction's search lists values, as in {power: [1, 2, 4]}.")
    space = make_space(search)
    return [space.candidates[choice] for choice in space.first]


def settings_of(reduction: Reduction) -> dict[str, Any]:
    return dict(reduction.params if isinstance(reduction, OwnRule) else reduction)


def with_settings(reduction: Reduction, settings: Params) -> Reduction:
    if isinstance(reduction, OwnRule):
        return make_reduction(reduction.function, {**reduction.params, **settings})
    return make_reduction(reduction, settings) if settings else reduction


def first_candidate(kind: Any, params: Params, search: Any) -> Reduction:
    """Like `make_reduction`, but a setting that the search always gives needs no default."""
    first, *others = candidates_of(search)
    always = {name: value for name, value in first.items() if all(name in c for c in others)}
    return make_reduction(kind, {**params, **always})
