"""The fused penalty of Danaher, Wang and Witten (2014): g(z) = Σ_{k<l} |z_k - z_l|."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .base import Penalty, soft_threshold


@dataclass(frozen=True)
class Fused(Penalty):
    """Pulls every pair of classes towards equal values."""

    fuses = True

    def coupling(self, z: Array) -> Array:
        return sum((np.abs(z[:k] - z[k]).sum(0) for k in range(1, len(z))), np.zeros_like(z[0]))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return soft_threshold(_fuse_two(a, lam2) if len(a) == 2 else _fuse(a, lam2), lam1)


def _fuse_two(a: Array, lam2: Array) -> Array:
    mean, apart = (a[0] + a[1]) / 2, soft_threshold((a[0] - a[1]) / 2, lam2)
    return np.array([mean + apart, mean - apart])


def _fuse(a: Array, lam2: Array) -> Array:
    """Fusing keeps the classes' order, so it is an isotonic regression of the sorted, shifted values."""
    K, m = a.shape
    ordered = np.sort(a, axis=0)
    # Any larger λ2 also fuses all classes, and would only cost precision.
    pull = np.minimum(lam2, 2 * np.maximum(ordered[-1], -ordered[0]))
    ordered -= np.arange(1 - K, K, 2, dtype=a.dtype)[:, None] * pull
    # fitted[i] = max over first ≤ i of min over last ≥ i of mean(ordered[first : last + 1])
    counts = np.arange(K, 0, -1, dtype=a.dtype)[:, None]
    sums, fitted = np.zeros_like(ordered), np.full_like(ordered, np.inf)
    for last in range(K):
        sums[: last + 1] += ordered[last]
        means = sums[: last + 1] / counts[K - 1 - last :]
        for first in range(1, last + 1):
            np.maximum(means[first], means[first - 1], out=means[first])
        np.minimum(fitted[: last + 1], means, out=fitted[: last + 1])
    rank = np.zeros(a.shape, np.min_scalar_type(K))
    for other in a:
        rank += a > other
    return fitted.take(rank.astype(np.intp) * m + np.arange(m))
