from itertools import permutations

import numpy as np
import pytest
from sklearn import metrics

from mcc.common.metrics import METRICS, make_metric


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(6))
def test_metrics_are_scikit_learns_even_with_absent_classes(seed):
    rng = np.random.default_rng(seed)
    labels, shares = rng.integers(4, size=12), rng.dirichlet(np.ones(6), 12)
    shares[0] = np.eye(6)[5]
    shares[1] = shares[2]
    predicted, classes, present = shares.argmax(axis=1), range(6), np.unique(labels)
    predicted[: 2 * seed] = labels[: 2 * seed]
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "rectified_brier": 1 - metrics.mean_squared_error(np.eye(6)[labels], shares),
        "log_loss": metrics.log_loss(labels, shares, labels=classes),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "kappa": metrics.cohen_kappa_score(labels, predicted),
        "mcc": metrics.matthews_corrcoef(labels, predicted),
        "g_mean": metrics.recall_score(labels, predicted, labels=present, average=None).prod()
        ** (1 / len(present)),
        "auc": np.mean(
            [
                metrics.roc_auc_score(labels[rows] == a, shares[rows, a])
                for a, b in permutations(present, 2)
                for rows in [np.isin(labels, (a, b))]
            ]
        ),
    }
    found = {name: metric(labels, predicted, shares) for name, metric in METRICS.items()}
    assert found == pytest.approx(expected)


def test_one_class_alone_scores_as_chance_where_nothing_else_is_defined():
    given = np.ones(3, int), np.ones(3, int), np.eye(2)[[1, 1, 1]]
    assert [METRICS[name](*given) for name in ("kappa", "mcc", "auc", "g_mean")] == [0, 0, 0.5, 1]


def test_auc_is_scikit_learns_one_against_one():
    rng = np.random.default_rng(0)
    labels, shares = rng.integers(4, size=60), rng.dirichlet(np.ones(4), 60)
    expected = metrics.roc_auc_score(labels, shares, multi_class="ovo")
    assert METRICS["auc"](labels, labels, shares) == pytest.approx(expected)


def test_costs_go_by_names_whichever_classes_a_split_has():
    cost = make_metric("cost", {"costs": {"ill": {"well": 10, "absent": 3}, 7: {7: -1}}})
    labels, predicted = np.array([1, 0, 2, 1]), np.array([0, 1, 2, 1])
    assert cost.for_classes(["well", "ill", "7"])(labels, predicted, None) == (10 + 1 - 1 + 0) / 4
    assert not cost.higher_is_better


def test_an_own_metric_gets_what_its_parameters_ask_for():
    given = np.array([0, 1]), np.array([1, 1]), np.array([[0.4, 0.6], [0.1, 0.9]])
    assert make_metric(lambda y, guess: guess.sum())(*given) == 2
    assert make_metric(lambda y, probabilities: probabilities.max())(*given) == 0.9
    assert make_metric(lambda a, b, c, by=1: by * c.min(), {"by": 3})(*given) == pytest.approx(0.3)
