"""What the name of a column says about the numbers under it."""

import re

_TIME = re.compile(r"\b((run)?times?|seconds|secs?|ms|duration)\b")
_LOSS = re.compile(
    r"\b(err(ors?)?|\w*loss|r?mse|mae|(mm)?ce|ece|nll|m?b?brier|misclass\w*|percent incorrect|false"
    r"|costs?|regret|deviance|perplexity|entropy|^(mean |average |avg )?rank$"
    # The abbreviations of mlr and mlr3.
    r"|ber|f[np]r?|fdr|fomr|zero one|s?mape|r?msle|(max|med|s|r)[as]e|rrse|pinball|linex|[ab]ic)\b"
)
_TURNED_ROUND = re.compile(r"\b(neg|rectified|skill|d2|minus|gain|^1)\b")
_GAIN = re.compile(
    r"\b((b|bal)?acc|accurac(y|ies)|(m|pr)?auc|roc|f1|fbeta|f (measure|score)|kappa|mcc|g ?mean"
    r"|precision|recall|sensitivity|specificity|t[pn]r?|[pn]pv|r2|rsq|percent correct"
    r"|(test|train) score)\b"
)


def words(name: str) -> str:
    """Spell `fit_time`, `classif.ce` or `ErrorRate` as lower-case words with spaces between."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_time(name: str) -> bool:
    return _TIME.search(words(name)) is not None


def has_unit(metric: str) -> bool:
    """Whether the metric is in seconds or nats, and so no fraction even where it is small."""
    return is_time(metric) or "logloss" in words(metric).replace(" ", "")


def known_direction(metric: str) -> bool | None:
    """Whether higher is better, or None if the name does not say."""
    name = words(metric)
    if is_time(metric) or _LOSS.search(name):
        return _TURNED_ROUND.search(name) is not None
    return True if _GAIN.search(name) else None
