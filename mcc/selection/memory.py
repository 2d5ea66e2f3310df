"""How much memory a method needs, so that what cannot fit is refused before it starts."""

import numpy as np

from mcc.common.arrays import Ints
from mcc.common.errors import InputError
from mcc.common.limits import MEMORY_MB, block_bytes, memory_budget
from mcc.learners.code import Code
from mcc.learners.learner import Learner
from mcc.selection.method import Method

SCORE_BYTES = 32
"""A margin and a probability, and a copy of both for the decoder."""

_NEVER_REFUSED_MB = 256
"""About what a worker takes to start. A lower budget only makes the blocks smaller."""

_THROUGH_THE_DECODER = ("shared", "full-joint")


def check_room(n_bytes: float, what: str, cure: str = "Use fewer rows or classes") -> None:
    if (megabytes := n_bytes / 2**20) > max(budget := memory_budget() / 2**20, _NEVER_REFUSED_MB):
        raise InputError(
            f"{what} would take about {megabytes:,.0f} MB, past the budget of {budget:,.0f}. "
            f"{cure}, or set a higher one in the environment variable {MEMORY_MB.variable}."
        )


def keeps_test_scores(code: Code, n_test: int) -> bool:
    """Say whether a run scores its test rows at once, or keeps its models and goes in blocks."""
    return SCORE_BYTES * code.width * n_test <= max(2 * block_bytes(), 2**26)


def _model_bytes(learner: Learner, code: Code, counts: Ints) -> Ints:
    used, side = code.n_rows(counts) if code.is_binary else (counts.sum()[None], counts.max())
    rarer = np.minimum(side, used - side) if code.is_binary else used - side
    return learner.trainer.model_bytes(learner.settings, used, rarer)


def check_memory(method: Method, code: Code, counts: Ints, n_test: int | None) -> float:
    """Refuse a method that cannot fit, and return about how many bytes it needs.

    `counts` holds each class's training rows. Without `n_test`, the models are kept.
    """
    n_rows, needs = int(counts.sum()), []
    for learner, columns in method.learners_of(code):
        factor = learner.trainer.memory_factor(2 if code.is_binary else len(counts))
        sizes = factor * _model_bytes(learner, code.take(columns), counts)
        working = factor * learner.trainer.working_bytes(learner.settings, n_rows)
        # A model's arrays are copied once when it is complete.
        working += sizes.max(initial=0)
        if n_test is not None and keeps_test_scores(code, n_test):
            kept = SCORE_BYTES * code.width * n_test + sizes.max(initial=0)
        else:
            kept = sizes.sum()
        needs.append((working, "The learner", "Use fewer rows"))
        if len(columns) > 1:
            needs.append((kept, f"{len(columns):,} models", "Use multi, ova or an output code"))
        else:
            needs.append((kept, "The model", "Use fewer rows or a smaller model"))
    learner, is_oracle = method.learner, method.selection.endswith("oracle")
    if learner.is_searched and (is_oracle or method.selection in _THROUGH_THE_DECODER):
        n_scored = (n_test or 0) if is_oracle else n_rows
        n_bytes = learner.trainer.search_bytes * learner.space.n_candidates * code.width * n_scored
        what = f"The scores of a {method.selection} search"
        needs.append(
            (n_bytes, what, "Use shared-sub or independent selection, or fewer candidates")
        )
    if method.reduction.reads_training_scores:
        what = f"The training rows' scores for {method.reduction.title}"
        needs.append((SCORE_BYTES * code.width * n_rows, what, "Use another reduction"))
    total = sum(n_bytes for n_bytes, _, _ in needs)
    _, largest, cure = max(needs)
    check_room(total, largest, cure)
    return total
