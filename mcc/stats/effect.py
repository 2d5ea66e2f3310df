"""The size of a difference between two methods."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effect:
    """An estimate of a - b in the metric's own units, with its interval."""

    estimate: float
    low: float
    high: float
    confidence: float
    """Below the level asked for where there is too little data to reach it."""
