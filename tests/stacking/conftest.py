import numpy as np
import pytest
from scipy.special import softmax

from mcc.data.folds import Folds
from mcc.stacking.combiners.base import Validation


@pytest.fixture(scope="session")
def make_validation():
    """Correlated members of mixed skill, of which the last three repeat others or are constant."""

    def make(n_rows=120, n_members=12, n_classes=3, seed=0):
        random = np.random.default_rng(seed)
        labels = np.arange(n_rows) % n_classes
        common = 1.5 * np.eye(n_classes)[labels] + random.normal(size=(n_rows, n_classes))
        noise = random.normal(size=(n_rows, n_members, n_classes))
        spreads = random.uniform(0.2, 2, size=(n_members, 1))
        probabilities = softmax(common[:, None] + spreads * noise, axis=2)
        probabilities[:, -3] = probabilities[:, -2] = probabilities[:, 0]
        probabilities[:, -1] = 1 / n_classes
        return Validation(probabilities, labels, Folds.numbered(random.permutation(n_rows) % 5))

    return make
