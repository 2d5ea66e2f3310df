"""The learner `boosting`: held-out rows choose the number of rounds, and then all rows train."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from mcc.common.arrays import Floats, Ints
from mcc.common.settings import Number, Positive, PositiveCount, Settings
from mcc.common.threads import usable_threads
from mcc.data.features import Features
from mcc.data.folds import Folds, Split
from mcc.learners.base import ConstantModel, Model, Params, Trainer, for_all_classes
from mcc.learners.batch import LEFT_OUT
from mcc.learners.boosting.bins import Binned
from mcc.learners.boosting.conversion import converted
from mcc.learners.boosting.rounds import Grower

_ENOUGH_HELD_OUT_ROWS = 50
_CELLS_FOR_A_THREAD = 20_000

Share = Annotated[Positive, Field(le=1, description="a number above 0, and at most 1")]


class BoostingSettings(Settings):
    """How long boosting goes on, and how each tree is grown."""

    n_estimators: PositiveCount = 1000
    learning_rate: Share = 0.1
    max_leaves: Annotated[PositiveCount, Field(ge=2)] | None = Field(
        None, description="a whole number from 2, or null"
    )
    max_features: Share | None = Field(None, description="a number above 0 and at most 1, or null")
    l2: Annotated[Number, Field(ge=0, description="a number, 0 or more")] = 1.0
    patience: PositiveCount | None = Field(20, description="a whole number from 1, or null")

    def leaves(self, n_rows: float) -> int:
        return self.max_leaves or min(max(int(n_rows**0.5 / 2), 4), 64)

    def likely_rounds(self, n_rows: float) -> float:
        """For estimates. On real tables it is mostly within a factor of three."""
        usual = max(0.6 * n_rows ** (1 / 3), 5) / self.learning_rate
        return min(self.n_estimators, usual if self.patience else math.inf)


def rows_per_effective_row(weights: Floats | None) -> float:
    """Return how many rows of these weights tell as much as one of equal weights (Kish 1965)."""
    return 1 if weights is None else float(np.square(weights / weights.mean()).mean())


def tree_options(
    settings: BoostingSettings, n_rows: int, n_columns: int, n_classes: int
) -> dict[str, Any]:
    """Return XGBoost's parameters."""
    return {
        "eta": settings.learning_rate,
        "grow_policy": "lossguide",
        "max_depth": 0,
        "max_leaves": settings.leaves(n_rows),
        "colsample_bynode": settings.max_features or min(max(8.5 / n_columns, 0.3), 1),
        "lambda": settings.l2,
        # XGBoost's own 1 would forbid any split among a few dozen rows.
        "min_child_weight": min(n_rows / n_classes / 200, 1),
        # Newton's step overshoots for a rare class, where the loss is nearly straight.
        "max_delta_step": 5,
        "max_cat_threshold": 8,
    }


class BoostingTrainer(Trainer):
    """Gradient-boosted trees, grown by XGBoost and stopped early."""

    citation = "Friedman 2001; Chen & Guestrin 2016"
    settings_model = BoostingSettings

    @staticmethod
    def microseconds(settings: BoostingSettings, n_rows: float, n_columns: int) -> float:
        n_fits = 1 + (min(-(-5 * _ENOUGH_HELD_OUT_ROWS // n_rows), 5) if settings.patience else 0)
        splits = settings.leaves(n_rows) * (15 + n_columns * min(n_rows, 255) / 250)
        a_round = 800 + n_fits * (splits + n_rows * n_columns / 250)
        return 5000 + settings.likely_rounds(n_rows) * a_round

    @staticmethod
    def class_factor(settings: BoostingSettings, n_classes: int, n_rows: int) -> float:
        return 1 if n_classes == 2 else 0.7 * n_classes

    @staticmethod
    def model_bytes(settings: BoostingSettings, n_rows: Ints, n_rarer: Ints) -> Ints:
        most_rows = n_rows.max(initial=0)
        leaves = np.minimum(settings.leaves(most_rows), 1 + n_rarer)
        return 2000 + int(settings.likely_rounds(most_rows)) * leaves * 40

    @staticmethod
    def working_bytes(settings: BoostingSettings, n_rows: int) -> float:
        """For each row's gradients and predictions, and for XGBoost's trees with their JSON."""
        return 70 * n_rows + settings.likely_rounds(n_rows) * settings.leaves(n_rows) * 400

    @staticmethod
    def memory_factor(n_classes: int) -> float:
        return 1 if n_classes == 2 else n_classes

    def __init__(self, features: Features, weights: Floats | None = None) -> None:
        super().__init__(features, weights)
        self._binned = Binned.of(features)

    def _stopping_folds(self, rows: Ints, labels: Ints, seed: int) -> Folds:
        """Take the first folds, and test no class that a fold cannot have learnt."""
        enough_rows = _ENOUGH_HELD_OUT_ROWS * rows_per_effective_row(self.weights[rows])
        pairs: list[Split] = []
        for train, test in self.splitter.take(rows).folds(labels, seed):
            known = np.unique(labels[train])
            test = test[np.isin(labels[test], known)]
            if len(known) > 1 and len(test) and sum(len(p.test) for p in pairs) < enough_rows:
                pairs.append(Split(train, test))
        return Folds(pairs, len(rows))

    def _grower(self, rows: Ints, labels: Ints, settings: BoostingSettings, seed: int) -> Grower:
        cells = self._binned.cells[rows]
        options = tree_options(settings, len(rows), cells.shape[1], labels.max() + 1) | {
            "seed": seed % 2**31,
            "nthread": min(usable_threads(self.threads), 1 + cells.size // _CELLS_FOR_A_THREAD),
        }
        return Grower(cells, self.features.n_values > 0, labels, self.weights[rows], options)

    def fit(self, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
        rows = np.flatnonzero((labels != LEFT_OUT) & (self.weights > 0))
        present, labels = np.unique(labels[rows], return_inverse=True)
        if len(present) < 2:
            known = np.isin(np.arange(n_classes), present) | (len(present) == 0)
            return ConstantModel(tuple(known / known.sum()))
        settings = self.settings(params)
        grower = self._grower(rows, labels, settings, seed)
        n_rounds, shrinkage = settings.n_estimators, 1.0
        if settings.patience:
            folds = self._stopping_folds(rows, labels, seed)
            n_rounds, shrinkage, _ = grower.stop_early(folds, n_rounds, settings.patience)
        rounds = grower.on_all_rows(n_rounds)
        model = converted(rounds.booster, self._binned, rows, rounds.intercepts[0], shrinkage)
        return for_all_classes(model, present, n_classes)

    def stopped_on(
        self, labels: Ints, params: Params, seed: int, folds: Folds
    ) -> tuple[Params, Floats]:
        """Let a stack's folds choose the rounds. Return params that fix them, and `out_of_fold`.

        Every row must have a label, and every class a row.
        """
        settings = self.settings(params)
        grower = self._grower(np.arange(len(labels)), labels, settings, seed)
        stop = grower.stop_early(folds, settings.n_estimators, settings.patience)
        return {**params, "n_estimators": stop.n_rounds, "patience": None}, stop.out_of_fold
