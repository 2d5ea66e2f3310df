"""Naming the methods of a panel, and choosing, ordering and renaming them as the user asks."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from mcc.common.errors import InputError, suggest
from mcc.stats.experiment import PUBLISHED, Experiment
from mcc.stats.options import Style

METHOD_PARTS = ["learner", "reduction", "selection"]
Parts = tuple[str, str, str]


def _by_differing_parts(rows: pd.DataFrame) -> dict[str, Parts]:
    methods = rows[METHOD_PARTS].drop_duplicates()
    own = methods[methods["selection"] != PUBLISHED]
    differing = [part for part in METHOD_PARTS if own[part].nunique() > 1] or ["reduction"]
    names = {}
    for method in methods.itertuples(index=False):
        shown = ["reduction"] if method.selection == PUBLISHED else differing
        names["/".join(filter(None, (getattr(method, part) for part in shown)))] = tuple(method)
    return names


def _matching(wanted: str, methods: Mapping[str, Parts]) -> list[str]:
    """The method of this name, or else all that have its parts: `ppc` finds `svm/ppc`."""
    if wanted in methods:
        return [wanted]
    return [
        name
        for name, parts in methods.items()
        if wanted in parts or set(wanted.split("/")) <= set(parts)
    ]


def renamed(name: str, new_names: Mapping[str, str]) -> str:
    """Rename the whole name, or else its parts: `ppc` is renamed in `svm/ppc` too."""
    if not new_names:
        return name
    old = "|".join(map(re.escape, sorted(new_names, key=len, reverse=True)))
    return re.sub(f"(?<![^/])({old})(?![^/])", lambda match: new_names[match[0]], name)


def named_methods(rows: pd.DataFrame, style: Style) -> dict[str, Parts]:
    """The chosen methods among these rows of scores, in order, under the names to show."""
    methods = _by_differing_parts(rows)
    chosen = [name for wanted in style.methods for name in _matching(wanted, methods)]
    shown: dict[str, Parts] = {}
    for name in dict.fromkeys(chosen) if style.methods else methods:
        if (new := renamed(name, style.rename)) in shown:
            raise InputError(f"--rename: two methods would be named '{new}'. Give each its own.")
        shown[new] = methods[name]
    return shown


def check_method_names(experiments: Sequence[Experiment], style: Style) -> None:
    """Refuse a name to choose or to rename that no method has."""
    every = [_by_differing_parts(each.scores) for each in experiments]
    known = dict.fromkeys(name for methods in every for name in methods)
    metrics = [name for each in experiments for name in each.metrics]
    for option, names, others in (
        ("--method", style.methods, []),
        ("--rename", style.rename, metrics),
    ):
        for name in names:
            if name not in others and not any(_matching(name, methods) for methods in every):
                nor, hint = ", and no metric" * bool(others), suggest(name, [*known, *others])
                raise InputError(f"{option}: no method is named '{name}'{nor}. {hint}")
