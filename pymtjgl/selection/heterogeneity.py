"""Whether the classes' correlations differ at all, which sets how closely the default rule ties them."""

import numpy as np
import scipy

from .._base.arrays import Array
from ..inputs import moments
from ..inputs.classes import Classes
from .evidence import Evidence

LEVEL = 0.05

MOST_FEATURES = 1000
"""Of more features than this, evenly spaced ones stand for the rest."""


def classes_differ(evidence: Evidence) -> bool:
    """Simes's test, on each pair's χ² statistic for equal correlations in all the classes."""
    classes, sizes = evidence.classes, evidence.sizes - 1
    K, p = classes.variances.shape
    if p > MOST_FEATURES:
        classes = classes.columns(np.linspace(0, p - 1, MOST_FEATURES).astype(int))
    correlations, varying = classes.standardised.covariances(), classes.variances > 0
    if classes.measured is not None:
        varying &= classes.measured
    weights = sizes[:, None, None] * (varying[:, :, None] & varying[:, None])
    pooled = (weights * correlations).sum(0) / np.maximum(weights.sum(0), 1)
    spread = (weights * (correlations - pooled) ** 2).sum(0) / _variances(classes, pooled)
    statistics = spread[np.triu_indices(len(pooled), 1)]
    large = np.sort(statistics[statistics > scipy.special.chdtri(K - 1, LEVEL)])[::-1]
    return bool(
        (scipy.special.chdtrc(K - 1, large) * len(statistics) <= LEVEL * np.arange(1, len(large) + 1)).any()
    )


def _variances(classes: Classes, r: Array) -> Array:
    """n times the variance of each correlation: that of normal theory, or the samples' own if larger."""
    normal = np.maximum((1 - r * r) ** 2, 1e-6)
    if not classes.values:
        return normal
    # The variance of ab - r (a² + b²) / 2 over all the samples, for standardised features a and b.
    z = np.vstack([moments.standard_scores(x) for x in classes.values])
    squares = z * z
    even, odd = squares.T @ squares / len(z), (squares * z).T @ z / len(z)
    fourth = even.diagonal()
    return np.maximum(even - r * (odd + odd.T) + r * r / 4 * (fourth[:, None] + 2 * even + fourth), normal)
