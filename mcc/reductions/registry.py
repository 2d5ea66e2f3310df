"""The reductions by name."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from mcc.common.errors import InputError, suggest
from mcc.reductions import competence, kde, output_codes, ppc, preferences, voting
from mcc.reductions.base import Reduction
from mcc.reductions.btc import BinaryTree
from mcc.reductions.ddag import DecisionGraph
from mcc.reductions.direct import Multiclass
from mcc.reductions.hastie_tibshirani import HastieTibshirani
from mcc.reductions.kde_tuned import TunedKDE
from mcc.reductions.nest import Nesting
from mcc.reductions.nested_dichotomies import NestedDichotomies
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
    "kde-tuned": TunedKDE,
    "nested-dichotomies": NestedDichotomies,
    "ecoc-exhaustive": output_codes.Exhaustive,
    "ecoc-dense": output_codes.DenseRandom,
    "ecoc-sparse": output_codes.SparseRandom,
    "ecoc-minimal": output_codes.Minimal,
    "ecoc": output_codes.OwnCode,
}

REDUCTION_NAMES = {kind: name for name, kind in REDUCTIONS.items()}


def _imported(path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {path}: {error}. Correct that dotted path.") from error


def make_reduction(kind: Any, params: Mapping[str, Any]) -> Reduction:
    """Return the reduction of a name, a dotted path, a class, an instance or a function."""
    if isinstance(kind, str) and kind in REDUCTIONS:
        return REDUCTIONS[kind].checked(params, f"The reduction {kind}")
    if isinstance(kind, str) and "." in kind:
        kind = _imported(kind)
    if isinstance(kind, Reduction):
        kind, params = type(kind), {**dict(kind), **params}
    if isinstance(kind, type) and issubclass(kind, Reduction):
        return kind.checked(params, f"The reduction {kind.__name__}")
    if isinstance(kind, type):
        raise InputError(f"{kind.__name__} must subclass mcc.Reduction or mcc.Coupling.")
    if callable(kind):
        return OwnRule(function=kind, params=dict(params))
    raise InputError(f"There is no reduction {kind!r}. {suggest(kind, REDUCTIONS)}")
