"""The choices that a comparison offers."""

from dataclasses import dataclass

TESTS = {
    "wilcoxon": "Wilcoxon signed-rank test",
    "wilcoxon-tie-free": "Wilcoxon signed-rank test (tie-free null distribution)",
    "rank-z": "z test on mean ranks",
    "nemenyi": "Nemenyi test",
    "bayes": "Bayesian signed-rank test",
    "corrected-t": "corrected resampled t test",
}


@dataclass(frozen=True)
class Options:
    test: str = "wilcoxon"
    control: str | None = None
    """Compare this method with each other one, instead of all pairs."""
    alpha: float = 0.05
    rope: float | None = None
    """For the Bayesian test: differences up to this size do not matter."""
    test_fraction: float | None = None
    """For the corrected t test: the share of the rows that each repeat tests on."""
