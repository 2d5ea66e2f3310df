import numpy as np
import pytest
from sklearn import metrics

from mcc.common.metrics import METRICS, make_metric


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(8))
def test_metrics_are_scikit_learns_even_with_absent_classes(seed):
    rng = np.random.default_rng(seed)
    labels, shares = rng.integers(4, size=12), rng.dirichlet(np.ones(6), 12)
    shares[0] = np.eye(6)[5]
    predicted, classes = shares.argmax(axis=1), range(6)
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "rectified_brier": 1 - metrics.mean_squared_error(np.eye(6)[labels], shares),
        "log_loss": metrics.log_loss(labels, shares, labels=classes),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "kappa": metrics.cohen_kappa_score(labels, predicted),
    }
    found = {name: metric(labels, predicted, shares) for name, metric in METRICS.items()}
    assert found == pytest.approx(expected)


def test_kappa_is_zero_where_chance_is_always_right():
    assert METRICS["kappa"](np.ones(3, int), np.ones(3, int), np.eye(2)[[1, 1, 1]]) == 0


def test_an_own_metric_gets_what_its_parameters_ask_for():
    given = np.array([0, 1]), np.array([1, 1]), np.array([[0.4, 0.6], [0.1, 0.9]])
    assert make_metric(lambda y, guess: guess.sum())(*given) == 2
    assert make_metric(lambda y, probabilities: probabilities.max())(*given) == 0.9
    assert make_metric(lambda a, b, c, by=1: by * c.min(), {"by": 3})(*given) == pytest.approx(0.3)
