"""A method as config data, and fitting it to all rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import joblib

import mcc
from mcc.config.build import plain_learner, registered_name
from mcc.config.common import Spec
from mcc.config.from_python import config_of
from mcc.config.methods import MethodSpec
from mcc.config.reductions import ReductionsConfig
from mcc.config.stacking import StackingConfig
from mcc.config.user_code import UserCode
from mcc.data.dataset import Dataset
from mcc.data.prepare import fit_schema
from mcc.data.spec import Prepare
from mcc.experiment.stacking.tasks import build_combiner
from mcc.learners.learner import Learner
from mcc.model.choice import Choice
from mcc.model.old_average import AverageTrainer
from mcc.model.refusal import as_refusal
from mcc.predictor.predictor import Predictor
from mcc.selection.fitting import Tuning
from mcc.selection.method import Method
from mcc.stacking.stack import StackLearner

Entry = TypeVar("Entry", bound=Spec)

_OWN_CLASSIFIERS = {f"mcc.{name}" for name in mcc.__all__ if name.endswith("Classifier")}
_NO_PART_OF_A_METHOD = {"name", "description", "datasets"}


def _texts(value: Any) -> Iterator[str]:
    """Yield all the text in some config data, but the `name` that stands beside a `kind`."""
    if isinstance(value, dict):
        is_named = isinstance(value.get("kind"), str)
        value = [item for item in value.items() if not (is_named and item[0] == "name")]
    if isinstance(value, list | tuple | set):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _is_old_average(entry: Spec) -> bool:
    return registered_name(entry.kind) == "auto" and entry.params.get("recipe") == "average"


def _current(entry: Entry) -> Entry:
    """Leave out version 1's `recipe`, which `_as_of` puts back."""
    params = {name: value for name, value in entry.params.items() if name != "recipe"}
    return entry.model_copy(update={"params": params}) if _is_old_average(entry) else entry


def _as_of(entry: Spec, learner: Learner) -> Learner:
    return (
        replace(learner, trainer=AverageTrainer, params={}) if _is_old_average(entry) else learner
    )


@dataclass(frozen=True)
class Recipe:
    """A study's config, cut down to the chosen method, with the swept values set."""

    choice: Choice
    config: ReductionsConfig | StackingConfig

    @classmethod
    def of(cls, choice: Choice, keys: dict[str, Any]) -> "Recipe":
        """Check the config's keys. That imports nothing."""
        source = config_of(keys, Path())
        if keys["kind"] == "stacking":
            return cls(choice, source.validate(StackingConfig))
        return cls(choice, source.validate(ReductionsConfig))

    @property
    def dotted_paths(self) -> set[str]:
        """Whatever in the method could be one, however deep."""
        keys = self.config.model_dump(exclude=_NO_PART_OF_A_METHOD)
        named = keys.pop("learners" if "learners" in keys else "library")
        texts = _texts([keys, *named.values()])
        return {each for each in texts if re.fullmatch(r"(?!\d)[^/]+\.[^/]*", each)}

    @property
    def outside(self) -> list[str]:
        """The code from outside mcc that fitting may import."""
        return sorted(self.dotted_paths - _OWN_CLASSIFIERS)

    def _method(self, code: UserCode) -> tuple[Method, int]:
        """Return the method and its number of inner folds."""
        config, choice = self.config, self.choice
        if isinstance(config, ReductionsConfig):
            entry, reduction = config.learner(choice.learner), config.reductions[0]
            spec = MethodSpec(
                _current(entry), reduction, choice.selection, config.ties, config.seed
            )
            method = spec.build(code)
            return replace(method, learner=_as_of(entry, method.learner)), entry.cv or config.cv
        members = [
            _as_of(each, plain_learner(each.kind, _current(each).params, code, each.input))
            for each in config.library.values()
        ]
        learner = StackLearner(members=members, combiner=build_combiner(config.combiners[0], code))
        return Method.alone(learner, config.ties), config.cv

    def fit(self, dataset: Dataset, settings: Prepare, code: UserCode) -> tuple[Predictor, Tuning]:
        (method, cv), schema = self._method(code), fit_schema(dataset, settings)
        fault = f"{self.choice.method} failed on {dataset.name}"
        with as_refusal(fault, "Correct it, or choose another method"):
            return Predictor.fit(
                method, schema, dataset.X, dataset.labels, dataset.splitter(cv), self.config.seed,
                threads=joblib.cpu_count(),
            )  # fmt: skip
