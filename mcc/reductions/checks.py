"""Refusing a code matrix or a decoder's output that cannot be right, by the method's name."""

from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError
from mcc.learners.base import Scores
from mcc.learners.code import Code
from mcc.learners.problem import Problem
from mcc.reductions.base import Reduction
from mcc.reductions.codes import all_pairs
from mcc.reductions.registry import REDUCTIONS
from mcc.reductions.training import Training


def checked_code(reduction: Reduction, training: Training) -> Code:
    is_default = type(reduction).code is Reduction.code
    given = all_pairs(training.n_classes) if is_default else reduction.code(training)
    if isinstance(given, Code):
        return given
    code, n_classes = np.asarray(given), training.n_classes
    if code.ndim != 2 or len(code) != n_classes:
        fault = f"has shape {code.shape}. Give it a row for each of the {n_classes} classes"
    elif not np.isin(code, (-1, 0, 1)).all():
        fault = "holds other values than +1, 0 and -1. Use only those"
    elif not (has_both := (code > 0).any(axis=0) & (code < 0).any(axis=0)).all():
        fault = f"lacks a +1 or a -1 in column {has_both.argmin()} (from 0). Give it both"
    else:
        return Code.of(code.astype(np.int8))
    raise InputError(f"The code matrix of {reduction.title} {fault}.")


def checked_support(title: str, support: Any, scores: Scores, n_classes: int) -> Floats:
    support, shape = np.asarray(support, dtype=np.float64), (len(scores.raw), n_classes)
    if support.shape != shape:
        raise InputError(
            f"{title} returned shape {support.shape}. Return a support for each row and class: "
            f"shape {shape}."
        )
    if support.min(initial=0) >= -1e-9 and np.isfinite(support).all():
        return np.maximum(support, 0)
    if not np.isfinite(scores.probability).all():
        raise ValueError("The learner gave NaN or infinite scores. Check its settings.")
    raise InputError(
        f"{title} returned a negative, infinite or NaN value. Return support of 0 or more; note "
        "that probabilities can be 0 and 1, and that the diagonal of r is 0."
    )


def try_out(reduction: Reduction, problem: Problem) -> None:
    """Have a user's reduction decode made-up scores, so that a fault shows before any fit."""
    if type(reduction) in REDUCTIONS.values():
        return
    training = Training.of(problem)
    code = checked_code(reduction, training)

    def made_up(labels: Ints) -> Scores:
        noise = np.random.default_rng(0).uniform(-0.7, 0.7, (len(labels), len(code)))
        raw = noise + 0.25 * (code.sides[0] - code.sides[1])[labels].toarray()
        return Scores(raw, (1 + raw) / 2)

    decode = reduction.fit(training.scored(code, lambda _: made_up(problem.labels)))
    if not callable(decode):
        raise InputError(f"The fit of {reduction.title} must return a function decode(scores, X).")
    # Not as many rows as classes, or a transposed result would pass.
    rows = np.arange(7 + (training.n_classes == 7)) % len(problem.labels)
    few = made_up(problem.labels[rows])
    checked_support(reduction.title, decode(few, training.X[rows]), few, training.n_classes)
