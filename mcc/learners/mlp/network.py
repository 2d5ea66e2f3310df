"""A network with one hidden layer of sigmoid units, trained by online backpropagation.

The settings are those of Reid (2010), Section 3.3.1. Inputs are scaled to [-1, 1], the rows are
shuffled once, the loss is the squared error, and `decay` divides the learning rate by the number
of the epoch. The outputs are normalised to sum to 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import expit

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Count, Flag, Number, PositiveCount, Settings
from mcc.data.scaling import RangeScaler
from mcc.learners.base import Model, Params, Query, Trainer
from mcc.learners.batch import LEFT_OUT
from mcc.learners.lanes import WIDTH, aligned_empty
from mcc.learners.mlp.kernels import SATURATION, train_epochs

INITIAL_WEIGHT = 0.05
UPDATES_PER_CALL = 10**8
"""Compiled code cannot be interrupted, so it returns after about this many vector updates."""


@dataclass(frozen=True)
class Network(Model):
    """A trained network's two layers of weights."""

    scaler: RangeScaler
    hidden_layer: Floats
    """(units, 1 + inputs), with the bias first, like `output_layer`."""
    output_layer: Floats

    def probabilities(self, query: Query) -> Floats:
        signal = query.shared(self.scaler, lambda: self.scaler.transform(query.features))
        for layer in (self.hidden_layer, self.output_layer):
            signal = expit(np.clip(signal @ layer[:, 1:].T + layer[:, 0], -SATURATION, SATURATION))
        return signal / signal.sum(axis=1, keepdims=True)


class _Course(NamedTuple):
    """One course of training. Networks that differ only in `epochs` are its checkpoints."""

    hidden: int
    learning_rate: float
    momentum: float
    decay: bool


def initial_layers(n_inputs: int, n_hidden: int, n_classes: int, seed: int) -> list[Floats]:
    random = np.random.default_rng([seed, n_hidden])
    shapes = (n_hidden, n_inputs + 1), (n_classes, n_hidden + 1)
    return [random.uniform(-INITIAL_WEIGHT, INITIAL_WEIGHT, shape) for shape in shapes]


def _zero_lanes(*shape: int) -> Floats:
    vectors = aligned_empty(int(np.prod(shape)) * WIDTH)
    vectors[:] = 0.0
    return vectors.reshape(*shape, WIDTH)


class _Bundle:
    """Up to 16 runs that train together, the smaller padded with units that stay silent."""

    def __init__(self, runs: Sequence[_Course], n_inputs: int, n_classes: int, seed: int) -> None:
        self._runs, self._n_classes, self._epochs_done = runs, n_classes, 0
        widest = max(run.hidden + run.hidden % 2 for run in runs)
        shapes = (widest, n_inputs + 1), (n_classes + n_classes % 2, widest + 1)
        self._layers = [_zero_lanes(*shape) for shape in shapes]
        self._changes = [_zero_lanes(*shape) for shape in shapes]
        self._present, self._momenta = _zero_lanes(widest), _zero_lanes()
        for lane, run in enumerate(runs):
            self._present[: run.hidden, lane], self._momenta[lane] = 1.0, run.momentum
            initial = initial_layers(n_inputs, run.hidden, n_classes, seed)
            for layer, weights in zip(self.layers(run), initial, strict=True):
                layer[:] = weights

    def layers(self, run: _Course) -> tuple[Floats, Floats]:
        """Return views of one run's weights."""
        first, second = (layer[..., self._runs.index(run)] for layer in self._layers)
        return first[: run.hidden], second[: self._n_classes, : run.hidden + 1]

    def train_until(self, last_epoch: int, numbers: Floats, labels: Ints, weights: Floats) -> None:
        updates = len(labels) * sum(layer.size for layer in self._layers) // WIDTH
        at_once = max(UPDATES_PER_CALL // updates, 1)
        while self._epochs_done < last_epoch:
            epochs = np.arange(self._epochs_done, min(self._epochs_done + at_once, last_epoch)) + 1
            rates = _zero_lanes(len(epochs))
            for lane, run in enumerate(self._runs):
                rates[:, lane] = run.learning_rate / (epochs if run.decay else 1)
            train_epochs(
                numbers,
                labels,
                weights,
                self._n_classes,
                rates.ravel(),
                self._momenta,
                self._present.ravel(),
                (self._layers[0].ravel(), self._layers[1].ravel()),
                (self._changes[0].ravel(), self._changes[1].ravel()),
            )
            self._epochs_done += len(epochs)


class NetworkSettings(Settings):
    """The size of the hidden layer, and the course of training."""

    hidden: Annotated[Count, Field(ge=1, le=10_000)] = 16
    learning_rate: Number = Field(0.3, gt=0, le=10)
    momentum: Number = Field(0.2, ge=0, lt=1)
    decay: Flag = False
    epochs: PositiveCount = 500


class NetworkTrainer(Trainer):
    """A network with one hidden layer, trained by online backpropagation."""

    citation = "Rumelhart, Hinton & Williams 1986"
    settings_model = NetworkSettings
    reads_nominal = False
    batched = tuple(NetworkSettings.model_fields)

    @staticmethod
    def microseconds(settings: NetworkSettings, n_rows: float, n_columns: int) -> float:
        return 500 + settings.epochs * n_rows * settings.hidden * (n_columns + 10) / 500

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        return self.fit_many(labels, n_classes, [params], seed)[0]

    def fit_many(
        self, labels: Ints, n_classes: int, each: Sequence[Params], seed: int
    ) -> list[Model]:
        """Return just what `fit` would for each setting, for a fraction of the work."""
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels != LEFT_OUT))
        training = self.features.take(rows)
        scaler = RangeScaler.fit(training, low=-1.0)
        numbers = scaler.transform(training).astype(np.float32)
        weights = (self.weights[rows] / self.weights[rows].mean()).astype(np.float32)

        wanted = [
            (_Course(its.hidden, its.learning_rate, its.momentum, its.decay), its.epochs)
            for its in map(self.settings, each)
        ]
        runs = sorted({run for run, _ in wanted}, reverse=True)
        networks: dict[tuple[_Course, int], Model] = {}
        for first in range(0, len(runs), WIDTH):
            together = runs[first : first + WIDTH]
            bundle = _Bundle(together, numbers.shape[1], n_classes, seed)
            for epochs, run in sorted((epochs, run) for run, epochs in wanted if run in together):
                bundle.train_until(epochs, numbers, labels[rows], weights)
                layers = (layer.astype(np.float64) for layer in bundle.layers(run))
                networks[run, epochs] = Network(scaler, *layers)
        return [networks[each] for each in wanted]
