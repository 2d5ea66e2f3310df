"""What every learner offers: many fits on one training set, with the costly part shared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Settings
from mcc.common.threads import Once
from mcc.data.features import Features
from mcc.data.folds import Folds, Splitter
from mcc.learners.batch import LEFT_OUT, Batch
from mcc.learners.problem import Problem

Params = Mapping[str, Any]


class Query:
    """Rows to score, with room for work that many models share, such as distances."""

    def __init__(self, features: Features) -> None:
        self.features, self.shared = features, Once()


class Scores(NamedTuple):
    """The output of binary models, as two arrays of one shape."""

    raw: Floats
    """Positive for the +1 side: a margin, or 2p - 1 where only a probability exists."""
    probability: Floats
    """Of the +1 side."""


class Model:
    """A fitted model, which any number of threads may use.

    A subclass is a dataclass of only what prediction needs, listed in `predictor/parts.py`.
    """

    def probabilities(self, query: Query) -> Floats:
        """Return (rows, n_classes) probabilities."""
        raise NotImplementedError

    def scores(self, query: Query) -> Scores:
        """Score rows with a two-class model, whose label 1 is the +1 side."""
        probability = self.probabilities(query)[:, 1]
        return Scores(2 * probability - 1, probability)


@dataclass(frozen=True)
class ConstantModel(Model):
    """What a subproblem with one label, or none, predicts."""

    shares: tuple[float, ...]

    def probabilities(self, query: Query) -> Floats:
        return np.tile(self.shares, (len(query.features), 1))


@dataclass(frozen=True, eq=False)
class SomeClasses(Model):
    """A model that knows only the classes `present`. The others get probability 0."""

    model: Model
    present: Ints
    n_classes: int

    def probabilities(self, query: Query) -> Floats:
        probabilities = np.zeros((len(query.features), self.n_classes))
        probabilities[:, self.present] = self.model.probabilities(query)
        return probabilities


def for_all_classes(model: Model, present: Ints, n_classes: int) -> Model:
    return model if len(present) == n_classes else SomeClasses(model, present, n_classes)


class Models:
    """The fitted models of a batch of subproblems."""

    def outputs(self, query: Query) -> Floats:
        """Return (models, outputs, rows).

        A binary model's outputs are its `Scores`, or its margin alone, whose logistic function is
        then the probability. A multiclass model has an output for each class.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class ModelList(Models):
    """Models that were fitted one by one."""

    models: Sequence[Model]
    are_binary: bool

    def outputs(self, query: Query) -> Floats:
        if self.are_binary:
            return np.array([model.scores(query) for model in self.models], np.float64)
        return np.array([model.probabilities(query).T for model in self.models])


@lru_cache(maxsize=4096, typed=True)
def _checked_settings(model: type[Settings], /, **params: Any) -> Settings:
    """Cached, as a small model takes little longer to fit than its settings do to check."""
    return model.checked(params, "The learner")


