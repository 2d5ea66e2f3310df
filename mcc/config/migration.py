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
_REDUCING_KINDS = ("mcc.ReductionClassifier", "mcc.PPCClassifier")


def _learners_of_version_1(value: Any) -> Any:
    if isinstance(value, list):
        return [_learners_of_version_1(each) for each in value]
    if not isinstance(value, dict):
        return value
    value = {key: _learners_of_version_1(each) for key, each in value.items()}
    if value.get("rest_learner") in _SCALED_KINDS:
        value["rest_learner"] = _learners_of_version_1({"kind": value["rest_learner"]})
    if value.get("kind") in _SCALED_KINDS and "standardize" not in value.get("grid", ()):
        value["params"] = {"standardize": True} | (value.get("params") or {})
    if value.get("kind") in _REDUCING_KINDS:
        value["params"] = {"search_ties": "first"} | (value.get("params") or {})
    if value.get("kind") in ("auto", "mcc.AutoClassifier"):
        params = {"boosting": False} | (value.get("params") or {})
        value["params"] = {k: v for k, v in params.items() if (k, v) != ("recipe", "pool")}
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
    config = _learners_of_version_1(config | {key: entries})
    for section in {"datasets", "fallback"} & set(config):
        sets = ({"path": each} if isinstance(each, str) else each for each in config[section])
        config[section] = [{"label_case": "keep"} | each for each in sets]
    for section, defaults in _DEFAULTS_OF_VERSION_1.items():
        config[section] = defaults | (config.get(section) or {})
    return ({"search_ties": "first", "class_weight": None} if key == "learners" else {}) | config
