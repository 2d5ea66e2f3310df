import pickle
from dataclasses import replace

import numpy as np
import pytest

from mcc.common.errors import InputError
from mcc.data.folds import Folds
from mcc.stacking.combiners.base import Validation, decide
from mcc.stacking.combiners.custom import Custom
from mcc.stacking.combiners.registry import COMBINERS, make_combiner

THREE_MEMBERS = Validation(
    np.array([[[0.6, 0.4], [0.6, 0.4], [0.0, 1.0]], [[0.5, 0.5], [0.1, 0.9], [0.2, 0.8]]]),
    labels=np.array([1, 1]),
    folds=np.array([0, 1]),
)


def fit(kind, validation, **params):
    return make_combiner(kind, params)(validation)


def brier(probabilities, validation):
    return np.square(probabilities - validation.indicators).sum()


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("select-best", [[0, 1], [0.2, 0.8]]),
        ("vote", [[2 / 3, 1 / 3], [1 / 6, 5 / 6]]),
        ("average", [[0.4, 0.6], [0.8 / 3, 2.2 / 3]]),
    ],
)
def test_baselines_on_a_worked_example(kind, expected):
    scores = fit(kind, THREE_MEMBERS).scores(THREE_MEMBERS.probabilities)
    np.testing.assert_allclose(scores, expected)


@pytest.mark.parametrize("seed", range(4))
def test_ensemble_selection_matches_a_plain_greedy_search(make_validation, seed):
    validation = make_validation(n_rows=150, seed=seed)
    members = validation.probabilities.transpose(1, 0, 2)
    chosen, means = [], []
    for _ in range(15):
        tried = [members[[*chosen, member]].mean(axis=0) for member in range(len(members))]
        chosen.append(np.argmin([brier(mean, validation) for mean in tried]))
        means.append(tried[chosen[-1]])
    scores = fit("ensemble-selection", validation, steps=15).scores(validation.probabilities)
    np.testing.assert_allclose(scores, min(means, key=lambda mean: brier(mean, validation)))
    assert brier(scores, validation) <= min(brier(member, validation) for member in members)


def test_ensemble_selection_options_spread_the_weight(make_validation):
    def n_used(**params):
        weights = fit("ensemble-selection", make_validation(), steps=1, **params).weights
        np.testing.assert_allclose(weights.sum(axis=0), 1)
        return np.count_nonzero(weights[:, 0])

    assert n_used() == 1
    assert n_used(start=5) >= 5
    assert n_used(bags=20) > 1


@pytest.mark.parametrize("kind", COMBINERS)
def test_every_combiner_beats_chance_pickles_and_follows_the_class_order(make_validation, kind):
    validation, test = make_validation(), make_validation(seed=1)
    scores = pickle.loads(pickle.dumps(fit(kind, validation))).scores(test.probabilities)
    assert (scores.argmax(axis=1) == test.labels).mean() > 0.6
    mirrored = replace(
        validation, probabilities=validation.probabilities[..., ::-1], labels=2 - validation.labels
    )
    mirrored_scores = fit(kind, mirrored).scores(test.probabilities[..., ::-1])
    np.testing.assert_allclose(mirrored_scores[:, ::-1], scores, atol=1e-6)


@pytest.mark.parametrize("kind", COMBINERS)
@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1, 1]])
def test_tiny_validation_sets_with_absent_classes_give_probabilities(make_validation, kind, labels):
    rows = make_validation().probabilities
    validation = Validation(
        rows[: len(labels)], np.array(labels), Folds.numbered(np.arange(len(labels)))
    )
    _, probabilities = decide(fit(kind, validation).scores(rows), np.zeros((1, 3)))
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_probabilities_keep_the_winner():
    scores = np.array([[0.9, -0.2, 0.3], [-0.3, -0.1, -0.2], [0.5, 0, 0.5]])
    predicted, probabilities = decide(scores, precedence=np.array([[0.0, 2.0, 1.0]]))
    assert list(predicted) == [0, 1, 2]
    np.testing.assert_allclose(probabilities, [[0.75, 0, 0.25], [0, 1, 0], [0.5, 0, 0.5]])


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        ("sg-rigde", {}, "Did you mean 'sg-ridge'"),
        ("sg-ridge", {"penalti": 1}, "Did you mean 'penalty'"),
        ("sg-ridge", {"penalty": -1}, "penalty is -1.*greater than 0"),
        ("sg-lasso", {"penalty": []}, "at least 1 item"),
        ("sg-lasso", {"penalty": True}, "should be a number"),
        ("sg-elastic-net", {"alpha": 2}, "alpha is 2"),
        ("sg-lars", {"fraction": 1.5}, "fraction is 1.5"),
        ("vote", {"steps": 2}, "takes no settings"),
    ],
)
def test_bad_settings_are_named(kind, params, message):
    with pytest.raises(InputError, match=message):
        make_combiner(kind, params)


@pytest.mark.parametrize(
    ("result", "message"),
    [(np.ones(2), r"shape \(2,\)"), (np.full((2, 2), np.nan), "NaN"), (None, "object")],
)
def test_a_custom_combiner_must_return_scores(result, message):
    with pytest.raises(InputError, match=message):
        Custom.fit(lambda *_: result, {}, THREE_MEMBERS).scores(THREE_MEMBERS.probabilities)
