"""The reductions by name."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from mcc.errors import InputError, suggest
from mcc.learners.settings import check_names
from mcc.reductions import competence, kde, output_codes, ppc, preferences, voting
from mcc.reductions.base import Reduction
from mcc.reductions.btc import BinaryTree
from mcc.reductions.ddag import DecisionGraph
from mcc.reductions.direct import Multiclass
from mcc.reductions.hastie_tibshirani import HastieTibshirani
from mcc.reductions.nest import Nesting
from mcc.reductions.own_rule import OwnRule
from mcc.reductions.wu_lin_weng import WuLinWeng

REDUCTIONS: dict[str, type[Reduction]] = {
    "multi": Multiclass,
    "ova": output_codes.OneAgainstAll,
    "ova-hamming": output_codes.OneAgainstAllHamming,
    "all-pairs": output_codes.AllPairs,
    "all-pairs-squared": output_codes.AllPairsSquared,
    "vpc": voting.Vote,
    "wv": voting.WeightedVote,
    "ht": HastieTibshirani,
    "wlw": WuLinWeng,
    "ppc": ppc.PPC,
    "ppc-no-pair": ppc.PPCNoPair,
    "ppc-no-weight": ppc.PPCNoWeight,
    "ppc-no-pair-and-no-weight": ppc.PPCNeither,
    "ddag": DecisionGraph,
    "lvpc": preferences.ValuedPreference,
    "nd": preferences.NonDominance,
    "btc": BinaryTree,
    "nest": Nesting,
    "dcs": competence.DynamicSelection,
    "drcw": competence.DistanceWeighting,
    "kde": kde.PerClassKDE,
    "kde-global": kde.GlobalKDE,
    "ecoc-exhaustive": output_codes.Exhaustive,
    "ecoc-dense": output_codes.DenseRandom,
    "ecoc-sparse": output_codes.SparseRandom,
    "ecoc-minimal": output_codes.Minimal,
    "ecoc": output_codes.OwnCode,
}


def make_reduction(kind: str | Callable[..., Any], params: Mapping[str, Any]) -> Reduction:
    """Return the reduction of a name, or of a user's coupling rule."""
    if callable(kind):
        return OwnRule(function=kind, params=dict(params))
    if not isinstance(kind, str) or kind not in REDUCTIONS:
        raise InputError(f"There is no reduction {kind!r}. {suggest(kind, REDUCTIONS)}")
    reduction = REDUCTIONS[kind]
    check_names(params, reduction.model_fields, f"The reduction {kind}")
    try:
        return reduction(**params)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"The setting {first['loc'][0]!r} of {kind}: {first['msg']}.") from error
