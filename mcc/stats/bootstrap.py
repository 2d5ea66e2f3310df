"""The score to expect of a winner: bootstrap bias correction.

Tsamardinos, Greasidou and Borboudakis (2018), Machine Learning 107. Each resample chooses a winner
on the blocks that it drew, and scores it on those that it left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.stats import rankdata

from mcc.common.arrays import Floats, Ints
from mcc.stats.block_sums import Additive

_RESAMPLES = 1000
_TAIL = 0.025
_SHARED_LUCK = 1.4
"""A departure from the paper. Where splits train on each other's test rows, those rows' outcomes
are correlated, and a mean varies up to twice as much as resampling shows. This ratio of the two
variances was settled on seeds 0 and 1 of benchmarks/honesty_simulated.py, which reports seed 2."""


@dataclass(frozen=True)
class Resampled:
    """One data set's methods, and last its baseline. Signs are such that higher is better."""

    merits: Floats
    """(methods + 1,): the plain means."""
    drawn: Floats
    """(resamples, methods + 1): how far each lies from its plain mean on the blocks drawn."""
    left_out: Floats
    """The same on the other blocks, with a mean of zero."""
    n_blocks: int
    n_units: int
    """The groups, or else rows, that the blocks hold."""
    n_splits: int
    size_effects: Floats
    """(methods + 1,): what each would gain from being scored on one large test set."""

    def only(self, methods: Sequence[int]) -> "Resampled":
        kept = [*methods, -1]
        drawn, left_out = self.drawn[:, kept], self.left_out[:, kept]
        merits, effects = self.merits[kept], self.size_effects[kept]
        return replace(self, merits=merits, drawn=drawn, left_out=left_out, size_effects=effects)


@dataclass(frozen=True)
class Expectation:
    """A winner's score on new rows, with its 95% interval, beside that of the largest class."""

    expected: float = np.nan
    expected_low: float = np.nan
    expected_high: float = np.nan
    baseline: float = np.nan
    beats_baseline: bool | None = None
    """Whether its interval clears the baseline, or that of its paired lead clears zero."""


def resample(
    merits: Floats,
    pools: Sequence[tuple[int, Floats]],
    form: Additive,
    factor: float,
    n_units: int,
    seed: int,
) -> Resampled | None:
    """A pool is some repeats with the same classes: their number, and (methods + 1, blocks, sums).

    `factor` turns the form's scores into merits. Return None if all test rows are in one block.
    """
    used = np.flatnonzero(np.any([sums.any(axis=(0, 2)) for _, sums in pools], axis=0))
    if (n := len(used)) < 2:
        return None
    weights = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), 3 * _RESAMPLES)
    weights = weights[(weights == 0).any(axis=1)][:_RESAMPLES]
    both = np.array([weights, weights == 0], float)
    changes = np.zeros((2, _RESAMPLES, len(merits)))
    for n_repeats, sums in pools:
        for method, own in enumerate(sums[:, used]):
            totals = both @ own
            change = factor * (form.score(totals) - form.score(own.sum(axis=0)))
            changes[..., method] += n_repeats * np.where(totals.any(axis=-1), change, 0)
    n_splits = sum(n_repeats for n_repeats, _ in pools)
    drawn, left_out = changes / n_splits
    scores = [n_repeats * form.score(sums.sum(axis=1)) for n_repeats, sums in pools]
    pooled = np.sum(scores, axis=0) / n_splits
    effects = factor * form.on_many_rows(pooled, merits / factor) - merits
    return Resampled(merits, drawn, left_out - left_out.mean(axis=0), n, n_units, n_splits, effects)


def _winners(merits: Floats, family_sizes: list[int]) -> Ints:
    """From (data sets, resamples, methods), each resample's best by mean rank and then by mean."""
    # Ties fall at random, since the methods' order came from all rows.
    merits = merits + 1e-10 * np.random.default_rng(0).random(merits.shape)
    by_family = np.split(merits, np.cumsum(family_sizes)[:-1])
    ranks = np.sum([rankdata(each.mean(axis=0), axis=1) for each in by_family], axis=0)
    is_first = ranks == ranks.max(axis=1, keepdims=True)
    return np.where(is_first, merits.mean(axis=0), -np.inf).argmax(axis=1)


def expectation(
    families: Sequence[Sequence[Resampled]], sign: int, limits: tuple[float, float]
) -> Expectation:
    """Return the mean over the data sets for the method with the best mean rank over the families.

    `sign` turns merits into scores, which stay within `limits`.
    """
    datasets = [each for family in families for each in family]
    plain = np.array([each.merits for each in datasets])[:, None]
    # A family's sets share rows, so their errors add up as if they moved together.
    spreads = np.sqrt([len(family) for family in families for _ in family])[:, None, None]
    drawn = spreads * [each.drawn for each in datasets]
    left_out = spreads * [each.left_out for each in datasets]
    luck = np.sqrt([_SHARED_LUCK if each.n_splits > 1 else 1 for each in datasets])[:, None, None]
    winners = _winners((plain + luck * drawn)[..., :-1], [len(family) for family in families])
    chosen, merits = (np.arange(len(winners)), winners), plain.mean(axis=(0, 1))
    corrected = (plain + luck * left_out).mean(axis=0)[chosen].mean()
    expected, baseline = min(corrected, merits[:-1].max()), merits[-1]
    unseen = (plain + left_out).mean(axis=0)
    scores = unseen[chosen] - unseen[chosen].mean() + expected
    n_blocks = sum(min(each.n_blocks for each in family) for family in families)
    low, high = _interval(scores, n_blocks)
    size_effect = np.mean([each.size_effects for each in datasets], axis=0)[winners].mean()
    low, high = low + min(size_effect, 0), high + max(size_effect, 0)
    # The rule of three: 3 in n units may be of a kind that no test row showed, however clean.
    n_units = sum(min(each.n_units for each in family) for family in families)
    low = min(low, expected - min(3 / n_units, 1) * np.fmax(expected - baseline, 0))
    lead = max(low - baseline, _interval(scores - unseen[:, -1], n_blocks)[0])
    low, high = sorted(np.clip([sign * low, sign * high], *limits).tolist())
    middle = float(np.clip(sign * expected, low, high))
    beats_baseline = None if np.isnan(baseline) else bool(lead > 1e-12)
    return Expectation(middle, low, high, float(sign * baseline), beats_baseline)


def _interval(samples: Floats, n_blocks: int) -> Floats:
    """The percentile interval, widened as Student's is for a spread that few blocks showed."""
    widening = special.stdtrit(n_blocks - 1, _TAIL) / special.ndtri(_TAIL)
    return samples.mean() + widening * (np.quantile(samples, [_TAIL, 1 - _TAIL]) - samples.mean())
