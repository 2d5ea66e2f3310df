"""Search spaces. A search has stages, and a stage's candidates may depend on the one before."""

import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from mcc.common import limits
from mcc.common.errors import InputError, suggest
from mcc.learners.base import Params

AS_GIVEN = 0
"""The choice of the learner's own settings, with no search."""


class Space:
    """Candidate settings. A choice is a place in `candidates`, and a stage a range of them."""

    def __init__(self, *stages: Iterable[Params]) -> None:
        self.candidates: list[Params] = []
        self._stages: list[range] = []
        for stage in ([{}], *stages):
            start = len(self.candidates)
            self.candidates += list(stage) or [{}]
            self._stages.append(range(start, len(self.candidates)))
        self.first = self._stages[bool(stages)]

    def stage_of(self, choice: int) -> range:
        return next(stage for stage in self._stages if choice in stage)

    def after(self, choice: int) -> range | None:
        """Return the stage that follows a choice, if any."""
        return None

    @property
    def n_candidates(self) -> int:
        """How many a search tries."""
        return len(self.first) + len(self.after(self.first[0]) or ())


NO_SEARCH = Space()


class SVM121(Space):
    """A 7 x 7 grid chooses C, then 72 values choose gamma at that C (Reid 2010, 4.2.1.2)."""

    def __init__(self) -> None:
        coarse, fine = (
            (2.0 ** np.linspace(*span)).tolist() for span in [(-5, 15, 7), (-40, 15, 72)]
        )
        gammas = ([{"C": cost, "gamma": gamma} for gamma in fine] for cost in coarse)
        super().__init__(ParameterGrid({"C": coarse, "gamma": coarse}), *gammas)

    def after(self, choice: int) -> range | None:
        return self._stages[2 + self.first.index(choice) // 7] if choice in self.first else None


SEARCHES = {"svm121": SVM121}


@cache
def _named(name: str) -> Space:
    return SEARCHES[name]()


def _drawn(search: Any, n_candidates: Any, seed: int) -> list[Params]:
    if isinstance(n_candidates, bool) or not isinstance(n_candidates, int) or n_candidates < 1:
        raise InputError(f"n_candidates is {n_candidates!r}. Make it a whole number, 1 or more.")
    limits.GRID.check(n_candidates, "n_candidates")
    with warnings.catch_warnings(action="ignore"):  # A smaller grid is simply tried whole.
        drawn = list(ParameterSampler(search, n_candidates, random_state=seed % 2**32))
    return [{k: v.item() if isinstance(v, np.generic) else v for k, v in c.items()} for c in drawn]


def make_space(search: Any, n_candidates: int | None = None, seed: int = 0) -> Space:
    """Return a named search, a grid in GridSearchCV's order, or RandomizedSearchCV's draws."""
    if n_candidates is not None and not isinstance(search, Mapping | list | tuple):
        raise InputError("n_candidates needs a search with values or distributions to draw from.")
    if search is None:
        return NO_SEARCH
    if isinstance(search, str):
        if search not in SEARCHES:
            raise InputError(f"There is no search named {search!r}. {suggest(search, SEARCHES)}")
        return _named(search)
    try:
        if n_candidates is not None:
            return Space(_drawn(search, n_candidates, seed))
        grid = ParameterGrid(search)
        limits.GRID.check(grid.__len__(), "The search grid")
        return Space(grid)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{str(error).rstrip('.')}. A search is a name, or a list of values for each setting, "
            "such as {C: [0.1, 1, 10]}. To draw from distributions, give n_candidates too."
        ) from error
