"""Configs that results folders and model files hold, under the defaults that they ran with."""

from typing import Any

_SCALED_KINDS = (
    "svm", "logistic", "rlsc",
    "mcc.SVMClassifier", "mcc.LogisticClassifier", "mcc.LeastSquaresClassifier",
)  # fmt: skip
_DEFAULTS_OF_VERSION_1: dict[str, dict[str, Any]] = {
    "splits": {"copies": "apart"},
    "prepare": {"columns": "plain"},
}
_AUTO_KINDS = ("auto", "mcc.AutoClassifier")


def _old_average(entry: dict[str, Any], is_balanced: bool) -> dict[str, Any]:
    """Spell out as a stack what `auto` with `recipe: average` stood for."""
    common = {"balanced": is_balanced, "random_state": entry["params"].get("random_state", 0)}
    forests = {"estimator": {"kind": "forest"}, "reduction": "ova"}
    svm = {
        "estimator": {"kind": "svm", "params": {"standardize": True}},
        "reduction": "wlw",
        "search": {"C": [1, 8, 64, 512], "gamma": [2**-9, 2**-7, 2**-5, 2**-3, 2**-1]},
        "search_metric": "rectified_brier",
        "search_ties": "first",
    }
    members = [{"kind": "mcc.ReductionClassifier", "params": p | common} for p in (forests, svm)]
    params = {"estimators": members, "combiner": "average", "cv": 2}
    return entry | {"kind": "mcc.StackingCClassifier", "params": params}


def _auto_of_version_1(entry: dict[str, Any], class_weight: Any) -> dict[str, Any]:
    """`class_weight` is what the entry has or inherits."""
    params = entry.get("params") or {}
    if params.get("recipe") != "average":
        return entry | {"params": {k: v for k, v in params.items() if k != "recipe"}}
    # The stack takes no row weights, so its members balance the classes.
    stack = _old_average(entry, bool(class_weight or params.get("balanced")))
    return stack | {"class_weight": None} if class_weight else stack


def _learners_of_version_1(value: Any, class_weight: Any = None) -> Any:
    if isinstance(value, list):
        return [_learners_of_version_1(each) for each in value]
    if not isinstance(value, dict):
        return value
    value = {key: _learners_of_version_1(each) for key, each in value.items()}
    if value.get("rest_learner") in _SCALED_KINDS:
        value["rest_learner"] = _learners_of_version_1({"kind": value["rest_learner"]})
    if value.get("kind") in _SCALED_KINDS and "standardize" not in value.get("grid", ()):
        value["params"] = {"standardize": True} | (value.get("params") or {})
    if value.get("kind") in _AUTO_KINDS:
        return _auto_of_version_1(value, value.get("class_weight", class_weight))
    return value


def migrated(config: dict[str, Any], version: str) -> dict[str, Any]:
    """Return a config that this `version` of mcc stored, with its own defaults spelt out."""
    if not version.startswith("1."):
        return config
    key = "library" if config.get("kind") == "stacking" else "learners"
    entries = {
        name: {"kind": each} if isinstance(each, str) else each
        for name, each in config.get(key, {}).items()
    }
    config = _learners_of_version_1(config | {key: {}})
    config[key] = {
        name: _learners_of_version_1(each, config.get("class_weight"))
        for name, each in entries.items()
    }
    for section in {"datasets", "fallback"} & set(config):
        sets = ({"path": each} if isinstance(each, str) else each for each in config[section])
        config[section] = [{"label_case": "keep"} | each for each in sets]
    for section, defaults in _DEFAULTS_OF_VERSION_1.items():
        config[section] = defaults | (config.get(section) or {})
    return ({"search_ties": "first"} if key == "learners" else {}) | config
