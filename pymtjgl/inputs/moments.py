"""Centring, ranks and Pearson's correlation, for tables in which NaN is a missing value."""

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array

ROUNDING = 16 * np.finfo(float).eps
"""A standard deviation below this share of a column's values is what a few roundings leave behind."""

THIN_OVERLAP = 0.75
"""A pair seen together in less than this share of the samples that the average pair has is shrunk.

Values missing at random leave nearly all pairs above it, with the correlations that R gives.
"""


def centred(x: Array) -> tuple[Array, Array]:
    """Samples less their means, and each column's variance, with the number of its values as divisor.

    Missing values become zero, and so does a column that is constant up to rounding.
    """
    # Taking off one of its own values first leaves a constant column at exactly zero.
    origin = x[0]
    n: int | Array = len(x)
    deviations = x - origin
    means = deviations.sum(0) / n
    if np.isnan(means).any():
        missing = np.isnan(x)
        origin, n = np.nan_to_num(np.fmax.reduce(x)), np.maximum(n - missing.sum(0), 1)
        deviations = np.where(missing, 0, x - origin)
        means = ~missing * (deviations.sum(0) / n)
    deviations -= means
    variances = np.einsum("ij,ij->j", deviations, deviations) / n
    constant = np.sqrt(variances) <= ROUNDING * np.abs(origin)
    if constant.any():
        deviations[:, constant], variances[constant] = 0, 0
    return deviations, variances


def is_constant(x: Array) -> Array:
    """Whether each column's values are equal up to rounding. So are those of a column that has none."""
    return centred(x)[1] == 0


def standard_scores(x: Array) -> Array:
    """Columns of mean 0 and variance 1, with zero for missing values and constant columns."""
    deviations, variances = centred(x)
    return deviations / np.sqrt(np.where(variances > 0, variances, 1))


def ranks(x: Array) -> Array:
    """Each value's rank in its column, from 1. Ties share their mean rank, and NaN stays."""
    return pd.DataFrame(x).rank().to_numpy()


def normal_scores(x: Array) -> Array:
    """The standard normal quantiles of the ranks in each column. NaN stays."""
    return scipy.special.ndtri(ranks(x) / (1 + (~np.isnan(x)).sum(0)))


def mean_over_pairs(weights: Array) -> float:
    """The mean, over pairs of different columns, of the sum of their products."""
    p = weights.shape[1]
    if p < 2:
        return float(weights.sum())
    return float((weights.sum(1) ** 2 - np.square(weights).sum(1)).sum() / (p * (p - 1)))


def overlap_shrinkage(counts: Array, overlap: float) -> Array:
    """Factors for correlations from `counts` samples each, where the average pair has `overlap`.

    One lambda judges all pairs, so a pair seen in few samples would otherwise be an edge by chance.
    The factor brings its standard error down to that of the others. Two samples say nothing.
    """
    return (counts > 2) * np.sqrt(np.clip((counts - 1) / max(THIN_OVERLAP * overlap - 1, 1), 0, 1))


def pairwise_correlations(a: Array, a_seen: Array, b: Array, b_seen: Array) -> tuple[Array, Array]:
    """Pearson's correlations of the rows of `a` with those of `b`, and how many samples each rests on.

    Each pair uses the samples that have both, as R's `use = "pairwise.complete.obs"` does. The rows are
    centred, with zero where `seen` is zero. Leading axes are a stack of such problems.
    """
    b, b_seen = b.swapaxes(-1, -2), b_seen.swapaxes(-1, -2)
    counts = a_seen @ b_seen
    root = np.sqrt(np.maximum(counts, 1))
    sums_a, sums_b = a @ b_seen / root, a_seen @ b / root
    squares_a, squares_b = np.square(a) @ b_seen, a_seen @ np.square(b)
    spread_a, spread_b = squares_a - np.square(sums_a), squares_b - np.square(sums_b)
    # A feature can be constant on the samples of one pair, and then only rounding is left.
    varies = (spread_a > 1e-10 * squares_a) & (spread_b > 1e-10 * squares_b)
    return (a @ b - sums_a * sums_b) / np.sqrt(np.where(varies, spread_a * spread_b, np.inf)), counts
