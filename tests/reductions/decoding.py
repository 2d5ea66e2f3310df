"""Decoders on given scores, with no learner."""

import numpy as np

from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.reductions.base import Training
from mcc.reductions.registry import make_reduction


def scores_of(probability, raw=None):
    return Scores(2 * probability - 1 if raw is None else raw, probability)


def consistent(p):
    """Return the (rows, pairs) probabilities r_ij = p_i / (p_i + p_j)."""
    first, second = np.triu_indices(p.shape[1], 1)
    return p[:, first] / (p[:, first] + p[:, second])


def fitted(name, labels, training_scores=None, X=None, on_margins=False, **params):
    reduction = make_reduction(name, params)
    features = Features.numeric(np.zeros((len(labels), 1)) if X is None else X)
    training = Training(
        reduction.code(labels.max() + 1, 0),
        features,
        labels,
        on_margins,
        scores=lambda: training_scores,
        held_out_scores=lambda: training_scores,
        refit=None,
    )
    return reduction.fit(training)


def support(name, probability, counts, **params):
    decoder = fitted(name, np.repeat(np.arange(len(counts)), counts), **params)
    return decoder(scores_of(probability), Features.numeric(np.zeros((len(probability), 1))))


def normalised(values):
    return values / values.sum(axis=1, keepdims=True)
