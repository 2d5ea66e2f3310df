"""Decoders on given scores, with no learner."""

import numpy as np

from mcc.data.features import Features
from mcc.learners.base import Scores
from mcc.learners.problem import Problem
from mcc.reductions.checks import checked_code
from mcc.reductions.registry import make_reduction
from mcc.reductions.training import Training


def scores_of(probability, raw=None):
    return Scores(2 * probability - 1 if raw is None else raw, probability)


def consistent(p):
    """Return the (rows, pairs) probabilities r_ij = p_i / (p_i + p_j)."""
    first, second = np.triu_indices(p.shape[1], 1)
    return p[:, first] / (p[:, first] + p[:, second])


def training_of(labels, X=None, seed=0):
    X = np.zeros((len(labels), 1)) if X is None else X
    features = X if isinstance(X, Features) else Features.numeric(X)
    return Training.of(Problem(features, labels, seed))


def scored(reduction, labels, training_scores=None, X=None, on_margins=False):
    training = training_of(labels, X)
    code = checked_code(reduction, training)
    return training.scored(code, lambda _: training_scores, on_margins=on_margins)


def fitted(name, labels, training_scores=None, X=None, on_margins=False, **params):
    reduction = make_reduction(name, params)
    return reduction.fit(scored(reduction, labels, training_scores, X, on_margins))


def support(name, probability, counts, **params):
    decoder = fitted(name, np.repeat(np.arange(len(counts)), counts), **params)
    return decoder(scores_of(probability), np.zeros((len(probability), 1)))


def normalised(values):
    return values / values.sum(axis=1, keepdims=True)
