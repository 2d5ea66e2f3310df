"""A learner with its settings chosen, ready to be bound to any training set."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from mcc.common.arrays import Floats
from mcc.common.errors import InputError
from mcc.common.threads import using_threads
from mcc.learners.base import Params, Trainer
from mcc.learners.problem import Problem
from mcc.learners.registry import kind_of
from mcc.learners.space import Space, make_space

Calibration = Literal["auto", "as-needed", "platt", "isotonic", "none"]


@dataclass(frozen=True, kw_only=True)
class Learner:
    """A built-in learner, with its settings, its search and its calibration."""

    trainer: type[Trainer]
    params: Params = field(default_factory=dict)
    seed: int = 0
    balanced: bool = False
    """Whether each class of the multiclass problem gets the same total weight."""
    search: Any = None
    """A name, a grid or a list of grids."""
    n_candidates: int | None = None
    """For a random search, how many to draw, with the seed `draw_seed`."""
    draw_seed: int = 0
    calibration: Calibration = "auto"
    key: str = ""
    """Keeps apart the fits of learners that share a memo."""

    @cached_property
    def space(self) -> Space:
        return make_space(self.search, self.n_candidates, self.draw_seed)

    @property
    def reads_table(self) -> bool:
        return False

    @property
    def gives_probabilities(self) -> bool:
        return self.trainer.gives_probabilities

    @property
    def calibrator(self) -> str | None:
        if self.calibration in ("auto", "as-needed"):
            return None if self.gives_probabilities else "platt"
        return None if self.calibration == "none" else self.calibration

    def check_takes_weights(self, purpose: str) -> None:
        if not self.trainer.takes_weights:
            raise no_weights(self.kind, purpose)

    @property
    def kind(self) -> str:
        """Its name in a config."""
        return kind_of(self.trainer)

    def check(self, candidate: Params) -> None:
        """Raise InputError for a search's candidate that cannot be fitted."""
        self.trainer.settings({**self.params, **candidate})

    @property
    def is_searched(self) -> bool:
        return self.search is not None

    @property
    def settings(self) -> Any:
        return self.trainer.settings(self.params)

    def params_of(self, choice: int) -> Params:
        return {**self.params, **self.space.candidates[choice]}

    def row_weights(self, problem: Problem) -> Floats | None:
        if not self.balanced:
            return problem.weights
        counts, labels = problem.counts, problem.labels
        balancing = len(labels) / (np.count_nonzero(counts) * counts[labels])
        return balancing if problem.weights is None else balancing * problem.weights

    def bind(self, problem: Problem, threads: int = 1) -> Trainer:
        """Return a trainer, which fits any labelling of the problem's rows."""
        fixed = {name: getattr(self.settings, name) for name in self.trainer.fixed}
        with using_threads(threads):
            trainer = self.trainer(problem.features, self.row_weights(problem), **fixed)
        trainer.splitter, trainer.threads = problem.splitter, threads
        return trainer


def no_weights(name: str, purpose: str) -> InputError:
    return InputError(
        f"{name} takes no sample_weight, so its rows cannot be weighted for {purpose}. "
        "Choose another learner, or go without."
    )
