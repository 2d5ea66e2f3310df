"""Comparing the methods of one panel, pair by pair, with the chosen test."""

from dataclasses import dataclass, replace
from itertools import combinations, count
from math import comb

import numpy as np

from mcc.common.arrays import Floats
from mcc.stats.bayes import Posterior, bayesian_signed_rank
from mcc.stats.corrections import holm, shaffer
from mcc.stats.effect import Effect
from mcc.stats.options import Options
from mcc.stats.panels import Panel
from mcc.stats.ranks import Friedman, critical_difference, friedman, nemenyi_p, rank_z_p
from mcc.stats.resampled import corrected_t
from mcc.stats.ties import differences
from mcc.stats.wilcoxon import hodges_lehmann, signed_ranks, wilcoxon_p

_RANK_TESTS = ("rank-z", "nemenyi")


@dataclass(frozen=True)
class Pair:
    """The test of two methods against each other, with the size of their difference."""

    a: str
    """The control, or else the one with the better mean rank."""
    b: str
    wins: int
    ties: int
    losses: int
    """Counted for a, over data sets; for the corrected t test, over repeats."""
    effect: Effect
    p: float
    p_adjusted: float
    ahead: str | None
    """The one that the test's statistic favours, however slightly."""
    significant: bool = False
    posterior: Posterior | None = None

    @property
    def winner(self) -> str | None:
        return self.ahead if self.significant else None


@dataclass(frozen=True)
class Comparison:
    """The tests of one panel: Friedman's over all methods, and one for each pair."""

    panel: Panel
    options: Options
    """As applied: the test is the one that ran, and its rope or test fraction is filled in."""
    friedman: Friedman | None
    pairs: list[Pair]
    critical_difference: float | None = None
    datasets_needed: int | None = None
    """Set where there are too few data sets for any pair to be significant."""
    control_was_chosen: bool = False
    """The control is the best of the data, so the correction is for all pairs, tested or not."""

    def pair(self, a: str, b: str) -> Pair:
        """Find two methods' pair, which may hold them in the other order."""
        return {frozenset((each.a, each.b)): each for each in self.pairs}[frozenset((a, b))]


def _applied(panel: Panel, options: Options) -> Options:
    test = options.test
    if len(panel.datasets) == 1:
        has_repeats = len(panel.scores.dropna()) > 1 and not panel.published
        test = "corrected-t" if has_repeats else "wilcoxon"
    elif test == "corrected-t":
        raise ValueError("The corrected t test takes one data set at a time: use Panel.only.")
    rope = options.rope
    if rope is None:
        is_large = (
            np.median(np.abs(panel.means)) > 1 and panel.style.old_name(panel.metric) != "log_loss"
        )
        rope = 1.0 if is_large or panel.in_percent else 0.01
    control = options.control if options.control in panel.methods else None
    fraction = options.test_fraction or panel.test_fraction(panel.datasets[0])
    has_all_pairs = control is None and test not in ("nemenyi", "bayes")
    return replace(
        options,
        test=test,
        control=control,
        correction=options.correction if has_all_pairs else "holm",
        rope=rope if test == "bayes" else None,
        test_fraction=fraction if test == "corrected-t" else None,
    )


def _pair(panel: Panel, a: str, b: str, gaps: Floats, options: Options) -> Pair:
    direction = 1 if panel.higher_is_better else -1
    advantages = direction * gaps
    posterior = None
    if options.test_fraction is not None:
        p, effect = corrected_t(gaps, options.test_fraction, options.alpha)
        lead = direction * effect.estimate
    elif options.test in _RANK_TESTS:
        lead = panel.mean_ranks[b] - panel.mean_ranks[a]
        p = rank_z_p(lead, len(panel.methods), len(gaps))
        effect = hodges_lehmann(gaps, options.alpha)
    else:
        p = wilcoxon_p(gaps, tie_free=options.test == "wilcoxon-tie-free")
        effect, lead = hodges_lehmann(gaps, options.alpha), signed_ranks(advantages).sum()
    if options.rope is not None:
        posterior = bayesian_signed_rank(advantages, options.rope)
        lead = posterior.a_better - posterior.b_better
    wins, ties, losses = (int((np.sign(advantages) == side).sum()) for side in (1, 0, -1))
    ahead = a if lead > 0 else b if lead < 0 else None
    return Pair(a, b, wins, ties, losses, effect, p, p, ahead, posterior=posterior)


def _judged(pairs: list[Pair], n_tests: int, panel: Panel, options: Options) -> list[Pair]:
    if options.test == "nemenyi":
        ranks, shape = panel.mean_ranks, (len(panel.methods), len(panel.independent))
        adjusted = [nemenyi_p(ranks[pair.a] - ranks[pair.b], *shape) for pair in pairs]
    elif options.correction == "shaffer":
        adjusted = shaffer([pair.p for pair in pairs], len(panel.methods))
    else:
        adjusted = holm([pair.p for pair in pairs] + [1.0] * (n_tests - len(pairs)))[: len(pairs)]
    judged = []
    for pair, p in zip(pairs, adjusted, strict=True):
        odds = pair.posterior
        doubt = 1 - max(odds.a_better, odds.b_better) if odds else p
        judged.append(replace(pair, p_adjusted=p, significant=doubt <= options.alpha))
    return judged


def _datasets_needed(n_methods: int, n_pairs: int, options: Options) -> int:
    """The fewest data sets on which winning every one would be significant."""

    def least_p(n: int) -> float:
        if options.test == "nemenyi":
            return nemenyi_p(n_methods - 1, n_methods, n)
        is_z = options.test == "rank-z"
        return n_pairs * (rank_z_p(n_methods - 1, n_methods, n) if is_z else 2.0 ** (1 - n))

    return next(n for n in count(2) if least_p(n) <= options.alpha)


def compare(
    panel: Panel, options: Options | None = None, control_was_chosen: bool = False
) -> Comparison:
    """Test across the panel's data sets or, if it has only one, across that one's repeats."""
    options = _applied(panel, options or Options())
    order, n = list(panel.mean_ranks), len(panel.independent)
    if len(order) < 2:
        return Comparison(panel, options, None, [])
    if options.control is None:
        names = list(combinations(order, 2))
    else:
        names = [(options.control, other) for other in order if other != options.control]
    table = panel.scores.dropna() if options.test == "corrected-t" else panel.independent
    columns = {method: table[method].to_numpy() for method in order}
    pairs = [_pair(panel, a, b, differences(columns[a], columns[b]), options) for a, b in names]
    needed, n_tests = 0, comb(len(order), 2) if control_was_chosen else len(pairs)
    if options.test not in ("bayes", "corrected-t"):
        needed = _datasets_needed(len(order), n_tests, options)
    return Comparison(
        panel,
        options,
        friedman(panel.ranks.to_numpy()) if n > 1 else None,
        _judged(pairs, n_tests, panel, options),
        critical_difference(len(order), n, options.alpha) if options.test == "nemenyi" else None,
        needed if n < needed else None,
        control_was_chosen and options.control is not None,
    )


def against_control_by_dataset(comparison: Comparison) -> dict[str, list[Pair]]:
    """Test the control against the others over each data set's repeats, where it has several."""
    panel, options = comparison.panel, replace(comparison.options, test="corrected-t", rope=None)
    if options.control is None or options.control in panel.published:
        return {}
    paired = replace(panel, scores=panel.scores.drop(columns=panel.published).dropna())
    repeated = paired.repeats.index[paired.repeats > 1]
    return {name: compare(paired.only(name), options).pairs for name in repeated}
