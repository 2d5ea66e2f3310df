"""Scores of many candidates on many subproblems, by one fit for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcc.arrays import Floats, Ints
from mcc.errors import notice
from mcc.learners.base import LEFT_OUT, Model, Params, Query, Request, Scores, Trainer
from mcc.threads import map_in_threads


@dataclass(frozen=True)
class ConstantModel(Model):
    """What a subproblem with one label, or none, predicts."""

    shares: tuple[float, ...]

    def probabilities(self, query: Query) -> Floats:
        return np.tile(self.shares, (len(query.features), 1))


def fit_any(trainer: Trainer, labels: Ints, n_classes: int, params: Params, seed: int) -> Model:
    """Like `Trainer.fit`, for labels that may lack a second class."""
    present = np.bincount(labels + 1, minlength=n_classes + 1)[1:] > 0
    if np.count_nonzero(present) < 2:
        shares = present if present.any() else ~present
        return ConstantModel(tuple(shares / shares.sum()))
    return trainer.fit(labels, n_classes, params, seed)


def scores_of(model: Model, query: Query, is_binary: bool) -> Scores:
    """Return (rows,) scores of a binary model, or (classes, rows) of a multiclass one."""
    if is_binary:
        return model.scores(query)
    probabilities = model.probabilities(query).T
    return Scores(probabilities, probabilities)


def report_failure(params: Params, error: Exception) -> None:
    settings = ", ".join(f"{name}={value!r}" for name, value in params.items())
    notice(f"The candidate {settings} failed to fit and is left out of the search: {error}")


def grid_scores(
    trainer: Trainer, requests: Sequence[Request], rows: Ints | Query, threads: int
) -> list[Scores]:
    """Return (candidates, [classes,] rows) scores for each request; NaN where a fit failed.

    `rows` is a query, or else the fold of each training row. Then every row, whatever its class,
    is scored by the model that was fitted without its fold. A margin's probability is left to
    the calibrator.
    """
    margins = trainer.grid_margins(requests, rows, threads)
    if margins is not None:
        return [Scores(each, each) for each in margins]
    if isinstance(rows, Query):
        n_rows = len(rows.features)
        parts = [(np.zeros(len(trainer.features), bool), np.ones(n_rows, bool), rows)]
    else:
        n_rows, masks = len(rows), [rows == fold for fold in range(rows.max() + 1)]
        parts = [(mask, mask, Query(trainer.features.take(mask))) for mask in masks]

    def score(job: tuple[Request, Params]) -> Floats:
        (labels, n_classes, candidates, seed), params = job
        both = np.empty((2, n_classes, n_rows) if n_classes else (2, n_rows))
        try:
            for left_out, scored, query in parts:
                kept = np.where(left_out, LEFT_OUT, labels)
                model = fit_any(trainer, kept, n_classes or 2, params, seed)
                both[..., scored] = scores_of(model, query, n_classes is None)
        except Exception as error:
            if len(candidates) == 1:
                raise
            report_failure(params, error)
            both[:] = np.nan
        return both

    jobs = [(request, params) for request in requests for params in request.candidates]
    done = iter(map_in_threads(score, jobs, threads))
    return [Scores(*np.stack([next(done) for _ in each.candidates], axis=1)) for each in requests]
