"""The combiners by name, with their settings."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from mcc.common.errors import InputError, suggest
from mcc.common.settings import Count, Number, Positive, PositiveCount, Settings
from mcc.stacking.combiners import baselines, bayesian, penalised, unpenalised
from mcc.stacking.combiners.base import Combination, Validation
from mcc.stacking.combiners.custom import Custom
from mcc.stacking.combiners.elastic_net import PENALTIES
from mcc.stacking.combiners.ensemble_selection import ensemble_selection
from mcc.stacking.combiners.lars import FRACTIONS, lars
from mcc.stacking.combiners.log_linear import log_linear
from mcc.stacking.combiners.ridge import THESIS_PENALTIES

Combiner = Callable[[Validation], Combination]

_AS_LIST = BeforeValidator(lambda value: [value] if np.isscalar(value) else value)
_Grid = Annotated[list[Positive], Field(min_length=1), _AS_LIST]
_Fractions = Annotated[list[Annotated[Number, Field(ge=0, le=1)]], Field(min_length=1), _AS_LIST]


class _Ridge(Settings):
    """The penalties to choose from, and whether all classes take the same."""

    penalty: _Grid = Field(list(THESIS_PENALTIES))
    shared: bool = False


class _SharedRidge(_Ridge):
    """As for ridge, but shared by default."""

    shared: bool = True


class _Lasso(Settings):
    """As for ridge, with the lasso's own grid."""

    penalty: _Grid = Field(list(PENALTIES))
    shared: bool = False


class _ElasticNet(_Lasso):
    """As for the lasso, with the lasso's share of the penalty."""

    alpha: Annotated[Number, Field(gt=0, le=1)] = 0.95


class _Lars(Settings):
    """The fractions of the saturated fit's L1 norm to choose from."""

    fraction: _Fractions = Field(list(FRACTIONS))


class _BayesianLasso(Settings):
    """How many times the sampler draws each weight."""

    sweeps: PositiveCount = 1000


class _EnsembleSelection(Settings):
    """The greedy steps, the members to start with, and the runs on half libraries."""

    steps: PositiveCount = 50
    start: Count = 0
    bags: Count = 0


class _LogLinear(Settings):
    """How hard the weights are drawn toward equal."""

    penalty: Positive = 3.0


class CombinerKind(NamedTuple):
    """A built-in combiner: its function, its settings, and its line in `mcc list`."""

    fit: Callable[..., Combination]
    settings: type[Settings]
    summary: str
    citation: str


_REID = "Reid 2010"
COMBINERS = {
    "select-best": CombinerKind(baselines.select_best, Settings, "The most accurate member", _REID),
    "vote": CombinerKind(baselines.vote, Settings, "One vote for each member", _REID),
    "average": CombinerKind(baselines.average, Settings, "The mean of the probabilities", _REID),
    "sg-linear": CombinerKind(
        unpenalised.linear, Settings, "StackingC by least squares", "Seewald 2002"
    ),
    "sg-ridge": CombinerKind(penalised.ridge, _Ridge, "StackingC by ridge regression", _REID),
    "sg-lasso": CombinerKind(penalised.elastic_net, _Lasso, "StackingC by the lasso", _REID),
    "sg-lars": CombinerKind(lars, _Lars, "The lasso at fractions of the saturated fit", _REID),
    "sg-elastic-net": CombinerKind(
        penalised.elastic_net, _ElasticNet, "StackingC by the elastic net", _REID
    ),
    "sg-nonnegative": CombinerKind(
        unpenalised.nonnegative, Settings, "StackingC with no negative weight", _REID
    ),
    "sg-shared": CombinerKind(
        penalised.ridge, _SharedRidge, "sg-ridge with one penalty for all classes", _REID
    ),
    "sg-full": CombinerKind(
        penalised.multi_response,
        _Ridge,
        "Ridge regression on every class's probabilities",
        "Ting & Witten 1999",
    ),
    "sg-bayes-ridge": CombinerKind(
        bayesian.bayesian_ridge, Settings, "The posterior mean under a Gaussian prior", _REID
    ),
    "sg-bayes-lasso": CombinerKind(
        bayesian.bayesian_lasso,
        _BayesianLasso,
        "The posterior mean under a Laplace prior",
        "Park & Casella 2008",
    ),
    "ensemble-selection": CombinerKind(
        ensemble_selection, _EnsembleSelection, "A greedily grown average", "Caruana et al. 2004"
    ),
    "log-linear": CombinerKind(
        log_linear, _LogLinear, "A weighted geometric mean, drawn toward equal", "Heskes 1998"
    ),
}


def make_combiner(kind: str | Callable[..., Any], params: Mapping[str, Any]) -> Combiner:
    """Return the combiner of a name, with its settings checked, or of a user's function."""
    if callable(kind):
        return partial(Custom.fit, kind, dict(params))
    if not isinstance(kind, str) or kind not in COMBINERS:
        raise InputError(f"There is no combiner {kind!r}. {suggest(kind, COMBINERS)}")
    entry = COMBINERS[kind]
    return partial(entry.fit, **dict(entry.settings.checked(params, kind)))
