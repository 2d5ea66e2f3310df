"""The scores of one experiment, in one shape wherever they came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mcc.results.folder import IDENTITY_COLUMNS
from mcc.stats.options import Style

ORACLE_SELECTIONS = ("shared-oracle", "independent-oracle")
PUBLISHED = "published"
"""The `selection` of a method whose means were taken from a table, and made on other splits."""


@dataclass(frozen=True)
class Experiment:
    """The scores of a results folder or a user's table, with what is known about them."""

    name: str
    scores: pd.DataFrame
    """The columns of `scores.csv`: text up to the swept keys, then floats, NaN where missing.
    Anyone else's table has its methods under `reduction`, and empty text for what it lacks."""
    metrics: dict[str, bool | None]
    """Whether higher is better, or None where the source does not say. The first is the default."""
    sweep: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is missing or was left out."""
    test_fractions: dict[str, float] = field(default_factory=dict)
    """By data set, where known."""
    folders: tuple[Path, ...] = ()
    """The results folder, or the several that were pooled."""
    manifest: dict[str, Any] = field(default_factory=dict)
    """Of pooled folders, only what is said of the data sets, metrics and sweep."""
    read_from: dict[str, list[str]] = field(default_factory=dict)
    """For anyone else's table: the columns that gave the `dataset`, `method` and `repeat`."""
    style: Style = field(default_factory=Style)
    """The user's choices, which every panel of these scores follows."""
    in_percent: tuple[str, ...] = ()
    """The metrics that were fractions, and have been multiplied by 100."""

    @property
    def folder(self) -> Path | None:
        """Set where the scores are those of exactly one results folder."""
        return self.folders[0] if len(self.folders) == 1 else None

    @property
    def facts(self) -> list[dict[str, Any]]:
        """The manifest's entry for each data set and swept value."""
        return self.manifest.get("datasets", [])

    @property
    def keys(self) -> list[str]:
        """The columns that identify a row."""
        return [*IDENTITY_COLUMNS, *self.sweep]
