"""From config entries to the learners and methods that a run fits."""

from dataclasses import replace
from typing import NamedTuple

from mcc.common.errors import InputError
from mcc.config.build import (
    build_metric,
    build_value,
    function_or_name,
    plain_learner,
)
from mcc.config.reductions import LearnerEntry, ReductionEntry, SearchedSpec
from mcc.config.user_code import UserCode
from mcc.learners.build import with_options
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideLearner
from mcc.reductions.base import Reduction
from mcc.reductions.decoding import Ties
from mcc.reductions.search import first_candidate
from mcc.selection.criterion import Criterion
from mcc.selection.method import Method


def _can_be_balanced(learner: Learner) -> bool:
    """Say whether it takes row weights, and does not weigh the classes itself."""
    try:
        learner.check_takes_weights("balanced classes")
    except InputError:
        return False
    own = learner.estimator.get_params() if isinstance(learner, OutsideLearner) else {}
    return not any(value is not None and "class_weight" in name for name, value in own.items())


def build_learner(
    spec: SearchedSpec, entry: LearnerEntry, code: UserCode, seed: int = 0
) -> Learner:
    """`spec` is the learner's own entry, or that of its partner for the rest models."""
    plain, search = plain_learner(spec.kind, spec.params, code, entry.input), spec.search
    balanced = _can_be_balanced(plain) if entry.class_weight == "auto" else bool(entry.class_weight)
    learner = with_options(
        plain, build_value(search, code), spec.n_candidates, seed, entry.calibration, balanced
    )
    return learner if spec is entry else replace(learner, key=code.key_of(spec.model_dump()))


def build_criterion(entry: LearnerEntry, code: UserCode) -> Criterion:
    assert entry.search_metric and entry.search_ties
    name = code.key_of([entry.search_metric.model_dump(), entry.search_ties])
    return Criterion(build_metric(entry.search_metric, code), entry.search_ties, name)


def build_reduction(entry: ReductionEntry, code: UserCode) -> Reduction:
    return first_candidate(function_or_name(entry.kind, code), entry.params, entry.search)


class MethodSpec(NamedTuple):
    """A method as plain config data, which can travel to a worker."""

    learner: LearnerEntry
    reduction: ReductionEntry
    selection: str
    ties: Ties
    seed: int

    @property
    def is_searched(self) -> bool:
        """Whether the learner, the reduction or the rest models' learner is tuned."""
        owners = filter(None, [self.reduction, self.reduction.rest_learner])
        return self.selection != "none" or any(each.search is not None for each in owners)

    def build(self, code: UserCode) -> Method:
        entry, rest = self.learner, self.reduction.rest_learner
        return Method(
            build_learner(entry, entry, code, self.seed),
            build_reduction(self.reduction, code),
            self.selection,
            build_criterion(entry, code),
            self.ties,
            build_learner(rest, entry, code, self.seed) if rest else None,
            self.reduction.search,
        )
