"""A method: all the choices that make one multiclass classifier out of a learner."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError
from mcc.learners.base import Params
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.reductions.base import Reduction
from mcc.reductions.decoding import Ties
from mcc.reductions.direct import Multiclass
from mcc.reductions.search import candidates_of, with_settings
from mcc.reductions.wu_lin_weng import WuLinWeng
from mcc.selection.criterion import Criterion


@dataclass(frozen=True)
class Method:
    """What to fit: a learner or a stack, a reduction, and how hyperparameters are chosen.

    It holds settings only. A config and an estimator each build one, for `fit_method`.
    """

    learner: Learner
    reduction: Reduction
    selection: str = "shared"
    criterion: Criterion = field(default_factory=Criterion)
    ties: Ties = "larger-class"
    rest_learner: Learner | None = None
    """Another learner for the columns that the reduction offers to one."""
    search: Any = None
    """A grid over the reduction's settings."""

    def __post_init__(self) -> None:
        if isinstance(self.reduction, Multiclass) and not self.learner.trainer.multiclass:
            raise InputError("This learner has no multiclass form of its own. Use wlw for multi.")
        if self.rest_learner and not self.reduction.takes_rest_learner:
            raise InputError("Only ppc has pair-against-rest models. Remove their learner.")

    @cached_property
    def candidates(self) -> list[tuple[Params, "Method"]]:
        """Each setting that the reduction's search tries, with the method under it."""
        return [
            (settings, replace(self, reduction=with_settings(self.reduction, settings)))
            for settings in candidates_of(self.search)
        ]

    @classmethod
    def alone(cls, learner: Learner, ties: Ties = "first") -> "Method":
        """Return a learner on all classes at once, or else on coupled pairs of them."""
        if learner.trainer.multiclass:
            return cls(learner, Multiclass(), ties=ties)
        return cls(learner, WuLinWeng())

    @property
    def reads_table(self) -> bool:
        """Whether an outside learner may want the user's own rows."""
        return any(each and each.reads_table for each in (self.learner, self.rest_learner))

    @property
    def is_uncalibrated(self) -> bool:
        """Whether the decoder is to read margins, and no calibrator is fitted."""
        if self.learner.calibration != "as-needed":
            return self.learner.calibration == "none"
        return not (self.reduction.needs_probabilities or self.learner.gives_probabilities)

    def learners_of(self, code: Code) -> list[tuple[Learner, Ints]]:
        """Return the main learner and any other, each with the places of its columns."""
        if self.rest_learner:
            n_own = len(code) - self.reduction.n_rest_columns(code.n_classes)
            own, rest = np.split(np.arange(len(code)), [n_own])
            return [(self.learner, own), (self.rest_learner, rest)]
        learner = (
            replace(self.learner, calibration="none") if self.is_uncalibrated else self.learner
        )
        return [(learner, np.arange(len(code)))]
