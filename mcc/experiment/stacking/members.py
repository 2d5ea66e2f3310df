"""From a config's grids to the members of a library."""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from mcc.common import limits
from mcc.common.errors import InputError
from mcc.common.identity import digest
from mcc.config.build import check_outside_params, plain_learner, registered_name
from mcc.config.file import ConfigFile, sweep_text
from mcc.config.stacking import LibraryEntry, StackingConfig
from mcc.config.user_code import UserCode
from mcc.learners.base import Params
from mcc.learners.learner import Learner
from mcc.learners.outside import OutsideTrainer
from mcc.learners.registry import LEARNERS, trainer_of


@dataclass(frozen=True)
class Member:
    """How to fit one model of a library. Members with the same key are the same model."""

    kind: str
    params: Params
    stamps: Sequence[str] = ()
    """Keys of the source of any outside code."""
    input: str = "auto"

    def learner(self, code: UserCode) -> Learner:
        return plain_learner(self.kind, self.params, code, self.input)

    def microseconds(self, n_rows: int, n_columns: int) -> float:
        if self.kind not in LEARNERS:
            return OutsideTrainer.microseconds(None, n_rows, n_columns)
        trainer = trainer_of(self.kind)
        own = {k: v for k, v in self.params.items() if k in trainer.settings_model.model_fields}
        return trainer.microseconds(trainer.settings(own), n_rows, n_columns)

    def for_numeric_columns(self) -> "Member":
        """Return the equal member for data on which every split is binary anyway."""
        if self.kind not in LEARNERS or "binary_splits" not in self.params:
            return self
        return replace(self, params={**self.params, "binary_splits": False})

    @cached_property
    def key(self) -> str:
        return digest(self.kind, self.params, self.stamps, self.input)

    @cached_property
    def batch_key(self) -> str:
        """Models with the same one share their random seed, and their work if fitted together."""
        batched = trainer_of(self.kind).batched if self.kind in LEARNERS else ()
        return digest(self.kind, {k: v for k, v in self.params.items() if k not in batched})


def batches(members: Iterable[Member]) -> list[list[Member]]:
    """Group the distinct members by the work that they share."""
    groups: dict[tuple[str, str], dict[str, Member]] = defaultdict(dict)
    for member in members:
        groups[member.batch_key, member.input][member.key] = member
    return [list(group.values()) for group in groups.values()]


class Library(NamedTuple):
    """The members that a stacking config names."""

    members: dict[str, Member]
    """By their names, such as `knn(n_neighbors=4)`, in the order of the columns."""
    lender: str | None
    """The name of the experiment that it was taken from, if any."""


def _combinations(entry: LibraryEntry) -> Iterator[dict[str, Any]]:
    if repeated := sorted(entry.grid.keys() & entry.params.keys()):
        raise InputError(f"'{repeated[0]}' is in both params and grid. Remove one.")
    for values in itertools.product(*entry.grid.values()):
        yield dict(zip(entry.grid, values, strict=True))


@lru_cache(maxsize=4096)
def _built_in(kind: str, params: str) -> Member:
    """Fill in the defaults, and reset to them the settings that have no effect.

    Cached, since a sweep checks the same library for each of its values.
    """
    given = json.loads(params)
    learner = Member(kind, given).learner(UserCode(""))
    trainer, defaults = learner.trainer, dict(learner.trainer.settings({}))
    unused = {
        name: defaults[name] for name in trainer.without_effect(trainer.settings(learner.params))
    }
    return Member(kind, {**given, **learner.params, **unused})


def make_member(
    kind: str, params: Mapping[str, Any], code: UserCode, input: str = "auto"
) -> Member:
    if (kind := registered_name(kind)) in LEARNERS:
        return _built_in(kind, json.dumps(params))
    check_outside_params(plain_learner(kind, params, code))
    return Member(kind, params, code.stamps_within({"kind": kind, "params": params}), input)


def _members(config: StackingConfig, source: ConfigFile, code: UserCode) -> dict[str, Member]:
    members = {}
    with source.at("library"):
        if not config.library:
            raise InputError("It has no members. Add some, as in `library: {tree: c45}`.")
    for family, entry in config.library.items():
        with source.at("library", family):
            limits.GRID.check(math.prod(map(len, entry.grid.values())), "The grid")
    for family, entry in config.library.items():
        with source.at("library", family):
            for varied in _combinations(entry):
                settings = ", ".join(f"{key}={sweep_text(each)}" for key, each in varied.items())
                name = f"{family}({settings})" if varied else family
                members[name] = make_member(entry.kind, entry.params | varied, code, entry.input)
    return members


def read_library(config: StackingConfig, source: ConfigFile, code: UserCode) -> Library:
    if config.library_from is None:
        return Library(_members(config, source, code), None)
    with source.at("library_from"):
        if config.library:
            raise InputError("It takes the place of library. Remove one of the two.")
        other_source = ConfigFile.read(source.path.parent / config.library_from)
        if not other_source.data.get("library"):
            raise InputError(f"{other_source.path} has no library. Name a config that has.")
    other = other_source.validate(StackingConfig)
    return Library(_members(other, other_source, code.beside(other_source.path)), other.name)
