"""Which rows train the library, and which train and test the combiners (Reid 2010, Section 3.3)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.identity import digest
from mcc.config.stacking import StackingSplits
from mcc.data.features import Features
from mcc.data.folds import DEFAULT_FOLDS, Split
from mcc.data.prepare import schema_key
from mcc.data.spec import Prepare, Splits
from mcc.data.split import draw_split, n_splits, training_labels
from mcc.experiment.study import PreparedData
from mcc.learners.problem import Problem


@dataclass(frozen=True, eq=False)
class Partition:
    """A data set, divided between the library and the combiners' splits."""

    data: PreparedData
    seed: int
    library: Ints
    """Positions in the data set, like `held_out`."""
    held_out: Ints
    splits: list[Split]
    """Positions in `held_out`, for each repeat that shares this library."""
    label_noise: float

    @cached_property
    def key(self) -> str:
        """Of all that determines a member's predictions, but for the member itself."""
        dataset = self.data.dataset
        schema = schema_key(dataset, self.data.settings)
        noise = [self.label_noise] if self.label_noise else []
        return digest(dataset.digest, list(dataset.X), schema, self.seed, *self._rows, *noise)

    @cached_property
    def classes(self) -> Ints:
        """The labels that occur; a sample may keep only some classes."""
        return np.unique(self.data.dataset.labels[np.concatenate([self.library, self.held_out])])

    @cached_property
    def _rows(self) -> Split:
        return Split(self.library, self.held_out)

    def labels(self, rows: Ints) -> Ints:
        return np.searchsorted(self.classes, self.data.dataset.labels[rows])

    def training_labels(self, rows: Ints) -> Ints:
        labels = training_labels(self.data.dataset, rows, self.label_noise, self.seed)
        return np.searchsorted(self.classes, labels)

    def library_rows(self, with_table: bool = False) -> tuple[Problem, Features]:
        """Return the rows that train the library, and those for which it predicts."""
        training, held_out = self.data.read(self._rows, with_table)
        problem = Problem(
            training, self.training_labels(self.library), self.seed,
            self.data.dataset.splitter(DEFAULT_FOLDS).take(self.library),
            classes=[self.data.classes[label] for label in self.classes],
        )  # fmt: skip
        return problem, held_out


def draw_partitions(data: PreparedData, splits: StackingSplits, seed: int) -> list[Partition]:
    """Set the library's rows aside once, and resample the rest.

    A given split has a library of its own, since its test rows train in the others.
    """
    dataset = data.dataset
    if dataset.given is not None:
        return [_given_partition(data, splits, n, seed) for n in range(n_splits(dataset, splits))]
    once = _library_split(splits, splits.train_share)
    library, held_out = draw_split(dataset, data.settings, once, 0, seed)
    rest = replace(dataset.take(held_out), source=f"{dataset.source}, less the library's rows,")
    resampled = [
        draw_split(rest, Prepare(), splits, repeat, seed)
        for repeat in range(n_splits(rest, splits))
    ]
    return [Partition(data, seed, library, held_out, resampled, splits.label_noise)]


def _library_split(splits: StackingSplits, share: float) -> Splits:
    fraction = 1 - splits.library_fraction
    return Splits(test_fraction=fraction, stratify=splits.stratify, train_share=share)


def _given_partition(
    data: PreparedData, splits: StackingSplits, repeat: int, seed: int
) -> Partition:
    train, test = draw_split(data.dataset, data.settings, splits, repeat, seed)
    training, once = replace(data.dataset.take(train), given=None), _library_split(splits, 1.0)
    library, validation = (train[rows] for rows in draw_split(training, Prepare(), once, 0, seed))
    held_out = np.concatenate([validation, test])
    split = Split(*np.split(np.arange(len(held_out)), [len(validation)]))
    return Partition(data, seed, library, held_out, [split], splits.label_noise)
