"""Which data sets share rows, and so count once in a test across data sets."""

from collections.abc import Sequence
from typing import Any

from scipy.cluster.hierarchy import DisjointSet


def families_of(facts: Sequence[dict[str, Any]]) -> dict[str, str]:
    """From a manifest's data sets, name each one's family after its first member."""
    kin = DisjointSet([each["name"] for each in facts])
    first_with: dict[tuple[str, str], str] = {}
    for each in facts:
        # Before manifests had families, only a common source showed common rows.
        for tie in ("digest", "family" if "family" in each else "source"):
            if each.get(tie):
                kin.merge(each["name"], first_with.setdefault((tie, each[tie]), each["name"]))
    names: dict[str, str] = {}
    return {each["name"]: names.setdefault(kin[each["name"]], each["name"]) for each in facts}