class Trainer:
    """A learner bound to one training set. Any number of threads may call `fit`.

    A subclass is the whole declaration of a learner: configs, estimators, stacking, `--dry-run`
    and `mcc list` all read it. The first line of its docstring is what `mcc list` shows.
    """

    citation: ClassVar[str] = ""
    settings_model: ClassVar[type[Settings]] = Settings
    multiclass: ClassVar[bool] = True
    """Whether `fit` takes more than two classes."""
    gives_probabilities: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    reads_nominal: ClassVar[bool] = True
    """Whether it splits or compares nominal values as such, and not as indicators."""
    uses_seed: ClassVar[bool] = True
    in_batches: ClassVar[bool] = False
    """Whether `fit_batch` gains by getting many binary subproblems at once."""
    search_bytes: ClassVar[int] = 16
    """What a search keeps for each subproblem, candidate and row."""
    counts_weights: ClassVar[bool] = False
    """Whether it reads a weight as a number of rows. Weights whose mean is under 1, such as those
    that sum to 1, cannot be such numbers, so they are scaled to a mean of 1."""
    fixed: ClassVar[tuple[str, ...]] = ()
    """The settings that `__init__` takes, since all fits share them. No search varies them."""
    batched: ClassVar[tuple[str, ...]] = ()
    """The settings in which the models of one `fit_many` may differ."""

    splitter = Splitter()
    """For a learner that draws folds of its own."""
    threads = 1
    """The most that a single fit may use; `usable_threads` says how many of them are free."""

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        self.features, self.is_weighted = features, weights is not None
        self.weights = np.array(np.ones(len(features)) if weights is None else weights, np.float64)
        total, n_used = self.weights.sum(), np.count_nonzero(self.weights)
        if self.counts_weights and total < n_used * (1 - 1e-9):
            self.weights = self.weights / total * n_used

    @classmethod
    def settings(cls, params: Params) -> Any:
        """Return an instance of `settings_model`: `params`, checked, over the defaults."""
        try:
            return _checked_settings(cls.settings_model, **params)
        except TypeError:  # A value that cannot be hashed.
            return cls.settings_model.checked(params, "The learner")

    @staticmethod
    def without_effect(settings: Any) -> Sequence[str]:
        """Name the settings that the others make irrelevant, so that equal models are merged."""
        return ()

    @staticmethod
    def microseconds(settings: Any, n_rows: float, n_columns: int) -> float:
        """Return the rough time of one fit, for estimates and the order of work."""
        return 50 + n_rows * n_columns / 10

    @staticmethod
    def class_factor(settings: Any, n_classes: int, n_rows: int) -> float:
        """Return how many times `microseconds` a fit to this many classes takes."""
        return 1

    @staticmethod
    def model_bytes(settings: Any, n_rows: Ints, n_rarer: Ints) -> Ints:
        """Return the rough size of models with this many rows, and rows outside the top class."""
        return 100 + 24 * n_rarer * getattr(settings, "n_estimators", 1)

    @staticmethod
    def working_bytes(settings: Any, n_rows: int) -> float:
        """Return the memory without which it cannot fit this many rows, if that is much."""
        return 0

    @staticmethod
    def memory_factor(n_classes: int) -> float:
        """Return how many times those bytes a fit to this many classes takes."""
        return 1

    def problem_of(self, labels: Ints, seed: int) -> tuple[Problem, Ints]:
        """Return the rows that are not LEFT_OUT, and the labels present among them."""
        used = labels != LEFT_OUT
        present, compact = np.unique(labels[used], return_inverse=True)
        weights = self.weights[used] if self.is_weighted else None
        features, splitter = self.features.take(used), self.splitter.take(used)
        return Problem(features, compact, seed, splitter, weights), present

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        """Fit to the rows whose int64 label is not LEFT_OUT, just as if the others were absent.

        `params` holds the settings that differ from the learner's defaults. Some of the
        `n_classes` may have no rows. The model depends on the arguments alone.
        """
        raise NotImplementedError

    def fit_many(
        self, labels: Ints, n_classes: int, each: Sequence[Params], seed: int
    ) -> list[Model]:
        """Return just what `fit` would for each set of params; they differ only in `batched`."""
        return [self.fit(labels, n_classes, params, seed) for params in each]

    def out_of_fold(
        self, labels: Ints, n_classes: int, params: Params, seed: int, folds: Folds
    ) -> Floats:
        """Return the probabilities of `folds.tested`, each from its own fold's model.

        A class that lies within one fold's test rows trains there too, so that the model knows it.
        """
        probabilities = np.empty((len(folds.tested), n_classes))
        for fold, (train, test) in enumerate(folds):
            is_left_out = folds.left_out(train) & np.isin(labels, np.delete(labels, test))
            model = self.fit(np.where(is_left_out, LEFT_OUT, labels), n_classes, params, seed)
            query = Query(self.features.take(test))
            probabilities[folds.numbers == fold] = model.probabilities(query)
        return probabilities

    def fit_batch(self, batch: Batch, params: Params) -> Models:
        """Fit each subproblem, whether or not it has rows of two labels.

        A learner whose kernel takes many subproblems at once overrides this, and sets `in_batches`.
        """
        models = []
        for place in range(len(batch)):
            labels, seed = batch.labels_of(place), batch.seed_of(place) if self.uses_seed else 0
            present = np.bincount(labels + 1, minlength=batch.n_labels + 1)[1:] > 0
            shares = present if present.any() else ~present
            models.append(
                self.fit(labels, batch.n_labels, params, seed)
                if np.count_nonzero(present) > 1
                else ConstantModel(tuple(shares / shares.sum()))
            )
        return ModelList(models, batch.code.is_binary)

    def search(
        self,
        batch: Batch,
        candidates: Sequence[Params],
        rows: Folds | Query,
        own: bool,
        threads: int,
    ) -> Floats | None:
        """Do the work of `search_outputs`, if there is a quicker way than fit by fit.

        Folds that come here are a partition.
        """
        return None


class EnsembleTrainer(Trainer):
    """A learner whose model has `n_estimators` members, and a `prefix` for any smaller number."""

    batched = ("n_estimators",)

    @staticmethod
    def microseconds(settings: Any, n_rows: float, n_columns: int) -> float:
        return settings.n_estimators * Trainer.microseconds(settings, n_rows, n_columns)

    def fit_many(
        self, labels: Ints, n_classes: int, each: Sequence[Params], seed: int
    ) -> list[Model]:
        sizes = [self.settings(params).n_estimators for params in each]
        largest: Any = self.fit(labels, n_classes, each[sizes.index(max(sizes))], seed)
        return [largest.prefix(size) for size in sizes]
