"""A predictor as JSON and plain arrays, and back. Only objects that are not mcc's are pickled."""

import inspect
import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, partial
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

import mcc
from mcc.common import limits
from mcc.common.arrays import require
from mcc.data.schema import Schema
from mcc.predictor.kept_training import KeptTraining
from mcc.predictor.parts import PARTS, name_of, rows_kept
from mcc.predictor.predictor import Predictor
from mcc.reductions.registry import REDUCTION_NAMES, REDUCTIONS
from mcc.reductions.training import Training
from mcc.selection.fitting import Tuning

NUMBER_KINDS = "biuf"
CLASSIFIERS = {name: f"mcc:{name}" for name in mcc.__all__ if name.endswith("Classifier")} | {
    "NamedClassifier": "mcc.estimators.built_in:NamedClassifier"
}
_FITTED_STATE = ("classes_", "n_features_in_", "feature_names_in_", "_predictor")
_SCALARS: dict[Any, Any] = {bool: bool, int: int, float: int | float, str: str}
_MOST_VISITS_FOR_EACH_NODE = 1000


@dataclass
class StoredPredictor:
    """`nodes` is JSON, in which {"node": n} stands for an earlier node. The last is the whole."""

    nodes: list[dict[str, Any]] = field(default_factory=list)
    arrays: list[NDArray[Any]] = field(default_factory=list)
    pickles: list[bytes] = field(default_factory=list)
    """Of the objects that are not mcc's, such as another library's fitted classifier."""

    @classmethod
    def of(cls, predictor: Predictor, folder: str = "") -> "StoredPredictor":
        """Paths into `folder`, that of the user's code, are stored as relative to it."""
        writer = _Writer(folder)
        writer.add(predictor)
        return writer.stored

    @property
    def rows_kept(self) -> set[str]:
        """What it holds of single training rows, in words."""
        return {node["keeps"] for node in self.nodes if "keeps" in node}

    def predictor(self, folder: str = "") -> Predictor:
        """Rebuild and check it. Damage raises some Exception, and never reaches a kernel.

        Any `pickles` are loaded, which runs code.
        """
        reader = _Reader(self, folder)
        for node in self.nodes:
            reader.add(node)
        require(isinstance(predictor := reader.built[-1], Predictor))
        if not self.pickles:
            names = [each.name for each in predictor.schema.columns]
            with np.errstate(all="ignore"):
                shares = predictor.probabilities(pd.DataFrame(np.nan, [0], names))
            require(shares.shape == (1, reader.n_classes) and np.isclose(shares.sum(), 1))
        return predictor


def _is_mccs(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("mcc.")


def _fields(part: Any) -> dict[str, Any]:
    if is_dataclass(part):
        return {each.name: getattr(part, each.name) for each in fields(part)}
    return part._asdict() if hasattr(part, "_asdict") else dict(part)


class _Writer:
    """Adds an object's nodes, each after those that it refers to. What is shared is stored once."""

    def __init__(self, folder: str) -> None:
        self.stored, self._folder = StoredPredictor(), folder
        self._seen: dict[int, tuple[Any, int]] = {}

    def add(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value) in (list, tuple):
            return [self.add(each) for each in value]
        if id(value) not in self._seen:
            self.stored.nodes.append(self._node(value))
            self._seen[id(value)] = value, len(self.stored.nodes) - 1
        return {"node": self._seen[id(value)][1]}

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.add(value) for name, value in values.items()}

    def _node(self, value: Any) -> dict[str, Any]:
        kind, add = type(value), self.add
        if kind is np.ndarray and value.dtype.kind in NUMBER_KINDS:
            self.stored.arrays.append(value)
            return {"array": len(self.stored.arrays) - 1}
        if kind is np.ndarray:
            return {"objects": add(value.ravel().tolist()), "shape": value.shape}
        if kind is sparse.csr_array:
            return {"sparse": add([value.data, value.indices, value.indptr]), "shape": value.shape}
        if kind is dict:
            return {"items": add(list(value.items()))}
        if kind is partial and name_of(value.func) and not value.keywords:
            return {"function": name_of(value.func), "arguments": add(value.args)}
        if inspect.isfunction(value) and name_of(value):
            return {"function": name_of(value), "arguments": []}
        if _is_mccs(kind):
            return self._own_node(KeptTraining.of(value) if isinstance(value, Training) else value)
        content = io.BytesIO()
        _Pickler(content, self._outside_the_pickle).dump(value)
        self.stored.pickles.append(content.getvalue())
        return {"pickle": len(self.stored.pickles) - 1}

    def _own_node(self, value: Any) -> dict[str, Any]:
        if type(value) in REDUCTION_NAMES:
            return {"reduction": REDUCTION_NAMES[type(value)], "fields": self._each(dict(value))}
        if (name := type(value).__name__) in CLASSIFIERS:
            wanted = {*value.get_params(deep=False), *_FITTED_STATE}
            state = {key: each for key, each in vars(value).items() if key in wanted}
            return {"classifier": name, "fields": self._each(state)}
        part = value.trimmed() if hasattr(value, "trimmed") else value
        if (stored_as := name_of(type(part))) is None:
            raise TypeError(f"it keeps a {name}, which is internal to mcc")
        kept = rows_kept(stored_as, part)
        node = {"part": stored_as, "fields": self._each(_fields(part))}
        return node | {"keeps": kept} if kept else node

    def _outside_the_pickle(self, value: Any) -> list[Any] | None:
        """Refer to what a later mcc, or another machine, has in another place."""
        if isinstance(value, str | PurePath) and self._folder:
            if str(value).startswith(self._folder) and Path(value).is_relative_to(self._folder):
                inside = Path(value).relative_to(self._folder).as_posix()
                return ["text" if isinstance(value, str) else "path", inside]
        elif isinstance(value, type):
            if _is_mccs(value) and value.__name__ in mcc.__all__:
                return ["public", value.__name__]
        elif _is_mccs(type(value)):
            # A subclass of one of mcc's classifiers has a `Tuning`, which it needs no more.
            return ["stored", None if isinstance(value, Tuning) else self.add(value)]
        return None


