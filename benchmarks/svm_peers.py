"""The SVM-121 search by scikit-learn, written as someone who knows it well would."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from mcc.common.arrays import Floats, Ints

COARSE, FINE = 2 ** np.linspace(-5, 15, 7), 2 ** np.linspace(-40, 15, 72)
Folds = list[tuple[Ints, Ints]]
Search = Callable[[Floats, Ints, Folds, Any, Any], dict[str, float]]


def by_grid_search(make_svc: Callable[[], Any]) -> Search:
    def best(X: Floats, y: Ints, folds: Folds, costs: Any, gammas: Any) -> dict[str, float]:
        grid = {"C": costs, "gamma": gammas}
        return GridSearchCV(make_svc(), grid, cv=folds, refit=False).fit(X, y).best_params_

    return best


def by_precomputed_kernel(
    X: Floats, y: Ints, folds: Folds, costs: Any, gammas: Any
) -> dict[str, float]:
    """One matrix of distances, and one kernel for each gamma and fold."""
    distances = euclidean_distances(X, squared=True)
    right = np.zeros((len(costs), len(gammas)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for train, test in folds:
            within, across = distances[np.ix_(train, train)], distances[np.ix_(test, train)]
            for column, gamma in enumerate(gammas):
                # The floor keeps clear of denormal numbers, which are slow.
                gram, cross = (np.exp(np.maximum(-gamma * each, -80)) for each in (within, across))
                for row, cost in enumerate(costs):
                    svc = SVC(C=cost, kernel="precomputed").fit(gram, y[train])
                    right[row, column] += (svc.predict(cross) == y[test]).mean()
    row, column = np.unravel_index(right.argmax(), right.shape)
    return {"C": costs[row], "gamma": gammas[column]}


def searches() -> dict[str, Search]:
    found = {"GridSearchCV": by_grid_search(SVC), "precomputed kernel": by_precomputed_kernel}
    try:
        from sklearnex.svm import SVC as IntelSVC

        IntelSVC().fit(np.eye(4), [0, 0, 1, 1])
    except Exception as error:
        print(f"scikit-learn-intelex does not run here ({error}).")
        return found
    return found | {"intelex": by_grid_search(lambda: IntelSVC(n_jobs=1))}


def svm121(
    search: Search, X: Floats, y: Ints, test: Floats, folds: Folds, n_timed: int
) -> tuple[Ints, float]:
    """Return the predictions and CPU seconds; the time of `n_timed` folds stands for all."""
    start = time.process_time()
    cost = search(X, y, folds[:n_timed], COARSE, COARSE)["C"]
    best = search(X, y, folds[:n_timed], [cost], FINE)
    searching, start = (time.process_time() - start) * len(folds) / n_timed, time.process_time()
    predicted = SVC(**best).fit(X, y).predict(test)
    return predicted, searching + time.process_time() - start
