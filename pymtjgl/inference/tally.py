"""From the statistics of many hypotheses, observed and shuffled, to their p-values."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._base.archive import stored
from .._base.arrays import Array

TIE = 1e-5
"""Statistics within this share of each other differ by rounding alone, and count as equal."""

LEAST_VARIATION = 0.03
"""A sum over very many pairs hardly varies, so it would stand out if the shuffles were 1% too quiet, as they
can be when rows are dependent. Each part of a combined statistic is taken to vary by at least this share."""


@stored
class Tally(NamedTuple):
    """What the p-values need to know of some shuffles."""

    own: Array
    """For each hypothesis, how often its own statistic was as large as observed."""
    pooled: Array
    """For each, how often the statistic of any hypothesis was."""
    largest: Array
    """The largest statistic of each shuffle."""


def reached(observed: Array | float) -> Array | float:
    """The least value that counts as being as large."""
    return observed - TIE * np.abs(observed)


def tally(observed: Array, own: Array, every: Sequence[Array]) -> Tally:
    """Count some shuffles: `own` has their statistics of the observed hypotheses, and `every` all of them."""
    largest = np.array([statistics.max(initial=0) for statistics in every])
    return Tally((own >= reached(observed)).sum(0), _as_large(np.concatenate(every), observed), largest)


def joined(tallies: Iterable[Tally]) -> Tally:
    """Several tallies as one."""
    own, pooled, largest = zip(*tallies)
    return Tally(np.sum(own, axis=0), np.sum(pooled, axis=0), np.concatenate(largest))


def _as_large(values: Array, observed: Array) -> Array:
    return len(values) - np.searchsorted(np.sort(values), reached(observed))


def p_value(observed: float, shuffled: Array) -> float:
    """The share of the shuffles, and of the data themselves, whose statistic is as large."""
    return float((1 + (shuffled >= reached(observed)).sum()) / (1 + len(shuffled)))


def excess(statistics: Array, least_spread: Array | float) -> Array:
    """How far each of the (draws, hypotheses) lies above its hypothesis's mean, in padded deviations."""
    spread = np.maximum(np.hypot(statistics.std(0), least_spread), np.finfo(float).tiny)
    return np.maximum(statistics - statistics.mean(0), 0) / spread


def combined(sums_of_squares: Array) -> Array:
    """One statistic for each draw from its (draws, parts), which is large if any part is."""
    if sums_of_squares.shape[1] == 1:
        return sums_of_squares[:, 0]
    roots = np.sqrt(sums_of_squares.clip(0))
    return np.square(excess(roots, LEAST_VARIATION * roots.mean(0))).sum(1)


def p_values(observed: Array, counts: Tally) -> dict[str, Array]:
    """`p_value`, `p_fdr` and `p_fwer` of each hypothesis.

    The false discovery rate at a threshold is the mean number of statistics that reach it in a shuffle, over
    the number that do in the data (Tusher, Tibshirani and Chu 2001). Pooling all hypotheses in this way
    resolves far smaller tail probabilities than one over the number of shuffles.
    """
    draws, found = len(counts.largest) + 1, _as_large(observed, observed)
    own = (1 + counts.own) / draws
    rates = np.where(observed > 0, (counts.pooled + found) / draws / found, 1)
    order = np.argsort(observed, kind="stable")
    rates[order] = np.minimum.accumulate(rates[order])
    family_wise = (1 + _as_large(counts.largest, observed)) / draws
    return {"p_value": own, "p_fdr": rates.clip(own, 1), "p_fwer": np.maximum(family_wise, own)}


def holm(raw: Array) -> Array:
    """Holm's adjustment for the family-wise error."""
    order = np.argsort(raw, kind="stable")
    return np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)[np.argsort(order)]
