"""Labelling a file, block by block, and scoring the labels that it has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, notice
from mcc.common.metrics import METRICS
from mcc.common.prose import counted
from mcc.common.spreadsheet import csv_text
from mcc.data.new_rows.blocks import read_blocks
from mcc.data.new_rows.columns import (
    Block,
    ColumnMatcher,
    as_trained,
    positions,
    required_positions,
)
from mcc.data.sources.memory import as_categories
from mcc.model.fitted import TrainedModel


class Labeller:
    """Turns one file into CSV text with a row for each of its rows, and keeps the score."""

    def __init__(
        self, model: TrainedModel, file: str, probabilities: bool, keep: Sequence[str]
    ) -> None:
        self._model, self._file, self._keep = model, file, list(dict.fromkeys(keep))
        self._about, self._schema = model._about, model._predictor.schema
        self._classes = pd.Index(self._schema.classes, dtype=str)[model._order]
        self._shares = [f"probability_{name}" for name in self._classes] if probabilities else []
        self._scored: list[tuple[Ints, Ints, Floats]] = []
        self._n_of_new_classes = self.n_rows = 0
        for name in set(self._keep) & {"predicted", *self._shares}:
            raise InputError(f"--keep: the output has its own '{name}'. Rename the file's column.")

    def _true_classes(self, block: Block) -> pd.Categorical | None:
        target = self._about.target
        found = positions([target, *self._model.feature_names_in_], list(block.frame), block.where)
        if target not in found:
            return None
        column = block.frame.iloc[:, found[target]]
        if self._about.cuts:
            with suppress(InputError):  # It may hold the bins' names.
                numbers = self._schema.notation.as_numbers(
                    column.rename(target), block.place, block.mark
                )
                bins = np.where(np.isnan(numbers), -1, np.searchsorted(self._about.cuts, numbers))
                return pd.Categorical.from_codes(bins, self._classes)
        return as_trained(column, self._schema.classes)

    def _score(self, block: Block, predicted: Ints, probabilities: Floats) -> None:
        if (true := self._true_classes(block)) is not None:
            labels = np.append(self._classes.get_indexer(true.categories), -1)[true.codes]
            known = labels >= 0
            self._n_of_new_classes += int((~known & (true.codes >= 0)).sum())
            self._scored.append((labels[known], predicted[known], probabilities[known]))

    def _kept(self, block: Block) -> list[Any]:
        places = required_positions(self._keep, list(block.frame), block.where)
        return [
            column
            if column.dtype == object
            else pd.Series(as_categories(column), dtype=object).fillna("")
            for _, column in block.frame.iloc[:, places].items()
        ]

    def csv_blocks(self, encoding: str | None = None) -> Iterator[str]:
        """Nothing is yielded until the first block is labelled."""
        matcher = ColumnMatcher(self._schema)
        header: list[Any] = [[*self._keep, "predicted", *self._shares]]
        for block in read_blocks(self._file, self._schema, encoding, self._keep):
            kept = self._kept(block)
            predicted, probabilities = self._model._predict(matcher.features(block))
            self._score(block, predicted, probabilities)
            self.n_rows += len(predicted)
            shares = probabilities.T.tolist() if self._shares else []
            yield csv_text([*header, *zip(*kept, self._classes[predicted], *shares, strict=True)])
            header = []
        matcher.give_notices(self._file)

    def score_line(self) -> str | None:
        """Return the accuracy and the study's metric, if any row had one of the model's labels."""
        n_new, n_known = self._n_of_new_classes, sum(len(each[0]) for each in self._scored)
        if n_new:
            notice(
                f"{self._file} has {counted(n_new, 'row')} whose '{self._about.target}' is no "
                "class of the model. "
                + ("They count as wrong in the accuracy." if n_known else "So there is no score.")
            )
        if not n_known:
            return None
        labels, predicted, probabilities = map(np.concatenate, zip(*self._scored, strict=True))
        accuracy = (labels == predicted).sum() / (n_known + n_new)
        line = f"accuracy {accuracy:.4f} on {counted(n_known + n_new, 'labelled row')}"
        if (metric := self._about.metric) in METRICS and metric != "accuracy":
            line += f"; {metric} {METRICS[metric](labels, predicted, probabilities):.4f}"
            line += f" on the {n_known} of known classes" if n_new else ""
        return line
