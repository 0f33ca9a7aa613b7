"""Sequencing counts: telling them from other whole numbers, filtering them, and removing library size."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .forms import Covariances, labelled_tables
from .moments import ranks

LARGEST_RATING = 100
"""Rating scales, percentages and most questionnaire scores end here."""
FEWEST_COUNTED_FEATURES = 10
"""A handful of whole-number columns is a clinical table, whose rows have no library size."""
LEAST_SKEW = 1.2
"""Counts have a long right tail, which puts their mean at least this many times above their median."""
SPARSE_SHARE, SPARSE_TAIL = 0.5, 20
"""Shallow counts are mostly zeros, and reach this many times their mean, which no bounded rating does."""

RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05
"""The shares that TMM trims from each end, as Robinson and Oshlack (2010) chose them."""


def looks_like_counts(x: Array) -> bool:
    """Whether samples by features are raw counts, as against ratings or measurements."""
    values = x[~np.isnan(x)]
    if x.shape[1] < FEWEST_COUNTED_FEATURES or not values.size or values.min() < 0:
        return False
    if (values != np.rint(values)).any():
        return False
    largest, mean = values.max(), values.mean()
    if largest > LARGEST_RATING:
        # Judged by a tenth of the features, so that an age or an income among ratings does not decide.
        reaching = (np.fmax.reduce(x) > LARGEST_RATING).mean() > 0.1
        if reaching and mean > LEAST_SKEW * np.median(values) or _share_a_factor(x):
            return True
    levels = len(np.unique(values))
    return bool((values == 0).mean() > SPARSE_SHARE and largest > SPARSE_TAIL * mean and levels > 11)


def _share_a_factor(x: Array) -> bool:
    """Whether all features are large and rise with the row's total, as abundant counts do."""
    totals = np.nansum(x, axis=1)
    return bool(np.nanmedian(x) > LARGEST_RATING and totals.std() > 0.1 * totals.mean())


def check_not_raw_counts(Y: Any) -> None:
    """Refuse raw counts. Their library sizes would make every edge positive.

    Counts that `prepare` has normalised or logged are no longer whole numbers, and pass.
    """
    if isinstance(Y, Covariances):
        return
    tables = labelled_tables(Y)[0].values()
    if all(looks_like_counts(table.values) for table in tables):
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