class _Pickler(cloudpickle.Pickler):
    """Pickles closures too, and leaves out whatever `persistent_id` gives a reference for."""

    def __init__(self, file: io.BytesIO, refer: Callable[[Any], Any]) -> None:
        super().__init__(file, protocol=5)
        self._refer = refer

    def persistent_id(self, value: Any) -> Any:
        return self._refer(value)


class _Unpickler(pickle.Unpickler):
    """Undoes `_Pickler`."""

    def __init__(self, content: bytes, resolve: Callable[[Any], Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._resolve = resolve

    def persistent_load(self, reference: Any) -> Any:
        return self._resolve(reference)


@cache
def _maker(name: str) -> tuple[Any, inspect.Signature]:
    maker = resolve_name(f"mcc.{PARTS[name]}")
    return maker, inspect.signature(maker)


class _Reader:
    """Rebuilds node after node. No count that a node merely states may outgrow the file."""

    def __init__(self, stored: StoredPredictor, folder: str) -> None:
        self._stored, self._folder = stored, folder
        self._n_numbers = sum(each.size for each in stored.arrays)
        self.built: list[Any] = []
        self._visits: list[int] = []
        """For each node, how many nodes it spans if shared ones count each time."""
        self.n_classes = 0

    def add(self, node: dict[str, Any]) -> None:
        self._visits.append(1)
        self.built.append(built := self._build(node))
        require(self._visits[-1] <= _MOST_VISITS_FOR_EACH_NODE * len(self._stored.nodes))
        if isinstance(built, Schema) and not self.n_classes:
            self.n_classes = len(built.classes)
            limits.CLASSES.check(self.n_classes, "The model")

    def _get(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._get(each) for each in value]
        if not isinstance(value, dict):
            return value
        require(0 <= value["node"] < len(self.built))
        self._visits[-1] += self._visits[value["node"]]
        return self.built[value["node"]]

    def _check_scalars(self, signature: inspect.Signature, arguments: dict[str, Any]) -> None:
        for name, parameter in signature.parameters.items():
            if name in arguments:
                require(isinstance(arguments[name], _SCALARS.get(parameter.annotation, object)))
        require(0 <= arguments.get("n_classes", 0) <= self.n_classes)

    def _build(self, node: dict[str, Any]) -> Any:
        get = self._get
        match node:
            case {"array": place}:
                array = self._stored.arrays[place]
                require(array.size or np.prod([n or 1.0 for n in array.shape]) <= self._n_numbers)
                return np.require(array, requirements=["A", "C", "W"])
            case {"objects": objects, "shape": shape}:
                return np.fromiter(get(objects), object).reshape(shape)
            case {"sparse": arrays, "shape": shape}:
                matrix = sparse.csr_array(tuple(get(arrays)), tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"items": items}:
                return dict(get(items))
            case {"function": name, "arguments": given}:
                function, signature = _maker(name)
                require(inspect.isfunction(function))
                self._check_scalars(signature, signature.bind_partial(*given).arguments)
                return partial(function, *get(given))
            case {"pickle": place}:
                return _Unpickler(self._stored.pickles[place], self._resolve).load()
        values = {name: get(each) for name, each in node["fields"].items()}
        if "reduction" in node:
            return REDUCTIONS[node["reduction"]](**values)
        if "classifier" in node:
            classifier = object.__new__(resolve_name(CLASSIFIERS[node["classifier"]]))
            vars(classifier).update(values)
            return classifier
        maker, signature = _maker(node["part"])
        require(isinstance(maker, type))
        self._check_scalars(signature, values)
        part = maker(**values)
        if hasattr(part, "check"):
            part.check()
        return part

    def _resolve(self, reference: list[Any]) -> Any:
        match reference:
            case ["text", inside]:
                return str(Path(self._folder, inside))
            case ["path", inside]:
                return Path(self._folder, inside)
            case ["public", name]:
                return getattr(mcc, name)
        return self._get(reference[1])
