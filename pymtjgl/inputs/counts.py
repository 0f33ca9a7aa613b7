"""Sequencing counts: telling them from other whole numbers, filtering them, and removing library size."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .forms import Covariances, labelled_tables
from .moments import ranks

SHORT_SCALE, LONG_SCALE = 10, 100
"""Where rating scales end: most at 10 or before, and sliders and percentages at 100."""
FEW_FEATURES, MANY_FEATURES = 10, 30
"""Fewer whole-number columns than these are a clinical table, or a battery of questionnaire scores."""
UNEVEN_LIBRARIES = 0.1
"""The coefficient of variation of samples' totals above which they would drive the correlations."""
SPARSE_TAIL = 20
"""Shallow counts are mostly zeros, and reach more than this many times their mean."""

RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05
"""The shares that TMM trims from each end, as Robinson and Oshlack (2010) chose them."""


def looks_like_counts(x: Array) -> bool:
    """Whether samples by features are raw counts, as against ratings or measurements."""
    x = np.nan_to_num(x)
    if x.shape[1] < FEW_FEATURES or not x.size or x.min() < 0 or (x != np.rint(x)).any():
        return False
    # A tenth of the features must reach this far, so that an age or an income among ratings does not decide.
    reach, third_largest = np.quantile(x.max(0), 0.9, method="lower"), np.sort(x.max(0))[-3]
    totals, many = x.sum(1), x.shape[1] >= MANY_FEATURES
    uneven = totals.std() > UNEVEN_LIBRARIES * totals.mean()
    if reach > LONG_SCALE:
        return bool(uneven or many)
    if reach > SHORT_SCALE:
        return bool(uneven and many and third_largest != LONG_SCALE)
    return bool(many and third_largest > max(SHORT_SCALE, SPARSE_TAIL * x.mean()) and (x == 0).mean() > 0.5)


def check_not_raw_counts(Y: Any) -> None:
    """Refuse raw counts. Their library sizes would make every edge positive.

    Counts that `prepare` has normalised or logged are no longer whole numbers, and pass.
    """
    if isinstance(Y, Covariances):
        return
    tables = labelled_tables(Y)[0].values()
    if any(looks_like_counts(table.values) for table in tables):
        raise InputError(
            "the values look like raw counts, whose library sizes would make every edge positive: use "
            'normalize="tmm" for RNA-seq or normalize="clr" for microbes, or normalize="none" to fit them '
            "as they are"
        )


def is_low(counts: Array, min_count: float, min_samples: int) -> Array:
    """Which features reach `min_count` in fewer than `min_samples`, with libraries scaled to their median."""
    libraries = counts.sum(1, keepdims=True)
    return (counts * np.median(libraries) >= min_count * libraries).sum(0) < min_samples


def log_cpm(counts: Array, libraries: Array, offset: float) -> Array:
    """log2 counts per million. The offset is in proportion to the library, so all zeros get one value."""
    offsets = offset * libraries[:, None] / libraries.mean()
    return np.log2((counts + offsets) / (libraries[:, None] + 2 * offsets) * 1e6)


def centred_log_ratio(counts: Array, offset: float) -> Array:
    """Each natural logarithm less the mean of its sample's (Aitchison 1982)."""
    logs = np.log(counts + offset)
    return logs - logs.mean(1, keepdims=True)


def tmm_factors(counts: Array) -> Array:
    """Each library's scale factor by the trimmed mean of M-values, with a geometric mean of 1.

    The log-ratios to a reference sample are trimmed by size and by abundance, and averaged with the
    inverses of their variances as weights (Robinson and Oshlack 2010).
    """
    counts = counts[:, counts.any(0)]
    libraries = counts.sum(1)
    quartiles = np.quantile(counts, 0.75, axis=1) / libraries
    # The reference has the most typical upper quartile, or the most detected counts if those are zero.
    typical = np.abs(quartiles - quartiles.mean()).argmin()
    reference = counts[typical if np.median(quartiles) > 0 else np.sqrt(counts).sum(1).argmax()]
    logs = np.array([_trimmed_mean_ratio(sample, reference) for sample in counts])
    return 2 ** (logs - logs.mean())


def _trimmed_mean_ratio(sample: Array, reference: Array) -> float:
    libraries = np.array([[sample.sum()], [reference.sum()]])
    counts = np.array([sample, reference])[:, (sample > 0) & (reference > 0)]
    shares = counts / libraries
    ratios, abundances = np.log2(shares[0] / shares[1]), np.log2(shares).sum(0)
    n, variances = len(ratios), ((1 - shares) / counts).sum(0)
    trimmed = np.floor(n * np.array([RATIO_TRIM, ABUNDANCE_TRIM]))
    places = ranks(np.column_stack([ratios, abundances]))
    kept = ((places >= trimmed + 1) & (places <= n - trimmed)).all(1) & (variances > 0)
    return float(np.average(ratios[kept], weights=1 / variances[kept])) if kept.any() else 0.0
