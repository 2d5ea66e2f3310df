"""The options of `mcc stats`, `mcc report` and `mcc.compare`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mcc.common.errors import InputError, suggest

TESTS = {
    "wilcoxon": "Wilcoxon signed-rank test",
    "wilcoxon-tie-free": "Wilcoxon signed-rank test (tie-free null distribution)",
    "rank-z": "z test on mean ranks",
    "nemenyi": "Nemenyi test",
    "bayes": "Bayesian signed-rank test",
    "corrected-t": "corrected resampled t test",
}
CORRECTIONS = {"holm": "Holm's correction", "shaffer": "Shaffer's correction"}
MOST_DIGITS = 12
_LISTS: tuple[str, ...] = ("metrics", "methods", "method_column", "repeat_column", "ignore", "keep")
_LISTS += ("datasets", "where")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How to read someone's table of scores. What is not given is worked out from the table."""

    dataset_column: str | None = None
    method_column: Sequence[str] = ()
    """The first names the methods, and any others tell apart those of one name."""
    repeat_column: Sequence[str] = ()
    encoding: str | None = None
    transpose: bool = False
    """The table has a row for each method and a column for each data set."""
    ignore: Sequence[str] = ()
    """Columns and rows to leave out."""
    keep: Sequence[str] = ()
    """Columns and rows to read as scores, though they look like sizes or summaries."""


@dataclass(frozen=True, kw_only=True)
class Style:
    """Which methods are compared, and how they and their scores are shown."""

    methods: Sequence[str] = ()
    """In the order to show them. With none, all."""
    rename: Mapping[str, str] = field(default_factory=dict)
    digits: int | None = None
    percent: bool = False
    deviations: bool = True
    caption: str | None = None
    """For the tables of scores."""
    label: str | None = None
    """LaTeX's label for the table of scores."""
    math: bool = False
    """Whether $...$ in a new name or the caption is mathematics."""

    def old_name(self, metric: str) -> str:
        """Return the name under which a metric that may have been renamed is stored."""
        return next((old for old, new in self.rename.items() if new == metric), metric)

    @property
    def formulas(self) -> tuple[str, ...]:
        """The only text that is ever set as mathematics, with its dollar signs."""
        texts = [*self.rename.values(), self.caption or ""] if self.math else []
        return tuple(dict.fromkeys(f for text in texts for f in re.findall(r"\$[^$]+\$", text)))


@dataclass(frozen=True)
class Options(Layout, Style):
    """What to compare and how."""

    test: str = "wilcoxon"
    control: str | None = None
    """Compare this method with each other one, instead of all pairs."""
    alpha: float = 0.05
    rope: float | None = None
    """For the Bayesian test: differences up to this size do not matter."""
    test_fraction: float | None = None
    """For the corrected t test: the share of the rows that each repeat tests on."""
    metrics: Sequence[str] = ()
    """Those to compare. With none, each experiment's own."""
    across_learners: bool = False
    lower_is_better: bool = False
    higher_is_better: bool = False
    """With neither, each metric has its own direction."""
    correction: str = "holm"
    datasets: Sequence[str] = ()
    """Names, in which * stands for anything. With none, all."""
    where: Sequence[str] = ()
    """Conditions that the data sets must all meet, such as `classes>=10`."""
    published: Any = None
    """The path of a table of means from elsewhere, or its DataFrame."""

    def __post_init__(self) -> None:
        for name in _LISTS:
            given = getattr(self, name) or ()
            names = (given,) if isinstance(given, str) else tuple(map(str, given))
            object.__setattr__(self, name, names)
        object.__setattr__(self, "rename", dict(self.rename or {}))
        for name, valid in (("test", TESTS), ("correction", CORRECTIONS)):
            if (given := getattr(self, name)) not in valid:
                raise InputError(f"There is no {name} '{given}'. {suggest(given, valid)}")
        for name in ("alpha", "rope", "test_fraction"):
            if not math.isfinite(getattr(self, name) or 0):
                raise InputError(f"--{name.replace('_', '-')} must be a finite number.")
        for name in ("alpha", "test_fraction"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < 1:
                raise InputError(f"--{name.replace('_', '-')} must lie between 0 and 1.")
        if (self.rope or 0) < 0:
            raise InputError("--rope must be 0 or more.")
        if self.digits is not None and self.digits not in range(MOST_DIGITS + 1):
            raise InputError(f"--digits must be a whole number from 0 to {MOST_DIGITS}.")
        if self.lower_is_better and self.higher_is_better:
            raise InputError("Give --lower-is-better or --higher-is-better, not both.")
        if not all(isinstance(name, str) and name.strip() for name in self.rename.values()):
            raise InputError("--rename: each new name must be text, and not empty.")
