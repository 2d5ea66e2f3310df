"""Limits that refuse absurd input quickly. An environment variable raises each."""

import os
from dataclasses import dataclass

from mcc.common.errors import InputError
from mcc.common.machine import usable_memory


@dataclass(frozen=True)
class Limit:
    """A bound on the size of some input, and the variable that raises it."""

    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable) or str(self.default)
        try:
            return int(float(text))
        except (ValueError, OverflowError):
            raise InputError(
                f"{self.variable} is '{text}'. Set it to a number of {self.unit}."
            ) from None

    def check(self, amount: float, what: str) -> None:
        """Refuse `what` (a file, a key) if `amount`, in this limit's unit, is too much."""
        if amount > self.value:
            raise InputError(
                f"{what} passes the limit of {self.value:,} {self.unit}. If that is intended, "
                f"raise the limit with the environment variable {self.variable}."
            )


FILE_MB = Limit("MCC_MAX_FILE_MB", 2048, "MB")
UNPACKED_MB = Limit("MCC_MAX_UNPACKED_MB", 2048, "MB unpacked")
COLUMNS = Limit("MCC_MAX_COLUMNS", 100_000, "columns")
CLASSES = Limit("MCC_MAX_CLASSES", 1000, "classes")
GRID = Limit("MCC_MAX_GRID", 10_000, "combinations")
RUNS = Limit("MCC_MAX_RUNS", 1_000_000, "runs")
YAML_DEPTH = Limit("MCC_MAX_YAML_DEPTH", 50, "levels of nesting")
YAML_NODES = Limit("MCC_MAX_YAML_NODES", 200_000, "values, with aliases expanded")
MEMORY_MB = Limit("MCC_MEMORY_MB", 1024, "MB of working memory for each worker")
"""It chooses among paths that agree only to a tolerance, so its default is the same everywhere."""


def memory_budget() -> float:
    """Return the most bytes that one method may need: MCC_MEMORY_MB, or most of the machine's."""
    return MEMORY_MB.value * 2**20 if os.environ.get(MEMORY_MB.variable) else usable_memory()


def fits_in_memory(n_bytes: float) -> bool:
    """Say whether a learner may take this much, or must switch to a path that scales."""
    return n_bytes <= MEMORY_MB.value * 2**20


def block_bytes() -> int:
    """Return the size of the pieces in which large work is done; several are alive at once."""
    return max(MEMORY_MB.value * 2**17, 2**16)
