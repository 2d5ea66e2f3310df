"""Find out which way of combining classifiers wins on multiclass data.

The names in `__all__` are the public Python interface. Everything else may change.
"""

from importlib import import_module
from typing import Any

__version__ = "2.0.0"

# Imported on first use, so that `mcc --help` loads neither numba nor scikit-learn.
_HOMES = {
    "AutoClassifier": "mcc.estimators.built_in",
    "BoostingClassifier": "mcc.estimators.built_in",
    "C45Classifier": "mcc.estimators.built_in",
    "Coupling": "mcc.reductions.base",
    "ForestClassifier": "mcc.estimators.built_in",
    "InputError": "mcc.common.errors",
    "LeastSquaresClassifier": "mcc.estimators.built_in",
    "LogisticClassifier": "mcc.estimators.built_in",
    "NeighborsClassifier": "mcc.estimators.built_in",
    "Notice": "mcc.common.errors",
    "PPCClassifier": "mcc.estimators.reduction",
    "Reduction": "mcc.reductions.base",
    "ReductionClassifier": "mcc.estimators.reduction",
    "SVMClassifier": "mcc.estimators.built_in",
    "StackingCClassifier": "mcc.estimators.stacking",
    "compare": "mcc.api.comparison",
    "from_config": "mcc.config.pipeline",
    "load_dataset": "mcc.data.load",
    "load_model": "mcc.model.loading",
    "open_results": "mcc.api.results",
    "run": "mcc.api.results",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcc' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
