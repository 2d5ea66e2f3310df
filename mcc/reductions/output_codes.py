"""Reductions that predict the class whose codeword is nearest (Allwein, Schapire & Singer 2000)."""

from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator
from scipy import sparse

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.reductions import codes
from mcc.reductions.base import Decoder, Reduction
from mcc.reductions.training import ScoredTraining, Training

Decoding = Literal["hamming", "loss", "loss-weighted"]
Loss = Literal["squared", "hinge", "exponential", "linear"]

_LOSSES = {
    "hamming": lambda z: (1 - np.sign(z)) / 2,
    "squared": lambda z: (1 - z) ** 2,
    "hinge": lambda z: np.maximum(1 - z, 0),
    "exponential": lambda z: np.exp(np.minimum(-z, 600)),
    "linear": lambda z: -z,
}


def distances(
    signed: Floats, code: Code, loss: str, weights: tuple[Any, Any] | None = None
) -> Floats:
    """Return d[row, c] = sum_l w[c, l] loss(code[c, l] signed[row, l]).

    `weights` holds the sparse w of the code's +1 and of its -1 entries. By default all w are 1.
    """
    loss_of = _LOSSES[loss]
    if weights:
        return (weights[0] @ loss_of(signed).T + weights[1] @ loss_of(-signed).T).T
    n_zeros = len(code) - sum(side.sum(axis=1) for side in code.sides)
    return code.add_up(loss_of(signed), loss_of(-signed)) + loss_of(0.0) * n_zeros


def reliability_weights(signed: Floats, labels: Ints, code: Code) -> tuple[Any, Any]:
    """Weigh each model by how often it is right on a class's rows (Escalera et al. 2010)."""
    members = sparse.eye_array(code.n_classes, format="csr")[labels].T
    right = [
        side.multiply(members @ (sign * signed > 0)).tocsr()
        for side, sign in zip(code.sides, (1, -1), strict=True)
    ]
    never = ((right[0] + right[1]).sum(axis=1) == 0)[:, None]
    positive, negative = (its + side * never for its, side in zip(right, code.sides, strict=True))
    totals = (positive + negative).sum(axis=1)[:, None]
    return (positive / totals).tocsr(), (negative / totals).tocsr()


def _signed(scores: Scores, on_margins: bool) -> Floats:
    if on_margins:
        return scores.raw.astype(np.float64)
    return 2 * scores.probability.astype(np.float64) - 1


def _decode(
    code: Code, loss: str, weights: Any, on_margins: bool, scores: Scores, _: Features
) -> Floats:
    if code.n_classes == 2:
        # max(d) - d would turn the one model's probability into 0 or 1.
        return np.where(np.asarray(code).T > 0, scores.probability, 1 - scores.probability)
    distance = distances(_signed(scores, on_margins), code, loss, weights)
    support = distance.max(axis=1, keepdims=True) - distance
    # Equal distances differ by rounding, which normalising would blow up.
    return np.where(support > 1e-13 * np.abs(distance).max(axis=1, keepdims=True), support, 0.0)


class OutputCode(Reduction):
    """A code matrix, decoded by the distance from a row's scores to each class's codeword."""

    citation = "Allwein, Schapire & Singer 2000"
    reads_X = needs_probabilities = False
    decoding: Decoding = "loss"
    loss: Loss | None = None
    """By default squared, or linear for loss-weighted decoding."""

    @property
    def reads_training_scores(self) -> bool:
        return self.decoding == "loss-weighted"

    def fit(self, training: ScoredTraining) -> Decoder:
        code, on_margins = training.sparse_code, training.on_margins
        loss = "hamming" if self.decoding == "hamming" else self.loss or "squared"
        weights = None
        if self.decoding == "loss-weighted":
            signed = _signed(training.scores(), on_margins)
            loss, weights = (
                self.loss or "linear",
                reliability_weights(signed, training.y, code),
            )
        return partial(_decode, code, loss, weights, on_margins)


class OneAgainstAll(OutputCode):
    """One model for each class; the highest score wins (squared-loss decoding)."""

    citation = "Rifkin & Klautau 2004"

    def code(self, training: Training) -> Ints:
        return codes.one_against_all(training.n_classes)


class OneAgainstAllHamming(OneAgainstAll):
    """One model for each class, decoded by signs alone."""

    citation = OutputCode.citation
    decoding: Decoding = "hamming"


class AllPairs(OutputCode):
    """One model for each pair of classes, with Hamming decoding."""

    decoding: Decoding = "hamming"


class AllPairsSquared(OutputCode):
    """One model for each pair of classes, with squared-loss decoding."""


class Exhaustive(OutputCode):
    """Every split of the classes in two; at most 11 classes."""

    citation = "Dietterich & Bakiri 1995"

    def code(self, training: Training) -> Ints:
        return codes.exhaustive(training.n_classes)


class DenseRandom(OutputCode):
    """The best of 10,000 random codes of 10 log2 K splits."""

    def code(self, training: Training) -> Ints:
        return codes.random_code(training.n_classes, False, training.random_state)


class SparseRandom(OutputCode):
    """The best of 10,000 random codes of 15 log2 K splits, each of about half the classes."""

    def code(self, training: Training) -> Ints:
        return codes.random_code(training.n_classes, True, training.random_state)


class Minimal(OutputCode):
    """The shortest code: each class's number in binary."""

    citation = "Bautista et al. 2012"

    def code(self, training: Training) -> Ints:
        return codes.minimal(training.n_classes)


class OwnCode(OutputCode):
    """Your own `matrix` of 1, 0 and -1, with a row for each class in sorted order."""

    matrix: list[list[Literal[-1, 0, 1]]] = Field(min_length=2)

    @field_validator("matrix", mode="before")
    @classmethod
    def _from_array(cls, matrix: object) -> object:
        return matrix.tolist() if isinstance(matrix, np.ndarray) else matrix

    @field_validator("matrix")
    @classmethod
    def _is_a_code(cls, matrix: list[list[int]]) -> list[list[int]]:
        if len({len(row) for row in matrix}) > 1:
            raise ValueError("all rows need the same length")
        if flaw := codes.flaw_of(np.array(matrix)):
            raise ValueError(flaw)
        return matrix

    def code(self, training: Training) -> Ints:
        if len(self.matrix) != training.n_classes:
            raise InputError(
                f"The code matrix has {len(self.matrix)} rows, but the training rows have "
                f"{training.n_classes} classes. Give a row for each class, in sorted order."
            )
        return np.array(self.matrix, dtype=np.int8)
