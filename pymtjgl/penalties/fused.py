"""The fused penalty of Danaher, Wang and Witten (2014): g(z) = Σ_{k<l} |z_k - z_l|."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .base import Penalty, soft_threshold
from .ranks import in_chunks, sort_classes


@dataclass(frozen=True)
class Fused(Penalty):
    """Pulls every pair of classes towards equal values."""

    fuses = True
    allows_unmeasured = True

    def coupling(self, z: Array) -> Array:
        return sum((np.abs(z[:k] - z[k]).sum(0) for k in range(1, len(z))), np.zeros_like(z[0]))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return soft_threshold(fuse_few(a, lam2) if len(a) <= 2 else in_chunks(_fuse, a, lam2), lam1)


def fuse_few(a: Array, lam2: Array) -> Array:
    """The prox of λ2 |z_1 - z_2|, which keeps the mean and shrinks the difference. One class is unchanged."""
    if len(a) == 1:
        return a
    mean, apart = (a[0] + a[1]) / 2, soft_threshold((a[0] - a[1]) / 2, lam2)
    return np.array([mean + apart, mean - apart])


def _fuse(a: Array, lam2: Array) -> Array:
    """Fusing keeps the classes' order, so it is an isotonic regression of the sorted, shifted values."""
    K = len(a)
    shifted, positions = sort_classes(a)
    # Any larger λ2 also fuses all classes, and would only cost precision.
    pull = np.minimum(lam2, np.maximum(shifted[-1], -shifted[0]) * (4 / K))
    shifted -= np.arange(1 - K, K, 2, dtype=a.dtype)[:, None] * pull
    # The regression at i is the least, over last ≥ i, of the greatest mean of a run that ends at last.
    sums, fitted, means = shifted.copy(), shifted.copy(), np.empty_like(shifted)
    for gap in range(1, K):
        sums[gap:] += shifted[:-gap]
        np.maximum(fitted[gap:], np.multiply(sums[gap:], 1 / (gap + 1), out=means[gap:]), out=fitted[gap:])
    for k in range(K - 2, -1, -1):
        np.minimum(fitted[k], fitted[k + 1], out=fitted[k])
    return fitted.take(positions)
