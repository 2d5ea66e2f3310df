"""The leaks that a config leaves open, in words that stand beside its scores."""

from mcc.data.dataset import Dataset


def open_leaks(dataset: Dataset) -> list[str]:
    """Return a sentence or two on each leak, with its cure."""
    return []
