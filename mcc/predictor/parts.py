"""A predictor as JSON and plain arrays, and back. Only what `PARTS` lists is ever rebuilt.

A part is a dataclass, a named tuple, or a function under `functools.partial`. It may have
`trimmed()`, which gives an equal part that holds less, and `check()`, which refuses arrays that
would lead a kernel astray. The names here and the parts' fields are part of the model format.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mcc.common.arrays import require
from mcc.data.features import Features
from mcc.learners.base import Query
from mcc.predictor.predictor import Predictor
from mcc.reductions.registry import REDUCTION_NAMES, REDUCTIONS

PARTS = {
    "predictor": "predictor.predictor:Predictor",
    "schema": "data.schema:Schema",
    "column": "data.schema:Column",
    "one-hot": "data.scaling:OneHot",
    "standardiser": "data.scaling:Standardiser",
    "range-scaler": "data.scaling:RangeScaler",
    "decoded": "selection.fitting:DecodedModel",
    "committees": "selection.committee:Committees",
    "committee": "selection.committee:Committee",
    "committee-part": "selection.committee:Part",
    "code": "learners.code:Code",
    "isotonic": "learners.calibration:Isotonic",
    "constant": "learners.base:ConstantModel",
    "some-classes": "learners.base:SomeClasses",
    "model-list": "learners.base:ModelList",
    "outside-model": "learners.outside:OutsideModel",
    "coordinates": "learners.points:Coordinates",
    "kernel": "learners.points:Kernel",
    "expansions": "learners.expansions:Expansions",
    "multinomial": "learners.linear.logistic:Multinomial",
    "kernel-ridge": "learners.linear.least_squares:KernelRidgeModel",
    "kernel-svm": "learners.svm.multiclass:KernelSVM",
    "class-rows": "learners.svm.multiclass:ClassRows",
    "libsvm-kernel": "learners.svm.pair:LibsvmKernel",
    "neighbours": "learners.knn:Neighbours",
    "network": "learners.mlp.network:Network",
    "trees": "learners.trees.model:Trees",
    "binary-trees": "learners.trees.model:BinaryTrees",
    "c45": "learners.trees.c45:C45Tree",
    "bagged-trees": "learners.trees.bagging:BaggedTrees",
    "adaboost": "learners.trees.adaboost:BoostedTrees",
    "on-numbers": "learners.trees.extra:OnNumbers",
    "stack": "stacking.stack:Stack",
    "blend": "stacking.combiners.base:Blend",
    "log-linear": "stacking.combiners.log_linear:LogLinearPool",
    "majority-vote": "stacking.combiners.baselines:MajorityVote",
    "own-combiner": "stacking.combiners.custom:Custom",
    "decoder": "reductions.decoding:FittedDecoder",
    "own-rule": "reductions.own_rule:OwnRule",
    "decode-multi": "reductions.direct:_decode",
    "decode-coupling": "reductions.base:_decode",
    "decode-ppc": "reductions.ppc:_decode",
    "decode-votes": "reductions.voting:votes",
    "decode-weighted-votes": "reductions.voting:weighted_votes",
    "decode-code": "reductions.output_codes:_decode",
    "decode-nest": "reductions.nest:_decode",
    "decode-dichotomies": "reductions.nested_dichotomies:_decode",
    "decode-btc": "reductions.btc:_descend",
    "class-tree": "reductions.btc:ClassTree",
    "decode-by-neighbours": "reductions.competence:_decode",
    "placer": "reductions.competence:Placer",
    "decode-kde": "reductions.kde:_per_class",
    "decode-kde-global": "reductions.kde:_jointly",
    "decode-kde-tuned": "reductions.kde_tuned:_decode",
    "score-space": "reductions.score_space:ScoreSpace",
    "densities": "reductions.kde_tuned:Densities",
}
_NAMES = {f"mcc.{path}": name for name, path in PARTS.items()}


def _name_of(thing: Any) -> str | None:
    return _NAMES.get(f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}")


def _fields(part: Any) -> dict[str, Any]:
    if is_dataclass(part):
        return {each.name: getattr(part, each.name) for each in fields(part)}
    return part._asdict() if hasattr(part, "_asdict") else dict(part)


@dataclass
class StoredPredictor:
    """`nodes` is JSON, in which {"node": n} stands for an earlier node. The last is the whole."""

    nodes: list[dict[str, Any]] = field(default_factory=list)
    arrays: list[NDArray[Any]] = field(default_factory=list)
    outside: list[Any] = field(default_factory=list)
    """The objects that are not mcc's, such as another library's fitted classifier."""

    def _add(self, value: Any, seen: dict[int, tuple[Any, int]]) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value) in (list, tuple):
            return [self._add(each, seen) for each in value]
        if id(value) not in seen:  # What several parts share is stored once.
            self.nodes.append(self._node(value, lambda each: self._add(each, seen)))
            seen[id(value)] = value, len(self.nodes) - 1
        return {"node": seen[id(value)][1]}

    def _node(self, value: Any, add: Callable[[Any], Any]) -> dict[str, Any]:
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"objects": add(value.ravel().tolist()), "shape": value.shape}
        if isinstance(value, np.ndarray):
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if isinstance(value, sparse.csr_array):
            return {"sparse": add([value.data, value.indices, value.indptr]), "shape": value.shape}
        if isinstance(value, dict):
            return {"items": add(list(value.items()))}
        if isinstance(value, partial) and _name_of(value.func):
            return {"function": _name_of(value.func), "arguments": add(value.args)}
        if _name_of(value):
            return {"function": _name_of(value), "arguments": []}
        if type(value) in REDUCTION_NAMES:
            return {"reduction": REDUCTION_NAMES[type(value)], "params": add(dict(value))}
        if _name_of(type(value)):
            part = value.trimmed() if hasattr(value, "trimmed") else value
            own = {name: add(each) for name, each in _fields(part).items()}
            return {"part": _name_of(type(part)), "fields": own}
        self.outside.append(value)
        return {"outside": len(self.outside) - 1}

    @classmethod
    def of(cls, predictor: Predictor) -> "StoredPredictor":
        parts = cls()
        parts._add(predictor, {})
        return parts

    def _build(self, node: dict[str, Any], get: Callable[[Any], Any]) -> Any:
        match node:
            case {"array": place}:
                return np.require(self.arrays[place], requirements=["A", "W"])
            case {"outside": place}:
                return self.outside[place]
            case {"objects": objects, "shape": shape}:
                return np.fromiter(get(objects), object).reshape(shape)
            case {"sparse": arrays, "shape": shape}:
                matrix = sparse.csr_array(tuple(get(arrays)), tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"items": items}:
                return dict(get(items))
            case {"function": name, "arguments": arguments}:
                return partial(resolve_name(f"mcc.{PARTS[name]}"), *get(arguments))
            case {"reduction": name, "params": params}:
                return REDUCTIONS[name](**get(params))
        maker = resolve_name(f"mcc.{PARTS[node['part']]}")
        part = maker(**{name: get(each) for name, each in node["fields"].items()})
        if hasattr(part, "check"):
            part.check()
        return part

    def predictor(self) -> Predictor:
        """Rebuild and check it. Damage raises some Exception, and never reaches a kernel."""
        built: list[Any] = []

        def get(value: Any) -> Any:
            if isinstance(value, list):
                return [get(each) for each in value]
            return built[value["node"]] if isinstance(value, dict) else value

        for node in self.nodes:
            built.append(self._build(node, get))
        require(isinstance(predictor := built[-1], Predictor))
        if not self.outside:
            schema = predictor.schema
            row = Features(np.array([[each.fill for each in schema.columns]]), schema.n_values)
            require(predictor.model.probabilities(Query(row)).shape == (1, len(schema.classes)))
        return predictor
