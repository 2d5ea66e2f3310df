"""Maps from a binary model's raw scores to probabilities."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcc.common.arrays import Floats, Ints, require
from mcc.jit import ALLOCATING, INNER, kernel, kernel_with
from mcc.learners.batch import Members
from mcc.learners.exponential import decay_of, rough_sigmoids

Calibrators = NDArray[Any]
"""Along its last axis, an entry is a sigmoid's slope and offset, or one isotonic map."""

LEAST_SPREAD = 1e-3
"""Scores closer together than the SVM solver's tolerance are noise."""
_VECTORISED = {"reassoc", "contract", "nsz", "nnan"}


@kernel_with(**INNER, fastmath=_VECTORISED)
def _objective(
    scores: Floats, targets: Floats, weights: Floats, slope: float, offset: float
) -> tuple[float, float, float, float, float, float]:
    """Return the loss, its gradient (slope, offset) and its Hessian (ss, so, oo)."""
    loss = by_slope = by_offset = ss = so = oo = 0.0
    for row in range(len(scores)):
        score, weight = scores[row], weights[row]
        u = slope * score + offset
        decay = decay_of(u)
        high = 1.0 / (1.0 + decay)
        # log(1 + decay) = 2 atanh(z), whose series vectorises too.
        z = decay / (2.0 + decay)
        series = 0.0
        for power in range(27, 0, -2):
            series = series * z * z + 1.0 / power
        loss += weight * (targets[row] * u + max(-u, 0.0) + 2.0 * z * series)
        error = weight * (targets[row] - (decay * high if u >= 0 else high))
        curvature = weight * decay * high * high
        by_slope += error * score
        by_offset += error
        ss += curvature * score * score
        so += curvature * score
        oo += curvature
    return loss, by_slope, by_offset, ss, so, oo


@kernel_with(**ALLOCATING)
def _newton(scores: Floats, targets: Floats, weights: Floats, offset: float) -> tuple[float, float]:
    slope = 0.0
    state = _objective(scores, targets, weights, slope, offset)
    for _ in range(100):
        loss, by_slope, by_offset, ss, so, oo = state
        if abs(by_slope) < 1e-5 and abs(by_offset) < 1e-5:
            break
        ss, oo = ss + 1e-12, oo + 1e-12
        determinant = ss * oo - so * so
        to_slope = -(oo * by_slope - so * by_offset) / determinant
        to_offset = -(ss * by_offset - so * by_slope) / determinant
        descent = by_slope * to_slope + by_offset * to_offset
        if not -np.inf < descent < 0:
            break
        step = 1.0
        while step >= 1e-10:
            tried = slope + step * to_slope, offset + step * to_offset
            state = _objective(scores, targets, weights, tried[0], tried[1])
            if state[0] < loss + 1e-4 * step * descent:
                break
            step /= 2
        if step < 1e-10:
            break
        slope, offset = tried
    return slope, offset


@kernel
def _fit_platt_each(scores: Floats, bounds: Ints, labels: Ints, weights: Floats) -> Floats:
    """Return A and B of p = 1 / (1 + exp(A f + B)), after Lin, Lin & Weng (2007).

    A degenerate model's held-out scores are nearly constant and run against the labels, and a
    sigmoid of the wrong sign would make them look good. So that sign, or no spread, gives the
    class prior.
    """
    fitted, targets = np.empty((len(bounds) - 1, len(scores), 2)), np.empty(len(labels))
    for number in range(len(fitted)):
        own = slice(bounds[number], bounds[number + 1])
        positives = negatives = 0.0
        for row in range(own.start, own.stop):
            positives += weights[row] * labels[row]
            negatives += weights[row] * (1 - labels[row])
        high, low = (positives + 1) / (positives + 2), 1 / (negatives + 2)
        for row in range(own.start, own.stop):
            targets[row] = high if labels[row] else low
        total, start = positives + negatives, np.log((negatives + 1) / (positives + 1))
        prior = (positives * high + negatives * low) / total if total else 0.5
        for candidate in range(len(scores)):
            lowest, highest, slope, offset = np.inf, -np.inf, 0.0, 0.0
            for score in scores[candidate][own]:
                lowest, highest = min(lowest, score), max(highest, score)
            if highest - lowest >= LEAST_SPREAD:
                slope, offset = _newton(scores[candidate][own], targets[own], weights[own], start)
            if slope >= 0:
                slope, offset = 0.0, np.log((1 - prior) / prior)
            fitted[number, candidate, 0], fitted[number, candidate, 1] = slope, offset
    return fitted


@kernel_with(fastmath=_VECTORISED)
def _sigmoids(scores: Floats, bounds: Ints, sigmoids: Floats, probability: Floats) -> None:
    for number in range(len(sigmoids)):
        slope, offset = sigmoids[number, 0], sigmoids[number, 1]
        for row in range(np.uint64(bounds[number]), np.uint64(bounds[number + 1])):
            u = slope * scores[row] + offset
            decay = decay_of(u)
            probability[row] = (decay if u >= 0 else 1.0) / (1.0 + decay)


@dataclass(frozen=True, eq=False)
class Isotonic:
    """The least-squares non-decreasing map (Zadrozny & Elkan 2002), flat beyond its ends."""

    scores: Floats
    probabilities: Floats

    @classmethod
    def fit(cls, scores: Floats, labels: Ints, weights: Floats) -> "Isotonic":
        from sklearn.isotonic import IsotonicRegression

        if not len(scores):  # No fold tests this subproblem's rows.
            return cls(np.zeros(1), np.full(1, 0.5))
        scores = scores if np.ptp(scores) >= LEAST_SPREAD else np.zeros(len(scores))
        fitted = IsotonicRegression().fit(scores, labels, sample_weight=weights)
        return cls(fitted.X_thresholds_, fitted.y_thresholds_)

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.probabilities)


def fit_calibrators(method: str, scores: Floats, members: Members, weights: Floats) -> Calibrators:
    """Fit "platt" or "isotonic" to (candidates, members' rows) scores.

    `weights` has one for each training row. The result has an entry for each subproblem and
    candidate.
    """
    scores, weights = np.ascontiguousarray(scores, dtype=np.float64), weights[members.rows]
    if method == "platt":
        return _fit_platt_each(scores, members.bounds, members.labels, weights)
    owns = itertools.starmap(slice, itertools.pairwise(members.bounds))
    return np.array(
        [
            [[Isotonic.fit(f[own], members.labels[own], weights[own])] for f in scores]
            for own in owns
        ]
    )


def calibrated(
    scores: Floats, calibrators: Calibrators | None, bounds: Ints | None = None
) -> Floats:
    """Return the probabilities of (..., rows) scores, given (...) calibrators.

    With `bounds`, the scores are laid end to end instead. No calibrators give a margin the range
    of a probability, and keep its sign.
    """
    flat = np.ascontiguousarray(scores).ravel()
    if calibrators is None:
        calibrators, bounds = np.array([-1.0, 0.0]), np.array([0, len(flat)])
    table, result = calibrators.reshape(-1, calibrators.shape[-1]), np.empty_like(flat)
    bounds = np.arange(len(table) + 1) * scores.shape[-1] if bounds is None else bounds
    require(bounds[-1] == len(flat) and (table.dtype == object or table.shape[1] == 2))
    if table.dtype == object:
        for (isotonic,), start, stop in zip(table, bounds, bounds[1:], strict=False):
            result[start:stop] = isotonic(flat[start:stop])
    else:
        apply = rough_sigmoids if flat.dtype == np.float32 else _sigmoids
        apply(flat, bounds, np.ascontiguousarray(table), result)
    return result.reshape(scores.shape)
