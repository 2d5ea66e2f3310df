"""The outputs of many candidate settings on many subproblems."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcc.common.arrays import Floats, Ints
from mcc.common.errors import InputError, notice
from mcc.common.limits import block_bytes
from mcc.common.threads import map_in_threads
from mcc.data.folds import Folds
from mcc.learners.base import Params, Query, Trainer
from mcc.learners.batch import Batch


def report_failure(params: Params, error: Exception) -> None:
    settings = ", ".join(f"{name}={value!r}" for name, value in params.items())
    notice(f"The candidate {settings} failed to fit and is left out of the search: {error}")


def work_blocks(trainer: Trainer, batch: Batch, params: Params, threads: int = 1) -> list[Ints]:
    """Divide a batch into the pieces that are fitted at once."""
    if not (trainer.in_batches and batch.code.is_binary):
        return list(np.arange(len(batch))[:, None])
    sizes = batch.sizes * (48 + params.get("n_estimators", 0)) + 100
    return batch.blocks(sizes, min(block_bytes(), sizes.sum() // threads + 1))


def _fit_by_fit(
    trainer: Trainer, batch: Batch, candidates: Sequence[Params], rows: Folds | Query, threads: int
) -> Floats:
    if isinstance(rows, Query):
        n_rows = len(rows.features)
        parts = [(np.zeros(len(batch.classes), bool), np.ones(n_rows, bool), rows)]
    else:
        n_rows, masks = rows.n_rows, [rows.numbers == fold for fold in range(len(rows))]
        parts = [(mask, mask, Query(trainer.features.take(mask))) for mask in masks]

    def outputs_of(job: tuple[Ints, int]) -> Floats | None:
        its, params, pieces = batch.take(job[0]), candidates[job[1]], []
        for fold, (left_out, _, query) in enumerate(parts):
            try:
                pieces.append(trainer.fit_batch(its.without(left_out), params).outputs(query))
            except Exception as error:
                if len(candidates) > 1:
                    report_failure(params, error)
                    return None
                if isinstance(rows, Query) or len(its) > 1:
                    raise
                raise InputError(
                    f"In inner fold {fold + 1} of {len(parts)} of {its.describe(0)}, with "
                    f"{its.without(left_out).sizes[0]} rows, the learner raised "
                    f"{type(error).__name__}: {str(error).rstrip('.')}. Change its settings, or "
                    "raise cv so that each fold keeps more rows."
                ) from error
        outputs = np.empty((*pieces[0].shape[:2], n_rows))
        for piece, (_, scored, _) in zip(pieces, parts, strict=True):
            outputs[..., scored] = piece
        outputs[np.isnan(outputs.sum(axis=(1, 2)))] = np.nan
        return outputs

    blocks = work_blocks(trainer, batch, candidates[0], threads)
    jobs = [(columns, place) for columns in blocks for place in range(len(candidates))]
    done = map_in_threads(outputs_of, jobs, threads)
    n_outputs = next((each.shape[1] for each in done if each is not None), batch.n_labels)
    grid = np.empty((len(batch), len(candidates), n_outputs, n_rows))
    for (columns, place), outputs in zip(jobs, done, strict=True):
        grid[columns, place] = np.nan if outputs is None else outputs
    return grid


def _fold_by_fold(
    trainer: Trainer, batch: Batch, candidates: Sequence[Params], folds: Folds, threads: int
) -> Floats:
    """Serve folds that are no partition, as one query for each."""
    pieces = []
    for train, test in folds:
        its, query = batch.without(folds.left_out(train)), Query(trainer.features.take(test))
        pieces.append(search_outputs(trainer, its, candidates, query, threads=threads))
    grid = np.empty((*pieces[0].shape[:3], len(folds.tested)), pieces[0].dtype)
    for fold, piece in enumerate(pieces):
        grid[..., folds.numbers == fold] = piece
    grid[np.isnan(grid.sum(axis=(2, 3)))] = np.nan
    return grid


def own_outputs(grid: Floats, batch: Batch) -> Floats:
    """From outputs for all rows, pick (candidates, outputs, members' rows)."""
    members = batch.members
    return np.ascontiguousarray(grid[members.owners, :, :, members.rows].transpose(1, 2, 0))


def search_outputs(
    trainer: Trainer,
    batch: Batch,
    candidates: Sequence[Params],
    rows: Folds | Query,
    own: bool = False,
    threads: int = 1,
) -> Floats:
    """Return (subproblems, candidates, outputs, rows), all NaN where a fit failed.

    `rows` is a query, or else folds. Then each of their tested rows, whatever its class, is scored
    by its fold's model. With `own`, only each subproblem's own rows are scored, and the result is
    laid out as `own_outputs` does.
    """
    score: Any = _fit_by_fit
    if isinstance(rows, Folds) and not rows.is_partition:
        score = _fold_by_fold
    elif (quick := trainer.search(batch, candidates, rows, own, threads)) is not None:
        return quick
    if not own:
        return score(trainer, batch, candidates, rows, threads)
    assert isinstance(rows, Folds)
    sizes = np.full(len(batch), 32 * len(candidates) * len(rows.tested))
    pieces = [
        own_outputs(score(trainer, its, candidates, rows, threads), its.on_rows(rows.tested))
        for its in map(batch.take, batch.blocks(sizes, block_bytes()))
    ]
    return np.concatenate(pieces, axis=2)
